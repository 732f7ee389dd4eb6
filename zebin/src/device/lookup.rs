//! From what people type to devices.

use super::products::PRODUCTS;
use super::{Device, IpVersion};
use crate::Result;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// Words that say nothing about which GPU is meant, as in "Intel(R) Arc(TM) A770 Graphics".
const FILLER: [&str; 7] = ["intel", "r", "tm", "graphics", "gpu", "data", "center"];

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_ascii_lowercase);
    words.filter(|word| !word.is_empty() && !FILLER.contains(&word.as_str())).collect()
}

/// Equal but for case and separators, as `ocloc` compares.
fn same_name(known: &str, typed: &str) -> bool {
    let letters = |text: &'_ str| text.bytes().filter(|byte| !b"-_ ".contains(byte)).collect::<Vec<_>>();
    letters(known).eq_ignore_ascii_case(&letters(typed))
}

impl Device {
    /// The device with this acronym, IP version, PCI id or product name, in any letter case.
    ///
    /// An id or a product means the production stepping.
    ///
    /// ```
    /// # use zebin::Device;
    /// for name in ["DG2", "12.55.8", "0x56a0", "a770", "Intel(R) Arc(TM) A770 Graphics"] {
    ///     assert_eq!(Device::find(name)?.name(), "dg2-g10");
    /// }
    /// # Ok::<(), zebin::Error>(())
    /// ```
    pub fn find(name: &str) -> Result<Self> {
        match Self::matching(name)[..] {
            [device] => Ok(device),
            [] => Err(error!(NotFound, "unknown device {name:?}; `zebin devices` lists the known ones")),
            ref several => {
                let names: Vec<_> = several.iter().map(ToString::to_string).collect();
                Err(error!(InvalidInput, "{name:?} can mean several devices: {}", names.join(", ")))
            }
        }
    }

    /// [`Device::find`] for each name. Each device appears once, in the order given.
    pub fn find_all(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for name in names {
            let device = Self::find(name.as_ref())?;
            devices.extend((!devices.contains(&device)).then_some(device));
        }
        Ok(devices)
    }

    /// Every device that a name can mean: one as for [`Device::find`], or a group such as `xe2` or "Lunar Lake".
    pub fn matching(name: &str) -> Vec<Self> {
        let name = name.trim();
        let with = |test: &dyn Fn(&Device) -> bool| Self::all().iter().copied().filter(test).collect::<Vec<_>>();
        if let Some(ip_version) = IpVersion::parse(name) {
            return [Self::from_ip_version(ip_version)].into();
        }
        let lowercase = name.to_ascii_lowercase();
        let id = lowercase.strip_prefix("8086:").unwrap_or(&lowercase);
        let pci_id = u16::from_str_radix(id.trim_start_matches("0x"), 16).ok();
        let typed = words(name);
        let named = |test: &dyn Fn(&[String]) -> bool| {
            let products = PRODUCTS.iter().filter(|product| !typed.is_empty() && test(&words(product.name)));
            let versions: Vec<_> = products.map(|product| product.ip_version).collect();
            with(&|device| versions.contains(&device.ip_version))
        };
        // A product comes before a bare id: "a780" could be either, and people type products.
        let attempts: [&dyn Fn() -> Vec<Self>; 7] = [
            &|| with(&|device| device.acronyms().any(|acronym| acronym == lowercase)),
            &|| with(&|device| device.acronyms().any(|acronym| same_name(acronym, name))),
            &|| with(&|device| device.groups().any(|group| same_name(group, name))),
            &|| named(&|product| typed.iter().all(|word| product.contains(word))),
            &|| with(&|device| device.products().any(|product| Some(product.pci_id) == pci_id)),
            &|| with(&|device| name.parse() == Ok(device.ip_version.0)),
            &|| {
                let is_family = |device: &Device| {
                    [device.family.name, device.family.abbreviation].iter().any(|it| same_name(it, name))
                };
                with(&|device| is_family(device) && device.products().next().is_some())
            },
        ];
        attempts.iter().map(|attempt| attempt()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The marketing names of its products, each once.
    pub fn product_names(&self) -> Vec<&'static str> {
        let names = self.products().map(|product| product.name).filter(|name| !words(name).is_empty());
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
