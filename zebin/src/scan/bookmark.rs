//! Remembers a module without holding its bytes.

use super::files::Access;
use super::load::Loaded;
use super::search::Search;
use super::{Location, SharedBytes, Stored};
use crate::{Error, Result};
use std::path::PathBuf;

/// The way back to a module in a file. [`Stored::bookmark`] makes one.
#[derive(Clone, Debug)]
pub struct Bookmark {
    location: Location,
    /// The absolute path, since the working folder can change.
    path: PathBuf,
    length: u64,
    digest: u128,
}

impl Stored {
    /// Returns a bookmark, with which the module can be read from its file again.
    pub fn bookmark(&self) -> Result<Bookmark> {
        let path =
            std::path::absolute(&self.location.file).map_err(Error::io(&self.location.file))?;
        Ok(Bookmark {
            location: self.location.clone(),
            path,
            length: self.bytes.len() as u64,
            digest: self.digest(),
        })
    }
}

impl Bookmark {
    /// Reads the module again. It is an error if the file no longer has the same bytes there.
    pub fn load(&self) -> Result<Stored> {
        let changed =
            || error!(Io, "the file has changed since it was opened").in_file(&self.location);
        let bytes = self.read()?.ok_or_else(changed)?;
        let stored = Stored {
            location: self.location.clone(),
            bytes,
        };
        if stored.digest() != self.digest {
            return Err(changed());
        }
        Ok(stored)
    }

    fn read(&self) -> Result<Option<SharedBytes>> {
        let start = self.location.offsets[0];
        let rest = Access::Read.open(&self.path)?.after(start);
        if !self.location.is_compressed() {
            return Ok(Some(SharedBytes(rest.slice(0..self.length).read()?)));
        }
        let Some(image) =
            Search::of_file(Location::start_of(&self.path).advanced(start), Ok(rest)).next()
        else {
            return Ok(None);
        };
        let program = image
            .load(&self.location.offsets)
            .find_map(Loaded::into_program);
        Ok(program.map(|program| program.bytes))
    }
}
