//! The forms that compute with one, two or three sources, and those that wait.

use crate::encoding::codec::{Choices, Codec, Pass};
use crate::encoding::layout::{Arithmetic, IMMEDIATE, OperandFields, XE_FUNCTIONS, choices};
use crate::error::Part;
use crate::opcode::Supports;
use crate::{
    Condition, DataType, Function, Instruction, Opcode, Operand, Place, Platform, Region, Register,
    SyncFunction,
};

const SHORT_STRIDES: Choices<u8> = choices![1 2];

const SHORT_CONDITIONS: Choices<Condition> = {
    use Condition::*;
    choices![_ Equal Greater Less]
};

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn unary(
        &mut self,
        format: &Arithmetic,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(0);
        let is_immediate = wanted.sources[0].is_immediate();
        let field = format.with_register.source0.is_immediate;
        let mut covers_condition = false;
        if self.flag("immediate", field, is_immediate) {
            let operands = &format.with_immediate;
            let data_type = self.immediate(&operands.source0, 0, wanted, found);
            covers_condition = P::LAYOUT.is_xe && data_type.bits() == 64;
            self.destination(&operands.destination, supports, wanted, found);
        } else {
            let operands = &format.with_register;
            self.destination(&operands.destination, supports, wanted, found);
            self.source(&operands.source0, 0, supports, wanted, found);
        }
        if found.opcode != Opcode::Math && !covers_condition {
            self.condition(supports, wanted, found);
        }
    }

    #[inline(always)]
    fn binary(
        &mut self,
        format: &Arithmetic,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(0);
        self.required("immediate", format.with_register.source0.is_immediate, 0);
        self.part = Part::Source(1);
        let is_immediate = wanted.sources[1].is_immediate();
        let field = format.with_register.source1.is_immediate;
        if self.flag("immediate", field, is_immediate) {
            let operands = &format.with_immediate;
            self.immediate(&operands.source1, 1, wanted, found);
            self.destination(&operands.destination, supports, wanted, found);
            self.source(&operands.source0, 0, supports, wanted, found);
        } else {
            let operands = &format.with_register;
            self.destination(&operands.destination, supports, wanted, found);
            self.source(&operands.source0, 0, supports, wanted, found);
            self.source(&operands.source1, 1, supports, wanted, found);
        }
    }

    #[inline(always)]
    pub fn binary_with_function(
        &mut self,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        match found.opcode {
            Opcode::Shfl | Opcode::Lfsr => self.bit_function(wanted, found),
            _ => self.condition(supports, wanted, found),
        }
        self.binary(&P::LAYOUT.binary, supports, wanted, found);
    }

    #[inline(always)]
    pub fn math(&mut self, supports: Supports, wanted: &Instruction, found: &mut Instruction) {
        let function = self.math_function(wanted);
        found.function = Function::Math(function);
        if function.is_macro() {
            found.condition = Some(Condition::EarlyOut);
        }
        if P::LAYOUT.header.align16.exists() {
            self.required("mode", P::LAYOUT.header.align16, function.is_macro().into());
        }
        if function.is_binary() {
            self.binary(&P::LAYOUT.binary_math, supports, wanted, found);
        } else {
            self.unary(&P::LAYOUT.unary_math, supports, wanted, found);
        }
        self.ensure_math_operand(Part::Destination, &found.destination);
        self.ensure_math_operand(Part::Source(0), &found.sources[0]);
        self.ensure_math_operand(Part::Source(1), &found.sources[1]);
    }

    fn ensure_math_operand(&mut self, part: Part, operand: &Operand) {
        self.part = part;
        if matches!(operand.place, Place::Indirect { .. }) && self.platform != Platform::XeHpg {
            self.fail("indirect address", || "none in this instruction".into());
        }
        let is_integer = operand.data_type.is_some_and(|found| !found.is_float());
        if is_integer && self.platform == Platform::Xe3p {
            self.fail("type", || "a floating-point one".into());
        }
    }

    #[inline(always)]
    fn destination(
        &mut self,
        fields: &OperandFields,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Destination;
        let wanted = &wanted.destination;
        let types = P::LAYOUT.register_types;
        let data_type = self.data_type(fields.data_type, types, wanted.data_type);
        let modifier = self.saturation(supports, wanted);
        let mut region = Region::Implied;
        let place = if found.is_macro() {
            if !P::LAYOUT.header.align16.exists() {
                self.fixed(fields.horizontal, 1);
            }
            self.extended(fields, wanted)
        } else {
            self.required("mode", P::LAYOUT.header.align16, 0);
            region = Region::Stride(self.horizontal_stride(fields, wanted.region));
            self.addressed(fields, data_type, wanted)
        };
        if !P::LAYOUT.is_xe && found.opcode == Opcode::Math {
            self.ensure_general(place);
        }
        found.destination = Operand {
            place,
            region,
            data_type: Some(data_type),
            modifier,
        };
    }

    #[inline(always)]
    fn source(
        &mut self,
        fields: &OperandFields,
        source: usize,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(source as u8);
        let wanted = &wanted.sources[source];
        let types = P::LAYOUT.register_types;
        let data_type = self.data_type(fields.data_type, types, wanted.data_type);
        let modifier = self.modifier(fields.modifier, supports, wanted);
        let place = if found.is_macro() {
            self.extended(fields, wanted)
        } else if fields.is_scalar.exists() && found.opcode == Opcode::Shfl {
            let fields = OperandFields {
                offset: XE_FUNCTIONS.shuffle_source1_offset,
                ..*fields
            };
            self.addressed(&fields, data_type, wanted)
        } else {
            self.addressed(fields, data_type, wanted)
        };
        let is_second = source == 1 && found.opcode != Opcode::Movi;
        if !P::LAYOUT.is_xe && (is_second || found.opcode == Opcode::Math) {
            self.ensure_general(place);
        }
        let region = if fields.is_scalar.exists() {
            Region::one_per_row(self.matched_stride(fields, data_type, wanted.region, found))
        } else if !P::LAYOUT.is_xe && found.is_macro() {
            self.old_macro_region(fields, data_type, found.lanes);
            Region::Implied
        } else {
            self.rows(fields, wanted.region)
        };
        found.sources[source] = Operand {
            place,
            region,
            data_type: Some(data_type),
            modifier,
        };
    }

    fn old_macro_region(&mut self, fields: &OperandFields, data_type: DataType, lanes: u8) {
        if P::LAYOUT.header.align16.exists() {
            let components = if data_type == DataType::Df { 2 } else { 4 };
            self.fixed_choice(fields.vertical, P::LAYOUT.vertical_strides, components);
        } else if lanes == 1 {
            self.implied_rows(fields, Region::SCALAR);
        } else {
            self.implied_rows(fields, Region::PAIRS);
        }
    }

    #[inline(always)]
    pub fn ternary(&mut self, supports: Supports, wanted: &Instruction, found: &mut Instruction) {
        let format = &P::LAYOUT.ternary;
        match found.opcode {
            Opcode::Bfn => {
                found.function = self.truth_table(wanted);
                let field = XE_FUNCTIONS.short_condition;
                found.condition =
                    self.optional("condition", field, SHORT_CONDITIONS, wanted.condition);
            }
            Opcode::Dnscl => found.function = self.downscale(wanted),
            _ => self.condition(supports, wanted, found),
        }
        self.ternary_destination(&format.destination, supports, wanted, found);
        self.ternary_source(&format.sources[0], 0, supports, wanted, found);
        self.ternary_source(&format.sources[1], 1, supports, wanted, found);
        self.ternary_source(&format.sources[2], 2, supports, wanted, found);
    }

    #[inline(always)]
    fn ternary_destination(
        &mut self,
        fields: &OperandFields,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Destination;
        let wanted = &wanted.destination;
        let types = P::LAYOUT.ternary_types;
        let data_type = self.data_type(fields.data_type, types, wanted.data_type);
        let mut region = Region::Implied;
        let place = if found.is_macro() {
            self.fixed(fields.horizontal, 0);
            self.extended(fields, wanted)
        } else {
            let stride = wanted.region.horizontal();
            region =
                Region::Stride(self.choice("stride", fields.horizontal, SHORT_STRIDES, stride));
            if self.platform == Platform::XeLp {
                let fields = OperandFields {
                    offset: XE_FUNCTIONS.xe_lp_ternary_offset,
                    ..*fields
                };
                self.direct(&fields, data_type, wanted)
            } else {
                self.direct(fields, data_type, wanted)
            }
        };
        found.destination = Operand {
            place,
            region,
            data_type: Some(data_type),
            modifier: self.saturation(supports, wanted),
        };
    }

    #[inline(always)]
    fn ternary_source(
        &mut self,
        fields: &OperandFields,
        source: usize,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(source as u8);
        let wanted = &wanted.sources[source];
        let types = P::LAYOUT.ternary_types;
        let data_type = self.data_type(fields.data_type, types, wanted.data_type);
        let mut operand = Operand::ABSENT;
        operand.data_type = Some(data_type);
        if self.flag("immediate", fields.is_immediate, wanted.is_immediate()) {
            if found.is_macro() {
                self.fail("kind", || "a register".into());
            }
            operand.place = self.short_immediate(fields, data_type, wanted);
            found.sources[source] = operand;
            return;
        }
        // The functions of these two take the bits of the modifiers.
        if !matches!(found.opcode, Opcode::Bfn | Opcode::Dnscl) {
            operand.modifier = self.modifier(fields.modifier, supports, wanted);
        }
        if found.is_macro() {
            operand.place = self.extended(fields, wanted);
            self.fixed(
                fields.is_scalar,
                (fields.is_scalar.exists() && found.lanes == 1).into(),
            );
            if fields.vertical.exists() {
                self.fixed_choice(fields.vertical, P::LAYOUT.ternary_vertical_strides, 4);
            }
            self.fixed(fields.horizontal, fields.horizontal.exists().into());
        } else {
            operand.place = self.direct(fields, data_type, wanted);
            operand.region = self.ternary_region(fields, data_type, wanted.region, found);
        }
        found.sources[source] = operand;
    }

    #[inline(always)]
    fn ternary_region(
        &mut self,
        fields: &OperandFields,
        data_type: DataType,
        wanted: Region,
        found: &Instruction,
    ) -> Region {
        if fields.is_scalar.exists() {
            let stride = self.matched_stride(fields, data_type, wanted, found);
            if stride > 4 {
                self.fail("region", || "a stride of at most 4".into());
            }
            let has_rows = stride > 1;
            return Region::Strides {
                vertical: if has_rows { 2 * stride } else { stride },
                horizontal: if has_rows { stride } else { 0 },
            };
        }
        let horizontal = self.horizontal_stride(fields, wanted);
        if !fields.vertical.exists() {
            return Region::Stride(horizontal);
        }
        let strides = P::LAYOUT.ternary_vertical_strides;
        Region::Strides {
            vertical: self.choice(
                "vertical stride",
                fields.vertical,
                strides,
                wanted.vertical(),
            ),
            horizontal,
        }
    }

    #[inline(always)]
    pub fn sync(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let operands = &P::LAYOUT.unary.with_register;
        let fields = &operands.source0;
        let function = self.sync_function(wanted);
        found.function = Function::Sync(function);
        self.fixed(operands.destination.horizontal, 1);
        self.part = Part::Source(0);
        let operand = &wanted.sources[0];
        if self.flag("immediate", fields.is_immediate, operand.is_immediate()) {
            let names_barrier =
                function == SyncFunction::Barrier && self.platform >= Platform::XeHpc;
            if !function.takes_tokens() && !names_barrier {
                self.fail("kind", || "`null`".into());
            }
            self.fixed_choice(fields.data_type, P::LAYOUT.immediate_types, DataType::Ud);
            let bits = self.number("value", IMMEDIATE, operand.immediate_bits());
            found.sources[0] = Operand::bare(Place::Immediate(bits));
            return;
        }
        let register = self.register(&XE_FUNCTIONS.sync_register, operand);
        let mut element = 0;
        if register == Register::NULL {
            self.fixed(fields.data_type, 0);
            self.fixed(fields.offset, 0);
        } else if self.platform >= Platform::XeHpc {
            let types = P::LAYOUT.register_types;
            let data_type = self.data_type(fields.data_type, types, operand.data_type);
            element = self.element(fields.offset, register, data_type, operand.element());
            found.sources[0].data_type = Some(data_type);
        } else {
            self.fail("register", || "`null`".into());
        }
        self.fixed(fields.is_general, 0);
        found.sources[0].place = Place::Direct { register, element };
    }

    /// Transfers `wait`, whose bits name its one operand as the destination too.
    pub fn wait(&mut self, wanted: &Instruction, found: &mut Instruction) {
        let operands = &P::LAYOUT.unary.with_register;
        self.source(&operands.source0, 0, Supports::empty(), wanted, found);
        self.implied_destination(&operands.destination, &found.sources[0]);
    }
}
