//! Works through the programs of several inputs on all cores.

use super::find::Find;
use super::load::{Loaded, Loader};
use super::tally::Tally;
use super::{Input, Program};
use crate::format::Format;
use crate::{Error, Result, parallel};
use std::path::Path;
use std::sync::Arc;

/// How far [`for_each`] has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The index of the input.
    pub input: usize,
    /// The number of bytes that have been searched.
    pub done: u64,
    /// The number of bytes in all inputs.
    pub total: u64,
}

struct Job {
    find: Find,
    progress: Progress,
}

/// A job stops after this many results, and its consumer does the rest one by one. So they never
/// pile up.
const RESULTS_PER_JOB: usize = 4;

struct FinishedJob<R> {
    results: Vec<Mapped<R>>,
    rest: Loader,
    file: Arc<Path>,
    progress: Progress,
}

enum Mapped<R> {
    Program(R),
    Foreign(Format),
}

impl<R> Mapped<R> {
    fn of(loaded: Loaded, map: impl Fn(&Program) -> R) -> Self {
        match loaded {
            Loaded::Program(program) => Self::Program(map(&program)),
            Loaded::Foreign(format) => Self::Foreign(format),
        }
    }
}

/// Runs `map` on every program on all cores, and `consume` on the results in file order.
///
/// It returns an error for each input that has no program, and for each file with kernels in patch
/// tokens.
pub fn for_each<R: Send>(
    inputs: &[Input],
    map: impl Fn(&Program) -> R + Sync,
    mut consume: impl FnMut(R, Progress) -> Result<()>,
) -> Result<Vec<Error>> {
    let mut tallies = vec![Tally::default(); inputs.len()];
    let run = |job: Job| run(job, inputs, &map);
    parallel::map_in_order(
        jobs(inputs),
        None,
        |job| job.find.weight(),
        run,
        |finished| {
            let FinishedJob {
                results,
                rest,
                file,
                progress,
            } = finished;
            let tally = &mut tallies[progress.input];
            for mapped in results
                .into_iter()
                .chain(rest.map(|loaded| Mapped::of(loaded, &map)))
            {
                match mapped {
                    Mapped::Foreign(format) => tally.add_foreign(format, &file),
                    Mapped::Program(result) => {
                        tally.has_programs = true;
                        consume(result, progress)?;
                    }
                }
            }
            Ok(())
        },
    )?;

    let mut errors = Vec::new();
    for (input, tally) in inputs.iter().zip(tallies) {
        if tally.has_programs {
            errors.extend(tally.unread_kernels());
        } else {
            errors.push(input.refusal(&tally));
        }
    }
    Ok(errors)
}

fn jobs(inputs: &[Input]) -> impl Iterator<Item = Job> + Send {
    let total = inputs.iter().map(Input::size).sum();
    let mut searches = Vec::new();
    let mut start = 0;
    for (index, input) in inputs.iter().enumerate() {
        searches.push(input.search().map(move |found| {
            let progress = Progress {
                input: index,
                done: start + found.searched,
                total,
            };
            Job {
                find: found.find,
                progress,
            }
        }));
        start += input.size();
    }
    searches.into_iter().flatten()
}

fn run<R>(job: Job, inputs: &[Input], map: impl Fn(&Program) -> R) -> FinishedJob<R> {
    let Job { find, progress } = job;
    let file = find.location.file.clone();
    let mut rest = find.load(inputs[progress.input].only());
    let results = rest
        .by_ref()
        .take(RESULTS_PER_JOB)
        .map(|loaded| Mapped::of(loaded, &map))
        .collect();
    FinishedJob {
        results,
        rest,
        file,
        progress,
    }
}
