//! A compaction table, with each entry spread out to the bits that it sets.

use crate::encoding::field::{Field, Word};
use crate::encoding::layout::COMPACTED;

#[derive(Clone, Copy)]
pub struct Table {
    pub entries: &'static [Word],
    /// The bits that an entry decides.
    pub covers: Word,
}

/// Marks an entry that gives one bit two values. No full instruction has this bit set.
pub const CONTRADICTS: Word = COMPACTED.mask();

macro_rules! table {
    ($fields:expr, $values:expr) => {
        Table {
            entries: &super::table::spread($fields, $values),
            covers: super::table::cover($fields),
        }
    };
}
pub(super) use table;

pub const fn spread<const N: usize>(fields: &[Field], values: [u64; N]) -> [Word; N] {
    let mut entries = [0; N];
    let mut index = 0;
    while index < N {
        let mut value = values[index];
        let mut decided: Word = 0;
        let mut remaining = fields;
        while let [higher @ .., lowest] = remaining {
            let placed = lowest.place(value as u32);
            if (placed ^ entries[index]) & decided & lowest.mask() != 0 {
                entries[index] |= CONTRADICTS;
            }
            entries[index] |= placed;
            decided |= lowest.mask();
            value >>= lowest.width();
            remaining = higher;
        }
        assert!(value == 0, "the fields hold the whole value");
        index += 1;
    }
    entries
}

pub const fn cover(fields: &[Field]) -> Word {
    match fields {
        [] => 0,
        [first, rest @ ..] => first.mask() | cover(rest),
    }
}
