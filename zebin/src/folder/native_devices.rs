//! Records in a manifest where the original loaded natively, so that packing can name what an edit
//! loses.

use super::manifest::NativeEntry;
use crate::driver::{Coverage, CoverageChange, CoverageTable};
use crate::{Api, Device, Release, Releases, Result, Verdict};

pub(super) fn record(bytes: &[u8]) -> Vec<NativeEntry> {
    let coverage = Coverage::of(bytes);
    let table = coverage.table(&coverage.devices());
    let mut entries = Vec::new();
    for device in table.devices() {
        let native = |api| table.releases(&device, api, Verdict::Native);
        if native(Api::LevelZero) == native(Api::OpenCl) {
            add(&mut entries, &device, None, native(Api::LevelZero));
        } else {
            add(
                &mut entries,
                &device,
                Some("level-zero"),
                native(Api::LevelZero),
            );
            add(&mut entries, &device, Some("opencl"), native(Api::OpenCl));
        }
    }
    entries
}

fn add(entries: &mut Vec<NativeEntry>, device: &Device, api: Option<&str>, releases: Releases) {
    for run in releases.runs() {
        let new = NativeEntry {
            devices: device.name().into(),
            api: api.map(String::from),
            from: run.first.to_string(),
            to: run.last.to_string(),
        };
        match entries
            .iter_mut()
            .find(|entry| entry.api == new.api && entry.from == new.from && entry.to == new.to)
        {
            Some(entry) => entry.devices.extend([" ", &new.devices]),
            None => entries.push(new),
        }
    }
}

/// Returns what `packed` has lost beside the original, and beside `with_old_ir`, which is the same
/// edit with nothing left out.
pub(super) fn losses(
    recorded: &[NativeEntry],
    with_old_ir: Option<&[u8]>,
    packed: &[u8],
) -> Result<Vec<CoverageChange>> {
    let mut before = CoverageTable::default();
    for entry in recorded {
        add_to_table(entry, &mut before).map_err(|error| error.at("original.native_on"))?;
    }
    if let Some(coverage) = with_old_ir.map(Coverage::of) {
        before.take_better(&coverage.table(&coverage.devices()));
    }
    Ok(before.losses_to(&Coverage::of(packed).table(&before.devices())))
}

fn add_to_table(entry: &NativeEntry, table: &mut CoverageTable) -> Result<()> {
    let only_api: Option<Api> = entry.api.as_deref().map(str::parse).transpose()?;
    let from: Release = entry.from.parse()?;
    let to: Release = entry.to.parse()?;
    for name in entry.devices.split_whitespace() {
        let device = Device::find(name)?;
        for api in Api::ALL
            .into_iter()
            .filter(|&api| only_api.is_none_or(|only| only == api))
        {
            table.add(device, api, Releases::between(from, to), Verdict::Native);
        }
    }
    Ok(())
}
