//! The one call that a runtime needs to pick a module.

use super::{Coverage, Verdict};
use crate::{Api, Device, Driver, Member};
use alloc::string::String;

/// The newest driver's choice for one device. [`select`] returns it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// What the Level Zero driver does.
    pub verdict: Verdict,
    /// What the OpenCL driver does.
    pub opencl_verdict: Verdict,
    /// The bytes that Level Zero takes, which are the module to load if the verdict is native.
    /// They are empty if it takes nothing.
    pub bytes: &'a [u8],
    /// The member of a fat archive that has those bytes.
    pub member: Option<Member<'a>>,
    /// Why Level Zero does that.
    pub reason: String,
}

/// Tells what the newest driver for a device does with a zebin or a fat archive.
///
/// [`Coverage`] answers the same question for any API and release.
pub fn select<'a>(bytes: &'a [u8], device: Device) -> Selection<'a> {
    let coverage = Coverage::of(bytes);
    let outcome = coverage.outcome(&device, Driver::default());
    Selection {
        verdict: outcome.verdict,
        opencl_verdict: coverage.verdict(&device, Driver::new(Api::OpenCl, None)),
        bytes: outcome.bytes,
        member: outcome.member,
        reason: outcome.reason,
    }
}
