//! What the instructions of one kernel or function say about it.

use super::Depth;
use crate::{Body, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use xe_isa::analysis::{Counts, Graph, Liveness, Loops, Mix, Work};
use xe_isa::slots;

/// The chart of live registers has no more values than this.
const CHART_VALUES: usize = 64;

/// The analysis of some code. It is the same for every copy, on any device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeStats {
    /// Its instructions.
    #[serde(flatten)]
    pub counts: Counts,
    /// The spill stores and fills that are inside a loop.
    pub spills_in_loops: u32,
    /// Its loops. Each is followed by those inside it.
    pub loops: Vec<LoopStats>,
    /// Its live registers, from [`Depth::Live`] on.
    #[serde(flatten)]
    pub live: Option<LiveStats>,
    /// The number of instructions for each kind of work, with [`Depth::Full`].
    pub mix: BTreeMap<&'static str, u32>,
    /// Its messages to memory, with [`Depth::Full`].
    pub memory: Vec<MemoryStats>,
}

/// One loop.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct LoopStats {
    /// The offset at which it is entered.
    pub start: usize,
    /// The offset past its last instruction.
    pub end: usize,
    /// The number of loops that it is in, itself included.
    pub depth: u32,
    /// The index of the loop around it.
    pub parent: Option<usize>,
    /// Its instructions, with those of the loops inside it but not of what it calls.
    #[serde(flatten)]
    pub counts: Counts,
}

/// An estimate of the registers that hold a value which is still needed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LiveStats {
    /// The most that are live at once.
    pub peak_live_registers: u16,
    /// The offset of the first instruction before which so many are live.
    pub peak_live_offset: usize,
    /// The peak in each of up to 64 equal stretches of the instructions.
    pub live_chart: Vec<u16>,
    /// The operands that the estimate could not follow, since a register has their place or size.
    pub unknown_operands: u32,
}

/// The messages of one kind, operation and width.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MemoryStats {
    /// The kind, such as `global` or `slm`.
    pub kind: &'static str,
    /// The operation, such as `load`.
    pub operation: &'static str,
    /// What one lane or one message moves, such as `d32x4`. It can be empty.
    pub width: String,
    /// Their number.
    pub count: u32,
}

impl CodeStats {
    pub(super) fn of(body: Body<'_>, depth: Depth) -> Result<Self> {
        let graph = Graph::new(body.platform()?, body.whole_code());
        let of_blocks = Counts::of_blocks(&graph);
        let loops = loop_stats(&graph, &of_blocks);
        let outermost = loops.iter().filter(|found| found.parent.is_none());
        let mut stats = Self {
            counts: of_blocks.iter().copied().sum(),
            spills_in_loops: outermost.map(|found| found.counts.spills()).sum(),
            loops,
            live: (depth >= Depth::Live).then(|| LiveStats::of(body, &graph)),
            mix: BTreeMap::new(),
            memory: Vec::new(),
        };
        if depth == Depth::Full {
            stats.add_mix(Mix::of(graph.platform(), graph.code()));
        }
        if stats.counts.invalid > 0 || stats.mix.contains_key(Work::Invalid.name()) {
            let platform = graph.platform();
            return Err(error!(
                Malformed,
                "some of its bytes are no code for {platform}"
            ));
        }
        Ok(stats)
    }

    fn add_mix(&mut self, mix: Mix) {
        for (work, count) in mix.work {
            self.mix.insert(work.name(), count);
        }
        for (traffic, count) in mix.traffic {
            self.memory.push(MemoryStats {
                kind: traffic.kind.name(),
                operation: traffic.operation,
                width: traffic.width,
                count,
            });
        }
    }
}

fn loop_stats(graph: &Graph<'_>, of_blocks: &[Counts]) -> Vec<LoopStats> {
    let loops = Loops::new(graph);
    let mut stats = Vec::new();
    for (found, counts) in loops.all().iter().zip(loops.counts(of_blocks)) {
        stats.push(LoopStats {
            start: graph.blocks()[found.header].start,
            end: graph.blocks()[found.last].end,
            depth: found.depth,
            parent: found.parent,
            counts,
        });
    }
    stats
}

impl LiveStats {
    fn of(body: Body<'_>, graph: &Graph<'_>) -> Self {
        let liveness = Liveness::new(graph, body.registers_at_start());
        let registers = &liveness.registers;
        let peak = liveness.peak().unwrap_or(0);
        let peak_slot = slots(graph.platform(), graph.code()).nth(peak);
        let values = registers.len().min(CHART_VALUES);
        let peak_of_stretch = |index: usize| {
            let stretch = index * registers.len() / values..(index + 1) * registers.len() / values;
            registers[stretch].iter().copied().max().unwrap_or(0)
        };
        Self {
            peak_live_registers: registers.get(peak).copied().unwrap_or(0),
            peak_live_offset: peak_slot.map_or(0, |slot| slot.offset),
            live_chart: (0..values).map(peak_of_stretch).collect(),
            unknown_operands: liveness.unknown_operands,
        }
    }
}
