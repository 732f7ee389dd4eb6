//! A file's whole coverage as a value, which can be kept, combined and compared.

use super::{Coverage, Verdict};
use crate::{Api, Device, Driver, Release, Releases};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

/// A change only counts the devices without native code if there are more than this.
const MOST_NAMED_DEVICES: usize = 6;

/// The verdicts of a file for some devices, under every API and release. [`Coverage::table`]
/// returns it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CoverageTable {
    rows: BTreeMap<Device, DeviceRow>,
}

/// The verdicts on one device, in the order of [`Api::ALL`].
type DeviceRow = [Cell; Api::ALL.len()];

/// The verdicts through one API. The releases that are in neither set reject the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Cell {
    native: Releases,
    recompiled: Releases,
}

/// Verdicts that differ between two files in the same way. [`CoverageTable::changes_to`] returns
/// them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CoverageChange {
    /// The devices that it affects.
    #[cfg_attr(feature = "serde", serde(serialize_with = "serialize_names"))]
    pub devices: Vec<Device>,
    /// The API that it affects, or `None` for both.
    pub api: Option<Api>,
    /// The releases that it affects, or `None` for all that support the devices.
    pub releases: Option<Releases>,
    /// The verdict for the old file.
    pub old: Verdict,
    /// The verdict for the new file.
    pub new: Verdict,
    /// Whether either file has native code for these devices, under any driver.
    pub has_native_code: bool,
}

#[cfg(feature = "serde")]
fn serialize_names<S: serde::Serializer>(
    devices: &[Device],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(devices.iter().map(Device::name))
}

impl Coverage<'_> {
    /// Works out the verdicts for these devices under every API and release.
    pub fn table(&self, devices: &[Device]) -> CoverageTable {
        let mut table = CoverageTable::default();
        for device in devices {
            let lookup = self.look_up(device);
            let mut row = DeviceRow::default();
            for api in Api::ALL {
                for release in lookup.supported().iter() {
                    row[api as usize].add(
                        Releases::only(release),
                        self.decide(&lookup, api, release).verdict,
                    );
                }
            }
            table.rows.insert(*device, row);
        }
        table
    }
}

impl Cell {
    fn add(&mut self, releases: Releases, verdict: Verdict) {
        match verdict {
            Verdict::Native => self.native = self.native | releases,
            Verdict::Recompiled => self.recompiled = self.recompiled | releases,
            Verdict::Rejected => {}
        }
    }

    fn loads(self) -> Releases {
        self.native | self.recompiled
    }

    fn with(self, verdict: Verdict) -> Releases {
        match verdict {
            Verdict::Native => self.native,
            Verdict::Recompiled => self.recompiled,
            Verdict::Rejected => !self.loads(),
        }
    }

    fn better(self, other: Self) -> Self {
        let native = self.native | other.native;
        Self {
            native,
            recompiled: (self.loads() | other.loads()) & !native,
        }
    }

    fn worse(self, other: Self) -> Self {
        let native = self.native & other.native;
        Self {
            native,
            recompiled: self.loads() & other.loads() & !native,
        }
    }
}

impl CoverageTable {
    fn row(&self, device: &Device) -> DeviceRow {
        self.rows.get(device).copied().unwrap_or_default()
    }

    /// Returns the releases that give this verdict. A device that the table lacks counts as
    /// rejected.
    pub fn releases(&self, device: &Device, api: Api, verdict: Verdict) -> Releases {
        self.row(device)[api as usize].with(verdict) & Releases::supporting(device)
    }

    /// Records a verdict for these releases.
    pub fn add(&mut self, device: Device, api: Api, releases: Releases, verdict: Verdict) {
        self.rows.entry(device).or_default()[api as usize]
            .add(releases & Releases::supporting(&device), verdict);
    }

    /// Returns the devices that it has verdicts for.
    pub fn devices(&self) -> Vec<Device> {
        self.rows.keys().copied().collect()
    }

    /// Takes the better verdict everywhere, as for somebody who has both files and picks one.
    pub fn take_better(&mut self, other: &Self) {
        for (device, other_row) in &other.rows {
            let row = self.rows.entry(*device).or_default();
            *row = core::array::from_fn(|api| row[api].better(other_row[api]));
        }
    }

    /// Takes the worse verdict everywhere, as for a library that needs both programs.
    pub fn take_worse(&mut self, other: &Self) {
        for (device, row) in &mut self.rows {
            let other_row = other.row(device);
            *row = core::array::from_fn(|api| row[api].worse(other_row[api]));
        }
    }

    /// Lists how the verdicts of `new` differ from these, on the devices of this table. Losses come
    /// first.
    pub fn changes_to(&self, new: &Self) -> Vec<CoverageChange> {
        let mut changes: Vec<CoverageChange> = Vec::new();
        for (device, old_row) in &self.rows {
            for change in changes_on(device, old_row, &new.row(device)) {
                change.add_to(&mut changes);
            }
        }
        changes.sort_by_key(|change| !change.is_loss());
        changes
    }

    /// Lists only the changes that are for the worse.
    pub fn losses_to(&self, new: &Self) -> Vec<CoverageChange> {
        let mut changes = self.changes_to(new);
        changes.retain(CoverageChange::is_loss);
        changes
    }
}

fn changes_on(device: &Device, old_row: &DeviceRow, new_row: &DeviceRow) -> Vec<CoverageChange> {
    let mut changes = Vec::new();
    if old_row == new_row {
        return changes;
    }
    let supported = Releases::supporting(device);
    let has_native_code = old_row
        .iter()
        .chain(new_row)
        .any(|cell| !cell.native.is_empty());
    for old in Verdict::ALL {
        for new in Verdict::ALL.into_iter().filter(|&new| new != old) {
            let changed = |api: Api| {
                old_row[api as usize].with(old) & new_row[api as usize].with(new) & supported
            };
            let is_same_for_both = changed(Api::LevelZero) == changed(Api::OpenCl);
            let apis: &[_] = if is_same_for_both {
                &[None]
            } else {
                &Api::ALL.map(Some)
            };
            for &api in apis {
                let releases = changed(api.unwrap_or_default());
                if !releases.is_empty() {
                    let releases = (releases != supported).then_some(releases);
                    changes.push(CoverageChange {
                        devices: [*device].into(),
                        api,
                        releases,
                        old,
                        new,
                        has_native_code,
                    });
                }
            }
        }
    }
    changes
}

impl CoverageChange {
    /// Tells whether the new verdict is the worse one.
    pub fn is_loss(&self) -> bool {
        self.new > self.old
    }

    /// Tells whether it changes the verdict of this driver on this device.
    pub fn affects(&self, device: &Device, driver: Driver) -> bool {
        self.devices.contains(device)
            && self.api.is_none_or(|api| api == driver.api)
            && self.has_release(device, driver.release_for(device))
    }

    fn has_release(&self, device: &Device, release: Release) -> bool {
        self.releases
            .unwrap_or_else(|| Releases::supporting(device))
            .contains(release)
    }

    /// Adds it to a list, as further devices of a change that is the same in all else.
    pub(crate) fn add_to(self, changes: &mut Vec<Self>) {
        let is_alike = |other: &&mut Self| {
            let has_same_verdicts = other.old == self.old && other.new == self.new;
            has_same_verdicts
                && other.api == self.api
                && other.releases == self.releases
                && other.has_native_code == self.has_native_code
        };
        match changes.iter_mut().find(is_alike) {
            Some(other) => {
                other.devices.extend(self.devices);
                other.devices.sort();
                other.devices.dedup();
            }
            None => changes.push(self),
        }
    }

    /// Names the devices, or counts them if they are many and have no native code.
    pub fn device_names(&self) -> alloc::string::String {
        let mut names: Vec<_> = self.devices.iter().map(Device::name).collect();
        if names.len() > MOST_NAMED_DEVICES && !self.has_native_code {
            return alloc::format!("{} devices without native code", names.len());
        }
        names.dedup();
        names.join(", ")
    }
}

/// A change is shown as in "dg2-g10 with OpenCL, releases 24.22 to 26.27: recompiled -> rejected".
impl fmt::Display for CoverageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.device_names())?;
        match (self.api, self.releases) {
            (Some(api), Some(releases)) => write!(f, " with {api}, {}", releases.described())?,
            (Some(api), None) => write!(f, " with {api}")?,
            (None, Some(releases)) => write!(f, " with {}", releases.described())?,
            (None, None) => {}
        }
        write!(f, ": {} -> {}", self.old, self.new)
    }
}
