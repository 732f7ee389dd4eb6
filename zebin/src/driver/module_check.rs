//! Checks a module against its own target, alone or as a part of a program.

#[cfg(feature = "write")]
use super::{Coverage, Ir};
use super::{explain, rules};
use crate::finding::{Code, Finding, FindingList, Findings, Situation};
use crate::{Device, Driver, Error, ErrorKind, Module, Release, Releases, Result};
use alloc::vec::Vec;

/// Checks the bytes of one zebin, and reports damage as a finding. It fails only for another
/// format, or past a limit.
///
/// ```
/// let findings = zebin::driver::check(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\xcd\0")?;
/// assert_eq!(findings[0].code.name(), "malformed");
/// # Ok::<(), zebin::Error>(())
/// ```
pub fn check(bytes: &[u8]) -> Result<Vec<Finding>> {
    match Module::parse(bytes) {
        Ok(module) => Ok(module.check()),
        Err(error) if error.kind() == ErrorKind::Malformed => {
            Ok([Finding::of_damage(&error)].into())
        }
        Err(error) => Err(error),
    }
}

impl Finding {
    pub(crate) fn of_damage(error: &Error) -> Self {
        Self::new(Code::Malformed, "file", error)
    }
}

impl Module<'_> {
    /// Lists what the newest Level Zero driver for its own device objects to. Errors come first.
    pub fn check(&self) -> Vec<Finding> {
        self.check_for(Driver::default()).listed
    }

    /// Lists what this driver objects to on the module's own device.
    pub fn check_for(&self, driver: Driver) -> FindingList {
        let findings = rules::examine(self, None).findings;
        list(&findings, self.target().own_device(), driver, self.has_ir())
    }

    /// Fails on the first error whose code is not tolerated. Whatever writes a module calls this on
    /// it.
    #[cfg(feature = "write")]
    pub(crate) fn refuse_errors(
        &self,
        driver: Driver,
        is_tolerated: impl Fn(Code) -> bool,
    ) -> Result<()> {
        let findings = self.check_for(driver).listed;
        match findings
            .iter()
            .find(|finding| finding.is_error() && !is_tolerated(finding.code))
        {
            Some(finding) => Err(finding
                .to_error(ErrorKind::Refused)
                .at("the driver would not load it")),
            None => Ok(()),
        }
    }

    /// Returns the codes of its errors, for which an edit is not to blame.
    #[cfg(feature = "write")]
    pub(crate) fn error_codes(&self) -> Vec<Code> {
        let mut codes: Vec<_> = self
            .check()
            .into_iter()
            .filter(Finding::is_error)
            .map(|finding| finding.code)
            .collect();
        codes.sort();
        codes.dedup();
        codes
    }
}

fn list(findings: &Findings, device: Option<Device>, driver: Driver, has_ir: bool) -> FindingList {
    let release = driver
        .release
        .or(device.as_ref().map(Release::newest_for))
        .unwrap_or(Release::NEWEST);
    let mut list = findings.list(Situation {
        device,
        api: driver.api,
        release,
        has_ir,
    });
    if let Some(device) = device.filter(|device| !Releases::supporting(device).contains(release)) {
        list.listed.insert(
            0,
            Finding::new(
                Code::DriverRelease,
                "device",
                explain::unsupported(&device, release),
            ),
        );
    }
    list
}

/// The commands reach the modules of a program through its coverage, so that each is examined once.
/// They know a module by the address of its bytes.
#[cfg(feature = "write")]
impl<'a> Coverage<'a> {
    fn index_of(&self, module: &[u8]) -> Option<usize> {
        self.candidates
            .binary_search_by_key(&module.as_ptr(), |candidate| candidate.bytes.as_ptr())
            .ok()
    }

    /// Returns the bytes that the driver takes for machine code, whether or not they then load.
    #[cfg(any(feature = "folder", feature = "inspect"))]
    pub(crate) fn code_for(&self, device: &Device, driver: Driver) -> Option<&'a [u8]> {
        let index = self.matching_code(&self.look_up(device), driver.release_for(device))?;
        Some(self.candidates[index].bytes)
    }

    /// Returns the intermediate code that the driver tries to compile.
    #[cfg(feature = "ocloc")]
    pub(crate) fn ir_for(&self, device: &Device, driver: Driver) -> Option<Ir<'_>> {
        let decision = self.decide(
            &self.look_up(device),
            driver.api,
            driver.release_for(device),
        );
        self.candidates[decision.ir?].ir()
    }

    /// Returns the intermediate code that stands behind a member: its own, or else the archive's.
    pub(crate) fn ir_behind(&self, member: &[u8]) -> Option<Ir<'_>> {
        let index = self.first_with_ir(self.index_of(member).into_iter())?;
        self.candidates[index].ir()
    }

    /// Returns the members that any API or release takes anything from on this device.
    pub(crate) fn members_used_by(&self, device: &Device) -> Vec<&crate::Member<'a>> {
        let lookup = self.look_up(device);
        let mut indices = Vec::new();
        for release in lookup.supported().iter() {
            for api in crate::Api::ALL {
                let decision = self.decide(&lookup, api, release);
                if decision.verdict != super::Verdict::Rejected {
                    indices.extend(decision.code.into_iter().chain(decision.ir));
                }
            }
        }
        indices.sort_unstable();
        indices.dedup();
        indices
            .into_iter()
            .filter_map(|index| self.candidates[index].member.as_ref())
            .collect()
    }

    /// Examines one of the program's modules. It returns `None` if the driver would not even look
    /// at it.
    #[cfg(feature = "inspect")]
    pub(crate) fn examine(&self, module: &[u8]) -> Option<ExaminedModule<'_>> {
        let index = self.index_of(module)?;
        let candidate = &self.candidates[index];
        let decoded = candidate.examine(self.shared_candidate());
        Some(ExaminedModule {
            module: candidate.module()?,
            decoded,
            findings: &self.examined(index)?.findings,
            has_ir: self.first_with_ir([index].into_iter()).is_some(),
        })
    }
}

/// A module of a program, after the rules have been applied to it.
#[cfg(feature = "inspect")]
pub(crate) struct ExaminedModule<'c> {
    pub module: &'c Module<'c>,
    pub decoded: Option<crate::Decoded<'c>>,
    findings: &'c Findings,
    has_ir: bool,
}

#[cfg(feature = "inspect")]
impl ExaminedModule<'_> {
    pub fn findings(&self, device: Option<Device>, driver: Driver) -> FindingList {
        list(self.findings, device, driver, self.has_ir)
    }
}
