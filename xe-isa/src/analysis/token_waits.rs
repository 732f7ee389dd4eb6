//! Finds uses of registers that a send or a `dpas` may still be working on.
//!
//! Pending writes are carried along the graph until nothing changes. Pending reads count only
//! within their block, since Intel's compiler leaves out some waits for them between blocks.

use super::examine::{Fault, FaultKind};
use super::register_set::RegisterSet;
use super::{Access, Block, Direction, Flow, Graph};
use crate::{Function, Instruction, RegisterFile, SyncFunction, TokenAction, Unit};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

/// Each block is looked at this often at most, so that no graph takes long. Compiled code settles
/// within a few passes.
const MOST_PASSES: usize = 16;

/// What the instruction that set a token may still do.
#[derive(Clone, Copy, PartialEq)]
struct Pending {
    token: u8,
    /// The unit of a send, or `None` for `dpas`.
    unit: Option<Unit>,
    reads: RegisterSet,
    writes: RegisterSet,
    /// The tokens of earlier sends to the same unit, which read their payloads before this one.
    reads_after: u32,
}

#[derive(Clone, Default, PartialEq)]
struct State(Vec<Pending>);

pub fn missing(graph: &Graph<'_>) -> Vec<Fault> {
    let blocks = graph.blocks();
    let mut states = vec![State::default(); blocks.len()];
    let mut faults = BTreeMap::new();
    let mut unsettled: BTreeSet<_> = (0..blocks.len()).collect();
    let mut budget = MOST_PASSES * graph.code().len();
    while let Some(index) = unsettled.pop_first() {
        let block = &blocks[index];
        let Some(rest) = budget.checked_sub(block.end - block.start) else {
            break;
        };
        budget = rest;
        let mut state = states[index].clone();
        state.run(graph, block, &mut faults);
        // What is called may wait for anything.
        if matches!(block.flow, Flow::Call { .. }) {
            continue;
        }
        for successor in block.successors() {
            if states[successor].merge(&state) {
                unsettled.insert(successor);
            }
        }
    }
    faults.into_values().collect()
}

impl State {
    /// Returns whether it grew.
    fn merge(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for theirs in &other.0 {
            let is_same = |ours: &&mut Pending| {
                ours.token == theirs.token && ours.unit.is_some() == theirs.unit.is_some()
            };
            let Some(ours) = self.0.iter_mut().find(is_same) else {
                self.0.push(*theirs);
                has_grown = true;
                continue;
            };
            let before = ours.writes;
            ours.writes |= &theirs.writes;
            has_grown |= ours.writes != before;
        }
        has_grown
    }

    fn run(&mut self, graph: &Graph<'_>, block: &Block, faults: &mut BTreeMap<usize, Fault>) {
        for slot in graph.slots(block) {
            let Ok(decoded) = slot.decode() else {
                continue;
            };
            let instruction = &decoded.instruction;
            self.wait(instruction);
            if let Some(kind) = self.conflict(instruction) {
                let offset = slot.offset;
                faults.insert(offset, Fault { offset, kind });
            }
            self.issue(instruction);
        }
        self.finish(u32::MAX, TokenAction::AwaitReads);
        self.0
            .retain(|pending| pending.writes != RegisterSet::default());
    }

    fn wait(&mut self, instruction: &Instruction) {
        if let Some(token) = instruction.token {
            self.finish(1 << token.id, token.action);
        }
        if let Function::Sync(function) = instruction.function
            && function.takes_tokens()
        {
            let tokens = instruction
                .immediate(0)
                .map_or(u32::MAX, |mask| mask as u32);
            let action = match function {
                SyncFunction::AllWrites => TokenAction::AwaitWrites,
                _ => TokenAction::AwaitReads,
            };
            self.finish(tokens, action);
        }
    }

    fn finish(&mut self, tokens: u32, action: TokenAction) {
        let is_among = |pending: &Pending, tokens: u32| tokens >> pending.token & 1 != 0;
        let awaited = self.0.iter().filter(|pending| is_among(pending, tokens));
        let have_read = awaited.fold(tokens, |all, pending| all | pending.reads_after);
        for pending in &mut self.0 {
            if is_among(pending, have_read) {
                pending.reads = RegisterSet::default();
            }
            pending.reads_after &= !have_read;
        }
        if action != TokenAction::AwaitReads {
            self.0.retain(|pending| !is_among(pending, tokens));
        }
    }

    fn conflict(&self, instruction: &Instruction) -> Option<FaultKind> {
        let mut conflict = None;
        if self.0.is_empty() {
            return None;
        }
        instruction.for_each_access(|access| {
            if conflict.is_none() && access.file == RegisterFile::General {
                let mut conflicts = self.0.iter();
                conflict = conflicts.find_map(|pending| pending.conflict(instruction, &access));
            }
        });
        conflict
    }

    fn issue(&mut self, instruction: &Instruction) {
        let Some(token) = instruction.token else {
            return;
        };
        if token.action != TokenAction::Set {
            return;
        }
        let unit = instruction.unit();
        let same_unit = self.0.iter().filter(|earlier| earlier.unit == unit);
        let mut pending = Pending {
            token: token.id,
            unit,
            reads: RegisterSet::default(),
            writes: RegisterSet::default(),
            reads_after: same_unit.fold(0, |all, earlier| all | 1 << earlier.token),
        };
        instruction.for_each_access(|access| match (access.file, access.direction) {
            (RegisterFile::General, Direction::Read) => pending.reads.insert(access.registers()),
            (RegisterFile::General, Direction::Write) => pending.writes.insert(access.registers()),
            _ => {}
        });
        self.0.push(pending);
    }
}

impl Pending {
    fn conflict(&self, instruction: &Instruction, access: &Access) -> Option<FaultKind> {
        let is_systolic = matches!(instruction.function, Function::Systolic { .. });
        if is_systolic && self.unit.is_none() {
            return None;
        }
        let missing = |register, action| FaultKind::MissingTokenWait {
            register,
            token: crate::Token {
                id: self.token,
                action,
            },
        };
        if let Some(register) = access.registers().find(|&used| self.writes.contains(used)) {
            return Some(missing(register, TokenAction::AwaitWrites));
        }
        let follows_in_order = self.unit.is_some() && instruction.unit() == self.unit;
        if access.direction == Direction::Read || follows_in_order {
            return None;
        }
        let register = access.registers().find(|&used| self.reads.contains(used))?;
        Some(missing(register, TokenAction::AwaitReads))
    }
}
