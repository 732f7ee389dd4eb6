//! From lists, ranges and family names to the single devices that ocloc is run for.

use crate::{Device, IpVersion, Result};

/// Expands the names. `ids` asks ocloc which versions a name covers, since each release knows others.
pub(super) fn expand(names: &[String], ids: &dyn Fn(&str) -> Result<Option<Vec<IpVersion>>>) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    for name in names.iter().flat_map(|list| list.split(',')).map(|name| name.trim().to_ascii_lowercase()) {
        let matching = Device::matching(&name);
        let is_group = Device::all().iter().any(|device| device.groups().any(|group| group == name));
        let versions = |devices: Vec<Device>| devices.into_iter().map(|device| device.ip_version).collect::<Vec<_>>();
        // ocloc skips the reserved steppings, which have no acronym.
        let is_buildable = |version: &IpVersion| {
            Device::known(*version).is_none_or(|it| it.acronyms().next().is_some() || it.also_runs_on.is_empty())
        };
        let several = match (name.split_once(':').filter(|_| matching.is_empty()), &matching[..]) {
            (Some((first, last)), _) => range(first, last, ids)?,
            _ if is_group => ids(&name)?.unwrap_or_else(|| versions(matching)),
            // ocloc builds an acronym with that product's settings, so its spelling is kept.
            (_, [device]) => {
                expanded.push(if device.acronyms().any(|acronym| acronym == name) {
                    name
                } else {
                    device.ip_version.to_string()
                });
                continue;
            }
            (_, []) if name.is_empty() || name.starts_with('-') => {
                return Err(error!(InvalidInput, "{name:?} is no device name"));
            }
            // Only a newer ocloc may know it.
            (_, []) => match ids(&name)? {
                Some(several) if several.len() > 1 => several,
                _ => {
                    expanded.push(name);
                    continue;
                }
            },
            _ => versions(matching),
        };
        if several.is_empty() {
            return Err(error!(NotFound, "this ocloc has no device in {name:?}"));
        }
        expanded.extend(several.into_iter().filter(is_buildable).map(|version| version.to_string()));
    }
    let mut seen = hashbrown::HashSet::new();
    expanded.retain(|name| seen.insert(Device::find(name).map(|device| device.ip_version).map_err(|_| name.clone())));
    if expanded.is_empty() { Err(error!(InvalidInput, "no device was named")) } else { Ok(expanded) }
}

/// `first:last`, where either end may be missing, or a family.
fn range(first: &str, last: &str, ids: &dyn Fn(&str) -> Result<Option<Vec<IpVersion>>>) -> Result<Vec<IpVersion>> {
    let ends = |name: &str, open: u32| {
        let known: Vec<_> = Device::matching(name).iter().map(|device| device.ip_version).collect();
        let versions = if known.is_empty() && !name.is_empty() { ids(name)?.unwrap_or_default() } else { known };
        match (versions.iter().min(), versions.iter().max()) {
            _ if name.is_empty() => Ok([IpVersion(open); 2]),
            (Some(&low), Some(&high)) => Ok([low, high]),
            _ => Err(error!(NotFound, "unknown device {name:?} in a range")),
        }
    };
    let ends = [ends(first, 0)?, ends(last, u32::MAX)?].concat();
    let wanted =
        ends.iter().min().copied().unwrap_or(IpVersion(0))..=ends.iter().max().copied().unwrap_or(IpVersion(0));
    let known = || Device::all().iter().filter(|device| wanted.contains(&device.ip_version));
    let mut generations: Vec<_> = known().map(|device| device.family.generation).collect();
    generations.dedup();
    let mut versions = Vec::new();
    for generation in generations {
        let from_table = || {
            known().filter(|device| device.family.generation == generation).map(|device| device.ip_version).collect()
        };
        versions
            .extend(ids(generation)?.unwrap_or_else(from_table).into_iter().filter(|version| wanted.contains(version)));
    }
    Ok(versions)
}
