//! Reads a number with its type.

use super::cursor::{Cursor, Parsed, failure, parse_unsigned};
use crate::DataType;
use crate::text::float::FloatType;
use alloc::format;

/// The bits of an immediate, and their type.
pub struct Value {
    pub bits: u64,
    pub data_type: DataType,
}

/// A number as it is written, whose meaning depends on the type after it.
struct Literal<'text> {
    is_negative: bool,
    text: &'text str,
    nan_payload: Option<u64>,
}

impl<'text> Cursor<'text> {
    #[inline(always)]
    pub fn data_type(&mut self) -> Parsed<DataType> {
        if !self.eat_mark(b':')? {
            return Err(self.expected("`:` and a type"));
        }
        self.keyword("a type such as `ud` or `f`", DataType::from_name)
    }

    pub fn typed_value(&mut self) -> Parsed<Value> {
        let start = self.position;
        let literal = self.literal()?;
        let data_type = self.data_type()?;
        let bits = literal.bits(data_type).ok_or_else(|| {
            let message = format!("expected a number that `:{data_type}` can hold");
            failure(start, message)
        })?;
        Ok(Value { bits, data_type })
    }

    fn literal(&mut self) -> Parsed<Literal<'text>> {
        let is_negative = self.eat(b'-');
        let start = self.position;
        let mut word = self.word();
        let is_hexadecimal = matches!(word.as_bytes(), [b'0', b'x' | b'X', ..]);
        if self.eat(b'.') {
            word = self.word();
        }
        if !is_hexadecimal && word.ends_with(['e', 'E']) && (self.eat(b'-') || self.eat(b'+')) {
            self.word();
        }
        let text = self.since(start);
        let mut nan_payload = None;
        if text.ends_with("nan") && self.eat(b'(') {
            nan_payload = Some(self.unsigned("the payload of the NaN")?);
            self.expect(b')')?;
        }
        Ok(Literal {
            is_negative,
            text,
            nan_payload,
        })
    }
}

impl Literal<'_> {
    fn is_bit_pattern(&self) -> bool {
        matches!(self.text.as_bytes(), [b'0', b'x' | b'X' | b'b' | b'B', ..])
    }

    fn bits(&self, data_type: DataType) -> Option<u64> {
        if let Some(float) = FloatType::of(data_type).filter(|_| !self.is_bit_pattern()) {
            let sign = if self.is_negative {
                float.sign_bit()
            } else {
                0
            };
            return Some(sign | self.float_magnitude(float)?);
        }
        let magnitude = parse_unsigned(self.text)?;
        let values = 1u128 << data_type.bits();
        let is_signed = data_type.is_signed_integer();
        let fits = if self.is_negative {
            is_signed && magnitude <= values / 2
        } else if is_signed && !self.is_bit_pattern() {
            magnitude < values / 2
        } else {
            magnitude < values
        };
        if !fits {
            return None;
        }
        let bits = if self.is_negative {
            magnitude.wrapping_neg() & (values - 1)
        } else {
            magnitude
        };
        Some(bits as u64)
    }

    fn float_magnitude(&self, float: FloatType) -> Option<u64> {
        let infinity = float.to_bits(f64::INFINITY);
        let payload = self.nan_payload.unwrap_or(0);
        let payload_fits = payload < float.quiet_bit();
        match self.text {
            "inf" => Some(infinity),
            "qnan" => payload_fits.then_some(infinity | float.quiet_bit() | payload),
            "snan" => (payload_fits && payload != 0).then_some(infinity | payload),
            text => {
                let bits = float.to_bits(text.parse().ok()?);
                float.to_value(bits).is_finite().then_some(bits)
            }
        }
    }
}
