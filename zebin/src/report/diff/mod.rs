//! Compares two inputs as the driver sees them.

mod bodies;
mod devices;
mod fingerprint;
mod verdicts;

pub use bodies::{ChangeStatus, KernelChange};
pub use devices::DeviceDiff;
pub use fingerprint::Change;
pub use verdicts::VerdictChange;

use super::Filter;
use crate::scan::{self, Input, Program, Progress};
use crate::{Driver, Error, ErrorKind, Result};
use devices::Devices;
use fingerprint::ModulePrint;
use hashbrown::HashSet;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use verdicts::ProgramPrint;
use xxhash_rust::xxh3::xxh3_128;

/// What to compare. Debug information, intermediate code and the file's layout count only if a
/// verdict changes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// The modules and kernels that are compared.
    pub filter: Filter,
    /// The driver for which a worse verdict is a regression. For any other driver it is only a
    /// difference.
    pub driver: Driver,
}

/// The result of [`Diff::run`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DiffReport {
    /// Whether anything differs. It is `None` if nothing does in what could be read, but not
    /// everything could.
    pub differs: Option<bool>,
    /// Whether anything got worse, or `None` in the same way.
    ///
    /// That is so if spill or private memory grew, a SIMD width narrowed, a kernel became a stub or
    /// disappeared, or a device gets a worse verdict.
    pub regressed: Option<bool>,
    /// Whether the programs' bytes differ, even if only in what does not count.
    pub bytes_differ: bool,
    /// The verdicts that changed, with the losses first.
    pub verdicts: Vec<VerdictChange>,
    /// Every device that either side has a module for.
    pub devices: Vec<DeviceDiff>,
    /// If two folders have the same modules as a whole, these are their files that hold other ones
    /// than before.
    pub swapped_files: Vec<String>,
    /// The parts of the inputs that could not be read, and so were not compared.
    pub errors: Vec<Error>,
}

/// What is kept of one program. It is small enough to hold two whole libraries.
struct Prints {
    file: Arc<Path>,
    digest: u128,
    program: Option<ProgramPrint>,
    modules: Vec<Result<ModulePrint>>,
}

/// What is kept of one input.
#[derive(Default)]
struct Side {
    digests: Vec<u128>,
    programs: Vec<ProgramPrint>,
    devices: Devices,
    /// The digests of the modules in each file, by its path within the input.
    files: BTreeMap<PathBuf, BTreeSet<u64>>,
}

impl Diff {
    /// Compares two inputs, on all cores.
    pub fn run(
        &self,
        old: &Input,
        new: &Input,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<DiffReport> {
        let mut sides = [Side::default(), Side::default()];
        let mut errors = Vec::new();
        let inputs = [old.clone(), new.clone()];
        let refusals = scan::for_each(
            &inputs,
            |program| self.prints(program),
            |prints, progress| {
                on_progress(progress);
                sides[progress.input].add(prints, &inputs[progress.input], &mut errors);
                Ok(())
            },
        )?;
        for refusal in refusals {
            if refusal.kind() != ErrorKind::Unsupported {
                return Err(refusal);
            }
            errors.push(refusal);
        }
        let [old, new] = sides;
        if old.devices.is_empty()
            && new.devices.is_empty()
            && errors.is_empty()
            && !self.filter.is_empty()
        {
            return Err(error!(NotFound, "neither file has a module that matches"));
        }

        let verdicts = verdicts::compare(&old.programs, &new.programs, self.driver);
        let devices = devices::compare(old.devices, new.devices, !self.filter.selects_kernels());
        let has_changed_modules = devices.iter().any(DeviceDiff::differs);
        let swapped_files = if has_changed_modules {
            Vec::new()
        } else {
            swapped_files(&old.files, &new.files)
        };
        let differs = has_changed_modules || !verdicts.is_empty() || !swapped_files.is_empty();
        let regressed = verdicts.iter().any(|change| change.regressed)
            || devices.iter().any(|device| device.regressions() > 0);
        let unless_in_doubt = |answer: bool| (answer || errors.is_empty()).then_some(answer);
        Ok(DiffReport {
            differs: unless_in_doubt(differs),
            regressed: unless_in_doubt(regressed),
            bytes_differ: old.digests != new.digests,
            verdicts,
            devices,
            swapped_files,
            errors,
        })
    }

    fn prints(&self, program: &Program) -> Prints {
        // An archive can hold one module under two names.
        let mut seen = HashSet::new();
        let modules = self.filter.each_module(program, |wanted| {
            if program.modules.len() > 1 && !seen.insert(wanted.stored.digest()) {
                return Ok(None);
            }
            let print = ModulePrint::new(&wanted.module, &self.filter)?;
            Ok((!self.filter.selects_kernels() || !print.bodies.is_empty()).then_some(print))
        });
        let is_wanted = !self.filter.selects_kernels() || !modules.is_empty();
        let has_verdicts = is_wanted && !program.bytes.is_empty();
        Prints {
            file: program.location.file.clone(),
            digest: xxh3_128(&program.bytes),
            program: has_verdicts.then(|| ProgramPrint::new(program, &self.filter)),
            modules,
        }
    }
}

impl Side {
    fn add(&mut self, prints: Prints, input: &Input, errors: &mut Vec<Error>) {
        self.digests.push(prints.digest);
        // An input that is one file has an empty path within itself.
        let file = prints
            .file
            .strip_prefix(input.name())
            .unwrap_or(Path::new(""));
        if let Some(mut program) = prints.program {
            program.file = file.into();
            self.programs.push(program);
        }
        for module in prints.modules {
            match module {
                Ok(module) => {
                    let digest = fingerprint::digest((module.target.name(), module.digest));
                    self.files.entry(file.into()).or_default().insert(digest);
                    self.devices.add(module);
                }
                Err(error) => errors.push(error),
            }
        }
    }
}

fn swapped_files(
    old: &BTreeMap<PathBuf, BTreeSet<u64>>,
    new: &BTreeMap<PathBuf, BTreeSet<u64>>,
) -> Vec<String> {
    let mut swapped = Vec::new();
    for (path, modules) in old.iter().filter(|(path, _)| !path.as_os_str().is_empty()) {
        if new.get(path).is_some_and(|others| others != modules) {
            swapped.push(path.to_string_lossy().into_owned());
        }
    }
    swapped
}
