//! Turns code into text.

mod instruction;
mod line;
mod operand;

pub use line::{Line, Span, SpanKind};

use super::Reference;
use crate::analysis::{Graph, Offsets, outline};
use crate::{DecodeError, Decoded, Platform, Slot, slots};
use alloc::string::String;
use core::fmt::Write;

/// The column of the mnemonic. The predicate stands before it.
const MNEMONIC_COLUMN: usize = 8;

/// Knows the names that go with some code. The [`Printer`] asks it.
pub trait Symbols {
    /// Returns the name for the target of a branch. Without one, it is `L` and the offset.
    fn label(&self, _offset: usize) -> Option<&str> {
        None
    }

    /// Returns what the immediate that starts at this offset in the code stands for.
    fn reference(&self, _offset: usize) -> Option<Reference<'_>> {
        None
    }
}

/// The [`Symbols`] of bare code.
#[derive(Clone, Copy, Debug)]
pub struct NoSymbols;

impl Symbols for NoSymbols {}

/// Prints the instructions of some code, one at a time.
#[derive(Clone, Debug)]
pub struct Printer {
    labels: Offsets,
    line: Line,
}

/// Returns the text of some code. It assembles to the same bytes, whatever they are.
pub fn disassemble(platform: Platform, code: &[u8]) -> String {
    /// Text is about this many times as long as its code.
    const GROWTH: usize = 8;
    let mut printer = Printer::new(platform, code);
    let mut text = String::with_capacity(code.len() * GROWTH);
    for slot in slots(platform, code) {
        if printer.has_label(slot.offset) {
            let _ = writeln!(text, "L{}:", slot.offset);
        }
        text.push_str(printer.print(&slot, &slot.decode(), &NoSymbols).text());
        text.push('\n');
    }
    if printer.has_label(code.len()) {
        let _ = writeln!(text, "L{}:", code.len());
    }
    text
}

impl Printer {
    /// Finds the targets of the branches in some code.
    pub fn new(platform: Platform, code: &[u8]) -> Self {
        Self {
            labels: outline(platform, code).leaders,
            line: Line::default(),
        }
    }

    /// Does the same without a second look at the code.
    pub fn of_graph(graph: &Graph<'_>) -> Self {
        Self {
            labels: graph.leaders().clone(),
            line: Line::default(),
        }
    }

    /// Tells whether a label belongs at an offset, which may be the end of the code.
    #[inline]
    pub fn has_label(&self, offset: usize) -> bool {
        self.labels.contains(offset)
    }

    /// Returns the line for a slot, given what [`Slot::decode`] returned for it.
    #[inline]
    pub fn print(
        &mut self,
        slot: &Slot<'_>,
        decoded: &Result<Decoded, DecodeError>,
        symbols: &dyn Symbols,
    ) -> &Line {
        self.line.clear();
        match decoded {
            Ok(decoded) => {
                let context = operand::Context {
                    instruction: &decoded.instruction,
                    offset: slot.offset,
                    labels: &self.labels,
                    symbols,
                };
                self.line.instruction(&context, decoded.stray_bits);
            }
            Err(error) => self.line.raw_bytes(slot.bytes, *error),
        }
        &self.line
    }
}

impl Line {
    #[cold]
    fn raw_bytes(&mut self, bytes: &[u8], error: DecodeError) {
        self.move_to(MNEMONIC_COLUMN);
        if bytes.iter().all(|&byte| byte == 0) {
            // The padding of a kernel often ends in half an instruction, which iga64 cannot state.
            let _ = write!(self.text, "/*! .zero {} */", bytes.len());
            return self.end(SpanKind::Comment);
        }
        self.push(".byte");
        self.end(SpanKind::Mnemonic);
        for (index, &byte) in bytes.iter().enumerate() {
            self.push(if index == 0 { " " } else { "," });
            self.hexadecimal(byte.into(), 2);
        }
        self.end(SpanKind::Immediate);
        let _ = write!(self.text, " // {error}");
        self.end(SpanKind::Comment);
    }
}
