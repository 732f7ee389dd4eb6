//! Sums up a check, for each file and for all of them.

use super::{ModuleCheck, ProgramCheck};
use crate::Verdict;
use crate::driver::{Code, Finding, OtherReleases, Severity};
use crate::scan::Location;
use hashbrown::HashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// The number of programs that got each verdict on one device.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct VerdictCounts {
    /// The programs that load as they are.
    pub native: u64,
    /// The programs that the driver compiles again.
    pub recompiled: u64,
    /// The programs that it refuses.
    pub rejected: u64,
}

/// The totals over some programs.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CheckTotals {
    /// The programs that were found.
    pub programs: u64,
    /// The modules that were checked.
    pub modules: u64,
    /// The findings that are errors, listed or not.
    pub errors: u64,
    /// The findings that are warnings, listed or not.
    pub warnings: u64,
    /// The parts that could not be checked at all.
    pub unchecked: u64,
    /// The verdicts for each device that was asked about, by its name.
    pub verdicts: BTreeMap<String, VerdictCounts>,
}

/// The totals of one file, and what its programs have in common.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileTotals {
    /// The file's path.
    pub file: String,
    /// Its totals.
    #[serde(flatten)]
    pub totals: CheckTotals,
    /// The releases that would not take all of it natively.
    pub other_releases: Vec<ReleaseNote>,
    /// Its warnings, each once. The JSON has them with their modules instead.
    #[serde(skip)]
    pub warnings: Vec<RepeatedFinding>,
}

/// Releases that treat some programs of a file worse than the newest one does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReleaseNote {
    /// The releases, and what they do.
    #[serde(flatten)]
    pub other: OtherReleases,
    /// The names of the devices on which they do it.
    pub devices: Vec<String>,
    /// The number of programs that they do it to.
    pub programs: u64,
}

/// A finding that may stand in several modules of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepeatedFinding {
    /// The finding.
    pub finding: Finding,
    /// The first place that has it.
    pub location: Location,
    /// The names of the devices whose modules have it.
    pub devices: Vec<String>,
    /// The number of modules that have it.
    pub modules: u64,
}

impl VerdictCounts {
    /// Returns the number of programs that got any verdict.
    pub fn total(&self) -> u64 {
        self.native + self.recompiled + self.rejected
    }

    fn add(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Native => self.native += 1,
            Verdict::Recompiled => self.recompiled += 1,
            Verdict::Rejected => self.rejected += 1,
        }
    }
}

impl CheckTotals {
    pub(super) fn of(programs: &[ProgramCheck]) -> Self {
        let mut totals = Self::default();
        for program in programs {
            totals.programs += 1;
            totals.modules += program.modules.len() as u64;
            totals.unchecked += program.unchecked.len() as u64;
            totals.warnings += program.findings.len() as u64;
            for module in &program.modules {
                totals.errors += module.findings.count(Severity::Error);
                totals.warnings += module.findings.count(Severity::Warning);
            }
            for verdict in &program.verdicts {
                totals
                    .verdicts
                    .entry(verdict.device.clone())
                    .or_default()
                    .add(verdict.verdict);
            }
        }
        totals
    }
}

impl FileTotals {
    pub(super) fn of(programs: &[ProgramCheck]) -> Vec<Self> {
        let files = programs.chunk_by(|first, second| first.location.file == second.location.file);
        files.map(Self::of_one_file).collect()
    }

    fn of_one_file(programs: &[ProgramCheck]) -> Self {
        let mut other_releases = Vec::new();
        for program in programs {
            add_release_notes(program, &mut other_releases);
        }
        Self {
            file: programs[0].location.file.to_string_lossy().into(),
            totals: CheckTotals::of(programs),
            other_releases,
            warnings: distinct_warnings(programs),
        }
    }
}

fn add_release_notes(program: &ProgramCheck, notes: &mut Vec<ReleaseNote>) {
    let mut counted = Vec::new();
    let of_verdicts = program
        .verdicts
        .iter()
        .map(|verdict| (&verdict.device, &verdict.other_releases));
    let of_modules = program
        .modules
        .iter()
        .filter_map(|module| Some((module.device.as_ref()?, &module.other_releases)));
    for (device, others) in of_verdicts.chain(of_modules) {
        for other in others {
            let index = notes
                .iter()
                .position(|note| note.other == *other)
                .unwrap_or(notes.len());
            if index == notes.len() {
                notes.push(ReleaseNote {
                    other: other.clone(),
                    devices: Vec::new(),
                    programs: 0,
                });
            }
            add_once(&mut notes[index].devices, device);
            if !counted.contains(&index) {
                counted.push(index);
                notes[index].programs += 1;
            }
        }
    }
}

fn add_once(devices: &mut Vec<String>, device: &String) {
    if !devices.contains(device) {
        devices.push(device.clone());
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Wording<'f> {
    code: Code,
    place: &'f str,
    message: &'f str,
}

#[derive(Default)]
struct Warnings<'f> {
    distinct: Vec<RepeatedFinding>,
    index_of: HashMap<Wording<'f>, usize>,
}

impl<'f> Warnings<'f> {
    fn add(&mut self, finding: &'f Finding, location: &Location, module: Option<&ModuleCheck>) {
        let wording = Wording {
            code: finding.code,
            place: &finding.place,
            message: &finding.message,
        };
        let index = *self.index_of.entry(wording).or_insert(self.distinct.len());
        if index == self.distinct.len() {
            self.distinct.push(RepeatedFinding {
                finding: finding.clone(),
                location: location.clone(),
                devices: Vec::new(),
                modules: 0,
            });
        }
        if let Some(device) = module.and_then(|module| module.device.as_ref()) {
            self.distinct[index].modules += 1;
            add_once(&mut self.distinct[index].devices, device);
        }
    }
}

fn distinct_warnings(programs: &[ProgramCheck]) -> Vec<RepeatedFinding> {
    let mut warnings = Warnings::default();
    for program in programs {
        for finding in &program.findings {
            warnings.add(finding, &program.location, None);
        }
        for module in &program.modules {
            for finding in module
                .findings
                .listed
                .iter()
                .filter(|finding| !finding.is_error())
            {
                warnings.add(finding, &module.location, Some(module));
            }
        }
    }
    warnings.distinct
}
