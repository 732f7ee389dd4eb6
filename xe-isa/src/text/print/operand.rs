//! Prints one operand.

use super::{Line, SpanKind, Symbols};
use crate::analysis::Offsets;
use crate::encoding::sign_extend;
use crate::text::float::FloatType;
use crate::text::{Reference, quote};
use crate::{DataType, Form, Function, Instruction, Modifier, Operand, Place, Region, Register};
use core::fmt::{self, Display, Write};

/// The instruction that is printed, and what is known about its surroundings.
pub struct Context<'c> {
    pub instruction: &'c Instruction,
    pub offset: usize,
    pub labels: &'c Offsets,
    pub symbols: &'c dyn Symbols,
}

impl Line {
    /// Prints the source with this number, or else the destination.
    #[inline(always)]
    pub(super) fn operand(
        &mut self,
        context: &Context<'_>,
        operand: &Operand,
        source: Option<usize>,
    ) {
        let instruction = context.instruction;
        match operand.modifier {
            Modifier::Plain => {}
            Modifier::Negated if instruction.opcode.is_logic() => self.push("~"),
            modifier => self.name(modifier),
        }
        match (operand.place, source) {
            (Place::Direct { register, element }, _) => {
                self.register(register);
                let is_matrix = instruction.opcode.form() == Form::Systolic && source < Some(2);
                if element != 0 || (register.file.has_elements() && !is_matrix) {
                    self.push(".");
                    self.small(element);
                }
                self.end(SpanKind::Register);
            }
            (Place::Immediate(_), Some(source)) => self.immediate(context, source),
            (Place::Target(distance), Some(source)) => self.target(context, source, distance),
            (place, _) => self.other_place(place),
        }
        if operand.region == Region::Implied && operand.data_type.is_none() {
            return;
        }
        self.region(operand.region);
        if let Some(data_type) = operand.data_type {
            self.push(":");
            self.name(data_type);
        }
        self.end(SpanKind::Shape);
    }

    #[inline(always)]
    fn register(&mut self, register: Register) {
        self.name(register.file);
        if register.file.is_numbered() {
            self.small(register.number);
        }
    }

    fn other_place(&mut self, place: Place) {
        match place {
            Place::Extended {
                register,
                accumulator,
            } => {
                self.register(register);
                match accumulator {
                    Some(number) => _ = write!(self.text, ".mme{number}"),
                    None => self.push(".nomme"),
                }
            }
            Place::Indirect { word, offset } => {
                self.push("r[a0.");
                self.small(word);
                if offset != 0 {
                    self.push(",");
                    self.decimal(offset.into());
                }
                self.push("]");
            }
            Place::Payload { register, .. } => self.register(register),
            Place::Gathered { byte, .. } => {
                self.push("r[s0.");
                self.small(byte);
                self.push("]");
            }
            Place::SplitDescriptor { element, bits } => {
                self.hexadecimal(bits.into(), 1);
                self.push(":a0.");
                self.small(element);
            }
            _ => {}
        }
        if let Some(length) = Operand::bare(place).length() {
            self.push(":");
            self.small(length);
        }
        self.end(SpanKind::Register);
    }

    #[inline(always)]
    fn region(&mut self, region: Region) {
        match region {
            Region::Implied => return,
            Region::Stride(_) => self.push("<"),
            Region::Strides { vertical, .. } => {
                self.push("<");
                self.digit(vertical);
                self.push(";");
            }
            Region::Rows {
                vertical, width, ..
            } => {
                self.push("<");
                self.digit(vertical);
                self.push(";");
                self.digit(width);
                self.push(",");
            }
            Region::AddressedRows { width, .. } => {
                self.push("<");
                self.digit(width);
                self.push(",");
            }
        }
        self.digit(region.horizontal());
        self.push(">");
    }

    fn target(&mut self, context: &Context<'_>, source: usize, distance: i32) {
        let target = context.instruction.target(source, context.offset);
        let target = target.and_then(|target| usize::try_from(target).ok());
        match target.filter(|&target| context.labels.contains(target)) {
            None => self.decimal(distance.into()),
            Some(target) => match context.symbols.label(target) {
                Some(name) => self.push(&quote(name)),
                None => {
                    self.push("L");
                    self.decimal(target as i64);
                }
            },
        }
        self.end(SpanKind::Label);
    }

    fn immediate(&mut self, context: &Context<'_>, source: usize) {
        let instruction = context.instruction;
        let bits = instruction.immediate(source).unwrap_or(0);
        let field = instruction.immediate_offset(source);
        let reference = field.and_then(|field| context.symbols.reference(context.offset + field));
        if let Some(reference) = reference {
            return self.reference(&reference, bits);
        }
        match (instruction.sources[source].data_type, instruction.function) {
            (Some(data_type), _) => self.typed_value(bits, data_type),
            (None, Function::Sync(function)) if function.takes_tokens() => self.tokens(bits),
            _ if source == Instruction::DESCRIPTOR && instruction.opcode.form() == Form::Send => {
                self.hexadecimal(bits, 8);
            }
            _ => self.hexadecimal(bits, 1),
        }
        self.end(SpanKind::Immediate);
    }

    fn typed_value(&mut self, bits: u64, data_type: DataType) {
        if data_type == DataType::Q {
            return self.decimal(bits.cast_signed());
        }
        if data_type.is_signed_integer() {
            return self.decimal(sign_extend(bits as u32, data_type.bits()).into());
        }
        let float = FloatType::of(data_type);
        let is_printed = match float {
            Some(float) => float.print(bits, &mut self.text),
            None => false,
        };
        if !is_printed {
            self.hexadecimal(bits, 1);
        }
    }

    fn tokens(&mut self, mut set: u64) {
        self.push("(");
        while set != 0 {
            self.push("$");
            self.small(set.trailing_zeros());
            set &= set - 1;
            if set != 0 {
                self.push(",");
            }
        }
        self.push(")");
    }

    #[cold]
    fn reference(&mut self, reference: &Reference<'_>, placeholder: u64) {
        let _ = write!(
            self.text,
            "%{}({}",
            reference.kind,
            quote(&reference.symbol)
        );
        if reference.addend != 0 {
            let _ = write!(self.text, "{:+}", reference.addend);
        }
        if placeholder != 0 {
            self.push(", ");
            self.hexadecimal(placeholder, 1);
        }
        self.push(")");
        self.end(SpanKind::Reference);
    }
}

impl Display for Region {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Line::default();
        line.region(*self);
        formatter.write_str(line.text())
    }
}
