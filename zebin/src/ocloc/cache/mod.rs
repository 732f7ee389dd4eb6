//! The build cache. A hit must be provably right, and anything else is a miss.
//!
//! The key covers the command line, the sources, the environment and the files that start ocloc.
//! The compiler's libraries load only during a compile, so each entry lists those that the dynamic
//! loader opened or looked for, and is good while they are unchanged.

mod environment;
mod key;
mod stamps;

pub(super) use key::{Inputs, Key};
pub(super) use stamps::{Stamps, trace_loader};

use crate::limits::MAX_CACHE_BYTES;
use crate::output;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Returns the `zebin` folder in the user's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("zebin"))
}

/// The result of one compile.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    pub compiler: Stamps,
    pub log: &'a str,
    pub module: &'a [u8],
}

pub(super) struct Hit {
    pub log: String,
    pub module: Vec<u8>,
}

struct StoredFile {
    path: PathBuf,
    last_used: SystemTime,
    bytes: u64,
}

/// Returns the entry if it is whole and its compiler is unchanged.
pub(super) fn load(folder: &Path, key: Key) -> Option<Hit> {
    let path = folder.join(key.file_name());
    let stored = fs::read(&path).ok()?;
    let (checksum, body) = stored.split_first_chunk()?;
    if key.checksum(body) != *checksum {
        return None;
    }
    let entry: Entry<'_> = postcard::from_bytes(body).ok()?;
    if !entry.compiler.are_unchanged() {
        return None;
    }
    // A cache that cannot be written still serves.
    let _ = fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(Hit {
        log: entry.log.into(),
        module: entry.module.into(),
    })
}

/// Stores an entry in one step. A failure only costs a later hit.
pub(super) fn store(folder: &Path, key: Key, entry: &Entry<'_>) -> Option<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).ok()?;
    let body = postcard::to_stdvec(entry).ok()?;
    output::write_file(
        &folder.join(key.file_name()),
        &[&key.checksum(&body)[..], &body].concat(),
    )
    .ok()?;
    drop_least_recently_used(folder)
}

fn drop_least_recently_used(folder: &Path) -> Option<()> {
    let mut files: Vec<_> = fs::read_dir(folder)
        .ok()?
        .flatten()
        .filter_map(StoredFile::of)
        .collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.last_used));
    let mut total = 0;
    for file in files {
        total += file.bytes;
        if total > MAX_CACHE_BYTES {
            // Another build may have removed it already.
            let _ = fs::remove_file(file.path);
        }
    }
    Some(())
}

impl StoredFile {
    /// Returns `None` for anything in the folder that is no entry.
    fn of(entry: fs::DirEntry) -> Option<Self> {
        blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).ok()?;
        let file = entry.metadata().ok()?;
        Some(Self {
            path: entry.path(),
            last_used: file.modified().ok()?,
            bytes: file.len(),
        })
    }
}
