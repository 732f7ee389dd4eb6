//! Intel's GPUs: their names, numbers and compatibility.

mod ip_version;
mod lookup;
mod products;
mod table;

use alloc::{borrow::Cow, string::ToString};
use core::fmt;
pub use ip_version::IpVersion;

/// One stepping of one GPU. [`Device::find`] hands it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    /// Its version, which identifies it.
    pub ip_version: IpVersion,
    /// What it shares with its relatives.
    pub family: &'static Family,
    /// The other devices that load a module built for this one. The relation is one-way.
    pub also_runs_on: &'static [IpVersion],
    acronyms: &'static str,
    releases: &'static str,
}

/// What the devices of one product family share.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Family {
    /// Such as "Battlemage".
    pub name: &'static str,
    /// The name under which the driver looks for members of a fat archive.
    pub abbreviation: &'static str,
    /// The number in note 1.
    pub product_family: u32,
    /// The number in note 2.
    pub gfx_core: u32,
    /// Such as `xe2`.
    pub generation: &'static str,
    /// The platform name that `iga64` takes.
    pub iga_platform: &'static str,
    /// The size of a register.
    pub grf_bytes: u32,
    /// The most shared local memory that a work group can have.
    pub slm_bytes: u32,
}

/// A PCI id. [`Device::products`] hands it out.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Product {
    /// The id.
    pub pci_id: u16,
    /// The production stepping.
    pub ip_version: IpVersion,
    /// The marketing name, or nothing.
    pub name: &'static str,
}

impl Family {
    /// From Xe HP on, private memory lives in scratch space.
    pub(crate) fn has_scratch_surfaces(&self) -> bool {
        self.gfx_core >= 0xc05
    }
}

impl Device {
    /// Every known device, in order of IP version.
    pub fn all() -> &'static [Device] {
        table::DEVICES
    }

    /// The known device with exactly this version.
    pub fn known(ip_version: IpVersion) -> Option<Self> {
        Self::all().iter().find(|device| device.ip_version == ip_version).copied()
    }

    /// The device with this version. One that the table lacks takes after its nearest older relative.
    pub fn from_ip_version(ip_version: IpVersion) -> Self {
        Self::known(ip_version).unwrap_or_else(|| {
            let relative = Self::all().iter().rfind(|device| device.ip_version < ip_version).unwrap_or(&Self::all()[0]);
            Self { ip_version, family: relative.family, also_runs_on: &[], acronyms: "", releases: "" }
        })
    }

    /// The name to give `ocloc`: the usual acronym, or else the IP version.
    pub fn name(&self) -> Cow<'static, str> {
        self.acronyms().next().map_or_else(|| self.ip_version.to_string().into(), Cow::from)
    }

    /// Every acronym that `ocloc` has for it.
    pub fn acronyms(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.acronyms.split_ascii_whitespace()
    }

    /// The names of the groups that it belongs to, such as `xe2-hpg` and `xe2`.
    pub fn groups(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.releases.split_ascii_whitespace().chain([self.family.generation])
    }

    /// The PCI ids whose production stepping it is.
    pub fn products(&self) -> impl Iterator<Item = &'static Product> + use<> {
        let ip_version = self.ip_version;
        products::PRODUCTS.iter().filter(move |product| product.ip_version == ip_version)
    }

    /// Whether it loads a module built for `target`.
    pub fn runs(&self, target: IpVersion) -> bool {
        target == self.ip_version
            || Self::known(target).is_some_and(|built| built.also_runs_on.contains(&self.ip_version))
    }
}

/// `bmg-g21 (20.1.0)`
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.acronyms().next() {
            Some(acronym) => write!(f, "{acronym} ({})", self.ip_version),
            None => self.ip_version.fmt(f),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Device {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use alloc::{format, vec::Vec};
        use serde::ser::SerializeMap;
        let builds: Vec<_> =
            Self::all().iter().map(|built| built.ip_version).filter(|&built| self.runs(built)).collect();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name())?;
        map.serialize_entry("ip_version", &self.ip_version)?;
        map.serialize_entry("family", self.family.name)?;
        map.serialize_entry("acronyms", &self.acronyms().collect::<Vec<_>>())?;
        map.serialize_entry("products", &self.product_names())?;
        map.serialize_entry("pci_ids", &self.products().map(|it| format!("{:#06x}", it.pci_id)).collect::<Vec<_>>())?;
        map.serialize_entry("grf_bytes", &self.family.grf_bytes)?;
        map.serialize_entry("slm_bytes", &self.family.slm_bytes)?;
        map.serialize_entry("runs_builds_for", &builds)?;
        map.serialize_entry("also_runs_on", self.also_runs_on)?;
        map.end()
    }
}
