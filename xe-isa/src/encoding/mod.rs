//! Turns bits into instructions and back.

mod codec;
mod compaction;
mod field;
mod forms;
mod layout;
mod verify;

pub(crate) use field::{Word, sign_extend};
pub(crate) use forms::units;
pub(crate) use layout::{COMPACTED, OPCODE};

use crate::error::{DecodeError, EncodeError, Part};
use crate::opcode::Operation;
use crate::{Form, Instruction, Opcode, Options, Platform};
use alloc::string::String;
use codec::{Bits, Codec, Over};
use compaction::Compaction;
use core::ops::Range;
use layout::LAYOUTS;

/// What [`Slot::decode`](crate::Slot::decode) finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// The instruction.
    pub instruction: Instruction,
    /// The bits that differ from the encoding of the instruction: reserved bits that are set, for
    /// example. It is zero for nearly all that a compiler writes.
    pub stray_bits: u128,
}

/// The bytes of one instruction. [`Instruction::encode`] returns them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoded {
    bytes: [u8; crate::FULL_BYTES],
    length: usize,
}

impl Encoded {
    /// Returns the 8 or 16 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

const fn layout_index(platform: Platform) -> usize {
    match platform {
        Platform::Gen8 | Platform::Gen9 => layout::GEN9,
        Platform::Gen11 => layout::GEN11,
        Platform::XeLp | Platform::XeHp | Platform::XeHpg => layout::NARROW,
        Platform::XeHpc | Platform::Xe2 | Platform::Xe3 => layout::WIDE,
        Platform::Xe3p => layout::XE3P,
    }
}

const BLANK: &Instruction = &Instruction::new(Platform::Gen8, Opcode::Illegal);

/// Tells whether a send ends the thread.
pub(crate) fn ends_thread(platform: Platform, form: Form, send: Word) -> bool {
    let field = match form {
        Form::GeneralSend => layout::GENERAL_SEND.ends_thread,
        _ if platform.is_xe() => layout::XE_SEND.ends_thread,
        _ => layout::OLD_SEND.ends_thread,
    };
    field.read(send) != 0
}

/// What one pass over an instruction works on.
struct Job<'j> {
    operation: Operation,
    word: Word,
    /// In decoding, it is blank.
    wanted: &'j Instruction,
    /// It starts blank, and becomes what the bits say.
    found: &'j mut Instruction,
    expected: &'j mut String,
}

impl Job<'_> {
    #[inline(always)]
    fn run<const WRITES: bool>(self) -> Bits {
        match layout_index(self.found.platform) {
            layout::GEN9 => self.run_over::<{ layout::GEN9 }, WRITES>(),
            layout::GEN11 => self.run_over::<{ layout::GEN11 }, WRITES>(),
            layout::NARROW => self.run_over::<{ layout::NARROW }, WRITES>(),
            layout::WIDE => self.run_over::<{ layout::WIDE }, WRITES>(),
            _ => self.run_over::<{ layout::XE3P }, WRITES>(),
        }
    }

    #[inline(never)]
    fn run_over<const LAYOUT: usize, const WRITES: bool>(self) -> Bits {
        // Naming the constant lets the compiler drop all that only encoding needs.
        let wanted = if WRITES { self.wanted } else { BLANK };
        let platform = self.found.platform;
        let mut codec = Codec::<Over<LAYOUT, WRITES>>::new(platform, self.word, self.expected);
        codec.instruction(self.operation, wanted, self.found);
        codec.bits
    }
}

#[inline]
pub(crate) fn decode(platform: Platform, stored: Word) -> Result<Decoded, DecodeError> {
    let number = OPCODE.read(stored);
    let operation = Operation::with_number(platform, number);
    let operation = operation.ok_or(DecodeError::UnknownOpcode(number as u8))?;
    let opcode = operation.opcode;
    let no_compact_form = DecodeError::NoCompactForm(opcode);
    let mut instruction = Instruction::new(platform, opcode);
    let mut compaction = None;
    if COMPACTED.read(stored) != 0 {
        compaction = Some(Compaction::of(platform, operation).ok_or(no_compact_form)?);
        instruction.options = Options::Compacted;
    }
    let job = Job {
        operation,
        word: compaction.map_or(stored, |compaction| compaction.expand(stored)),
        wanted: BLANK,
        found: &mut instruction,
        expected: &mut String::new(),
    };
    let bits = job.run::<false>();
    if let Some(fault) = bits.fault {
        return Err(DecodeError::InvalidField {
            opcode,
            part: fault.part,
            field: fault.what,
        });
    }
    let mut regular = (bits.word & bits.used) ^ bits.irregular;
    if let Some(compaction) = compaction {
        let compacted = compaction.compact(regular, bits.used);
        regular = compacted.ok_or(no_compact_form)?;
    }
    Ok(Decoded {
        instruction,
        stray_bits: stored ^ regular,
    })
}

impl Instruction {
    /// Returns its bytes, or says which part of it the platform cannot encode.
    pub fn encode(&self) -> Result<Encoded, EncodeError> {
        let operation = self.opcode.on(self.platform);
        let operation =
            operation.ok_or_else(|| EncodeError::not_on_platform(self.opcode, self.platform))?;
        let mut found = Self::new(self.platform, self.opcode);
        found.options = self.options & Options::Compacted;
        let mut expected = String::new();
        let job = Job {
            operation,
            word: 0,
            wanted: self,
            found: &mut found,
            expected: &mut expected,
        };
        let bits = job.run::<true>();
        if let Some(fault) = bits.fault {
            return Err(fault.into_error(expected));
        }
        if found != *self {
            self.ensure_nothing_lost(&found)?;
        }
        let mut word = bits.word;
        if self.options.contains(Options::Compacted) {
            let compaction = Compaction::of(self.platform, operation);
            let compacted = compaction.and_then(|form| form.compact(word, bits.used));
            word = compacted.ok_or_else(|| EncodeError {
                part: Part::Options,
                message: "this instruction has no compact form: remove `Compacted`".into(),
            })?;
        }
        Ok(Encoded {
            bytes: word.to_le_bytes(),
            length: self.size(),
        })
    }

    /// Returns which of its bytes hold the immediate of a source, if whole bytes do.
    pub fn immediate_bytes(&self, source: usize) -> Option<Range<usize>> {
        let operand = self.sources.get(source)?;
        if !operand.is_immediate() || self.options.contains(Options::Compacted) {
            return None;
        }
        let layout = &LAYOUTS[layout_index(self.platform)];
        let is_long = operand.data_type.is_some_and(|found| found.bits() == 64);
        match self.opcode.form() {
            Form::Ternary if layout.is_xe => {
                Some(layout.ternary.sources.get(source)?.short_immediate.bytes())
            }
            Form::Unary if is_long => {
                Some(layout::SECOND_IMMEDIATE.bytes().start..layout::IMMEDIATE.bytes().end)
            }
            Form::Unary | Form::Binary | Form::Math => Some(layout::IMMEDIATE.bytes()),
            _ => None,
        }
    }

    /// Returns the offset in its bytes of the lowest byte of a source's immediate. It is the place
    /// that a relocation names.
    pub fn immediate_offset(&self, source: usize) -> Option<usize> {
        let bytes = self.immediate_bytes(source)?;
        // From Xe-LP on, the upper half of a long immediate stands first.
        if self.platform.is_xe() && bytes.len() == 8 {
            return Some(layout::IMMEDIATE.bytes().start);
        }
        Some(bytes.start)
    }
}
