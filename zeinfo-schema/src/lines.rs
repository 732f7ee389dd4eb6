//! Moves through a text by its lines and their indentation, without decoding it.

use crate::bytes::{count_while, is_blank};
use memchr::{memchr, memrchr};

const TAB_WIDTH: i32 = 4;

/// A line that holds more than a comment or a document marker.
#[derive(Clone, Copy)]
pub(crate) struct UsedLine<'t> {
    pub indent: i32,
    /// The text from its first token on.
    pub content: &'t [u8],
}

impl<'t> UsedLine<'t> {
    /// Reads the line that starts the text, or returns `None` if it holds nothing.
    pub fn of(text: &'t [u8]) -> Option<Self> {
        let (blanks, content) = text.split_at(count_while(text, is_blank));
        let is_marker = content.starts_with(b"---") || content.starts_with(b"...");
        if is_marker || matches!(content, [] | [b'\n' | b'#', ..]) {
            return None;
        }
        Some(Self {
            indent: blanks.iter().map(|&blank| width(blank)).sum(),
            content,
        })
    }

    pub fn has_key(&self, key: &str) -> bool {
        let after = self
            .content
            .strip_prefix(key.as_bytes())
            .unwrap_or_default();
        after.iter().find(|&&byte| !is_blank(byte)) == Some(&b':')
    }

    /// Returns where the line starts in a text that it is a part of, and that ends where its
    /// content does.
    pub fn start_in(&self, text: &[u8]) -> usize {
        line_start(text, text.len() - self.content.len())
    }
}

fn width(blank: u8) -> i32 {
    match blank {
        b' ' => 1,
        b'\t' => TAB_WIDTH,
        _ => 0,
    }
}

pub(crate) fn line_start(text: &[u8], offset: usize) -> usize {
    memrchr(b'\n', &text[..offset]).map_or(0, |newline| newline + 1)
}

pub(crate) fn next_line(text: &[u8], offset: usize) -> usize {
    memchr(b'\n', &text[offset..]).map_or(text.len(), |newline| offset + newline + 1)
}

/// Returns each line that holds something, from the one that starts at this offset on.
pub(crate) fn used_lines(text: &[u8], start: usize) -> impl Iterator<Item = UsedLine<'_>> {
    let starts = core::iter::successors(Some(start), |&offset| {
        (offset < text.len()).then(|| next_line(text, offset))
    });
    starts.filter_map(|offset| UsedLine::of(&text[offset..]))
}

/// Tells whether the line at this offset holds something, and is indented no deeper than `indent`.
pub(crate) fn starts_entry(text: &[u8], offset: usize, indent: i32) -> bool {
    UsedLine::of(&text[offset..]).is_some_and(|line| line.indent <= indent)
}

/// Returns the start of the next line that is indented no deeper than `indent`.
pub(crate) fn end_of_entry(text: &[u8], start: usize, indent: i32) -> usize {
    let mut offset = start;
    loop {
        if indent == 0 {
            offset = skip_indented_lines(text, offset);
        }
        offset = next_line(text, offset);
        if offset == text.len() || starts_entry(text, offset, indent) {
            return offset;
        }
    }
}

/// Passes over blocks in which every line starts with a space.
fn skip_indented_lines(text: &[u8], mut offset: usize) -> usize {
    const BLOCK_BYTES: usize = 128;
    while let Some(block) = text[offset..].first_chunk::<{ BLOCK_BYTES + 1 }>() {
        // The test does not stop early, so that it vectorises.
        let pairs = block[..BLOCK_BYTES].iter().zip(&block[1..]);
        let has_unindented_line = pairs.fold(false, |found, (&byte, &next)| {
            found | ((byte == b'\n') & (next != b' '))
        });
        if has_unindented_line {
            break;
        }
        offset += BLOCK_BYTES;
    }
    offset
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_ends_at_the_next_used_line_of_its_depth() {
        for nested_lines in [0, 1, 40] {
            let entry = [
                &b"a:\n"[..],
                &b"  b: 1\n".repeat(nested_lines),
                b"# comment\n\n\tc: 2\n",
            ]
            .concat();
            assert_eq!(
                end_of_entry(&[&entry[..], b"d: 3\n"].concat(), 0, 0),
                entry.len()
            );
        }
    }
}
