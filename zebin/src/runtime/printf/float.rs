//! Writes the magnitude of a floating-point number as C's printf does.

use alloc::format;
use alloc::string::String;

const DEFAULT_PRECISION: usize = 6;
const FRACTION_BITS: u32 = 52;
const FRACTION_MASK: u64 = (1 << FRACTION_BITS) - 1;
const FRACTION_HEX_DIGITS: usize = 13;
const EXPONENT_BIAS: i32 = 1023;

pub(super) struct FloatStyle {
    /// The conversion's letter, in lower case.
    pub letter: char,
    pub precision: Option<usize>,
    /// Whether the `#` flag keeps the point and trailing zeros.
    pub keeps_point: bool,
}

struct Digits {
    mantissa: String,
    exponent: Exponent,
}

enum Exponent {
    None,
    Decimal(i32),
    Binary(i32),
}

impl FloatStyle {
    pub fn format(&self, value: f64) -> String {
        if !value.is_finite() {
            return if value.is_nan() { "nan" } else { "inf" }.into();
        }
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        let Digits {
            mut mantissa,
            exponent,
        } = match self.letter {
            'e' => scientific(value, precision),
            'g' => self.general(value, precision.max(1)),
            'a' => hexadecimal(value, self.precision),
            _ => fixed(value, precision),
        };
        if self.keeps_point && !mantissa.contains('.') {
            mantissa.push('.');
        }
        match exponent {
            Exponent::None => mantissa,
            Exponent::Decimal(exponent) => format!("{mantissa}e{exponent:+03}"),
            Exponent::Binary(exponent) => format!("{mantissa}p{exponent:+}"),
        }
    }

    fn general(&self, value: f64, significant: usize) -> Digits {
        let mut digits = scientific(value, significant - 1);
        if let Exponent::Decimal(exponent) = digits.exponent
            && (-4..significant as i32).contains(&exponent)
        {
            digits = fixed(value, (significant as i32 - 1 - exponent) as usize);
        }
        if digits.mantissa.contains('.') && !self.keeps_point {
            let length = digits
                .mantissa
                .trim_end_matches('0')
                .trim_end_matches('.')
                .len();
            digits.mantissa.truncate(length);
        }
        digits
    }
}

fn fixed(value: f64, precision: usize) -> Digits {
    Digits {
        mantissa: format!("{value:.precision$}"),
        exponent: Exponent::None,
    }
}

fn scientific(value: f64, precision: usize) -> Digits {
    let text = format!("{value:.precision$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    Digits {
        mantissa: mantissa.into(),
        exponent: Exponent::Decimal(exponent.parse().unwrap_or_default()),
    }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> Digits {
    let biased = (value.to_bits() >> FRACTION_BITS) as i32;
    let exponent = if value == 0.0 {
        0
    } else {
        biased.max(1) - EXPONENT_BIAS
    };
    let leading_one = u64::from(biased != 0) << FRACTION_BITS;
    let mut bits = leading_one | (value.to_bits() & FRACTION_MASK);
    let trailing_zero_digits = (bits.trailing_zeros() as usize / 4).min(FRACTION_HEX_DIGITS);
    let precision = precision.unwrap_or(FRACTION_HEX_DIGITS - trailing_zero_digits);
    if precision < FRACTION_HEX_DIGITS {
        // A tie goes to the even digit.
        let dropped = 4 * (FRACTION_HEX_DIGITS - precision);
        let is_odd = (bits >> dropped) & 1;
        bits += (1 << (dropped - 1)) - 1 + is_odd;
    }
    let whole = bits >> FRACTION_BITS;
    let fraction = format!("{:0FRACTION_HEX_DIGITS$x}", bits & FRACTION_MASK);
    let point = if precision == 0 { "" } else { "." };
    Digits {
        mantissa: format!("{whole}{point}{fraction:0<precision$.precision$}"),
        exponent: Exponent::Binary(exponent),
    }
}
