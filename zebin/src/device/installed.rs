//! The Intel GPUs of this machine, as Linux lists them.

use super::Device;
use std::fs;
use std::path::Path;

const PCI_DEVICES: &str = "/sys/bus/pci/devices";
const INTEL: u32 = 0x8086;
const DISPLAY_CONTROLLER: u32 = 0x03;

impl Device {
    /// Returns the known Intel GPUs in this machine. The list is empty on systems other than Linux.
    pub fn installed() -> Vec<Self> {
        listed_in(Path::new(PCI_DEVICES))
    }
}

fn listed_in(folder: &Path) -> Vec<Device> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut devices: Vec<_> = entries
        .flatten()
        .filter_map(|entry| gpu_at(&entry.path()))
        .collect();
    devices.sort();
    devices.dedup();
    devices
}

fn gpu_at(slot: &Path) -> Option<Device> {
    let is_intel = read_number(&slot.join("vendor"))? == INTEL;
    let is_display = read_number(&slot.join("class"))? >> 16 == DISPLAY_CONTROLLER;
    if !is_intel || !is_display {
        return None;
    }
    let pci_id = read_number(&slot.join("device"))?;
    Device::from_pci_id(pci_id.try_into().ok()?)
}

fn read_number(path: &Path) -> Option<u32> {
    let text = fs::read_to_string(path).ok()?;
    u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_intels_display_controllers_count() {
        let folder = tempfile::tempdir().unwrap();
        for [slot, vendor, class, device] in [
            ["0000:03:00.0", "0x8086", "0x030000", "0xe20b"],
            ["0000:00:02.0", "0x8086", "0x038000", "0x7d67"],
            ["0000:01:00.0", "0x10de", "0x030000", "0x56a0"],
            ["0000:00:1f.3", "0x8086", "0x040300", "0x9a49"],
        ] {
            let slot = folder.path().join(slot);
            fs::create_dir(&slot).unwrap();
            fs::write(slot.join("vendor"), format!("{vendor}\n")).unwrap();
            fs::write(slot.join("class"), format!("{class}\n")).unwrap();
            fs::write(slot.join("device"), format!("{device}\n")).unwrap();
        }
        let names: Vec<_> = listed_in(folder.path()).iter().map(Device::name).collect();
        assert_eq!(names, ["arl-s", "bmg-g21"]);
        assert!(listed_in(&folder.path().join("absent")).is_empty());
    }
}
