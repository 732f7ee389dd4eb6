//! Intel's GPUs: their names, numbers and compatibility.

mod code_names;
mod hardware;
#[cfg(feature = "std")]
mod installed;
mod ip_version;
mod lookup;
mod products;
#[cfg(feature = "inspect")]
mod residency;
mod table;

pub use hardware::Core;
pub use ip_version::IpVersion;

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

/// One stepping of one GPU. [`Device::find`] returns it.
///
/// The IP version and the family together identify a device. Devices sort by IP version.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    /// The version that a module's notes name.
    pub ip_version: IpVersion,
    /// The properties that it shares with its relatives.
    pub family: &'static Family,
    /// The other devices that load a module built for this one, with the newest driver. The
    /// relation is one-way.
    pub also_runs_on: &'static [IpVersion],
    acronyms: &'static str,
    releases: &'static str,
}

/// The properties that the devices of one product family share.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Family {
    /// The code name, such as "Battlemage".
    pub name: &'static str,
    /// The name under which the driver looks for members of a fat archive.
    pub abbreviation: &'static str,
    /// The number in the product family note.
    pub product_family: u32,
    /// The generation of its execution units.
    pub core: Core,
    /// The widest group that `ocloc` knows it by, such as `xe2`.
    pub generation: &'static str,
    /// Its instruction set.
    pub platform: xe_isa::Platform,
    /// The size of a register.
    pub grf_bytes: u32,
    /// The most shared local memory that a work group can have.
    pub slm_bytes: u32,
}

/// One PCI id. [`Device::products`] returns them.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Product {
    /// The PCI device id.
    pub pci_id: u16,
    /// The marketing name, which is empty for some ids.
    pub name: &'static str,
    /// The first acronym of the production stepping.
    device: &'static str,
}

impl Device {
    /// Returns its instruction set. Unlike its family, that is not guessed for an unknown model.
    pub fn platform(&self) -> crate::Result<xe_isa::Platform> {
        let mut known = Self::all().iter();
        let same_model = known.find(|device| device.ip_version.is_same_model(self.ip_version));
        let unknown = || {
            error!(
                InvalidInput,
                "the instruction set of {} is unknown", self.ip_version
            )
        };
        same_model
            .map(|device| device.family.platform)
            .ok_or_else(unknown)
    }

    /// Returns every known device, in order of IP version.
    pub fn all() -> &'static [Device] {
        table::DEVICES
    }

    /// Returns the known device with exactly this version. Where two families share one, it is the
    /// older.
    pub fn known(ip_version: IpVersion) -> Option<Self> {
        Self::all()
            .iter()
            .copied()
            .find(|device| device.ip_version == ip_version)
    }

    /// Returns the device with this version. One that the table lacks takes after its nearest older
    /// relative.
    pub fn from_ip_version(ip_version: IpVersion) -> Self {
        if let Some(device) = Self::known(ip_version) {
            return device;
        }
        let older = Self::all()
            .iter()
            .rfind(|device| device.ip_version < ip_version);
        let relative = older.unwrap_or(&Self::all()[0]);
        Self {
            ip_version,
            family: relative.family,
            also_runs_on: &[],
            acronyms: "",
            releases: "",
        }
    }

    /// Returns the production stepping of the GPU with this PCI device id.
    pub fn from_pci_id(pci_id: u16) -> Option<Self> {
        let product = products::PRODUCTS
            .iter()
            .find(|product| product.pci_id == pci_id)?;
        Self::from_acronym(product.device)
    }

    fn from_acronym(acronym: &str) -> Option<Self> {
        Self::all()
            .iter()
            .copied()
            .find(|device| device.acronyms().any(|known| known == acronym))
    }

    /// Returns the name to give `ocloc`: the usual acronym, or else the IP version.
    pub fn name(&self) -> Cow<'static, str> {
        match self.acronyms().next() {
            Some(acronym) => acronym.into(),
            None => self.ip_version.to_string().into(),
        }
    }

    /// Returns every acronym that `ocloc` has for it.
    pub fn acronyms(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.acronyms.split_ascii_whitespace()
    }

    /// Returns the names of the groups that it belongs to, such as `xe2-hpg` and `xe2`.
    pub fn groups(&self) -> impl Iterator<Item = &'static str> + use<> {
        let generation = self.family.generation;
        let releases = self.releases.split_ascii_whitespace();
        releases
            .filter(move |&release| release != generation)
            .chain([generation])
    }

    /// Returns the PCI ids whose production stepping it is.
    pub fn products(&self) -> impl Iterator<Item = &'static Product> + use<> {
        let acronym = self.acronyms().next();
        products::PRODUCTS
            .iter()
            .filter(move |product| Some(product.device) == acronym)
    }

    /// Tells whether it is a stepping that was sold, and not an early sample.
    pub fn is_production(&self) -> bool {
        self.products().next().is_some()
    }

    /// Returns the IP versions whose builds it loads with the newest driver.
    pub fn runs_builds_for(&self) -> Vec<IpVersion> {
        let mut versions: Vec<_> = Self::all().iter().map(|built| built.ip_version).collect();
        versions.dedup();
        versions.retain(|&version| version == self.ip_version || self.is_compatible_with(version));
        versions
    }

    /// Tells whether the newest driver lets it load a module that was built for another version.
    pub(crate) fn is_compatible_with(&self, built_for: IpVersion) -> bool {
        Self::known(built_for).is_some_and(|built| built.also_runs_on.contains(&self.ip_version))
    }
}

impl Ord for Device {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_family = self.family.product_family.cmp(&other.family.product_family);
        self.ip_version.cmp(&other.ip_version).then(by_family)
    }
}

impl PartialOrd for Device {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Device {}

/// A device is shown as `bmg-g21 (20.1.0)`.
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
        use serde::ser::SerializeMap;
        let acronyms: Vec<_> = self.acronyms().collect();
        let pci_ids: Vec<_> = self
            .products()
            .map(|product| alloc::format!("{:#06x}", product.pci_id))
            .collect();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &self.name())?;
        map.serialize_entry("ip_version", &self.ip_version)?;
        map.serialize_entry("family", self.family.name)?;
        map.serialize_entry("acronyms", &acronyms)?;
        map.serialize_entry("products", &self.product_names())?;
        map.serialize_entry("pci_ids", &pci_ids)?;
        map.serialize_entry("grf_bytes", &self.family.grf_bytes)?;
        map.serialize_entry("slm_bytes", &self.family.slm_bytes)?;
        map.serialize_entry("runs_builds_for", &self.runs_builds_for())?;
        map.serialize_entry("also_runs_on", self.also_runs_on)?;
        map.end()
    }
}
