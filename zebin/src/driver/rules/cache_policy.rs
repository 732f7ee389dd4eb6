//! On Xe3, the driver does not trust code that may assume another L1 cache policy than its own.

use crate::device::Core;
use crate::finding::{Code, Findings, Scope};
use crate::format::LAST_VERSION_WITHOUT_CACHE_POLICY;
use crate::release::history::{CHECKS_CACHE_POLICY_OPTIONS, READS_CACHE_POLICY_KEY};
use crate::{Api, Module, Releases};
use zeinfo_schema::{CachePolicy, Version};

const DRIVER_POLICY: CachePolicy = CachePolicy::Wb;
const DRIVER_POLICY_OPTIONS: &str = "-cl-store-cache-default=7 -cl-load-cache-default=4";

pub(super) fn check(module: &Module<'_>, policy: Option<CachePolicy>, findings: &mut Findings) {
    if module
        .target()
        .family()
        .is_none_or(|family| family.core != Core::Xe3)
    {
        return;
    }
    let stated = policy.filter(|&policy| policy != CachePolicy::Unknown);
    if let Some(other) = stated.filter(|&policy| policy != DRIVER_POLICY) {
        // Without SPIR-V, the driver adopts the module's policy instead.
        let scope = Scope::of(READS_CACHE_POLICY_KEY)
            .through(Api::LevelZero)
            .with_ir();
        let message = format_args!(
            "Xe3's driver compiles code for policy {} again",
            other.name()
        );
        findings.add_in(scope, Code::Recompiled, "l1_cache_policy", message);
    }
    if let Some(version) = distrusted_version(module) {
        let trusting_the_key = if stated.is_some() {
            READS_CACHE_POLICY_KEY
        } else {
            Releases::NONE
        };
        let level_zero =
            Scope::of(CHECKS_CACHE_POLICY_OPTIONS & !trusting_the_key).through(Api::LevelZero);
        let opencl = Scope::of(CHECKS_CACHE_POLICY_OPTIONS).through(Api::OpenCl);
        let message = format_args!(
            "Xe3's driver does not load version {version} without a stated cache policy"
        );
        findings.add_in(
            level_zero.with_ir(),
            Code::Recompiled,
            "version note",
            message,
        );
        findings.add_in(
            level_zero.without_ir(),
            Code::CachePolicy,
            "version note",
            message,
        );
        findings.add_in(opencl.with_ir(), Code::Recompiled, "version note", message);
    }
}

/// Returns the version note if it is so old that the driver wants its policy in the build options,
/// and misses it.
fn distrusted_version(module: &Module<'_>) -> Option<Version> {
    let version = Version::parse(module.notes().ok()?.zeinfo_version?)?;
    let has_options = module
        .build_options()
        .is_some_and(|options| options.contains(DRIVER_POLICY_OPTIONS));
    (version <= LAST_VERSION_WITHOUT_CACHE_POLICY && !has_options).then_some(version)
}
