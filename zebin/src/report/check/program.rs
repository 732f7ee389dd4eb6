//! Checks one program.

use super::Check;
use super::expected::Sighting;
use crate::code::NamePattern;
use crate::driver::{self, Code, Coverage, Finding, FindingList, OtherReleases, Outcome};
use crate::scan::{Location, Program, Stored};
use crate::{
    Api, Decoded, Device, Driver, Error, ErrorKind, IpVersion, Module, Release, Result, Verdict,
};
use serde::Serialize;

/// The result for one program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProgramCheck {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// Whether it is all of its input, and not one of many programs in a library or a folder.
    #[serde(skip)]
    pub is_whole_input: bool,
    /// One verdict for each device that was asked about.
    pub verdicts: Vec<DeviceVerdict>,
    /// The modules that were checked.
    pub modules: Vec<ModuleCheck>,
    /// The findings about the program as a whole.
    pub findings: Vec<Finding>,
    /// The parts that could not be checked at all.
    pub unchecked: Vec<Error>,
}

/// The findings of one module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleCheck {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// The name of what it was built for, if that could be read.
    pub device: Option<String>,
    /// What is wrong with it.
    #[serde(flatten)]
    pub findings: FindingList,
    /// Unless devices or a release were asked about, the releases that do not load it natively on
    /// its own device.
    pub other_releases: Vec<OtherReleases>,
}

/// What the driver does with one program on one device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceVerdict {
    /// The device's short name.
    pub device: String,
    /// The device's version.
    pub ip_version: IpVersion,
    /// The release that the verdicts are for.
    pub release: Release,
    /// What the chosen API does.
    pub verdict: Verdict,
    /// What Level Zero does.
    pub level_zero_verdict: Verdict,
    /// What OpenCL does.
    pub opencl_verdict: Verdict,
    /// The member that the chosen API takes.
    pub member: Option<String>,
    /// Why it does what it does.
    pub reason: String,
    /// Why the other API does something else, if it does.
    pub other_api_reason: Option<String>,
    /// Whether a trial compile succeeded, or `None` if there was none.
    pub compiled: Option<bool>,
    /// Unless a release was asked about, the releases that would not give a native verdict too.
    pub other_releases: Vec<OtherReleases>,
}

impl DeviceVerdict {
    /// Returns what this API does.
    pub fn through(&self, api: Api) -> Verdict {
        match api {
            Api::LevelZero => self.level_zero_verdict,
            Api::OpenCl => self.opencl_verdict,
        }
    }
}

pub(super) struct Checked {
    pub result: ProgramCheck,
    pub sightings: Vec<Sighting>,
}

struct Checker<'c> {
    check: &'c Check,
    patterns: &'c [NamePattern],
    coverage: &'c Coverage<'c>,
    result: ProgramCheck,
    sightings: Vec<Sighting>,
}

/// It fails only if a trial compile cannot be run.
pub(super) fn check(check: &Check, patterns: &[NamePattern], program: &Program) -> Result<Checked> {
    let result = ProgramCheck {
        location: program.location.clone(),
        is_whole_input: false,
        verdicts: Vec::new(),
        modules: Vec::new(),
        findings: Vec::new(),
        unchecked: Vec::new(),
    };
    let coverage = Coverage::of(&program.bytes);
    let mut checker = Checker {
        check,
        patterns,
        coverage: &coverage,
        result,
        sightings: Vec::new(),
    };
    let taken: Vec<_> = check
        .devices
        .iter()
        .map(|device| coverage.code_for(device, check.driver))
        .collect();
    for stored in &program.modules {
        let takes_it =
            |code: &Option<&[u8]>| code.is_some_and(|code| code.as_ptr() == stored.bytes.as_ptr());
        let takers = check
            .devices
            .iter()
            .zip(&taken)
            .filter(|(_, code)| takes_it(code));
        let devices: Vec<_> = takers.map(|(device, _)| *device).collect();
        checker.check_module(stored, &devices);
    }
    match &program.damage {
        Some(damage) => checker.add_failure(&program.location, damage.clone()),
        None if program.modules.is_empty() => {
            let message = "it has no native code, so the driver has to compile it for every device";
            checker
                .result
                .findings
                .push(Finding::new(Code::NoNativeCode, "archive", message));
        }
        None => {}
    }
    // What could not be read at all has no verdict.
    if !program.bytes.is_empty() || checker.result.unchecked.is_empty() {
        for device in &check.devices {
            checker.add_verdict(device, program)?;
        }
    }
    Ok(Checked {
        result: checker.result,
        sightings: checker.sightings,
    })
}

impl Checker<'_> {
    /// `devices` are those among the asked ones whose driver takes this module.
    fn check_module(&mut self, stored: &Stored, devices: &[Device]) {
        let is_wanted = self.check.devices.is_empty() || !devices.is_empty();
        if is_wanted && let Some(examined) = self.coverage.examine(&stored.bytes) {
            let mut findings = examined.findings(
                devices
                    .first()
                    .copied()
                    .or(examined.module.target().own_device()),
                self.check.driver,
            );
            for &device in devices.iter().skip(1) {
                findings.add_new(examined.findings(Some(device), self.check.driver));
            }
            return self.add_module(
                stored,
                examined.module,
                examined.decoded.as_ref(),
                findings,
                devices,
            );
        }
        match stored.parse() {
            Err(error) => self.add_failure(&stored.location, error),
            // No driver looks into this module, but it still has findings of its own.
            Ok(module) if is_wanted => {
                let findings = module.check_for(self.check.driver);
                self.add_module(
                    stored,
                    &module,
                    module.decode().ok().as_ref(),
                    findings,
                    devices,
                );
            }
            Ok(_) => {}
        }
    }

    fn add_module(
        &mut self,
        stored: &Stored,
        module: &Module<'_>,
        decoded: Option<&Decoded<'_>>,
        mut findings: FindingList,
        devices: &[Device],
    ) {
        if let Some(decoded) = decoded {
            self.check.gates.apply(decoded, &mut findings);
        }
        if let Some(decoded) = decoded.filter(|_| self.check.code) {
            match decoded.check_code() {
                Ok(in_code) => findings.add_new(in_code),
                Err(error) => self.add_failure(&stored.location, error),
            }
        }
        if !module.plan().is_ok_and(|plan| plan.gives(&stored.bytes)) {
            findings.listed.push(Finding::new(
                Code::RoundTrip,
                "file",
                "a rewrite does not give the same bytes",
            ));
        }
        let target = module.target();
        let mut other_releases = Vec::new();
        if self.check.devices.is_empty() {
            self.sightings
                .push(Sighting::new(target.name().into(), decoded, self.patterns));
            // The driver's choice is usually the very same memory, which need not be paged in.
            let is_stored =
                |code: &[u8]| std::ptr::eq(code, &*stored.bytes) || code == &*stored.bytes;
            let is_taken = |device: &Device| {
                self.coverage
                    .code_for(device, self.check.driver)
                    .is_some_and(is_stored)
            };
            if let Some(device) = target.own_device().filter(is_taken) {
                other_releases = self.other_releases(&device);
            }
        }
        for device in devices {
            self.sightings
                .push(Sighting::new(device.name().into(), decoded, self.patterns));
        }
        self.result.modules.push(ModuleCheck {
            location: stored.location.clone(),
            device: Some(target.name().into()),
            findings,
            other_releases,
        });
    }

    fn add_failure(&mut self, location: &Location, error: Error) {
        if error.kind() != ErrorKind::Malformed && error.kind() != ErrorKind::NotZebin {
            return self
                .result
                .unchecked
                .push(error.in_file(location.with_member()));
        }
        let findings = FindingList::of(driver::Finding::of_damage(&error));
        self.result.modules.push(ModuleCheck {
            location: location.clone(),
            device: None,
            findings,
            other_releases: Vec::new(),
        });
    }

    fn other_releases(&self, device: &Device) -> Vec<OtherReleases> {
        let driver = self.check.driver;
        if driver.release.is_some() || self.coverage.verdict(device, driver) != Verdict::Native {
            return Vec::new();
        }
        self.coverage.other_releases(device, driver.api)
    }

    fn add_verdict(&mut self, device: &Device, program: &Program) -> Result<()> {
        let driver = self.check.driver;
        let mut chosen = self.coverage.outcome(device, driver);
        let mut other = self
            .coverage
            .outcome(device, Driver::new(driver.api.other(), driver.release));
        let apis_agree = chosen.verdict == other.verdict;
        let compiled = self.try_compile(device, &mut chosen)?;
        if apis_agree {
            other.verdict = chosen.verdict;
        }
        if let Some(damage) = program.damage.as_ref().filter(|_| program.bytes.is_empty()) {
            chosen.reason = damage.to_string();
        }
        let verdict_through = |api| {
            if api == driver.api {
                chosen.verdict
            } else {
                other.verdict
            }
        };
        self.sightings
            .push(Sighting::new(device.name().into(), None, self.patterns));
        self.result.verdicts.push(DeviceVerdict {
            device: device.name().into(),
            ip_version: device.ip_version,
            release: driver.release_for(device),
            verdict: chosen.verdict,
            level_zero_verdict: verdict_through(Api::LevelZero),
            opencl_verdict: verdict_through(Api::OpenCl),
            member: chosen.member.map(|member| member.name.into()),
            other_api_reason: (other.verdict != chosen.verdict).then_some(other.reason),
            reason: chosen.reason,
            compiled,
            other_releases: self.other_releases(device),
        });
        Ok(())
    }

    /// Replaces what is only expected of a recompile with what the compiler really does.
    #[cfg(feature = "ocloc")]
    fn try_compile(&self, device: &Device, outcome: &mut Outcome<'_>) -> Result<Option<bool>> {
        let driver = self.check.driver;
        let (Some(compiler), Some(ir)) = (
            &self.check.try_compile,
            self.coverage.ir_for(device, driver),
        ) else {
            return Ok(None);
        };
        let trial = compiler.try_compile(&ir, device, driver.api)?;
        outcome.verdict = if trial.failure.is_none() {
            Verdict::Recompiled
        } else {
            Verdict::Rejected
        };
        outcome.reason = format!("{}; {trial}", outcome.cause);
        Ok(Some(trial.failure.is_none()))
    }

    #[cfg(not(feature = "ocloc"))]
    fn try_compile(&self, _: &Device, _: &mut Outcome<'_>) -> Result<Option<bool>> {
        Ok(None)
    }
}
