//! Three sources on Gen8 and Gen9, where a register is a series of four-component vectors.
//!
//! The text has regions in place of swizzles, so it can state only whole vectors and scalars.

use super::header::LANES;
use crate::encoding::codec::{Choices, Codec, Pass};
use crate::encoding::layout::{ALIGN16, choices};
use crate::error::Part;
use crate::opcode::Supports;
use crate::{DataType, Instruction, Operand, Place, Platform, PredicateMode, Region};

const ALL_COMPONENTS: u32 = 0b1111;
const IN_ORDER: u32 = 0b11_10_01_00;
/// The swizzles that repeat the first or the second double of a vector.
const ONE_DOUBLE: [u32; 2] = [0b01_00_01_00, 0b11_10_11_10];
const MIXED_FLOATS: Choices<DataType> = {
    use DataType::{F, Hf};
    choices![F Hf]
};

/// Returns the elements of a vector. A double takes two components.
fn elements_per_vector(data_type: DataType) -> u8 {
    if data_type == DataType::Df { 2 } else { 4 }
}

/// Returns the components that one element of a vector takes.
fn components_of(element: u8, data_type: DataType) -> u32 {
    if data_type == DataType::Df {
        0b11 << (2 * element)
    } else {
        1 << element
    }
}

impl<P: Pass> Codec<'_, P> {
    pub fn align16_ternary(
        &mut self,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.required("mode", P::LAYOUT.header.align16, 1);
        let mode = found.predicate.map(|predicate| predicate.mode);
        if !matches!(
            mode,
            None | Some(PredicateMode::PerLane | PredicateMode::Any4 | PredicateMode::All4)
        ) {
            self.fail("predicate", || "a plain one, any4h or all4h".into());
        }
        self.condition(supports, wanted, found);
        self.align16_destination(supports, wanted, found);
        for source in 0..3 {
            self.align16_source(source, supports, wanted, found);
        }
    }

    /// One lane is stored as a whole vector of which one element is enabled.
    fn align16_destination(
        &mut self,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Destination;
        let fields = &P::LAYOUT.ternary.destination;
        let operand = &wanted.destination;
        let types = P::LAYOUT.ternary_types;
        let data_type = self.data_type(fields.data_type, types, operand.data_type);
        let vector = elements_per_vector(data_type);
        let is_scalar = wanted.lanes == 1 && !found.is_macro();
        let lanes = if is_scalar { vector } else { wanted.lanes };
        found.lanes = self.choice("number of lanes", P::LAYOUT.header.lanes, LANES, lanes);
        found.destination.data_type = Some(data_type);
        found.destination.modifier = self.saturation(supports, operand);
        if found.is_macro() {
            found.destination.place = self.extended(fields, operand);
            return;
        }
        let mut components = ALL_COMPONENTS;
        let mut start = operand.element();
        if is_scalar {
            components = components_of(start % vector, data_type);
            start -= start % vector;
        }
        let components = self.number("lanes", ALIGN16.enabled_components, components);
        let register = self.register(fields, operand);
        let mut element = self.element(fields.offset, register, data_type, start);
        let enabled = (0..vector).find(|&element| components_of(element, data_type) == components);
        match enabled {
            Some(enabled) if found.lanes == vector && element.is_multiple_of(vector) => {
                found.lanes = 1;
                element += enabled;
            }
            None if components == ALL_COMPONENTS && found.lanes > 1 => {}
            _ => self.fail("set of components", || "all or one".into()),
        }
        found.destination.place = Place::Direct { register, element };
        found.destination.region = Region::Stride(1);
    }

    fn align16_source(
        &mut self,
        source: usize,
        supports: Supports,
        wanted: &Instruction,
        found: &mut Instruction,
    ) {
        self.part = Part::Source(source as u8);
        let fields = &P::LAYOUT.ternary.sources[source];
        let operand = &wanted.sources[source];
        let data_type = match found.sources[0].data_type {
            None => self.data_type(fields.data_type, P::LAYOUT.ternary_types, operand.data_type),
            Some(DataType::F | DataType::Hf) if self.platform == Platform::Gen9 => {
                self.data_type(fields.data_type, MIXED_FLOATS, operand.data_type)
            }
            Some(shared) => shared,
        };
        let mut result = Operand::ABSENT;
        result.data_type = Some(data_type);
        result.modifier = self.modifier(fields.modifier, supports, operand);
        if found.is_macro() {
            result.place = self.extended(fields, operand);
            found.sources[source] = result;
            return;
        }
        let swizzle = ALIGN16.swizzles[source];
        let wants_scalar = operand.region.even_stride(wanted.lanes) == Some(0);
        let mut start = operand.element();
        let mut second_double = 0;
        let is_scalar = if data_type == DataType::Df {
            let mut code = IN_ORDER;
            if wants_scalar {
                code = ONE_DOUBLE[usize::from(start % 2)];
                start -= start % 2;
            }
            self.required("swizzle", fields.is_scalar, 0);
            let code = self.number("swizzle", swizzle, code);
            second_double = u8::from(code == ONE_DOUBLE[1]);
            if code != IN_ORDER && !ONE_DOUBLE.contains(&code) {
                self.fail("swizzle", Default::default);
            }
            code != IN_ORDER
        } else {
            let is_scalar = self.flag("region", fields.is_scalar, wants_scalar);
            if is_scalar {
                self.fixed(swizzle, IN_ORDER);
            } else {
                self.required("swizzle", swizzle, IN_ORDER);
            }
            is_scalar
        };
        let register = self.register(fields, operand);
        let element = self.element(fields.offset, register, data_type, start);
        if is_scalar && data_type == DataType::Df && !element.is_multiple_of(2) {
            self.fail("byte offset", Default::default);
        }
        let element = element + second_double;
        result.place = Place::Direct { register, element };
        let stride = u8::from(!is_scalar);
        result.region = match source {
            2 => Region::Stride(stride),
            _ => Region::Strides {
                vertical: 2 * stride,
                horizontal: stride,
            },
        };
        found.sources[source] = result;
    }
}
