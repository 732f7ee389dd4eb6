//! Pairs the programs of two inputs, and compares their coverage.

use super::fingerprint::digest;
use crate::driver::{Coverage, CoverageChange, CoverageTable};
use crate::report::Filter;
use crate::scan::Program;
use crate::{Device, Driver};
use hashbrown::HashMap;
use serde::Serialize;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

/// A verdict that at least one program gets differently.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct VerdictChange {
    /// The devices and drivers, with the old and the new verdict.
    #[serde(flatten)]
    pub change: CoverageChange,
    /// Whether it is a change for the worse with the chosen driver.
    pub regressed: bool,
}

pub(super) struct ProgramPrint {
    /// The path of its file within the input.
    pub file: PathBuf,
    /// The hashes of its kernels' names, by which it is recognised in the other input.
    names: BTreeSet<u64>,
    /// A hash of those names, and of the devices that its modules are for.
    identity: u64,
    table: CoverageTable,
    /// The devices of that table that are worth a mention.
    devices: Vec<Device>,
}

impl ProgramPrint {
    pub fn new(program: &Program, filter: &Filter) -> Self {
        let mut names = BTreeSet::new();
        let mut targets = BTreeSet::new();
        for module in program
            .modules
            .iter()
            .filter_map(|stored| stored.parse().ok())
        {
            names.extend(
                module
                    .sections()
                    .iter()
                    .filter_map(|section| section.kernel())
                    .map(digest),
            );
            targets.insert(module.target().name());
        }
        let coverage = Coverage::of(&program.bytes);
        let devices = if filter.devices().is_empty() {
            coverage.devices()
        } else {
            filter.devices().into()
        };
        // The other input may have a module for a device that this one has not.
        let mut asked = BTreeSet::from_iter(devices.iter().copied());
        if filter.devices().is_empty() {
            asked.extend(Device::all());
        }
        let table = coverage.table(&Vec::from_iter(asked));
        Self {
            file: PathBuf::new(),
            identity: digest((&names, targets)),
            names,
            table,
            devices,
        }
    }
}

pub(super) fn compare(
    old: &[ProgramPrint],
    new: &[ProgramPrint],
    driver: Driver,
) -> Vec<VerdictChange> {
    let old_by_file = by_file(old);
    let new_by_file = by_file(new);
    let mut counterparts = Counterparts::new(new);
    let mut changes = Vec::new();
    for program in old {
        // A runtime loads a file by its name, so the only programs of two files with one name are a
        // pair.
        let is_alone = old_by_file[&*program.file].len() == 1;
        let counterpart = match new_by_file.get(&*program.file).map(Vec::as_slice) {
            Some(&[only]) if is_alone => Some(only),
            _ => counterparts.take(program),
        };
        // A program without a counterpart shows as kernels that were removed.
        let Some(counterpart) = counterpart else {
            continue;
        };
        for mut change in program.table.changes_to(&counterpart.table) {
            change.devices.retain(|device| {
                program.devices.contains(device) || counterpart.devices.contains(device)
            });
            if !change.devices.is_empty() {
                change.add_to(&mut changes);
            }
        }
    }
    let mut changes: Vec<_> = changes
        .into_iter()
        .map(|change| VerdictChange::new(change, driver))
        .collect();
    changes.sort_by_key(|verdict| (!verdict.regressed, !verdict.change.is_loss()));
    changes
}

fn by_file(programs: &[ProgramPrint]) -> HashMap<&Path, Vec<&ProgramPrint>> {
    let mut files = HashMap::<_, Vec<_>>::new();
    for program in programs {
        files.entry(&*program.file).or_default().push(program);
    }
    files
}

impl VerdictChange {
    fn new(change: CoverageChange, driver: Driver) -> Self {
        let regressed = change.is_loss()
            && change
                .devices
                .iter()
                .any(|device| change.affects(device, driver));
        Self { change, regressed }
    }
}

/// Finds the program of the new input that takes the place of an old one.
struct Counterparts<'p> {
    by_identity: HashMap<u64, VecDeque<&'p ProgramPrint>>,
    by_name: HashMap<u64, Vec<&'p ProgramPrint>>,
}

impl<'p> Counterparts<'p> {
    fn new(programs: &'p [ProgramPrint]) -> Self {
        let mut counterparts = Self {
            by_identity: HashMap::new(),
            by_name: HashMap::new(),
        };
        for program in programs {
            counterparts
                .by_identity
                .entry(program.identity)
                .or_default()
                .push_back(program);
            for &name in &program.names {
                counterparts.by_name.entry(name).or_default().push(program);
            }
        }
        counterparts
    }

    /// Programs with the same kernels and devices pair in file order. Any other goes by its rarest
    /// kernel.
    fn take(&mut self, old: &ProgramPrint) -> Option<&'p ProgramPrint> {
        if let Some(same) = self.by_identity.get_mut(&old.identity) {
            return if same.len() > 1 {
                same.pop_front()
            } else {
                same.front().copied()
            };
        }
        let holders = old
            .names
            .iter()
            .filter_map(|name| self.by_name.get(name))
            .min_by_key(|holders| holders.len())?;
        // Among the builds of a kernel for several devices, the one that loses least is meant.
        let candidates = holders.iter().copied().take(Device::all().len());
        candidates.min_by_key(|candidate| lost_devices(old, candidate))
    }
}

fn lost_devices(old: &ProgramPrint, new: &ProgramPrint) -> usize {
    old.table
        .losses_to(&new.table)
        .iter()
        .map(|loss| loss.devices.len())
        .sum()
}
