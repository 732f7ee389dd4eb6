use super::{ByteUse, ModuleReport};
use crate::scan::Stored;
use hashbrown::HashSet;
use serde::Serialize;

/// Totals per device over many modules.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// In order of IP version.
    pub devices: Vec<DeviceSummary>,
    seen: HashSet<u128>,
}

/// The totals of one device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DeviceSummary {
    /// Its short name.
    pub device: String,
    /// Its version, if the modules name one.
    pub ip_version: Option<crate::IpVersion>,
    /// Modules, with duplicates and those without kernels.
    pub modules: u64,
    /// Kernels, with duplicates.
    pub kernels: u64,
    /// Of those, the ones that spill.
    pub spilling_kernels: u64,
    /// Where the bytes go. Only `total` counts duplicates.
    pub bytes: ByteUse,
    /// The bytes of modules that are the same as an earlier one.
    pub duplicate_bytes: u64,
}

impl Stored {
    /// A hash of its bytes, by which [`Summary::add`] tells duplicates.
    pub fn digest(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(&self.bytes)
    }
}

impl Summary {
    /// Counts one module.
    pub fn add(&mut self, module: &ModuleReport, digest: u128) {
        let key = (module.ip_version, &module.device);
        let index = self.devices.binary_search_by(|it| (it.ip_version, &it.device).cmp(&key)).unwrap_or_else(|index| {
            self.devices.insert(
                index,
                DeviceSummary { device: module.device.clone(), ip_version: module.ip_version, ..Default::default() },
            );
            index
        });
        let totals = &mut self.devices[index];
        totals.modules += 1;
        totals.kernels += module.kernels.len() as u64;
        totals.spilling_kernels +=
            module.kernels.iter().filter(|kernel| kernel.requirements.spill_bytes > 0).count() as u64;
        let (sum, bytes) = (&mut totals.bytes, module.bytes);
        sum.total += bytes.total;
        if self.seen.insert(digest) {
            sum.code += bytes.code;
            sum.data += bytes.data;
            sum.spirv += bytes.spirv;
            sum.debug += bytes.debug;
            sum.metadata += bytes.metadata;
        } else {
            totals.duplicate_bytes += bytes.total;
        }
    }
}
