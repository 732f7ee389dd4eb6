//! The instructions that change where the thread or its lanes go.

use crate::encoding::codec::{Codec, Pass, code_of};
use crate::encoding::field::Field;
use crate::encoding::layout::{IMMEDIATE, OperandFields, SECOND_IMMEDIATE};
use crate::error::Part;
use crate::opcode::{Operation, Supports};
use crate::{
    DataType, FULL_BYTES, Form, Function, Instruction, Opcode, Operand, Place, Platform, Region,
    Register, RegisterFile,
};

const NULL: Operand = whole(Register::NULL, DataType::Ud);
const INSTRUCTION_POINTER: Register = Register::first_of(RegisterFile::InstructionPointer);

const fn whole(register: Register, data_type: DataType) -> Operand {
    Operand {
        data_type: Some(data_type),
        ..Operand::bare(Place::Direct {
            register,
            element: 0,
        })
    }
}

fn is_target(operand: &Operand) -> bool {
    matches!(operand.place, Place::Target(_))
}

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn branch(&mut self, operation: Operation, wanted: &Instruction, found: &mut Instruction) {
        let fields = &P::LAYOUT.branch;
        self.branch_hint(operation, wanted, found);
        if operation.form == Form::Call {
            self.part = Part::Destination;
            let place = self.direct(&fields.destination, DataType::D, &wanted.destination);
            found.destination = Operand::bare(place);
        }
        self.part = Part::Source(0);
        let source = &wanted.sources[0];
        let has_target = self.flag("label", fields.source0.is_immediate, is_target(source));
        self.ensure_kind_of_target(operation, has_target);
        if !has_target {
            found.sources[0] = Operand::bare(self.direct(&fields.source0, DataType::D, source));
            if found.opcode == Opcode::Brc {
                self.ensure_general(found.sources[0].place);
            }
            return;
        }
        found.sources[0] = self.target(IMMEDIATE, 0, source);
        if operation.form == Form::TwoTargets {
            self.part = Part::Source(1);
            self.fixed(fields.source1.is_immediate, 1);
            found.sources[1] = self.target(SECOND_IMMEDIATE, 0, &wanted.sources[1]);
        }
    }

    #[inline(always)]
    fn branch_hint(&mut self, operation: Operation, wanted: &Instruction, found: &mut Instruction) {
        let field = P::LAYOUT.header.branch_hint;
        let is_supported = operation.supports.contains(Supports::BRANCH_HINT);
        if is_supported && self.flag("function", field, wanted.function == Function::Branch) {
            found.function = Function::Branch;
        }
    }

    #[inline(always)]
    fn ensure_kind_of_target(&mut self, operation: Operation, has_target: bool) {
        let needs_target = matches!(operation.form, Form::OneTarget | Form::TwoTargets)
            && operation.opcode != Opcode::Brc;
        if needs_target && !has_target {
            self.fail("kind", || "a label".into());
        }
        if operation.form == Form::Return && has_target {
            self.fail("kind", || "a register".into());
        }
    }

    /// Transfers a label. The field counts from `origin` bytes past the instruction's start.
    #[inline(always)]
    fn target(&mut self, field: Field, origin: i32, wanted: &Operand) -> Operand {
        let mut distance = 0;
        if let Place::Target(wanted) = wanted.place {
            distance = wanted.wrapping_sub(origin);
        } else if P::WRITES {
            self.fail("kind", || "a label".into());
        }
        let distance = self.signed("label", field, distance);
        Operand::bare(Place::Target(distance.wrapping_add(origin)))
    }

    /// Transfers a branch before Xe-LP, whose bits spell out operands that its text does not have.
    pub fn old_branch(
        &mut self,
        operation: Operation,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        let fields = &P::LAYOUT.branch;
        self.branch_hint(operation, wanted, found);
        self.part = Part::Destination;
        match operation.opcode {
            Opcode::Call | Opcode::Calla => {
                found.destination = self.old_register(&fields.destination, &wanted.destination);
                self.fixed(fields.destination.horizontal, 1);
                if let Some(region) = self.region_of_call(found) {
                    self.implied_rows(&fields.source0, region);
                }
            }
            Opcode::Jmpi => {
                let pointer = whole(INSTRUCTION_POINTER, DataType::Ud);
                self.implied_destination(&fields.destination, &pointer);
                self.implied_register(&fields.source0, &pointer);
            }
            Opcode::Brc | Opcode::Brd => {
                let pointer = whole(INSTRUCTION_POINTER, DataType::D);
                self.implied_destination(&fields.destination, &pointer);
            }
            _ => self.implied_destination(&fields.destination, &NULL),
        }
        let is_in_source0 = matches!(operation.form, Form::TwoTargets | Form::Return)
            || found.opcode == Opcode::Brd;
        let source_fields = if is_in_source0 {
            &fields.source0
        } else {
            &fields.source1
        };
        self.old_branch_sources(operation, source_fields, wanted, found);
    }

    fn region_of_call(&self, call: &Instruction) -> Option<Region> {
        match (self.platform, call.opcode) {
            (Platform::Gen11, Opcode::Call) => Some(Region::Rows {
                vertical: 2,
                width: 4,
                horizontal: 1,
            }),
            (Platform::Gen9, _) | (Platform::Gen8, Opcode::Calla) => Some(Region::PAIRS),
            _ => None,
        }
    }

    fn old_branch_sources(
        &mut self,
        operation: Operation,
        fields: &OperandFields,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(0);
        let source = &wanted.sources[0];
        // The hardware knows where the labels of structured branches are, whatever this bit says.
        let is_structured = matches!(operation.form, Form::OneTarget | Form::TwoTargets)
            && operation.opcode != Opcode::Brc;
        if is_structured {
            self.fixed(fields.is_immediate, 1);
        }
        let has_target =
            is_structured || self.flag("label", fields.is_immediate, is_target(source));
        self.ensure_kind_of_target(operation, has_target);
        if !has_target {
            found.sources[0] = self.old_register(fields, source);
            if operation.form != Form::Return {
                self.ensure_general(found.sources[0].place);
            }
            let reads_pair = matches!(operation.opcode, Opcode::Ret | Opcode::Brc);
            let region = if reads_pair {
                Region::PAIRS
            } else {
                Region::SCALAR
            };
            self.implied_rows(fields, region);
            return;
        }
        self.fixed(fields.is_general, 1);
        self.fixed_choice(fields.data_type, P::LAYOUT.immediate_types, DataType::D);
        let origin = match operation.opcode {
            Opcode::Jmpi => FULL_BYTES as i32,
            _ => 0,
        };
        found.sources[0] = self.target(IMMEDIATE, origin, source);
        if operation.form == Form::TwoTargets {
            self.part = Part::Source(1);
            found.sources[1] = self.target(SECOND_IMMEDIATE, 0, &wanted.sources[1]);
        }
    }

    fn old_register(&mut self, fields: &OperandFields, wanted: &Operand) -> Operand {
        let data_type = self.unusual_type(fields, DataType::D, wanted);
        let place = self.addressed(fields, data_type.unwrap_or(DataType::D), wanted);
        Operand {
            data_type,
            ..Operand::bare(place)
        }
    }

    /// Transfers a destination that the text does not state.
    pub fn implied_destination(&mut self, fields: &OperandFields, operand: &Operand) {
        self.implied_register(fields, operand);
        self.fixed(fields.horizontal, 1);
    }

    fn implied_register(&mut self, fields: &OperandFields, operand: &Operand) {
        let register = operand.register().unwrap_or(Register::NULL);
        let data_type = operand.data_type.unwrap_or(DataType::Ud);
        let element_bits = register.file.element_bits(self.platform, data_type);
        let type_code = code_of(P::LAYOUT.register_types, data_type);
        self.fixed(
            fields.is_general,
            (register.file == RegisterFile::General).into(),
        );
        self.fixed(fields.number, register.code(self.platform).unwrap_or(0));
        self.fixed(
            fields.offset,
            u32::from(operand.element()) * element_bits / 8,
        );
        self.fixed(fields.data_type, type_code.unwrap_or(0));
    }
}
