//! Where the parser of Intel's driver departs from YAML. This serves the checks of the `zebin`
//! crate, and no one else.

use crate::bytes::{continues_word, count_lines, is_blank};
use crate::lines::{UsedLine, end_of_entry, line_start, used_lines};
use alloc::vec::Vec;
use memchr::memmem;

/// The keys of a kernel that may be empty. An empty list of the other kinds does not decode at all.
const KEYS_THAT_MAY_BE_EMPTY: [&str; 4] = [
    "user_attributes",
    "inline_samplers",
    "experimental_properties",
    "debug_env",
];

/// A text, cut where the driver cuts it.
pub struct DriverParts<'t> {
    /// The part that the driver decodes when it loads the module.
    pub at_load: &'t [u8],
    /// The part that it decodes on demand, and takes no kernel from.
    pub on_demand: &'t [u8],
}

/// Cuts a text where the driver does.
pub fn split_as_driver(text: &[u8]) -> DriverParts<'_> {
    let misc_info = memmem::find(text, b"kernels_misc_info");
    let cut = misc_info.filter(|&offset| memmem::find(&text[offset..], b"required_libs").is_none());
    let (at_load, on_demand) = text.split_at(cut.unwrap_or(text.len()));
    DriverParts { at_load, on_demand }
}

/// An empty key of a kernel that stands between a block and another key.
///
/// The driver's parser links its tree wrongly there, and loses the kernel's later keys without a
/// word.
pub struct HidingKey {
    /// Its line, counted from 1.
    pub line: usize,
    /// Whether `name` or `execution_env` is among the lost keys, so that the driver refuses the
    /// module.
    pub hides_required_key: bool,
}

/// Returns the first key that hides a required one, or else the first that hides any.
pub fn key_that_hides_others(text: &[u8]) -> Option<HidingKey> {
    let mut offsets = Vec::new();
    for key in KEYS_THAT_MAY_BE_EMPTY {
        offsets.extend(memmem::find_iter(text, key).filter(|&offset| hides_keys(text, offset)));
    }
    offsets.sort_unstable();

    let at = |offset: usize, hides_required_key| HidingKey {
        line: count_lines(&text[..offset]) + 1,
        hides_required_key,
    };
    let mut searched = 0;
    for &offset in &offsets {
        if offset < searched {
            continue;
        }
        let indent = UsedLine::of(&text[line_start(text, offset)..])?.indent;
        searched = end_of_entry(text, offset, indent - 1);
        let mut siblings =
            used_lines(&text[..searched], offset).filter(|line| line.indent == indent);
        if siblings.any(|line| line.has_key("name") || line.has_key("execution_env")) {
            return Some(at(offset, true));
        }
    }
    offsets.first().map(|&offset| at(offset, false))
}

fn hides_keys(text: &[u8], key_offset: usize) -> bool {
    let start = text[..key_offset]
        .iter()
        .rposition(|&byte| !is_blank(byte))
        .map_or(0, |last| last + 1);
    if !text[..start].ends_with(b"\n") {
        return false;
    }
    let mut indents = used_lines(text, start).map(|line| line.indent);
    let indent = indents.next();
    let is_followed_by_sibling = indent == indents.next();
    if !is_followed_by_sibling {
        return false;
    }
    let previous = text[..start]
        .rsplit(|&byte| byte == b'\n')
        .find_map(UsedLine::of);
    previous.map(|line| line.indent) > indent
}

/// Returns the first line that is a lone word, or a dash and a key without a value. The driver's
/// parser aborts there.
pub fn line_that_aborts(text: &[u8]) -> Option<usize> {
    text.split(|&byte| byte == b'\n')
        .position(aborts)
        .map(|index| index + 1)
}

fn aborts(line: &[u8]) -> bool {
    let content = UsedLine::of(line).map_or(&[][..], |line| line.content.trim_ascii_end());
    let word = match content.strip_prefix(b"- ") {
        Some(item) => item.strip_suffix(b":").unwrap_or(item),
        None => content,
    };
    word.iter().any(u8::is_ascii_alphabetic) && word.iter().all(|&byte| continues_word(byte))
}
