//! Finds the devices behind the names that people type or paste.

use super::code_names::{self, CODE_NAMES};
use super::products::PRODUCTS;
use super::{Device, IpVersion};
use crate::{Error, Result};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// Words that say nothing about which GPU is meant, as in "Intel(R) Arc(TM) A770 Graphics".
const FILLER: [&str; 8] = [
    "intel",
    "r",
    "tm",
    "graphics",
    "gpu",
    "data",
    "center",
    "processor",
];

/// The devices that a name can mean.
enum NameMeaning {
    /// The name stands for every one of them, as a family or a code name does.
    All(Vec<Device>),
    /// The name stands for one of them, but does not say which.
    OneOf(Vec<Device>),
}

impl NameMeaning {
    fn into_devices(self) -> Vec<Device> {
        match self {
            Self::All(devices) | Self::OneOf(devices) => devices,
        }
    }
}

impl Device {
    /// Returns the device with this acronym, IP version, PCI id or product name, in any letter
    /// case.
    ///
    /// It also takes the names that drivers, `lspci` and SYCL print. An id or a product means the
    /// production stepping.
    ///
    /// ```
    /// # use zebin::Device;
    /// for name in ["DG2", "12.55.8", "0x56a0", "a770", "Intel(R) Arc(TM) A770 Graphics"] {
    ///     assert_eq!(Device::find(name)?.name(), "dg2-g10");
    /// }
    /// # Ok::<(), zebin::Error>(())
    /// ```
    pub fn find(name: &str) -> Result<Self> {
        let devices = Self::matching(name);
        match devices[..] {
            [] => Err(unknown(name)),
            [device] => Ok(device),
            _ => Err(ambiguous(name, &devices)),
        }
    }

    /// Returns the devices of all the names, each once and in the order given.
    ///
    /// A family or a code name, such as `xe2` or "Arrow Lake", stands for all of its production
    /// steppings.
    pub fn find_all(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for name in names {
            for device in covered_by(name.as_ref())? {
                if !devices.contains(&device) {
                    devices.push(device);
                }
            }
        }
        Ok(devices)
    }

    /// Returns every device that a name can mean, early steppings included.
    pub fn matching(name: &str) -> Vec<Self> {
        meaning_of(name)
            .map(NameMeaning::into_devices)
            .unwrap_or_default()
    }

    /// Returns the marketing names of its products, each once.
    pub fn product_names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.products().map(|product| product.name).collect();
        names.retain(|name| !words(name).is_empty());
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn covered_by(name: &str) -> Result<Vec<Device>> {
    match meaning_of(name).ok_or_else(|| unknown(name))? {
        NameMeaning::OneOf(devices) if devices.len() > 1 => Err(ambiguous(name, &devices)),
        NameMeaning::All(mut devices) if devices.iter().any(Device::is_production) => {
            devices.retain(Device::is_production);
            Ok(devices)
        }
        meaning => Ok(meaning.into_devices()),
    }
}

fn meaning_of(name: &str) -> Option<NameMeaning> {
    let name = name.trim().to_ascii_lowercase();
    if let Some(device) = single_device(&name) {
        return Some(NameMeaning::OneOf([device].into()));
    }
    if let Some(id) = marked_pci_id(&name) {
        // An id is exact, so the words around an unknown one must not lead to a guess.
        return Some(NameMeaning::OneOf([Device::from_pci_id(id)?].into()));
    }
    let typed = words(&name);
    // A product comes before a bare id: "a780" could be either, and people type products.
    non_empty(in_group(&name))
        .map(NameMeaning::All)
        .or_else(|| by_processor(&typed).map(NameMeaning::All))
        .or_else(|| non_empty(by_product(&typed)).map(NameMeaning::OneOf))
        .or_else(|| by_bare_pci_id(&name).map(NameMeaning::OneOf))
        .or_else(|| by_description(&name))
}

fn non_empty(devices: Vec<Device>) -> Option<Vec<Device>> {
    (!devices.is_empty()).then_some(devices)
}

fn devices_where(test: impl Fn(&Device) -> bool) -> Vec<Device> {
    Device::all().iter().copied().filter(test).collect()
}

fn with_acronyms(acronyms: &str) -> Vec<Device> {
    acronyms
        .split(' ')
        .filter_map(Device::from_acronym)
        .collect()
}

/// Splits a name into lowercase words, without those that say nothing. "TigerLake" counts as two
/// words.
fn words(text: &str) -> Vec<String> {
    let text = text.to_ascii_lowercase().replace("lake", " lake");
    let all = text.split(|character: char| !character.is_ascii_alphanumeric());
    all.filter(|word| !word.is_empty() && !FILLER.contains(word))
        .map(String::from)
        .collect()
}

/// Compares as `ocloc` does, without regard to separators.
fn is_same_name(known: &str, typed: &str) -> bool {
    let is_letter = |character: &char| !matches!(character, '-' | '_' | ' ');
    known
        .chars()
        .filter(is_letter)
        .eq(typed.chars().filter(is_letter))
}

/// Reads an IP version in any of its spellings, or an acronym. SYCL puts `intel_gpu_` before
/// either.
fn single_device(name: &str) -> Option<Device> {
    let name = name.strip_prefix("intel_gpu_").unwrap_or(name);
    if let Some(version) =
        IpVersion::parse(&name.replace('_', ".")).or_else(|| packed_ip_version(name))
    {
        return Some(Device::from_ip_version(version));
    }
    let has_acronym =
        |device: &Device| device.acronyms().any(|acronym| is_same_name(acronym, name));
    Device::from_acronym(name).or_else(|| Device::all().iter().copied().find(has_acronym))
}

fn packed_ip_version(name: &str) -> Option<IpVersion> {
    let packed = match name.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None => name.parse().ok()?,
    };
    let version = IpVersion(packed);
    let has_spare_bits = version
        != IpVersion::new(
            version.architecture(),
            version.release(),
            version.revision(),
        );
    let is_plausible = version >= Device::all()[0].ip_version && !has_spare_bits;
    is_plausible.then_some(version)
}

/// Finds an id as in `[8086:e20b]`, `Graphics [0xe20b]` or `Device e20b`.
fn marked_pci_id(name: &str) -> Option<u16> {
    for mark in ["8086:", "0x", "device "] {
        for rest in name.split(mark).skip(1) {
            let rest = rest.trim_start_matches("0x");
            let digits = rest
                .split(|character: char| !character.is_ascii_alphanumeric())
                .next()?;
            if matches!(digits.len(), 3 | 4)
                && digits != "8086"
                && let Ok(id) = u16::from_str_radix(digits, 16)
            {
                return Some(id);
            }
        }
    }
    None
}

fn by_bare_pci_id(name: &str) -> Option<Vec<Device>> {
    let id = u16::from_str_radix(name, 16).ok()?;
    Some([Device::from_pci_id(id)?].into())
}

/// Finds the devices of a group such as `xe2-hpg`, or of a family by the driver's name for it.
fn in_group(name: &str) -> Vec<Device> {
    devices_where(|device| {
        let is_of_family = is_same_name(device.family.abbreviation, name) && device.is_production();
        is_of_family || device.groups().any(|group| is_same_name(group, name))
    })
}

fn by_processor(typed: &[String]) -> Option<Vec<Device>> {
    let ultra = typed.iter().position(|word| word == "ultra")?;
    let acronyms = typed[ultra..]
        .iter()
        .find_map(|word| code_names::of_core_ultra(word))?;
    Some(with_acronyms(acronyms))
}

/// Finds the products that have every typed word in their name. Shops add the memory size, which
/// does not count.
fn by_product(typed: &[String]) -> Vec<Device> {
    let wanted: Vec<_> = typed
        .iter()
        .filter(|word| !is_memory_size(word, typed))
        .collect();
    let mut exact = Vec::new();
    let mut partial = Vec::new();
    for product in PRODUCTS {
        let known = words(product.name);
        if wanted.is_empty() || !wanted.iter().all(|word| known.contains(word)) {
            continue;
        }
        if known.len() == wanted.len() {
            exact.push(product.device);
        }
        partial.push(product.device);
    }
    // "HD Graphics 630" is one product, but "Arc Graphics" is a part of many names.
    let has_model_number = wanted
        .iter()
        .any(|word| word.contains(|character: char| character.is_ascii_digit()));
    let acronyms = if has_model_number && !exact.is_empty() {
        exact
    } else {
        partial
    };
    devices_where(|device| acronyms.contains(&&*device.name()))
}

fn is_memory_size(word: &str, typed: &[String]) -> bool {
    let amount = word.strip_suffix("gb").or_else(|| word.strip_suffix('g'));
    let is_joined = amount.is_some_and(|amount| amount.bytes().all(|byte| byte.is_ascii_digit()));
    let stands_before_unit = typed
        .array_windows()
        .any(|[amount, unit]| amount == word && unit == "gb");
    is_joined || stands_before_unit
}

/// Reads a code name, alone or in a line such as `Intel Corporation DG2 [Arc A770] (rev 08)`.
fn by_description(name: &str) -> Option<NameMeaning> {
    let of_code_name = by_code_name(&words(name));
    let in_brackets = name
        .rsplit_once('[')
        .and_then(|(_, rest)| rest.split_once(']'));
    let after_vendor = name
        .split_once("corporation")
        .and_then(|(_, rest)| rest.split('(').next());
    let product = in_brackets
        .map(|(product, _)| product)
        .or(after_vendor)
        .unwrap_or_default();
    let mut of_product = by_product(&words(product));
    if let Some(covered) = &of_code_name {
        of_product.retain(|device| covered.contains(device));
    }
    match of_code_name {
        Some(covered) if of_product.len() != 1 => Some(NameMeaning::All(covered)),
        _ => non_empty(of_product).map(NameMeaning::OneOf),
    }
}

/// The longest code name among the words wins, so "Arrow Lake-S" is narrower than "Arrow Lake".
fn by_code_name(typed: &[String]) -> Option<Vec<Device>> {
    let appears = |name: &str| {
        let known = words(name);
        typed.windows(known.len()).any(|window| window == known)
    };
    let longest = CODE_NAMES
        .iter()
        .filter(|code| appears(code.name))
        .max_by_key(|code| code.name.len())?;
    Some(with_acronyms(longest.devices))
}

fn ambiguous(name: &str, devices: &[Device]) -> Error {
    let names: Vec<_> = devices.iter().map(ToString::to_string).collect();
    error!(
        InvalidInput,
        "{name:?} can mean several devices: {}",
        names.join(", ")
    )
}

fn unknown(name: &str) -> Error {
    error!(
        NotFound,
        "unknown device {name:?}{}; `zebin devices` lists the known ones",
        suggestion(name)
    )
}

#[cfg(feature = "std")]
fn suggestion(name: &str) -> String {
    let production = Device::all().iter().filter(|device| device.is_production());
    let acronyms = production.flat_map(|device| device.acronyms().take(1).chain(device.groups()));
    let products = PRODUCTS
        .iter()
        .map(|product| product.name.trim_end_matches(" Graphics"));
    let code_names = CODE_NAMES.iter().map(|code| code.name);
    let known = acronyms.chain(products).chain(code_names);
    let simplify = |text: &str| words(text).concat().replace("arc", "");
    let nearest = crate::suggest::nearest(name, known, simplify);
    if nearest.is_empty() {
        String::new()
    } else {
        format!(" (the nearest names are {})", nearest.join(", "))
    }
}

#[cfg(not(feature = "std"))]
fn suggestion(_: &str) -> String {
    String::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(typed: &str) -> String {
        let devices = Device::find_all([typed]).unwrap_or_else(|error| panic!("{error}"));
        devices
            .iter()
            .map(Device::name)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn names_from_logs_shops_and_compilers_are_understood() {
        for [typed, expected] in [
            ["Intel(R) Graphics [0xe20b]", "bmg-g21"],
            ["[8086:e20b]", "bmg-g21"],
            ["e20b", "bmg-g21"],
            ["0xBD5", "pvc"],
            [
                "03:00.0 VGA compatible controller [0300]: Intel Corporation DG2 [Arc A380] \
                 [8086:56a5] (rev 05)",
                "dg2-g11",
            ],
            [
                "03:00.0 VGA compatible controller: Intel Corporation DG2 [Arc A380] (rev 05)",
                "dg2-g11",
            ],
            [
                "03:00.0 VGA compatible controller: Intel Corporation Device e20b",
                "bmg-g21",
            ],
            [
                "00:02.0 VGA compatible controller: Intel Corporation TigerLake-LP GT2 [Iris Xe \
                 Graphics] (rev 01)",
                "tgllp",
            ],
            [
                "00:02.0 VGA compatible controller: Intel Corporation HD Graphics 620 (rev 02)",
                "kbl",
            ],
            [
                "Intel Corporation Raptor Lake-P [Iris Xe Graphics] (rev 04)",
                "adl-p",
            ],
            [
                "Intel Corporation Meteor Lake-P [Intel Arc Graphics] (rev 08)",
                "mtl-h",
            ],
            [
                "Intel Corporation Arrow Lake-S [Intel Graphics] (rev 06)",
                "arl-s",
            ],
            [
                "Intel Corporation Lunar Lake [Intel Arc Graphics 130V / 140V] (rev 04)",
                "lnl-m",
            ],
            ["intel_gpu_pvc", "pvc"],
            ["intel_gpu_acm_g11", "dg2-g11"],
            ["intel_gpu_12_74_4", "arl-h"],
            ["Intel(R) Arc(TM) 140V GPU (16GB)", "lnl-m"],
            ["Arc 140T", "arl-h"],
            ["Arc A770 16GB", "dg2-g10"],
            ["Arc B580 12 GB", "bmg-g21"],
            ["Max 1550", "pvc"],
            ["Core Ultra 7 258V", "lnl-m"],
            ["Intel(R) Core(TM) Ultra 9 285K", "arl-s"],
            ["core ultra 5 125h", "mtl-h"],
            ["0x05004000", "bmg-g21"],
            ["0x30dc008", "dg2-g10"],
            ["51232776", "dg2-g10"],
            ["0x3e92", "cfl"],
            ["0x9bc5", "cml"],
            ["0x7d67", "arl-s"],
            ["12.70.4", "mtl-u"],
            ["Arrow Lake", "arl-s arl-h"],
            ["ARROWLAKE", "arl-s arl-h"],
            ["xe2", "bmg-g21 bmg-g31 lnl-m"],
        ] {
            assert_eq!(names(typed), expected, "{typed}");
        }
    }

    #[test]
    fn a_name_that_fits_no_single_gpu_is_refused() {
        for typed in [
            "",
            "Graphics",
            "Core Ultra 7 265KF",
            "DG2 [8086:ffff]",
            "UHD Graphics",
            "Arc Graphics",
            "7",
        ] {
            assert!(Device::find_all([typed]).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_miss_suggests_the_nearest_names() {
        for [typed, nearest] in [
            ["bmg-g12", "bmg-g21"],
            ["Arc B850", "Arc B580"],
            ["Luna Lake", "Lunar Lake"],
        ] {
            let message = Device::find(typed).unwrap_err().to_string();
            assert!(message.contains(nearest), "{message}");
        }
    }

    #[test]
    fn every_product_and_code_name_leads_to_a_device() {
        for product in PRODUCTS {
            assert_eq!(
                Device::from_pci_id(product.pci_id).unwrap().name(),
                product.device
            );
        }
        for code in CODE_NAMES {
            assert_eq!(
                with_acronyms(code.devices).len(),
                code.devices.split(' ').count(),
                "{}",
                code.name
            );
        }
    }
}
