//! Reads the operands that each form of instruction has.

use super::cursor::{Cursor, Parsed};
use super::operand::RegionSyntax;
use super::statement::{SourceReference, Statement};
use crate::text::Reference;
use crate::{
    DataType, Form, Function, Instruction, Opcode, Operand, Place, Register, RegisterFile,
};

impl<'text> Statement<'text> {
    #[inline]
    pub(super) fn operands(&mut self, cursor: &mut Cursor<'text>, form: Form) -> Parsed<()> {
        use RegionSyntax::{Implied, Rows, Stride, Strides};
        if form.has_destination() {
            self.destination(cursor, form)?;
        }
        let is_binary_math =
            matches!(self.instruction.function, Function::Math(function) if function.is_binary());
        let regions: &[RegionSyntax] = match form {
            Form::Nullary => &[],
            Form::Binary => &[Rows, Rows],
            Form::Math if is_binary_math => &[Rows, Rows],
            Form::Unary | Form::Math | Form::Wait => &[Rows],
            Form::Ternary => &[Strides, Strides, Stride],
            Form::Systolic if self.instruction.opcode == Opcode::Bdpas => &[Implied; 5],
            Form::Systolic => &[Implied; 3],
            Form::Sync => return self.sync_source(cursor),
            Form::Send | Form::GeneralSend => return self.send_sources(cursor, form),
            _ => return self.branch_sources(cursor, form),
        };
        for (source, &syntax) in regions.iter().enumerate() {
            self.source(cursor, source, syntax)?;
        }
        Ok(())
    }

    #[inline]
    fn destination(&mut self, cursor: &mut Cursor<'text>, form: Form) -> Parsed<()> {
        cursor.skip_blanks()?;
        self.positions.destination = cursor.position;
        self.instruction.destination = if form.is_send() {
            cursor.payload()?
        } else {
            cursor.register_operand(RegionSyntax::Destination, self.instruction.lanes)?
        };
        Ok(())
    }

    #[inline(always)]
    fn start_source(&mut self, cursor: &mut Cursor<'text>, source: usize) -> Parsed<()> {
        cursor.skip_blanks()?;
        self.positions.sources[source] = cursor.position;
        Ok(())
    }

    #[inline(always)]
    fn source(
        &mut self,
        cursor: &mut Cursor<'text>,
        source: usize,
        syntax: RegionSyntax,
    ) -> Parsed<()> {
        self.start_source(cursor, source)?;
        let mut ahead = cursor.clone();
        ahead.eat(b'-');
        let is_number = match ahead.peek() {
            b'r' => false,
            b'0'..=b'9' => true,
            _ => matches!(ahead.word(), "inf" | "qnan" | "snan"),
        };
        if is_number {
            let value = cursor.typed_value()?;
            self.set_immediate(source, value.bits, Some(value.data_type));
        } else if cursor.eat(b'%') {
            self.reference(cursor, source)?;
        } else {
            let lanes = self.instruction.lanes;
            self.instruction.sources[source] = cursor.register_operand(syntax, lanes)?;
        }
        Ok(())
    }

    fn set_immediate(&mut self, source: usize, bits: u64, data_type: Option<DataType>) {
        self.instruction.upper_half |= (bits >> 32) as u32;
        self.instruction.sources[source] = Operand {
            data_type,
            ..Operand::bare(Place::Immediate(bits as u32))
        };
    }

    fn reference(&mut self, cursor: &mut Cursor<'text>, source: usize) -> Parsed<()> {
        let kind = cursor.name("the kind of the reference")?;
        cursor.expect(b'(')?;
        cursor.skip_blanks()?;
        let symbol = cursor.name("the name of a symbol")?;
        cursor.skip_blanks()?;
        let mut addend = 0;
        if matches!(cursor.peek(), b'+' | b'-') {
            addend = cursor.signed("an addend")?;
        }
        let mut placeholder = 0;
        if cursor.eat_mark(b',')? {
            placeholder = cursor.unsigned("the bits that the loader replaces")?;
        }
        cursor.expect(b')')?;
        let data_type = cursor.data_type()?;
        self.set_immediate(source, placeholder, Some(data_type));
        let reference = Reference {
            kind,
            symbol,
            addend,
        };
        self.references.push(SourceReference { source, reference });
        Ok(())
    }

    fn sync_source(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        self.start_source(cursor, 0)?;
        if cursor.eat(b'(') {
            let mut tokens = 0;
            while !cursor.eat_mark(b')')? {
                if tokens != 0 {
                    cursor.expect(b',')?;
                }
                cursor.expect(b'$')?;
                let id = |word: &str| word.parse().ok().filter(|&id: &u32| id < u32::BITS);
                tokens |= 1 << cursor.keyword("a token from 0 to 31", id)?;
            }
            self.set_immediate(0, tokens, None);
        } else if cursor.peek().is_ascii_digit() {
            let bits: u32 = cursor.unsigned("a number of 32 bits")?;
            cursor.eat_text(":ud");
            self.set_immediate(0, bits.into(), None);
        } else {
            self.instruction.sources[0] = cursor.register_operand(RegionSyntax::Implied, 1)?;
        }
        Ok(())
    }

    fn branch_sources(&mut self, cursor: &mut Cursor<'text>, form: Form) -> Parsed<()> {
        let count = if form == Form::TwoTargets { 2 } else { 1 };
        for source in 0..count {
            self.start_source(cursor, source)?;
            if source == 0 && cursor.is_at_register() {
                self.instruction.sources[0] = cursor.register_operand(RegionSyntax::Implied, 1)?;
                // The register holds both targets.
                cursor.skip_blanks()?;
                cursor.eat_text("null");
                return Ok(());
            }
            let mut distance = 0;
            if matches!(cursor.peek(), b'-' | b'0'..=b'9') {
                distance = cursor.signed("a distance in bytes")?;
            } else {
                self.labels[source] = Some(cursor.name("a label")?);
            }
            self.instruction.sources[source] = Operand::bare(Place::Target(distance));
        }
        Ok(())
    }

    fn send_sources(&mut self, cursor: &mut Cursor<'text>, form: Form) -> Parsed<()> {
        const EXTENDED: usize = Instruction::EXTENDED_DESCRIPTOR;
        self.start_source(cursor, 0)?;
        self.instruction.sources[0] = cursor.payload()?;
        let is_gathered = matches!(self.instruction.sources[0].place, Place::Gathered { .. });
        let is_split = self.instruction.platform.is_xe()
            || matches!(self.instruction.opcode, Opcode::Sends | Opcode::Sendsc);
        if is_split && !is_gathered {
            self.start_source(cursor, 1)?;
            self.instruction.sources[1] = cursor.payload()?;
        }
        if form == Form::Send {
            self.descriptor(cursor, EXTENDED)?;
            return self.descriptor(cursor, Instruction::DESCRIPTOR);
        }
        for source in [EXTENDED, EXTENDED + 1] {
            cursor.skip_blanks()?;
            if cursor.peek() == b's' {
                self.descriptor(cursor, source)?;
            }
        }
        self.start_source(cursor, Instruction::DESCRIPTOR)?;
        let bits = cursor.unsigned("a descriptor")?;
        self.set_immediate(Instruction::DESCRIPTOR, bits, None);
        Ok(())
    }

    fn descriptor(&mut self, cursor: &mut Cursor<'text>, source: usize) -> Parsed<()> {
        self.start_source(cursor, source)?;
        let operand = &mut self.instruction.sources[source];
        if cursor.is_at_register() {
            *operand = cursor.register_operand(RegionSyntax::Implied, 1)?;
            return Ok(());
        }
        let bits = cursor.unsigned("a descriptor of 32 bits, or `a0.0`")?;
        operand.place = Place::Immediate(bits);
        if cursor.eat_text(":a0.") {
            let element = cursor.small("the number of an element")?;
            let register = Register::first_of(RegisterFile::Address);
            operand.place = match bits {
                0 => Place::Direct { register, element },
                _ => Place::SplitDescriptor { element, bits },
            };
        }
        Ok(())
    }
}
