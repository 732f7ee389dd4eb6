//! Gathers the modules of an input by device, and compares device with device.

use super::bodies::{self, KernelChange};
use super::fingerprint::{BodyPrint, Change, ModulePrint, digest};
use crate::{IpVersion, Target};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The changes for one device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DeviceDiff {
    /// Its name in the old file, or `None` if it was added.
    pub old_device: Option<String>,
    /// Its name in the new file, or `None` if it was removed.
    pub new_device: Option<String>,
    /// Whether the new file has no module for it any more.
    pub device_lost: bool,
    /// The changed notes, options, data and symbols. Each lists the values that only one side has.
    pub changes: Vec<Change>,
    /// The kernels and functions that were added, removed or changed, with the regressions first.
    pub kernels: Vec<KernelChange>,
    /// The number of kernels and functions that did not change.
    pub unchanged: u64,
}

impl DeviceDiff {
    /// Tells whether anything differs for this device.
    pub fn differs(&self) -> bool {
        self.old_device != self.new_device || !self.changes.is_empty() || !self.kernels.is_empty()
    }

    /// Returns the number of its regressions. The loss of the device itself counts as one.
    pub fn regressions(&self) -> usize {
        usize::from(self.device_lost)
            + self
                .kernels
                .iter()
                .filter(|kernel| kernel.regressed)
                .count()
    }
}

/// The modules of one input, by device.
#[derive(Default)]
pub(super) struct Devices(BTreeMap<DeviceKey, DeviceModules>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct DeviceKey {
    ip_version: Option<IpVersion>,
    name: String,
}

#[derive(Default)]
struct DeviceModules {
    target: Target,
    properties: BTreeMap<&'static str, BTreeSet<String>>,
    bodies: Vec<BodyPrint>,
    /// The digest of each module.
    digests: Vec<u64>,
}

impl Devices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, module: ModulePrint) {
        let key = DeviceKey {
            ip_version: module.target.ip_version,
            name: module.target.name().into(),
        };
        let device = self.0.entry(key).or_default();
        device.target = module.target;
        device.bodies.extend(module.bodies);
        device.digests.push(module.digest);
        for (property, values) in module.properties {
            device
                .properties
                .entry(property)
                .or_default()
                .extend(values);
        }
    }

    /// An older compiler names only the family of a device that a newer one names exactly.
    fn take_kin(&mut self, old: &Target) -> Option<DeviceModules> {
        let is_kin = |new: &Target| {
            let is_vague = old.ip_version.is_none() || new.ip_version.is_none();
            is_vague
                && new
                    .devices()
                    .iter()
                    .any(|device| old.devices().contains(device))
        };
        let (key, _) = self.0.iter().find(|(_, new)| is_kin(&new.target))?;
        self.0.remove(&key.clone())
    }
}

/// `whole_modules` is false if the prints hold only some of the kernels.
pub(super) fn compare(old: Devices, mut new: Devices, whole_modules: bool) -> Vec<DeviceDiff> {
    let is_one_to_one = old.0.len() == 1 && new.0.len() == 1;
    let exact: Vec<_> = old.0.keys().map(|key| new.0.remove(key)).collect();
    let mut diffs = Vec::new();
    for (old, mut counterpart) in old.0.into_values().zip(exact) {
        if counterpart.is_none() {
            counterpart = if is_one_to_one {
                new.0.pop_first().map(|(_, only)| only)
            } else {
                new.take_kin(&old.target)
            };
        }
        diffs.push(compare_one(Some(old), counterpart, whole_modules));
    }
    for added in new.0.into_values() {
        diffs.push(compare_one(None, Some(added), whole_modules));
    }
    diffs
}

fn compare_one(
    old: Option<DeviceModules>,
    new: Option<DeviceModules>,
    whole_modules: bool,
) -> DeviceDiff {
    let mut diff = DeviceDiff {
        old_device: old.as_ref().map(|old| old.target.name().into()),
        new_device: new.as_ref().map(|new| new.target.name().into()),
        device_lost: new.is_none(),
        ..DeviceDiff::default()
    };
    if let (Some(old), Some(new)) = (&old, &new) {
        diff.device_lost =
            diff.old_device != diff.new_device && !still_serves(&old.target, &new.target);
        diff.changes = changed_properties(old, new);
    }
    let mut old = old.unwrap_or_default();
    let mut new = new.unwrap_or_default();
    let compared = bodies::compare(old.bodies, new.bodies);
    diff.kernels = compared.changes;
    diff.unchanged = compared.unchanged;

    // All parts can be the same and still link differently, if they have moved within a module or
    // between two.
    if whole_modules && !diff.differs() {
        old.digests.sort_unstable();
        new.digests.sort_unstable();
        diff.changes.extend(Change::of_digests(
            "placement",
            digest(old.digests),
            digest(new.digests),
        ));
    }
    diff
}

fn still_serves(old: &Target, new: &Target) -> bool {
    let mut served = old.devices();
    // A module that names its device exactly stands for that one, which comes first.
    if old.ip_version.is_some() {
        served.truncate(1);
    }
    served.iter().any(|device| new.devices().contains(device))
}

fn changed_properties(old: &DeviceModules, new: &DeviceModules) -> Vec<Change> {
    let only_in = |values: &BTreeSet<String>, others| {
        Vec::from_iter(values.difference(others).cloned()).join(" | ")
    };
    let mut changes = Vec::new();
    // Every module has every property, so the two maps have the same keys.
    for ((property, old), new) in old.properties.iter().zip(new.properties.values()) {
        changes.extend(Change::of(property, only_in(old, new), only_in(new, old)));
    }
    changes
}
