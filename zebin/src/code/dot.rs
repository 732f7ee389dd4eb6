//! Draws the control-flow graph of a body in the language of Graphviz.

use super::{Names, kernel_id};
use crate::{Body, Result};
use std::fmt::Write;
use xe_isa::analysis::{Block, Counts, Graph, Loops};
use xe_isa::text::{NoSymbols, Printer};

/// A longer block shows only its start and its last instruction.
const LINES_PER_BLOCK: usize = 16;

struct Drawing<'d> {
    graph: &'d Graph<'d>,
    printer: Printer,
    counts: Vec<Counts>,
    text: String,
}

/// Returns a graph with a box for each block, and a frame around the blocks of each loop.
pub(crate) fn control_flow_dot(body: Body<'_>) -> Result<String> {
    let graph = Graph::new(body.platform()?, body.whole_code());
    let mut drawing = Drawing {
        graph: &graph,
        printer: Printer::of_graph(&graph),
        counts: Counts::of_blocks(&graph),
        text: String::new(),
    };
    let name = body.name();
    let title = escape(Names::new([name]).short(name));
    drawing.line(format_args!("digraph \"{}\" {{", kernel_id(name)));
    drawing.line(format_args!("label=\"{title}\"; labelloc=t;"));
    drawing.line(format_args!(
        "node [shape=box, fontname=monospace, fontsize=9];"
    ));
    drawing.blocks(&Loops::new(&graph));
    for block in graph.blocks() {
        drawing.edges(block);
    }
    drawing.line(format_args!("}}"));
    Ok(drawing.text)
}

impl Drawing<'_> {
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        let _ = writeln!(self.text, "{line}");
    }

    fn blocks(&mut self, loops: &Loops) {
        let mut by_loop: Vec<_> = (0..self.counts.len()).collect();
        by_loop.sort_by_key(|&block| loops.around(block));
        let mut open_frames = 0;
        let mut current = None;
        for block in by_loop {
            let around = loops.around(block);
            if let Some(index) = around.filter(|_| around != current) {
                let depth = loops.all()[index].depth;
                self.close_frames(open_frames + 1 - depth);
                let number = index + 1;
                self.line(format_args!(
                    "subgraph cluster_{number} {{ label=\"loop {number}\";"
                ));
                open_frames = depth;
            }
            current = around;
            self.block(block);
        }
        self.close_frames(open_frames);
    }

    fn close_frames(&mut self, count: u32) {
        self.text += &"}\n".repeat(count as usize);
    }

    fn block(&mut self, index: usize) {
        let block = &self.graph.blocks()[index];
        let counts = self.counts[index];
        let mut label = format!("L{}, instructions: {}", block.start, counts.instructions);
        let mut style = "";
        if counts.spills() > 0 {
            let _ = write!(
                label,
                ", spills: {}, fills: {}",
                counts.spill_stores, counts.spill_loads
            );
            style = ", style=filled, fillcolor=mistyrose";
        }
        label += "\\l";
        for (position, slot) in self.graph.slots(block).enumerate() {
            if position + 1 < LINES_PER_BLOCK || slot.offset == block.last {
                let line = self.printer.print(&slot, &slot.decode(), &NoSymbols);
                let words: Vec<_> = line.text().split_ascii_whitespace().collect();
                label += &(escape(&words.join(" ")) + "\\l");
            } else if position + 1 == LINES_PER_BLOCK {
                label += "…\\l";
            }
        }
        self.line(format_args!("L{} [label=\"{label}\"{style}];", block.start));
    }

    fn edges(&mut self, block: &Block) {
        let blocks = self.graph.blocks();
        for next in block.successors() {
            self.line(format_args!("L{} -> L{};", block.start, blocks[next].start));
        }
        if let Some(callee) = block.callee {
            let target = blocks[callee].start;
            self.line(format_args!(
                "L{} -> L{target} [style=dashed];",
                block.start
            ));
        }
    }
}

/// Graphviz gives backslashes and HTML entities a meaning inside quotes.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            _ if character.is_control() => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
