//! The instructions that send messages before Xe-LP.

use super::send::{in_address_register, payload};
use crate::encoding::codec::{Codec, Pass};
use crate::encoding::layout::OLD_SEND;
use crate::error::Part;
use crate::{DataType, Instruction, Opcode, Options, Platform, Register, RegisterFile};

const EXTENDED: usize = Instruction::EXTENDED_DESCRIPTOR;
const DESCRIPTOR: usize = Instruction::DESCRIPTOR;

impl<P: Pass> Codec<'_, P> {
    pub fn old_send(&mut self, wanted: &Instruction, found: &mut Instruction) {
        if self.platform != Platform::Gen8 {
            let field = OLD_SEND.no_source_dependency;
            self.option(Options::NoSrcDepSet, field, wanted, found);
        }
        self.part = Part::Destination;
        let destination = &P::LAYOUT.branch.destination;
        found.destination = payload(self.general_or_null(destination, &wanted.destination), None);
        self.required("indirect address", destination.is_indirect, 0);
        self.part = Part::Source(0);
        self.required("indirect address", P::LAYOUT.branch.source0.is_indirect, 0);
        self.part = Part::Destination;
        if matches!(found.opcode, Opcode::Sends | Opcode::Sendsc) {
            self.split_send(wanted, found);
        } else {
            self.single_send(wanted, found);
        }
        self.part = Part::Options;
        self.option(Options::EOT, OLD_SEND.ends_thread, wanted, found);
    }

    fn single_send(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.branch;
        found.destination.data_type =
            self.unusual_type(&fields.destination, DataType::Ud, &wanted.destination);
        self.fixed(fields.destination.horizontal, 1);
        self.part = Part::Source(0);
        let source = &wanted.sources[0];
        found.sources[0] = payload(self.general_or_null(&fields.source0, source), None);
        found.sources[0].data_type = self.unusual_type(&fields.source0, DataType::Ud, source);
        self.part = Part::Source(EXTENDED as u8);
        let pieces = match self.platform {
            Platform::Gen8 => OLD_SEND.gen8_extended,
            _ => OLD_SEND.extended,
        };
        found.sources[EXTENDED] = self.scattered_immediate(pieces, &wanted.sources[EXTENDED]);
        let in_register = fields.source1.is_immediate.inverted();
        self.descriptor(in_register, OLD_SEND.descriptor, wanted, found);
        let is_immediate = found.sources[DESCRIPTOR].is_immediate();
        self.fixed(fields.source1.is_general, is_immediate.into());
        if !is_immediate {
            let address = Register::first_of(RegisterFile::Address);
            self.fixed(
                fields.source1.number,
                address.code(self.platform).unwrap_or(0),
            );
        }
    }

    fn split_send(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &OLD_SEND;
        let type_field = P::LAYOUT.branch.destination.data_type;
        let data_type = wanted.destination.data_type.or(Some(DataType::Ud));
        let data_type = self.data_type(type_field, P::LAYOUT.register_types, data_type);
        found.destination.data_type = Some(data_type);
        self.part = Part::Source(0);
        let source0 = self.register(&fields.split_source0, &wanted.sources[0]);
        found.sources[0] = payload(source0, None);
        self.part = Part::Source(1);
        let source1 = self.general_or_null(&fields.split_source1, &wanted.sources[1]);
        found.sources[1] = payload(source1, None);
        self.part = Part::Source(EXTENDED as u8);
        let operand = &wanted.sources[EXTENDED];
        let in_register = fields.split_extended_in_register;
        found.sources[EXTENDED] = if self.flag("kind", in_register, !operand.is_immediate()) {
            let element = operand.element().into();
            in_address_register(self.number("element", fields.split_extended_element, element))
        } else {
            self.scattered_immediate(fields.split_extended, operand)
        };
        let in_register = fields.split_descriptor_in_register;
        self.descriptor(in_register, fields.descriptor, wanted, found);
    }
}
