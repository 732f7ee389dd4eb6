//! What an edit costs the devices that have no machine code of their own in a file.

use crate::check::select::{Offer, choose, offer_of};
use crate::{Device, Module, Verdict};

/// The known devices that recompile `before` and reject `after`.
pub fn lost_recompilation<'a>(before: &'a [u8], after: &'a [u8]) -> impl Iterator<Item = Device> + 'a {
    let (before, after) = (verdicts(before), verdicts(after));
    Device::all().iter().copied().filter(move |it| before(it) == Verdict::Recompiled && after(it) == Verdict::Rejected)
}

/// A single module is parsed once for all devices.
fn verdicts(bytes: &[u8]) -> impl Fn(&Device) -> Verdict {
    let module = Module::parse(bytes);
    move |device| match module.as_ref().map(|module| offer_of(module, device)) {
        Ok(Offer::Code) => Verdict::Native,
        Ok(Offer::Ir(_)) => Verdict::Recompiled,
        Ok(Offer::Nothing(_)) => Verdict::Rejected,
        Err(_) => choose(bytes, device).verdict,
    }
}
