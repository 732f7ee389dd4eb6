//! What a module was built for.

use super::{Header, Notes, TargetMetadata};
use crate::format::EM_INTELGT;
use crate::{Device, Family, IpVersion};
use alloc::{borrow::Cow, format, vec::Vec};
use core::fmt;

/// What a module was built for. [`Module::target`](super::Module::target) returns it.
///
/// Older files name only a product family, and nGEN's only a gfx core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The exact device.
    pub ip_version: Option<IpVersion>,
    /// The product family.
    pub product_family: Option<u32>,
    /// The gfx core.
    pub gfx_core: Option<u32>,
    /// The stepping range and the generator.
    pub metadata: TargetMetadata,
}

impl Target {
    pub(crate) fn new(header: &Header, notes: &Notes<'_>) -> Self {
        if header.machine != EM_INTELGT {
            let metadata = TargetMetadata(header.flags);
            let machine = Some(header.machine.into());
            if metadata.machine_is_gfx_core() {
                return Self {
                    gfx_core: machine,
                    metadata,
                    ..Self::default()
                };
            }
            return Self {
                product_family: machine,
                metadata,
                ..Self::default()
            };
        }
        Self {
            ip_version: notes.ip_version.filter(|version| version.0 != 0),
            product_family: notes.product_family.filter(|&family| family != 0),
            gfx_core: notes.gfx_core.filter(|&core| core != 0),
            metadata: notes.target_metadata.unwrap_or_default(),
        }
    }

    /// Tells whether it names any device at all.
    pub fn is_named(&self) -> bool {
        self.ip_version.is_some() || self.product_family.is_some() || self.gfx_core.is_some()
    }

    /// Tells whether the product family, the gfx core and the stepping range all fit the device.
    pub(crate) fn names_family_of(&self, device: &Device) -> bool {
        let revisions = self.metadata.checked_revisions();
        (self.product_family.is_some() || self.gfx_core.is_some())
            && self
                .product_family
                .is_none_or(|family| family == device.family.product_family)
            && self
                .gfx_core
                .is_none_or(|core| core == device.family.core.number())
            && revisions.is_none_or(|range| range.contains(&device.ip_version.revision()))
    }

    /// Returns the device that it was built for. Without an IP version, that is the first one of
    /// its family.
    pub fn own_device(&self) -> Option<Device> {
        if let Some(version) = self.ip_version {
            return Some(Device::from_ip_version(version));
        }
        let mut named = Device::all()
            .iter()
            .copied()
            .filter(|device| self.names_family_of(device));
        named
            .clone()
            .find(Device::is_production)
            .or_else(|| named.next())
    }

    /// Returns the devices that its code is made for, the one that it was built for first.
    ///
    /// Whether a file loads on one of them also depends on the driver, which
    /// [`Coverage`](crate::driver::Coverage) knows.
    pub fn devices(&self) -> Vec<Device> {
        let is_made_for = |device: &Device| match self.ip_version {
            Some(version) => version == device.ip_version || device.is_compatible_with(version),
            None => self.names_family_of(device),
        };
        let own = self.own_device();
        let others = Device::all()
            .iter()
            .copied()
            .filter(|device| is_made_for(device) && Some(*device) != own);
        own.into_iter().chain(others).collect()
    }

    /// Returns the family whose register size and limits apply.
    pub fn family(&self) -> Option<&'static Family> {
        self.own_device().map(|device| device.family)
    }

    /// Returns the instruction set of its code. For a device that is not known, there is none.
    pub fn platform(&self) -> Option<xe_isa::Platform> {
        self.own_device()?.platform().ok()
    }

    /// Returns a short name, such as `bmg-g21`, or `dg2/mtl/arl` for a gfx core that those share.
    pub fn name(&self) -> Cow<'static, str> {
        if let Some(version) = self.ip_version {
            return Device::from_ip_version(version).name();
        }
        let mut families = Vec::new();
        for device in self.devices() {
            if !families.contains(&device.family.abbreviation) {
                families.push(device.family.abbreviation);
            }
        }
        match (self.product_family, self.gfx_core) {
            _ if !families.is_empty() => families.join("/").into(),
            (Some(family), _) => format!("family-{family}").into(),
            (_, Some(core)) => format!("core-{core}").into(),
            _ => "unknown".into(),
        }
    }
}

/// A target prints as in `bmg-g21 (20.1.0)`, or as its name if it has no IP version.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ip_version {
            Some(version) => Device::from_ip_version(version).fmt(f),
            None => f.write_str(&self.name()),
        }
    }
}
