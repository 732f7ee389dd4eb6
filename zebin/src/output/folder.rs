//! Writes folders that an interrupt never leaves half full.

use super::leftovers::{Leftover, Unfinished};
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Makes a folder appear only once `fill` has succeeded. It must not exist yet, or be empty.
#[cfg(feature = "folder")]
pub(crate) fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = Error::io(path);
    let path = &follow_links(path);
    let exists = path.exists();
    if exists && !is_empty(path).map_err(&failed)? {
        return Err(error!(
            InvalidInput,
            "{} is not empty; it was left alone",
            path.display()
        ));
    }
    // An existing folder may be somebody's working directory, so it is filled and not replaced.
    let home = if exists { path } else { super::parent(path) };
    fs::create_dir_all(home).map_err(&failed)?;
    let create = || super::temporary(0o777).tempdir_in(home);
    let staging = Unfinished::begin(create, |folder| Leftover::Path(folder.path().into()))
        .map_err(&failed)?;
    fill(staging.get().path())
        .map_err(|error| error.at(format_args!("{} was not written", path.display())))?;
    let moved = staging.finish(|staging| {
        if exists {
            move_entries(staging.path(), path)
        } else {
            fs::rename(staging.path(), path)
        }
    });
    moved.map_err(&failed)
}

/// Returns the folder that a link leads to, even if that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(super::parent(link).join(fs::read_link(link).ok()?));
    let hops = std::iter::successors(Some(path.components().collect()), next);
    hops.take(super::file::MOST_LINKS)
        .last()
        .unwrap_or_else(|| path.into())
}

/// A temporary that a killed run left behind does not count, so it cannot block the next try.
#[cfg(feature = "folder")]
fn is_empty(folder: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        if !entry?
            .file_name()
            .to_string_lossy()
            .starts_with(super::TEMPORARY_PREFIX)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(feature = "folder")]
fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        fs::rename(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(())
}

/// A folder that gains one file after another. Until it is dropped, an interrupt takes back what
/// was added.
#[cfg(feature = "inspect")]
pub(crate) struct GrowingFolder {
    path: PathBuf,
    added: Vec<Unfinished<PathBuf>>,
}

#[cfg(feature = "inspect")]
impl GrowingFolder {
    /// The folder is made when the first file arrives.
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            added: Vec::new(),
        }
    }

    /// Adds a file and returns its path. A file with other contents is left alone, and is an error.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path.join(name);
        let Ok(existing) = fs::symlink_metadata(&path) else {
            self.create(&path, bytes).map_err(Error::io(&path))?;
            return Ok(path);
        };
        let may_be_same = existing.is_file() && existing.len() == bytes.len() as u64;
        if !may_be_same || fs::read(&path).map_err(Error::io(&path))? != bytes {
            return Err(error!(
                InvalidInput,
                "{} exists and holds something else; it was left alone",
                path.display()
            ));
        }
        Ok(path)
    }

    fn create(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let describe = |path: &PathBuf| Leftover::Path(path.clone());
        if !self.path.exists() {
            let folder = follow_links(&self.path);
            self.added.push(Unfinished::begin(
                || fs::create_dir_all(&folder).map(|()| folder.clone()),
                describe,
            )?);
        }
        self.added
            .push(Unfinished::begin(|| Ok(path.into()), describe)?);
        super::file::replace(path, bytes)
    }
}
