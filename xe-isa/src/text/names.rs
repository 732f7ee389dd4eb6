//! The names of registers, labels and symbols.

use crate::{Register, RegisterFile};
use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt::Write;

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    const IS_WORD_BYTE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD_BYTE[usize::from(byte)]
}

/// Returns the register that a word such as `r12` or `null` names.
#[inline]
pub fn register_named(word: &str) -> Option<Register> {
    let letters = word.bytes().take_while(|byte| !byte.is_ascii_digit());
    let (name, digits) = word.split_at_checked(letters.count())?;
    let file = RegisterFile::from_name(name)?;
    let number = match digits {
        "" if !file.is_numbered() => 0,
        _ => digits.parse().ok()?,
    };
    Some(Register { file, number })
}

/// Returns the name of a label or symbol as assembly text has it: in quotes unless it is a word.
///
/// In quotes, all but printable ASCII is written as `\u{...}`.
pub fn quote(name: &str) -> Cow<'_, str> {
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.bytes().all(is_word_byte) && register_named(name).is_none() {
        return name.into();
    }
    let mut quoted = String::from('"');
    for character in name.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            ' '..='~' => quoted.push(character),
            // Writing to a string cannot fail.
            _ => _ = write!(quoted, "{}", character.escape_unicode()),
        }
    }
    quoted.push('"');
    quoted.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_that_name_no_register_go_without_quotes() {
        assert_eq!(quote("_Z3add"), "_Z3add");
        assert_eq!(quote("r12"), "\"r12\"");
        assert_eq!(quote(""), "\"\"");
        assert_eq!(quote(".str \"a\"\n"), r#"".str \"a\"\u{a}""#);
    }
}
