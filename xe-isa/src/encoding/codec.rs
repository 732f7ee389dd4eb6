//! Moves values between an instruction and its bits, in either direction.
//!
//! Each format is described once, as a series of calls such as [`Codec::number`]. A call takes the
//! wanted value and returns the stored one. In decoding, the wanted value is ignored. In encoding,
//! it is stored first, so that encoding also yields the instruction that the bits decode to.

use super::field::{Field, Piece, Word, sign_extend};
use super::layout::{LAYOUTS, Layout};
use crate::Platform;
use crate::error::{EncodeError, Part};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::marker::PhantomData;

/// A direction and a layout. Both are constants, so that every field compiles to a shift.
pub trait Pass {
    const WRITES: bool;
    const LAYOUT: &'static Layout;
}

/// The pass for one entry of [`LAYOUTS`].
pub struct Over<const LAYOUT: usize, const WRITES: bool>;

impl<const LAYOUT: usize, const WRITES: bool> Pass for Over<LAYOUT, WRITES> {
    const WRITES: bool = WRITES;
    const LAYOUT: &'static Layout = &LAYOUTS[LAYOUT];
}

/// The meaning of each value of a field.
pub type Choices<T> = &'static [Option<T>];

/// What a pass has found out about the bits of one instruction.
#[derive(Debug, Default)]
pub struct Bits {
    pub word: Word,
    /// The bits that mean something in this instruction.
    pub used: Word,
    /// The used bits that differ from what encoding would store.
    pub irregular: Word,
    /// The first value that has no meaning, or no encoding.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub part: Part,
    pub what: &'static str,
}

pub struct Codec<'e, P> {
    pub platform: Platform,
    pub bits: Bits,
    /// The part of the instruction that the next fault is blamed on.
    pub part: Part,
    /// Describes what encoding would have accepted in place of the fault.
    expected: &'e mut String,
    pass: PhantomData<P>,
}

impl Fault {
    pub fn into_error(self, expected: String) -> EncodeError {
        EncodeError::new(self.part, self.what, expected)
    }
}

impl<'e, P: Pass> Codec<'e, P> {
    #[inline(always)]
    pub fn new(platform: Platform, word: Word, expected: &'e mut String) -> Self {
        Self {
            platform,
            bits: Bits {
                word,
                ..Bits::default()
            },
            part: Part::Whole,
            expected,
            pass: PhantomData,
        }
    }

    /// Records a fault. The pass goes on, and its result is thrown away.
    #[inline(always)]
    pub fn fail(&mut self, what: &'static str, expected: impl FnOnce() -> String) {
        if self.bits.fault.is_some() {
            return;
        }
        self.bits.fault = Some(Fault {
            part: self.part,
            what,
        });
        if P::WRITES {
            *self.expected = expected();
        }
    }

    #[inline(always)]
    pub fn number(&mut self, what: &'static str, field: Field, wanted: u32) -> u32 {
        if P::WRITES {
            self.store(what, field, wanted);
        }
        self.bits.used |= field.mask();
        field.read(self.bits.word)
    }

    #[inline(always)]
    fn store(&mut self, what: &'static str, field: Field, wanted: u32) {
        if !field.holds(wanted) {
            self.fail(what, || describe_range(field));
        }
        let placed = field.place(wanted);
        if (placed ^ self.bits.word) & self.bits.used & field.mask() != 0 {
            self.fail(what, || "one that agrees with the other operands".into());
        }
        self.bits.word |= placed;
    }

    #[inline(always)]
    pub fn flag(&mut self, what: &'static str, field: Field, wanted: bool) -> bool {
        self.number(what, field, wanted.into()) != 0
    }

    #[inline(always)]
    pub fn signed(&mut self, what: &'static str, field: Field, wanted: i32) -> i32 {
        let width = field.width();
        let truncated = wanted.cast_unsigned() & ((1u64 << width) - 1) as u32;
        if P::WRITES && sign_extend(truncated, width) != wanted {
            let limit = (1i64 << width) / 2;
            self.fail(what, || format!("{} to {}", -limit, limit - 1));
        }
        sign_extend(self.number(what, field, truncated), width)
    }

    /// Transfers a field whose value the text does not state.
    #[inline(always)]
    pub fn fixed(&mut self, field: Field, value: u32) {
        self.number("encoding", field, value);
        self.expect(field, value);
    }

    /// Transfers a field in which any other value would change what the instruction means.
    #[inline(always)]
    pub fn required(&mut self, what: &'static str, field: Field, value: u32) {
        if self.number(what, field, value) != value {
            self.fail(what, String::new);
        }
    }

    /// Notes that encoding would store this value in a field that was transferred before.
    #[inline(always)]
    pub fn expect(&mut self, field: Field, value: u32) {
        self.bits.irregular |= (self.bits.word ^ field.place(value)) & field.mask();
    }

    #[inline(always)]
    pub fn choice<T>(&mut self, what: &'static str, field: Field, table: Choices<T>, wanted: T) -> T
    where
        T: Copy + PartialEq + Display,
    {
        let mut code = 0;
        if P::WRITES {
            match code_of(table, wanted) {
                Some(found) => code = found,
                None => self.fail(what, || describe_choices(table)),
            }
        }
        let code = self.number(what, field, code);
        let found = table.get(code as usize).copied().flatten();
        if found.is_none() {
            self.fail(what, || describe_choices(table));
        }
        found.unwrap_or(wanted)
    }

    /// Transfers a choice in which the code zero means that there is none.
    #[inline(always)]
    pub fn optional<T>(
        &mut self,
        what: &'static str,
        field: Field,
        table: Choices<T>,
        wanted: Option<T>,
    ) -> Option<T>
    where
        T: Copy + PartialEq + Display,
    {
        let is_present = if P::WRITES {
            wanted.is_some()
        } else {
            field.read(self.bits.word) != 0
        };
        if !is_present {
            self.fixed(field, 0);
            return None;
        }
        let any = table[1]?;
        Some(self.choice(what, field, table, wanted.unwrap_or(any)))
    }

    /// Transfers a choice that the text does not state.
    #[inline(always)]
    pub fn fixed_choice<T: Copy + PartialEq>(&mut self, field: Field, table: Choices<T>, value: T) {
        self.fixed(field, code_of(table, value).unwrap_or(0));
    }

    #[inline(always)]
    pub fn scattered(&mut self, what: &'static str, pieces: &[Piece], wanted: u64) -> u64 {
        let mut value = 0;
        let mut possible = 0u64;
        for piece in pieces {
            let ones = (1 << piece.field.width()) - 1;
            let part = self.number(what, piece.field, (wanted >> piece.at & ones) as u32);
            value |= u64::from(part) << piece.at;
            possible |= ones << piece.at;
        }
        if P::WRITES && value != wanted {
            self.fail(what, || format!("no bits outside {possible:#X}"));
        }
        value
    }
}

#[inline(always)]
pub fn code_of<T: Copy + PartialEq>(table: Choices<T>, value: T) -> Option<u32> {
    let index = table.iter().position(|&entry| entry == Some(value))?;
    Some(index as u32)
}

#[cold]
fn describe_range(field: Field) -> String {
    if !field.exists() {
        return "none in this instruction".into();
    }
    let largest = field.read(field.mask());
    match field.step() {
        1 => format!("at most {largest}"),
        step => format!("a multiple of {step}, at most {largest}"),
    }
}

#[cold]
fn describe_choices<T: Display>(table: &[Option<T>]) -> String {
    let mut names: Vec<_> = table.iter().flatten().map(T::to_string).collect();
    names.retain(|name| !name.is_empty());
    format!("one of {}", names.join(", "))
}
