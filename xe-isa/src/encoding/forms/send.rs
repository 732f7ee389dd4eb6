//! The instructions that send messages, from Xe-LP on.

use crate::encoding::codec::{Codec, Pass};
use crate::encoding::field::{Field, Piece};
use crate::encoding::layout::{GENERAL_SEND, OperandFields, XE_SEND};
use crate::error::Part;
use crate::{
    Function, Instruction, Opcode, Operand, Options, Place, Platform, Register, RegisterFile, Unit,
};

const SCALAR: Register = Register::first_of(RegisterFile::Scalar);
/// In `sendgx`, the last general register stands for `null`.
const NULL_NUMBER: u16 = 511;
const EXTENDED: usize = Instruction::EXTENDED_DESCRIPTOR;
const DESCRIPTOR: usize = Instruction::DESCRIPTOR;

pub fn payload(register: Register, length: Option<u8>) -> Operand {
    Operand::bare(Place::Payload { register, length })
}

pub fn in_address_register(element: u32) -> Operand {
    Operand::bare(Place::Direct {
        register: Register::first_of(RegisterFile::Address),
        element: element as u8,
    })
}

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn send(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &XE_SEND;
        let unit = self.unit(wanted);
        found.function = Function::Unit(unit);
        self.option(Options::EOT, fields.ends_thread, wanted, found);
        if self.platform < Platform::XeHpc {
            self.option(Options::Serialize, fields.serialize, wanted, found);
        }
        self.part = Part::Destination;
        let destination = self.general_or_null(&fields.registers.destination, &wanted.destination);
        found.destination = payload(destination, None);
        let in_register = fields.descriptor_in_register;
        self.descriptor(in_register, fields.descriptor, wanted, found);
        let states_length = self.extended_descriptor(unit, wanted, found);
        self.part = Part::Source(0);
        let source0 = self.source0_register(&wanted.sources[0]);
        if source0 == SCALAR {
            if !states_length {
                self.fail("gathering", || "`ExBSO` beside it".into());
            }
            return self.gathered(None, wanted, found);
        }
        found.sources[0] = payload(source0, None);
        self.part = Part::Source(1);
        let source1 = self.general_or_null(&fields.registers.source1, &wanted.sources[1]);
        let length = states_length.then_some(0);
        found.sources[1] = payload(source1, length);
        if states_length && source1 != Register::NULL {
            let length = self.length(fields.source1_length, &wanted.sources[1]);
            found.sources[1] = payload(source1, Some(length));
        }
    }

    /// Transfers the first payload's register. For a gathered payload, it is the scalar one.
    #[inline(always)]
    fn source0_register(&mut self, wanted: &Operand) -> Register {
        let stored = match wanted.place {
            Place::Gathered { .. } => payload(SCALAR, None),
            _ => *wanted,
        };
        let register = self.register(&XE_SEND.registers.source0, &stored);
        if !matches!(
            register.file,
            RegisterFile::General | RegisterFile::Null | RegisterFile::Scalar
        ) {
            self.fail("register", || "a general register or `null`".into());
        }
        register
    }

    #[inline(always)]
    pub fn general_or_null(&mut self, fields: &OperandFields, wanted: &Operand) -> Register {
        let register = self.register(fields, wanted);
        if !matches!(register.file, RegisterFile::General | RegisterFile::Null) {
            self.fail("register", || "a general register or `null`".into());
        }
        register
    }

    #[inline(always)]
    fn length(&mut self, field: Field, wanted: &Operand) -> u8 {
        if P::WRITES && wanted.length().is_none() {
            self.fail("length", || "one, as in `r10:2`".into());
        }
        self.number("length", field, wanted.length().unwrap_or(0).into()) as u8
    }

    #[inline(always)]
    fn gathered(&mut self, length: Option<u8>, wanted: &Instruction, found: &mut Instruction) {
        let wanted_byte = match wanted.sources[0].place {
            Place::Gathered { byte, .. } => byte.into(),
            _ => 0,
        };
        self.required("gathering", XE_SEND.registers.source1.is_general, 0);
        let field = XE_SEND.source1_length.times(2);
        let byte = self.number("byte offset", field, wanted_byte) as u8;
        found.sources[0] = Operand::bare(Place::Gathered { byte, length });
    }

    /// Transfers a descriptor that is in the instruction or in `a0.0`.
    #[inline(always)]
    pub fn descriptor(
        &mut self,
        in_register: Field,
        pieces: &[Piece],
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(DESCRIPTOR as u8);
        let wanted = &wanted.sources[DESCRIPTOR];
        found.sources[DESCRIPTOR] = if self.flag("kind", in_register, !wanted.is_immediate()) {
            in_address_register(0)
        } else {
            self.scattered_immediate(pieces, wanted)
        };
    }

    #[inline(always)]
    pub fn scattered_immediate(&mut self, pieces: &[Piece], wanted: &Operand) -> Operand {
        let bits = self.scattered("value", pieces, wanted.immediate_bits().into());
        Operand::bare(Place::Immediate(bits as u32))
    }

    /// Returns whether the length of source 1 has a field of its own.
    #[inline(always)]
    fn extended_descriptor(
        &mut self,
        unit: Unit,
        wanted: &Instruction,
        found: &mut Instruction,
    ) -> bool {
        self.part = Part::Source(EXTENDED as u8);
        let fields = &XE_SEND;
        let operand = &wanted.sources[EXTENDED];
        if !self.flag("kind", fields.extended_in_register, !operand.is_immediate()) {
            let has_length = self.platform >= Platform::XeHpg;
            found.sources[EXTENDED] = if has_length {
                self.scattered_immediate(fields.extended, operand)
            } else {
                self.scattered_immediate(fields.extended_with_length, operand)
            };
            return has_length;
        }
        let element_field = match self.platform {
            Platform::Xe3p => fields.xe3p_extended_element,
            _ => fields.extended_element,
        };
        let element = self.number("element", element_field, operand.element().into());
        found.sources[EXTENDED] = in_address_register(element);
        let is_always_offset = self.platform >= Platform::Xe2 && unit == Unit::GlobalMemory;
        if self.platform >= Platform::XeHp && !is_always_offset {
            self.option(Options::ExBSO, fields.is_surface_offset, wanted, found);
        }
        let is_surface_offset = found.options.contains(Options::ExBSO);
        if self.platform >= Platform::Xe2 {
            let pieces = if is_always_offset {
                fields.extended_beside_register
            } else {
                fields.extended_beside_surface_offset
            };
            let bits = self.scattered("value", pieces, operand.immediate_bits().into()) as u32;
            if bits != 0 {
                let element = element as u8;
                found.sources[EXTENDED].place = Place::SplitDescriptor { element, bits };
            }
        } else if is_surface_offset {
            self.option(Options::CPS, fields.coarse_shading, wanted, found);
        }
        is_always_offset || is_surface_offset
    }

    #[inline(always)]
    pub fn general_send(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &GENERAL_SEND;
        let reaches_all = matches!(found.opcode, Opcode::Sendgx | Opcode::Sendgxc);
        found.function = Function::Unit(self.unit(wanted));
        self.option(Options::EOT, fields.ends_thread, wanted, found);
        self.long_descriptor(wanted, found);
        self.part = Part::Destination;
        let registers = &fields.registers;
        let destination =
            self.payload_register(&registers.destination, reaches_all, &wanted.destination);
        found.destination = payload(destination, None);
        self.part = Part::Source(0);
        let length = Some(self.length(fields.source0_length, &wanted.sources[0]));
        let source0 = if reaches_all {
            self.payload_register(&registers.source0, reaches_all, &wanted.sources[0])
        } else {
            self.source0_register(&wanted.sources[0])
        };
        if source0 == SCALAR {
            return self.gathered(length, wanted, found);
        }
        found.sources[0] = payload(source0, length);
        self.part = Part::Source(1);
        let source1 = self.payload_register(&registers.source1, reaches_all, &wanted.sources[1]);
        let mut length = 0;
        if reaches_all || source1 != Register::NULL {
            length = self.length(XE_SEND.source1_length, &wanted.sources[1]);
        }
        found.sources[1] = payload(source1, Some(length));
    }

    /// Transfers a general register or `null`.
    #[inline(always)]
    fn payload_register(
        &mut self,
        fields: &OperandFields,
        reaches_all: bool,
        wanted: &Operand,
    ) -> Register {
        let wanted = wanted.register().unwrap_or(Register::NULL);
        let is_general = wanted.file == RegisterFile::General;
        if reaches_all {
            let field = fields.is_general.above(fields.number);
            let number = if is_general {
                wanted.number
            } else {
                NULL_NUMBER
            };
            return match self.number("register number", field, number.into()) as u16 {
                NULL_NUMBER => Register::NULL,
                number => Register::general(number),
            };
        }
        if !self.flag("register", fields.is_general, is_general) {
            return Register::NULL;
        }
        Register::general(
            self.number("register number", fields.number, wanted.number.into()) as u16,
        )
    }

    #[inline(always)]
    fn long_descriptor(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let fields = &GENERAL_SEND;
        let mut pieces = fields.descriptor;
        for index in 0..2 {
            let source = EXTENDED + index;
            self.part = Part::Source(source as u8);
            let operand = &wanted.sources[source];
            if !self.flag("kind", fields.has_scalar[index], operand.is_present()) {
                continue;
            }
            let field = fields.scalar_byte[index];
            found.sources[source] = Operand::bare(Place::Direct {
                register: SCALAR,
                element: self.number("byte offset", field, operand.element().into()) as u8,
            });
            if index == 1 {
                pieces = fields.descriptor_beside_two_scalars;
            }
        }
        // The text tells the two scalars apart by their order alone.
        if found.sources[EXTENDED + 1].is_present() && !found.sources[EXTENDED].is_present() {
            self.fail("second scalar", || "a first one before it".into());
        }
        self.part = Part::Source(DESCRIPTOR as u8);
        let bits = self.scattered("value", pieces, wanted.immediate(DESCRIPTOR).unwrap_or(0));
        found.sources[DESCRIPTOR] = Operand::bare(Place::Immediate(bits as u32));
        found.upper_half = (bits >> 32) as u32;
    }
}
