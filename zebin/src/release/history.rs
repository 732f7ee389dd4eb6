//! What each release of Intel's driver knows. Every rule that differs between releases is stated
//! here.
//!
//! The facts come from the last tag of each release in Intel's compute-runtime repository.

use super::{Release, Releases};
use crate::device::Core;
use crate::{Device, IpVersion};
use core::ops::RangeInclusive;
use zeinfo_schema::ArgType;

/// One release. Its name is the year and the week, and Level Zero reports only the build number.
pub(super) struct ReleaseRow {
    pub year: u32,
    pub week: u32,
    pub build: u32,
}

const fn row(year: u32, week: u32, build: u32) -> ReleaseRow {
    ReleaseRow { year, week, build }
}

pub(super) const RELEASES: &[ReleaseRow] = &[
    row(22, 43, 24595),
    row(22, 49, 25018),
    row(22, 53, 25242),
    row(23, 5, 25593),
    row(23, 9, 25812),
    row(23, 13, 26032),
    row(23, 17, 26241),
    row(23, 22, 26516),
    row(23, 26, 26690),
    row(23, 30, 26918),
    row(23, 35, 27191),
    row(23, 39, 27427),
    row(23, 43, 27642),
    row(23, 48, 27912),
    row(23, 52, 28202),
    row(24, 5, 28454),
    row(24, 9, 28717),
    row(24, 13, 29138),
    row(24, 17, 29377),
    row(24, 22, 29735),
    row(24, 26, 30049),
    row(24, 31, 30508),
    row(24, 35, 30872),
    row(24, 39, 31294),
    row(24, 45, 31740),
    row(24, 48, 31907),
    row(24, 52, 32224),
    row(25, 5, 32567),
    row(25, 9, 32961),
    row(25, 13, 33276),
    row(25, 18, 33578),
    row(25, 22, 33944),
    row(25, 27, 34303),
    row(25, 31, 34666),
    row(25, 35, 35096),
    row(25, 40, 35563),
    row(25, 44, 36015),
    row(25, 48, 36300),
    row(26, 1, 36711),
    row(26, 5, 37020),
    row(26, 9, 37435),
    row(26, 14, 37833),
    row(26, 18, 38308),
    row(26, 22, 38646),
    row(26, 27, 39122),
];

/// The builds of one release that differ from the rest of it.
pub(super) struct PatchedBuilds {
    pub release: Release,
    pub patches: RangeInclusive<u32>,
}

/// These long-term builds went back to accepting unknown keys.
pub(super) const LENIENT_PATCH: PatchedBuilds = PatchedBuilds {
    release: Release::of(25, 18),
    patches: 76..=77,
};

const fn since(year: u32, week: u32) -> Releases {
    Releases::between(Release::of(year, week), Release::NEWEST)
}

const fn until(year: u32, week: u32) -> Releases {
    Releases::between(Release::OLDEST, Release::of(year, week))
}

/// Older releases match a module by its product family and gfx core alone.
pub(crate) const READS_IP_VERSION_NOTE: Releases = since(22, 53);
pub(crate) const READS_IAB_NOTE: Releases = since(25, 40);
/// These also look for the members of a compatible family, such as `64.bmg` on Lunar Lake.
pub(crate) const TRIES_OTHER_FAMILY_NAMES: Releases = since(25, 44);
pub(crate) const LOADS_PATCH_TOKENS: Releases = until(26, 14);

pub(crate) const KNOWS_ZERO_FILLED_SECTIONS: Releases = since(23, 9);
pub(crate) const KNOWS_BARE_TEXT_SECTION: Releases = since(25, 31);
pub(crate) const KNOWS_PISA: Releases = since(26, 27);

pub(crate) const KNOWS_16_BIT_RELOCATIONS: Releases = since(24, 22);
pub(crate) const DEFINES_PER_THREAD_OFFSET: Releases = since(24, 22);
pub(crate) const DEFINES_SURFACE_STATE_SIZE: Releases = since(26, 22);

pub(crate) const READS_HEX_NUMBERS: Releases = since(24, 31);
pub(crate) const REFUSES_UNKNOWN_KEYS: Releases = since(24, 45).without(Release::LENIENT);
pub(crate) const LINKS_REQUIRED_LIBRARIES: Releases = since(26, 9);

pub(crate) const CHECKS_SCRATCH_SIZE: Releases = since(22, 49);
pub(crate) const OPENCL_RECOMPILES_BINDLESS: Releases = since(24, 22);
pub(crate) const CHECKS_CACHE_POLICY_OPTIONS: Releases = since(26, 9);
pub(crate) const READS_CACHE_POLICY_KEY: Releases = since(26, 27);
pub(crate) const READS_SLM_MODE: Releases = since(26, 27);
pub(crate) const REFUSES_STATEFUL_BUFFERS: Releases = since(26, 14);
pub(crate) const CHECKS_RAY_TRACING: Releases = since(26, 27);

/// On Crescent Island, these answer OpenCL's calls through Level Zero.
pub(crate) const RUNS_OPENCL_ON_LEVEL_ZERO: Releases = since(26, 27);
/// The compiler of this release still takes images for a device that has none. Only runs show this.
pub(crate) const COMPILES_ABSENT_IMAGES: Releases = until(22, 43);

/// A zeinfo key, and the releases that know it.
pub(crate) struct RecentKey {
    pub name: &'static str,
    pub known_to: Releases,
}

const fn key(name: &'static str, known_to: Releases) -> RecentKey {
    RecentKey { name, known_to }
}

/// The keys that came after unknown keys became fatal. Older ones make no difference to any
/// release.
pub(crate) const RECENT_KEYS: &[RecentKey] = &[
    key("intel_reqd_thread_group_dispatch_size", since(25, 22)),
    key("require_iab", since(25, 22)),
    key(
        "has_lsc_stores_with_non_default_l1_cache_controls",
        since(25, 27),
    ),
    key("has_printf_calls", since(25, 35)),
    key("has_indirect_calls", since(25, 35)),
    key("require_assert_buffer", since(25, 44)),
    key("require_sync_buffer", since(25, 44)),
    key("required_libs", LINKS_REQUIRED_LIBRARIES),
    key("has_bindless_image_read", since(26, 14)),
    key("l1_cache_policy", READS_CACHE_POLICY_KEY),
    key("slm_alloc_mode", READS_SLM_MODE),
];

/// Returns the releases that know a type of argument, or `None` if it is the same to all of them.
pub(crate) fn knowing_argument(argument: ArgType) -> Option<Releases> {
    use ArgType::*;
    Some(match argument {
        ConstBase | GlobalBase | RtGlobalBuffer | SyncBuffer => const { since(22, 49) },
        AssertBuffer => const { since(23, 13) },
        IndirectDataPointer | ScratchPointer => const { since(23, 48) },
        RegionGroupDimension => const { since(23, 52) },
        RegionGroupSize | RegionGroupWgCount => since(23, 52) & until(26, 1),
        RegionGroupBarrierBuffer => since(24, 26) & until(26, 1),
        InlineSampler => const { since(24, 26) },
        BufferSize => const { since(25, 18) },
        VmeMbBlockType | VmeSubpixelMode | VmeSadAdjustMode | VmeSearchPathType => until(25, 27),
        _ => return None,
    })
}

/// Returns the releases that let a device load the builds that the table of devices lists as
/// compatible.
pub(crate) fn taking_compatible_builds(device: IpVersion) -> Releases {
    match [device.architecture(), device.release()] {
        [12, _] => const { since(24, 45) },
        [20, 2] => const { since(25, 27) },
        [20, _] => const { since(24, 48) },
        [30, 1] => const { since(25, 18) },
        [30, 3 | 4] => const { since(26, 5) },
        _ => const { since(26, 14) },
    }
}

impl Releases {
    /// Returns the releases that support the device.
    pub fn supporting(device: &Device) -> Self {
        let model = device.ip_version.release();
        match (device.family.core, device.family.abbreviation) {
            // The source has them until 24.39, but Intel's last build for them is 24.35.
            (Core::Gen8 | Core::Gen9 | Core::Gen11, _) => const { until(24, 35) },
            (Core::XeHp, _) => const { until(23, 35) },
            (_, "pvc") if model == 61 => const { since(23, 52) },
            (_, "mtl") => const { since(22, 53) },
            (_, "arl") if model == 70 => const { since(23, 43) },
            (_, "arl") => const { since(23, 52) },
            (Core::XeLp | Core::XeHpg | Core::XeHpc, _) => Self::ALL,
            (Core::Xe2, _) if model == 2 => const { since(25, 27) },
            (Core::Xe2, _) => const { since(24, 31) },
            (_, "ptl") if model == 3 => const { since(25, 27) },
            (_, "ptl") => const { since(25, 5) },
            (_, "nvlp") => const { since(26, 18) },
            (Core::Xe3 | Core::Xe3p, _) => const { since(26, 1) },
        }
    }
}
