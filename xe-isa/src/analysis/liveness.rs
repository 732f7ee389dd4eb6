//! Estimates how many general registers hold a value that is still needed.
//!
//! It goes backward along the ways of one lane, with a bit for each byte of a register. A write
//! without a predicate ends the life of its bytes. Lanes can read each other, so it is an estimate.

use super::register_set::{MAX_REGISTERS, RegisterSet};
use super::{Access, Direction, Extent, Flow, Graph, Predecessors};
use crate::{Instruction, Opcode, RegisterFile};
use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

/// Registers do not affect each other, so only this many are followed at a time. That keeps the
/// memory for each block small.
const GROUP: usize = 8;

type Bytes = [u64; GROUP];

/// The live registers along some code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Liveness {
    /// For each slot of the code, the number of registers that are live before it.
    pub registers: Vec<u16>,
    /// The number of operands whose place or size is in a register, and so was not followed.
    pub unknown_operands: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Touch {
    Read,
    /// Some lanes may keep their old value.
    Change,
    Replace,
}

/// What one instruction does to one register of a group.
#[derive(Clone, Copy)]
struct Effect {
    bytes: u64,
    block: u32,
    slot: u32,
    member: u8,
    touch: Touch,
}

/// All that the instructions do to the registers.
struct Effects {
    /// The effects on each group, in the order of the code.
    groups: Vec<Vec<Effect>>,
    /// The index of each block's first slot, and then the number of slots.
    first_slots: Vec<u32>,
    /// The registers that each block writes.
    written: Vec<RegisterSet>,
    unknown_operands: u32,
}

impl Effects {
    fn new(graph: &Graph<'_>) -> Self {
        let mut effects = Self {
            groups: vec![Vec::new(); MAX_REGISTERS as usize / GROUP],
            first_slots: vec![0],
            written: Vec::with_capacity(graph.blocks().len()),
            unknown_operands: 0,
        };
        let mut slot_index = 0;
        for block in graph.blocks() {
            effects.written.push(RegisterSet::default());
            for slot in graph.slots(block) {
                if let Ok(decoded) = slot.decode() {
                    let instruction = &decoded.instruction;
                    instruction
                        .for_each_access(|access| effects.add(instruction, slot_index, access));
                }
                slot_index += 1;
            }
            effects.first_slots.push(slot_index);
        }
        effects
    }

    #[inline]
    fn add(&mut self, instruction: &Instruction, slot: u32, access: Access) {
        if access.file != RegisterFile::General {
            return;
        }
        if access.extent != Extent::Exact {
            self.unknown_operands += 1;
        }
        let block = self.written.len() - 1;
        let registers = access.registers();
        let mut touch = Touch::Read;
        if access.direction == Direction::Write {
            self.written[block].insert(registers.clone());
            let writes_all = instruction.predicate.is_none() || instruction.opcode == Opcode::Sel;
            touch = if writes_all {
                Touch::Replace
            } else {
                Touch::Change
            };
        }
        for register in registers.start..registers.end.min(MAX_REGISTERS) {
            self.groups[register as usize / GROUP].push(Effect {
                bytes: access.bytes_of(register),
                block: block as u32,
                slot,
                member: (register as usize % GROUP) as u8,
                touch,
            });
        }
    }
}

/// The blocks that have to be looked at again, each once.
struct Queue {
    blocks: VecDeque<usize>,
    is_queued: Vec<bool>,
}

impl Queue {
    fn of(blocks: impl Iterator<Item = usize>) -> Self {
        let blocks: VecDeque<_> = blocks.collect();
        let is_queued = vec![true; blocks.len()];
        Self { blocks, is_queued }
    }

    fn push(&mut self, block: usize) {
        if !core::mem::replace(&mut self.is_queued[block], true) {
            self.blocks.push_back(block);
        }
    }

    fn pop(&mut self) -> Option<usize> {
        let block = self.blocks.pop_front()?;
        self.is_queued[block] = false;
        Some(block)
    }
}

/// Returns for each block the registers that may hold a value at its start.
///
/// Without this, a register that is only ever written in part would seem live from the start.
fn defined_registers(
    graph: &Graph<'_>,
    predecessors: &Predecessors,
    written: &[RegisterSet],
    payload_registers: u32,
) -> Vec<RegisterSet> {
    let blocks = graph.blocks();
    let mut defined = vec![RegisterSet::default(); blocks.len()];
    for (index, at_start) in defined.iter_mut().enumerate() {
        // Callers and callees leave values of which nothing is known here.
        let follows_call = index > 0 && matches!(blocks[index - 1].flow, Flow::Call { .. });
        if index == 0 {
            at_start.insert(0..payload_registers);
        } else if follows_call || predecessors.of(index).is_empty() {
            at_start.insert(0..MAX_REGISTERS);
        }
    }
    let mut queue = Queue::of(0..blocks.len());
    while let Some(block) = queue.pop() {
        let mut at_end = defined[block];
        at_end |= &written[block];
        for next in blocks[block].successors() {
            let before = defined[next];
            defined[next] |= &at_end;
            if defined[next] != before {
                queue.push(next);
            }
        }
    }
    defined
}

/// What is known about one group of registers in one block.
#[derive(Clone, Copy, Default)]
struct BlockState {
    read_first: Bytes,
    replaced: Bytes,
    live_at_end: Bytes,
}

struct Solver<'s> {
    predecessors: &'s Predecessors,
    first_slots: &'s [u32],
    defined: Vec<RegisterSet>,
    states: Vec<BlockState>,
    /// For each slot, by how much the number of live registers differs from that of the one before.
    steps: Vec<i16>,
}

impl Solver<'_> {
    fn summarise(&mut self, effects: &[Effect]) {
        self.states.fill(BlockState::default());
        for effect in effects {
            let state = &mut self.states[effect.block as usize];
            let member = usize::from(effect.member);
            match effect.touch {
                Touch::Read => state.read_first[member] |= effect.bytes & !state.replaced[member],
                Touch::Replace => state.replaced[member] |= effect.bytes,
                Touch::Change => {}
            }
        }
    }

    fn propagate(&mut self) {
        let mut queue = Queue::of((0..self.states.len()).rev());
        while let Some(block) = queue.pop() {
            let state = &self.states[block];
            let at_start: Bytes = core::array::from_fn(|member| {
                state.read_first[member] | state.live_at_end[member] & !state.replaced[member]
            });
            let callers = self.predecessors.callers_of(block);
            for &earlier in self.predecessors.of(block).iter().chain(callers) {
                let mut gained = 0;
                for (live, wanted) in self.states[earlier].live_at_end.iter_mut().zip(at_start) {
                    gained |= wanted & !*live;
                    *live |= wanted;
                }
                if gained != 0 {
                    queue.push(earlier);
                }
            }
        }
    }

    /// Goes backward through one block, and records each stretch in which a register is live.
    fn record(&mut self, group: usize, block: usize, effects: &[Effect]) {
        let mut live = self.states[block].live_at_end;
        let mut ends = [self.first_slots[block + 1]; GROUP];
        let mut first_writes = [None; GROUP];
        for effect in effects.iter().rev() {
            let member = usize::from(effect.member);
            let was_live = live[member] != 0;
            match effect.touch {
                Touch::Read => live[member] |= effect.bytes,
                Touch::Replace => live[member] &= !effect.bytes,
                Touch::Change => {}
            }
            if effect.touch != Touch::Read {
                first_writes[member] = Some(effect.slot);
            }
            if was_live && live[member] == 0 {
                self.mark_live(effect.slot + 1, ends[member]);
            } else if !was_live {
                ends[member] = effect.slot + 1;
            }
        }
        for member in (0..GROUP).filter(|&member| live[member] != 0) {
            if self.defined[block].contains((group * GROUP + member) as u32) {
                self.mark_live(self.first_slots[block], ends[member]);
            } else if let Some(write) = first_writes[member] {
                self.mark_live((write + 1).min(ends[member]), ends[member]);
            }
        }
    }

    fn mark_live(&mut self, first_slot: u32, end_slot: u32) {
        self.steps[first_slot as usize] += 1;
        self.steps[end_slot as usize] -= 1;
    }

    fn solve(&mut self, group: usize, mut effects: &[Effect]) {
        self.summarise(effects);
        self.propagate();
        for block in 0..self.states.len() {
            let in_block = effects
                .iter()
                .take_while(|effect| effect.block as usize == block);
            let (own, later) = effects.split_at(in_block.count());
            self.record(group, block, own);
            effects = later;
        }
    }
}

impl Liveness {
    /// Works it out for code that starts with values in its first `payload_registers`.
    ///
    /// What a subroutine reads is live where it is called. Inside it, the registers that only its
    /// caller needs are not counted.
    pub fn new(graph: &Graph<'_>, payload_registers: u32) -> Self {
        let effects = Effects::new(graph);
        let predecessors = Predecessors::new(graph);
        let slot_count = effects.first_slots[graph.blocks().len()] as usize;
        let mut solver = Solver {
            predecessors: &predecessors,
            first_slots: &effects.first_slots,
            defined: defined_registers(graph, &predecessors, &effects.written, payload_registers),
            states: vec![BlockState::default(); graph.blocks().len()],
            steps: vec![0; slot_count + 1],
        };
        for (group, on_group) in effects.groups.iter().enumerate() {
            if !on_group.is_empty() {
                solver.solve(group, on_group);
            }
        }
        let mut registers = Vec::with_capacity(slot_count);
        let mut live = 0u16;
        for &step in &solver.steps[..slot_count] {
            live = live.wrapping_add_signed(step);
            registers.push(live);
        }
        Self {
            registers,
            unknown_operands: effects.unknown_operands,
        }
    }

    /// Returns the index of the first slot before which most registers are live.
    pub fn peak(&self) -> Option<usize> {
        let most = self.registers.iter().max()?;
        self.registers.iter().position(|live| live == most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Platform;
    use crate::testing::code;

    /// In the source, `rA = rB` stands for a move of a whole register.
    fn live(source: &str, payload_registers: u32) -> Vec<u16> {
        let expand = |line: &str| match line.split_once(" = ") {
            Some((before, from)) => {
                let (start, to) = before.rsplit_once(' ').unwrap_or(("", before));
                format!("{start} mov (16|M0) {to}.0<1>:d {from}.0<1;1,0>:d\n")
            }
            None => format!("{line}\n"),
        };
        let text: String = source.split("; ").map(expand).collect();
        let code = code(Platform::Xe2, &text);
        Liveness::new(&Graph::new(Platform::Xe2, &code), payload_registers).registers
    }

    #[test]
    fn a_value_lives_from_its_write_to_its_last_read() {
        assert_eq!(
            live("r9 = r0; r20 = r9; r3 = r9; r3 = r20; nop", 1),
            [1, 1, 2, 1, 0]
        );
    }

    #[test]
    fn what_a_loop_reads_is_live_all_through_it() {
        let source = "r9 = r0; top: r3 = r9; nop; (f0.0) jmpi top; nop";
        assert_eq!(live(source, 1), [1, 1, 1, 1, 0]);
    }

    #[test]
    fn a_write_with_a_predicate_keeps_the_old_value_alive() {
        assert_eq!(live("r9 = r0; (f0.0) r9 = r0; r3 = r9", 1), [1, 2, 1]);
        assert_eq!(live("r9 = r0; r9 = r0; r3 = r9", 1), [1, 1, 1]);
    }

    #[test]
    fn a_register_is_not_live_before_anything_has_written_it() {
        assert_eq!(live("nop; (f0.0) r9 = r0; r3 = r9", 1), [1, 1, 1]);
        assert_eq!(live("nop; (f0.0) r9 = r0; r3 = r9", 10), [2, 2, 1]);
    }

    #[test]
    fn two_halves_replace_a_register_together() {
        let low = "mov (8|M0) r9.0<1>:d 0:w";
        let high = "mov (8|M0) r9.8<1>:d 0:w";
        assert_eq!(
            live(&format!("nop; {low}; {high}; r3 = r9"), 10),
            [0, 0, 1, 1]
        );
        assert_eq!(
            live(&format!("nop; {low}; {low}; r3 = r9"), 10),
            [1, 1, 1, 1]
        );
    }

    #[test]
    fn the_arguments_of_a_subroutine_are_live_at_its_call() {
        let source = "r9 = r0; call (1|M0) r5.0 sub; end: jmpi end; sub: r3 = r9; ret (1|M0) r5.0";
        assert_eq!(live(source, 1), [1, 1, 0, 2, 1]);
    }
}
