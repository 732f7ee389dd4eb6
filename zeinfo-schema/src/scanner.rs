//! A cursor over the YAML subset that Intel's driver reads: lines, indentation and scalars.

use crate::error::{Error, Result, count_lines};
use crate::limits::{MAX_DECODED_ZEINFO_BYTES, MAX_ZEINFO_BYTES};

/// The indentation reported past the last line.
pub(crate) const END: i32 = -1;
const UNSEEN: i32 = i32::MAX;
const TAB_WIDTH: i32 = 4;

/// The lines of one map or list.
pub(crate) struct Block {
    parent: i32,
    indent: i32,
}

impl Block {
    /// The lines indented deeper than `parent`.
    pub fn under(parent: i32) -> Self {
        Self { parent, indent: UNSEEN }
    }
}

/// Between values, the cursor rests on the first token of a line.
#[derive(Clone)]
pub(crate) struct Scanner<'a> {
    text: &'a str,
    rest: &'a [u8],
    /// Of the line that the cursor is on.
    pub indent: i32,
    /// The last word that [`Self::word`] could not look up.
    pub unknown_word: &'a str,
    on_dash_line: bool,
    decoded_bytes: usize,
}

#[inline(always)]
fn leading_spaces(bytes: &[u8]) -> usize {
    let mut count = 0;
    while let Some(word) = bytes[count..].first_chunk::<8>() {
        let differing = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if differing != 0 {
            return count + differing.trailing_zeros() as usize / 8;
        }
        count += 8;
    }
    count + bytes[count..].iter().take_while(|&&byte| byte == b' ').count()
}

/// The length of the first line. Most values end within a few words, too soon for `memchr` to pay.
#[inline(always)]
fn line_length(bytes: &[u8]) -> usize {
    let mut count = 0;
    while let (Some(word), 0..32) = (bytes[count..].first_chunk::<8>(), count) {
        let word = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b'\n'; 8]);
        let zeros = word.wrapping_sub(u64::from_le_bytes([1; 8])) & !word & u64::from_le_bytes([0x80; 8]);
        if zeros != 0 {
            return count + zeros.trailing_zeros() as usize / 8;
        }
        count += 8;
    }
    memchr::memchr(b'\n', &bytes[count..]).map_or(bytes.len(), |at| count + at)
}

#[inline(always)]
pub(crate) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() | (byte == b'_')
}

#[inline(always)]
pub(crate) fn continues_word(byte: u8) -> bool {
    starts_word(byte) | byte.is_ascii_digit() | (byte == b'-') | (byte == b'.') | (byte == b' ') | (byte == b'\t')
}

/// Without short-circuiting, so that it vectorises: C++ names run to kilobytes.
#[inline(always)]
pub(crate) fn all_bytes(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0)
}

/// A line's indentation, and the rest of it unless that is empty, a comment or a document marker.
pub(crate) fn split_indent(line: &[u8]) -> (i32, Option<&[u8]>) {
    let (blanks, content) = line.split_at(line.iter().take_while(|&&byte| is_blank(byte)).count());
    let indent = blanks.iter().map(|&byte| i32::from(byte == b' ') + TAB_WIDTH * i32::from(byte == b'\t')).sum();
    let is_unused = matches!(content, [] | [b'\n' | b'#', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]);
    (indent, (!is_unused).then_some(content))
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() > MAX_ZEINFO_BYTES {
            return Err(Error::new(None, "the text is past the limit of 128 MiB", ""));
        }
        let text = core::str::from_utf8(bytes).map_err(|error| {
            Error::new(Some(count_lines(&bytes[..error.valid_up_to()]) + 1), "the text is not UTF-8", "")
        })?;
        let mut scanner =
            Self { text, rest: bytes, indent: 0, unknown_word: "", on_dash_line: false, decoded_bytes: 0 };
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
            if let (indent, Some(content)) = split_indent(self.rest) {
                (self.indent, self.rest) = (indent, content);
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
            content @ ([b'A'..=b'z', ..] | [b'-', b' ', ..]) => (self.indent, self.rest) = (spaces as i32, content),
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
                _ => drop(self.token()?),
            }
        }
        self.advance((line_length(self.rest) + 1).min(self.rest.len()));
        Ok(())
    }

    /// Skips blanks, and tells whether only a comment is left of the line.
    #[inline]
    pub fn at_line_end(&mut self) -> bool {
        self.advance(self.rest.iter().take_while(|&&byte| is_blank(byte)).count());
        matches!(self.rest, [] | [b'\n' | b'#', ..])
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    /// Whether the cursor is on another line of the block.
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
            end = self.position() + if keeps_comment { line_length(self.rest) } else { 0 };
            self.next_line()?;
        }
        Ok(end)
    }

    /// Consumes `key:` and the spaces after it, if that is what comes next.
    #[inline(always)]
    pub fn eat_key(&mut self, key: &'static str) -> bool {
        let Some(after) = self.rest.strip_prefix(key.as_bytes()) else { return false };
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
        let after = self.rest.iter().skip_while(|&&byte| continues_word(byte)).find(|&&byte| !is_blank(byte));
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
        let [b'-', item @ ..] = self.rest else { return false };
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

    /// Consumes a word, a number or a quoted string with its quotes. Empty at the end of a line.
    pub fn token(&mut self) -> Result<&'a str> {
        if self.at_line_end() {
            return match self.on_dash_line && self.peek() != Some(b'#') {
                true => Err(self.error("the driver needs a plain value on the line of a dash")),
                false => Ok(""),
            };
        }
        let count = |skip, test: fn(u8) -> bool| skip + self.rest[skip..].iter().take_while(|&&b| test(b)).count();
        let length = match *self.rest {
            [quote @ (b'"' | b'\''), ..] => (1..self.rest.len())
                .take_while(|&at| self.rest[at] != b'\n')
                .find(|&at| self.rest[at] == quote && self.rest[at - 1] != b'\\')
                .map(|at| at + 1)
                .ok_or_else(|| self.error("the closing quote is missing"))?,
            [first, ..] if starts_word(first) => self.rest[..count(0, continues_word)].trim_ascii_end().len(),
            [b'0', b'x' | b'X', ..] => count(2, |byte| byte.is_ascii_hexdigit()),
            [b'-' | b'+', b'0', b'x' | b'X', ..] => count(3, |byte| byte.is_ascii_hexdigit()),
            [b'0'..=b'9' | b'-' | b'+', ..] => {
                let length = count(1, |byte| byte.is_ascii_digit() || byte == b'.');
                if self.rest.get(length).is_some_and(u8::is_ascii_alphabetic) && self.rest[length - 1] > b'-' {
                    return Err(self.error("the driver needs quotes around text that starts with a digit"));
                }
                length
            }
            [b'{' | b'}', ..] => return Err(self.error("the driver does not read `{` and `}`")),
            _ => return Err(self.error("the driver does not read this character outside quotes")),
        };
        Ok(self.take(length))
    }

    /// The rest of the line, without consuming it.
    #[inline(always)]
    pub fn peek_line(&self) -> &'a [u8] {
        &self.rest[..line_length(self.rest)]
    }

    /// Consumes a string, and drops its quotes. The driver decodes no escapes, so neither does this.
    #[inline]
    pub fn string(&mut self) -> Result<&'a str> {
        let line = self.peek_line();
        let is_one_token = match *line {
            [b'\'', ref inner @ .., b'\''] => all_bytes(inner, |byte| (byte != b'\'') & (byte != b'\\')),
            [first, .., last] => starts_word(first) && last > b' ' && all_bytes(line, continues_word),
            _ => false,
        };
        let token = if is_one_token { self.take(line.len()) } else { self.token()? };
        Ok(if token.starts_with(['"', '\'']) { &token[1..token.len() - 1] } else { token })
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
        let (mut value, mut digits) = (0, 0);
        while let (Some(digit @ b'0'..=b'9'), 0..9) = (self.rest.get(digits), digits) {
            (value, digits) = (value * 10 + i32::from(digit - b'0'), digits + 1);
        }
        if digits > 0 && self.rest.get(digits) == Some(&b'\n') {
            self.advance(digits);
            return Ok(value);
        }
        let start = self.position();
        parse_integer(self.token()?).ok_or_else(|| self.error_at(start, "expected a 32-bit integer without quotes"))
    }

    /// Consumes a float. Only keys that the driver skips hold one, so exponents are fine.
    pub fn float(&mut self) -> Result<f32> {
        self.at_line_end();
        let start = self.position();
        let length = self.rest.iter().take_while(|&&b| b.is_ascii_alphanumeric() || b"+-.".contains(&b)).count();
        let value = self.take(length).parse().ok().filter(|value: &f32| value.is_finite());
        value.ok_or_else(|| self.error_at(start, "expected a number"))
    }

    /// Consumes `[ a, b ]` and returns the items, or `None` if no bracket comes next.
    pub fn flow_list(&mut self) -> Result<Option<impl Iterator<Item = &'a str> + use<'a>>> {
        if self.at_line_end() || self.peek() != Some(b'[') {
            return Ok(None);
        }
        let start = self.position();
        let line = self.take(line_length(self.rest)).trim_ascii_end();
        let items =
            line[1..].strip_suffix(']').map(|inner| inner.trim_ascii().split_terminator(',').map(str::trim_ascii));
        let is_item = |item: &str| !item.is_empty() && item.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match items {
            Some(items) if items.clone().all(is_item) => Ok(Some(items)),
            _ => Err(self.error_at(start, "the driver reads `[ a, b ]` only alone on one line, with unsigned items")),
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

/// Decimal or `0x` hex. As in the driver, leading zeros are decimal and a fraction is dropped.
pub(crate) fn parse_integer(token: &str) -> Option<i32> {
    let (sign, unsigned) = token.strip_prefix('-').map_or((1, token.trim_start_matches('+')), |digits| (-1, digits));
    let magnitude = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&unsigned[2..], 16),
        _ => unsigned.split('.').next()?.parse(),
    };
    i32::try_from(sign * i64::from(magnitude.ok()?)).ok()
}
