//! Gives instructions their source lines, with the text of each where the file can be found.

use super::listing::{AtOffset, Listing};
use crate::debug::{DebugInfo, SourcePosition};
use crate::scan::read_regular_file;
use crate::{Body, Module};
use hashbrown::HashMap;
use std::path::{Component, Path, PathBuf};

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// Its file and number, such as `square.h:2`.
    pub place: String,
    /// The calls that it was inlined through, with the innermost first.
    pub inlined_at: Vec<String>,
    /// The line in a system header that the instruction is from, if `place` is the user's line
    /// that led there.
    pub through: Option<String>,
    /// Its text, if the file was found.
    pub text: Option<String>,
}

/// Whether a kernel or function has source lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceState {
    /// It has.
    Present,
    /// Its module has no DWARF.
    NoDwarf,
    /// The DWARF has no lines for it.
    NoLines,
    /// The DWARF cannot be read, for this reason.
    Unreadable(String),
}

pub(crate) struct SourceLines<'m> {
    debug_info: DebugInfo,
    files: SourceFiles<'m>,
}

struct SourceFiles<'m> {
    /// The folders that the user has named.
    named: &'m [PathBuf],
    /// The folders that are tried last.
    nearby: [PathBuf; 2],
    /// The lines of each file that has been sought, by its path in the DWARF.
    lines: HashMap<String, Vec<String>>,
}

impl<'m> SourceLines<'m> {
    pub fn new(module: &Module<'_>, module_file: &Path, folders: &'m [PathBuf]) -> Self {
        Self {
            debug_info: DebugInfo::new(module),
            files: SourceFiles {
                named: folders,
                nearby: [module_file.with_file_name(""), PathBuf::new()],
                lines: HashMap::new(),
            },
        }
    }

    pub fn annotate(&mut self, body: Body<'_>, listing: &mut Listing<'_>) -> SourceState {
        match self.of(body) {
            Ok(lines) => {
                listing.source = lines;
                SourceState::Present
            }
            Err(state) => state,
        }
    }

    /// Returns the line of each instruction that has another line than the one before.
    pub fn of(&mut self, body: Body<'_>) -> Result<Vec<AtOffset<SourceLine>>, SourceState> {
        if self.debug_info.is_empty() {
            return Err(SourceState::NoDwarf);
        }
        let unreadable = |error: gimli::Error| SourceState::Unreadable(error.to_string());
        let section = body.section_index().ok_or(SourceState::NoLines)?;
        let platform = body.platform().map_err(|_| SourceState::NoLines)?;
        let table = self.debug_info.line_table(section).map_err(unreadable)?;
        let table = table.ok_or(SourceState::NoLines)?;
        let mut lines = Vec::new();
        let mut previous = Vec::new();
        for slot in xe_isa::slots(platform, body.whole_code()) {
            let offset = slot.offset as u64;
            let positions = table.at(body.start() + offset).map_err(unreadable)?;
            if !positions.is_empty() && positions != previous {
                let value = self.files.line(&positions);
                lines.push(AtOffset { offset, value });
                previous = positions;
            }
        }
        if lines.is_empty() {
            return Err(SourceState::NoLines);
        }
        Ok(lines)
    }
}

impl SourceFiles<'_> {
    /// `positions` has an instruction's line, and then each call that it was inlined through.
    fn line(&mut self, positions: &[SourcePosition]) -> SourceLine {
        let is_own = |position: &SourcePosition| !is_system_header(&position.path);
        let own = positions.iter().position(is_own).unwrap_or(0);
        let is_other_own_line = |call: &&SourcePosition| is_own(call) && **call != positions[own];
        let calls = positions[own + 1..].iter().filter(is_other_own_line);
        SourceLine {
            place: positions[own].place(),
            inlined_at: calls.map(SourcePosition::place).collect(),
            through: (own > 0).then(|| positions[0].place()),
            text: self.text(&positions[own]),
        }
    }

    fn text(&mut self, position: &SourcePosition) -> Option<String> {
        if !self.lines.contains_key(&position.path) {
            let lines = self.read_lines(Path::new(&position.path));
            self.lines.insert(position.path.clone(), lines);
        }
        let index = (position.line as usize).checked_sub(1)?;
        self.lines[&position.path].get(index).cloned()
    }

    fn read_lines(&self, recorded: &Path) -> Vec<String> {
        let mut paths = candidates(recorded, self.named);
        paths.push(recorded.into());
        paths.extend(candidates(recorded, &self.nearby));
        let bytes = paths.iter().find_map(|path| read_regular_file(path));
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let lines = text.trim_start_matches('\u{feff}').lines();
        lines.map(|line| line.trim().into()).collect()
    }
}

/// Returns where a file may be below some folders, with the longest ends of its path first.
fn candidates(recorded: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for component in recorded.components() {
        match component {
            Component::Normal(name) => names.push(name),
            Component::ParentDir => _ = names.pop(),
            _ => {}
        }
    }
    let mut paths = Vec::new();
    for skipped in 0..names.len() {
        let end: PathBuf = names[skipped..].iter().collect();
        paths.extend(folders.iter().map(|folder| folder.join(&end)));
    }
    paths
}

/// Tells whether a file belongs to the compiler or the system, and not to the user.
fn is_system_header(path: &str) -> bool {
    const MARKS: [&str; 8] = [
        "/include/sycl/",
        "/include/CL/",
        "/include/c++/",
        "/include/oneapi/",
        "/lib/clang/",
        "/usr/include/",
        "/libdevice/",
        "/opencl-c",
    ];
    let path = format!("/{}", path.replace('\\', "/"));
    MARKS.iter().any(|mark| path.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_ends_of_a_path_are_tried_first_and_stay_below_the_folder() {
        let found = candidates(Path::new("/build/x/../gemm/util.h"), &["src".into()]);
        let expected = ["src/build/gemm/util.h", "src/gemm/util.h", "src/util.h"];
        assert_eq!(found, expected.map(PathBuf::from));
    }
}
