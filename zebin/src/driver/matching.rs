//! How a driver finds a module for its device: by the member's name, and then by the module's
//! notes.

use crate::release::history;
use crate::{Device, Release, Target};
use alloc::string::String;
use alloc::{format, vec::Vec};

/// The prefixes by which a 64-bit driver looks for members, in order. It sees only the first match
/// of each.
pub(crate) struct MemberPrefixes {
    all: Vec<String>,
    /// The number of prefixes that every release tries. The rest are those of a compatible family.
    own: usize,
}

impl MemberPrefixes {
    pub fn of(device: &Device) -> Self {
        let version = device.ip_version;
        let family = device.family.abbreviation;
        let stepping = version.revision();
        let mut all = Vec::from([
            format!("64.{version}"),
            format!("64.{family}.{stepping}"),
            format!("64.{}.{}", version.architecture(), version.release()),
            format!("64.{family}"),
        ]);
        let own = all.len();
        if let Some(other) = compatible_family(family) {
            all.push(format!("64.{other}.{stepping}"));
            all.push(format!("64.{other}"));
        }
        Self { all, own }
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn tried_by(&self, release: Release) -> &[String] {
        if history::TRIES_OTHER_FAMILY_NAMES.contains(release) {
            &self.all
        } else {
            &self.all[..self.own]
        }
    }
}

/// The driver derives this name from the first acronym, in alphabetical order, of a compatible
/// build. That is why Meteor Lake looks for Arrow Lake's name, and why no device looks for Panther
/// Lake's.
fn compatible_family(family: &str) -> Option<&'static str> {
    match family {
        "lnl" => Some("bmg"),
        "mtl" => Some("arl"),
        _ => None,
    }
}

/// Tells whether this release takes code with these notes as native on the device.
pub(crate) fn notes_match(target: &Target, device: &Device, release: Release) -> bool {
    let Some(built_for) = target
        .ip_version
        .filter(|_| history::READS_IP_VERSION_NOTE.contains(release))
    else {
        return target.names_family_of(device);
    };
    let takes_compatible =
        || history::taking_compatible_builds(device.ip_version).contains(release);
    built_for == device.ip_version || takes_compatible() && device.is_compatible_with(built_for)
}
