//! What Intel's drivers do with a file, worked out without a GPU.
//!
//! A file's [`Coverage`] has its verdict for each device, API and driver release.
//! [`Module::check`](crate::Module::check) lists what is wrong with a single module.
//!
//! ```
//! use zebin::driver::Coverage;
//! use zebin::{Api, Device, Driver, Verdict};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/bin/printf.bmg-g21.26.27.bin");
//! let bytes = std::fs::read(path)?;
//! let coverage = Coverage::of(&bytes);
//! let b580 = Device::find("b580")?;
//! assert_eq!(coverage.verdict(&b580, Driver::default()), Verdict::Native);
//!
//! let older = Driver::new(Api::LevelZero, Some("25.05".parse()?));
//! assert_eq!(coverage.verdict(&b580, older), Verdict::Rejected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod coverage;
mod explain;
pub(crate) mod matching;
mod module_check;
mod recompile;
mod rules;
mod select;
mod table;
mod verdict;

pub use crate::finding::{Code, Finding, FindingList, Severity};
#[cfg(feature = "write")]
pub(crate) use candidate::Ir;
pub use coverage::Coverage;
pub use explain::{OtherReleases, Outcome};
pub use module_check::check;
pub use select::{Selection, select};
pub use table::{CoverageChange, CoverageTable};
pub use verdict::Verdict;
