//! One kernel or function, explained on a screen.

use super::listing::why_no_source;
use super::table::{Table, left, right};
use super::{count, grouped, put, size};
use crate::terminal::{Look, Safe};
use std::cmp::Reverse;
use zebin::code::{SourceState, kernel_id};
use zebin::report::{KernelStats, LineCost, LiveStats, LoopStats, MemoryStats, Residency};

const LABEL_COLUMNS: usize = 11;
const INDENT: usize = 2;
/// A terminal shows no more loops than this.
const SCREEN_LOOPS: usize = 12;
const COSTLIEST_LINES: usize = 5;
const DEEPEST_INDENT: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

struct Writer {
    text: String,
    look: Look,
}

pub fn of(kernel: &KernelStats, look: Look) -> String {
    let mut writer = Writer {
        text: String::new(),
        look,
    };
    writer.heading(kernel);
    writer.needs(kernel);
    if let Some(residency) = &kernel.residency {
        writer.occupancy(residency);
    }
    if let Some(live) = &kernel.code.live {
        writer.live(live, kernel.requirements.grf);
    }
    writer.mix(kernel);
    writer.memory(&kernel.code.memory);
    writer.loops(kernel);
    writer.source(kernel);
    writer.text
}

impl Writer {
    /// Writes some items after a label. On a terminal, they go on in further lines.
    fn line(&mut self, label: &str, items: &[String]) {
        let margin = INDENT + LABEL_COLUMNS;
        let mut line = format!("{:INDENT$}{label:LABEL_COLUMNS$}", "");
        for (index, item) in items.iter().enumerate() {
            let comma = if index + 1 < items.len() { ", " } else { "" };
            let length = line.chars().count() + item.chars().count();
            if index > 0 && self.look.width.is_some_and(|width| length >= width) {
                put!(self.text, "{}", line.trim_end());
                line = " ".repeat(margin);
            }
            line.extend([item, comma]);
        }
        put!(self.text, "{line}");
    }

    fn heading(&mut self, kernel: &KernelStats) {
        let bold = self.look.bold();
        let kind = if kernel.is_function {
            "function"
        } else {
            "kernel"
        };
        let id = kernel_id(&kernel.name);
        let names = self.look.names([kernel.name.as_str()]);
        let name = self
            .look
            .fit_name(names.short(&kernel.name), kind.len() + id.len() + 4);
        put!(self.text, "{bold}{kind} {name}{bold:#} [{id}]");
        let mut items = vec![
            kernel.device.clone(),
            Safe(&kernel.location.with_member()).to_string(),
        ];
        if kernel.copies > 1 {
            items.push(format!("stored {} times", kernel.copies));
        }
        self.line("device", &items);
    }

    fn needs(&mut self, kernel: &KernelStats) {
        let stored = kernel.code.counts.spill_store_bytes;
        let items = super::kernels::needs(&kernel.requirements, stored);
        self.line("needs", &items);
    }

    fn occupancy(&mut self, residency: &Residency) {
        let Residency {
            group_size,
            threads,
            most_threads,
            ..
        } = residency;
        let limit = match residency.limit {
            _ if residency.groups == 0 => "such a group does not fit".into(),
            "none" => "nothing limits it".into(),
            "slm" => format!(
                "limited by the core's {} of SLM",
                size(residency.slm_bytes_per_core.into())
            ),
            "group-size" => "limited by the group size".into(),
            resource => format!("limited by {resource}"),
        };
        let from = match residency.group_size_from {
            "required" => " as required",
            "best" => " (the best size)",
            _ => "",
        };
        let items = [
            format!("{:.0}% in theory", 100.0 * residency.occupancy()),
            limit,
            format!("{threads} of {most_threads} threads per core"),
            format!("in groups of {group_size}{from}"),
        ];
        self.line("occupancy", &items);
    }

    fn live(&mut self, live: &LiveStats, registers: u32) {
        let peak = live.peak_live_registers;
        let mut items = vec![
            format!(
                "about {peak} of {registers} registers at {:#x}",
                live.peak_live_offset
            ),
            "an estimate".into(),
        ];
        if live.unknown_operands > 0 {
            let operands = count(live.unknown_operands.into(), "operand");
            items.push(format!("blind to {operands} of unknown place or size"));
        }
        self.line("live peak", &items);
        let full = registers.max(peak.into()) as usize + 1;
        let bar = |&value: &u16| BARS[usize::from(value) * BARS.len() / full];
        self.line("", &[live.live_chart.iter().map(bar).collect()]);
    }

    fn mix(&mut self, kernel: &KernelStats) {
        let mut mix: Vec<_> = kernel.code.mix.iter().collect();
        mix.sort_by_key(|&(_, &number)| Reverse(number));
        let describe = |(work, &number): (_, &u32)| format!("{} {work}", grouped(number.into()));
        let items: Vec<_> = mix.into_iter().map(describe).collect();
        self.line("mix", &items);
    }

    fn memory(&mut self, memory: &[MemoryStats]) {
        for of_kind in memory.chunk_by(|left, right| left.kind == right.kind) {
            let describe = |messages: &MemoryStats| {
                let MemoryStats {
                    operation, width, ..
                } = messages;
                let text = format!("{} {operation} {width}", grouped(messages.count.into()));
                text.trim_end().into()
            };
            let items: Vec<_> = of_kind.iter().map(describe).collect();
            self.line(of_kind[0].kind, &items);
        }
    }

    fn loops(&mut self, kernel: &KernelStats) {
        let mut table = Table::new(&[
            left("PART"),
            left("OFFSETS"),
            right("INSTR"),
            right("DPAS"),
            right("MSGS"),
            right("BARRIERS"),
            right("SPILLS"),
            right("FILLS"),
            left(""),
        ]);
        let loops = &kernel.code.loops;
        let shown = self.shown_loops(loops);
        table.text("all");
        table.text("");
        add_counts(&kernel.code.counts, &mut table);
        for &index in &shown {
            let found = &loops[index];
            let indent = (found.depth as usize).min(DEEPEST_INDENT);
            table.value(format_args!("{:indent$}loop {}", "", index + 1));
            table.value(format_args!("{:#x}-{:#x}", found.start, found.end));
            add_counts(&found.counts, &mut table);
        }
        put!(self.text);
        table.render(INDENT, self.look, &mut self.text);
        if shown.len() < loops.len() {
            let all = count(loops.len() as u64, "loop");
            put!(
                self.text,
                "  … the costliest of {all}; a pipe gets them all"
            );
        }
    }

    /// A loop costs at least as much as one inside it, so what is shown is still a tree.
    fn shown_loops(&self, loops: &[LoopStats]) -> Vec<usize> {
        let mut shown: Vec<_> = (0..loops.len()).collect();
        if self.look.width.is_some() {
            shown.sort_by_key(|&index| {
                let counts = &loops[index].counts;
                Reverse([counts.spills(), counts.dpas, counts.instructions])
            });
            shown.truncate(SCREEN_LOOPS);
            shown.sort_unstable();
        }
        shown
    }

    fn source(&mut self, kernel: &KernelStats) {
        let problem = kernel.no_source.as_ref();
        if let Some(reason) = problem
            .filter(|&state| *state != SourceState::NoDwarf)
            .and_then(why_no_source)
        {
            put!(self.text, "\n  no source lines: {reason}");
        }
        if kernel.source_lines.is_empty() {
            return;
        }
        let mut table = Table::new(&[
            right("INSTR"),
            right("SPILLS"),
            right("FILLS"),
            left("LINE"),
            left("SOURCE"),
        ]);
        for line in costliest(&kernel.source_lines) {
            table.number(line.counts.instructions);
            table.number(line.counts.spill_stores);
            table.number(line.counts.spill_loads);
            table.text(&line.place);
            table.text(line.text.as_deref().unwrap_or_default());
        }
        put!(self.text);
        table.render(INDENT, self.look, &mut self.text);
    }
}

fn add_counts(counts: &zebin::isa::analysis::Counts, table: &mut Table) {
    table.number(counts.instructions);
    table.number(counts.dpas);
    table.number(counts.messages);
    table.number(counts.barrier_signals);
    table.number(counts.spill_stores);
    table.number(counts.spill_loads);
    table.text("");
}

/// Returns the lines with most instructions, and then those of the others with most spills.
fn costliest(lines: &[LineCost]) -> impl Iterator<Item = &LineCost> {
    let (longest, others) = lines.split_at(lines.len().min(COSTLIEST_LINES));
    let mut spilling: Vec<_> = others
        .iter()
        .filter(|line| line.counts.spills() > 0)
        .collect();
    spilling.sort_by_key(|line| Reverse(line.counts.spills()));
    spilling.truncate(COSTLIEST_LINES);
    longest.iter().chain(spilling)
}
