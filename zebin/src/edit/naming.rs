//! Names the members of a fat archive so that each device finds its module.

use crate::check::select::{candidates, member_prefixes};
use crate::write::archive::MAX_MEMBER_NAME;
use crate::{Class, Device, Target};

/// A module on its way into an archive.
pub(super) struct Entry<'a> {
    pub bytes: &'a [u8],
    pub target: Target,
    pub class: Class,
    /// The names that it had in other archives.
    pub old_names: Vec<String>,
}

/// A member's name, and the index of its entry.
type Named = (String, usize);

impl Entry<'_> {
    /// Its old name may be the one that a device newer than our table looks for, so that one is kept.
    fn first_name(&self) -> String {
        let is_usable = |name: &&String| {
            name.len() <= MAX_MEMBER_NAME
                && (name.starts_with("64.") || name.starts_with("32."))
                && !name.contains(['/', ' '])
        };
        let family = self.target.family().map_or("unknown", |family| family.abbreviation);
        let device = self.target.ip_version.map_or_else(|| family.into(), |version| version.to_string());
        self.old_names.iter().find(is_usable).cloned().unwrap_or_else(|| format!("{}.{device}", self.class.bits()))
    }

    /// Lower is better: built for the very device, then for a compatible one, then for a whole family or core.
    fn distance(&self, device: &Device) -> impl Ord + use<> {
        let target = &self.target;
        (
            self.class != Class::Elf64,
            target.ip_version != Some(device.ip_version),
            target.ip_version.is_none(),
            target.product_family.is_none(),
        )
    }
}

/// An entry that no single name serves appears more than once.
pub(super) fn name_members(entries: &[Entry<'_>]) -> Vec<Named> {
    let mut devices: Vec<_> = entries.iter().flat_map(|entry| entry.target.devices()).collect();
    devices.sort_by_key(|device| device.ip_version);
    devices.dedup();
    let best_for = |device: &Device| {
        (0..entries.len())
            .filter(|&it| entries[it].target.runs_on(device))
            .min_by_key(|&it| entries[it].distance(device))
    };
    let wanted: Vec<_> = devices.iter().filter_map(|device| Some((device, best_for(device)?))).collect();
    let finds = |members: &[Named], (device, entry): (&Device, usize)| {
        candidates(members, |member| &member.0, device)
            .map(|member| member.1)
            .find(|&it| entries[it].target.runs_on(device))
            == Some(entry)
    };

    let mut members: Vec<Named> = entries.iter().map(Entry::first_name).zip(0..).collect();
    for (index, entry) in entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.target.ip_version.is_some_and(|it| Device::known(it).is_none()))
    {
        members.extend(
            entry
                .old_names
                .iter()
                .skip(1)
                .filter(|name| name.len() <= MAX_MEMBER_NAME)
                .map(|name| (name.clone(), index)),
        );
    }
    for &(device, entry) in &wanted {
        if finds(&members, (device, entry)) {
            continue;
        }
        let served: Vec<_> =
            wanted.iter().copied().filter(|&want| finds(&members, want)).chain([(device, entry)]).collect();
        // The family's name serves the most devices. After it, the driver's list ends with the broadest.
        let family = entries[entry].target.family().map(|family| format!("64.{}", family.abbreviation));
        let names = family.into_iter().chain(member_prefixes(device).into_iter().rev());
        let names: Vec<_> = names.filter(|name| name.len() <= MAX_MEMBER_NAME).collect();
        // A 32-bit process looks for `32.`, so that name must stay.
        let renamed = names.iter().filter(|_| entries[entry].class == Class::Elf64).map(|name| {
            let mut trial = members.clone();
            trial.iter_mut().find(|member| member.1 == entry).into_iter().for_each(|member| member.0.clone_from(name));
            trial
        });
        let appended = names.iter().map(|name| [&members[..], &[(name.clone(), entry)]].concat());
        let prepended = names.iter().map(|name| [&[(name.clone(), entry)], &members[..]].concat());
        let mut trials = renamed.chain(appended).chain(prepended);
        if let Some(trial) = trials.find(|trial| served.iter().all(|&want| finds(trial, want))) {
            members = trial;
        }
    }
    members
}
