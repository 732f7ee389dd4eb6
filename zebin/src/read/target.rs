use super::{Header, Notes, TargetMetadata};
use crate::format::EM_INTELGT;
use crate::{Device, Family, IpVersion};
use alloc::{borrow::Cow, format, vec::Vec};
use core::fmt;

/// What a module was built for. [`Module::target`](super::Module::target) hands it out.
///
/// Older files name only a product family, and nGEN's only a gfx core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub(super) fn new(header: &Header, notes: &Notes<'_>) -> Self {
        if header.machine != EM_INTELGT {
            let (metadata, machine) = (TargetMetadata(header.flags), Some(header.machine.into()));
            let (product_family, gfx_core) =
                if metadata.machine_is_gfx_core() { (None, machine) } else { (machine, None) };
            return Self { ip_version: None, product_family, gfx_core, metadata };
        }
        Self {
            ip_version: notes.ip_version.filter(|version| version.0 != 0),
            product_family: notes.product_family.filter(|&family| family != 0),
            gfx_core: notes.gfx_core.filter(|&core| core != 0),
            metadata: notes.target_metadata.unwrap_or_default(),
        }
    }

    /// Whether it names any device at all.
    pub fn is_named(&self) -> bool {
        self.ip_version.is_some() || self.product_family.is_some() || self.gfx_core.is_some()
    }

    /// Whether the driver takes code for this target as it is on `device`.
    pub fn runs_on(&self, device: &Device) -> bool {
        match self.ip_version {
            Some(built_for) => device.runs(built_for),
            None => {
                self.is_named()
                    && self.product_family.is_none_or(|family| family == device.family.product_family)
                    && self.gfx_core.is_none_or(|core| core == device.family.gfx_core)
                    && self
                        .metadata
                        .checked_revisions()
                        .is_none_or(|range| range.contains(&device.ip_version.revision()))
            }
        }
    }

    /// The devices that it runs on, the one that it was built for first.
    pub fn devices(&self) -> Vec<Device> {
        let others =
            Device::all().iter().filter(|device| Some(device.ip_version) != self.ip_version && self.runs_on(device));
        self.ip_version.map(Device::from_ip_version).into_iter().chain(others.copied()).collect()
    }

    /// The family whose register size and limits apply.
    pub fn family(&self) -> Option<&'static Family> {
        match self.ip_version {
            Some(version) => Some(Device::from_ip_version(version).family),
            None => Device::all().iter().find(|device| self.runs_on(device)).map(|device| device.family),
        }
    }

    /// A short name: `bmg-g21`, or `dg2/mtl/arl` for a gfx core that those share.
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

/// `bmg-g21 (20.1.0)`, or just the name.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ip_version {
            Some(version) => Device::from_ip_version(version).fmt(f),
            None => f.write_str(&self.name()),
        }
    }
}
