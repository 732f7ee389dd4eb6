//! Finds parts of a text by their indentation alone, so that only those parts are decoded.

use crate::error::Result;
use crate::scanner::{Block, END, Scanner, continues_word, is_blank, split_indent};
use crate::value::decode_items;
use crate::{Kernel, ZeInfo};
use alloc::vec::Vec;
use core::ops::Range;
use memchr::{memchr, memmem, memrchr};

/// Where the top-level keys of a text are. Faults in parts that are never asked for go unseen.
#[derive(Clone, Debug)]
pub struct Index<'a> {
    text: &'a [u8],
    entries: Vec<Range<usize>>,
}

impl<'a> Index<'a> {
    /// Indexes the text that the driver reads at load time: all before `kernels_misc_info`.
    pub fn new(text: &'a [u8]) -> Self {
        let mut entries = Vec::new();
        if let Some((mut start, indent)) = used_lines(text, 0).next() {
            while start < text.len() && !has_key(&text[start..], "kernels_misc_info") {
                let end = end_of_entry(text, start, indent);
                // Any text with more has unknown keys, which no lookup needs.
                if ZeInfo::KEYS.iter().any(|key| has_key(&text[start..], key.name)) && entries.len() < 64 {
                    entries.push(start..end);
                }
                start = end;
            }
        }
        Self { text, entries }
    }

    /// Decodes the kernel with this name, and no other.
    pub fn kernel(&self, name: &str) -> Result<Option<Kernel<'a>>> {
        let Some(list) = self.entry("kernels") else { return Ok(None) };
        let text = &self.text[..list.end];
        let Some((mut searched, dash_indent)) = used_lines(text, list.start).nth(1) else { return Ok(None) };
        let finder = memmem::Finder::new(name);
        let mut floor = searched;
        while let Some(found) = finder.find(&text[searched..]).filter(|_| searched < text.len()) {
            let line = line_start(text, searched + found);
            searched = next_line(text, searched + found);
            if !names_exactly(&text[line..searched], name) {
                continue;
            }
            let mut start = line;
            while start > floor && !matches!(split_indent(&text[start..]), (indent, Some(_)) if indent <= dash_indent) {
                start = line_start(text, start - 1);
            }
            searched = end_of_entry(text, start, dash_indent).max(searched);
            floor = searched;
            let mut kernels: Vec<Kernel<'a>> = Vec::with_capacity(1);
            Scanner::new(&text[start..searched])
                .and_then(|mut scanner| decode_items(&mut kernels, &mut scanner, &mut Block::under(END)))
                .map_err(|error| error.after(&text[..start]))?;
            if let Some(kernel) = kernels.pop().filter(|kernel| kernel.name == name) {
                return Ok(Some(kernel));
            }
        }
        Ok(None)
    }

    /// Decodes one top-level key, such as `functions`. The other fields of the result are empty.
    pub fn decode_key(&self, key: &str) -> Result<ZeInfo<'a>> {
        let range = self.entry(key).unwrap_or_default();
        ZeInfo::decode(&self.text[range.clone()]).map_err(|error| error.after(&self.text[..range.start]))
    }

    fn entry(&self, key: &str) -> Option<Range<usize>> {
        self.entries.iter().find(|entry| has_key(&self.text[entry.start..], key)).cloned()
    }
}

/// The line of an empty key of a kernel that stands between a block and another key, and whether
/// `name` or `execution_env` comes after it. Such a line goes first, since the driver then refuses the module.
///
/// The driver's parser mislinks its tree there, and loses the kernel's later keys without a word.
pub fn line_that_hides_keys(text: &[u8]) -> Option<(usize, bool)> {
    let hides_keys = |&at: &usize| {
        let start = text[..at].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
        if !text[..start].ends_with(b"\n") {
            return false;
        }
        let mut lines = used_lines(text, start).map(|(_, indent)| indent);
        let (indent, next) = (lines.next(), lines.next());
        let previous =
            || text[..start].rsplit(|&byte| byte == b'\n').map(split_indent).find(|(_, content)| content.is_some());
        indent == next && previous().map(|(indent, _)| indent) > indent
    };
    // An empty list of the other kinds does not decode at all.
    let keys = ["user_attributes", "inline_samplers", "experimental_properties", "debug_env"];
    let mut found: Vec<_> = keys.iter().flat_map(|key| memmem::find_iter(text, key).filter(hides_keys)).collect();
    found.sort_unstable();
    let mut searched = 0;
    let fatal = found.iter().find(|&&at| {
        if at < searched {
            return false;
        }
        let own = split_indent(&text[line_start(text, at)..]).0;
        searched = end_of_entry(text, at, own - 1);
        let is_required = |line| has_key(line, "name") || has_key(line, "execution_env");
        used_lines(&text[..searched], at).any(|(start, indent)| indent == own && is_required(&text[start..]))
    });
    Some((crate::error::count_lines(&text[..*fatal.or(found.first())?]) + 1, fatal.is_some()))
}

/// The first line that is a lone word, or a dash and a key without a value. The driver's parser aborts there.
pub fn line_that_aborts(text: &[u8]) -> Option<usize> {
    let aborts = |line: &[u8]| {
        let content = split_indent(line).1.unwrap_or_default().trim_ascii_end();
        let word = content.strip_prefix(b"- ").map_or(content, |item| item.strip_suffix(b":").unwrap_or(item));
        word.iter().any(u8::is_ascii_alphabetic) && word.iter().all(|&byte| continues_word(byte))
    };
    text.split(|&byte| byte == b'\n').position(aborts).map(|index| index + 1)
}

fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

fn next_line(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |newline| at + newline + 1)
}

/// The start and indentation of each line that holds something.
fn used_lines(text: &[u8], from: usize) -> impl Iterator<Item = (usize, i32)> {
    core::iter::successors(Some(from), |&at| (at < text.len()).then(|| next_line(text, at))).filter_map(|at| {
        let (indent, content) = split_indent(&text[at..]);
        content.map(|_| (at, indent))
    })
}

fn has_key(line: &[u8], key: &str) -> bool {
    let after = split_indent(line).1.and_then(|content| content.strip_prefix(key.as_bytes()));
    after.is_some_and(|after| after.iter().find(|&&byte| !is_blank(byte)) == Some(&b':'))
}

/// Whether the line could be `name: NAME`, with or without a dash and quotes.
fn names_exactly(line: &[u8], name: &str) -> bool {
    let content = split_indent(line).1.unwrap_or_default();
    let content = content.strip_prefix(b"-").unwrap_or(content);
    let value = memchr(b':', content).and_then(|colon| split_indent(&content[colon + 1..]).1).unwrap_or_default();
    let after = |quote: usize| value.get(quote..)?.strip_prefix(name.as_bytes());
    let ends = |after: &[u8]| !after.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    has_key(content, "name") && (after(0).is_some_and(ends) || after(1).is_some_and(ends))
}

/// The start of the next line that is indented no deeper than `indent`.
fn end_of_entry(text: &[u8], start: usize, indent: i32) -> usize {
    let mut at = start;
    loop {
        if indent == 0 {
            at = skip_indented_lines(text, at);
        }
        at = next_line(text, at);
        if at == text.len() || matches!(split_indent(&text[at..]), (found, Some(_)) if found <= indent) {
            return at;
        }
    }
}

/// Passes over blocks in which every line starts with a space. The test vectorises.
fn skip_indented_lines(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk::<129>() {
        let pairs = block[..128].iter().zip(&block[1..]);
        if pairs.fold(false, |found, (&byte, &next)| found | (byte == b'\n') & (next != b' ')) {
            break;
        }
        at += 128;
    }
    at
}
