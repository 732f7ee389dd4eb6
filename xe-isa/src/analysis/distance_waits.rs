//! Finds reads of a register that an instruction in a pipe may not have written yet.
//!
//! It looks within each block, and knows the pipes of Xe2 and Xe3.

use super::examine::{Fault, FaultKind};
use super::{Access, Direction, Graph};
use crate::{DataType, Distance, Form, Instruction, Opcode, Operand, Pipe, RegisterFile};
use alloc::vec::Vec;

/// A write that is still in its pipe.
struct InFlight {
    pipe: Pipe,
    /// How far back it is in its pipe: 1 is the last instruction.
    count: u8,
    access: Access,
}

/// Returns the number of later instructions after which one has left the pipe.
fn depth(pipe: Pipe) -> u8 {
    match pipe {
        Pipe::Long => 14,
        Pipe::Math => 18,
        _ => 10,
    }
}

fn pipe_of_type(data_type: Option<DataType>) -> Pipe {
    match data_type {
        Some(DataType::Df) => Pipe::Long,
        Some(data_type) if data_type.is_float() => Pipe::Float,
        _ => Pipe::Integer,
    }
}

/// Returns the pipe of an instruction that finishes in order.
fn pipe_of(instruction: &Instruction) -> Option<Pipe> {
    let file = instruction.destination.register().map(|found| found.file);
    let is_scalar_constant = instruction.opcode == Opcode::Mov
        && file == Some(RegisterFile::Scalar)
        && instruction.sources[0].is_immediate();
    match instruction.opcode.form() {
        Form::Send | Form::GeneralSend | Form::Systolic | Form::Sync | Form::Nullary => None,
        Form::Math => Some(Pipe::Math),
        _ if is_scalar_constant => Some(Pipe::Scalar),
        _ => Some(pipe_of_type(instruction.destination.data_type)),
    }
}

/// Returns the pipe that a distance without a letter counts in.
fn inferred_pipe(instruction: &Instruction) -> Pipe {
    let pipe_of_source = |source: &Operand| pipe_of_type(source.data_type);
    let has = |pipe| {
        instruction
            .sources
            .iter()
            .map(pipe_of_source)
            .any(|found| found == pipe)
    };
    [Pipe::Long, Pipe::Float]
        .into_iter()
        .find(|&pipe| has(pipe))
        .unwrap_or(Pipe::Integer)
}

pub fn missing(graph: &Graph<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut writes = Vec::new();
    for block in graph.blocks() {
        writes.clear();
        for slot in graph.slots(block) {
            let Ok(decoded) = slot.decode() else {
                continue;
            };
            if let Some(kind) = step(&decoded.instruction, &mut writes) {
                let offset = slot.offset;
                faults.push(Fault { offset, kind });
            }
        }
    }
    faults
}

fn step(instruction: &Instruction, writes: &mut Vec<InFlight>) -> Option<FaultKind> {
    if let Some(Distance { pipe, count }) = instruction.distance {
        let pipe = match pipe {
            Pipe::Inferred => inferred_pipe(instruction),
            named => named,
        };
        writes.retain(|write| write.count < count || (pipe != Pipe::All && write.pipe != pipe));
    }
    let own_pipe = pipe_of(instruction);
    let mut fault = None;
    instruction.for_each_access(|access| match (access.file, access.direction, own_pipe) {
        (RegisterFile::General, Direction::Read, _) => {
            if let Some(write) = writes.iter().rfind(|write| write.access.overlaps(&access)) {
                fault = Some(write.missing_wait(&access));
            }
        }
        (RegisterFile::General, Direction::Write, Some(pipe)) => writes.push(InFlight {
            pipe,
            count: 0,
            access,
        }),
        _ => {}
    });
    for write in writes.iter_mut() {
        write.count += u8::from(Some(write.pipe) == own_pipe);
    }
    writes.retain(|write| write.count <= depth(write.pipe));
    fault
}

impl InFlight {
    fn missing_wait(&self, read: &Access) -> FaultKind {
        FaultKind::MissingDistance {
            register: read.registers().start.max(self.access.registers().start),
            distance: Distance {
                pipe: self.pipe,
                count: self.count.min(Distance::LONGEST),
            },
        }
    }
}
