//! Keys and words that the schema does not know, kept as text so that they can be written back.

use crate::emitter::Emitter;
use crate::error::Result;
use crate::lines::UsedLine;
use crate::objection::{Objection, Path};
use crate::scanner::{END, Scanner};
use alloc::{boxed::Box, vec::Vec};

/// The entries of one map that the schema does not know.
#[derive(Clone, Debug, Default)]
#[expect(
    clippy::box_collection,
    reason = "nearly always empty, and part of every argument"
)]
pub struct Unknown<'a>(Option<Box<Vec<UnknownEntry<'a>>>>);

/// An unknown key, or a known key with an unknown word as its value.
#[derive(Clone, Copy, Debug)]
pub struct UnknownEntry<'a> {
    /// The key.
    pub key: &'a str,
    /// The value on the key's line, as written.
    pub value: &'a str,
    /// The lines nested under the key, as written.
    pub nested: &'a str,
    nested_indent: i32,
    /// The number of known keys before it, or `None` for an unknown word, which has its key's
    /// place.
    place: Option<usize>,
}

impl<'a> UnknownEntry<'a> {
    fn nested_lines(&self) -> Vec<NestedLine<'a>> {
        let mut lines = Vec::new();
        for (number, line) in self.nested.split('\n').enumerate() {
            let Some(used) = UsedLine::of(line.as_bytes()) else {
                continue;
            };
            // The nested text starts at the first line's first token.
            let extra_indent = if number == 0 {
                0
            } else {
                (used.indent - self.nested_indent).max(0) as usize
            };
            let text = line[line.len() - used.content.len()..].trim_ascii_end();
            lines.push(NestedLine { extra_indent, text });
        }
        lines
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NestedLine<'a> {
    /// How much deeper it is indented than the first nested line.
    extra_indent: usize,
    text: &'a str,
}

/// What an unknown key says, without its place and indentation.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Meaning<'a> {
    key: &'a str,
    value: &'a str,
    nested: Vec<NestedLine<'a>>,
}

impl<'a> Unknown<'a> {
    /// Returns the entries, in the order of the text.
    pub fn entries(&self) -> &[UnknownEntry<'a>] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    fn push(&mut self, scanner: &mut Scanner<'a>, entry: UnknownEntry<'a>) -> Result<()> {
        self.0.get_or_insert_default().push(entry);
        scanner.reserve(4 * size_of::<UnknownEntry<'_>>())
    }

    /// Reads an entry whose key is unknown.
    #[cold]
    pub(crate) fn decode_entry(&mut self, scanner: &mut Scanner<'a>, place: usize) -> Result<()> {
        let key = scanner.key()?;
        let mut entry = UnknownEntry {
            key,
            value: scanner.raw_value()?,
            nested: "",
            nested_indent: END,
            place: Some(place),
        };
        if entry.value.is_empty() {
            let parent = scanner.indent;
            scanner.open_block()?;
            let start = scanner.position();
            entry.nested_indent = scanner.indent;
            let end = scanner.skip_lines_under(parent)?;
            entry.nested = scanner.text(start, end);
        } else {
            scanner.next_line()?;
        }
        self.push(scanner, entry)
    }

    /// Keeps the unknown word that the scanner has just read.
    #[cold]
    pub(crate) fn keep_word(&mut self, scanner: &mut Scanner<'a>, key: &'a str) -> Result<()> {
        let value = scanner.unknown_word;
        self.push(
            scanner,
            UnknownEntry {
                key,
                value,
                nested: "",
                nested_indent: END,
                place: None,
            },
        )
    }

    /// Returns the unknown word that a known key holds.
    pub fn word(&self, key: &str) -> Option<&'a str> {
        self.entries()
            .iter()
            .rfind(|entry| entry.key == key && entry.place.is_none())
            .map(|entry| entry.value)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &UnknownEntry<'a>> {
        self.entries().iter().filter(|entry| entry.place.is_some())
    }

    fn meanings(&self) -> Vec<Meaning<'a>> {
        let meaning = |entry: &UnknownEntry<'a>| Meaning {
            key: entry.key,
            value: entry.value,
            nested: entry.nested_lines(),
        };
        let mut meanings: Vec<_> = self.keys().map(meaning).collect();
        meanings.sort();
        meanings
    }

    /// Writes the unknown keys that stood after `place` known ones.
    #[inline(always)]
    pub(crate) fn emit_at(&self, place: usize, emitter: &mut Emitter) -> Result<()> {
        if self.0.is_none() {
            Ok(())
        } else {
            self.emit_entries_at(place, emitter)
        }
    }

    #[cold]
    fn emit_entries_at(&self, place: usize, emitter: &mut Emitter) -> Result<()> {
        for entry in self
            .entries()
            .iter()
            .filter(|entry| entry.place == Some(place))
        {
            emitter.key(entry.key, !entry.value.is_empty());
            if entry.value.is_empty() {
                emitter.block(|emitter| {
                    for line in entry.nested_lines() {
                        emitter.verbatim_line(line.extra_indent, line.text);
                    }
                    Ok(())
                })?;
            } else {
                emitter.scalar([entry.value]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn find_objections(&self, path: &Path<'_>, found: &mut Vec<Objection>) {
        found.extend(
            self.keys()
                .map(|entry| Objection::key(&Path::Key(path, entry.key))),
        );
    }

    /// Objects to a key that holds an unknown word, or none although it needs one.
    #[cold]
    pub(crate) fn object_to_word(&self, path: &Path<'_>, key: &str, found: &mut Vec<Objection>) {
        found.push(Objection::word(path, self.word(key).unwrap_or_default()));
    }
}

/// Two are equal when the same keys hold the same values, whatever their order and indentation.
impl PartialEq for Unknown<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let are_both_empty = self.0.is_none() && other.0.is_none();
        are_both_empty || self.meanings() == other.meanings()
    }
}
