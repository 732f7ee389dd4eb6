//! The loop that the commands share which hand over their results one by one.

use crate::scan::{self, Input, Program, Progress};
use crate::{Error, Result};

/// One event of a job that reports as it goes. The events come in file order.
#[derive(Debug)]
pub enum Step<R> {
    /// The search has come this far.
    Progress(Progress),
    /// This is one result.
    Done(R),
    /// A part of the input could not be read. The work on the rest goes on.
    Failed(Error),
}

/// Runs `work` on every program on all cores, and hands its results and failures to `on_step`.
pub(super) fn walk<R: Send>(
    inputs: &[Input],
    work: impl Fn(&Program) -> Vec<Result<R>> + Sync,
    mut on_step: impl FnMut(Step<R>) -> Result<()>,
) -> Result<()> {
    let errors = scan::for_each(inputs, work, |results, progress| {
        on_step(Step::Progress(progress))?;
        for result in results {
            on_step(result.map_or_else(Step::Failed, Step::Done))?;
        }
        Ok(())
    })?;
    for error in errors {
        on_step(Step::Failed(error))?;
    }
    Ok(())
}
