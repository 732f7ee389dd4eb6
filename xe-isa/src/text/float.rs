//! Floating-point immediates, spelled as `iga64` spells them.

use crate::DataType;
use alloc::string::String;
use core::fmt::Write;
use half::{bf16, f16};

/// The digits that C's `%g` prints. Its `%e` prints one more.
const SHORT_DIGITS: usize = 6;

/// A type whose immediates can be written as decimal numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum FloatType {
    Half,
    Bfloat,
    Single,
    Double,
}

impl FloatType {
    pub fn of(data_type: DataType) -> Option<Self> {
        match data_type {
            DataType::Hf => Some(Self::Half),
            DataType::Bf => Some(Self::Bfloat),
            DataType::F => Some(Self::Single),
            DataType::Df => Some(Self::Double),
            _ => None,
        }
    }

    pub fn to_value(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::Bfloat => bf16::from_bits(bits as u16).to_f64(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    pub fn to_bits(self, value: f64) -> u64 {
        match self {
            Self::Half => f16::from_f64(value).to_bits().into(),
            Self::Bfloat => bf16::from_f64(value).to_bits().into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub fn sign_bit(self) -> u64 {
        self.to_bits(-0.0)
    }

    /// Returns the highest bit of the fraction, which tells a quiet NaN from a signalling one.
    pub fn quiet_bit(self) -> u64 {
        1 << (self.to_bits(f64::INFINITY).trailing_zeros() - 1)
    }

    /// Appends the number, unless no short decimal number reads back as it. Returns whether it did.
    pub fn print(self, bits: u64, out: &mut String) -> bool {
        if self == Self::Bfloat {
            return false;
        }
        let value = self.to_value(bits).abs();
        let start = out.len();
        if bits & self.sign_bit() != 0 {
            out.push('-');
        }
        if value.is_nan() {
            let is_quiet = bits & self.quiet_bit() != 0;
            let name = if is_quiet { "qnan" } else { "snan" };
            let _ = write!(out, "{name}({:#X})", bits & (self.quiet_bit() - 1));
        } else if value.is_infinite() {
            out.push_str("inf");
        } else if value < 1e6 && f64::from(value as u32) == value {
            let _ = write!(out, "{}.0", value as u32);
        } else if let Some(decimal) = self.decimal(value, SHORT_DIGITS) {
            decimal.print_general(out);
        } else if let Some(decimal) = self.decimal(value, SHORT_DIGITS + 1) {
            decimal.print_scientific(&decimal.digits, out);
        } else {
            out.truncate(start);
            return false;
        }
        true
    }

    /// Rounds to so many digits, if that loses nothing. A half must read back as the same single.
    fn decimal(self, value: f64, digits: usize) -> Option<Decimal> {
        let mut text = String::with_capacity(16);
        write!(text, "{value:.*e}", digits - 1).ok()?;
        let read: f64 = text.parse().ok()?;
        let is_exact = match self {
            Self::Double => read == value,
            _ => read as f32 == value as f32,
        };
        let mark = text.find('e').filter(|_| is_exact)?;
        let exponent = text[mark + 1..].parse().ok()?;
        text.truncate(mark);
        text.remove(1);
        Some(Decimal {
            digits: text,
            exponent,
        })
    }
}

/// A number whose first digit stands before the point.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    fn print_general(&self, out: &mut String) {
        let digits = self.digits.trim_end_matches('0');
        if !(-4..SHORT_DIGITS as i32).contains(&self.exponent) {
            return self.print_scientific(digits, out);
        }
        let Ok(whole_digits @ 1..) = usize::try_from(self.exponent + 1) else {
            out.push_str(&"0.000"[..1 + self.exponent.unsigned_abs() as usize]);
            return out.push_str(digits);
        };
        out.push_str(&self.digits[..whole_digits]);
        out.push('.');
        let fraction = digits.get(whole_digits..).unwrap_or_default();
        out.push_str(if fraction.is_empty() { "0" } else { fraction });
    }

    fn print_scientific(&self, digits: &str, out: &mut String) {
        let (first, fraction) = digits.split_at(1);
        let point = if fraction.is_empty() { "" } else { "." };
        let _ = write!(out, "{first}{point}{fraction}e{:+03}", self.exponent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(float: FloatType, bits: u64) -> Option<String> {
        let mut text = String::new();
        float.print(bits, &mut text).then_some(text)
    }

    #[test]
    fn singles_are_spelled_as_c_spells_them() {
        let cases: [(f32, &str); 9] = [
            (-0.0, "-0.0"),
            (2.0, "2.0"),
            (0.5, "0.5"),
            (0.000125, "0.000125"),
            (1e-5, "1e-05"),
            (1e6, "1e+06"),
            (1234.5, "1234.5"),
            (1.234567, "1.234567e+00"),
            (f32::NEG_INFINITY, "-inf"),
        ];
        for (value, text) in cases {
            let bits = value.to_bits().into();
            assert_eq!(spelled(FloatType::Single, bits).unwrap(), text);
        }
    }

    #[test]
    fn a_nan_keeps_its_payload() {
        assert_eq!(spelled(FloatType::Half, 0xfc01).unwrap(), "-snan(0x1)");
        assert_eq!(
            spelled(FloatType::Single, 0x7fc0_0000).unwrap(),
            "qnan(0x0)"
        );
    }

    #[test]
    fn a_number_that_needs_eight_digits_is_left_to_hexadecimal() {
        assert_eq!(spelled(FloatType::Single, 0x3f80_0001), None);
    }
}
