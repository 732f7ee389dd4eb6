//! The matrix multiplications `dpas`, `dpasw` and `bdpas`.

use crate::DataType::{self, *};
use crate::encoding::codec::{Choices, Codec, Pass};
use crate::encoding::layout::{OperandFields, SYSTOLIC, choices};
use crate::error::Part;
use crate::{
    Function, Instruction, Opcode, Operand, Options, Place, Platform, Register, RegisterFile,
};

const DEPTHS: Choices<u8> = choices![1 2 4 8];
const XE_HPC_DEPTHS: Choices<u8> = choices![_ 2 4 8];
const REPEATS: Choices<u8> = choices![1 2 3 4 5 6 7 8];
const INTEGER_PRECISIONS: Choices<DataType> = choices![Ub U4 U2 _ _ _ _ _ _ _ _ _ _ _ _ _ B S4 S2];
const FLOAT_PRECISIONS: Choices<DataType> =
    choices![Bf8 _ E2m1 _ Hf _ _ _ _ _ _ _ Df _ _ _ Hf8 _ _ _ Bf _ _ _ Tf32];
const SCALE_TYPES: Choices<DataType> = choices![_ _ _ Ub];
const BLOCK_SCALED_SHAPE: Function = Function::Systolic {
    depth: 8,
    repeat: 8,
};

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn systolic(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let format = &P::LAYOUT.ternary;
        let is_block_scaled = found.opcode == Opcode::Bdpas;
        if is_block_scaled {
            found.function = BLOCK_SCALED_SHAPE;
        } else {
            found.function = self.systolic_shape(wanted);
        }
        if self.platform == Platform::Xe3p {
            self.option(Options::Fwd, SYSTOLIC.forward, wanted, found);
        } else {
            self.fixed(P::LAYOUT.header.condition, 0);
            self.fixed(P::LAYOUT.header.saturate, 0);
            self.fixed(format.sources[0].is_immediate, 0);
            self.fixed(format.sources[2].is_immediate, 0);
        }
        self.part = Part::Destination;
        found.destination = self.accumulated(&format.destination, &wanted.destination);
        self.part = Part::Source(0);
        found.sources[0] = self.accumulated(&format.sources[0], &wanted.sources[0]);
        let is_float = found.destination.data_type.is_some_and(DataType::is_float);
        let precisions = if is_float {
            FLOAT_PRECISIONS
        } else {
            INTEGER_PRECISIONS
        };
        self.factor(1, precisions, wanted, found);
        self.factor(2, precisions, wanted, found);
        if is_block_scaled {
            self.scale(3, wanted, found);
            self.scale(4, wanted, found);
        }
    }

    #[inline(always)]
    fn systolic_shape(&mut self, wanted: &Instruction) -> Function {
        let mut wanted_depth = 8;
        let mut wanted_repeat = 8;
        if let Function::Systolic { depth, repeat } = wanted.function {
            wanted_depth = depth;
            wanted_repeat = repeat;
        }
        let depths = match self.platform {
            Platform::XeHpc => XE_HPC_DEPTHS,
            _ => DEPTHS,
        };
        Function::Systolic {
            depth: self.choice("depth", SYSTOLIC.depth, depths, wanted_depth),
            repeat: self.choice("repeat count", SYSTOLIC.repeat, REPEATS, wanted_repeat),
        }
    }

    /// Transfers the destination, or the source that the products are added to.
    #[inline(always)]
    fn accumulated(&mut self, fields: &OperandFields, wanted: &Operand) -> Operand {
        let types = P::LAYOUT.ternary_types;
        let data_type = self.data_type(fields.data_type, types, wanted.data_type);
        let register = self.general_or_null(fields, wanted);
        let element = self.element(fields.offset, register, data_type, wanted.element());
        Operand {
            data_type: Some(data_type),
            ..Operand::bare(Place::Direct { register, element })
        }
    }

    #[inline(always)]
    fn factor(
        &mut self,
        source: usize,
        precisions: Choices<DataType>,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(source as u8);
        let wanted = &wanted.sources[source];
        let fields = &P::LAYOUT.ternary.sources[source];
        let field = SYSTOLIC.precisions[source - 1];
        let data_type = self.data_type(field, precisions, wanted.data_type);
        let register = self.register(fields, wanted);
        let mut element = 0;
        if found.opcode != Opcode::Bdpas {
            element = self.element(fields.offset, register, data_type, wanted.element());
        }
        found.sources[source] = Operand {
            data_type: Some(data_type),
            ..Operand::bare(Place::Direct { register, element })
        };
        self.ensure_general(found.sources[source].place);
    }

    #[inline(always)]
    fn scale(&mut self, source: usize, wanted: &Instruction, found: &mut Instruction) {
        self.part = Part::Source(source as u8);
        let wanted = &wanted.sources[source];
        let fields = &SYSTOLIC.scales[source - 3];
        let data_type = self.data_type(SYSTOLIC.scale_type, SCALE_TYPES, wanted.data_type);
        let mut register = wanted.register().unwrap_or(Register::NULL);
        let is_general = register.file == RegisterFile::General;
        if self.flag("register", fields.is_general, is_general) {
            let number = self.scattered("register", fields.number, register.number.into());
            register = Register::general(number as u16);
        } else {
            register = Register::NULL;
        }
        let element = self.number("byte offset", fields.offset, wanted.element().into()) as u8;
        found.sources[source] = Operand {
            data_type: Some(data_type),
            ..Operand::bare(Place::Direct { register, element })
        };
    }
}
