use super::search::{Found, Search};
use super::{Location, Program, grouped};
use crate::format::Format;
use crate::{Error, Result};
use bytes::Bytes;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A file, a folder of files, or bytes in memory, to search for zebins.
#[derive(Clone, Debug)]
pub struct Input {
    name: PathBuf,
    files: Vec<File>,
    /// The offsets of the one program or module that is wanted, if not empty.
    pub(super) only: Vec<u64>,
}

#[derive(Clone, Debug)]
struct File {
    path: PathBuf,
    size: u64,
    /// The files of a folder are opened one at a time, when their turn comes.
    bytes: Option<Result<Bytes>>,
}

/// Maps a regular file into memory, and reads anything else, such as a pipe.
///
/// A mapped file must not be truncated while its bytes are in use.
pub fn read_file(path: &Path) -> Result<Bytes> {
    let read = || {
        let mut file = std::fs::File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() > 0 {
            // SAFETY: the mapping is only read, and outputs replace files by renaming, never in place.
            #[expect(unsafe_code)]
            return Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    };
    read().map_err(Error::io(path))
}

impl Input {
    /// Opens a file, a folder with everything below it, or a [`Location`] as printed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if let Some((file, only)) = path.to_str().filter(|_| !path.exists()).and_then(Location::parse) {
            return Ok(Self { name: path.into(), only, ..Self::from_bytes(file, read_file(file.as_ref())?) });
        } else if !path.is_dir() {
            return Ok(Self::from_bytes(path, read_file(path)?));
        }
        let files = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_map(|entry| match entry {
            Ok(entry) if !entry.file_type().is_file() => None,
            Ok(entry) => {
                Some(File { size: entry.metadata().map_or(0, |it| it.len()), path: entry.into_path(), bytes: None })
            }
            Err(error) => Some(File {
                path: error.path().unwrap_or(path).into(),
                size: 0,
                bytes: Some(Err(error!(Io, "{error}"))),
            }),
        });
        Ok(Self { name: path.into(), files: files.collect(), only: Vec::new() })
    }

    /// Bytes in memory, with a name for their locations.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: impl Into<Bytes>) -> Self {
        let (name, bytes): (PathBuf, Bytes) = (name.into(), bytes.into());
        Self {
            files: vec![File { path: name.clone(), size: bytes.len() as u64, bytes: Some(Ok(bytes)) }],
            name,
            only: Vec::new(),
        }
    }

    /// Its name as given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// The bytes, if it is one whole file.
    fn whole_file(&self) -> Option<&Bytes> {
        match &self.files[..] {
            [File { bytes: Some(Ok(bytes)), .. }] if self.only.is_empty() => Some(bytes),
            _ => None,
        }
    }

    /// Whether it is a container or a folder, and not itself one zebin or one archive.
    pub fn is_container(&self) -> bool {
        self.only.is_empty()
            && !self.whole_file().is_some_and(|bytes| matches!(Format::of(bytes), Format::Zebin | Format::Archive))
    }

    /// The programs in file order, one at a time. [`for_each`](super::for_each) uses all cores.
    pub fn programs(&self) -> impl Iterator<Item = Program> + Send + use<> {
        let only = self.only.clone();
        self.search().flat_map(move |(_, found)| found.unpack(&only).flatten())
    }

    /// The one zebin or fat archive that this input is, or that its location names.
    pub fn single(&self) -> Result<Bytes> {
        if self.only.is_empty() {
            let bytes = self.whole_file().ok_or_else(|| error!(InvalidInput, "{} is a folder", self.name.display()))?;
            return match Format::of(bytes) {
                Format::Other if self.programs().next().is_some() => Err(error!(
                    NotZebin,
                    "{} is a container; name one module in it as FILE@OFFSET, which `zebin dump --modules` lists",
                    self.name.display()
                )),
                _ => Ok(bytes.clone()),
            };
        }
        let program = self.programs().next().ok_or_else(|| self.refusal(&BTreeMap::new()))?;
        match (program.damage, &program.modules[..]) {
            (Some(damage), _) => Err(damage.at(self.name.display())),
            (_, [module]) if module.location.offsets == self.only => Ok(module.bytes.clone()),
            _ => Ok(program.bytes),
        }
    }

    /// What each file holds, with the number of bytes searched so far.
    pub(super) fn search(&self) -> impl Iterator<Item = (u64, Found)> + Send + use<> {
        let (mut searched, wanted) = (0, self.only.first().copied());
        let found = self.files.clone().into_iter().flat_map(move |File { path, size, bytes }| {
            let start = searched;
            searched += size;
            let location = Location { file: path.as_path().into(), offsets: vec![0], member: None };
            let search = Search::new(location, bytes.unwrap_or_else(|| read_file(&path)));
            search.map(move |found| (start + found.extent().end, found))
        });
        found
            .take_while(move |(_, found)| wanted.is_none_or(|offset| found.extent().start <= offset))
            .filter(move |(_, found)| wanted.is_none_or(|offset| offset <= found.extent().end))
    }

    /// Says what an input without a zebin holds instead.
    pub(super) fn refusal(&self, others: &BTreeMap<Format, usize>) -> Error {
        let describe = |(format, &count): (&Format, &usize)| {
            let (number, images) = (grouped(count as u64), if count == 1 { "image" } else { "images" });
            match format {
                Format::PatchTokens => format!("{number} {images} in {format}: {}", format.advice()),
                _ => format!("{number} {format} {images}: {}", format.advice()),
            }
        };
        let error = match self.whole_file().map(|bytes| Format::of(bytes)) {
            _ if !self.only.is_empty() => error!(NotFound, "no module or archive starts there"),
            Some(format @ (Format::SpirV | Format::Bitcode | Format::PatchTokens | Format::OpenClIr)) => {
                format.refusal()
            }
            _ if others.is_empty() => error!(NotZebin, "not a zebin, and there is none inside"),
            _ => error!(
                NotZebin,
                "no zebin; it holds {}",
                others.iter().map(describe).collect::<Vec<_>>().join("; and ")
            ),
        };
        error.at(self.name.display())
    }
}
