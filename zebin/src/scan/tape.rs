//! Walks the headers of a tar file, so that each file in it is searched as a file of its own.

use super::budget::Budget;
use super::span::Span;
use crate::{Error, Result};
use std::ops::Range;

const MAGIC: &[u8] = b"ustar";
const MAGIC_OFFSET: u64 = 257;
const BLOCK_BYTES: u64 = 512;

#[derive(Default)]
pub(super) struct Tape {
    pub files: Vec<TapeFile>,
    /// Where the last whole file ends, with its padding.
    pub length: u64,
    pub damage: Option<Error>,
}

pub(super) struct TapeFile {
    pub name: String,
    pub range: Range<u64>,
}

impl Tape {
    /// Returns `None` if the span is no tar file.
    pub fn read(span: &Span, budget: &Budget) -> Result<Option<Self>> {
        if span.peek(MAGIC_OFFSET, MAGIC.len() as u64)? != MAGIC {
            return Ok(None);
        }
        let mut tape = Self::default();
        let mut archive = tar::Archive::new(span.reader());
        for entry in archive.entries_with_seek()? {
            budget.count_find()?;
            let Ok(entry) = entry else {
                break;
            };
            let start = entry.raw_file_position();
            let end = start.saturating_add(entry.size());
            if end > span.len() {
                break;
            }
            tape.length = end.next_multiple_of(BLOCK_BYTES);
            if entry.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                tape.files.push(TapeFile {
                    name,
                    range: start..end,
                });
            }
        }
        // A block of zeros marks the end.
        if span.peek(tape.length, BLOCK_BYTES)?[..] != [0; BLOCK_BYTES as usize] {
            let end = tape.length;
            let error = error!(
                Malformed,
                "the tar file is damaged or cut short after offset {end:#x}"
            );
            tape.damage = Some(error.with_offset(end));
        }
        Ok(Some(tape))
    }
}
