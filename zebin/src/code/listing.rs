//! The assembly text of one body, line by line.

use super::SourceLine;
use crate::{Body, BodyRelocation, EntryPoint, Error, Result};
use std::ops::Range;
use xe_isa::text::{Line, NoSymbols, Printer};
use xe_isa::{Platform, slots};

/// Some code, with all that is printed beside it.
#[derive(Clone, Debug)]
pub struct Listing<'d> {
    platform: Platform,
    code: &'d [u8],
    printer: Printer,
    entry_points: Vec<EntryPoint<'d>>,
    relocations: Vec<BodyRelocation<'d>>,
    /// The source line of each instruction whose line differs from that of the one before.
    pub(crate) source: Vec<AtOffset<SourceLine>>,
}

#[derive(Clone, Debug)]
pub(crate) struct AtOffset<T> {
    pub offset: u64,
    pub value: T,
}

/// One instruction of a [`Listing`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ListingLine<'l> {
    /// Its offset from the start of the body.
    pub offset: usize,
    /// Whether it has the label that is `L` and its offset.
    pub has_label: bool,
    /// Its text.
    pub line: &'l Line,
    /// The symbols and zeinfo keys that name it.
    pub entry_points: &'l [EntryPoint<'l>],
    /// The relocations in it.
    pub relocations: &'l [BodyRelocation<'l>],
    /// Its source line, where that differs from the line of the instruction before.
    pub source: Option<&'l SourceLine>,
    /// Its source line in any case.
    pub current_source: Option<&'l SourceLine>,
}

impl<'d> Listing<'d> {
    /// Makes the listing of a kernel or function. It fails if the instruction set is not known.
    pub fn of_body(body: Body<'d>) -> Result<Self> {
        Ok(Self {
            entry_points: body.entry_points(),
            relocations: body.relocations().collect(),
            ..Self::of_code(body.platform()?, body.whole_code())
        })
    }

    /// Makes the listing of bare code.
    pub fn of_code(platform: Platform, code: &'d [u8]) -> Self {
        Self {
            platform,
            code,
            printer: Printer::new(platform, code),
            entry_points: Vec::new(),
            relocations: Vec::new(),
            source: Vec::new(),
        }
    }

    /// Returns its code.
    pub fn code(&self) -> &'d [u8] {
        self.code
    }

    /// Tells whether a branch leads to the end of the code, which then needs a label too.
    pub fn has_label_at_end(&self) -> bool {
        !self.code.is_empty() && self.printer.has_label(self.code.len())
    }

    /// Cuts it into runs of whole instructions of about this size. There is at least one.
    pub fn parts(&self, bytes: usize) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        if self.code.len() > bytes {
            for slot in slots(self.platform, self.code) {
                if slot.offset - start >= bytes {
                    parts.push(start..slot.offset);
                    start = slot.offset;
                }
            }
        }
        parts.push(start..self.code.len());
        parts
    }

    /// Hands over the instructions of one of its [`parts`](Self::parts).
    ///
    /// Bytes that are no instruction get a line all the same, and the first of them is the error.
    pub fn for_each_line(
        &self,
        part: Range<usize>,
        mut visit: impl FnMut(ListingLine<'_>),
    ) -> Result<()> {
        let mut printer = self.printer.clone();
        let start = part.start as u64;
        let mut entry_points = Cursor::at(&self.entry_points, start, |point| point.offset);
        let mut relocations = Cursor::at(&self.relocations, start, |field| field.offset);
        let mut source = Cursor::at(&self.source, start, |line| line.offset);
        let earlier_lines = &self.source[..self.source.len() - source.rest.len()];
        let mut current_source = earlier_lines.last().map(|line| &line.value);
        let mut failure = None;
        for slot in slots(self.platform, &self.code[..part.end]).starting_at(part.start) {
            let decoded = slot.decode();
            if let Err(error) = &decoded
                && failure.is_none()
                && slot.bytes.iter().any(|&byte| byte != 0)
            {
                failure = Some(self.undecodable(slot.offset, error));
            }
            let end = slot.end() as u64;
            let new_source = source.take_before(end).last().map(|line| &line.value);
            current_source = new_source.or(current_source);
            visit(ListingLine {
                offset: slot.offset,
                has_label: printer.has_label(slot.offset),
                line: printer.print(&slot, &decoded, &NoSymbols),
                entry_points: entry_points.take_before(end),
                relocations: relocations.take_before(end),
                source: new_source,
                current_source,
            });
        }
        failure.map_or(Ok(()), Err)
    }

    fn undecodable(&self, offset: usize, error: &xe_isa::DecodeError) -> Error {
        let platform = self.platform;
        error!(
            Malformed,
            "at {offset:#x}: it is no code for {platform}: {error}"
        )
    }
}

/// Walks along items that are sorted by offset.
struct Cursor<'l, T, OffsetOf> {
    rest: &'l [T],
    offset_of: OffsetOf,
}

impl<'l, T, OffsetOf: Fn(&T) -> u64> Cursor<'l, T, OffsetOf> {
    fn at(items: &'l [T], offset: u64, offset_of: OffsetOf) -> Self {
        let skipped = items.partition_point(|item| offset_of(item) < offset);
        let rest = &items[skipped..];
        Self { rest, offset_of }
    }

    #[inline]
    fn take_before(&mut self, end: u64) -> &'l [T] {
        let before = self
            .rest
            .iter()
            .take_while(|item| (self.offset_of)(item) < end);
        let (taken, rest) = self.rest.split_at(before.count());
        self.rest = rest;
        taken
    }
}
