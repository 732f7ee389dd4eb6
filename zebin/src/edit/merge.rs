use super::naming::{Entry, name_members};
use crate::check::select::choose;
use crate::format::Format;
use crate::limits::MAX_MERGED_MODULES;
use crate::write::archive;
use crate::{Archive, Device, IpVersion, Member, Module, Result, Target, Verdict};

/// A build for a device goes before a compatible one; nothing ranks a build for a whole family.
fn are_rivals(first: &Target, second: &Target) -> bool {
    match (first.ip_version, second.ip_version) {
        (Some(first), Some(second)) => first == second,
        _ => first == second || first.devices().iter().any(|device| second.runs_on(device)),
    }
}

/// Joins zebins and fat archives, each given with a label for messages, into one fat archive.
///
/// The result loads natively on every device on which any input does. Identical modules collapse;
/// different ones for one device are an error.
pub fn merge(inputs: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let mut entries: Vec<(String, Entry<'_>)> = Vec::new();
    let mut shared_ir: Option<(String, &[u8])> = None;
    for &(label, bytes) in inputs {
        let members = match Format::of(bytes) {
            Format::Archive => Archive::parse(bytes)
                .map_err(|error| error.at(label))?
                .members()
                .map(|it| (Some(it.name.to_string()), it.data))
                .collect(),
            _ => vec![(None, bytes)],
        };
        for (name, bytes) in members {
            let label = name.as_ref().map_or_else(|| label.into(), |name| format!("{label} ({name})"));
            if Format::of(bytes) == Format::OpenClIr {
                match shared_ir.get_or_insert((label.clone(), bytes)) {
                    (first, other) if *other != bytes => {
                        return Err(error!(InvalidInput, "{first} and {label} hold different SPIR-V"));
                    }
                    _ => continue,
                }
            }
            let module = Module::parse(bytes).map_err(|error| error.at(&label))?;
            let (mut target, class) = (module.target(), module.header().class);
            // Release 22.43 notes only the family, so there a member's name tells the device.
            let named = name.as_ref().and_then(|name| IpVersion::parse(name.split_once('.')?.1));
            target.ip_version = target.ip_version.or(named.filter(|&it| target.runs_on(&Device::from_ip_version(it))));
            if let Some((_, same)) =
                entries.iter_mut().find(|(_, entry)| entry.target == target && entry.bytes == bytes)
            {
                same.old_names.extend(name.filter(|name| !same.old_names.contains(name) && same.old_names.len() < 4));
                continue;
            }
            module.refuse_errors(|_| false).map_err(|error| error.at(&label))?;
            let is_rival = |it: &Entry<'_>| it.class == class && it.bytes != bytes && are_rivals(&it.target, &target);
            if let Some((first, _)) = entries.iter().find(|(_, entry)| is_rival(entry)) {
                return Err(error!(InvalidInput, "{first} and {label} are different modules for {target}"));
            } else if entries.len() == MAX_MERGED_MODULES {
                return Err(error!(Limit, "{label} is past the limit of {MAX_MERGED_MODULES} modules in a merge"));
            }
            entries.push((label, Entry { bytes, target, class, old_names: name.into_iter().collect() }));
        }
    }
    if entries.is_empty() {
        return Err(error!(InvalidInput, "there is no zebin to merge"));
    }

    let mut entries: Vec<_> = entries.into_iter().map(|(_, entry)| entry).collect();
    entries.sort_by_key(|Entry { target, class, .. }| {
        (target.ip_version, target.product_family, target.gfx_core, class.bits())
    });
    let named = name_members(&entries);
    let modules = named.iter().map(|(name, entry)| (name.as_str(), entries[*entry].bytes));
    let merged =
        archive::write(&modules.chain(shared_ir.map(|(_, bytes)| (Member::GENERIC_IR, bytes))).collect::<Vec<_>>())?;

    match entries
        .iter()
        .flat_map(|entry| entry.target.devices())
        .find(|device| choose(&merged, device).verdict != Verdict::Native)
    {
        Some(device) => Err(error!(Refused, "no member names let {device} find its module")),
        None => Ok(merged),
    }
}
