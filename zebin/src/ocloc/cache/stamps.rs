//! Tells whether the programs and libraries of a compiler have changed, without reading them.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// The loader's trace files are called this, with a dot and a process id.
const TRACE_STEM: &str = "loader";
const LABELS_OF_FILES: [&str; 4] = [
    "trying file=",
    "search cache=",
    "calling init: ",
    "initialize program: ",
];

/// Some files, each with a stamp if it exists.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::ocloc) struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    size: u64,
    inode: u64,
    modified: SystemTime,
    /// Unlike `modified`, no program can set this back.
    changed: SystemTime,
}

/// Makes glibc's loader write down, in `folder`, each file that it tries.
pub(in crate::ocloc) fn trace_loader(command: &mut Command, folder: &Path) {
    command
        .env("LD_DEBUG", "libs")
        .env("LD_DEBUG_OUTPUT", folder.join(TRACE_STEM));
}

impl Stamps {
    /// Stamps the files in the traces of a finished command. Other systems leave no trace, and get
    /// `None`.
    pub fn from_trace(command: &Command, folder: &Path) -> Option<Self> {
        let run_folder = command.get_current_dir().unwrap_or(folder);
        let mut paths = BTreeSet::new();
        for entry in fs::read_dir(folder).ok()?.flatten() {
            let trace = fs::read_to_string(entry.path()).ok()?;
            paths.extend(
                trace
                    .lines()
                    .filter_map(file_in_line)
                    .map(|path| run_folder.join(path)),
            );
        }
        if paths.is_empty() {
            return None;
        }
        paths.insert(command.get_program().into());
        Some(Self(
            paths
                .into_iter()
                .map(|path| (path.clone(), Stamp::of(&path)))
                .collect(),
        ))
    }

    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    /// A file that changed during a compile may have been read before or after the change.
    pub fn are_older_than(&self, time: SystemTime) -> bool {
        self.0.values().flatten().all(|stamp| stamp.changed < time)
    }
}

fn file_in_line(line: &str) -> Option<&str> {
    LABELS_OF_FILES
        .iter()
        .find_map(|label| line.split_once(label))
        .map(|(_, path)| path)
}

impl Stamp {
    #[cfg(unix)]
    fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let file = path.metadata().ok()?;
        let since_epoch =
            std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
        Some(Self {
            size: file.len(),
            inode: file.ino(),
            modified: file.modified().ok()?,
            changed: SystemTime::UNIX_EPOCH + since_epoch,
        })
    }

    #[cfg(not(unix))]
    fn of(_: &Path) -> Option<Self> {
        None
    }
}
