//! The parts that operands are made of.

use crate::encoding::codec::{Choices, Codec, Pass};
use crate::encoding::field::Field;
use crate::encoding::layout::{
    ADDRESS_PER_ROW, IMMEDIATE, IMMEDIATE_WORDS, OperandFields, SECOND_IMMEDIATE, choices,
};
use crate::opcode::Supports;
use crate::{
    DataType, Form, Instruction, Modifier, Operand, Place, Region, Register, RegisterFile,
};
use alloc::format;

pub const HORIZONTAL_STRIDES: Choices<u8> = choices![0 1 2 4];
const WIDTHS: Choices<u8> = choices![1 2 4 8 16];
const NO_ACCUMULATOR: u32 = 8;

const MODIFIERS: Choices<Modifier> = {
    use Modifier::*;
    choices![Plain Absolute Negated NegatedAbsolute]
};

impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn data_type(
        &mut self,
        field: Field,
        table: Choices<DataType>,
        wanted: Option<DataType>,
    ) -> DataType {
        if P::WRITES && wanted.is_none() {
            self.fail("type", || "one, such as `:ud`".into());
        }
        let found = self.choice("type", field, table, wanted.unwrap_or(DataType::Ud));
        let platform = self.platform;
        if !found.exists_on(platform) {
            self.fail("type", || format!("one that {platform} has"));
        }
        found
    }

    /// Transfers a register's type, which the text leaves out while it is the usual one.
    #[inline(always)]
    pub fn unusual_type(
        &mut self,
        fields: &OperandFields,
        usual: DataType,
        wanted: &Operand,
    ) -> Option<DataType> {
        let wanted = wanted.data_type.or(Some(usual));
        let found = self.data_type(fields.data_type, P::LAYOUT.register_types, wanted);
        (found != usual).then_some(found)
    }

    #[inline(always)]
    pub fn register(&mut self, fields: &OperandFields, wanted: &Operand) -> Register {
        let platform = self.platform;
        let register = wanted.register();
        if P::WRITES && register.is_none() {
            self.fail("kind", || "a register".into());
        }
        let register = register.unwrap_or(Register::NULL);
        let code = if P::WRITES {
            register.code(platform)
        } else {
            Some(0)
        };
        let is_general = register.file == RegisterFile::General;
        if P::WRITES && !fields.is_general.holds(is_general.into()) {
            self.fail("register", || "a general register".into());
        }
        let is_general = self.flag("register", fields.is_general, is_general);
        let stored = self.number("register number", fields.number, code.unwrap_or(0));
        if is_general {
            return Register::general(stored as u16);
        }
        let found = code.and(Register::special(platform, stored));
        if found.is_none() {
            self.fail("register", || format!("one that {platform} has"));
        }
        found.unwrap_or(Register::NULL)
    }

    #[inline(always)]
    pub fn direct(&mut self, fields: &OperandFields, unit: DataType, wanted: &Operand) -> Place {
        let register = self.register(fields, wanted);
        let element = self.element(fields.offset, register, unit, wanted.element());
        Place::Direct { register, element }
    }

    /// Transfers an offset in bytes, which the text counts in elements.
    #[inline(always)]
    pub fn element(&mut self, field: Field, register: Register, unit: DataType, wanted: u8) -> u8 {
        let shift = register.file.element_bits(self.platform, unit).ilog2();
        let wanted_bytes = (u32::from(wanted) << shift) / 8;
        let bytes = self.number("byte offset", field, wanted_bytes);
        let element = (bytes * 8) >> shift;
        self.expect(field, (element << shift) / 8);
        element as u8
    }

    #[inline(always)]
    pub fn extended(&mut self, fields: &OperandFields, wanted: &Operand) -> Place {
        let register = self.register(fields, wanted);
        let code = match wanted.place {
            Place::Extended { accumulator, .. } => accumulator.map_or(NO_ACCUMULATOR, u32::from),
            _ => u32::MAX,
        };
        let describe = || "`.mme0` to `.mme7`, or `.nomme`".into();
        if P::WRITES && code > NO_ACCUMULATOR {
            self.fail("accumulator", describe);
        }
        let code = self.number("accumulator", fields.accumulator, code);
        if code > NO_ACCUMULATOR {
            self.fail("accumulator", describe);
        }
        Place::Extended {
            register,
            accumulator: (code < NO_ACCUMULATOR).then_some(code as u8),
        }
    }

    /// Transfers a register that is named directly or through the address register.
    #[inline(always)]
    pub fn addressed(&mut self, fields: &OperandFields, unit: DataType, wanted: &Operand) -> Place {
        let is_indirect = matches!(wanted.place, Place::Indirect { .. });
        if !self.flag("indirect address", fields.is_indirect, is_indirect) {
            return self.direct(fields, unit, wanted);
        }
        if !P::LAYOUT.is_xe {
            self.fixed(fields.is_general, 1);
        }
        let mut wanted_word = 0;
        let mut wanted_offset = 0;
        if let Place::Indirect { word, offset } = wanted.place {
            wanted_word = word.into();
            wanted_offset = offset.into();
        }
        Place::Indirect {
            word: self.number("address word", fields.address_word, wanted_word) as u8,
            offset: self.signed("address offset", fields.address_offset, wanted_offset) as i16,
        }
    }

    /// Refuses a special register.
    #[inline(always)]
    pub fn ensure_general(&mut self, place: Place) {
        let register = Operand::bare(place).register();
        if register.is_some_and(|register| register.file != RegisterFile::General) {
            self.fail("register", || "a general register".into());
        }
    }

    #[inline(always)]
    pub fn modifier(&mut self, field: Field, supports: Supports, wanted: &Operand) -> Modifier {
        if supports.contains(Supports::MODIFIERS) {
            return self.choice("modifier", field, MODIFIERS, wanted.modifier);
        }
        self.fixed(field, 0);
        Modifier::Plain
    }

    #[inline(always)]
    pub fn saturation(&mut self, supports: Supports, wanted: &Operand) -> Modifier {
        let field = P::LAYOUT.header.saturate;
        if !supports.contains(Supports::SATURATE) {
            self.fixed(field, 0);
        } else if self.flag("saturation", field, wanted.modifier == Modifier::Saturated) {
            return Modifier::Saturated;
        }
        Modifier::Plain
    }

    /// Transfers a region of the forms with one or two sources.
    #[inline(always)]
    pub fn rows(&mut self, fields: &OperandFields, wanted: Region) -> Region {
        let vertical = match wanted {
            Region::AddressedRows { .. } => ADDRESS_PER_ROW,
            _ => wanted.vertical(),
        };
        let strides = P::LAYOUT.vertical_strides;
        if P::WRITES && !strides.contains(&Some(vertical)) {
            self.fail("vertical stride", || "one of 0, 1, 2, 4, 8, 16, 32".into());
        }
        let vertical = self.choice("vertical stride", fields.vertical, strides, vertical);
        let width = self.choice("width", fields.width, WIDTHS, wanted.width());
        let horizontal = self.horizontal_stride(fields, wanted);
        if vertical == ADDRESS_PER_ROW {
            return Region::AddressedRows { width, horizontal };
        }
        Region::Rows {
            vertical,
            width,
            horizontal,
        }
    }

    #[inline(always)]
    pub fn horizontal_stride(&mut self, fields: &OperandFields, wanted: Region) -> u8 {
        let wanted = wanted.horizontal();
        self.choice("stride", fields.horizontal, HORIZONTAL_STRIDES, wanted)
    }

    /// Transfers a region that the text does not state.
    #[inline(always)]
    pub fn implied_rows(&mut self, fields: &OperandFields, region: Region) {
        let strides = P::LAYOUT.vertical_strides;
        self.fixed_choice(fields.vertical, strides, region.vertical());
        self.fixed_choice(fields.width, WIDTHS, region.width());
        self.fixed_choice(fields.horizontal, HORIZONTAL_STRIDES, region.horizontal());
    }

    /// Transfers the stride of Xe3p's source 1: none, or as many bytes as the destination's.
    #[inline(always)]
    pub fn matched_stride(
        &mut self,
        fields: &OperandFields,
        data_type: DataType,
        wanted: Region,
        found: &Instruction,
    ) -> u8 {
        let is_scalar = wanted.even_stride(found.lanes) == Some(0);
        if self.flag("region", fields.is_scalar, is_scalar) {
            return 0;
        }
        let destination = &found.destination;
        let elements = match destination.region {
            Region::Implied => 1,
            region => u32::from(region.horizontal()),
        };
        let bits = elements * destination.data_type.map_or(0, DataType::bits);
        let stride = bits >> data_type.bits().ilog2();
        if stride == 0 || stride > 16 {
            self.fail("region", || {
                "a scalar, or as many bytes from lane to lane as the destination has".into()
            });
        }
        stride as u8
    }

    /// Transfers an immediate among three sources, which has 16 bits whatever its type.
    #[inline(always)]
    pub fn short_immediate(
        &mut self,
        fields: &OperandFields,
        data_type: DataType,
        wanted: &Operand,
    ) -> Place {
        let field = fields.short_immediate;
        let wanted = wanted.immediate_bits();
        if data_type == DataType::D {
            let value = self.signed("value", field, wanted.cast_signed());
            return Place::Immediate(value.cast_unsigned());
        }
        if data_type.bits() != 16 && data_type != DataType::Ud {
            self.fail("type", || "16 bits for an immediate here".into());
        }
        Place::Immediate(self.number("value", field, wanted))
    }

    /// Transfers a source of the forms with one or two, once it is known to be an immediate.
    #[inline(always)]
    pub fn immediate(
        &mut self,
        fields: &OperandFields,
        source: usize,
        wanted: &Instruction,
        found: &mut Instruction,
    ) -> DataType {
        let operand = &wanted.sources[source];
        let types = P::LAYOUT.immediate_types;
        let data_type = self.data_type(fields.data_type, types, operand.data_type);
        if !P::LAYOUT.is_xe {
            self.fixed(fields.is_general, 1);
        }
        let wanted_bits = operand.immediate_bits();
        let bits = match data_type.bits() {
            16 => {
                let bits = self.number("value", IMMEDIATE_WORDS[0], wanted_bits);
                self.fixed(IMMEDIATE_WORDS[1], bits);
                bits
            }
            64 if source == 0 && found.opcode.form() == Form::Unary => {
                let [lower, upper] = if P::LAYOUT.is_xe {
                    [IMMEDIATE, SECOND_IMMEDIATE]
                } else {
                    [SECOND_IMMEDIATE, IMMEDIATE]
                };
                found.upper_half = self.number("value", upper, wanted.upper_half);
                self.number("value", lower, wanted_bits)
            }
            64 => {
                self.fail("type", || "at most 32 bits in this place".into());
                0
            }
            _ => self.number("value", IMMEDIATE, wanted_bits),
        };
        found.sources[source] = Operand {
            data_type: Some(data_type),
            ..Operand::bare(Place::Immediate(bits))
        };
        data_type
    }
}
