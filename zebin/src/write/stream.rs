//! Streams the pieces of a file in order, without copying any.

use crate::{Module, Result};
use std::borrow::Cow;
use std::io::{self, Read, Write};

/// Some bytes and where they go.
pub(super) struct Piece<'a> {
    offset: u64,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Piece<'a> {
    pub fn new(offset: u64, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { offset, bytes: bytes.into() }
    }

    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

/// A whole file.
pub(crate) struct Plan<'a> {
    /// In order of offset.
    pieces: Vec<Piece<'a>>,
    /// What fills the gaps; zeros if this is empty.
    background: &'a [u8],
}

impl<'a> Plan<'a> {
    pub(super) fn in_order(pieces: Vec<Piece<'a>>) -> Self {
        Self { pieces, background: &[] }
    }

    /// Pieces laid over an older file. `None` if two of them claim the same bytes and disagree.
    pub(super) fn over(background: &'a [u8], mut pieces: Vec<Piece<'a>>) -> Option<Self> {
        pieces.sort_by_key(|piece| piece.offset);
        let mut furthest = pieces.first()?;
        for piece in &pieces[1..] {
            let shared = furthest.bytes.get((piece.offset - furthest.offset) as usize..).unwrap_or_default();
            if !shared.starts_with(&piece.bytes) && !piece.bytes.starts_with(shared) {
                return None;
            }
            if piece.end() > furthest.end() {
                furthest = piece;
            }
        }
        Some(Self { pieces, background })
    }

    pub(crate) fn length(&self) -> u64 {
        self.pieces.last().map_or(0, Piece::end).max(self.background.len() as u64)
    }

    pub(crate) fn write_to(&self, sink: &mut dyn Write) -> io::Result<()> {
        let mut written = 0;
        for piece in self.pieces.iter().chain([&Piece::new(self.length(), &[][..])]) {
            if piece.offset > written {
                match self.background.get(written as usize..piece.offset as usize) {
                    Some(gap) => sink.write_all(gap)?,
                    None => drop(io::copy(&mut io::repeat(0).take(piece.offset - written), sink)?),
                }
            }
            sink.write_all(piece.bytes.get(written.saturating_sub(piece.offset) as usize..).unwrap_or_default())?;
            written = written.max(piece.end());
        }
        Ok(())
    }

    /// Whether writing it gives exactly these bytes.
    pub(crate) fn gives(&self, expected: &[u8]) -> bool {
        self.length() == expected.len() as u64 && self.write_to(&mut Compare(expected)).is_ok()
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.length() as usize);
        self.write_to(&mut bytes)?;
        Ok(bytes)
    }
}

/// A sink that fails on anything but the bytes that it holds.
struct Compare<'a>(&'a [u8]);

impl Write for Compare<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Borrowed payloads are the very same memory, and need not be paged in.
        let is_same = self.0.split_off(..bytes.len()).is_some_and(|it| std::ptr::eq(it, bytes) || it == bytes);
        if is_same { Ok(bytes.len()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Module<'_> {
    /// Streams the module to `sink`, which should be buffered. Payloads are not copied.
    ///
    /// A module that was read and not changed gives the same bytes, gaps included.
    pub fn write_to(&self, mut sink: impl Write) -> Result<()> {
        Ok(self.plan()?.write_to(&mut sink)?)
    }

    /// The bytes that [`Module::write_to`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.plan()?.to_bytes()
    }
}
