//! A table of kernels or functions.

use super::rows::Naming;
use super::table::{Table, left, right};
use super::{grouped, put};
use crate::terminal::{Look, Safe};
use zebin::Requirements;
use zebin::report::{CodeReport, ModuleReport, Row};

pub(super) struct KernelTable<'r> {
    table: Table,
    naming: Naming<'r>,
    look: Look,
}

impl<'r> KernelTable<'r> {
    pub fn new(name_heading: &'static str, naming: Naming<'r>, look: Look) -> Self {
        let place_heading = look.width.map_or("LOCATION", |_| "FILE");
        let columns = [
            left("DEVICE"),
            right("SIMD"),
            right("GRF"),
            right("CODE"),
            right("SLM"),
            right("PRIVATE"),
            right("SPILL"),
            right("STACK"),
            left("USES"),
            left(place_heading),
            left("ID"),
            left(name_heading),
        ];
        Self {
            table: Table::new(&columns),
            naming,
            look,
        }
    }

    /// A row that is given its module names the device and the location.
    pub fn add(&mut self, code: &CodeReport, module: Option<&ModuleReport>) {
        let table = &mut self.table;
        table.text(module.map_or("", |module| &module.device));
        table.number(code.requirements.simd);
        table.number(code.requirements.grf);
        table.number(code.code_bytes);
        table.number(code.requirements.slm_bytes);
        table.number(code.requirements.private_bytes);
        table.number(code.real_spill_bytes);
        match code.requirements.stack_bytes {
            0 => table.text(""),
            bytes => table.number(bytes),
        }
        table.text(&uses(code));
        match module {
            Some(module) if self.look.width.is_none() => table.text(&module.location.to_string()),
            // On a terminal, the name needs the room.
            Some(module) => table.text(&self.naming.file(&module.location)),
            None => table.text(""),
        }
        self.naming.add_id_and_name(&code.name, table);
    }

    pub fn render(&self, out: &mut String) {
        self.table.render(2, self.look, out);
    }
}

/// Returns the resources of a kernel in words. `stored` is shown if the driver tells of no spill.
pub(super) fn needs(needs: &Requirements, stored: u64) -> Vec<String> {
    let bytes = |number: u64, what: &str| format!("{} B {what}", grouped(number));
    let mut words = vec![
        format!("SIMD {}", needs.simd),
        format!("{} registers", needs.grf),
    ];
    if needs.stack_bytes > 0 {
        words.push(bytes(needs.stack_bytes.into(), "call stack"));
    }
    if needs.stack_bytes > 0 || (needs.spill_bytes == 0 && stored > 0) {
        words.push(bytes(stored, "in spill stores"));
    } else {
        words.push(bytes(needs.spill_bytes.into(), "spill"));
    }
    words.push(bytes(needs.private_bytes.into(), "private"));
    words.push(bytes(needs.slm_bytes.into(), "SLM"));
    words
}

/// Returns a line for each kernel of some modules, as a build ends with.
pub fn lines(modules: &[ModuleReport], look: Look) -> Vec<String> {
    let kernels = modules.iter().flat_map(|module| &module.kernels);
    let names = look.names(kernels.map(|kernel| kernel.name.as_str()));
    let mut lines = Vec::new();
    for module in modules {
        for kernel in &module.kernels {
            let words = needs(&kernel.requirements, kernel.real_spill_bytes);
            let name = names.with_id(&kernel.name);
            lines.push(format!(
                "{}: {}: {}",
                module.device,
                Safe(&name),
                words.join(", ")
            ));
        }
    }
    lines
}

fn uses(code: &CodeReport) -> String {
    let needs = &code.requirements;
    let words = [
        code.invalid_kernel.is_some().then_some("invalid"),
        code.has_printf_calls.then_some("printf"),
        (needs.needs_printf_buffer && !code.has_printf_calls).then_some("printf-buf"),
        code.has_indirect_calls.then_some("fn-ptr"),
        needs.needs_assert_buffer.then_some("assert"),
        needs.needs_sync_buffer.then_some("sync"),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(",")
}

pub(super) fn units<'r>(
    mut rows: impl Iterator<Item = &'r CodeReport>,
    look: Look,
    out: &mut String,
) {
    let dim = look.dim();
    put!(
        out,
        "  {dim}Sizes are in bytes: SLM per work group, private and spill per thread.{dim:#}"
    );
    if rows.any(|code| code.requirements.stack_bytes > 0) {
        put!(
            out,
            "  {dim}The driver reports a call stack as spill. Beside one, SPILL is from the code.{dim:#}"
        );
    }
}

/// Draws the kernels of several modules, or of just one, which is then not named in each row.
pub fn across_modules(
    name_heading: &'static str,
    rows: &[Row<'_>],
    module_count: usize,
    look: Look,
) -> String {
    let names = rows.iter().map(|row| row.code.name.as_str());
    let naming = Naming::new(names, rows.iter().map(|row| &row.module.location), look);
    let mut table = KernelTable::new(name_heading, naming, look);
    for row in rows {
        table.add(row.code, (module_count > 1).then_some(row.module));
    }
    let mut text = String::new();
    table.render(&mut text);
    units(rows.iter().map(|row| row.code), look, &mut text);
    text
}
