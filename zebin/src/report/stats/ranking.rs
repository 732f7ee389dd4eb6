//! The orders in which analysed kernels can be listed.

use super::KernelStats;
use std::borrow::Borrow;
use std::cmp::Ordering;

/// An order of kernels, with the worst first. Names ascend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatsRanking {
    /// By the spill stores and fills inside loops, and then by all of them.
    LoopSpills,
    /// By all spill stores and fills.
    Spills,
    /// By the number of instructions.
    Instructions,
    /// By the number of matrix multiplications.
    Dpas,
    /// By the number of messages to memory.
    Messages,
    /// By the number of loops.
    Loops,
    /// By the peak of live registers.
    Live,
    /// By occupancy, with the lowest first.
    Occupancy,
    /// By the stored name.
    Name,
}

impl StatsRanking {
    /// Sorts kernels. Among equals, the one with more instructions comes first.
    pub fn sort(self, kernels: &mut [impl Borrow<KernelStats>]) {
        kernels.sort_by(|left, right| self.compare(left.borrow(), right.borrow()));
    }

    fn compare(self, left: &KernelStats, right: &KernelStats) -> Ordering {
        let share = |kernel: &KernelStats| kernel.occupancy.unwrap_or(f64::INFINITY);
        let order = match self {
            Self::Name => left.name.cmp(&right.name),
            Self::Occupancy => share(left).total_cmp(&share(right)),
            _ => self.badness(right).cmp(&self.badness(left)),
        };
        order.then(
            right
                .code
                .counts
                .instructions
                .cmp(&left.code.counts.instructions),
        )
    }

    fn badness(self, kernel: &KernelStats) -> [u32; 2] {
        let code = &kernel.code;
        let live = code.live.as_ref();
        match self {
            Self::LoopSpills => [code.spills_in_loops, code.counts.spills()],
            Self::Spills => [code.counts.spills(), code.spills_in_loops],
            Self::Dpas => [code.counts.dpas, 0],
            Self::Messages => [code.counts.messages, 0],
            Self::Loops => [code.loops.len() as u32, 0],
            Self::Live => [live.map_or(0, |live| live.peak_live_registers.into()), 0],
            Self::Instructions | Self::Occupancy | Self::Name => [0, 0],
        }
    }
}
