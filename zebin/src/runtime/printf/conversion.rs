//! One conversion of OpenCL's printf: `%[flags][width][.precision][vN][hh|h|hl|l]letter`.

use super::float::FloatStyle;
use crate::Result;
use crate::limits::MAX_PRINTF_FIELD;
use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};

/// The flags are searched for each value, so a longer run of them is taken as plain text.
const MAX_FLAGS: usize = 15;

/// One value from the buffer.
pub(super) enum Scalar<'a> {
    /// Only the lowest `bits` of the value count.
    Integer {
        value: u64,
        bits: u32,
    },
    Float(f64),
    Text(Cow<'a, str>),
}

pub(super) struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// The size of the integer that the length modifier names.
    bits: u32,
    letter: char,
}

/// A value as text, before it is padded to the width.
struct Unpadded {
    /// The sign and the radix, which go before any zeros of the padding.
    prefix: String,
    body: String,
    takes_zeros: bool,
}

impl Unpadded {
    fn text(body: String) -> Self {
        Self {
            prefix: String::new(),
            body,
            takes_zeros: false,
        }
    }
}

fn take_while<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let length = rest
        .find(|character| !test(character))
        .unwrap_or(rest.len());
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}

fn take_number(rest: &mut &str) -> Result<usize> {
    let digits = take_while(rest, |character| character.is_ascii_digit());
    match digits.parse() {
        _ if digits.is_empty() => Ok(0),
        Ok(number) if number <= MAX_PRINTF_FIELD => Ok(number),
        _ => Err(error!(
            Limit,
            "a field of {digits} characters is past the limit of {MAX_PRINTF_FIELD}"
        )),
    }
}

impl<'a> Conversion<'a> {
    /// Takes what follows a `%` off the front of the text. It returns `None` if that needs no
    /// argument.
    pub fn take(rest: &mut &'a str) -> Result<Option<Self>> {
        let flags = take_while(rest, |character| "-+ #0".contains(character));
        let width = take_number(rest)?;
        let has_precision = !take_while(rest, |character| character == '.').is_empty();
        let precision = if has_precision {
            Some(take_number(rest)?)
        } else {
            None
        };
        // The record has the vector's length too.
        take_while(rest, |character| {
            character == 'v' || character.is_ascii_digit()
        });
        let bits = match take_while(rest, |character| "hlzjt".contains(character)) {
            "hh" => 8,
            "h" => 16,
            _ => 64,
        };
        match rest.chars().next() {
            Some(letter) if "diouxXfFeEgGaAcsp".contains(letter) && flags.len() <= MAX_FLAGS => {
                *rest = &rest[1..];
                Ok(Some(Self {
                    flags,
                    width,
                    precision,
                    bits,
                    letter,
                }))
            }
            _ => Ok(None),
        }
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative {
            "-"
        } else if self.has('+') {
            "+"
        } else if self.has(' ') {
            " "
        } else {
            ""
        }
    }

    pub fn write(&self, value: &Scalar<'_>, text: &mut String) {
        let Unpadded {
            mut prefix,
            mut body,
            takes_zeros,
        } = match *value {
            Scalar::Text(ref string) => Unpadded::text(
                string[..string.floor_char_boundary(self.precision.unwrap_or(usize::MAX))].into(),
            ),
            Scalar::Integer { value, .. } if self.letter == 'c' => {
                Unpadded::text(char::from(value as u8).into())
            }
            Scalar::Integer { value, bits } => self.integer(value, bits.min(self.bits)),
            Scalar::Float(value) => self.float(value),
        };
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        if self.has('-') {
            text.extend([prefix, body, " ".repeat(padding)]);
        } else if self.has('0') && takes_zeros {
            text.extend([prefix, "0".repeat(padding), body]);
        } else {
            text.extend([" ".repeat(padding), prefix, body]);
        }
    }

    fn integer(&self, value: u64, bits: u32) -> Unpadded {
        let unused = 64 - bits;
        let unsigned = (value << unused) >> unused;
        let signed = ((value << unused) as i64) >> unused;
        let mut body = match self.letter {
            'p' | 'x' | 'X' => format!("{unsigned:x}"),
            'o' => format!("{unsigned:o}"),
            'u' => unsigned.to_string(),
            _ => signed.unsigned_abs().to_string(),
        };
        if self.letter != 'p' {
            let least_digits = self.precision.unwrap_or(1);
            body = format!("{:0>least_digits$}", body.trim_start_matches('0'));
        }
        let prefix = match self.letter {
            'p' => "0x",
            'x' | 'X' if self.has('#') && unsigned != 0 => "0x",
            'o' if self.has('#') && !body.starts_with('0') => "0",
            'x' | 'X' | 'o' | 'u' => "",
            _ => self.sign(signed < 0),
        };
        Unpadded {
            prefix: prefix.into(),
            body,
            takes_zeros: self.precision.is_none(),
        }
    }

    fn float(&self, value: f64) -> Unpadded {
        let letter = self.letter.to_ascii_lowercase();
        let radix = if value.is_finite() && letter == 'a' {
            "0x"
        } else {
            ""
        };
        let style = FloatStyle {
            letter,
            precision: self.precision,
            keeps_point: self.has('#'),
        };
        Unpadded {
            prefix: [self.sign(value.is_sign_negative()), radix].concat(),
            body: style.format(value.abs()),
            takes_zeros: value.is_finite(),
        }
    }
}
