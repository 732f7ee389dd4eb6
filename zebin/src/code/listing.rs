//! The assembly text of one body, line by line.

use super::SourceLine;
use crate::{Body, BodyRelocation, EntryPoint, Error, Result};
use std::ops::Range;
use xe_isa::analysis::{Graph, Liveness, Loops};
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
    loop_marks: Vec<AtOffset<LoopMark>>,
    /// The live registers before each instruction, if they are wanted.
    live: Vec<AtOffset<u16>>,
    /// The source line of each instruction whose line differs from that of the one before.
    pub(crate) source: Vec<AtOffset<SourceLine>>,
}

#[derive(Clone, Debug)]
pub(crate) struct AtOffset<T> {
    pub offset: u64,
    pub value: T,
}

/// Says that a loop is entered at an instruction, or has its last instruction there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LoopMark {
    /// The number of the loop, from 1 on and in the order of its statistics.
    pub number: usize,
    /// The number of loops that it is in, itself included.
    pub depth: u32,
    /// Whether the loop ends here.
    pub is_end: bool,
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
    /// The loops that start or end at it.
    pub(crate) loop_marks: &'l [AtOffset<LoopMark>],
    /// An estimate of the registers that are live before it, if that was asked for.
    pub live_registers: Option<u16>,
    /// Its source line, where that differs from the line of the instruction before.
    pub source: Option<&'l SourceLine>,
    /// Its source line in any case.
    pub current_source: Option<&'l SourceLine>,
}

impl ListingLine<'_> {
    /// Returns the loops that start or end at it.
    pub fn loop_marks(&self) -> impl DoubleEndedIterator<Item = LoopMark> {
        self.loop_marks.iter().map(|mark| mark.value)
    }
}

fn loop_marks(graph: &Graph<'_>) -> Vec<AtOffset<LoopMark>> {
    let mut marks = Vec::new();
    for (index, found) in Loops::new(graph).all().iter().enumerate() {
        let mark = |offset: usize, is_end| AtOffset {
            offset: offset as u64,
            value: LoopMark {
                number: index + 1,
                depth: found.depth,
                is_end,
            },
        };
        marks.push(mark(graph.blocks()[found.header].start, false));
        marks.push(mark(graph.blocks()[found.last].last, true));
    }
    marks.sort_by_key(|mark| mark.offset);
    marks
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
        let graph = Graph::new(platform, code);
        Self {
            platform,
            code,
            printer: Printer::of_graph(&graph),
            loop_marks: loop_marks(&graph),
            live: Vec::new(),
            entry_points: Vec::new(),
            relocations: Vec::new(),
            source: Vec::new(),
        }
    }

    /// Gives each instruction its live registers, for code that starts with values in so many.
    pub fn add_live_registers(&mut self, registers_at_start: u32) {
        let graph = Graph::new(self.platform, self.code);
        let registers = Liveness::new(&graph, registers_at_start).registers;
        let offsets = slots(self.platform, self.code).map(|slot| slot.offset as u64);
        let pairs = offsets.zip(registers);
        self.live = pairs
            .map(|(offset, value)| AtOffset { offset, value })
            .collect();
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
        let mut loop_marks = Cursor::at(&self.loop_marks, start, |mark| mark.offset);
        let mut live = Cursor::at(&self.live, start, |live| live.offset);
        let earlier_lines = &self.source[..self.source.len() - source.rest.len()];
        let mut current_source = earlier_lines.last().map(|line| &line.value);
        let mut failure = None;
        for slot in slots(self.platform, &self.code[..part.end]).starting_at(part.start) {
            let decoded = slot.decode();
            if let Err(error) = &decoded
                && failure.is_none()
                && !slot.is_padding()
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
                loop_marks: loop_marks.take_before(end),
                live_registers: live.take_before(end).first().map(|live| live.value),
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
