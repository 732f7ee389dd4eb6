//! Explains the wanted kernels and functions of some inputs by their machine code.

mod code;
mod lines;
mod occupancy;
mod ranking;

pub use code::{CodeStats, LiveStats, LoopStats, MemoryStats};
pub use lines::LineCost;
pub use occupancy::Residency;
pub use ranking::StatsRanking;

use super::copies::{copy_key, identity};
use super::filter::WantedModule;
use super::walk::walk;
use super::{Filter, Step};
use crate::code::{SourceLines, SourceState, control_flow_dot, serialize_name};
use crate::scan::{Input, Location, Program, Progress};
use crate::{Body, Error, Requirements, Result};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::Serialize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How much is worked out. Each level takes a few times as long as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The counts, the loops and the occupancy.
    Counts,
    /// The live registers too.
    Live,
    /// The mix of instructions and messages too, and the cost of each source line.
    #[default]
    Full,
}

/// What to analyse. The default is all that can be said about every kernel and function.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The modules and kernels that are wanted. Occupancy is for the device that it names.
    pub filter: Filter,
    /// How much is worked out.
    pub depth: Depth,
    /// The work items in a group, for the occupancy of a kernel that requires no size.
    pub group_size: Option<u32>,
    /// Whether to draw the control-flow graphs.
    pub dot: bool,
    /// The folders in which source files are sought first.
    pub source_folders: Vec<PathBuf>,
}

/// The result of [`Stats::run`]. Its lists are in file order, and have identical copies once.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct StatsReport {
    /// The kernels. Each includes the functions that are stored in its own section.
    pub kernels: Vec<KernelStats>,
    /// The exported functions.
    pub functions: Vec<KernelStats>,
    /// Why a part of the inputs could not be read.
    pub errors: Vec<Error>,
}

/// The analysis of one kernel or function on one device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelStats {
    /// Its name as it is stored. The JSON also has its id and its demangled name.
    #[serde(flatten, serialize_with = "serialize_name")]
    pub name: String,
    /// Where its first copy is.
    #[serde(flatten)]
    pub location: Location,
    /// The device that the occupancy is for.
    pub device: String,
    /// Whether it is a function.
    #[serde(skip)]
    pub is_function: bool,
    /// How often the inputs hold it.
    pub copies: u32,
    /// What the zeinfo says that it needs.
    #[serde(flatten)]
    pub requirements: Requirements,
    /// What its code says.
    #[serde(flatten)]
    pub code: Arc<CodeStats>,
    /// The share of a core's threads that it can use in theory, from 0 to 1. A function has none,
    /// and neither has a kernel for a device before Xe-LP.
    pub occupancy: Option<f64>,
    /// How that comes about.
    pub residency: Option<Residency>,
    /// Its source lines, with [`Depth::Full`]. Those with most instructions come first.
    pub source_lines: Vec<LineCost>,
    /// Why it has no source lines, with [`Depth::Full`].
    #[serde(skip)]
    pub no_source: Option<SourceState>,
    /// Its control-flow graph in the language of Graphviz, if [`Stats::dot`] asks for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dot: Option<String>,
    #[serde(skip)]
    copy_key: u128,
}

/// The analysis of each distinct code. The first thread that meets a code does the work.
#[derive(Default)]
struct Analyses(Mutex<HashMap<u128, Arc<SharedAnalysis>>>);

type SharedAnalysis = OnceLock<Result<Arc<CodeStats>>>;

impl Analyses {
    fn of(&self, body: Body<'_>, identity: u128, depth: Depth) -> Result<Arc<CodeStats>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = known.entry(identity).or_default().clone();
        drop(known);
        let analysis = shared.get_or_init(|| CodeStats::of(body, depth).map(Arc::new));
        analysis.clone()
    }
}

impl StatsReport {
    /// Returns the kernels, and then the functions.
    pub fn all(&self) -> impl Iterator<Item = &KernelStats> {
        self.kernels.iter().chain(&self.functions)
    }

    /// Tells whether it is about one kernel or function, if perhaps for several devices.
    pub fn has_one_name(&self) -> bool {
        let first = self.all().next();
        first.is_some_and(|first| self.all().all(|other| other.name == first.name))
    }

    /// `places` has the index in its list of each kernel or function that has been added.
    fn add(&mut self, stats: KernelStats, places: &mut HashMap<u128, usize>) {
        let list = if stats.is_function {
            &mut self.functions
        } else {
            &mut self.kernels
        };
        match places.entry(stats.copy_key) {
            Entry::Occupied(place) => list[*place.get()].copies += 1,
            Entry::Vacant(place) => {
                place.insert(list.len());
                list.push(stats);
            }
        }
    }
}

impl Stats {
    /// Analyses the inputs on all cores.
    pub fn run(
        &self,
        inputs: &[Input],
        mut on_progress: impl FnMut(Progress),
    ) -> Result<StatsReport> {
        if self.group_size == Some(0) {
            return Err(error!(InvalidInput, "a work group has at least one item"));
        }
        let analyses = Analyses::default();
        let mut report = StatsReport::default();
        let mut places = HashMap::new();
        let analyse = |program: &Program| self.program(program, &analyses);
        walk(inputs, analyse, |step| {
            match step {
                Step::Progress(progress) => on_progress(progress),
                Step::Done(stats) => report.add(stats, &mut places),
                Step::Failed(error) => report.errors.push(error),
            }
            Ok(())
        })?;
        Ok(report)
    }

    fn program(&self, program: &Program, analyses: &Analyses) -> Vec<Result<KernelStats>> {
        let mut results = Vec::new();
        for wanted in self.filter.modules_of(program) {
            match wanted.and_then(|wanted| self.module(&wanted, analyses)) {
                Ok(of_module) => results.extend(of_module),
                Err(error) => results.push(Err(error)),
            }
        }
        results
    }

    fn module(
        &self,
        wanted: &WantedModule<'_>,
        analyses: &Analyses,
    ) -> Result<Vec<Result<KernelStats>>> {
        let decoded = self.filter.decode(wanted)?;
        let location = &wanted.stored.location;
        let mut source = None;
        let mut results = Vec::new();
        for body in self.filter.bodies(&decoded) {
            body.platform().map_err(|error| wanted.locate(error))?;
            let mut result = self.body(wanted, body, analyses);
            if let Ok(stats) = &mut result
                && self.depth == Depth::Full
            {
                let source = source.get_or_insert_with(|| {
                    SourceLines::new(&wanted.module, &location.file, &self.source_folders)
                });
                match lines::costs(body, source) {
                    Ok(lines) => stats.source_lines = lines,
                    Err(state) => stats.no_source = Some(state),
                }
            }
            let place = format_args!("{} {}", body.kind(), body.name());
            results.push(result.map_err(|error| wanted.locate(error.at(place))));
        }
        Ok(results)
    }

    fn body(
        &self,
        wanted: &WantedModule<'_>,
        body: Body<'_>,
        analyses: &Analyses,
    ) -> Result<KernelStats> {
        let target = wanted.module.target();
        let asked = self.filter.device_for(&target);
        let device = asked.map_or_else(|| target.name(), |device| device.name());
        let residency = match (body, asked.or_else(|| target.own_device())) {
            (Body::Kernel(kernel), Some(device)) => Residency::of(kernel, device, self.group_size),
            _ => None,
        };
        let identity = identity(body);
        Ok(KernelStats {
            name: body.name().into(),
            location: wanted.stored.location.clone(),
            is_function: body.is_function(),
            copies: 1,
            requirements: body.requirements(),
            code: analyses.of(body, identity, self.depth)?,
            occupancy: residency.as_ref().map(Residency::occupancy),
            residency,
            source_lines: Vec::new(),
            no_source: None,
            dot: self.dot.then(|| control_flow_dot(body)).transpose()?,
            copy_key: copy_key(body, identity, &device),
            device: device.into(),
        })
    }
}
