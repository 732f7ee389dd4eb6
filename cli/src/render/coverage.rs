//! What an edit costs, as text.

use zebin::Verdict;
use zebin::driver::CoverageChange;

/// The losses of this many devices without native code are named one by one.
const MOST_NAMED_DEVICES: usize = 6;

/// Returns a line for each loss. One line stands for all devices that only ever recompiled the
/// file.
pub fn losses(losses: &[CoverageChange]) -> Vec<String> {
    let is_lost_recompilation =
        |loss: &&CoverageChange| loss.old == Verdict::Recompiled && !loss.has_native_code;
    let mut devices: Vec<_> = losses
        .iter()
        .filter(is_lost_recompilation)
        .flat_map(|loss| &loss.devices)
        .collect();
    devices.sort();
    devices.dedup();
    let mut lines = Vec::new();
    if devices.len() > MOST_NAMED_DEVICES {
        lines.push(
            "recompilation is lost: devices without native code in the file now reject it".into(),
        );
    } else if !devices.is_empty() {
        let names: Vec<_> = devices.iter().map(|device| device.name()).collect();
        lines.push(format!(
            "recompilation is lost: the file is now rejected on {}",
            names.join(", ")
        ));
    }
    for loss in losses.iter().filter(|loss| !is_lost_recompilation(loss)) {
        lines.push(format!("lost on {loss}"));
    }
    lines
}
