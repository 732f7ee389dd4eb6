//! What packing and unpacking an archive have in common.

use super::staleness;
use crate::driver::Coverage;
use crate::write::archive::{self, NewMember};
use crate::{Archive, Device, Driver, Module, Result};
use hashbrown::HashMap;

/// Fills the original's layout if the names and sizes still fit it, and else writes a new archive.
pub(super) fn repack(members: &[NewMember<'_>], layout: &[u8]) -> Result<Vec<u8>> {
    let Some(original) = Archive::parse(layout)
        .ok()
        .filter(|original| fits(members, original))
    else {
        return archive::write(members);
    };
    let mut bytes = layout.to_vec();
    for (slot, member) in original.members().zip(members) {
        bytes[slot.offset..][..member.data.len()].copy_from_slice(&member.data);
    }
    Ok(bytes)
}

fn fits(members: &[NewMember<'_>], original: &Archive<'_>) -> bool {
    let mut pairs = original.members().zip(members);
    original.members().count() == members.len()
        && pairs
            .all(|(slot, member)| slot.name == member.name && slot.data.len() == member.data.len())
}

/// Returns the program digest of each member that is a module.
pub(super) fn member_programs(members: &[NewMember<'_>]) -> Vec<String> {
    let modules = members
        .iter()
        .filter_map(|member| Module::parse(&member.data).ok());
    modules
        .map(|module| staleness::program_digest(&module))
        .collect()
}

/// Returns the names of the members whose own device finds no native code in the archive.
pub(super) fn hidden_members(archive: &[u8], members: &[NewMember<'_>]) -> Vec<String> {
    let coverage = Coverage::of(archive);
    let mut finds_code = HashMap::new();
    let mut hidden = Vec::new();
    for member in members {
        let version = Module::parse(&member.data)
            .ok()
            .and_then(|module| module.target().ip_version);
        let Some(device) = version.and_then(Device::known) else {
            continue;
        };
        let is_found = finds_code
            .entry(device.ip_version)
            .or_insert_with(|| coverage.code_for(&device, Driver::default()).is_some());
        if !*is_found {
            hidden.push(member.name.into());
        }
    }
    hidden
}
