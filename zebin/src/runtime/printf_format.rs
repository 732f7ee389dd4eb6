//! One conversion of OpenCL's printf: `%[flags][width][.precision][vN][hh|h|hl|l]letter`.

use crate::Result;
use crate::limits::MAX_PRINTF_FIELD;
use alloc::format;
use alloc::string::{String, ToString};

/// One value from the buffer.
pub(super) enum Scalar<'a> {
    /// The bits, and how many of them count.
    Integer(u64, u32),
    Float(f64),
    Text(&'a str),
}

pub(super) struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// The width of the integer that the length modifier names.
    bits: u32,
    letter: char,
}

fn take<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
    taken
}

fn number(rest: &mut &str) -> Result<usize> {
    match take(rest, |c| c.is_ascii_digit()) {
        "" => Ok(0),
        digits => (digits.parse().ok().filter(|&number| number <= MAX_PRINTF_FIELD))
            .ok_or_else(|| error!(Limit, "a field of {digits} characters is past the limit of {MAX_PRINTF_FIELD}")),
    }
}

impl<'a> Conversion<'a> {
    /// Reads what follows a `%`, and returns the rest. `None` if that takes no argument.
    pub fn parse(mut rest: &'a str) -> Result<Option<(Self, &'a str)>> {
        let flags = take(&mut rest, |c| "-+ #0".contains(c));
        let width = number(&mut rest)?;
        let precision = if take(&mut rest, |c| c == '.').is_empty() { None } else { Some(number(&mut rest)?) };
        // The record has the vector's length.
        take(&mut rest, |c| c == 'v' || c.is_ascii_digit());
        let bits = match take(&mut rest, |c| "hlzjt".contains(c)) {
            "hh" => 8,
            "h" => 16,
            _ => 64,
        };
        let letter = rest.chars().next().filter(|&letter| "diouxXfFeEgGaAcsp".contains(letter));
        Ok(letter
            .filter(|_| flags.len() < 16)
            .map(|letter| (Self { flags, width, precision, bits, letter }, &rest[1..])))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has('+') => "+",
            () if self.has(' ') => " ",
            () => "",
        }
    }

    pub fn write(&self, value: Scalar<'_>, text: &mut String) {
        let (mut prefix, mut body, pads_with_zeros) = match value {
            Scalar::Text(string) => {
                let shown = &string[..string.floor_char_boundary(self.precision.unwrap_or(usize::MAX))];
                (String::new(), shown.into(), false)
            }
            Scalar::Integer(bits, _) if self.letter == 'c' => (String::new(), char::from(bits as u8).into(), false),
            Scalar::Integer(bits, width) => {
                let (prefix, digits) = self.integer(bits, width.min(self.bits));
                (prefix.into(), digits, self.precision.is_none())
            }
            Scalar::Float(value) => {
                let radix = if value.is_finite() && matches!(self.letter, 'a' | 'A') { "0x" } else { "" };
                ([self.sign(value.is_sign_negative()), radix].concat(), self.float(value.abs()), value.is_finite())
            }
        };
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        let fill = |with: &str| with.repeat(self.width.saturating_sub(prefix.len() + body.len()));
        text.push_str(&match () {
            () if self.has('-') => [prefix.as_str(), &body, &fill(" ")].concat(),
            () if self.has('0') && pads_with_zeros => [prefix.as_str(), &fill("0"), &body].concat(),
            () => [fill(" ").as_str(), &prefix, &body].concat(),
        });
    }

    fn integer(&self, bits: u64, width: u32) -> (&'static str, String) {
        let shifted = bits << (64 - width);
        let (unsigned, signed) = (shifted >> (64 - width), shifted as i64 >> (64 - width));
        let (prefix, digits) = match self.letter {
            'p' => return ("0x", format!("{unsigned:x}")),
            'x' | 'X' => (if self.has('#') && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
            'o' => ("", format!("{unsigned:o}")),
            'u' => ("", unsigned.to_string()),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1));
        (if self.letter == 'o' && self.has('#') && !digits.starts_with('0') { "0" } else { prefix }, digits)
    }

    fn float(&self, value: f64) -> String {
        if !value.is_finite() {
            return if value.is_nan() { "nan" } else { "inf" }.into();
        }
        let precision = self.precision.unwrap_or(6);
        let scientific = |precision: usize| {
            let text = format!("{value:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_string(), exponent.parse::<i32>().unwrap_or_default())
        };
        let decimal_exponent = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, exponent) = match self.letter.to_ascii_lowercase() {
            'e' => decimal_exponent(scientific(precision)),
            'a' => self.hexadecimal(value),
            'g' => {
                let significant = precision.max(1) as i32;
                let (mut digits, exponent) = match scientific(significant as usize - 1) {
                    (_, exponent) if (-4..significant).contains(&exponent) => {
                        (format!("{value:.0$}", (significant - 1 - exponent) as usize), String::new())
                    }
                    outside => decimal_exponent(outside),
                };
                if digits.contains('.') && !self.has('#') {
                    digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
                }
                (digits, exponent)
            }
            _ => (format!("{value:.precision$}"), String::new()),
        };
        if self.has('#') && !digits.contains('.') {
            digits.push('.');
        }
        digits + &exponent
    }

    fn hexadecimal(&self, value: f64) -> (String, String) {
        const DIGITS: usize = 13;
        let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
        let exponent = if value == 0.0 { 0 } else { biased.max(1) - 1023 };
        let mut mantissa = fraction | u64::from(biased != 0) << 52;
        let needed = DIGITS - (mantissa.trailing_zeros() as usize / 4).min(DIGITS);
        let precision = self.precision.unwrap_or(needed);
        if precision < DIGITS {
            // Ties go to the even digit.
            let dropped = 4 * (DIGITS - precision);
            mantissa += (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1);
        }
        let digits = format!("{:013x}", mantissa & ((1 << 52) - 1));
        let point = if precision == 0 { "" } else { "." };
        (format!("{}{point}{digits:0<precision$.precision$}", mantissa >> 52), format!("p{exponent:+}"))
    }
}
