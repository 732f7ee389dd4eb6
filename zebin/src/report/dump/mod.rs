//! Describes the modules of some inputs.

mod module;
mod overview;
mod summary;
mod tables;

pub use module::{ByteUse, CodeReport, Detail, ModuleReport};
pub use overview::{Overview, Ranking, Row};
pub use summary::{DeviceSummary, Summary};
pub use tables::{NoteReport, RelocationReport, SectionReport, SymbolReport};

use super::walk::walk;
use super::{Filter, Step};
use crate::scan::{Input, Program, Stored};
use crate::{Module, Result};
use summary::{Digests, SummaryBuilder};

/// What to describe. The default is every module, without its optional parts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dump {
    /// The modules and kernels that are wanted.
    pub filter: Filter,
    /// The optional parts that are wanted.
    pub detail: Detail,
}

/// A module on its way into an overview.
struct Counted {
    report: ModuleReport,
    digests: Option<Digests>,
}

impl Dump {
    /// Reports each wanted module on all cores, and hands over in file order what `render` makes of
    /// the reports.
    ///
    /// A module for which `render` returns `None` is left out. One that can be read only in part is
    /// also a failure.
    pub fn run<R: Send>(
        &self,
        inputs: &[Input],
        render: impl Fn(&Stored, &Module<'_>, ModuleReport) -> Option<R> + Sync,
        on_step: impl FnMut(Step<R>) -> Result<()>,
    ) -> Result<()> {
        walk(inputs, |program| self.program(program, &render), on_step)
    }

    fn program<R>(
        &self,
        program: &Program,
        render: impl Fn(&Stored, &Module<'_>, ModuleReport) -> Option<R>,
    ) -> Vec<Result<R>> {
        let mut results = Vec::new();
        for found in self.filter.modules_of(program) {
            let found = match found {
                Ok(found) => found,
                Err(error) => {
                    results.push(Err(error));
                    continue;
                }
            };
            let Some(report) =
                ModuleReport::new(found.stored, &found.module, &self.filter, self.detail)
            else {
                continue;
            };
            let damage = report.error.clone().map(|error| found.locate(error));
            results.extend(render(found.stored, &found.module, report).map(Ok));
            results.extend(damage.map(Err));
        }
        results
    }

    /// Reads all wanted modules, and sums them up if any input is a library or a folder.
    ///
    /// `on_step` hears of the progress and the failures, and of each module that is done.
    pub fn overview(
        &self,
        inputs: &[Input],
        mut on_step: impl FnMut(Step<()>) -> Result<()>,
    ) -> Result<Overview> {
        let has_container = inputs.iter().any(Input::is_container);
        let mut dump = self.clone();
        // One module holds no copies.
        dump.detail.copies = has_container || inputs.len() > 1;
        let count = |program: &Program| {
            let digests = |stored: &Stored| {
                has_container.then(|| Digests::new(program, stored, &self.filter))
            };
            dump.program(program, |stored, _, report| {
                Some(Counted {
                    report,
                    digests: digests(stored),
                })
            })
        };
        let mut modules = Vec::new();
        let mut summary = SummaryBuilder::default();
        walk(inputs, count, |step| match step {
            Step::Progress(progress) => on_step(Step::Progress(progress)),
            Step::Failed(error) => on_step(Step::Failed(error)),
            Step::Done(Counted { report, digests }) => {
                if let Some(digests) = digests {
                    summary.add(&report, digests);
                }
                modules.push(report);
                on_step(Step::Done(()))
            }
        })?;
        Ok(Overview {
            modules,
            summary: has_container.then_some(summary.summary),
        })
    }
}
