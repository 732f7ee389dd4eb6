//! Describes each form of instruction once, for both directions.

mod align16;
mod arithmetic;
mod branch;
mod function;
mod header;
mod old_send;
mod operand;
mod scoreboard;
mod send;
mod systolic;

pub(crate) use function::units;

use super::codec::{Codec, Pass};
use super::layout::{COMPACTED, OPCODE};
use crate::opcode::Operation;
use crate::{Form, Instruction};

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn instruction(
        &mut self,
        operation: Operation,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.fixed(OPCODE, operation.number.into());
        self.fixed(COMPACTED, 0);
        if operation.form == Form::Nullary {
            return self.nullary(wanted, found);
        }
        let supports = operation.supports;
        let layout = P::LAYOUT;
        self.header(operation, wanted, found);
        match operation.form {
            Form::Unary => self.unary(&layout.unary, supports, wanted, found),
            Form::Binary => self.binary_with_function(supports, wanted, found),
            Form::Ternary if layout.header.align16.exists() => {
                self.align16_ternary(supports, wanted, found);
            }
            Form::Ternary => self.ternary(supports, wanted, found),
            Form::Math => self.math(supports, wanted, found),
            Form::Systolic if layout.is_xe => self.systolic(wanted, found),
            Form::Sync if layout.is_xe => self.sync(wanted, found),
            Form::Wait if !layout.is_xe => self.wait(wanted, found),
            Form::GeneralSend if layout.is_xe => self.general_send(wanted, found),
            Form::Send if layout.is_xe => self.send(wanted, found),
            Form::Send => self.old_send(wanted, found),
            _ if layout.is_xe => self.branch(operation, wanted, found),
            _ => self.old_branch(operation, wanted, found),
        }
        self.flag_register(wanted, found);
    }
}
