//! Makes sure that encoding drops no part of an instruction.

use crate::error::{EncodeError, Part};
use crate::{Instruction, Operand, Region};
use alloc::format;

impl Instruction {
    /// Compares it with what its bits decode to, so that no part of it is dropped in silence.
    pub(super) fn ensure_nothing_lost(&self, found: &Self) -> Result<(), EncodeError> {
        self.ensure_operand_kept(Part::Destination, &self.destination, &found.destination)?;
        for (number, wanted) in self.sources.iter().enumerate() {
            self.ensure_operand_kept(Part::Source(number as u8), wanted, &found.sources[number])?;
        }
        if let Some((name, _)) = (self.options - found.options).iter_names().next() {
            return Err(EncodeError {
                part: Part::Options,
                message: format!("`{}` cannot have `{name}` here", self.opcode),
            });
        }
        let lost = if self.function != found.function {
            "function"
        } else if self.lanes != found.lanes || self.first_channel != found.first_channel {
            "lanes"
        } else if self.ignores_mask && !found.ignores_mask {
            "`(W)`"
        } else if self.predicate != found.predicate {
            "predicate"
        } else if self.condition.is_some() && self.condition != found.condition {
            "condition"
        } else if self.distance != found.distance || self.token != found.token {
            "wait"
        } else if self.upper_half != found.upper_half {
            "long immediate"
        } else {
            return Ok(());
        };
        Err(EncodeError::new(Part::Whole, lost, "none here"))
    }

    fn ensure_operand_kept(
        &self,
        part: Part,
        wanted: &Operand,
        found: &Operand,
    ) -> Result<(), EncodeError> {
        // Where the operation implies a region or a type, the text may state one all the same.
        let stride = found.region.even_stride(self.lanes);
        let keeps_region = wanted.region == found.region
            || found.region == Region::Implied
            || stride.is_some() && stride == wanted.region.even_stride(self.lanes);
        let keeps_type = found.data_type.is_none() || wanted.data_type == found.data_type;
        let message = if wanted.is_present() && !found.is_present() {
            format!("`{}` does not take this operand", self.opcode)
        } else if wanted.place != found.place {
            format!("{part} of `{}` cannot be of this kind", self.opcode)
        } else if wanted.modifier != found.modifier {
            format!("{part} of `{}` cannot have a modifier", self.opcode)
        } else if !keeps_region {
            return Err(EncodeError::new(part, "region", found.region));
        } else if let Some(data_type) = found.data_type.filter(|_| !keeps_type) {
            return Err(EncodeError::new(part, "type", data_type));
        } else {
            return Ok(());
        };
        Err(EncodeError { part, message })
    }
}
