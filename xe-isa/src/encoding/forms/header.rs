//! The fields that stand before the operands and in the braces.

use crate::encoding::codec::{Choices, Codec, Pass};
use crate::encoding::field::Field;
use crate::encoding::layout::{BREAKPOINT, choices};
use crate::error::Part;
use crate::opcode::{Operation, Supports};
use crate::{Condition, Form, Instruction, Opcode, Options, Platform, Predicate};

pub const LANES: Choices<u8> = choices![1 2 4 8 16 32];

const CONDITIONS: Choices<Condition> = {
    use Condition::*;
    choices![_ Equal NotEqual Greater GreaterOrEqual Less LessOrEqual _ Overflow Unordered]
};

const THREAD_CONTROLS: &[Options] = &[
    Options::empty(),
    Options::Atomic,
    Options::Switch,
    Options::NoPreempt,
];

const DEPENDENCY_CONTROLS: &[Options] = &[
    Options::empty(),
    Options::NoDDClr,
    Options::NoDDChk,
    Options::NoDDClr.union(Options::NoDDChk),
];

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn nullary(&mut self, wanted: &Instruction, found: &mut Instruction) {
        if found.opcode == Opcode::Nop {
            self.option(Options::Breakpoint, BREAKPOINT, wanted, found);
            self.scoreboard(Form::Nullary, wanted, found);
        }
    }

    #[inline(always)]
    pub fn header(&mut self, operation: Operation, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.header;
        let has_align16_lanes = fields.align16.exists() && operation.form == Form::Ternary;
        if found.states_lanes() {
            if !has_align16_lanes {
                found.lanes = self.choice("number of lanes", fields.lanes, LANES, wanted.lanes);
            }
            let channel = wanted.first_channel.into();
            found.first_channel = self.number("first channel", fields.first_channel, channel) as u8;
        } else {
            self.fixed(fields.lanes, 0);
            self.fixed(fields.first_channel, 0);
        }
        // A jump takes the whole thread along, whatever the text says.
        if operation.opcode == Opcode::Jmpi {
            self.fixed(fields.ignores_mask, 1);
            found.ignores_mask = true;
        } else {
            found.ignores_mask = self.flag("mask", fields.ignores_mask, wanted.ignores_mask);
        }
        if operation.supports.contains(Supports::PREDICATE) {
            self.predicate(wanted, found);
        } else {
            self.fixed(fields.predicate, 0);
        }
        self.part = Part::Options;
        self.options(operation.form, wanted, found);
        self.scoreboard(operation.form, wanted, found);
        self.part = Part::Whole;
    }

    #[inline(always)]
    fn predicate(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.header;
        let mode = wanted.predicate.map(|predicate| predicate.mode);
        let mode = self.optional("predicate", fields.predicate, fields.predicate_modes, mode);
        if let Some(mode) = mode {
            let inverted = wanted.predicate.is_some_and(|predicate| predicate.inverted);
            let inverted = self.flag("predicate", fields.predicate_inverted, inverted);
            found.predicate = Some(Predicate { mode, inverted });
        }
    }

    #[inline(always)]
    fn options(&mut self, form: Form, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.header;
        self.option(Options::Breakpoint, BREAKPOINT, wanted, found);
        if !(form.is_send() && self.platform >= Platform::Xe3) {
            self.option_choice(fields.thread_control, THREAD_CONTROLS, wanted, found);
        }
        if !form.is_send() {
            self.option_choice(
                fields.dependency_control,
                DEPENDENCY_CONTROLS,
                wanted,
                found,
            );
        }
        if !form.is_send() && !form.is_branch() && form != Form::Sync {
            self.option(Options::AccWrEn, fields.accumulator_write, wanted, found);
        }
    }

    /// Transfers an option that has a bit of its own, if the layout has that bit.
    #[inline(always)]
    pub fn option(
        &mut self,
        option: Options,
        field: Field,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.option_choice(field, &[Options::empty(), option], wanted, found);
    }

    /// Transfers options that share a field. One that it cannot hold is left out of `found`.
    #[inline(always)]
    fn option_choice(
        &mut self,
        field: Field,
        table: &[Options],
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        let possible = &table[..1 << field.width()];
        let code = possible
            .iter()
            .rposition(|&options| wanted.options.contains(options));
        let code = self.number("option", field, code.unwrap_or(0) as u32);
        found.options |= table[code as usize];
    }

    #[inline(always)]
    pub fn condition(&mut self, supports: Supports, wanted: &Instruction, found: &mut Instruction) {
        let field = P::LAYOUT.header.condition;
        self.part = Part::Whole;
        if supports.contains(Supports::CONDITION) {
            found.condition = self.optional("condition", field, CONDITIONS, wanted.condition);
        } else {
            self.fixed(field, 0);
        }
    }

    /// Transfers the flag that the predicate and the condition share. It comes after both.
    #[inline(always)]
    pub fn flag_register(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.header;
        let is_used = found.predicate.is_some() || found.condition.is_some();
        // From Xe-HPC on, compaction takes any value in these fields while no flag is used.
        let is_ignored = !is_used && self.platform >= Platform::XeHpc;
        self.part = Part::Whole;
        if is_used {
            found.flag = self.number("flag", fields.flag, wanted.flag.into()) as u8;
        } else if !is_ignored {
            self.fixed(fields.flag, 0);
        }
        if found.predicate.is_none() && !is_ignored {
            self.fixed(fields.predicate_inverted, 0);
        }
    }
}
