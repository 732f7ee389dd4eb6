//! Expands lists, ranges and family names into the single devices that ocloc is run for.

use crate::{Device, IpVersion, Result};
use core::ops::RangeInclusive;

/// One device to compile for.
#[derive(Clone, Debug)]
pub(super) struct BuildTarget {
    /// The name that messages use, which is the one that the user typed if it means just this
    /// device.
    pub shown: String,
    /// The name that ocloc gets.
    pub argument: String,
    /// The version that the result must have, if we or ocloc know it.
    pub ip_version: Option<IpVersion>,
}

impl BuildTarget {
    pub fn of(device: &Device, shown: String) -> Self {
        Self {
            shown,
            argument: device.ip_version.to_string(),
            ip_version: Some(device.ip_version),
        }
    }

    pub fn device(&self) -> Option<Device> {
        let by_name = Device::find(&self.argument).ok();
        by_name.or(self.ip_version.map(Device::from_ip_version))
    }
}

/// Asks ocloc which versions a name covers, since each release knows others. It returns `None` in a
/// dry run.
pub(super) type AskOcloc<'a> = &'a dyn Fn(&str) -> Result<Option<Vec<IpVersion>>>;

/// Returns each device once, in the order given.
pub(super) fn expand(lists: &[String], ask: AskOcloc<'_>) -> Result<Vec<BuildTarget>> {
    let mut targets: Vec<BuildTarget> = Vec::new();
    for typed in lists.iter().flat_map(|list| list.split(',')) {
        for target in expand_name(typed.trim(), ask)? {
            let is_same = |other: &BuildTarget| {
                other.argument == target.argument
                    || other.ip_version.is_some() && other.ip_version == target.ip_version
            };
            if !targets.iter().any(is_same) {
                targets.push(target);
            }
        }
    }
    if targets.is_empty() {
        return Err(error!(InvalidInput, "no device was named"));
    }
    Ok(targets)
}

fn expand_name(typed: &str, ask: AskOcloc<'_>) -> Result<Vec<BuildTarget>> {
    let name = typed.to_ascii_lowercase();
    if name.is_empty() || name.starts_with('-') {
        return Err(error!(InvalidInput, "{typed:?} is no device name"));
    }
    // A pasted line of `lspci` has colons too, but no device on either side of the first.
    let is_range = name
        .split_once(':')
        .is_some_and(|(first, last)| is_range_end(first) && is_range_end(last));
    let matching = if is_range {
        Vec::new()
    } else {
        Device::matching(&name)
    };
    let versions = match (&matching[..], name.split_once(':')) {
        ([], Some((first, last))) => range(first, last, ask)?,
        _ if is_group(&name) => {
            production_only(ask(&name)?.unwrap_or_else(|| versions_of(&matching)))
        }
        ([device], _) => {
            let mut target = BuildTarget::of(device, typed.into());
            // ocloc builds an acronym with that product's settings, so its spelling is kept.
            if device.acronyms().any(|acronym| acronym == name) {
                target.argument = name;
            }
            return Ok(vec![target]);
        }
        // Only a newer ocloc may know this name.
        ([], None) => match ask(&name)?.unwrap_or_default() {
            several if several.len() > 1 => several,
            few => {
                return Ok(vec![BuildTarget {
                    shown: typed.into(),
                    argument: name,
                    ip_version: few.first().copied(),
                }]);
            }
        },
        _ => production_only(versions_of(&matching)),
    };
    if versions.is_empty() {
        return Err(error!(NotFound, "this ocloc has no device in {typed:?}"));
    }
    let devices = versions.into_iter().map(Device::from_ip_version);
    Ok(devices
        .map(|device| BuildTarget::of(&device, format!("{} of {typed}", device.name())))
        .collect())
}

fn is_range_end(name: &str) -> bool {
    name.is_empty() || !Device::matching(name).is_empty()
}

fn is_group(name: &str) -> bool {
    Device::all()
        .iter()
        .any(|device| device.groups().any(|group| group == name))
}

fn versions_of(devices: &[Device]) -> Vec<IpVersion> {
    devices.iter().map(|device| device.ip_version).collect()
}

/// A version that our table lacks is taken to be a product.
fn production_only(versions: Vec<IpVersion>) -> Vec<IpVersion> {
    let is_production =
        |version: &IpVersion| Device::known(*version).is_none_or(|device| device.is_production());
    if versions.iter().any(is_production) {
        versions.into_iter().filter(is_production).collect()
    } else {
        versions
    }
}

/// Expands `first:last`, where either end may be missing. As in ocloc, a range of families has only
/// the production steppings, and a range of devices has every stepping but the reserved ones.
fn range(first: &str, last: &str, ask: AskOcloc<'_>) -> Result<Vec<IpVersion>> {
    let low = span_of(first, IpVersion(0), ask)?;
    let high = span_of(last, IpVersion(u32::MAX), ask)?;
    let wanted = *low.start().min(high.start())..=*low.end().max(high.end());
    let known: Vec<_> = Device::all()
        .iter()
        .filter(|device| wanted.contains(&device.ip_version))
        .collect();
    let mut versions = Vec::new();
    for generation in
        known.chunk_by(|first, second| first.family.generation == second.family.generation)
    {
        let from_table = || generation.iter().map(|device| device.ip_version).collect();
        versions.extend(ask(generation[0].family.generation)?.unwrap_or_else(from_table));
    }
    let is_reserved = |version| {
        Device::known(version).is_some_and(|device| {
            device.acronyms().next().is_none() && !device.also_runs_on.is_empty()
        })
    };
    versions.retain(|&version| wanted.contains(&version) && !is_reserved(version));
    Ok(if is_group(first) || is_group(last) {
        production_only(versions)
    } else {
        versions
    })
}

/// Returns the versions that one end of a range covers. A missing end stands for `open`.
fn span_of(name: &str, open: IpVersion, ask: AskOcloc<'_>) -> Result<RangeInclusive<IpVersion>> {
    if name.is_empty() {
        return Ok(open..=open);
    }
    let mut versions = versions_of(&Device::matching(name));
    if versions.is_empty() {
        versions = ask(name)?.unwrap_or_default();
    }
    match (versions.iter().min(), versions.iter().max()) {
        (Some(&low), Some(&high)) => Ok(low..=high),
        _ => Err(error!(NotFound, "unknown device {name:?} in a range")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(list: &str) -> String {
        let targets = expand(&[list.into()], &|_| Ok(None)).unwrap();
        targets
            .iter()
            .map(|target| &*target.argument)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn lists_expand_as_in_ocloc() {
        assert_eq!(arguments("xe-hpg"), "12.55.8 12.56.5 12.57.0");
        assert_eq!(arguments("8086:56a0"), "12.55.8");
        assert_eq!(arguments("xe3p:"), "35.10.4 35.11.0");
        assert_eq!(
            arguments("dg2-g10:dg2-g12"),
            "12.55.8 12.56.0 12.56.4 12.56.5 12.57.0"
        );
        assert_eq!(
            arguments("DG2,a770,B580,Arrow Lake,mtl-u"),
            "dg2 20.1.0 12.70.4 12.74.4"
        );
    }
}
