//! All modules of some inputs at once, and their kernels in order of cost.

use super::{CodeReport, ModuleReport, Summary};
use hashbrown::HashSet;
use std::cmp::Reverse;

/// The result of [`Dump::overview`](super::Dump::overview).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overview {
    /// The wanted modules, in file order.
    pub modules: Vec<ModuleReport>,
    /// Their totals, if any input is a library or a folder.
    pub summary: Option<Summary>,
}

/// A kernel or a function, with its module.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row<'o> {
    /// The module that it is in.
    pub module: &'o ModuleReport,
    /// The kernel or function.
    pub code: &'o CodeReport,
}

/// An order of kernels. Names ascend, and every number descends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ranking {
    /// By spilled bytes, of which a call stack is none.
    Spill,
    /// By private memory.
    Private,
    /// By shared local memory.
    Slm,
    /// By the size of the code.
    Code,
    /// By the number of registers.
    Grf,
    /// By the SIMD width.
    Simd,
    /// By the stored name.
    Name,
}

impl Ranking {
    fn sort(self, rows: &mut [Row<'_>]) {
        match self {
            Self::Spill => rows.sort_by_key(|row| Reverse(row.code.real_spill_bytes)),
            Self::Private => rows.sort_by_key(|row| Reverse(row.code.requirements.private_bytes)),
            Self::Slm => rows.sort_by_key(|row| Reverse(row.code.requirements.slm_bytes)),
            Self::Code => rows.sort_by_key(|row| Reverse(row.code.code_bytes)),
            Self::Grf => rows.sort_by_key(|row| Reverse(row.code.requirements.grf)),
            Self::Simd => rows.sort_by_key(|row| Reverse(row.code.requirements.simd)),
            Self::Name => rows.sort_by_key(|row| &row.code.name),
        }
    }
}

impl CodeReport {
    /// Records it among those that have been seen, and tells whether it is new there.
    pub(super) fn is_first_copy(&self, seen: &mut HashSet<u128>) -> bool {
        self.copy_key.is_none_or(|key| seen.insert(key))
    }
}

impl Overview {
    /// Returns every kernel and function, in this order or else in that of the files. Of identical
    /// copies for one device, only the first is there.
    pub fn rows(&self, ranking: Option<Ranking>) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        let mut seen = HashSet::new();
        for module in &self.modules {
            for code in module.code() {
                if code.is_first_copy(&mut seen) {
                    rows.push(Row { module, code });
                }
            }
        }
        if let Some(ranking) = ranking {
            ranking.sort(&mut rows);
        }
        rows
    }

    /// Returns up to `count` kernels that spill most. Each is there once, on the device where it
    /// spills most.
    pub fn worst_spills(&self, count: usize) -> Vec<Row<'_>> {
        let mut spilling = Vec::new();
        for module in &self.modules {
            let kernels = module
                .kernels
                .iter()
                .filter(|kernel| kernel.real_spill_bytes > 0);
            spilling.extend(kernels.map(|code| Row { module, code }));
        }
        Ranking::Spill.sort(&mut spilling);

        let mut names = HashSet::new();
        let mut worst = Vec::new();
        for row in spilling {
            if worst.len() == count {
                break;
            }
            if names.insert(&row.code.name) {
                worst.push(row);
            }
        }
        worst
    }
}
