//! One line of assembly text, and what each part of it is.

use crate::named::{NAME_PADDING, Named};
use alloc::string::String;
use alloc::vec::Vec;

const SMALL_NUMBERS: usize = 1000;

/// The text `000001002` and so on, with room for a copy of four bytes at any place.
const THREE_DIGITS: &str = {
    const DIGITS: [u8; 3 * SMALL_NUMBERS + 1] = {
        let mut digits = [b'0'; _];
        let mut number = 0;
        while number < SMALL_NUMBERS {
            digits[3 * number] += (number / 100) as u8;
            digits[3 * number + 1] += (number / 10 % 10) as u8;
            digits[3 * number + 2] += (number % 10) as u8;
            number += 1;
        }
        digits
    };
    match str::from_utf8(&DIGITS) {
        Ok(text) => text,
        Err(_) => panic!("digits are text"),
    }
};

/// What a [`Span`] is, for those who give it a colour or a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// What selects the lanes or sets a flag: `(W&f0.0)`, `(lt)f0.0`.
    Flag,
    /// The operation with its function, or a directive.
    Mnemonic,
    /// The lanes: `(16|M0)`.
    Lanes,
    /// A register with its modifier.
    Register,
    /// A region and a type: `<1;1,0>:f`.
    Shape,
    /// A number.
    Immediate,
    /// The target of a branch.
    Label,
    /// An immediate that stands for a symbol.
    Reference,
    /// What stands in braces.
    Options,
    /// A comment.
    Comment,
}

/// A token of a [`Line`], with the spaces before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<'line> {
    /// What it is.
    pub kind: SpanKind,
    /// Its text.
    pub text: &'line str,
}

/// The text of one instruction, without a line break. [`Printer`](super::Printer) returns it.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub(super) text: String,
    ends: Vec<End>,
}

#[derive(Clone, Copy, Debug)]
struct End {
    kind: SpanKind,
    position: u32,
}

impl Line {
    /// Returns the whole text.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the tokens, which make up the whole text.
    pub fn spans(&self) -> impl Iterator<Item = Span<'_>> {
        let starts = [0]
            .into_iter()
            .chain(self.ends.iter().map(|end| end.position));
        self.ends.iter().zip(starts).map(|(end, start)| Span {
            kind: end.kind,
            text: &self.text[start as usize..end.position as usize],
        })
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Says what the text since the last token is.
    #[inline(always)]
    pub(super) fn end(&mut self, kind: SpanKind) {
        let position = self.text.len() as u32;
        self.ends.push(End { kind, position });
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Appends the start of a text. A copy of a fixed size that is cut afterwards takes no branch
    /// and no call, which makes it quicker than a copy of the right size.
    #[inline(always)]
    fn push_start<const FIXED: usize>(&mut self, padded: &str, length: usize) {
        let end = self.text.len() + length;
        self.text.push_str(&padded[..FIXED]);
        self.text.truncate(end);
    }

    /// Appends the name of an operation, a type or the like.
    #[inline(always)]
    pub(super) fn name(&mut self, value: impl Named) {
        let padded = value.padded_name();
        self.push_start::<NAME_PADDING>(padded, padded.len() - NAME_PADDING);
    }

    /// Appends a number that mostly has one digit.
    #[inline(always)]
    pub(super) fn digit(&mut self, number: u8) {
        if number >= 10 {
            return self.decimal(number.into());
        }
        self.text.push(char::from(b'0' + number));
    }

    /// Appends a number that is mostly below 1,000.
    #[inline(always)]
    pub(super) fn small(&mut self, number: impl Into<u32>) {
        let number = number.into() as usize;
        if number >= SMALL_NUMBERS {
            return self.decimal(number as i64);
        }
        let zeros = usize::from(number < 10) + usize::from(number < 100);
        self.push_start::<4>(&THREE_DIGITS[3 * number + zeros..], 3 - zeros);
    }

    pub(super) fn decimal(&mut self, number: i64) {
        self.push(itoa::Buffer::new().format(number));
    }

    pub(super) fn hexadecimal(&mut self, number: u64, least_digits: u32) {
        self.push("0x");
        let digits = (u64::BITS - number.leading_zeros()).div_ceil(4);
        for position in (0..digits.max(least_digits)).rev() {
            let digit = b"0123456789ABCDEF"[(number >> (4 * position)) as usize % 16];
            self.text.push(char::from(digit & 0x7f));
        }
    }

    /// Appends at least one space, and more up to a column.
    #[inline(always)]
    pub(super) fn move_to(&mut self, column: usize) {
        const SPACES: &str = "                                ";
        let length = column.saturating_sub(self.text.len()).max(1);
        self.push_start::<{ SPACES.len() }>(SPACES, length);
    }
}
