//! Why bytes are no instruction, why an instruction has no bytes, and why text is no assembly.

use crate::{Opcode, Platform};
use alloc::string::String;
use core::fmt::{self, Display};

/// The part of an instruction that is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// What stands before the operands.
    Whole,
    /// The destination.
    Destination,
    /// The source with this number.
    Source(u8),
    /// What stands in braces.
    Options,
}

impl Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole | Self::Options => formatter.write_str("the instruction"),
            Self::Destination => formatter.write_str("the destination"),
            Self::Source(number) => write!(formatter, "source {number}"),
        }
    }
}

/// Why some bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeError {
    /// The code ends inside the instruction.
    Truncated,
    /// The platform has no operation with this number.
    UnknownOpcode(u8),
    /// It is marked as compacted, but the operation has no compact form.
    NoCompactForm(Opcode),
    /// A field has a value without a meaning.
    InvalidField {
        /// The operation.
        opcode: Opcode,
        /// Where the field is.
        part: Part,
        /// What it is for.
        field: &'static str,
    },
}

impl Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => formatter.write_str("the code ends inside an instruction"),
            Self::UnknownOpcode(number) => write!(formatter, "there is no opcode {number:#04x}"),
            Self::NoCompactForm(opcode) => write!(formatter, "`{opcode}` has no compact form"),
            Self::InvalidField {
                opcode,
                part: Part::Whole | Part::Options,
                field,
            } => write!(formatter, "`{opcode}` has an invalid {field}"),
            Self::InvalidField {
                opcode,
                part,
                field,
            } => write!(formatter, "{part} of `{opcode}` has an invalid {field}"),
        }
    }
}

impl core::error::Error for DecodeError {}

/// Why an instruction cannot be encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EncodeError {
    /// Where the fault is.
    pub part: Part,
    /// What is wrong, and what was expected.
    pub message: String,
}

impl EncodeError {
    pub(crate) fn new(part: Part, what: &str, expected: impl Display) -> Self {
        let message = alloc::format!("the {what} of {part} cannot be encoded: expected {expected}");
        Self { part, message }
    }

    pub(crate) fn not_on_platform(opcode: Opcode, platform: Platform) -> Self {
        Self {
            part: Part::Whole,
            message: alloc::format!("{platform} has no `{opcode}`"),
        }
    }
}

impl Display for EncodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl core::error::Error for EncodeError {}

/// Why text cannot be assembled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssemblyError {
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// What is wrong, and what was expected.
    pub message: String,
}

impl AssemblyError {
    /// Returns an error about the character that starts at this byte of the text.
    pub fn at(text: &str, position: usize, message: impl Into<String>) -> Self {
        let before = &text[..text.floor_char_boundary(position)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let start_of_line = before[line_start..].trim_start_matches('\u{feff}');
        Self {
            line: before.matches('\n').count() + 1,
            column: start_of_line.chars().count() + 1,
            message: message.into(),
        }
    }
}

impl Display for AssemblyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            line,
            column,
            message,
        } = self;
        write!(formatter, "line {line}, column {column}: {message}")
    }
}

impl core::error::Error for AssemblyError {}
