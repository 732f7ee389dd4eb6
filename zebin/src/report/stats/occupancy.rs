//! The theoretical occupancy of a kernel on a device.

use crate::{Device, Kernel};
use serde::Serialize;
use xe_isa::analysis::{GroupNeeds, Occupancy};

/// How a kernel fills one core in theory, without any shared local memory that arguments add.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Residency {
    /// The work items in a group.
    pub group_size: u32,
    /// Where that size is from: `required`, `given`, or `best` for the one that fills the core most.
    pub group_size_from: &'static str,
    /// The groups that fit on a core. It is 0 if the device cannot launch a group of that size.
    pub groups: u32,
    /// Their threads.
    pub threads: u32,
    /// The most threads that a core holds of any kernel.
    pub most_threads: u32,
    /// What keeps more from fitting: `registers`, `slm`, `barriers`, `group-size` or `none`.
    pub limit: &'static str,
    /// The shared local memory that a core was taken to have.
    pub slm_bytes_per_core: u32,
}

impl Residency {
    /// A size that the kernel requires wins over the one that is given.
    pub(super) fn of(kernel: Kernel<'_>, device: Device, given: Option<u32>) -> Option<Self> {
        let needs = kernel.requirements();
        let environment = &kernel.info().execution_env;
        let stated_threads = environment.eu_thread_count.filter(|&count| count > 0);
        let core = device.core_resources(needs.grf, stated_threads.map(i32::cast_unsigned))?;
        let simd = needs.simd.max(1);
        let largest = device.family.max_group_size_for(simd, needs.grf);
        let with_size = |group_size: u32, group_size_from| {
            let group = GroupNeeds {
                threads: group_size.div_ceil(simd),
                barriers: needs.barriers,
                slm_bytes: device.rounded_slm(needs.slm_bytes),
            };
            let mut occupancy = Occupancy::new(core, group);
            if group_size > largest && occupancy.groups > 0 {
                let too_many = GroupNeeds {
                    threads: u32::MAX,
                    ..group
                };
                occupancy = Occupancy::new(core, too_many);
            }
            Self {
                group_size,
                group_size_from,
                groups: occupancy.groups,
                threads: occupancy.threads,
                most_threads: core.threads,
                limit: occupancy.limit.name(),
                slm_bytes_per_core: core.slm_bytes,
            }
        };
        if let Some(size) = required_size(environment.required_work_group_size) {
            return Some(with_size(size, "required"));
        }
        if let Some(size) = given {
            return Some(with_size(size, "given"));
        }
        let sizes = (0..=largest.ilog2()).map(|power| 1 << power);
        let candidates = sizes
            .filter(|&size| size >= simd)
            .map(|size| with_size(size, "best"));
        candidates.max_by_key(|residency| residency.threads)
    }

    /// Returns the share of a core's threads that are in use, from 0 to 1.
    pub fn occupancy(&self) -> f64 {
        f64::from(self.threads) / f64::from(self.most_threads)
    }
}

fn required_size(dimensions: Option<[i32; 3]>) -> Option<u32> {
    let mut size = 1u32;
    for length in dimensions? {
        size = size.saturating_mul(u32::try_from(length).ok()?);
    }
    (size > 0).then_some(size)
}
