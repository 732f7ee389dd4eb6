//! Checks whole inputs: verdicts for devices, findings for modules, and a project's own gates.

mod expected;
mod gates;
mod program;
mod totals;

pub use gates::Gates;
pub use program::{DeviceVerdict, ModuleCheck, ProgramCheck};
pub use totals::{CheckTotals, FileTotals, ReleaseNote, RepeatedFinding, VerdictCounts};

use crate::code::NamePattern;
use crate::driver::Finding;
use crate::scan::{self, Input, Program, Progress};
use crate::{Api, Device, Driver, Error, Release, Result, Verdict};
use expected::Expectations;
use serde::Serialize;

/// What to check. The default checks each module against its own device, with the newest driver.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Check {
    /// If there are any, each program gets a verdict for each of them, and only the modules that
    /// they load are checked.
    pub devices: Vec<Device>,
    /// The API and the release whose verdict counts.
    pub driver: Driver,
    /// The ceilings for every kernel.
    pub gates: Gates,
    /// Whether the machine code is decoded and examined too.
    pub code: bool,
    /// The kernels that each device must have in each input, as whole names, whole words of a name,
    /// or patterns.
    pub expected_kernels: Vec<String>,
    /// If it is set, this compiler settles each verdict that depends on a recompile.
    #[cfg(feature = "ocloc")]
    pub try_compile: Option<crate::ocloc::Compiler>,
}

/// The result of [`Check::run`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// Whether everything was read, nothing is an error, and every verdict is native.
    pub passed: bool,
    /// The API that the verdicts are for.
    pub api: Api,
    /// The release that they are for, or `None` for the newest that supports each device.
    pub driver: Option<Release>,
    /// Every program, in file order.
    pub programs: Vec<ProgramCheck>,
    /// An error for each expected kernel that a device lacks.
    pub missing_kernels: Vec<Finding>,
    /// The totals of each file that holds a program.
    pub files: Vec<FileTotals>,
    /// The totals of all files.
    pub totals: CheckTotals,
    /// The inputs in which there was nothing to check, and the files with kernels in patch tokens.
    pub errors: Vec<Error>,
}

impl Check {
    /// Checks every program of the inputs, on all cores.
    pub fn run(
        &self,
        inputs: &[Input],
        mut on_progress: impl FnMut(Progress),
    ) -> Result<CheckReport> {
        let patterns: Vec<_> = self
            .expected_kernels
            .iter()
            .map(|typed| NamePattern::new(typed))
            .collect();
        let mut expectations = Expectations::new(&patterns);
        let mut programs = Vec::new();
        let check = |program: &Program| program::check(self, &patterns, program);
        let mut errors = scan::for_each(inputs, check, |checked, progress| {
            on_progress(progress);
            let mut checked = checked?;
            expectations.add(progress.input, checked.sightings);
            checked.result.is_whole_input = !inputs[progress.input].is_container();
            programs.push(checked.result);
            Ok(())
        })?;

        let missing_kernels = expectations.missing(inputs);
        let files = FileTotals::of(&programs);
        let mut totals = CheckTotals::of(&programs);
        totals.errors += missing_kernels.len() as u64;
        let has_gates = self.gates.is_set() || !self.expected_kernels.is_empty();
        if has_gates
            && totals.modules == 0
            && errors.is_empty()
            && totals.unchecked == 0
            && self.devices.is_empty()
        {
            errors.push(error!(
                NotFound,
                "there is no native code to hold to the gates"
            ));
        }
        let is_all_native = programs
            .iter()
            .flat_map(|program| &program.verdicts)
            .all(|verdict| verdict.verdict == Verdict::Native);
        let passed =
            is_all_native && totals.errors == 0 && totals.unchecked == 0 && errors.is_empty();
        Ok(CheckReport {
            passed,
            api: self.driver.api,
            driver: self.driver.release,
            programs,
            missing_kernels,
            files,
            totals,
            errors,
        })
    }
}
