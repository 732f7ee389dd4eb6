//! Names the members of a fat archive so that each device finds its module.

use crate::driver::matching::{MemberPrefixes, notes_match};
use crate::write::archive::is_valid_member_name;
use crate::{Class, Device, Release, Releases, Target};

/// A module on its way into an archive.
pub(super) struct Placed<'a> {
    /// The name that messages call it by.
    pub label: String,
    pub bytes: &'a [u8],
    pub target: Target,
    pub class: Class,
    /// The names that it had in other archives.
    pub old_names: Vec<String>,
    /// Whether it or its old archive had intermediate code.
    pub had_ir: bool,
}

/// A member of the new archive.
#[derive(Clone)]
pub(super) struct Named {
    pub name: String,
    /// The index of its module. A module that no single name serves appears more than once.
    pub module: usize,
}

/// A driver that has to find a certain module.
struct Wish {
    prefixes: MemberPrefixes,
    release: Release,
    module: usize,
    /// For each module, whether this driver would take it.
    would_take: Vec<bool>,
}

/// How well a module fits a device. The better fit sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum MemberFit {
    ThisDevice,
    CompatibleDevice,
    Family,
    Core,
}

impl Placed<'_> {
    pub fn order(&self) -> impl Ord + use<> {
        (
            self.target.ip_version,
            self.target.product_family,
            self.target.gfx_core,
            self.class.bits(),
        )
    }

    fn fit(&self, device: &Device) -> MemberFit {
        match self.target.ip_version {
            Some(version) if version == device.ip_version => MemberFit::ThisDevice,
            Some(_) => MemberFit::CompatibleDevice,
            None if self.target.product_family.is_some() => MemberFit::Family,
            None => MemberFit::Core,
        }
    }

    /// An old name may be the one that a device newer than our table looks for, so it is kept.
    fn first_name(&self) -> String {
        let has_bits = |name: &str| name.starts_with("64.") || name.starts_with("32.");
        if let Some(name) = self
            .old_names
            .iter()
            .find(|name| has_bits(name) && is_valid_member_name(name))
        {
            return name.clone();
        }
        let bits = self.class.bits();
        match self.target.ip_version {
            Some(version) => format!("{bits}.{version}"),
            None => format!(
                "{bits}.{}",
                self.target
                    .family()
                    .map_or("unknown", |family| family.abbreviation)
            ),
        }
    }

    /// Nobody can tell which name the driver of an unknown device looks for, so its module keeps
    /// them all.
    fn further_names(&self) -> Vec<String> {
        let is_unknown = self
            .target
            .ip_version
            .is_some_and(|version| Device::known(version).is_none());
        self.old_names
            .iter()
            .skip(1)
            .filter(|name| is_unknown && is_valid_member_name(name))
            .cloned()
            .collect()
    }
}

impl Wish {
    fn is_met_by(&self, members: &[Named]) -> bool {
        let prefixes = self.prefixes.tried_by(self.release).iter();
        let mut seen = prefixes.filter_map(|prefix| {
            members
                .iter()
                .find(|member| member.name.starts_with(prefix))
        });
        seen.find(|member| self.would_take[member.module])
            .is_some_and(|member| member.module == self.module)
    }
}

/// Returns the members in order. `release` is one that they must serve besides the newest.
pub(super) fn name_members(modules: &[Placed<'_>], release: Option<Release>) -> Vec<Named> {
    let mut members = Vec::new();
    for (module, placed) in modules.iter().enumerate() {
        members.push(Named {
            name: placed.first_name(),
            module,
        });
    }
    for (module, placed) in modules.iter().enumerate() {
        members.extend(
            placed
                .further_names()
                .into_iter()
                .map(|name| Named { name, module }),
        );
    }
    let wishes = wishes(modules, release);
    for wish in &wishes {
        if wish.is_met_by(&members) {
            continue;
        }
        let mut to_meet: Vec<_> = wishes
            .iter()
            .filter(|other| other.is_met_by(&members))
            .collect();
        to_meet.insert(0, wish);
        let mut trials = trials(&members, wish, &modules[wish.module]).into_iter();
        if let Some(trial) = trials.find(|trial| to_meet.iter().all(|wish| wish.is_met_by(trial))) {
            members = trial;
        }
    }
    members
}

/// A device finds its own build with every release. A compatible build needs only the newest, since
/// serving the older ones too would take another copy of the module.
fn wishes(modules: &[Placed<'_>], release: Option<Release>) -> Vec<Wish> {
    let mut devices: Vec<_> = modules
        .iter()
        .flat_map(|placed| placed.target.devices())
        .collect();
    devices.sort();
    devices.dedup();
    let mut wishes = Vec::new();
    for device in devices {
        let supported = Releases::supporting(&device);
        let has_own_build = modules
            .iter()
            .any(|placed| placed.fit(&device) == MemberFit::ThisDevice);
        let oldest = supported.iter().next().filter(|_| has_own_build);
        let releases = [
            Some(Release::newest_for(&device)),
            release.filter(|&release| supported.contains(release)),
            oldest,
        ];
        wishes.extend(
            releases
                .into_iter()
                .flatten()
                .filter_map(|release| wish(modules, &device, release)),
        );
    }
    wishes
}

fn wish(modules: &[Placed<'_>], device: &Device, release: Release) -> Option<Wish> {
    let would_take: Vec<_> = modules
        .iter()
        .map(|placed| notes_match(&placed.target, device, release))
        .collect();
    let usable = (0..modules.len()).filter(|&module| would_take[module]);
    let module = usable.min_by_key(|&module| {
        (
            modules[module].class != Class::Elf64,
            modules[module].fit(device),
        )
    })?;
    Some(Wish {
        prefixes: MemberPrefixes::of(device),
        release,
        module,
        would_take,
    })
}

/// Returns the changes that might meet a wish, the cheapest first: another name, or else another
/// copy.
fn trials(members: &[Named], wish: &Wish, placed: &Placed<'_>) -> Vec<Vec<Named>> {
    // The family's name serves the most devices. After it, the driver's list ends with the
    // broadest.
    let family_name = placed
        .target
        .family()
        .map(|family| format!("64.{}", family.abbreviation));
    let names = family_name
        .into_iter()
        .chain(wish.prefixes.tried_by(wish.release).iter().rev().cloned());
    let candidates: Vec<_> = names
        .filter(|name| is_valid_member_name(name))
        .map(|name| Named {
            name,
            module: wish.module,
        })
        .collect();

    let mut trials = Vec::new();
    // A 32-bit process looks for `32.`, so that name must stay.
    let renamable = members
        .iter()
        .position(|member| member.module == wish.module)
        .filter(|_| placed.class == Class::Elf64);
    if let Some(position) = renamable {
        for candidate in &candidates {
            trials.push_mut(members.to_vec())[position] = candidate.clone();
        }
    }
    for position in [members.len(), 0] {
        for candidate in &candidates {
            trials
                .push_mut(members.to_vec())
                .insert(position, candidate.clone());
        }
    }
    trials
}
