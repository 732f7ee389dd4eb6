//! Prints all of an instruction but its operands.

use super::operand::Context;
use super::{Line, MNEMONIC_COLUMN, SpanKind};
use crate::message::Action;
use crate::named::Named;
use crate::text::formula::FORMULAS;
use crate::{Function, Instruction, Options, PredicateMode, TokenAction};
use core::fmt::Write;

const DESTINATION_COLUMN: usize = 36;
const DESTINATION_WIDTH: usize = 17;
const SOURCE_WIDTH: usize = 21;
const PAYLOAD_WIDTH: usize = 8;

impl Line {
    pub(super) fn instruction(&mut self, context: &Context<'_>, stray_bits: u128) {
        let instruction = context.instruction;
        self.predicate(instruction);
        self.move_to(MNEMONIC_COLUMN);
        self.name(instruction.opcode);
        self.function(instruction.function);
        self.end(SpanKind::Mnemonic);
        if instruction.states_lanes() {
            self.push(" (");
            self.small(instruction.lanes);
            self.push("|M");
            self.small(instruction.first_channel);
            self.push(")");
            self.end(SpanKind::Lanes);
        }
        if let Some(condition) = instruction.condition {
            self.push(" (");
            self.name(condition);
            self.push(")");
            self.flag(instruction.flag);
            self.end(SpanKind::Flag);
        }
        self.operands(context);
        self.options(instruction);
        if stray_bits != 0 {
            let _ = write!(self.text, " /*! .flip {stray_bits:#X} */");
            self.end(SpanKind::Comment);
        }
        if let Some(message) = instruction.message() {
            self.push(match message.spill(instruction.platform) {
                Some(Action::Store) => " // spill: ",
                Some(_) => " // fill: ",
                None => " // ",
            });
            let _ = write!(self.text, "{message}");
            self.end(SpanKind::Comment);
        }
    }

    #[inline(always)]
    fn predicate(&mut self, instruction: &Instruction) {
        let Some(predicate) = instruction.predicate else {
            if instruction.ignores_mask {
                self.push("(W)");
                self.end(SpanKind::Flag);
            }
            return;
        };
        self.push("(");
        if instruction.ignores_mask {
            self.push("W&");
        }
        if predicate.inverted {
            self.push("~");
        }
        self.flag(instruction.flag);
        if predicate.mode != PredicateMode::PerLane {
            self.suffix(predicate.mode);
        }
        self.push(")");
        self.end(SpanKind::Flag);
    }

    #[inline(always)]
    fn flag(&mut self, word: u8) {
        self.push("f");
        self.digit(word / 2);
        self.push(".");
        self.digit(word % 2);
    }

    #[inline(always)]
    fn suffix(&mut self, value: impl Named) {
        self.push(".");
        self.name(value);
    }

    #[inline(always)]
    fn function(&mut self, function: Function) {
        match function {
            Function::None => {}
            Function::Math(function) => self.suffix(function),
            Function::Sync(function) => self.suffix(function),
            Function::Unit(unit) => self.suffix(unit),
            Function::Lfsr(width) => self.suffix(width),
            Function::Branch => self.push(".b"),
            Function::Shuffle => self.push(".idx4"),
            Function::Boolean(table) => {
                self.push(".(");
                self.push(FORMULAS[usize::from(table)]);
                self.push(")");
            }
            Function::Systolic { depth, repeat } => {
                self.push(".");
                self.small(depth);
                self.push("x");
                self.small(repeat);
            }
            Function::Downscale {
                conversion,
                mode,
                rounding,
            } => _ = write!(self.text, ".{conversion}.mode{mode}.{rounding}"),
        }
    }

    #[inline(always)]
    fn operands(&mut self, context: &Context<'_>) {
        let instruction = context.instruction;
        let is_send = instruction.opcode.form().is_send();
        let mut column = DESTINATION_COLUMN;
        if instruction.destination.is_present() {
            self.move_to(column);
            self.operand(context, &instruction.destination, None);
            column += if is_send {
                PAYLOAD_WIDTH
            } else {
                DESTINATION_WIDTH
            };
        }
        for (source, operand) in instruction.sources.iter().enumerate() {
            if operand.is_present() {
                self.move_to(column);
                self.operand(context, operand, Some(source));
                column += if is_send { PAYLOAD_WIDTH } else { SOURCE_WIDTH };
            }
        }
    }

    #[inline(always)]
    fn options(&mut self, instruction: &Instruction) {
        let has_waits = instruction.distance.is_some() || instruction.token.is_some();
        if instruction.options.is_empty() && !has_waits {
            return;
        }
        self.push(" {");
        if instruction.options == Options::Compacted {
            self.push("Compacted,");
        } else if !instruction.options.is_empty() {
            for (name, _) in instruction.options.iter_names() {
                self.push(name);
                self.push(",");
            }
        }
        if let Some(distance) = instruction.distance {
            self.name(distance.pipe);
            self.push("@");
            self.digit(distance.count);
            self.push(",");
        }
        if let Some(token) = instruction.token {
            self.push("$");
            self.small(token.id);
            if token.action != TokenAction::Set {
                self.suffix(token.action);
            }
            self.push(",");
        }
        self.text.pop();
        self.push("}");
        self.end(SpanKind::Options);
    }
}
