//! Keys and words that the schema does not know, kept as text so that they can be written back.

use crate::document::{Objection, Path};
use crate::emitter::Emitter;
use crate::error::Result;
use crate::scanner::{END, Scanner, split_indent};
use alloc::{boxed::Box, vec::Vec};

/// The entries of one map that the schema does not know.
#[derive(Clone, Debug, Default)]
#[expect(clippy::box_collection, reason = "nearly always empty, and part of every argument")]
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
    /// How many known keys go before it; `None` for an unknown word, which has its key's place.
    place: Option<usize>,
}

impl<'a> UnknownEntry<'a> {
    /// The nested lines, with their indentation past the first one's.
    fn nested_lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let base = self.nested_indent;
        self.nested.split('\n').enumerate().filter_map(move |(number, line)| {
            let (indent, content) = split_indent(line.as_bytes());
            let extra = if number == 0 { 0 } else { (indent - base).max(0) as usize };
            Some((extra, line.get(line.len() - content?.len()..)?.trim_ascii_end()))
        })
    }
}

impl<'a> Unknown<'a> {
    /// The entries, in the order of the text.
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
        let mut entry =
            UnknownEntry { key, value: scanner.raw_value()?, nested: "", nested_indent: END, place: Some(place) };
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
        self.push(scanner, UnknownEntry { key, value, nested: "", nested_indent: END, place: None })
    }

    /// The unknown word that a known key holds.
    pub fn word(&self, key: &str) -> Option<&'a str> {
        self.entries().iter().rfind(|entry| entry.key == key && entry.place.is_none()).map(|entry| entry.value)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &UnknownEntry<'a>> {
        self.entries().iter().filter(|entry| entry.place.is_some())
    }

    /// Writes the unknown keys that stood after `place` known ones.
    #[inline(always)]
    pub(crate) fn emit_at(&self, place: usize, emitter: &mut Emitter) -> Result<()> {
        if self.0.is_none() { Ok(()) } else { self.emit_entries_at(place, emitter) }
    }

    #[cold]
    fn emit_entries_at(&self, place: usize, emitter: &mut Emitter) -> Result<()> {
        for entry in self.entries().iter().filter(|entry| entry.place == Some(place)) {
            emitter.key(entry.key, !entry.value.is_empty());
            if entry.value.is_empty() {
                emitter.block(|emitter| {
                    entry.nested_lines().for_each(|(extra, line)| emitter.verbatim_line(extra, line));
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
        found.extend(self.keys().map(|entry| Objection::key(&Path::Key(path, entry.key))));
    }

    /// For a key that holds an unknown word, or none although it needs one.
    #[cold]
    pub(crate) fn object_to_word(&self, path: &Path<'_>, key: &str, found: &mut Vec<Objection>) {
        found.push(Objection::word(path, self.word(key).unwrap_or_default()));
    }
}

/// Equal when the same keys hold the same values, whatever their order and indentation.
impl PartialEq for Unknown<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        fn sorted<'a>(unknown: &Unknown<'a>) -> Vec<impl Ord + use<'a>> {
            let contents =
                |entry: &UnknownEntry<'a>| (entry.key, entry.value, entry.nested_lines().collect::<Vec<_>>());
            let mut entries: Vec<_> = unknown.keys().map(contents).collect();
            entries.sort();
            entries
        }
        self.0.is_none() && other.0.is_none() || sorted(self) == sorted(other)
    }
}
