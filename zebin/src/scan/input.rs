//! What a user names as the input of a command.

use super::files::{self, Access, InputFile};
use super::find::Find;
use super::load::Loaded;
use super::location::Printed;
use super::search::Search;
use super::span::Span;
use super::tally::Tally;
use super::{Location, Program, SharedBytes, headers};
use crate::format::Format;
use crate::{Error, Result};
use bytes::Bytes;
use std::path::{Path, PathBuf};

/// A file, a folder of files, or bytes in memory, to search for zebins.
#[derive(Clone, Debug)]
pub struct Input {
    name: PathBuf,
    files: Vec<InputFile>,
    access: Access,
    /// If it is not empty, only the program or module that starts at these offsets is wanted.
    only: Vec<u64>,
    /// The format of the input, if it is one whole file.
    format: Option<Format>,
}

/// A find, and the number of bytes of the input that have been searched up to its end.
pub(super) struct Reached {
    pub find: Find,
    pub searched: u64,
}

impl Input {
    /// Opens a file, a folder with everything below it, or a [`Location`] as it is printed.
    ///
    /// A large file is read one program at a time. What has been read stays valid if the file
    /// changes later.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Access::Read)
    }

    /// Is like [`Input::open`], but maps the files into memory. That is faster where most bytes are
    /// not looked at.
    ///
    /// # Safety
    ///
    /// No file may change while the input, or any bytes that came from it, are in use.
    #[expect(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Access::Map)
    }

    fn open_with(path: &Path, access: Access) -> Result<Self> {
        let printed = path
            .to_str()
            .filter(|_| !path.exists())
            .and_then(Printed::parse);
        if let Some(Printed { file, offsets }) = printed {
            let files = vec![InputFile::opened(file, Ok(access.open(file)?))];
            return Ok(Self {
                name: path.into(),
                files,
                access,
                only: offsets,
                format: None,
            });
        }
        if path.is_dir() {
            return Ok(Self {
                name: path.into(),
                files: files::below(path),
                access,
                only: Vec::new(),
                format: None,
            });
        }
        Ok(Self::of_file(path, Ok(access.open(path)?)))
    }

    fn of_file(name: &Path, contents: Result<Span>) -> Self {
        let format = contents
            .as_ref()
            .ok()
            .and_then(|span| headers::format_of(span).ok());
        Self {
            name: name.into(),
            files: vec![InputFile::opened(name, contents)],
            access: Access::Read,
            only: Vec::new(),
            format,
        }
    }

    /// Takes bytes in memory, and a name for their locations.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self::of_file(name.as_ref(), Ok(Span::of_memory(Bytes::from_owner(bytes))))
    }

    /// Stands for an input that could not be opened, so that a report can name it among the others.
    pub fn unreadable(name: impl AsRef<Path>, error: Error) -> Self {
        Self::of_file(name.as_ref(), Err(error))
    }

    /// Returns its name as it was given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the paths of the files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// Returns its size in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub(super) fn only(&self) -> &[u64] {
        &self.only
    }

    /// Tells whether it is a library or a folder, and not itself one zebin or one archive.
    pub fn is_container(&self) -> bool {
        self.only.is_empty() && !matches!(self.format, Some(Format::Zebin | Format::Archive))
    }

    /// Returns the programs in file order, one at a time. [`for_each`](super::for_each) uses all
    /// cores instead.
    pub fn programs(&self) -> impl Iterator<Item = Program> + Send + use<> {
        let only = self.only.clone();
        self.search()
            .flat_map(move |reached| reached.find.load(&only))
            .filter_map(Loaded::into_program)
    }

    /// Returns all its bytes if it is one whole file, or `None` for a folder or a location.
    pub(crate) fn whole_file(&self) -> Option<Result<SharedBytes>> {
        match &self.files[..] {
            [
                InputFile {
                    contents: Some(Ok(span)),
                    ..
                },
            ] if self.only.is_empty() => Some(span.read().map(SharedBytes)),
            _ => None,
        }
    }

    /// Returns the one zebin or fat archive that this input is, or that its location names.
    pub fn single(&self) -> Result<SharedBytes> {
        let name = self.name.display();
        if self.only.is_empty() && self.format != Some(Format::Other) {
            return self
                .whole_file()
                .unwrap_or_else(|| Err(error!(InvalidInput, "{name} is a folder")));
        }
        let program = self
            .programs()
            .next()
            .ok_or_else(|| self.refusal(&Tally::default()))?;
        match program.damage {
            Some(damage) => Err(damage.in_file(name)),
            None if self.only.is_empty() => Err(error!(
                NotZebin,
                "{name} is a container; name one program in it as FILE@OFFSET, such as {}",
                program.location
            )),
            None => Ok(program.bytes),
        }
    }

    pub(super) fn search(&self) -> impl Iterator<Item = Reached> + Send + use<> {
        let mut searches = Vec::new();
        let mut start = 0;
        for file in &self.files {
            searches.push(PendingFile {
                file: file.clone(),
                access: self.access,
                start,
            });
            start += file.size;
        }
        let wanted = self.only.first().copied();
        let found = searches.into_iter().flat_map(PendingFile::search);
        let before = found.take_while(move |reached| {
            wanted.is_none_or(|offset| reached.find.location.offsets[0] <= offset)
        });
        before.filter(move |reached| wanted.is_none_or(|offset| offset <= reached.find.end()))
    }

    /// Says why an input without any program is of no use.
    pub(super) fn refusal(&self, tally: &Tally) -> Error {
        let error = match self.format {
            _ if !self.only.is_empty() => error!(NotFound, "no module or archive starts there"),
            Some(
                format @ (Format::SpirV | Format::Bitcode | Format::PatchTokens | Format::OpenClIr),
            ) => format.refusal(),
            _ => tally.refusal(),
        };
        error.in_file(self.name.display())
    }
}

/// A file that is opened when its turn comes.
struct PendingFile {
    file: InputFile,
    access: Access,
    /// The size of the files before it.
    start: u64,
}

impl PendingFile {
    fn search(self) -> impl Iterator<Item = Reached> {
        let InputFile { path, contents, .. } = self.file;
        let contents = contents.unwrap_or_else(|| self.access.open(&path));
        let search = Search::of_file(Location::start_of(&path), contents);
        search.map(move |find| Reached {
            searched: self.start + find.end(),
            find,
        })
    }
}
