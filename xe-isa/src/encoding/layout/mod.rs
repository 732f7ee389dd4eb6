//! Where each field is. These tables serve decoding and encoding alike.

mod old;
mod xe;

pub use old::{ALIGN16, OLD_SEND};
pub use xe::{GENERAL_SEND, SYSTOLIC, XE_FUNCTIONS, XE_SEND};

use super::codec::Choices;
use super::field::{ABSENT, ALWAYS, Field, bit, bits};
use crate::{DataType, PredicateMode};

pub const OPCODE: Field = bits(6, 0);
pub const COMPACTED: Field = bit(29);
pub const BREAKPOINT: Field = bit(30);
/// An immediate of up to 32 bits, and the place where the thread goes on in a branch.
pub const IMMEDIATE: Field = bits(127, 96);
/// An immediate of 16 bits is stored twice.
pub const IMMEDIATE_WORDS: [Field; 2] = [bits(111, 96), bits(127, 112)];
/// The other half of an immediate of 64 bits, and the second label of a branch.
pub const SECOND_IMMEDIATE: Field = bits(95, 64);

pub const GEN9: usize = 0;
pub const GEN11: usize = 1;
pub const NARROW: usize = 2;
pub const WIDE: usize = 3;
pub const XE3P: usize = 4;
pub const LAYOUTS: [Layout; 5] = [old::GEN9, old::GEN11, xe::NARROW, xe::WIDE, xe::XE3P];

/// The positions of all fields on some platforms.
#[derive(Clone, Copy)]
pub struct Layout {
    pub is_xe: bool,
    pub header: Header,
    pub register_types: Choices<DataType>,
    pub immediate_types: Choices<DataType>,
    pub ternary_types: Choices<DataType>,
    pub vertical_strides: Choices<u8>,
    pub ternary_vertical_strides: Choices<u8>,
    pub unary: Arithmetic,
    pub binary: Arithmetic,
    pub unary_math: Arithmetic,
    pub binary_math: Arithmetic,
    pub ternary: Ternary,
    pub branch: Operands,
}

/// The fields that most formats share.
#[derive(Clone, Copy)]
pub struct Header {
    pub scoreboard: Field,
    pub lanes: Field,
    pub first_channel: Field,
    pub flag: Field,
    pub predicate: Field,
    pub predicate_modes: Choices<PredicateMode>,
    pub predicate_inverted: Field,
    pub ignores_mask: Field,
    /// The functions of `math` and `sync` and the unit of a send take its place.
    pub condition: Field,
    pub saturate: Field,
    pub thread_control: Field,
    pub dependency_control: Field,
    pub accumulator_write: Field,
    pub branch_hint: Field,
    pub align16: Field,
}

/// The fields of one operand.
#[derive(Clone, Copy)]
pub struct OperandFields {
    pub is_general: Field,
    pub number: Field,
    /// It counts bytes.
    pub offset: Field,
    pub accumulator: Field,
    pub data_type: Field,
    pub is_immediate: Field,
    /// The 16 bits of an immediate among three sources.
    pub short_immediate: Field,
    pub is_indirect: Field,
    pub address_word: Field,
    pub address_offset: Field,
    pub modifier: Field,
    pub horizontal: Field,
    pub width: Field,
    pub vertical: Field,
    /// Where this exists, it takes the place of the region.
    pub is_scalar: Field,
}

const NO_FIELDS: OperandFields = OperandFields {
    is_general: ALWAYS,
    number: ABSENT,
    offset: ABSENT,
    accumulator: ABSENT,
    data_type: ABSENT,
    is_immediate: ABSENT,
    short_immediate: ABSENT,
    is_indirect: ABSENT,
    address_word: ABSENT,
    address_offset: ABSENT,
    modifier: ABSENT,
    horizontal: ABSENT,
    width: ABSENT,
    vertical: ABSENT,
    is_scalar: ABSENT,
};

#[derive(Clone, Copy)]
pub struct Operands {
    pub destination: OperandFields,
    pub source0: OperandFields,
    pub source1: OperandFields,
}

/// A format with one or two sources. Xe3p moves some bits when the last source is an immediate.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub with_register: Operands,
    pub with_immediate: Operands,
}

#[derive(Clone, Copy)]
pub struct Ternary {
    pub destination: OperandFields,
    pub sources: [OperandFields; 3],
}

/// Stands for the vertical stride of rows that each have their own address.
pub const ADDRESS_PER_ROW: u8 = u8::MAX;

impl Arithmetic {
    const fn always(operands: Operands) -> Self {
        Self {
            with_register: operands,
            with_immediate: operands,
        }
    }
}

impl OperandFields {
    const fn direct_only(self) -> Self {
        Self {
            is_indirect: ABSENT,
            ..self
        }
    }
}

/// Builds a table of choices, in which `_` marks a code without a meaning.
macro_rules! choices {
    (@entry _) => { None };
    (@entry $value:tt) => { Some($value) };
    ($($value:tt)*) => { &[$(choices!(@entry $value)),*] };
}
pub(super) use choices;

const VERTICAL_STRIDES: Choices<u8> = choices![0 1 2 4 8 16 32 _ _ _ _ _ _ _ _ ADDRESS_PER_ROW];

const GROUPED_PREDICATES: Choices<PredicateMode> = {
    use PredicateMode::*;
    choices![_ PerLane AnyVertical AllVertical Any2 All2 Any4 All4 Any8 All8 Any16 All16 Any32 All32]
};
