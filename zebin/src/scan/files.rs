//! Opens files, and lists those below a folder.

use super::span::Span;
use crate::{Error, Result};
use bytes::Bytes;
use std::collections::{HashSet, VecDeque};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A larger file is read a program at a time.
const READ_WHOLE_BYTES: u64 = 16 << 20;

/// How the bytes of a file get into memory.
#[derive(Clone, Copy, Debug)]
pub(super) enum Access {
    Read,
    /// Only [`Input::map`](super::Input::map) chooses this, since its caller vouches for the files.
    Map,
}

/// One file of an input.
#[derive(Clone, Debug)]
pub(super) struct InputFile {
    pub path: PathBuf,
    pub size: u64,
    /// The files of a folder have none, since each is opened when its turn comes.
    pub contents: Option<Result<Span>>,
}

impl InputFile {
    pub fn opened(path: &Path, contents: Result<Span>) -> Self {
        Self {
            path: path.into(),
            size: contents.as_ref().map_or(0, Span::len),
            contents: Some(contents),
        }
    }
}

impl Access {
    pub fn open(self, path: &Path) -> Result<Span> {
        self.try_open(path).map_err(Error::io(path))
    }

    fn try_open(self, path: &Path) -> io::Result<Span> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let length = if metadata.is_file() {
            metadata.len()
        } else {
            0
        };
        match self {
            Self::Map if length > 0 => {
                // SAFETY: the caller of `Input::map` has promised that the file does not change.
                #[expect(unsafe_code)]
                let mapping = unsafe { memmap2::Mmap::map(&file) }?;
                Ok(Span::of_memory(Bytes::from_owner(mapping)))
            }
            Self::Read if length > READ_WHOLE_BYTES => Span::of_file(file, length),
            _ => {
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes)?;
                Ok(Span::of_memory(bytes.into()))
            }
        }
    }
}

/// Lists the regular files below a folder by name, each once, however many links lead to it.
pub(super) fn below(folder: &Path) -> Vec<InputFile> {
    let mut walk = Walk::default();
    walk.visit(folder);
    // Links come last, so that a file is known by its own name where it has one in the folder.
    while let Some(link) = walk.links.pop_front() {
        if !leads_upwards(&link) {
            walk.visit(&link);
        }
    }
    walk.files
        .sort_by(|first, second| first.path.cmp(&second.path));
    walk.files
}

#[derive(Default)]
struct Walk {
    files: Vec<InputFile>,
    links: VecDeque<PathBuf>,
    seen: HashSet<Identity>,
}

impl Walk {
    fn visit(&mut self, root: &Path) {
        let mut pending = VecDeque::from([root.to_path_buf()]);
        while let Some(path) = pending.pop_front() {
            if let Err(error) = self.add(&path, &mut pending) {
                self.files
                    .push(InputFile::opened(&path, Err(Error::io(&path)(error))));
            }
        }
    }

    fn add(&mut self, path: &Path, pending: &mut VecDeque<PathBuf>) -> io::Result<()> {
        let metadata = fs::metadata(path)?;
        if !self.seen.insert(Identity::of(path, &metadata)?) {
            return Ok(());
        }
        if metadata.is_file() {
            self.files.push(InputFile {
                path: path.into(),
                size: metadata.len(),
                contents: None,
            });
        } else if metadata.is_dir() {
            let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                if entry.file_type()?.is_symlink() {
                    self.links.push_back(entry.path());
                } else {
                    pending.push_back(entry.path());
                }
            }
        }
        Ok(())
    }
}

/// A link to a folder that it is itself in makes a loop.
fn leads_upwards(link: &Path) -> bool {
    let Ok(target) = link.canonicalize() else {
        return false;
    };
    let home = link.parent().and_then(|parent| parent.canonicalize().ok());
    home.is_some_and(|home| home.starts_with(target))
}

#[cfg(unix)]
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    device: u64,
    inode: u64,
}

#[cfg(unix)]
impl Identity {
    fn of(_: &Path, metadata: &Metadata) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;
        Ok(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }
}

#[cfg(not(unix))]
#[derive(PartialEq, Eq, Hash)]
struct Identity(PathBuf);

#[cfg(not(unix))]
impl Identity {
    fn of(path: &Path, _: &Metadata) -> io::Result<Self> {
        path.canonicalize().map(Self)
    }
}
