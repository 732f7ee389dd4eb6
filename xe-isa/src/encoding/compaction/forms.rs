//! Where the compact forms keep their table indices and their plain fields.

use super::table::Table;
use super::{narrow, old, wide};
use crate::encoding::field::{Field, bit, bits};
use crate::encoding::layout::{BREAKPOINT, GEN9, LAYOUTS, NARROW, OPCODE, WIDE};

/// A field that is copied from the compact instruction to the full one.
#[derive(Clone, Copy)]
pub struct Copied {
    pub compact: Field,
    pub full: Field,
}

/// A field of the compact instruction that picks an entry of a table.
#[derive(Clone, Copy)]
pub struct Index {
    pub compact: Field,
    pub table: Table,
}

/// One compact form.
#[derive(Clone, Copy)]
pub struct CompactForm {
    pub copied: &'static [Copied],
    pub indices: &'static [Index],
    /// The fields of source 1, in the forms in which an immediate can take their place.
    pub source1: Option<Source1>,
}

#[derive(Clone, Copy)]
pub struct Source1 {
    pub number: Copied,
    pub index: Index,
    pub immediate: Field,
}

const fn copied(compact: Field, full: Field) -> Copied {
    Copied { compact, full }
}

const fn kept(field: Field) -> Copied {
    copied(field, field)
}

const fn index(compact: Field, table: Table) -> Index {
    Index { compact, table }
}

const OLD_COPIED: &[Copied] = {
    let layout = &LAYOUTS[GEN9];
    let operands = &layout.binary.with_register;
    &[
        kept(OPCODE),
        kept(layout.header.condition),
        copied(bit(7), BREAKPOINT),
        copied(bit(23), layout.header.accumulator_write),
        copied(bits(47, 40), operands.destination.number),
        copied(bits(55, 48), operands.source0.number),
    ]
};

macro_rules! old_basic {
    ($types:expr) => {
        CompactForm {
            copied: OLD_COPIED,
            indices: &[
                index(bits(12, 8), old::CONTROL),
                index(bits(17, 13), $types),
                index(bits(22, 18), old::OFFSETS),
                index(bits(34, 30), old::SOURCE0),
            ],
            source1: Some(Source1 {
                number: copied(
                    bits(63, 56),
                    LAYOUTS[GEN9].binary.with_register.source1.number,
                ),
                index: index(bits(39, 35), old::SOURCE1),
                immediate: bits(39, 35).above(bits(63, 56)),
            }),
        }
    };
}

pub const GEN9_BASIC: CompactForm = old_basic!(old::GEN9_TYPES);
pub const GEN11_BASIC: CompactForm = old_basic!(old::GEN11_TYPES);

pub const GEN9_TERNARY: CompactForm = CompactForm {
    copied: &[
        kept(OPCODE),
        kept(bits(31, 30)),
        copied(bits(18, 12), bits(62, 56)),
        copied(bits(49, 43), bits(82, 76)),
        copied(bits(56, 50), bits(103, 97)),
        copied(bits(63, 57), bits(124, 118)),
        copied(bits(36, 34), bits(75, 73)),
        copied(bits(39, 37), bits(96, 94)),
        copied(bits(42, 40), bits(117, 115)),
        copied(bit(28), LAYOUTS[GEN9].ternary.sources[0].is_scalar),
        copied(bit(32), LAYOUTS[GEN9].ternary.sources[1].is_scalar),
        copied(bit(33), LAYOUTS[GEN9].ternary.sources[2].is_scalar),
    ],
    indices: &[
        index(bits(9, 8), old::TERNARY_CONTROL),
        index(bits(11, 10), old::TERNARY_SOURCES),
    ],
    source1: None,
};

/// The copied fields from Xe-LP on. The forms with one or two sources take the first five.
const fn xe_copied(layout: usize, destination: Field) -> [Copied; 7] {
    let registers = &LAYOUTS[NARROW].ternary;
    [
        kept(OPCODE),
        kept(LAYOUTS[layout].header.scoreboard),
        copied(bit(7), BREAKPOINT),
        copied(destination, registers.destination.number),
        copied(bits(47, 40), registers.sources[0].number),
        copied(bits(63, 56), registers.sources[1].number),
        copied(bits(55, 48), registers.sources[2].number),
    ]
}

const NARROW_COPIED: &[Copied] = &xe_copied(NARROW, bits(23, 16));
const WIDE_COPIED: &[Copied] = &xe_copied(WIDE, bits(39, 32));
const WIDE_SPLIT_INDEX: Field = bits(31, 30).above(bits(28, 26));

const fn xe_source1(table: Table) -> Option<Source1> {
    Some(Source1 {
        number: NARROW_COPIED[5],
        index: index(bits(55, 52), table),
        immediate: bits(63, 52),
    })
}

macro_rules! narrow_basic {
    ($source0:ident, $source1:ident) => {
        CompactForm {
            copied: NARROW_COPIED.split_at(5).0,
            indices: &[
                index(bits(28, 24), narrow::CONTROL),
                index(bits(34, 30), narrow::TYPES),
                index(bits(39, 35), narrow::OFFSETS),
                index(bits(51, 48), narrow::$source0),
            ],
            source1: xe_source1(narrow::$source1),
        }
    };
}

macro_rules! narrow_ternary {
    ($control:ident, $sources:ident) => {
        CompactForm {
            copied: NARROW_COPIED,
            indices: &[
                index(bits(28, 24), narrow::$control),
                index(bits(34, 30), narrow::$sources),
                index(bits(39, 35), narrow::TERNARY_OFFSETS),
            ],
            source1: None,
        }
    };
}

macro_rules! wide_basic {
    ($control:ident, $types:ident, $offsets:ident, $source0:ident, $source1:ident) => {
        CompactForm {
            copied: WIDE_COPIED.split_at(5).0,
            indices: &[
                index(bits(22, 18), wide::$control),
                index(WIDE_SPLIT_INDEX, wide::$types),
                index(bits(51, 48), wide::$offsets),
                index(bits(25, 23), wide::$source0),
            ],
            source1: xe_source1(wide::$source1),
        }
    };
}

macro_rules! wide_ternary {
    ($control:ident, $sources:ident, $offsets:ident) => {
        CompactForm {
            copied: WIDE_COPIED,
            indices: &[
                index(bits(21, 18), wide::$control),
                index(bits(25, 22), wide::$sources),
                index(WIDE_SPLIT_INDEX, wide::$offsets),
            ],
            source1: None,
        }
    };
}

pub const XE_LP_BASIC: CompactForm = narrow_basic!(XE_LP_SOURCE0, XE_LP_SOURCE1);
pub const XE_HP_BASIC: CompactForm = narrow_basic!(XE_HP_SOURCE0, XE_HP_SOURCE1);
pub const XE_LP_TERNARY: CompactForm =
    narrow_ternary!(XE_LP_TERNARY_CONTROL, XE_LP_TERNARY_SOURCES);
pub const XE_HP_TERNARY: CompactForm =
    narrow_ternary!(XE_HP_TERNARY_CONTROL, XE_HP_TERNARY_SOURCES);

pub const XE_HPC_BASIC: CompactForm = wide_basic!(
    XE_HPC_CONTROL,
    XE_HPC_TYPES,
    XE_HPC_OFFSETS,
    XE_HPC_SOURCE0,
    XE_HPC_SOURCE1
);
pub const XE2_BASIC: CompactForm = wide_basic!(
    XE2_CONTROL,
    XE2_TYPES,
    XE2_OFFSETS,
    XE2_SOURCE0,
    XE2_SOURCE1
);
pub const XE3P_UNARY: CompactForm = wide_basic!(
    XE2_CONTROL,
    XE3P_UNARY_TYPES,
    XE2_OFFSETS,
    XE2_SOURCE0,
    XE3P_SOURCE1
);
pub const XE3P_BINARY: CompactForm = wide_basic!(
    XE2_CONTROL,
    XE3P_BINARY_TYPES,
    XE2_OFFSETS,
    XE2_SOURCE0,
    XE3P_SOURCE1
);

pub const XE_HPC_TERNARY: CompactForm = wide_ternary!(
    XE_HPC_TERNARY_CONTROL,
    XE_HPC_TERNARY_SOURCES,
    XE_HPC_TERNARY_OFFSETS
);
pub const XE2_TERNARY: CompactForm = wide_ternary!(
    XE2_TERNARY_CONTROL,
    XE2_TERNARY_SOURCES,
    XE2_TERNARY_OFFSETS
);
pub const XE3P_TERNARY: CompactForm = wide_ternary!(
    XE3P_TERNARY_CONTROL,
    XE3P_TERNARY_SOURCES,
    XE2_TERNARY_OFFSETS
);

pub const XE_HPC_SYSTOLIC: CompactForm =
    wide_ternary!(SYSTOLIC_CONTROL, SYSTOLIC_SOURCES, XE_HPC_TERNARY_OFFSETS);
pub const XE2_SYSTOLIC: CompactForm =
    wide_ternary!(SYSTOLIC_CONTROL, SYSTOLIC_SOURCES, XE2_TERNARY_OFFSETS);
pub const XE3P_SYSTOLIC: CompactForm =
    wide_ternary!(XE3P_SYSTOLIC_CONTROL, SYSTOLIC_SOURCES, XE2_TERNARY_OFFSETS);
