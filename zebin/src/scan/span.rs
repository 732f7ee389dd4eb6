//! A stretch of bytes that is either in memory or still in its file.

use crate::{Error, Result};
use aho_corasick::AhoCorasick;
use bytes::Bytes;
use positioned_io::{RandomAccessFile, ReadAt};
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// A search reads a file in windows of this size, which stay in the processor's cache.
const SEARCH_WINDOW: u64 = 256 << 10;
const PEEK_WINDOW: u64 = 4 << 10;

#[derive(Clone, Debug)]
pub(super) struct Span {
    backing: Backing,
    range: Range<u64>,
}

#[derive(Clone, Debug)]
enum Backing {
    Memory(Bytes),
    File(Arc<OpenFile>),
}

#[derive(Debug)]
struct OpenFile {
    file: RandomAccessFile,
    /// The bytes that were read last. The next look is usually at them.
    window: Mutex<Window>,
}

#[derive(Debug, Default)]
struct Window {
    offset: u64,
    bytes: Bytes,
}

impl Span {
    pub fn of_memory(bytes: Bytes) -> Self {
        Self {
            range: 0..bytes.len() as u64,
            backing: Backing::Memory(bytes),
        }
    }

    pub fn of_file(file: std::fs::File, length: u64) -> io::Result<Self> {
        let open = OpenFile {
            file: RandomAccessFile::try_new(file)?,
            window: Mutex::default(),
        };
        Ok(Self {
            range: 0..length,
            backing: Backing::File(open.into()),
        })
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.backing, Backing::Memory(_))
    }

    /// Returns as much of this range as it has.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = self.range.start + range.end.min(self.len());
        let start = self.range.start.saturating_add(range.start).min(end);
        Self {
            backing: self.backing.clone(),
            range: start..end,
        }
    }

    pub fn after(&self, offset: u64) -> Self {
        self.slice(offset..self.len())
    }

    /// Returns all of its bytes.
    pub fn read(&self) -> Result<Bytes> {
        match &self.backing {
            Backing::Memory(bytes) => {
                Ok(bytes.slice(self.range.start as usize..self.range.end as usize))
            }
            Backing::File(open) => open.read(self.range.clone()),
        }
    }

    /// Returns `length` bytes from this offset on, or fewer at its end.
    pub fn peek(&self, offset: u64, length: u64) -> Result<Bytes> {
        let mut bytes = self.window(offset, length, PEEK_WINDOW)?;
        bytes.truncate(length as usize);
        Ok(bytes)
    }

    /// Returns the bytes from this offset on that are at hand. If they are fewer than `least`, it
    /// reads `most`.
    fn window(&self, offset: u64, least: u64, most: u64) -> Result<Bytes> {
        let rest = self.after(offset);
        let Backing::File(open) = &self.backing else {
            return rest.read();
        };
        let start = rest.range.start;
        let mut window = open.window.lock().unwrap_or_else(PoisonError::into_inner);
        let window_end = window.offset + window.bytes.len() as u64;
        if start < window.offset || start + least.min(rest.len()) > window_end {
            let bytes = open.read(rest.slice(0..most.max(least)).range)?;
            *window = Window {
                offset: start,
                bytes,
            };
        }
        let mut bytes = window.bytes.slice((start - window.offset) as usize..);
        bytes.truncate(rest.len().try_into().unwrap_or(usize::MAX));
        Ok(bytes)
    }

    /// Returns the first offset from `offset` on at which the finder has a match.
    pub fn find(&self, finder: &AhoCorasick, mut offset: u64) -> Result<Option<u64>> {
        let overlap = finder.max_pattern_len() as u64 - 1;
        loop {
            let window = self.window(offset, 2 * overlap, SEARCH_WINDOW)?;
            if let Some(found) = finder.find(&window[..]) {
                return Ok(Some(offset + found.start() as u64));
            }
            let end = offset + window.len() as u64;
            if end >= self.len() {
                return Ok(None);
            }
            offset = end - overlap;
        }
    }

    /// Returns the offset of the first byte from `offset` on that is not zero.
    pub fn skip_zeros(&self, mut offset: u64) -> Result<Option<u64>> {
        while offset < self.len() {
            let window = self.window(offset, 1, PEEK_WINDOW)?;
            if let Some(position) = window.iter().position(|&byte| byte != 0) {
                return Ok(Some(offset + position as u64));
            }
            offset += window.len() as u64;
        }
        Ok(None)
    }

    pub fn reader(&self) -> impl io::Read + io::Seek + use<> {
        positioned_io::SizeCursor::new(self.clone())
    }

    /// Returns a reader from which the `object` crate can take headers.
    pub fn headers(&self) -> object::ReadCache<impl io::Read + io::Seek + use<>> {
        object::ReadCache::new(self.reader())
    }
}

impl OpenFile {
    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        match self.file.read_exact_at(range.start, &mut bytes) {
            Ok(()) => Ok(bytes.into()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(error!(Io, "the file has become shorter since it was opened").caused_by(error))
            }
            Err(error) => Err(Error::from(error)),
        }
    }
}

impl ReadAt for Span {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self
            .peek(offset, buffer.len() as u64)
            .map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl positioned_io::Size for Span {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    fn in_file(bytes: &[u8]) -> Span {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        Span::of_file(file, bytes.len() as u64).unwrap()
    }

    #[test]
    fn a_match_across_the_end_of_a_window_is_found() {
        let finder = AhoCorasick::new(["magic"]).unwrap();
        for offset in SEARCH_WINDOW - 6..SEARCH_WINDOW + 2 {
            let bytes = [vec![0; offset as usize], b"magic".to_vec()].concat();
            let span = in_file(&bytes);
            assert_eq!(span.find(&finder, 0).unwrap(), Some(offset));
            assert_eq!(span.find(&finder, offset + 1).unwrap(), None);
            assert_eq!(span.slice(0..offset + 4).find(&finder, 0).unwrap(), None);
            assert_eq!(span.skip_zeros(1).unwrap(), Some(offset));
        }
    }

    #[test]
    fn a_file_that_has_shrunk_gives_an_error() {
        let span = Span::of_file(tempfile::tempfile().unwrap(), 100).unwrap();
        assert!(span.read().unwrap_err().to_string().contains("shorter"));
    }
}
