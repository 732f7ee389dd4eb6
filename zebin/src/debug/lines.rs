//! Leads from an offset in a code section to its place in the source.

use super::Bytes;

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourcePosition {
    pub path: String,
    pub line: u32,
}

impl SourcePosition {
    /// Returns the name of the file and the line, as in `square.h:2`.
    pub fn place(&self) -> String {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        format!("{name}:{}", self.line)
    }
}

/// The lines of one code section, which one or more units describe.
pub(crate) struct LineTable<'d>(pub(super) Vec<addr2line::Context<Bytes<'d>>>);

impl LineTable<'_> {
    /// Returns the line of an instruction, and then each call that it was inlined through.
    pub fn at(&self, offset: u64) -> gimli::Result<Vec<SourcePosition>> {
        let mut positions = Vec::new();
        for unit in &self.0 {
            let mut frames = unit.find_frames(offset).skip_all_loads()?;
            while let Some(frame) = frames.next()? {
                // The compiler gives no line to code that it has made up or merged.
                if let Some(addr2line::Location {
                    file: Some(path),
                    line: Some(line),
                    ..
                }) = frame.location
                {
                    let path = path.into();
                    positions.push(SourcePosition { path, line });
                }
            }
            if !positions.is_empty() {
                break;
            }
        }
        Ok(positions)
    }
}
