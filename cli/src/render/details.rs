//! The optional parts of a module's report.

use super::table::{Table, left, right};
use super::{put, signature};
use crate::terminal::{Look, Safe};
use zebin::report::{ModuleReport, NoteReport, RelocationReport, SectionReport, SymbolReport};

pub(super) fn all(module: &ModuleReport, look: Look, out: &mut String) {
    if module.code().any(|code| code.signature.is_some()) {
        heading("Arguments", look, out);
        let names = look.names(module.code().map(|code| code.name.as_str()));
        for kernel in &module.kernels {
            signature::of_kernel(kernel, &names, look, out);
        }
        for function in &module.functions {
            signature::of_function(function, &names, look, out);
        }
    }
    list(
        "Sections",
        module.sections.as_deref().map(sections),
        look,
        out,
    );
    list(
        "Symbols",
        module.symbols.as_deref().map(|list| symbols(list, look)),
        look,
        out,
    );
    list(
        "Relocations",
        module
            .relocations
            .as_deref()
            .map(|list| relocations(list, look)),
        look,
        out,
    );
    list("Notes", module.notes.as_deref().map(notes), look, out);
    if let Some(text) = &module.zeinfo {
        heading("zeinfo", look, out);
        verbatim(text, out);
    }
}

fn heading(title: &str, look: Look, out: &mut String) {
    let bold = look.bold();
    put!(out, "\n{bold}{title}{bold:#}");
}

fn list(title: &str, table: Option<Table>, look: Look, out: &mut String) {
    let Some(table) = table else {
        return;
    };
    heading(title, look, out);
    if table.is_empty() {
        put!(out, "  none");
    } else {
        table.render(2, look, out);
    }
}

pub(super) fn verbatim(text: &[u8], out: &mut String) {
    for line in String::from_utf8_lossy(text).trim_end_matches('\0').lines() {
        out.extend([&*Safe(line).text(), "\n"]);
    }
}

fn sections(sections: &[SectionReport]) -> Table {
    let mut table = Table::new(&[
        right("#"),
        left("TYPE"),
        left("FLAGS"),
        right("OFFSET"),
        right("BYTES"),
        left("NAME"),
    ]);
    for (index, section) in sections.iter().enumerate() {
        table.number(index);
        table.value(section.kind);
        table.text(&flag_letters(section.flags));
        table.value(format_args!("{:#x}", section.offset));
        table.number(section.size);
        table.text(&section.name);
    }
    table
}

/// The lowest three flags are those for writing, allocating and executing.
fn flag_letters(flags: u64) -> String {
    let letters = "WAX".chars().enumerate();
    letters
        .filter(|(bit, _)| flags & (1 << bit) != 0)
        .map(|(_, letter)| letter)
        .collect()
}

fn symbols(symbols: &[SymbolReport], look: Look) -> Table {
    let names = look.names(symbols.iter().map(|symbol| symbol.name.as_str()));
    let mut table = Table::new(&[
        right("#"),
        left("TYPE"),
        left("BINDING"),
        right("VALUE"),
        right("BYTES"),
        left("SECTION"),
        left("NAME"),
    ]);
    for (index, symbol) in symbols.iter().enumerate() {
        table.number(index);
        table.value(symbol.kind);
        table.value(symbol.binding);
        table.value(format_args!("{:#x}", symbol.value));
        table.number(symbol.size);
        table.text(symbol.section.as_deref().unwrap_or("undefined"));
        table.text(names.short(&symbol.name));
    }
    table
}

fn relocations(relocations: &[RelocationReport], look: Look) -> Table {
    let names = look.names(
        relocations
            .iter()
            .filter_map(|relocation| relocation.symbol.as_deref()),
    );
    let mut table = Table::new(&[
        left("SECTION"),
        right("OFFSET"),
        left("TYPE"),
        right("ADDEND"),
        left("SYMBOL"),
    ]);
    for relocation in relocations {
        table.text(relocation.section.as_deref().unwrap_or("?"));
        table.value(format_args!("{:#x}", relocation.offset));
        table.value(relocation.kind);
        table.number(relocation.addend);
        table.text(names.short(relocation.symbol.as_deref().unwrap_or("?")));
    }
    table
}

fn notes(notes: &[NoteReport]) -> Table {
    let mut table = Table::new(&[
        left("OWNER"),
        right("#"),
        left("TYPE"),
        left("VALUE"),
        left("MEANING"),
    ]);
    for note in notes {
        table.text(&note.owner);
        table.number(note.kind.0);
        table.value(note.kind);
        table.text(&note.value);
        table.text(&note.meaning);
    }
    table
}
