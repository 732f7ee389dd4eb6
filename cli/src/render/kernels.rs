//! A table of kernels or functions.

use super::put;
use super::table::{Table, left, right};
use crate::terminal::Look;
use zebin::code::demangle;
use zebin::report::{CodeReport, ModuleReport, Row};

pub(super) struct KernelTable {
    table: Table,
    look: Look,
}

impl KernelTable {
    pub fn new(name_heading: &'static str, look: Look) -> Self {
        let columns = [
            left("DEVICE"),
            right("SIMD"),
            right("GRF"),
            right("CODE"),
            right("SLM"),
            right("PRIVATE"),
            right("SPILL"),
            left("USES"),
            left("LOCATION"),
            left(name_heading),
        ];
        Self {
            table: Table::new(&columns),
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
        table.number(code.requirements.spill_bytes);
        table.text(&uses(code));
        match module {
            // On a terminal, the name needs the room.
            Some(module) if self.look.width.is_none() => table.text(&module.location.to_string()),
            _ => table.text(""),
        }
        table.text(&demangle(&code.name));
    }

    pub fn render(&self, out: &mut String) {
        self.table.render(2, self.look, out);
    }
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

pub(super) fn units(look: Look, out: &mut String) {
    let dim = look.dim();
    put!(
        out,
        "  {dim}Sizes are in bytes: SLM per work group, private and spill per thread.{dim:#}"
    );
}

/// Draws the kernels of several modules, or of just one, which is then not named in each row.
pub fn across_modules(
    name_heading: &'static str,
    rows: &[Row<'_>],
    module_count: usize,
    look: Look,
) -> String {
    let mut table = KernelTable::new(name_heading, look);
    for row in rows {
        table.add(row.code, (module_count > 1).then_some(row.module));
    }
    let mut text = String::new();
    table.render(&mut text);
    units(look, &mut text);
    text
}
