//! Finds parts of a text by their indentation alone, so that only those parts are decoded.

use crate::error::Result;
use crate::lines::{UsedLine, end_of_entry, line_start, next_line, starts_entry, used_lines};
use crate::records::{Kernel, ZeInfo};
use crate::scanner::{Block, END, Scanner};
use crate::value::decode_items;
use alloc::vec::Vec;
use core::ops::Range;
use memchr::{memchr, memmem};

/// A text with more known top-level keys than this repeats some, and no lookup needs those.
const MOST_ENTRIES: usize = 64;

/// Knows where the top-level keys of a text are. A fault in a part that is never asked for goes
/// unseen.
#[derive(Clone, Debug)]
pub struct Index<'a> {
    text: &'a [u8],
    entries: Vec<Range<usize>>,
}

impl<'a> Index<'a> {
    /// Indexes the text that the driver reads at load time, which is all before
    /// `kernels_misc_info`.
    pub fn new(text: &'a [u8]) -> Self {
        let mut index = Self {
            text,
            entries: Vec::new(),
        };
        let Some(first) = used_lines(text, 0).next() else {
            return index;
        };
        let mut start = first.start_in(text);
        while let Some(line) =
            UsedLine::of(&text[start..]).filter(|line| !line.has_key("kernels_misc_info"))
        {
            let end = end_of_entry(text, start, first.indent);
            if ZeInfo::KEYS.iter().any(|key| line.has_key(key.name))
                && index.entries.len() < MOST_ENTRIES
            {
                index.entries.push(start..end);
            }
            start = end;
        }
        index
    }

    /// Decodes the kernel with this name, and no other.
    pub fn kernel(&self, name: &str) -> Result<Option<Kernel<'a>>> {
        let Some(list) = self.entry("kernels") else {
            return Ok(None);
        };
        let text = &self.text[..list.end];
        let Some(first_item) = used_lines(text, list.start).nth(1) else {
            return Ok(None);
        };
        let finder = memmem::Finder::new(name);
        let mut searched = first_item.start_in(text);
        // No item is decoded twice, so the way back to an item's dash stops here.
        let mut decoded_end = searched;
        while searched < text.len()
            && let Some(found) = finder.find(&text[searched..])
        {
            let mut start = line_start(text, searched + found);
            searched = next_line(text, searched + found);
            if !could_name(&text[start..searched], name) {
                continue;
            }
            while start > decoded_end && !starts_entry(text, start, first_item.indent) {
                start = line_start(text, start - 1);
            }
            searched = end_of_entry(text, start, first_item.indent).max(searched);
            decoded_end = searched;
            let kernel = decode_kernel(&text[start..searched])
                .map_err(|error| error.after(&text[..start]))?;
            if kernel.as_ref().is_some_and(|kernel| kernel.name == name) {
                return Ok(kernel);
            }
        }
        Ok(None)
    }

    /// Decodes one top-level key, such as `functions`. The other fields of the result are empty.
    pub fn decode_key(&self, key: &str) -> Result<ZeInfo<'a>> {
        let range = self.entry(key).unwrap_or_default();
        ZeInfo::decode(&self.text[range.clone()])
            .map_err(|error| error.after(&self.text[..range.start]))
    }

    fn entry(&self, key: &str) -> Option<Range<usize>> {
        let has_key = |entry: &&Range<usize>| {
            UsedLine::of(&self.text[entry.start..]).is_some_and(|line| line.has_key(key))
        };
        self.entries.iter().find(has_key).cloned()
    }
}

fn decode_kernel(item: &[u8]) -> Result<Option<Kernel<'_>>> {
    let mut kernels = Vec::with_capacity(1);
    decode_items(
        &mut kernels,
        &mut Scanner::new(item)?,
        &mut Block::under(END),
    )?;
    Ok(kernels.pop())
}

/// Tells whether the line could be `name: NAME`, with or without a dash and quotes.
fn could_name(line: &[u8], name: &str) -> bool {
    let value = value_of_name(line).unwrap_or_default();
    let after_quote = value.get(1..).unwrap_or_default();
    starts_with_whole(value, name) || starts_with_whole(after_quote, name)
}

fn value_of_name(line: &[u8]) -> Option<&[u8]> {
    let content = UsedLine::of(line)?.content;
    let entry = UsedLine::of(content.strip_prefix(b"-").unwrap_or(content))
        .filter(|entry| entry.has_key("name"))?;
    let colon = memchr(b':', entry.content)?;
    Some(UsedLine::of(&entry.content[colon + 1..])?.content)
}

fn starts_with_whole(text: &[u8], name: &str) -> bool {
    let Some(after) = text.strip_prefix(name.as_bytes()) else {
        return false;
    };
    !after
        .first()
        .is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
