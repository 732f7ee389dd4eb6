//! On Xe3, the driver does not trust code that may assume another L1 cache policy than its own.

use crate::Module;
use crate::finding::{Code, Findings};
use zeinfo_schema::{CachePolicy, Version};

const XE3_CORE: u32 = 0x1e00;
const DRIVER_POLICY: CachePolicy = CachePolicy::Wb;
const DRIVER_POLICY_OPTIONS: &str = "-cl-store-cache-default=7 -cl-load-cache-default=4";
/// Up to this version note, the driver expects its policy among the build options.
const LAST_DISTRUSTED: Version = Version::new(1, 60);

pub(super) fn check(module: &Module<'_>, policy: Option<CachePolicy>, findings: &mut Findings) {
    if module.target().family().is_none_or(|family| family.gfx_core != XE3_CORE) {
        return;
    }
    let version = module.notes().ok().and_then(|notes| Version::parse(notes.zeinfo_version?));
    let has_options = module.build_options().is_some_and(|options| options.contains(DRIVER_POLICY_OPTIONS));
    match (policy.filter(|&policy| policy != CachePolicy::Unknown), version) {
        (Some(policy), _) if policy != DRIVER_POLICY && module.has_ir() => {
            findings.add(
                Code::Recompiled,
                "l1_cache_policy",
                format_args!("Xe3's driver compiles code for policy {} again", policy.name()),
            );
        }
        (None, Some(version)) if version <= LAST_DISTRUSTED && !has_options => {
            let code = if module.has_ir() { Code::Recompiled } else { Code::CachePolicy };
            findings.add(
                code,
                "version note",
                format_args!("Xe3's driver does not load version {version} without a stated cache policy"),
            );
        }
        _ => {}
    }
}

#[cfg(feature = "write")]
impl crate::Notes<'_> {
    /// The version note for a new module: its zeinfo's version, unless Xe3's driver would refuse that.
    pub(crate) fn version_note(&self, version: Version) -> Option<alloc::string::String> {
        (self.gfx_core != Some(XE3_CORE) || version > LAST_DISTRUSTED).then(|| version.to_string())
    }
}
