//! Looks at a YAML text before the parser does, and explains what the parser says about it.

use crate::limits::{MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_ENTRIES};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const NO_BREAK_SPACE: char = '\u{a0}';

/// Undoes what an editor or a checkout does unasked, which is to add a byte order mark and CRLF.
pub(in crate::folder) fn with_plain_line_ends(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let mut plain = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(content) => {
                plain.extend_from_slice(content);
                plain.push(b'\n');
            }
            None => plain.extend_from_slice(line),
        }
    }
    plain
}

/// Returns the text once it is known to be within the limits.
///
/// The parser holds a whole document in memory, and slows with the square of the nesting.
pub(super) fn admit(bytes: &[u8]) -> Result<&str> {
    if bytes.len() > MAX_YAML_BYTES {
        return Err(error!(
            Limit,
            "the text is past the limit of {MAX_YAML_BYTES} bytes"
        ));
    }
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        on_line(
            line,
            "the text is not UTF-8 (it may be UTF-16 or Latin-1); save it as UTF-8",
        )
    })?;
    let mut census = Census::default();
    for (index, line) in text.split('\n').enumerate() {
        if has_no_break_space(line) {
            return Err(on_line(
                index + 1,
                "there is a no-break space where YAML needs a plain one",
            ));
        }
        census.add_line(line)?;
    }
    if census.entries > MAX_YAML_ENTRIES {
        return Err(error!(
            Limit,
            "the text is past the limit of {MAX_YAML_ENTRIES} keys and items"
        ));
    }
    // Old nGEN pads its zeinfo with NULs.
    Ok(text.trim_end_matches('\0'))
}

fn on_line(line: usize, problem: &str) -> Error {
    error!(InvalidInput, "line {line}: {problem}").with_line(Some(line), "")
}

/// Tells whether one stands in the indentation, or right after the key's colon.
fn has_no_break_space(line: &str) -> bool {
    let mut key_and_value = line
        .trim_start_matches([' ', '-'])
        .split([':', '"', '\'', '#'])
        .take(2);
    key_and_value.any(|part| part.starts_with(NO_BREAK_SPACE))
}

/// Upper bounds on what the parser will meet.
#[derive(Default)]
struct Census {
    entries: usize,
    depth: usize,
}

impl Census {
    /// Brackets open wherever they stand, but close only before any quote or comment could hide
    /// them.
    fn add_line(&mut self, line: &str) -> Result<()> {
        let mut quote = None;
        let mut previous = b' ';
        for byte in line.bytes() {
            let is_item = previous == b'-' && byte == b' ';
            self.entries +=
                usize::from(is_item || matches!(byte, b':' | b',' | b'[' | b'{' | b'?'));
            match byte {
                b'[' | b'{' if quote.is_none() || self.depth > 0 => self.depth += 1,
                b']' | b'}' if quote.is_none() => self.depth = self.depth.saturating_sub(1),
                b'"' | b'\'' if quote == Some(byte) && (byte == b'\'' || previous != b'\\') => {
                    quote = None
                }
                b'"' | b'\'' | b'#' if quote.is_none() && !previous.is_ascii_alphanumeric() => {
                    quote = Some(byte)
                }
                _ => {}
            }
            if self.depth > MAX_YAML_DEPTH {
                return Err(error!(
                    Limit,
                    "brackets are nested past the limit of {MAX_YAML_DEPTH}"
                ));
            }
            previous = byte;
        }
        self.entries += usize::from(previous == b'-');
        Ok(())
    }
}

/// Puts the line first, and names the usual cause that the parser does not.
pub(super) fn explain(error: serde_yaml::Error, text: &str) -> Error {
    let line = error.location().map_or(1, |location| location.line());
    let is_indented_with_tab = text
        .lines()
        .nth(line - 1)
        .is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
    let message = error.to_string();
    // The parser has no way to give its message without the position.
    let problem = message
        .split_once(" at line ")
        .map_or(&*message, |(problem, _)| problem);
    on_line(
        line,
        if is_indented_with_tab {
            "YAML is indented with spaces, not tabs"
        } else {
            problem
        },
    )
    .caused_by(error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_ends_and_the_mark_are_made_plain() {
        assert_eq!(
            with_plain_line_ends(b"\xef\xbb\xbfa\r\nb\rc\n\r\nd"),
            b"a\nb\rc\n\nd"
        );
    }

    #[test]
    fn a_quote_cannot_hide_nesting() {
        assert!(admit("a: '[['\n".repeat(100).as_bytes()).is_ok());
        assert!(admit("[ ']',".repeat(100).as_bytes()).is_err());
    }
}
