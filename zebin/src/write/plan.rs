//! A file as a list of borrowed chunks, which can be streamed without copying any.

use crate::Result;
use std::borrow::Cow;
use std::io::{self, Read, Write};

/// Some bytes and where they go.
pub(super) struct Chunk<'a> {
    offset: u64,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Chunk<'a> {
    pub fn new(offset: u64, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            offset,
            bytes: bytes.into(),
        }
    }

    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// Returns its bytes from this offset of the file on.
    fn bytes_from(&self, offset: u64) -> &[u8] {
        self.bytes
            .get(offset.saturating_sub(self.offset) as usize..)
            .unwrap_or_default()
    }
}

/// A whole file.
pub(crate) struct Plan<'a> {
    /// They are in the order of their offsets.
    chunks: Vec<Chunk<'a>>,
    /// The file whose bytes fill the gaps. If it is empty, zeros do.
    background: &'a [u8],
}

impl<'a> Plan<'a> {
    pub(super) fn in_order(chunks: Vec<Chunk<'a>>) -> Self {
        Self {
            chunks,
            background: &[],
        }
    }

    /// Lays chunks over an older file. It returns `None` if two of them claim the same bytes and
    /// disagree.
    pub(super) fn over(background: &'a [u8], mut chunks: Vec<Chunk<'a>>) -> Option<Self> {
        chunks.sort_by_key(|chunk| chunk.offset);
        let mut furthest = chunks.first()?;
        for chunk in &chunks[1..] {
            let shared = furthest.bytes_from(chunk.offset);
            if !shared.starts_with(&chunk.bytes) && !chunk.bytes.starts_with(shared) {
                return None;
            }
            if chunk.end() > furthest.end() {
                furthest = chunk;
            }
        }
        Some(Self { chunks, background })
    }

    pub(crate) fn length(&self) -> u64 {
        self.chunks
            .last()
            .map_or(0, Chunk::end)
            .max(self.background.len() as u64)
    }

    pub(crate) fn write_to(&self, sink: &mut dyn Write) -> io::Result<()> {
        let mut written = 0;
        for chunk in &self.chunks {
            self.write_gap(written, chunk.offset, sink)?;
            sink.write_all(chunk.bytes_from(written))?;
            written = written.max(chunk.end());
        }
        self.write_gap(written, self.length(), sink)
    }

    fn write_gap(&self, start: u64, end: u64, sink: &mut dyn Write) -> io::Result<()> {
        if end <= start {
            return Ok(());
        }
        if let Some(gap) = self.background.get(start as usize..end as usize) {
            return sink.write_all(gap);
        }
        io::copy(&mut io::repeat(0).take(end - start), sink)?;
        Ok(())
    }

    /// Tells whether writing it gives exactly these bytes.
    #[cfg(any(feature = "folder", feature = "inspect"))]
    pub(crate) fn gives(&self, expected: &[u8]) -> bool {
        self.length() == expected.len() as u64
            && self.write_to(&mut Comparison { expected }).is_ok()
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.length() as usize);
        self.write_to(&mut bytes)?;
        Ok(bytes)
    }
}

/// A sink that fails on anything but the bytes that it expects.
#[cfg(any(feature = "folder", feature = "inspect"))]
struct Comparison<'a> {
    expected: &'a [u8],
}

#[cfg(any(feature = "folder", feature = "inspect"))]
impl Write for Comparison<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let next = self.expected.split_off(..bytes.len());
        // A borrowed payload is the very same memory, and need not be paged in.
        if next.is_some_and(|next| std::ptr::eq(next, bytes) || next == bytes) {
            return Ok(bytes.len());
        }
        Err(io::ErrorKind::InvalidData.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
