//! A set of general registers.

use core::ops::{BitOrAssign, Range};

/// The most general registers that a thread can have.
pub const MAX_REGISTERS: u32 = 512;
const WORDS: usize = MAX_REGISTERS as usize / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; WORDS]);

impl RegisterSet {
    pub fn insert(&mut self, registers: Range<u32>) {
        for register in registers.start..registers.end.min(MAX_REGISTERS) {
            self.0[register as usize / 64] |= 1 << (register % 64);
        }
    }

    #[inline]
    pub fn contains(&self, register: u32) -> bool {
        let word = self.0.get(register as usize / 64).copied().unwrap_or(0);
        word >> (register % 64) & 1 != 0
    }
}

impl BitOrAssign<&Self> for RegisterSet {
    fn bitor_assign(&mut self, other: &Self) {
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
    }
}
