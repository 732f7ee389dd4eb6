//! The build cache. A hit must be provably right; anything else is a miss.
//!
//! The key covers the command line, the sources and the files that start ocloc. The compiler's
//! libraries load only during a compile, so each entry lists those that the dynamic loader opened or
//! looked for, and is good while they are unchanged.

use crate::limits::MAX_CACHE_BYTES;
use crate::output;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// The `zebin` folder in the user's cache folder.
pub fn default_cache_dir() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("zebin"))
}

/// Whether the environment holds settings of the compiler, which can name files or ask for dumps.
pub(super) fn environment_interferes() -> bool {
    let interferes = |name: &str| {
        ["IGC_", "NEOReadDebugKeys", "OCL_", "CCC_"].iter().any(|start| name.starts_with(start))
            || name == "CPATH"
            || name.ends_with("_INCLUDE_PATH")
    };
    std::env::vars_os().any(|(name, _)| interferes(&name.to_string_lossy()))
}

/// Files, each with what tells whether it was changed, replaced, created or removed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamps(Vec<(PathBuf, Option<Stamp>)>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    size: u64,
    inode: u64,
    modified: SystemTime,
    /// Unlike `modified`, no program can set this back.
    changed: SystemTime,
}

#[cfg(unix)]
fn stamp(path: &Path) -> Option<Stamp> {
    use std::os::unix::fs::MetadataExt;
    let file = path.metadata().ok()?;
    let changed =
        SystemTime::UNIX_EPOCH + std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
    Some(Stamp { size: file.len(), inode: file.ino(), modified: file.modified().ok()?, changed })
}

#[cfg(not(unix))]
fn stamp(_: &Path) -> Option<Stamp> {
    None
}

/// Makes glibc's loader write down, in `folder`, each file that it tries.
pub(super) fn trace_loader(command: &mut Command, folder: &Path) {
    command.env("LD_DEBUG", "libs").env("LD_DEBUG_OUTPUT", folder.join("loader"));
}

impl Stamps {
    /// Of the files in the traces of a finished command. `None` without a trace, as on other systems.
    pub fn from_trace(command: &Command, folder: &Path) -> Option<Self> {
        let mut paths = BTreeSet::new();
        for entry in fs::read_dir(folder)
            .ok()?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"loader."))
        {
            for line in fs::read_to_string(entry.path()).ok()?.lines() {
                let named = ["trying file=", "search cache=", "calling init: ", "initialize program: "]
                    .iter()
                    .find_map(|label| line.split_once(label));
                paths.extend(named.map(|(_, path)| command.get_current_dir().unwrap_or(folder).join(path)));
            }
        }
        let has_trace = !paths.is_empty();
        paths.insert(command.get_program().into());
        has_trace.then(|| {
            Self(paths.into_iter().map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect())
        })
    }

    pub fn hash(&self, hasher: &mut blake3::Hasher) -> Option<()> {
        postcard::to_io(self, hasher).ok().map(drop)
    }

    /// A file that changed during a compile may have been read before or after.
    pub fn are_older_than(&self, time: SystemTime) -> bool {
        self.0.iter().flat_map(|(_, stamp)| stamp).all(|stamp| stamp.changed < time)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    pub compiler: Stamps,
    pub log: &'a str,
    pub module: &'a [u8],
}

/// The log and the module of an entry that is whole and still good.
pub(super) fn load(folder: &Path, key: blake3::Hash) -> Option<(String, Vec<u8>)> {
    let path = folder.join(key.to_hex().as_str());
    let stored = fs::read(&path).ok()?;
    let (_, body) = stored
        .split_first_chunk::<32>()
        .filter(|(checksum, body)| blake3::keyed_hash(key.as_bytes(), body) == **checksum)?;
    let entry: Entry<'_> = postcard::from_bytes(body).ok()?;
    if !entry.compiler.0.iter().all(|(path, old)| stamp(path) == *old) {
        return None;
    }
    let _ = fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    Some((entry.log.into(), entry.module.into()))
}

/// Stores an entry in one step, then drops the least recently used. A failure only costs a later hit.
pub(super) fn store(folder: &Path, key: blake3::Hash, entry: &Entry<'_>) -> Option<()> {
    let mut create = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut create, 0o700);
    create.recursive(true).create(folder).ok()?;
    let body = postcard::to_stdvec(entry).ok()?;
    let checksum = blake3::keyed_hash(key.as_bytes(), &body);
    output::write_file(&folder.join(key.to_hex().as_str()), &[checksum.as_bytes(), &body[..]].concat()).ok()?;

    let is_entry = |entry: &fs::DirEntry| blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).is_ok();
    let describe = |entry: fs::DirEntry| {
        entry.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len(), entry.path())))
    };
    let mut entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().filter(is_entry).filter_map(describe).collect();
    entries.sort();
    let mut kept = 0;
    for (_, size, path) in entries.iter().rev() {
        kept += size;
        if kept > MAX_CACHE_BYTES {
            let _ = fs::remove_file(path);
        }
    }
    Some(())
}
