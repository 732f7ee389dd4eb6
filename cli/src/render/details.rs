//! The optional parts of a module's report.

use super::{Table, put};
use crate::terminal::{Look, Safe, fit};
use zebin::inspect::{CodeReport, ModuleReport, Signature, demangle};

fn heading(title: &str, look: Look, out: &mut String) {
    let bold = look.bold();
    put!(out, "\n{bold}{title}{bold:#}");
}

fn list<T>(
    title: &str,
    rows: &Option<Vec<T>>,
    columns: &[&'static str],
    look: Look,
    out: &mut String,
    row: impl Fn(&mut Table, usize, &T),
) {
    let Some(rows) = rows else { return };
    heading(title, look, out);
    let mut table = Table::new(columns);
    rows.iter().enumerate().for_each(|(index, item)| row(&mut table, index, item));
    if rows.is_empty() { put!(out, "  none") } else { table.render(2, look, out) }
}

pub fn all(module: &ModuleReport, look: Look, out: &mut String) {
    if module.code().any(|code| code.signature.is_some()) {
        heading("Arguments", look, out);
    }
    for (kind, rows) in [("kernel", &module.kernels), ("function", &module.functions)] {
        rows.iter()
            .filter_map(|code| Some((code, code.signature.as_ref()?)))
            .for_each(|(code, it)| signature(kind, code, it, look, out));
    }
    list(
        "Sections",
        &module.sections,
        &[">#", "TYPE", "FLAGS", ">OFFSET", ">BYTES", "NAME"],
        look,
        out,
        |table, index, it| {
            let flags: String = "WAX"
                .chars()
                .enumerate()
                .filter(|(bit, _)| it.flags >> bit & 1 != 0)
                .map(|(_, letter)| letter)
                .collect();
            table
                .number(index)
                .value(it.kind)
                .text(&flags)
                .value(format_args!("{:#x}", it.offset))
                .number(it.size)
                .text(&it.name);
        },
    );
    list(
        "Symbols",
        &module.symbols,
        &[">#", "TYPE", "BINDING", ">VALUE", ">BYTES", "SECTION", "NAME"],
        look,
        out,
        |table, index, it| {
            table.number(index).value(it.kind).value(it.binding).value(format_args!("{:#x}", it.value)).number(it.size);
            table.text(it.section.as_deref().unwrap_or("undefined")).text(&demangle(&it.name));
        },
    );
    list(
        "Relocations",
        &module.relocations,
        &["SECTION", ">OFFSET", "TYPE", ">ADDEND", "SYMBOL"],
        look,
        out,
        |table, _, it| {
            table
                .text(it.section.as_deref().unwrap_or("?"))
                .value(format_args!("{:#x}", it.offset))
                .value(it.kind)
                .number(it.addend);
            table.text(&demangle(it.symbol.as_deref().unwrap_or("?")));
        },
    );
    list("Notes", &module.notes, &["OWNER", ">#", "TYPE", "VALUE", "MEANING"], look, out, |table, _, it| {
        table.text(&it.owner).number(it.kind.0).value(it.kind).text(&it.value).text(&it.meaning);
    });
    if let Some(text) = &module.zeinfo {
        heading("zeinfo", look, out);
        verbatim(text, out);
    }
}

pub fn verbatim(text: &[u8], out: &mut String) {
    for line in String::from_utf8_lossy(text).trim_end_matches('\0').lines() {
        out.extend([&*Safe(line).text(), "\n"]);
    }
}

fn signature(kind: &str, code: &CodeReport, signature: &Signature, look: Look, out: &mut String) {
    let name = demangle(&code.name);
    // A demangled function already ends in its parameters.
    let name = Safe(name.rsplit_once('(').filter(|_| name.ends_with(')')).map_or(&name, |(name, _)| name)).text();
    let name = look.width.map_or((&*name).into(), |width| fit(&name, width.saturating_sub(14)));
    let arguments: Vec<_> =
        signature.arguments.iter().map(|argument| Safe(&argument.to_string()).to_string()).collect();
    let one_line = format!("  {kind} {name}({})", arguments.join(", "));
    match signature.source {
        None => put!(out, "  {kind} {name}: argument types unknown; there is neither SPIR-V for it nor a mangled name"),
        Some(_) if look.width.is_none_or(|width| one_line.chars().count() <= width) => put!(out, "{one_line}"),
        Some(_) => put!(out, "  {kind} {name}(\n      {})", arguments.join(",\n      ")),
    }
    if kind == "function" {
        return;
    }
    let needs = &code.requirements;
    put!(
        out,
        "    payload {} B, local ids {} B per thread, scratch {} + {} B per thread",
        needs.payload_bytes,
        needs.per_thread_bytes,
        needs.scratch_bytes[0],
        needs.scratch_bytes[1]
    );
    let buffers = [
        (needs.needs_printf_buffer, "printf"),
        (needs.needs_assert_buffer, "assert"),
        (needs.needs_sync_buffer, "sync"),
        (needs.needs_ray_tracing, "ray tracing"),
        (needs.needs_implicit_args, "implicit arguments"),
    ];
    let buffers: Vec<_> = buffers.iter().filter(|buffer| buffer.0).map(|buffer| buffer.1).collect();
    put!(
        out,
        "    barriers: {}; buffers: {}",
        needs.barriers,
        if buffers.is_empty() { "none".into() } else { buffers.join(", ") }
    );
    let mut table = Table::new(&[">OFFSET", ">BYTES", "FIELD", "ADDRESSING", "ARGUMENT"]);
    for field in &signature.payload {
        let name = |index: i32| signature.arguments.get(index as usize).map_or("", |argument| &argument.name);
        table
            .number(field.offset)
            .number(field.size)
            .text(field.arg_type.name())
            .text(field.addrmode.map_or("", |mode| mode.name()));
        table.text(&field.arg_index.map(|index| format!("{index} {}", name(index))).unwrap_or_default());
    }
    if !signature.payload.is_empty() {
        table.render(4, look, out);
    }
    put!(out);
}
