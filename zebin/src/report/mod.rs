//! The result of each command, as plain data. The program, its JSON and Python all show these
//! values.

mod check;
mod copies;
mod diff;
mod dump;
mod extract;
mod filter;
mod listings;
mod stats;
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
pub use listings::{Heading, ListingPart, Listings};
pub use stats::{
    CodeStats, Depth, KernelStats, LineCost, LiveStats, LoopStats, MemoryStats, Residency, Stats,
    StatsRanking, StatsReport,
};
pub use walk::Step;
