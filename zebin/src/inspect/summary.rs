use super::{ByteUse, Filter, ModuleReport};
use crate::scan::{Program, Stored};
use crate::{Archive, IpVersion, Member};
use hashbrown::HashSet;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

/// Totals per device over many modules.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// In order of IP version.
    pub devices: Vec<DeviceSummary>,
    /// The SPIR-V that archives hold once for all devices. Only its bytes are counted.
    pub shared: DeviceSummary,
    seen: HashSet<u128>,
}

/// The totals of one device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DeviceSummary {
    /// Its short name.
    pub device: String,
    /// Its version, if the modules name one.
    pub ip_version: Option<IpVersion>,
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

/// The hashes by which [`Summary::add`] tells duplicates. They can be made on any thread.
#[derive(Clone, Copy, Debug)]
pub struct Digests {
    module: u128,
    shared_ir: Option<(u128, u64)>,
}

impl Digests {
    /// For one module of a program. The first one also stands for the shared SPIR-V, unless a filter selects.
    pub fn new(program: &Program, stored: &Stored, filter: &Filter) -> Self {
        let is_first = program.modules.first().is_some_and(|first| first.location == stored.location);
        let archive = (is_first && filter.is_empty()).then(|| Archive::parse(&program.bytes).ok()).flatten();
        let shared_ir = archive.iter().flat_map(Archive::members).find(|member| member.name == Member::GENERIC_IR);
        Self { module: stored.digest(), shared_ir: shared_ir.map(|it| (xxh3_128(it.data), it.data.len() as u64)) }
    }
}

impl Stored {
    pub(super) fn digest(&self) -> u128 {
        xxh3_128(&self.bytes)
    }
}

impl DeviceSummary {
    fn add_bytes(&mut self, bytes: ByteUse, is_new: bool) {
        let sum = &mut self.bytes;
        sum.total += bytes.total;
        if is_new {
            sum.code += bytes.code;
            sum.data += bytes.data;
            sum.spirv += bytes.spirv;
            sum.debug += bytes.debug;
            sum.metadata += bytes.metadata;
        } else {
            self.duplicate_bytes += bytes.total;
        }
    }
}

impl Summary {
    /// Counts one module.
    pub fn add(&mut self, module: &ModuleReport, digests: Digests) {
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
        totals.add_bytes(module.bytes, self.seen.insert(digests.module));
        if let Some((digest, size)) = digests.shared_ir {
            self.shared.add_bytes(ByteUse { total: size, spirv: size, ..Default::default() }, self.seen.insert(digest));
        }
    }
}
