//! Classifies and counts the bytes of a text, several at a time where that pays.

const WORD_BYTES: usize = 8;
/// Most lines end within this many bytes, which is too soon for `memchr` to pay.
const SHORT_LINE_BYTES: usize = 32;

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; WORD_BYTES])
}

#[inline(always)]
pub(crate) fn leading_spaces(bytes: &[u8]) -> usize {
    let mut count = 0;
    while let Some(word) = bytes[count..].first_chunk::<WORD_BYTES>() {
        let differing = u64::from_le_bytes(*word) ^ repeated(b' ');
        if differing != 0 {
            return count + differing.trailing_zeros() as usize / 8;
        }
        count += WORD_BYTES;
    }
    count + count_while(&bytes[count..], |byte| byte == b' ')
}

/// Returns the length of the first line, without its end.
#[inline(always)]
pub(crate) fn line_length(bytes: &[u8]) -> usize {
    let mut count = 0;
    while count < SHORT_LINE_BYTES
        && let Some(word) = bytes[count..].first_chunk::<WORD_BYTES>()
    {
        // The first newline becomes a zero byte, and then the lowest byte with its top bit set.
        let word = u64::from_le_bytes(*word) ^ repeated(b'\n');
        let newlines = word.wrapping_sub(repeated(1)) & !word & repeated(0x80);
        if newlines != 0 {
            return count + newlines.trailing_zeros() as usize / 8;
        }
        count += WORD_BYTES;
    }
    memchr::memchr(b'\n', &bytes[count..]).map_or(bytes.len(), |offset| count + offset)
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

#[inline(always)]
pub(crate) fn count_while(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| test(byte)).count()
}

/// It does not stop early, so that it vectorises. C++ names run to kilobytes.
#[inline(always)]
pub(crate) fn all_bytes(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

#[inline(always)]
pub(crate) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() | (byte == b'_')
}

#[inline(always)]
pub(crate) fn continues_word(byte: u8) -> bool {
    starts_word(byte)
        | byte.is_ascii_digit()
        | (byte == b'-')
        | (byte == b'.')
        | (byte == b' ')
        | (byte == b'\t')
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_by_words_equal_counts_by_bytes_at_every_length() {
        for length in 0..80 {
            for tail in [&b""[..], b"\n", b"\nmore\n and more"] {
                assert_eq!(
                    leading_spaces(&[&b" ".repeat(length), tail].concat()),
                    length
                );
                assert_eq!(
                    line_length(&[&b"\x0b\x8a".repeat(length)[..length], tail].concat()),
                    length
                );
            }
        }
    }
}
