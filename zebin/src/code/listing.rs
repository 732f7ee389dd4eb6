//! The assembly text of one body, line by line.

use super::SourceLine;
use crate::{Body, Error};

/// The assembly text of one kernel or function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Its name as it is stored.
    pub name: String,
    /// Whether it is a function.
    pub is_function: bool,
    /// The size of its code.
    pub code_bytes: usize,
    /// Why some of the code could not be decoded.
    pub error: Option<Error>,
    text: String,
    relocations: Vec<AtOffset<String>>,
    /// The source line of each instruction whose line differs from that of the one before.
    pub(super) source: Vec<AtOffset<SourceLine>>,
}

#[derive(Clone, Debug)]
pub(super) struct AtOffset<T> {
    pub offset: u64,
    pub value: T,
}

/// One instruction or label of a [`Listing`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListingLine<'l> {
    /// Its offset from the start of the body, or `None` for a label.
    pub offset: Option<u64>,
    /// Its text.
    pub text: &'l str,
    /// The relocations in it, such as `sym_addr_32 counter+4`.
    pub relocations: Vec<&'l str>,
    /// Its source line, where that differs from the line of the instruction before.
    pub source: Option<&'l SourceLine>,
}

impl Listing {
    pub(super) fn new(body: Body<'_>, text: String, error: Option<Error>) -> Self {
        let mut relocations = Vec::new();
        for relocation in body.relocations() {
            let addend = if relocation.addend == 0 {
                String::new()
            } else {
                format!("{:+}", relocation.addend)
            };
            let value = format!("{} {}{addend}", relocation.kind, relocation.symbol);
            relocations.push(AtOffset {
                offset: relocation.offset,
                value,
            });
        }
        Self {
            name: body.name().into(),
            is_function: body.is_function(),
            code_bytes: body.code().len(),
            error,
            text,
            relocations,
            source: Vec::new(),
        }
    }

    /// Tells whether the module has source lines for it.
    pub fn has_source(&self) -> bool {
        !self.source.is_empty()
    }

    /// Returns the instructions and labels in order.
    pub fn lines(&self) -> impl Iterator<Item = ListingLine<'_>> {
        self.text.lines().map(|line| self.line(line))
    }

    fn line<'l>(&'l self, line: &'l str) -> ListingLine<'l> {
        let label = ListingLine {
            offset: None,
            text: line.trim_ascii_end(),
            relocations: Vec::new(),
            source: None,
        };
        self.instruction(line).unwrap_or(label)
    }

    /// Reads a line such as `/* [0010]  */ mov ...`.
    fn instruction<'l>(&'l self, line: &'l str) -> Option<ListingLine<'l>> {
        let (digits, rest) = line.strip_prefix("/* [")?.split_once(']')?;
        let offset = u64::from_str_radix(digits, 16).ok()?;
        let (_, text) = rest.split_once('/')?;
        let length = if text.contains("Compacted") { 8 } else { 16 };
        Some(ListingLine {
            offset: Some(offset),
            text: text.trim_ascii_end(),
            relocations: within(&self.relocations, offset, length)
                .iter()
                .map(|relocation| &*relocation.value)
                .collect(),
            source: within(&self.source, offset, 1)
                .first()
                .map(|line| &line.value),
        })
    }
}

fn within<T>(sorted: &[AtOffset<T>], offset: u64, length: u64) -> &[AtOffset<T>] {
    let start = sorted.partition_point(|item| item.offset < offset);
    let count = sorted[start..]
        .iter()
        .take_while(|item| item.offset - offset < length)
        .count();
    &sorted[start..start + count]
}
