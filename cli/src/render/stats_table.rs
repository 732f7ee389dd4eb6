//! Many analysed kernels as one table.

use super::rows::Naming;
use super::table::{Table, left, right};
use super::{SCREEN_ROWS, count, grouped, put};
use crate::terminal::Look;
use zebin::report::KernelStats;

/// Without `top`, a terminal gets a screenful and a pipe gets all.
pub fn of(all: &[&KernelStats], top: Option<usize>, look: Look) -> String {
    let mut text = String::new();
    if all.is_empty() {
        return text;
    }
    let most_rows = top
        .or(look.width.map(|_| SCREEN_ROWS))
        .unwrap_or(usize::MAX);
    let rows = &all[..all.len().min(most_rows)];
    totals(all, &mut text);
    if !rows.is_empty() {
        table(rows, look).render(2, look, &mut text);
    }
    if rows.len() < all.len() && top.is_none() {
        put!(
            text,
            "  … of {}; --top shows more",
            grouped(all.len() as u64)
        );
    }
    let dim = look.dim();
    put!(
        text,
        "  {dim}Instructions count once, however often they run. --kernel explains one.{dim:#}"
    );
    text
}

fn totals(all: &[&KernelStats], out: &mut String) {
    let kernels = || all.iter().filter(|row| !row.is_function);
    let spilling = kernels().filter(|row| row.code.counts.spills() > 0);
    let spilling_in_loops = kernels().filter(|row| row.code.spills_in_loops > 0);
    let functions = match all.len() - kernels().count() {
        0 => String::new(),
        number => format!("; also {}", count(number as u64, "function")),
    };
    put!(
        out,
        "{}: {} with spills, {} with spills in a loop{functions}\n",
        count(kernels().count() as u64, "kernel"),
        grouped(spilling.count() as u64),
        grouped(spilling_in_loops.count() as u64)
    );
}

fn table(rows: &[&KernelStats], look: Look) -> Table {
    let names = rows.iter().map(|row| row.name.as_str());
    let naming = Naming::new(names, rows.iter().map(|row| &row.location), look);
    let mut table = Table::new(&[
        left("DEVICE"),
        right("INSTR"),
        right("DPAS"),
        right("MSGS"),
        right("LOOPS"),
        right("SPILLS"),
        right("FILLS"),
        right("IN LOOP"),
        right("LIVE"),
        right("OCC"),
        left("KIND"),
        left("FILE"),
        left("ID"),
        left("NAME"),
    ]);
    for row in rows {
        let counts = &row.code.counts;
        table.text(&row.device);
        table.number(counts.instructions);
        table.number(counts.dpas);
        table.number(counts.messages);
        table.number(row.code.loops.len());
        table.number(counts.spill_stores);
        table.number(counts.spill_loads);
        table.number(row.code.spills_in_loops);
        match &row.code.live {
            Some(live) => table.number(live.peak_live_registers),
            None => table.text(""),
        }
        match row.occupancy {
            Some(share) => table.value(format_args!("{:.0}%", 100.0 * share)),
            None => table.text(""),
        }
        table.text(if row.is_function { "function" } else { "" });
        table.text(&naming.file(&row.location));
        naming.add_id_and_name(&row.name, &mut table);
    }
    table
}
