//! Answers about whole files, as plain data: reports, summaries, verdicts and comparisons.
//!
//! Each is made per [`Program`](crate::scan::Program), to run inside [`scan::for_each`](crate::scan::for_each).

mod demangle;
mod details;
mod diff;
mod extract;
mod filter;
mod fingerprint;
mod report;
mod signature;
#[cfg(feature = "ocloc")]
pub(crate) mod source_lines;
mod summary;
mod verdicts;

pub use demangle::demangle;
pub use details::{NoteReport, RelocationReport, SectionReport, SymbolReport};
pub use diff::{Change, DeviceDiff, Diff, KernelChange};
pub use extract::{Extract, Part, Piece};
pub use filter::{Filter, Problem};
pub use report::{ByteUse, CodeReport, Detail, ModuleReport};
pub use signature::{ArgumentReport, FieldReport, Signature};
pub use summary::{DeviceSummary, Digests, Summary};
pub use verdicts::{Check, CheckTally, DeviceVerdict, ModuleCheck, ProgramCheck};
