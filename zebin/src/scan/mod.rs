//! Finds zebins inside any file: host libraries, archives, offload containers, compressed images.
//!
//! There is no parser per wrapper. The search finds a magic, and proves the structure behind it.
//!
//! ```no_run
//! for program in zebin::scan::Input::open("libkernels.so")?.programs() {
//!     for stored in &program.modules {
//!         println!("{}: {}", stored.location, stored.parse()?.target());
//!     }
//! }
//! # Ok::<(), zebin::Error>(())
//! ```

mod compressed;
mod input;
mod location;
mod search;

pub use input::{Input, read_file};
pub use location::Location;

use crate::format::Format;
use crate::{Error, Module, Result, parallel};
pub use bytes::Bytes;
use search::Found;
use std::collections::BTreeMap;

/// What a runtime hands to the driver in one call: a fat archive, or a single zebin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// Where it starts.
    pub location: Location,
    /// Its bytes, unpacked.
    pub bytes: Bytes,
    /// Its zebins, sound or not.
    pub modules: Vec<Stored>,
    /// Why some or all of it could not be read.
    pub damage: Option<Error>,
}

/// One zebin exactly as stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stored {
    /// Where it is.
    pub location: Location,
    /// Its bytes.
    pub bytes: Bytes,
}

impl Stored {
    /// Reads it.
    pub fn parse(&self) -> Result<Module<'_>> {
        Module::parse(&self.bytes)
    }
}

impl Program {
    fn damaged(location: Location, damage: Error) -> Self {
        Self { location, bytes: Bytes::new(), modules: Vec::new(), damage: Some(damage) }
    }
}

/// How far [`for_each`] has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The index of the input.
    pub input: usize,
    /// Bytes searched.
    pub done: u64,
    /// Bytes in all inputs.
    pub total: u64,
}

/// Runs `map` on every program on all cores, and `consume` on the results in file order.
///
/// Returns, for each input that has no zebin, an error that says what it holds instead.
pub fn for_each<R: Send>(
    inputs: &[Input],
    map: impl Fn(&Program) -> R + Sync,
    mut consume: impl FnMut(R, Progress) -> Result<()>,
) -> Result<Vec<Error>> {
    let total = inputs.iter().map(Input::size).sum();
    let mut starts = inputs.iter().scan(0, |start, input| Some(std::mem::replace(start, *start + input.size())));
    let jobs = inputs.iter().enumerate().zip(&mut starts).flat_map(|((index, input), start)| {
        input.search().map(move |(done, found)| (Progress { input: index, done: start + done, total }, found))
    });
    let run = |(progress, found): (Progress, Found)| {
        let outcome = |found: Result<Program, Format>| {
            found.map(|program| (!program.modules.is_empty() || program.damage.is_some(), map(&program)))
        };
        (progress, found.unpack(&inputs[progress.input].only).map(outcome).collect::<Vec<_>>())
    };
    let mut holdings = vec![(false, BTreeMap::<Format, usize>::new()); inputs.len()];
    parallel::map_in_order(
        jobs,
        None,
        |(_, found)| found.weight(),
        run,
        |(progress, outcomes)| {
            let (has_zebin, others) = &mut holdings[progress.input];
            outcomes.into_iter().try_for_each(|outcome| match outcome {
                Ok((counts, result)) => {
                    *has_zebin |= counts;
                    consume(result, progress)
                }
                Err(format) => {
                    *others.entry(format).or_default() += 1;
                    Ok(())
                }
            })
        },
    )?;
    let empty = inputs.iter().zip(holdings).filter(|(_, (has_zebin, _))| !has_zebin);
    Ok(empty.map(|(input, (_, others))| input.refusal(&others)).collect())
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len().div_ceil(3)).map(|group| number.ilog10() as usize + 1 - 3 * group) {
        digits.insert(at, ',');
    }
    digits
}
