//! Sorts the instructions of some code by the work that they do.

use crate::message::Traffic;
use crate::{DataType, Form, Instruction, Opcode, Platform, slots};
use alloc::collections::BTreeMap;

named_enum! {
    /// The work that an instruction does. A comparison counts as arithmetic of its type.
    Work {
        Float = "float",
        Integer = "integer",
        Move = "move",
        Math = "math",
        Systolic = "dpas",
        Send = "send",
        Branch = "branch",
        Wait = "wait",
        Invalid = "invalid",
    }
}

/// The instructions of some code by their work, and its messages by their use of memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mix {
    /// The number of instructions for each kind of work that there is.
    pub work: BTreeMap<Work, u32>,
    /// The number of messages for each use of memory that there is.
    pub traffic: BTreeMap<Traffic, u32>,
}

impl Instruction {
    /// Returns the work that it does.
    pub fn work(&self) -> Work {
        use DataType::{Bf, Df, F, Hf, Nf, Vf};
        let is_float = matches!(self.sources[0].data_type, Some(Hf | F | Df | Nf | Bf | Vf));
        match self.opcode.form() {
            _ if self.opcode == Opcode::Illegal => Work::Invalid,
            _ if matches!(self.opcode, Opcode::Mov | Opcode::Movi | Opcode::Smov) => Work::Move,
            Form::Nullary | Form::Sync | Form::Wait => Work::Wait,
            Form::Math => Work::Math,
            Form::Systolic => Work::Systolic,
            form if form.is_send() => Work::Send,
            form if form.is_branch() => Work::Branch,
            _ if is_float => Work::Float,
            _ => Work::Integer,
        }
    }
}

impl Mix {
    /// Decodes and sorts all instructions.
    pub fn of(platform: Platform, code: &[u8]) -> Self {
        let mut mix = Self::default();
        let mut counts = [0; Work::ALL.len()];
        for slot in slots(platform, code).filter(|slot| !slot.is_padding()) {
            let Ok(decoded) = slot.decode() else {
                counts[Work::Invalid as usize] += 1;
                continue;
            };
            counts[decoded.instruction.work() as usize] += 1;
            let message = decoded.instruction.message();
            if let Some(traffic) = message.and_then(|message| message.traffic(platform)) {
                *mix.traffic.entry(traffic).or_default() += 1;
            }
        }
        let by_work = Work::ALL.iter().copied().zip(counts);
        mix.work = by_work.filter(|&(_, count)| count > 0).collect();
        mix
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{END, code};

    #[test]
    fn work_goes_by_the_operation_and_the_type_of_the_sources() {
        let source = format!(
            "mov (16|M0) r1.0<1>:f r2.0<1;1,0>:f
             cmp (16|M0) (lt)f0.0 null<1>:f r1.0<1;1,0>:f 0.0:f
             add (16|M0) r1.0<1>:d r1.0<1;1,0>:d 1:w
             shl (16|M0) r1.0<1>:d r1.0<1;1,0>:d 1:w
             {END}
             .pad"
        );
        let mix = Mix::of(Platform::Xe2, &code(Platform::Xe2, &source));
        let expected = [
            (Work::Float, 1),
            (Work::Integer, 2),
            (Work::Move, 1),
            (Work::Send, 1),
        ];
        assert_eq!(mix.work, expected.into());
        assert!(mix.traffic.is_empty());
    }
}
