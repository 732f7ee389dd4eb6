//! Where control goes after an instruction.

use crate::{Instruction, Opcode, Options, Place};

/// Where a lane goes after an instruction. [`Instruction::flow`] returns it.
///
/// A thread may run through more code than that, with the lane switched off. Offsets count from the
/// start of the code, and may lie outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To an offset, or to where a register says.
    Jump {
        /// The offset, unless it is in a register.
        target: Option<i64>,
        /// Whether it may go to the next instruction instead.
        is_conditional: bool,
    },
    /// To the instruction after the `while` that ends a loop.
    Break {
        /// The offset of the `while`.
        loop_end: i64,
        /// Whether it may go to the next instruction instead.
        is_conditional: bool,
    },
    /// To a function, and from there to the next instruction.
    Call {
        /// The offset of the function, unless it is in a register.
        target: Option<i64>,
    },
    /// Back to the caller.
    Return {
        /// Whether it may go to the next instruction instead.
        is_conditional: bool,
    },
    /// Nowhere: the thread ends.
    End,
}

impl Flow {
    /// Tells whether a lane can go on with the next instruction.
    pub fn reaches_next(self) -> bool {
        match self {
            Self::Next | Self::Call { .. } => true,
            Self::Jump { is_conditional, .. }
            | Self::Break { is_conditional, .. }
            | Self::Return { is_conditional } => is_conditional,
            Self::End => false,
        }
    }
}

impl Instruction {
    /// Returns the offset that a source names as a label, given the instruction's own offset.
    #[inline]
    pub fn target(&self, source: usize, offset: usize) -> Option<i64> {
        let Place::Target(distance) = self.sources.get(source)?.place else {
            return None;
        };
        let origin = match self.opcode {
            Opcode::Calla => 0,
            _ => offset as i64,
        };
        Some(origin + i64::from(distance))
    }

    /// Returns where a lane goes next, given the instruction's own offset.
    #[inline]
    pub fn flow(&self, offset: usize) -> Flow {
        let is_conditional = self.predicate.is_some();
        let jump = |source, is_conditional| Flow::Jump {
            target: self.target(source, offset),
            is_conditional,
        };
        match self.opcode {
            Opcode::Jmpi | Opcode::While | Opcode::Brd => jump(0, is_conditional),
            Opcode::If | Opcode::Brc => jump(0, true),
            Opcode::Else | Opcode::Goto | Opcode::Cont | Opcode::Halt => jump(1, is_conditional),
            Opcode::Break => Flow::Break {
                loop_end: self.target(1, offset).unwrap_or_default(),
                is_conditional,
            },
            Opcode::Call | Opcode::Calla => Flow::Call {
                target: self.target(0, offset),
            },
            Opcode::Ret => Flow::Return { is_conditional },
            _ if self.options.contains(Options::EOT) && !is_conditional => Flow::End,
            _ => Flow::Next,
        }
    }
}
