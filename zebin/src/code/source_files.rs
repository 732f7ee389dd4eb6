//! Gives instructions their source lines, with the text of each where the file can be found.

use super::dwarf::{DebugInfo, SourcePosition};
use super::listing::AtOffset;
use crate::ocloc::read_regular_file;
use crate::{Body, Module};
use hashbrown::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// Its file and number, such as `square.h:2`.
    pub place: String,
    /// The calls that it was inlined through, with the innermost first.
    pub inlined_at: Vec<String>,
    /// Its text, if the file was found.
    pub text: Option<String>,
}

pub(super) struct SourceLines<'m> {
    debug_info: DebugInfo<'m>,
    files: SourceFiles<'m>,
}

struct SourceFiles<'m> {
    folders: &'m [PathBuf],
    /// The lines of each file that has been sought, by its path in the DWARF.
    lines: HashMap<String, Vec<String>>,
}

impl<'m> SourceLines<'m> {
    pub fn new(module: &'m Module<'_>, folders: &'m [PathBuf]) -> Self {
        Self {
            debug_info: DebugInfo::new(module),
            files: SourceFiles {
                folders,
                lines: HashMap::new(),
            },
        }
    }

    /// Returns the line of each of these instructions that has another line than the one before.
    pub fn of(
        &mut self,
        body: Body<'_>,
        offsets: impl Iterator<Item = u64>,
    ) -> Vec<AtOffset<SourceLine>> {
        let mut lines = Vec::new();
        let Some(table) = self.debug_info.line_table(body.name(), body.start()) else {
            return lines;
        };
        let mut previous = Vec::new();
        for offset in offsets {
            let positions = table.at(body.start() + offset);
            if let Some((position, calls)) =
                positions.split_first().filter(|_| positions != previous)
            {
                let inlined_at = calls.iter().map(place).collect();
                let value = SourceLine {
                    place: place(position),
                    inlined_at,
                    text: self.files.text(position),
                };
                lines.push(AtOffset { offset, value });
                previous = positions;
            }
        }
        lines
    }
}

impl SourceFiles<'_> {
    fn text(&mut self, position: &SourcePosition) -> Option<String> {
        let folders = self.folders;
        let lines = self
            .lines
            .entry_ref(&position.path)
            .or_insert_with(|| read_lines(position, folders));
        lines.get((position.line as usize).checked_sub(1)?).cloned()
    }
}

fn read_lines(position: &SourcePosition, folders: &[PathBuf]) -> Vec<String> {
    let mut paths = vec![PathBuf::from(&position.path)];
    paths.extend(
        folders
            .iter()
            .map(|folder| folder.join(file_name(position))),
    );
    let bytes = paths
        .iter()
        .find_map(|path| read_regular_file(path))
        .unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.trim_start_matches('\u{feff}')
        .lines()
        .map(|line| line.trim().into())
        .collect()
}

fn file_name(position: &SourcePosition) -> &OsStr {
    Path::new(&position.path).file_name().unwrap_or_default()
}

fn place(position: &SourcePosition) -> String {
    format!("{}:{}", file_name(position).display(), position.line)
}
