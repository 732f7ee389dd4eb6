//! IGC's layout of zeinfo text: indentation, padding and quoting.

use crate::bytes::{all_bytes, continues_word, starts_word};
use crate::error::{Error, Result};
use alloc::string::String;

const SPACES: &str = "                ";
/// IGC pads short keys so that their values line up.
const KEY_COLUMN: usize = 16;

pub(crate) struct Emitter {
    pub text: String,
    depth: usize,
    /// The next key goes on the line of a list item's dash.
    dash_pending: bool,
    key_length: usize,
}

impl Emitter {
    pub fn new(capacity: usize) -> Self {
        Self {
            text: String::with_capacity(capacity),
            depth: 0,
            dash_pending: false,
            key_length: 0,
        }
    }

    /// A copy of constant length is cheaper than an exact one.
    #[inline(always)]
    fn spaces(&mut self, count: usize) {
        let end = self.text.len() + count;
        while self.text.len() < end {
            self.text.push_str(SPACES);
        }
        self.text.truncate(end);
    }

    /// Starts a line. `has_scalar` is false when the value is on the lines below.
    #[inline(always)]
    pub fn key(&mut self, key: &str, has_scalar: bool) {
        if core::mem::take(&mut self.dash_pending) {
            self.spaces(2 * self.depth - 2);
            self.text.push_str("- ");
            if !has_scalar {
                // The driver aborts on a block that opens on the line of a dash.
                self.text.push('\n');
                self.spaces(2 * self.depth);
            }
        } else {
            self.spaces(2 * self.depth);
        }
        self.text.push_str(key);
        self.text.push(':');
        self.key_length = key.len();
    }

    /// Ends the line of a key with the concatenated parts.
    #[inline(always)]
    pub fn scalar<const N: usize>(&mut self, parts: [&str; N]) {
        if core::mem::take(&mut self.dash_pending) {
            self.spaces(2 * self.depth - 2);
            self.text.push_str("- ");
        } else {
            self.spaces(KEY_COLUMN.saturating_sub(self.key_length).max(1));
        }
        for part in parts {
            self.text.push_str(part);
        }
        self.text.push('\n');
    }

    pub fn string(&mut self, value: &str) -> Result<()> {
        let quote = quote_for(value).ok_or_else(|| {
            Error::new(
                None,
                "the driver decodes no escapes, so it cannot read this text",
                value,
            )
        })?;
        self.scalar([quote, value, quote]);
        Ok(())
    }

    /// Ends the line of a key, and writes the lines below it.
    #[inline(always)]
    pub fn block(&mut self, lines: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.text.push('\n');
        self.indented(lines)
    }

    #[inline(always)]
    pub fn item(&mut self, lines: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.dash_pending = true;
        self.indented(lines)
    }

    #[inline(always)]
    fn indented(&mut self, lines: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        lines(self)?;
        self.depth -= 1;
        Ok(())
    }

    pub fn verbatim_line(&mut self, extra_indent: usize, line: &str) {
        self.spaces(2 * self.depth + extra_indent);
        self.text.push_str(line);
        self.text.push('\n');
    }
}

/// Returns IGC's choice of quotes, except where the driver would misread it.
fn quote_for(value: &str) -> Option<&'static str> {
    let bytes = value.as_bytes();
    let has_word_ends =
        bytes.first().is_some_and(|&first| starts_word(first)) && bytes.last() > Some(&b' ');
    if has_word_ends && all_bytes(bytes, continues_word) {
        let is_keyword = matches!(
            value,
            "null" | "Null" | "NULL" | "true" | "True" | "TRUE" | "false" | "False" | "FALSE"
        );
        return Some(if is_keyword { "'" } else { "" });
    }
    let has_none_of = |a: u8, b: u8| all_bytes(bytes, |byte| (byte != a) & (byte != b));
    let fits_single = has_none_of(b'\'', b'\n') && bytes.last() != Some(&b'\\');
    if fits_single && value.is_ascii() {
        Some("'")
    } else if has_none_of(b'"', b'\n') && !value.contains('\\') {
        Some("\"")
    } else {
        fits_single.then_some("'")
    }
}
