//! Joins and slims zebins and fat archives, and reports any device or driver that the result loses.

mod merge;
mod naming;
mod recipe;
mod strip;

#[cfg(feature = "ocloc")]
pub(crate) use merge::SharedIrRule;
pub use merge::{Merge, MergeInput};
pub use recipe::{IabVersion, KernelCode, Recipe};
pub use strip::Strip;

use crate::driver::CoverageChange;

/// The result of [`Merge::apply`] or [`Strip::apply`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The new file.
    pub bytes: Vec<u8>,
    /// The verdicts that are worse for the new file than for what it was made from.
    pub losses: Vec<CoverageChange>,
}
