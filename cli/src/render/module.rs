//! One module: its header lines, and tables of kernels.

use super::{SCREEN_ROWS, Table, count, put, size};
use crate::terminal::{Look, Safe, fit};
use zebin::inspect::{CodeReport, ModuleReport, demangle};

pub fn title(module: &ModuleReport, look: Look, out: &mut String) {
    let bold = look.bold();
    put!(out, "{bold}{}{bold:#}", Safe(&module.location.with_member()));
}

pub fn header(module: &ModuleReport, look: Look, out: &mut String) {
    let mut line = |label: &str, value: &str| {
        let value = Safe(value).text();
        put!(
            out,
            "  {label:<10}{}",
            look.width.map_or((&*value).into(), |width| fit(&value, width.saturating_sub(12)))
        );
    };
    let known = module.ip_version.and_then(zebin::Device::known);
    let family = known.map(|device| format!(", {}", device.family.name)).unwrap_or_default();
    line("device", &format!("{}{family}", module.target));
    line("producer", &format!("{}, {}-bit, {}", module.producer, module.bits, size(module.bytes.total)));
    let iab = module.iab_version.map_or("0 (no note)".into(), |version| version.to_string());
    line("format", &format!("zeinfo {}, IAB layout {iab}", module.zeinfo_version.as_deref().unwrap_or("none")));
    line("options", module.build_options.as_deref().unwrap_or("none"));
    line(
        "SPIR-V",
        &module.spirv_target.map_or("none".into(), |triple| format!("{triple}, {}", size(module.bytes.spirv))),
    );
    for (id, value) in &module.spec_constants {
        line("constant", &format!("{id} = {value}"));
    }
    for (host, device) in module.host_access.iter().take(look.width.map_or(usize::MAX, |_| 4)) {
        line("global", &format!("{host} = {device}"));
    }
}

fn uses(code: &CodeReport) -> String {
    let needs = &code.requirements;
    let flags = [
        (code.has_printf_calls, "printf"),
        (needs.needs_printf_buffer && !code.has_printf_calls, "printf-buf"),
        (code.has_indirect_calls, "fn-ptr"),
        (needs.needs_assert_buffer, "assert"),
        (needs.needs_sync_buffer, "sync"),
    ];
    flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>().join(",")
}

/// A table of kernels or functions. A row with a module names its device.
pub fn code_table<'r>(
    heading: &'static str,
    rows: impl Iterator<Item = (Option<&'r ModuleReport>, &'r CodeReport)>,
    look: Look,
    out: &mut String,
) {
    let mut table =
        Table::new(&["DEVICE", ">SIMD", ">GRF", ">CODE", ">SLM", ">PRIVATE", ">SPILL", "USES", "LOCATION", heading]);
    for (module, code) in rows {
        let needs = &code.requirements;
        table
            .text(module.map_or("", |module| &module.device))
            .number(needs.simd)
            .number(needs.grf)
            .number(code.code_bytes);
        table.number(needs.slm_bytes).number(needs.private_bytes).number(needs.spill_bytes).text(&uses(code));
        // On a terminal, the name needs the room.
        table.text(
            &module.filter(|_| look.width.is_none()).map(|module| module.location.to_string()).unwrap_or_default(),
        );
        table.text(&demangle(&code.name));
    }
    table.render(2, look, out);
}

pub fn units(look: Look, out: &mut String) {
    let dim = look.dim();
    put!(out, "  {dim}Sizes are in bytes: SLM per work group, private and spill per thread.{dim:#}");
}

/// The kernels and functions of one module. On a terminal, a screenful of each.
pub fn code(module: &ModuleReport, look: Look, out: &mut String) {
    let shown = look.width.map_or(usize::MAX, |_| SCREEN_ROWS);
    for (heading, rows) in [("KERNEL", &module.kernels), ("FUNCTION", &module.functions)] {
        if !rows.is_empty() {
            put!(out);
            code_table(heading, rows.iter().take(shown).map(|code| (None, code)), look, out);
        }
        if rows.len() > shown {
            put!(out, "  … of {}; --kernels lists all", count(rows.len() as u64, &heading.to_lowercase()));
        }
    }
    match (module.code().next(), &module.error) {
        (Some(_), _) => units(look, out),
        (None, None) => put!(out, "  no kernels"),
        (None, Some(_)) => {}
    }
}
