//! Finds the places at which a block starts. They also get a label in the text.

use super::Flow;
use crate::{COMPACT_BYTES, Options, Platform, slots};
use alloc::vec;
use alloc::vec::Vec;
use core::iter::successors;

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

    /// Returns the offsets in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let unless_empty = |bits: u64| (bits != 0).then_some(bits);
            let rests = successors(unless_empty(word), move |bits| {
                unless_empty(bits & (bits - 1))
            });
            rests.map(move |bits| (64 * index + bits.trailing_zeros() as usize) * COMPACT_BYTES)
        })
    }

    fn keep_those_in(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word &= other;
        }
    }
}

/// What one pass over some code finds out about its control flow.
pub struct Outline {
    /// The start of each instruction.
    pub starts: Offsets,
    /// The start, each target that is an instruction or the end of the code, and what follows a
    /// branch or the end of the thread.
    pub leaders: Offsets,
    /// The instructions that end a block by themselves, in order.
    pub exits: Vec<Exit>,
}

pub struct Exit {
    pub offset: usize,
    pub flow: Flow,
}

pub fn outline(platform: Platform, code: &[u8]) -> Outline {
    let mut starts = Offsets::new(code.len());
    let mut leaders = Offsets::new(code.len());
    let mut exits = Vec::new();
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
        if !instruction.opcode.form().is_branch() && !instruction.options.contains(Options::EOT) {
            continue;
        }
        exits.push(Exit {
            offset: slot.offset,
            flow: instruction.flow(slot.offset),
        });
        if slot.end() < code.len() {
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
    Outline {
        starts,
        leaders,
        exits,
    }
}
