//! Reads the smallest parts of assembly text: blanks, words, numbers and names.

use crate::text::names::is_word_byte;
use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

/// A message about a byte of the text. Lines are counted only once there is a failure.
pub struct Failure {
    pub position: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Box<Failure>>;

#[cold]
pub fn failure(position: usize, message: impl Into<String>) -> Box<Failure> {
    Box::new(Failure {
        position,
        message: message.into(),
    })
}

#[derive(Clone)]
pub struct Cursor<'text> {
    text: &'text str,
    pub position: usize,
}

impl<'text> Cursor<'text> {
    pub fn new(text: &'text str) -> Self {
        let position = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, position }
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Returns the next byte. The end of the text reads as the end of a line.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        *self.text.as_bytes().get(self.position).unwrap_or(&b'\n')
    }

    #[inline(always)]
    fn rest(&self) -> &'text [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or(&[])
    }

    #[inline(always)]
    pub fn since(&self, start: usize) -> &'text str {
        &self.text[start..self.position]
    }

    /// Skips spaces and comments, but not the end of the line.
    #[inline(always)]
    pub fn skip_blanks(&mut self) -> Parsed<()> {
        // Columns leave long runs of spaces, so they are counted eight at a time.
        while let Some(&chunk) = self.rest().first_chunk() {
            let spaces =
                (u64::from_le_bytes(chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros();
            self.position += spaces as usize / 8;
            if spaces < u64::BITS {
                break;
            }
        }
        match self.peek() {
            b' ' | b'\t' | b'\r' | b'/' | b'*' | 0xc2 => self.skip_other_blanks(),
            _ => Ok(()),
        }
    }

    fn skip_other_blanks(&mut self) -> Parsed<()> {
        loop {
            let rest = self.rest();
            self.position += match rest {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', b'!', ..] => 3,
                // The first is the end of a comment that is read, the second a no-break space.
                [b'*', b'/', ..] | [0xc2, 0xa0, ..] => 2,
                [b'/', b'*', inside @ ..] => {
                    let end = inside.array_windows().position(|pair| pair == b"*/");
                    end.ok_or_else(|| failure(self.position, "this comment has no `*/`"))? + 4
                }
                _ => return Ok(()),
            };
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Adding the comparison as a number would be shorter, but rustc 1.95 miscompiles that.
        if self.peek() != byte {
            return false;
        }
        self.position += 1;
        true
    }

    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text.as_bytes());
        if is_there {
            self.position += text.len();
        }
        is_there
    }

    /// Reads a punctuation mark, which may stand between blanks.
    #[inline(always)]
    pub fn eat_mark(&mut self, mark: u8) -> Parsed<bool> {
        if self.peek() != mark {
            self.skip_blanks()?;
        }
        Ok(self.eat(mark))
    }

    #[inline(always)]
    pub fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat_mark(mark)? {
            return Ok(());
        }
        Err(self.expected_mark(mark))
    }

    #[cold]
    fn expected_mark(&self, mark: u8) -> Box<Failure> {
        self.expected(&format!("`{}`", char::from(mark)))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<Failure> {
        self.expected_at(self.position, what)
    }

    #[cold]
    pub fn expected_at(&self, position: usize, what: &str) -> Box<Failure> {
        const LONGEST_QUOTE: usize = 40;
        let mut there = Self { position, ..*self };
        let word = there.word();
        let found = match self.text[position..].chars().next() {
            None | Some('\n' | '\r') => "the end of the line".into(),
            Some(character) if word.is_empty() => format!("`{}`", character.escape_debug()),
            Some(_) => format!("`{word:.LONGEST_QUOTE$}`"),
        };
        failure(position, format!("expected {what}, found {found}"))
    }

    /// Reads letters, digits and underscores.
    #[inline(always)]
    pub fn word(&mut self) -> &'text str {
        let start = self.position;
        while is_word_byte(self.peek()) {
            self.position += 1;
        }
        self.since(start)
    }

    /// Reads a word that stands for a value.
    #[inline(always)]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl Fn(&str) -> Option<T>) -> Parsed<T> {
        let start = self.position;
        let word = self.word();
        meaning(word).ok_or_else(|| self.expected_at(start, what))
    }

    /// Reads a decimal number that fits a type.
    #[inline(always)]
    pub fn small<T: TryFrom<u32>>(&mut self, what: &str) -> Parsed<T> {
        if !self.peek().is_ascii_digit() {
            self.skip_blanks()?;
        }
        let start = self.position;
        let mut number = 0u32;
        while let digit @ b'0'..=b'9' = self.peek() {
            number = number.min(u32::MAX / 100) * 10 + u32::from(digit - b'0');
            self.position += 1;
        }
        match T::try_from(number) {
            Ok(number) if self.position > start => Ok(number),
            _ => Err(self.expected_at(start, what)),
        }
    }

    /// Reads a decimal, hexadecimal or binary number that fits a type.
    #[inline]
    pub fn unsigned<T: TryFrom<u128>>(&mut self, what: &str) -> Parsed<T> {
        self.skip_blanks()?;
        self.keyword(what, |word| T::try_from(parse_unsigned(word)?).ok())
    }

    /// Reads the same with a sign before it.
    pub fn signed<T: TryFrom<i128>>(&mut self, what: &str) -> Parsed<T> {
        let is_negative = self.eat_mark(b'-')?;
        if !is_negative {
            self.eat(b'+');
        }
        self.skip_blanks()?;
        self.keyword(what, |word| {
            let magnitude = i128::try_from(parse_unsigned(word)?).ok()?;
            T::try_from(if is_negative { -magnitude } else { magnitude }).ok()
        })
    }

    /// Reads the name of a label or symbol: a word, or any text in quotes.
    pub fn name(&mut self, what: &str) -> Parsed<Cow<'text, str>> {
        let start = self.position;
        if !self.eat(b'"') {
            let word = self.word();
            if !word.starts_with(|first: char| !first.is_ascii_digit()) {
                return Err(self.expected_at(start, what));
            }
            return Ok(word.into());
        }
        let mut name = String::new();
        loop {
            match self.character() {
                Some('"') => return Ok(name.into()),
                Some('\\') => name.push(self.escape()?),
                Some('\n') | None => return Err(failure(start, "this name has no closing `\"`")),
                Some(character) => name.push(character),
            }
        }
    }

    fn character(&mut self) -> Option<char> {
        let character = self.text[self.position..].chars().next()?;
        self.position += character.len_utf8();
        Some(character)
    }

    fn escape(&mut self) -> Parsed<char> {
        const WHAT: &str = r#"`\"`, `\\` or `\u{...}`"#;
        let start = self.position;
        if self.eat_text("u{") {
            let code_point = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
            let character = self.keyword(WHAT, code_point)?;
            self.expect(b'}')?;
            return Ok(character);
        }
        let character = self.character().filter(|found| matches!(found, '"' | '\\'));
        character.ok_or_else(|| self.expected_at(start, WHAT))
    }
}

#[inline]
pub fn parse_unsigned(word: &str) -> Option<u128> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        _ => (word, 10),
    };
    u128::from_str_radix(digits, radix).ok()
}
