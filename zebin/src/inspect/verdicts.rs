use crate::check::select::choose;
use crate::check::{self, Code, Finding, Gates};
use crate::scan::{Location, Program};
use crate::{Device, ErrorKind, IpVersion, Verdict};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// What `zebin check` is asked.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// If any are given, each program gets a verdict for each, and only the modules that they load are checked.
    pub devices: Vec<Device>,
    /// Ceilings for every kernel.
    pub gates: Gates,
    /// Kernels that each device must have, in some module of each input.
    pub expected_kernels: Vec<String>,
}

/// The result for one program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProgramCheck {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// One for each device that was asked about.
    pub verdicts: Vec<DeviceVerdict>,
    /// The modules that were checked.
    pub modules: Vec<ModuleCheck>,
    /// What kept part of it from being checked at all: a limit, or a file that cannot be read.
    pub unchecked: Vec<String>,
}

/// The findings of one module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleCheck {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// What it was built for, if that could be read.
    pub device: Option<String>,
    /// Errors first.
    pub findings: Vec<Finding>,
    #[serde(skip)]
    expected_kernels: Vec<usize>,
}

/// What the driver does with one program on one device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceVerdict {
    /// The device's short name.
    pub device: String,
    /// Its version.
    pub ip_version: IpVersion,
    /// What Level Zero does.
    pub verdict: Verdict,
    /// What OpenCL does.
    pub opencl_verdict: Verdict,
    /// The member that the driver takes.
    pub member: Option<String>,
    /// Why.
    pub reason: String,
    #[serde(skip)]
    expected_kernels: Vec<usize>,
}

impl Check {
    /// Checks one program.
    pub fn program(&self, program: &Program) -> ProgramCheck {
        let mut result = ProgramCheck {
            location: program.location.clone(),
            verdicts: Vec::new(),
            modules: Vec::new(),
            unchecked: Vec::new(),
        };
        let mut choices: Vec<_> =
            self.devices.iter().map(|device| (choose(&program.bytes, device), Vec::new())).collect();
        let failures = program.damage.iter().map(|damage| (&program.location, damage.clone()));
        let mut failures: Vec<_> = failures.collect();
        for stored in &program.modules {
            let module = match stored.parse() {
                Ok(module) => module,
                Err(error) => {
                    failures.push((&stored.location, error));
                    continue;
                }
            };
            let takes_it = |(choice, _): &&mut (crate::Selection<'_>, _)| {
                choice.verdict == Verdict::Native && choice.bytes.as_ptr() == stored.bytes.as_ptr()
            };
            if !self.devices.is_empty() && !choices.iter_mut().any(|choice| takes_it(&choice)) {
                continue;
            }
            let (mut findings, decoded) = module.check_and_decode();
            findings.splice(0..0, decoded.iter().flat_map(|decoded| self.gates.check(decoded)));
            let has = |name: &str| {
                decoded.as_ref().is_some_and(|it| {
                    it.kernel(name).is_ok() || it.kernels().any(|kernel| super::demangle(kernel.name()) == name)
                })
            };
            let expected_kernels: Vec<_> =
                (0..self.expected_kernels.len()).filter(|&index| has(&self.expected_kernels[index])).collect();
            for (choice, expected) in choices.iter_mut().filter(takes_it) {
                choice.judge(&program.bytes, &findings, decoded.as_ref());
                expected.clone_from(&expected_kernels);
            }
            result.modules.push(ModuleCheck {
                location: stored.location.clone(),
                device: Some(module.target().name().into()),
                findings,
                expected_kernels,
            });
        }
        for (location, error) in failures {
            match error.kind() {
                ErrorKind::Limit | ErrorKind::Io => result.unchecked.push(error.at(location).to_string()),
                _ => result.modules.push(ModuleCheck {
                    location: location.clone(),
                    device: None,
                    findings: vec![check::malformed(&error)],
                    expected_kernels: Vec::new(),
                }),
            }
        }
        let verdict = |(device, (choice, expected_kernels)): (&Device, (crate::Selection<'_>, _))| DeviceVerdict {
            device: device.name().into(),
            ip_version: device.ip_version,
            verdict: choice.verdict,
            opencl_verdict: choice.opencl_verdict,
            member: choice.member.map(|member| member.name.into()),
            reason: program
                .damage
                .as_ref()
                .filter(|_| program.bytes.is_empty())
                .map_or(choice.reason, ToString::to_string),
            expected_kernels,
        };
        result.verdicts = self.devices.iter().zip(choices).map(verdict).collect();
        result
    }
}

/// The totals of a check over many programs.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CheckTally {
    /// Programs seen.
    pub programs: u64,
    /// Modules checked.
    pub modules: u64,
    /// Findings that are errors.
    pub errors: u64,
    /// Findings that are warnings.
    pub warnings: u64,
    /// Parts that could not be checked at all.
    pub unchecked: u64,
    /// For each device that was asked about, how many programs got each verdict.
    pub verdicts: BTreeMap<String, BTreeMap<Verdict, u64>>,
    /// By input and device, the indices of the expected kernels that were found.
    #[serde(skip)]
    found: BTreeMap<(usize, String), BTreeSet<usize>>,
}

impl CheckTally {
    /// Counts one program of the input with this index.
    pub fn add(&mut self, input: usize, program: &ProgramCheck) {
        self.programs += 1;
        self.unchecked += program.unchecked.len() as u64;
        self.modules += program.modules.len() as u64;
        for finding in program.modules.iter().flat_map(|module| &module.findings) {
            *if finding.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
        }
        for verdict in &program.verdicts {
            let none = || [Verdict::Native, Verdict::Recompiled, Verdict::Rejected].map(|verdict| (verdict, 0)).into();
            *self.verdicts.entry(verdict.device.clone()).or_insert_with(none).entry(verdict.verdict).or_default() += 1;
            self.found.entry((input, verdict.device.clone())).or_default().extend(&verdict.expected_kernels);
        }
        for module in program.modules.iter().filter(|_| program.verdicts.is_empty()) {
            if let Some(device) = &module.device {
                self.found.entry((input, device.clone())).or_default().extend(&module.expected_kernels);
            }
        }
    }

    /// Call this once, at the end: it returns and counts an error for each expected kernel that is missing.
    pub fn missing_kernels(&mut self, check: &Check, inputs: &[crate::scan::Input]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ((input, device), found) in &self.found {
            for (_, name) in check.expected_kernels.iter().enumerate().filter(|(index, _)| !found.contains(index)) {
                let place = inputs[*input].name().display().to_string();
                findings.push(Finding {
                    code: Code::Gate,
                    place,
                    message: format!("there is no kernel {name} for {device}"),
                });
            }
        }
        self.errors += findings.len() as u64;
        findings
    }

    /// Whether there is no error, and every verdict is native.
    pub fn passed(&self) -> bool {
        self.errors + self.unchecked == 0
            && self.verdicts.values().all(|counts| counts.get(&Verdict::Native) == Some(&self.programs))
    }
}
