//! The result of each command, as plain data. The program, its JSON and Python all show these
//! values.

mod check;
mod diff;
mod dump;
mod extract;
mod filter;
#[cfg(feature = "ocloc")]
mod listings;
mod walk;

pub use check::{
    Check, CheckReport, CheckTotals, DeviceVerdict, FileTotals, Gates, ModuleCheck, ProgramCheck,
    ReleaseNote, RepeatedFinding, VerdictCounts,
};
pub use diff::{Change, ChangeStatus, DeviceDiff, Diff, DiffReport, KernelChange, VerdictChange};
pub use dump::{
    ByteUse, CodeReport, Detail, DeviceSummary, Dump, ModuleReport, NoteReport, Overview, Ranking,
    RelocationReport, Row, SectionReport, Summary, SymbolReport,
};
pub use extract::{Extract, Portion};
pub use filter::Filter;
#[cfg(feature = "ocloc")]
pub use listings::{Listings, LocatedListing};
pub use walk::Step;
