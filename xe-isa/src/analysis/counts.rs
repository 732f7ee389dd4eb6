//! Counts the instructions that cost most. Only sends are decoded for that.

use super::Graph;
use crate::message::{Action, Message};
use crate::{Form, Opcode, Platform, Slot};
use alloc::vec::Vec;
use core::iter::Sum;
use core::ops::AddAssign;

/// How many instructions of some kinds a stretch of code has. Each counts once, however often it
/// runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Counts {
    /// All instructions, without the zeros that pad the code.
    pub instructions: u32,
    /// Matrix multiplications.
    pub dpas: u32,
    /// Messages that use memory, without spills and fills.
    pub messages: u32,
    /// Signals to a barrier.
    pub barrier_signals: u32,
    /// Stores of spilled registers.
    pub spill_stores: u32,
    /// Loads of spilled registers, which are also called fills.
    pub spill_loads: u32,
    /// The bytes that the spill stores write together.
    pub spill_store_bytes: u64,
    /// Bytes that are no instruction, as far as that shows without decoding everything.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub invalid: u32,
}

impl Counts {
    /// Counts some instructions.
    pub fn of<'code>(platform: Platform, slots: impl Iterator<Item = Slot<'code>>) -> Self {
        let mut counts = Self::default();
        for slot in slots {
            counts.add(platform, &slot);
        }
        counts
    }

    /// Counts each block of a graph.
    pub fn of_blocks(graph: &Graph<'_>) -> Vec<Self> {
        let of_block = |block| Self::of(graph.platform(), graph.slots(block));
        graph.blocks().iter().map(of_block).collect()
    }

    /// Returns the spill stores and fills together.
    pub fn spills(&self) -> u32 {
        self.spill_stores + self.spill_loads
    }

    #[inline]
    fn add(&mut self, platform: Platform, slot: &Slot<'_>) {
        if slot.is_padding() {
            return;
        }
        self.instructions += 1;
        match slot.opcode().map(Opcode::form) {
            Some(Form::Systolic) => self.dpas += 1,
            Some(Form::Send | Form::GeneralSend) => self.add_send(platform, slot),
            None => self.invalid += 1,
            _ => {}
        }
    }

    fn add_send(&mut self, platform: Platform, slot: &Slot<'_>) {
        let Ok(decoded) = slot.decode() else {
            self.invalid += 1;
            return;
        };
        let message = decoded.instruction.message().unwrap_or(Message::Unknown);
        match message.spill(platform) {
            Some(Action::Store) => {
                self.spill_stores += 1;
                self.spill_store_bytes += u64::from(decoded.instruction.spilled_bytes());
            }
            Some(_) => self.spill_loads += 1,
            None if message.uses_memory() => self.messages += 1,
            None if matches!(message, Message::Barrier | Message::NamedBarrier) => {
                self.barrier_signals += 1;
            }
            None => {}
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.dpas += other.dpas;
        self.messages += other.messages;
        self.barrier_signals += other.barrier_signals;
        self.spill_stores += other.spill_stores;
        self.spill_loads += other.spill_loads;
        self.spill_store_bytes += other.spill_store_bytes;
        self.invalid += other.invalid;
    }
}

impl Sum for Counts {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum += part;
        }
        sum
    }
}
