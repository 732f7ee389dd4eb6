//! The tokens of the driver's YAML subset: words, numbers and quoted strings.

use crate::bytes::{continues_word, count_while, starts_word};

/// Returns the length of the token that starts the text, or what is wrong with it.
pub(crate) fn token_length(text: &[u8]) -> Result<usize, &'static str> {
    let hex_digits_after =
        |prefix: usize| prefix + count_while(&text[prefix..], |byte| byte.is_ascii_hexdigit());
    match *text {
        [b'"' | b'\'', ..] => quoted_length(text).ok_or("the closing quote is missing"),
        [first, ..] if starts_word(first) => Ok(text[..count_while(text, continues_word)]
            .trim_ascii_end()
            .len()),
        [b'0', b'x' | b'X', ..] => Ok(hex_digits_after(2)),
        [b'-' | b'+', b'0', b'x' | b'X', ..] => Ok(hex_digits_after(3)),
        [b'0'..=b'9' | b'-' | b'+', ..] => decimal_length(text),
        [b'{' | b'}', ..] => Err("the driver does not read `{` and `}`"),
        _ => Err("the driver does not read this character outside quotes"),
    }
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = text[0];
    let mut in_line = (1..text.len()).take_while(|&offset| text[offset] != b'\n');
    let closing = in_line.find(|&offset| text[offset] == quote && text[offset - 1] != b'\\')?;
    Some(closing + 1)
}

fn decimal_length(text: &[u8]) -> Result<usize, &'static str> {
    let length = 1 + count_while(&text[1..], |byte| byte.is_ascii_digit() || byte == b'.');
    let is_only_a_sign = matches!(text[length - 1], b'-' | b'+');
    if text.get(length).is_some_and(u8::is_ascii_alphabetic) && !is_only_a_sign {
        return Err("the driver needs quotes around text that starts with a digit");
    }
    Ok(length)
}

/// Reads a decimal or `0x` number. As in the driver, leading zeros are decimal and a fraction is
/// dropped.
pub(crate) fn parse_integer(token: &str) -> Option<i32> {
    let is_negative = token.starts_with('-');
    let unsigned = if is_negative {
        &token[1..]
    } else {
        token.trim_start_matches('+')
    };
    let magnitude = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&unsigned[2..], 16),
        _ => unsigned.split('.').next()?.parse(),
    };
    let magnitude = i64::from(magnitude.ok()?);
    i32::try_from(if is_negative { -magnitude } else { magnitude }).ok()
}

#[inline(always)]
pub(crate) fn parse_boolean(word: &[u8]) -> Option<bool> {
    let is_any = |words: [&str; 4]| {
        words
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
    };
    // IGC writes nothing else, so the first test saves the others.
    if word == b"true" || is_any(["true", "yes", "y", "on"]) {
        return Some(true);
    }
    is_any(["false", "no", "n", "off"]).then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_ends_where_the_drivers_does() {
        for (text, token) in [
            ("a b  # c", "a b"),
            ("'a\\'b' c", "'a\\'b'"),
            ("-0x1fg", "-0x1f"),
            ("1.5,", "1.5"),
            ("-x", "-"),
        ] {
            assert_eq!(token_length(text.as_bytes()), Ok(token.len()), "{text}");
        }
        for text in ["'open\n'", "3d", "{}", "$"] {
            assert!(token_length(text.as_bytes()).is_err(), "{text}");
        }
    }

    #[test]
    fn integers_are_read_as_the_driver_reads_them() {
        for (token, value) in [
            ("010", 10),
            ("0x10", 16),
            ("+7", 7),
            ("1.9", 1),
            ("-2147483648", i32::MIN),
        ] {
            assert_eq!(parse_integer(token), Some(value), "{token}");
        }
        assert_eq!(parse_integer("2147483648"), None);
    }
}
