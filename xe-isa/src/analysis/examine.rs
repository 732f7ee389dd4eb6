//! Looks for what is wrong with some code, and for what it asks of the hardware.

use super::{Flow, Graph, distance_waits, token_waits};
use crate::message::{Action, Message};
use crate::{
    DecodeError, Distance, Form, Instruction, Opcode, Platform, RegisterFile, Slot, Token, Unit,
};
use alloc::vec::Vec;
use core::fmt::{self, Display};

/// No more faults than this are looked for. What has that many is no code.
const MOST_FAULTS: usize = 1000;

/// Something that is wrong at one place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The offset of the instruction.
    pub offset: usize,
    /// What is wrong.
    pub kind: FaultKind,
}

/// What is wrong with an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// It is no instruction.
    Undecodable(DecodeError),
    /// It branches to this offset, where no instruction starts.
    StrayBranch(i64),
    /// It is `illegal`, and a lane can get there.
    Illegal,
    /// It is the last instruction, and a lane can get past it.
    RunsOffEnd,
    /// It uses a register that an instruction with a token may still be working on.
    MissingTokenWait {
        /// The number of the register.
        register: u32,
        /// The wait that it needs.
        token: Token,
    },
    /// It reads a register that an instruction in a pipe may not have written yet.
    MissingDistance {
        /// The number of the register.
        register: u32,
        /// The wait that it needs.
        distance: Distance,
    },
}

/// What [`examine`] finds. Each feature is the offset of the first instruction that has it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Examination {
    /// The faults in order, up to 1,000.
    pub faults: Vec<Fault>,
    /// The highest general register that is known to be used.
    pub highest_register: Option<RegisterUse>,
    /// An instruction that ends the thread.
    pub end_of_thread: Option<usize>,
    /// A barrier.
    pub barrier: Option<usize>,
    /// A `dpas`.
    pub systolic: Option<usize>,
    /// An atomic operation outside shared local memory, through the load and store cache.
    pub global_atomic: Option<usize>,
    /// The same through a data port.
    pub data_port_atomic: Option<usize>,
    /// A `calla`, which is how a function with a stack is called.
    pub stack_call: Option<usize>,
}

/// One use of a general register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterUse {
    /// The number of the register.
    pub register: u32,
    /// The offset of the instruction.
    pub offset: usize,
}

/// Examines code without padding that is entered at its first byte, and at some other offsets.
pub fn examine(graph: &Graph<'_>, entries: &[usize]) -> Examination {
    let mut examination = Examination::default();
    for (block, is_reached) in graph.blocks().iter().zip(graph.reachable(entries)) {
        for slot in graph.slots(block) {
            match slot.decode() {
                Ok(decoded) => examination.look_at(graph, &slot, &decoded.instruction, is_reached),
                Err(error) => examination.add(slot.offset, FaultKind::Undecodable(error)),
            }
        }
        let leaves_loop_at_end = matches!(block.flow, Flow::Break { .. }) && block.target.is_none();
        let falls_off = block.flow.reaches_next() && block.next.is_none();
        if is_reached && (falls_off || leaves_loop_at_end) {
            examination.add(block.last, FaultKind::RunsOffEnd);
        }
    }
    examination
}

/// Finds instructions that lack a wait, in the order of their offsets.
///
/// It returns `None` on other platforms than Xe2 and Xe3, whose rules are not known well enough.
/// It does not follow flags, accumulators, indirect operands or calls, nor distances and pending
/// reads from one block to the next.
pub fn missing_waits(graph: &Graph<'_>) -> Option<Vec<Fault>> {
    if !matches!(graph.platform(), Platform::Xe2 | Platform::Xe3) {
        return None;
    }
    let mut faults = token_waits::missing(graph);
    faults.extend(distance_waits::missing(graph));
    faults.sort_by_key(|fault| fault.offset);
    Some(faults)
}

impl Examination {
    fn add(&mut self, offset: usize, kind: FaultKind) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(Fault { offset, kind });
        }
    }

    fn look_at(
        &mut self,
        graph: &Graph<'_>,
        slot: &Slot<'_>,
        instruction: &Instruction,
        is_reached: bool,
    ) {
        let offset = slot.offset;
        if is_reached && instruction.opcode == Opcode::Illegal {
            self.add(offset, FaultKind::Illegal);
        }
        for target in (0..2).filter_map(|source| instruction.target(source, offset)) {
            let block = usize::try_from(target)
                .ok()
                .and_then(|at| graph.block_at(at));
            if block.is_none_or(|block| graph.blocks()[block].start as i64 != target) {
                self.add(offset, FaultKind::StrayBranch(target));
                break;
            }
        }
        instruction.for_each_access(|access| {
            let last = access.registers().next_back();
            let highest = self.highest_register.map(|known| known.register);
            if access.file == RegisterFile::General && last > highest {
                self.highest_register = last.map(|register| RegisterUse { register, offset });
            }
        });
        if instruction.flow(offset) == Flow::End {
            self.end_of_thread.get_or_insert(offset);
        }
        if let Some(feature) = self.feature_of(instruction) {
            feature.get_or_insert(offset);
        }
    }

    fn feature_of(&mut self, instruction: &Instruction) -> Option<&mut Option<usize>> {
        if instruction.opcode.form() == Form::Systolic {
            return Some(&mut self.systolic);
        }
        if instruction.opcode == Opcode::Calla {
            return Some(&mut self.stack_call);
        }
        match instruction.message()? {
            Message::Barrier | Message::NamedBarrier => Some(&mut self.barrier),
            Message::Memory(access) if access.action == Action::Atomic => {
                (access.unit != Unit::SharedLocalMemory).then_some(&mut self.global_atomic)
            }
            Message::DataPort(access) if access.action == Action::Atomic => {
                (!access.is_shared_local()).then_some(&mut self.data_port_atomic)
            }
            _ => None,
        }
    }
}

impl Display for FaultKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Undecodable(error) => error.fmt(formatter),
            Self::StrayBranch(target) => {
                write!(
                    formatter,
                    "it branches to offset {target}, where no instruction starts"
                )
            }
            Self::Illegal => formatter.write_str("the thread can reach an `illegal` instruction"),
            Self::RunsOffEnd => formatter.write_str("the thread can run past the last instruction"),
            Self::MissingTokenWait { register, token } => write!(
                formatter,
                "r{register} is used without a wait for `${}.{}`",
                token.id, token.action
            ),
            Self::MissingDistance { register, distance } => write!(
                formatter,
                "r{register} is read without a wait for `{}@{}`",
                distance.pipe, distance.count
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{END, code};

    const LOAD: &str = "send.ugm (16|M0) r10 r2 null:0 0x0 0x04100580 {$1}";

    fn faults(source: &str) -> Vec<String> {
        let code = code(Platform::Xe2, source);
        let graph = Graph::new(Platform::Xe2, &code);
        let mut faults = examine(&graph, &[]).faults;
        faults.extend(missing_waits(&graph).unwrap());
        let describe = |fault: &Fault| format!("{}: {}", fault.offset, fault.kind);
        faults.iter().map(describe).collect()
    }

    #[test]
    fn every_path_must_end() {
        assert_eq!(
            faults(&format!("(W&f0.0) jmpi out\n{END}\nout: nop")),
            ["32: the thread can run past the last instruction"]
        );
        assert!(faults(&format!("{END}\nillegal\nnop")).is_empty());
    }

    #[test]
    fn a_branch_must_meet_an_instruction() {
        assert_eq!(
            faults(&format!("(W&f0.0) jmpi 24\n{END}")),
            ["0: it branches to offset 24, where no instruction starts"]
        );
    }

    #[test]
    fn a_wait_on_one_path_does_not_cover_the_other() {
        let source = format!(
            "{LOAD}\n(W&f0.0) jmpi use\nsync.nop null {{$1.dst}}\n\
             use: mov (16|M0) r11.0<1>:d r10.0<1;1,0>:d\n{END}"
        );
        assert_eq!(
            faults(&source),
            ["48: r10 is used without a wait for `$1.dst`"]
        );
        let waits = source.replace("r10.0<1;1,0>:d", "r10.0<1;1,0>:d {$1.dst}");
        assert!(faults(&waits).is_empty());
    }

    #[test]
    fn a_read_must_wait_for_the_pipe_that_writes() {
        let source = format!(
            "mov (16|M0) r3.0<1>:f 1.0:f\nmov (16|M0) r4.0<1>:f 2.0:f\n\
             mov (16|M0) r5.0<1>:d r3.0<1;1,0>:d {{WAIT}}\n{END}"
        );
        assert_eq!(
            faults(&source.replace("WAIT", "I@2")),
            ["32: r3 is read without a wait for `F@2`"]
        );
        assert!(faults(&source.replace("WAIT", "F@1")).is_empty());
    }
}
