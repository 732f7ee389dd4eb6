//! Finds the places at which a block starts. They also get a label in the text.

use crate::{COMPACT_BYTES, Options, Platform, slots};
use alloc::vec;
use alloc::vec::Vec;

/// A set of offsets at which an instruction can start.
#[derive(Clone, Debug)]
pub struct Offsets {
    words: Vec<u64>,
}

impl Offsets {
    pub fn new(code_bytes: usize) -> Self {
        Self {
            words: vec![0; code_bytes / COMPACT_BYTES / 64 + 1],
        }
    }

    #[inline]
    pub fn insert(&mut self, offset: usize) {
        let index = offset / COMPACT_BYTES;
        let word = self.words.get_mut(index / 64);
        if let Some(word) = word.filter(|_| offset.is_multiple_of(COMPACT_BYTES)) {
            *word |= 1 << (index % 64);
        }
    }

    #[inline]
    pub fn contains(&self, offset: usize) -> bool {
        let index = offset / COMPACT_BYTES;
        let word = self.words.get(index / 64).copied().unwrap_or(0);
        offset.is_multiple_of(COMPACT_BYTES) && word >> (index % 64) & 1 != 0
    }

    fn keep_those_in(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word &= other;
        }
    }
}

/// Returns the start, each target that is an instruction or the end of the code, and what follows
/// a branch or the end of the thread.
pub fn leaders(platform: Platform, code: &[u8]) -> Offsets {
    let mut starts = Offsets::new(code.len());
    let mut leaders = Offsets::new(code.len());
    starts.insert(code.len());
    leaders.insert(0);
    for slot in slots(platform, code) {
        starts.insert(slot.offset);
        if !slot.may_end_block() {
            continue;
        }
        let Ok(decoded) = slot.decode() else {
            continue;
        };
        let instruction = &decoded.instruction;
        let ends_block =
            instruction.opcode.form().is_branch() || instruction.options.contains(Options::EOT);
        if ends_block && slot.end() < code.len() {
            leaders.insert(slot.end());
        }
        for source in 0..2 {
            let target = instruction.target(source, slot.offset);
            if let Some(Ok(target)) = target.map(usize::try_from) {
                leaders.insert(target);
            }
        }
    }
    leaders.keep_those_in(&starts);
    leaders
}
