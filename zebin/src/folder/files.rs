//! Reads the files of a folder that is being packed, and nothing outside it.

use super::manifest::{MANIFEST_FILE, Manifest, Original};
use super::yaml;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::{Error, Result};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// What has been read from a folder and those below it.
#[derive(Default)]
pub(super) struct ReadSoFar {
    /// A file counts each time that it is named.
    bytes: u64,
    pub paths: Vec<PathBuf>,
}

pub(super) struct Folder<'r> {
    /// The folder as the user named it.
    pub shown: PathBuf,
    real: PathBuf,
    so_far: &'r mut ReadSoFar,
}

impl<'r> Folder<'r> {
    pub fn open(path: PathBuf, so_far: &'r mut ReadSoFar) -> Result<Self> {
        let real = path.canonicalize().map_err(Error::io(&path))?;
        Ok(Self {
            shown: path,
            real,
            so_far,
        })
    }

    pub fn below(&mut self, name: &str) -> Result<Folder<'_>> {
        Ok(Folder {
            shown: self.shown.join(name),
            real: self.resolve(name)?,
            so_far: self.so_far,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.real.join(name).exists()
    }

    pub fn in_file(&self, name: &str, error: Error) -> Error {
        error.in_file(self.shown.join(name).display())
    }

    pub fn in_manifest(&self, error: Error) -> Error {
        self.in_file(MANIFEST_FILE, error)
    }

    fn resolve(&self, name: &str) -> Result<PathBuf> {
        let leads_outside =
            || self.in_manifest(error!(InvalidInput, "{name:?} leads outside the folder"));
        let parts = Path::new(name).components();
        if !parts
            .clone()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(leads_outside());
        }
        let path = self.real.join(name);
        // A module can have thousands of files, and resolving each would take longer than reading
        // it.
        if parts.count() == 1 && !path.is_symlink() {
            return Ok(path);
        }
        let real = path
            .canonicalize()
            .map_err(Error::io(&self.shown.join(name)))?;
        if !real.starts_with(&self.real) {
            return Err(leads_outside());
        }
        Ok(real)
    }

    pub fn count(&mut self, name: &str, bytes: u64) -> Result<()> {
        let limit = MAX_UNPACKED_BYTES as u64;
        self.so_far.bytes = self.so_far.bytes.saturating_add(bytes);
        if bytes > limit || self.so_far.bytes > 2 * limit {
            return Err(self.in_file(
                name,
                error!(
                    Limit,
                    "it is past the limit of {limit} bytes a file, and twice that in all"
                ),
            ));
        }
        Ok(())
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.resolve(name)?;
        let shown = self.shown.join(name);
        let metadata = path.metadata().map_err(Error::io(&shown))?;
        if !metadata.is_file() {
            return Err(error!(
                InvalidInput,
                "{} is no regular file",
                shown.display()
            ));
        }
        self.count(name, metadata.len())?;
        let bytes = std::fs::read(&path).map_err(Error::io(&shown))?;
        self.so_far.paths.push(path);
        Ok(bytes)
    }

    pub fn manifest(&mut self) -> Result<Manifest> {
        let text = self.read(MANIFEST_FILE)?;
        yaml::read_manifest(&text).map_err(|error| self.in_manifest(error))
    }

    /// Returns the original without its payloads. That is empty if the original was laid out as we
    /// would.
    pub fn layout(&mut self, original: &Original) -> Result<Vec<u8>> {
        let mut layout = Vec::new();
        let Some(name) = &original.layout else {
            return Ok(layout);
        };
        let compressed = self.read(name)?;
        let mut decoder =
            zstd::Decoder::with_buffer(&compressed[..])?.take(MAX_UNPACKED_BYTES as u64 + 1);
        decoder
            .read_to_end(&mut layout)
            .map_err(Error::io(&self.shown.join(name)))?;
        self.count(name, layout.len() as u64)?;
        Ok(layout)
    }
}
