//! A cursor over the YAML subset that Intel's driver reads: lines, indentation and scalars.

use crate::bytes::{
    all_bytes, continues_word, count_lines, count_while, is_blank, leading_spaces, line_length,
    starts_word,
};
use crate::error::{Error, Result};
use crate::limits::{MAX_DECODED_ZEINFO_BYTES, MAX_ZEINFO_BYTES};
use crate::lines::UsedLine;
use crate::tokens::{parse_integer, token_length};

/// The indentation reported past the last line.
pub(crate) const END: i32 = -1;
const UNSEEN: i32 = i32::MAX;

/// The lines of one map or list.
pub(crate) struct Block {
    parent: i32,
    indent: i32,
}

impl Block {
    /// Returns the block of the lines that are indented deeper than `parent`.
    pub fn under(parent: i32) -> Self {
        Self {
            parent,
            indent: UNSEEN,
        }
    }
}

/// Between values, the cursor rests on the first token of a line.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    rest: &'a [u8],
    /// The indentation of the line that the cursor is on.
    pub indent: i32,
    /// The last word that [`Self::word`] could not look up.
    pub unknown_word: &'a str,
    on_dash_line: bool,
    decoded_bytes: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() > MAX_ZEINFO_BYTES {
            return Err(Error::new(
                None,
                "the text is past the limit of 128 MiB",
                "",
            ));
        }
        let text = core::str::from_utf8(bytes).map_err(|error| {
            Error::new(
                Some(count_lines(&bytes[..error.valid_up_to()]) + 1),
                "the text is not UTF-8",
                "",
            )
        })?;
        let mut scanner = Self {
            text,
            rest: bytes,
            indent: 0,
            unknown_word: "",
            on_dash_line: false,
            decoded_bytes: 0,
        };
        scanner.skip_unused_lines();
        Ok(scanner)
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    #[inline(always)]
    fn advance(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    /// Tokens end at ASCII bytes, so the range is always on character boundaries.
    #[inline(always)]
    pub fn text(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> &'a str {
        let start = self.position();
        self.advance(count);
        self.text(start, start + count)
    }

    #[cold]
    pub fn error_at(&self, position: usize, problem: &'static str) -> Error {
        let (before, after) = self.text.as_bytes().split_at(position);
        let found = self.text(position, position + line_length(after)).trim();
        Error::new(Some(count_lines(before) + 1), problem, found)
    }

    #[cold]
    pub fn error(&self, problem: &'static str) -> Error {
        self.error_at(self.position(), problem)
    }

    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.decoded_bytes += bytes;
        if self.decoded_bytes > MAX_DECODED_ZEINFO_BYTES {
            return Err(self.error("the entries are past the limit of 128 MiB"));
        }
        Ok(())
    }

    #[cold]
    fn skip_unused_lines(&mut self) {
        while !self.rest.is_empty() {
            if let Some(line) = UsedLine::of(self.rest) {
                self.indent = line.indent;
                self.rest = line.content;
                return;
            }
            self.advance((line_length(self.rest) + 1).min(self.rest.len()));
        }
        self.indent = END;
    }

    /// Moves from the end of a value to the first token of the next line.
    #[inline(always)]
    pub fn next_line(&mut self) -> Result<()> {
        self.on_dash_line = false;
        match self.rest {
            [b'\n', line @ ..] => self.rest = line,
            _ => self.skip_trailing_tokens()?,
        }
        let spaces = leading_spaces(self.rest);
        match &self.rest[spaces..] {
            content @ ([b'A'..=b'z', ..] | [b'-', b' ', ..]) => {
                self.indent = spaces as i32;
                self.rest = content;
            }
            _ => self.skip_unused_lines(),
        }
        Ok(())
    }

    /// The driver uses a line's first value only, but the rest must still be tokens.
    #[inline(never)]
    fn skip_trailing_tokens(&mut self) -> Result<()> {
        while !self.at_line_end() {
            match self.rest {
                [b':' | b'.', ..] => self.advance(1),
                _ => {
                    self.token()?;
                }
            }
        }
        self.advance((line_length(self.rest) + 1).min(self.rest.len()));
        Ok(())
    }

    /// Skips blanks, and tells whether only a comment is left of the line.
    #[inline]
    pub fn at_line_end(&mut self) -> bool {
        self.advance(count_while(self.rest, is_blank));
        matches!(self.rest, [] | [b'\n' | b'#', ..])
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    /// Tells whether the cursor is on another line of the block.
    #[inline(always)]
    pub fn continues(&mut self, block: &mut Block) -> Result<bool> {
        if self.indent == block.indent {
            Ok(true)
        } else if self.indent <= block.parent {
            Ok(false)
        } else if block.indent == UNSEEN {
            block.indent = self.indent;
            Ok(true)
        } else {
            self.skip_stray_lines(block)
        }
    }

    /// Lines nested under a scalar mean nothing to the driver.
    #[cold]
    fn skip_stray_lines(&mut self, block: &mut Block) -> Result<bool> {
        if self.indent < block.indent {
            return Err(self.error("the indentation matches no line above"));
        }
        self.skip_lines_under(block.indent)?;
        self.continues(block)
    }

    /// Skips the lines indented deeper than `parent`, and returns where the last one ends.
    pub fn skip_lines_under(&mut self, parent: i32) -> Result<usize> {
        let mut end = self.position();
        while self.indent > parent {
            if !self.eat_dash() || self.is_at_key() {
                self.key()?;
            }
            // Without its comment, `- key: # text` would abort the driver.
            let keeps_comment = self.raw_value()?.is_empty() && self.on_dash_line;
            end = self.position()
                + if keeps_comment {
                    line_length(self.rest)
                } else {
                    0
                };
            self.next_line()?;
        }
        Ok(end)
    }

    /// Consumes `key:` and the spaces after it, if that is what comes next.
    #[inline(always)]
    pub fn eat_key(&mut self, key: &'static str) -> bool {
        let Some(after) = self.rest.strip_prefix(key.as_bytes()) else {
            return false;
        };
        let value = match after {
            [b':', value @ ..] => value,
            _ => match after.iter().position(|&byte| !is_blank(byte)) {
                Some(colon) if after[colon] == b':' => &after[colon + 1..],
                _ => return false,
            },
        };
        self.rest = &value[leading_spaces(value)..];
        true
    }

    fn is_at_key(&self) -> bool {
        let after = self
            .rest
            .iter()
            .skip_while(|&&byte| continues_word(byte))
            .find(|&&byte| !is_blank(byte));
        self.peek().is_some_and(starts_word) && after == Some(&b':')
    }

    /// Consumes any key and its colon.
    pub fn key(&mut self) -> Result<&'a str> {
        if !self.is_at_key() {
            return Err(self.error(match self.rest {
                [b'-', ..] => "the driver needs list items indented deeper than their key",
                [b'"' | b'\'', ..] => "the driver does not read quoted keys",
                [0xef, 0xbb, 0xbf, ..] => "the driver does not read a byte order mark",
                _ => "expected `key: value`",
            }));
        }
        let key = self.token()?;
        self.at_line_end();
        self.advance(1);
        Ok(key)
    }

    /// Consumes the dash of a list item.
    #[inline(always)]
    pub fn eat_dash(&mut self) -> bool {
        let [b'-', item @ ..] = self.rest else {
            return false;
        };
        self.rest = item;
        self.on_dash_line = !self.at_line_end();
        true
    }

    #[inline(always)]
    pub fn is_on_dash_line(&self) -> bool {
        self.on_dash_line
    }

    /// Leaves the line of a key whose value is on the lines below.
    #[inline]
    pub fn open_block(&mut self) -> Result<Block> {
        if !self.at_line_end() && !self.has_nested_lines() {
            return Err(self.error("the driver needs this value on the lines below its key"));
        }
        if self.on_dash_line {
            return Err(self.error("the driver needs a plain value on the line of a dash"));
        }
        let block = Block::under(self.indent);
        self.next_line()?;
        Ok(block)
    }

    /// The driver ignores a value on the line of a key that has nested lines.
    #[cold]
    fn has_nested_lines(&self) -> bool {
        let mut ahead = self.clone();
        ahead.next_line().is_ok() && ahead.indent > self.indent
    }

    /// Consumes a word, a number or a quoted string with its quotes. At the end of a line, the
    /// token is empty.
    pub fn token(&mut self) -> Result<&'a str> {
        if self.at_line_end() {
            if self.on_dash_line && self.peek() != Some(b'#') {
                return Err(self.error("the driver needs a plain value on the line of a dash"));
            }
            return Ok("");
        }
        let length = token_length(self.rest).map_err(|problem| self.error(problem))?;
        Ok(self.take(length))
    }

    /// Returns the rest of the line, without consuming it.
    #[inline(always)]
    pub fn peek_line(&self) -> &'a [u8] {
        &self.rest[..line_length(self.rest)]
    }

    /// Consumes a string, and drops its quotes. The driver decodes no escapes, so neither does
    /// this.
    #[inline]
    pub fn string(&mut self) -> Result<&'a str> {
        let line = self.peek_line();
        let is_one_token = match *line {
            [b'\'', ref inner @ .., b'\''] => {
                all_bytes(inner, |byte| (byte != b'\'') & (byte != b'\\'))
            }
            [first, .., last] => {
                starts_word(first) && last > b' ' && all_bytes(line, continues_word)
            }
            _ => false,
        };
        let token = if is_one_token {
            self.take(line.len())
        } else {
            self.token()?
        };
        Ok(if token.starts_with(['"', '\'']) {
            &token[1..token.len() - 1]
        } else {
            token
        })
    }

    /// Consumes a word that `lookup` may know.
    #[inline(always)]
    pub fn word<T>(&mut self, lookup: impl Fn(&[u8]) -> Option<T>) -> Result<Option<T>> {
        let line = self.peek_line();
        match lookup(line) {
            Some(known) => {
                self.advance(line.len());
                Ok(Some(known))
            }
            None => {
                self.unknown_word = self.token()?;
                Ok(lookup(self.unknown_word.as_bytes()))
            }
        }
    }

    #[inline(always)]
    pub fn integer(&mut self) -> Result<i32> {
        // Nine digits cannot overflow.
        let mut value = 0;
        let mut digits = 0;
        while digits < 9
            && let Some(digit @ b'0'..=b'9') = self.rest.get(digits)
        {
            value = value * 10 + i32::from(digit - b'0');
            digits += 1;
        }
        if digits > 0 && self.rest.get(digits) == Some(&b'\n') {
            self.advance(digits);
            return Ok(value);
        }
        let start = self.position();
        parse_integer(self.token()?)
            .ok_or_else(|| self.error_at(start, "expected a 32-bit integer without quotes"))
    }

    /// Consumes a float. Only keys that the driver skips hold one, so exponents are fine.
    pub fn float(&mut self) -> Result<f32> {
        self.at_line_end();
        let start = self.position();
        let length = count_while(self.rest, |byte| {
            byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)
        });
        let value = self
            .take(length)
            .parse()
            .ok()
            .filter(|value: &f32| value.is_finite());
        value.ok_or_else(|| self.error_at(start, "expected a number"))
    }

    /// Consumes `[ a, b ]` and returns the items, or `None` if no bracket comes next.
    pub fn flow_list(&mut self) -> Result<Option<impl Iterator<Item = &'a str> + use<'a>>> {
        if self.at_line_end() || self.peek() != Some(b'[') {
            return Ok(None);
        }
        let start = self.position();
        let line = self.take(line_length(self.rest)).trim_ascii_end();
        let inner = line[1..].strip_suffix(']').map(str::trim_ascii);
        let items = inner.map(|inner| inner.split_terminator(',').map(str::trim_ascii));
        let is_item =
            |item: &str| !item.is_empty() && item.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match items {
            Some(items) if items.clone().all(is_item) => Ok(Some(items)),
            _ => Err(self.error_at(
                start,
                "the driver reads `[ a, b ]` only alone on one line, with unsigned items",
            )),
        }
    }

    /// Consumes whatever value is on this line, as written.
    pub fn raw_value(&mut self) -> Result<&'a str> {
        self.at_line_end();
        let start = self.position();
        if self.flow_list()?.is_none() {
            self.token()?;
        }
        Ok(self.text(start, self.position()).trim_ascii_end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_rests_on_the_first_token_of_each_used_line() {
        let mut scanner =
            Scanner::new(b"---\r\n# comment\nouter :\n\n\t- 'a: b' # comment\n...\n").unwrap();
        assert!(!scanner.eat_key("out"));
        assert!(scanner.eat_key("outer"));
        let mut block = scanner.open_block().unwrap();
        assert!(scanner.continues(&mut block).unwrap());
        assert_eq!(scanner.indent, 4);
        assert!(scanner.eat_dash());
        assert_eq!(scanner.string().unwrap(), "a: b");
        scanner.next_line().unwrap();
        assert!(!scanner.continues(&mut block).unwrap());
        assert_eq!(scanner.indent, END);
    }

    #[test]
    fn a_line_between_two_depths_is_an_error() {
        let mut scanner = Scanner::new(b"    a\n  b\n").unwrap();
        let mut block = Block::under(END);
        assert!(scanner.continues(&mut block).unwrap());
        scanner.next_line().unwrap();
        assert_eq!(scanner.continues(&mut block).unwrap_err().line(), Some(2));
    }
}
