//! Turns an instruction of 8 bytes into the 16 that it stands for, and back.

mod forms;
mod narrow;
mod old;
mod table;
mod wide;

use super::field::{Field, Word, sign_extend};
use super::layout::{COMPACTED, IMMEDIATE, IMMEDIATE_WORDS, LAYOUTS, Layout, OperandFields};
use super::layout_index;
use crate::opcode::Operation;
use crate::{DataType, Form, Opcode, Platform};
use forms::{CompactForm, Copied, Index};

/// The functions for one compact form. Each is compiled for its form, with the fields as constants.
#[derive(Clone, Copy)]
pub struct Compaction {
    expand: fn(Word) -> Word,
    compact: fn(Word, Word) -> Option<Word>,
}

macro_rules! compaction {
    ($form:ident, $platform:ident) => {{
        const PLAN: Plan = Plan {
            form: &forms::$form,
            layout: &LAYOUTS[layout_index(Platform::$platform)],
        };
        &Compaction {
            expand: |compact| PLAN.expand(compact),
            compact: |full, used| PLAN.compact(full, used),
        }
    }};
}

impl Compaction {
    #[inline]
    pub fn of(platform: Platform, operation: Operation) -> Option<&'static Self> {
        use Form::{Binary, Math, Sync, Systolic, Ternary, Unary, Wait};
        use Platform::*;
        let is_never_compact = matches!(
            operation.opcode,
            Opcode::Bdpas | Opcode::Dnscl | Opcode::Shfl
        );
        if is_never_compact {
            return None;
        }
        Some(match (platform, operation.form) {
            (Gen8 | Gen9, Unary | Binary | Math | Wait) => compaction!(GEN9_BASIC, Gen9),
            (Gen8 | Gen9, Ternary) => compaction!(GEN9_TERNARY, Gen9),
            (Gen11, Unary | Binary | Math | Wait) => compaction!(GEN11_BASIC, Gen11),
            (XeLp, Unary | Binary | Sync) => compaction!(XE_LP_BASIC, XeLp),
            (XeLp, Ternary) => compaction!(XE_LP_TERNARY, XeLp),
            (XeHp | XeHpg, Unary | Binary | Sync) => compaction!(XE_HP_BASIC, XeHp),
            (XeHp | XeHpg, Ternary | Systolic) => compaction!(XE_HP_TERNARY, XeHp),
            (XeHpc, Unary | Binary | Sync) => compaction!(XE_HPC_BASIC, XeHpc),
            (XeHpc, Ternary) => compaction!(XE_HPC_TERNARY, XeHpc),
            (XeHpc, Systolic) => compaction!(XE_HPC_SYSTOLIC, XeHpc),
            (Xe2 | Xe3, Unary | Binary | Sync) => compaction!(XE2_BASIC, Xe2),
            (Xe2 | Xe3, Ternary) => compaction!(XE2_TERNARY, Xe2),
            (Xe2 | Xe3, Systolic) => compaction!(XE2_SYSTOLIC, Xe2),
            (Xe3p, Unary | Sync) => compaction!(XE3P_UNARY, Xe3p),
            (Xe3p, Binary) => compaction!(XE3P_BINARY, Xe3p),
            (Xe3p, Ternary) => compaction!(XE3P_TERNARY, Xe3p),
            (Xe3p, Systolic) => compaction!(XE3P_SYSTOLIC, Xe3p),
            _ => return None,
        })
    }

    #[inline]
    pub fn expand(&self, compact: Word) -> Word {
        (self.expand)(compact)
    }

    /// Returns the compact instruction that agrees with a full one in the `used` bits.
    #[inline]
    pub fn compact(&self, full: Word, used: Word) -> Option<Word> {
        (self.compact)(full, used)
    }
}

struct Plan {
    form: &'static CompactForm,
    layout: &'static Layout,
}

impl Plan {
    #[inline(always)]
    fn expand(&self, compact: Word) -> Word {
        let mut full = 0;
        for copied in self.form.copied {
            full |= copied.expand(compact);
        }
        for index in self.form.indices {
            full |= index.expand(compact);
        }
        let Some(source1) = &self.form.source1 else {
            return full;
        };
        match self.immediate_type(full) {
            Some(data_type) => {
                let value = self.expand_immediate(source1.immediate, compact, data_type);
                let source0 = &self.layout.unary.with_register.source0;
                if source0.is_immediate.read(full) != 0 {
                    // Xe3p keeps the ninth bit of the destination here, which must stay clear.
                    full &= !source0.modifier.mask();
                }
                full & !IMMEDIATE.mask() | IMMEDIATE.place(value)
            }
            None => full | source1.number.expand(compact) | source1.index.expand(compact),
        }
    }

    #[inline(always)]
    fn compact(&self, full: Word, used: Word) -> Option<Word> {
        let mut compact = COMPACTED.mask();
        let mut open = Word::MAX;
        if let Some(source1) = &self.form.source1 {
            if let Some(data_type) = self.immediate_type(full) {
                let value = IMMEDIATE.read(full) >> self.dropped_bits(source1.immediate, data_type);
                compact |= source1.immediate.place(value);
                open = !IMMEDIATE.mask();
            } else {
                compact |= source1.number.compact(full);
                compact |= source1.index.compact(full, open, used)?;
            }
        }
        for copied in self.form.copied {
            compact |= copied.compact(full);
        }
        for index in self.form.indices {
            compact |= index.compact(full, open, used)?;
        }
        (self.expand(compact) & used == full).then_some(compact)
    }

    #[inline(always)]
    fn immediate_type(&self, full: Word) -> Option<DataType> {
        let type_of = |fields: &OperandFields| {
            let code = fields.data_type.read(full) as usize;
            let data_type = self.layout.immediate_types.get(code).copied().flatten();
            Some(data_type.unwrap_or(DataType::Ud))
        };
        let source1 = &self.layout.binary.with_register.source1;
        let source0 = &self.layout.unary.with_register.source0;
        if source1.is_immediate.read(full) != 0 {
            type_of(source1)
        } else if source0.is_immediate.read(full) != 0 {
            type_of(source0)
        } else {
            None
        }
    }

    /// Returns how many of its lowest bits an immediate loses. A float keeps its highest ones.
    #[inline(always)]
    fn dropped_bits(&self, field: Field, data_type: DataType) -> u32 {
        let is_float = matches!(data_type, DataType::F | DataType::Hf);
        if self.layout.is_xe && is_float {
            data_type.bits() - field.width()
        } else {
            0
        }
    }

    #[inline(always)]
    fn expand_immediate(&self, field: Field, compact: Word, data_type: DataType) -> u32 {
        let mut value = field.read(compact);
        if data_type.is_signed_integer() || !self.layout.is_xe {
            value = sign_extend(value, field.width()).cast_unsigned();
        }
        value <<= self.dropped_bits(field, data_type);
        if data_type.bits() != 16 {
            return value;
        }
        IMMEDIATE.read(IMMEDIATE_WORDS[0].place(value) | IMMEDIATE_WORDS[1].place(value))
    }
}

impl Copied {
    #[inline(always)]
    fn expand(&self, compact: Word) -> Word {
        self.full.place(self.compact.read(compact))
    }

    #[inline(always)]
    fn compact(&self, full: Word) -> Word {
        self.compact.place(self.full.read(full))
    }
}

impl Index {
    #[inline(always)]
    fn expand(&self, compact: Word) -> Word {
        self.table.entries[self.compact.read(compact) as usize]
    }

    /// Picks the first entry that fits in the bits which are still `open`, as Intel's tools do.
    /// An entry that sets bits which are not `used` is the last resort.
    #[inline(always)]
    fn compact(&self, full: Word, open: Word, used: Word) -> Option<Word> {
        let compared = open & (self.table.covers | table::CONTRADICTS);
        let first_to_fit = |compared: Word| {
            let mut entries = self.table.entries.iter();
            entries.position(|entry| (entry ^ full) & compared == 0)
        };
        let index = first_to_fit(compared).or_else(|| first_to_fit(compared & used))?;
        Some(self.compact.place(index as u32))
    }
}
