//! Totals for each device over many modules.

use super::{ByteUse, ModuleReport};
use crate::report::Filter;
use crate::scan::{Program, Stored};
use crate::{Archive, IpVersion, Member};
use hashbrown::HashSet;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

/// The totals of a library or a folder.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The totals of each device, in the order of their IP versions.
    pub devices: Vec<DeviceSummary>,
    /// The SPIR-V that archives hold once for all devices. Only its bytes are counted.
    pub shared: DeviceSummary,
    /// The sum of all of these.
    pub total: DeviceSummary,
}

/// The totals of one device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DeviceSummary {
    /// The device's short name.
    pub device: String,
    /// Its version, if the modules name one.
    pub ip_version: Option<IpVersion>,
    /// The number of modules, counting duplicates and those without kernels.
    pub modules: u64,
    /// The number of kernels. Identical copies count once.
    pub kernels: u64,
    /// The number of further copies of those.
    pub kernel_copies: u64,
    /// The number of kernels that spill.
    pub spilling_kernels: u64,
    /// The number of kernels that are stubs, and can never launch.
    pub invalid_kernels: u64,
    /// Where the bytes go. Only `total` counts duplicates.
    pub bytes: ByteUse,
    /// The bytes of the modules that are the same as an earlier one.
    pub duplicate_bytes: u64,
}

/// The hashes that tell duplicates. They can be made on any thread.
#[derive(Clone, Copy)]
pub(super) struct Digests {
    module: u128,
    shared_ir: Option<SharedIrDigest>,
}

#[derive(Clone, Copy)]
struct SharedIrDigest {
    digest: u128,
    size: u64,
}

impl Digests {
    /// The first module of a program also stands for the shared SPIR-V, unless the filter leaves
    /// anything out.
    pub fn new(program: &Program, stored: &Stored, filter: &Filter) -> Self {
        let is_first = program
            .modules
            .first()
            .is_some_and(|first| first.location.offsets == stored.location.offsets);
        let shared_ir = if is_first && filter.is_empty() {
            SharedIrDigest::of(program)
        } else {
            None
        };
        Self {
            module: stored.digest(),
            shared_ir,
        }
    }
}

impl SharedIrDigest {
    fn of(program: &Program) -> Option<Self> {
        let archive = Archive::parse(&program.bytes).ok()?;
        let member = archive
            .members()
            .find(|member| member.name == Member::GENERIC_IR)?;
        Some(Self {
            digest: xxh3_128(member.data),
            size: member.data.len() as u64,
        })
    }
}

impl DeviceSummary {
    fn of_bytes(bytes: ByteUse, is_new: bool) -> Self {
        if is_new {
            return Self {
                bytes,
                ..Self::default()
            };
        }
        let only_total = ByteUse {
            total: bytes.total,
            ..ByteUse::default()
        };
        Self {
            bytes: only_total,
            duplicate_bytes: bytes.total,
            ..Self::default()
        }
    }

    fn add(&mut self, other: &Self) {
        self.modules += other.modules;
        self.kernels += other.kernels;
        self.kernel_copies += other.kernel_copies;
        self.spilling_kernels += other.spilling_kernels;
        self.invalid_kernels += other.invalid_kernels;
        self.duplicate_bytes += other.duplicate_bytes;
        self.bytes.total += other.bytes.total;
        self.bytes.code += other.bytes.code;
        self.bytes.data += other.bytes.data;
        self.bytes.spirv += other.bytes.spirv;
        self.bytes.debug += other.bytes.debug;
        self.bytes.metadata += other.bytes.metadata;
    }
}

#[derive(Default)]
pub(super) struct SummaryBuilder {
    pub summary: Summary,
    seen: HashSet<u128>,
}

impl SummaryBuilder {
    pub fn add(&mut self, module: &ModuleReport, digests: Digests) {
        let is_new = self.seen.insert(digests.module);
        let mut counts = DeviceSummary::of_bytes(module.bytes, is_new);
        counts.modules = 1;
        for kernel in &module.kernels {
            if !kernel.is_first_copy(&mut self.seen) {
                counts.kernel_copies += 1;
                continue;
            }
            counts.kernels += 1;
            counts.spilling_kernels += u64::from(kernel.real_spill_bytes > 0);
            counts.invalid_kernels += u64::from(kernel.invalid_kernel.is_some());
        }
        self.device_of(module).add(&counts);
        self.summary.total.add(&counts);

        if let Some(SharedIrDigest { digest, size }) = digests.shared_ir {
            let is_new = self.seen.insert(digest);
            let counts = DeviceSummary::of_bytes(
                ByteUse {
                    total: size,
                    spirv: size,
                    ..ByteUse::default()
                },
                is_new,
            );
            self.summary.shared.add(&counts);
            self.summary.total.add(&counts);
        }
    }

    fn device_of(&mut self, module: &ModuleReport) -> &mut DeviceSummary {
        let devices = &mut self.summary.devices;
        let order = |other: &DeviceSummary| {
            other
                .ip_version
                .cmp(&module.ip_version)
                .then(other.device.cmp(&module.device))
        };
        match devices.binary_search_by(order) {
            Ok(index) => &mut devices[index],
            Err(index) => {
                let empty = DeviceSummary {
                    device: module.device.clone(),
                    ip_version: module.ip_version,
                    ..DeviceSummary::default()
                };
                devices.insert(index, empty);
                &mut devices[index]
            }
        }
    }
}
