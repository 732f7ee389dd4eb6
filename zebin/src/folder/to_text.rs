//! Writes code sections as assembly text, in which symbols are labels and relocations operands.

use super::describe::{Description, PayloadFile};
use super::manifest::{RelocationEntry, SectionEntry, SymbolEntry};
use crate::debug::{DebugInfo, LineTable};
use crate::format::{Role, SectionType, code_length};
use crate::model::START_KEYS;
use crate::{Module, Result};
use hashbrown::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use xe_isa::text::{self, Printer, Reference, Symbols};
use xe_isa::{Platform, slots};

/// The entries of the manifest that belong to one code section, by their indices.
#[derive(Default)]
struct Belongings {
    tables: Vec<usize>,
    symbols: Vec<usize>,
}

/// All that the text of one section says beside its instructions.
#[derive(Default)]
struct Notes<'n> {
    /// The lines that stand before the instruction at each offset.
    lines: BTreeMap<usize, String>,
    references: HashMap<usize, RelocationEntry>,
    /// The offsets that the DWARF names.
    origins: BTreeSet<u64>,
    source: Option<LineTable<'n>>,
}

impl Symbols for Notes<'_> {
    fn reference(&self, offset: usize) -> Option<Reference<'_>> {
        let relocation = self.references.get(&offset)?;
        Some(Reference {
            kind: relocation.kind.name()?.into(),
            symbol: relocation.symbol.as_str().into(),
            addend: relocation.addend,
        })
    }
}

/// Replaces the code files of a description. Returns a warning for each that has to stay binary.
pub(super) fn convert(
    description: &mut Description<'_>,
    module: &Module<'_>,
) -> Result<Vec<String>> {
    let decoded = module.decode()?;
    let platform = decoded.platform()?;
    let debug_info = DebugInfo::new(module);
    let mut belongings = belongings(description);
    // The manifest leaves out the null section.
    let skipped = module.sections().len() - description.manifest.sections.len();
    let mut warnings = Vec::new();
    for (index, section) in module.sections().iter().enumerate().skip(skipped) {
        let Some(kernel) = section.kernel() else {
            continue;
        };
        let entry = &description.manifest.sections[index - skipped];
        let mut converter = Converter {
            platform,
            data: &section.data,
            entry: index - skipped,
            belongings: belongings.remove(entry.reference()).unwrap_or_default(),
            notes: Notes::default(),
        };
        converter.notes.origins = debug_info.named_offsets(index).unwrap_or_default();
        converter.notes.source = debug_info.line_table(index).unwrap_or_default();
        let environment = decoded
            .entry_of_section(index)
            .map(|found| &found.info().execution_env);
        let starts = START_KEYS
            .each_ref()
            .map(|key| environment.map_or(0, key.get));
        if let Err(reason) = converter.convert(description, kernel, starts) {
            warnings.push(format!("the code of {kernel} stays binary: {reason}"));
        }
    }
    Ok(warnings)
}

fn belongings(description: &Description<'_>) -> HashMap<String, Belongings> {
    let manifest = &description.manifest;
    let mut by_section: HashMap<String, Belongings> = HashMap::new();
    for (index, section) in manifest.sections.iter().enumerate() {
        if section.role() == Role::Relocations {
            by_section
                .entry_ref(section.target())
                .or_default()
                .tables
                .push(index);
        }
    }
    for (index, symbol) in manifest.symbols.iter().enumerate() {
        by_section
            .entry_ref(&symbol.section)
            .or_default()
            .symbols
            .push(index);
    }
    by_section
}

struct Converter<'c> {
    platform: Platform,
    data: &'c [u8],
    entry: usize,
    belongings: Belongings,
    notes: Notes<'c>,
}

type Attempt<T> = std::result::Result<T, &'static str>;

impl Converter<'_> {
    /// Changes the description only if all of the section can be said in text.
    fn convert(
        &mut self,
        description: &mut Description<'_>,
        kernel: &str,
        starts: [i32; START_KEYS.len()],
    ) -> Attempt<()> {
        let manifest = &description.manifest;
        let mut symbols = Vec::new();
        let mut taken: HashSet<_> = START_KEYS.iter().map(|key| key.name.to_string()).collect();
        for index in self.belongings.symbols.clone() {
            symbols.push(self.labelled(manifest.symbols[index].clone(), kernel, &mut taken)?);
        }
        for (key, start) in START_KEYS
            .iter()
            .zip(starts)
            .filter(|(_, start)| *start != 0)
        {
            let start = i64::from(start).cast_unsigned();
            if start.is_multiple_of(key.alignment) && key.alignment > xe_isa::COMPACT_BYTES as u64 {
                let line = format!("        .align {}\n", key.alignment);
                self.notes
                    .lines
                    .entry(start as usize)
                    .or_default()
                    .insert_str(0, &line);
            }
            self.label(start, key.name)?;
        }
        let mut tables = Vec::new();
        for &index in &self.belongings.tables {
            tables.push(manifest.sections[index].clone());
        }
        self.take_relocations(&mut tables)?;
        let text = self.print()?;

        let manifest = &mut description.manifest;
        for (&index, symbol) in self.belongings.symbols.iter().zip(symbols) {
            manifest.symbols[index] = symbol;
        }
        for (&index, table) in self.belongings.tables.iter().zip(tables) {
            manifest.sections[index] = table;
        }
        description.replace_code(self.entry, kernel, text);
        Ok(())
    }

    fn label(&mut self, offset: u64, name: &str) -> Attempt<()> {
        let offset = usize::try_from(offset).map_err(|_| "a symbol lies outside it")?;
        let lines = self.notes.lines.entry(offset).or_default();
        let _ = writeln!(lines, "{}:", text::quote(name));
        Ok(())
    }

    fn labelled(
        &mut self,
        mut symbol: SymbolEntry,
        kernel: &str,
        taken: &mut HashSet<String>,
    ) -> Attempt<SymbolEntry> {
        let is_kernel = symbol.name == kernel && symbol.value == 0;
        let stem = if is_kernel { "kernel" } else { &symbol.name };
        if let Some(size) = symbol.size.filter(|&size| size != 0) {
            let name = unused_label(&format!("end_of_{stem}"), taken);
            self.label(symbol.value.saturating_add(size), &name)?;
            symbol.end = Some(name);
            symbol.size = None;
        }
        if !is_kernel {
            let name = unused_label(&symbol.name, taken);
            self.label(symbol.value, &name)?;
            symbol.label = Some(name);
            symbol.value = 0;
        }
        Ok(symbol)
    }

    /// Empties the tables, which keep no more than an order that is not that of the offsets.
    fn take_relocations(&mut self, tables: &mut [SectionEntry]) -> Attempt<()> {
        const UNUSUAL: &str = "its relocations are not in the usual tables";
        let kinds: Vec<_> = tables.iter().map(SectionEntry::section_type).collect();
        let has_plain_table = kinds.contains(&SectionType::REL);
        if kinds.len() > 2 || kinds.len() == 2 && kinds[0] == kinds[1] {
            return Err(UNUSUAL);
        }
        for (table, kind) in tables.iter_mut().zip(kinds) {
            if table.file.is_some() {
                return Err(UNUSUAL);
            }
            let mut offsets: Vec<_> = table.relocations.iter().map(|found| found.offset).collect();
            if !offsets.is_sorted() {
                let unsorted = offsets.clone();
                offsets.sort_unstable();
                let rank =
                    |offset: &u64| offsets.partition_point(|other| other < offset).to_string();
                table.order = Some(unsorted.iter().map(rank).collect::<Vec<_>>().join(" "));
            }
            for relocation in table.relocations.drain(..) {
                let is_misplaced =
                    kind == SectionType::RELA && has_plain_table && relocation.addend == 0;
                let offset = relocation.offset as usize;
                if is_misplaced || self.notes.references.insert(offset, relocation).is_some() {
                    return Err(UNUSUAL);
                }
            }
        }
        Ok(())
    }

    fn print(&mut self) -> Attempt<String> {
        let length = code_length(self.data);
        let code = &self.data[..length];
        let mut printer = Printer::new(self.platform, code);
        let mut out = String::with_capacity(8 * length);
        let mut references = 0;
        let mut place = None;
        for slot in slots(self.platform, code) {
            self.write_marks(slot.offset, &printer, &mut place, &mut out);
            let line = printer.print(&slot, &slot.decode(), &self.notes);
            let spans = line.spans();
            references += spans
                .filter(|span| span.kind == text::SpanKind::Reference)
                .count();
            out.push_str(line.text());
            out.push('\n');
        }
        self.notes.source = None;
        self.write_marks(length, &printer, &mut place, &mut out);
        if references != self.notes.references.len() {
            return Err("a relocation is not at the start of an immediate");
        }
        if !self.notes.lines.is_empty() {
            return Err("a symbol or an entry point is not at the start of an instruction");
        }
        write_padding(length, self.data.len(), &mut out);
        Ok(out)
    }

    fn write_marks(
        &mut self,
        offset: usize,
        printer: &Printer,
        last_place: &mut Option<String>,
        out: &mut String,
    ) {
        if let Some(lines) = self.notes.lines.remove(&offset) {
            out.push_str(&lines);
        }
        if printer.has_label(offset) {
            let _ = writeln!(out, "L{offset}:");
        }
        let mut is_named = false;
        while self
            .notes
            .origins
            .first()
            .is_some_and(|&first| first <= offset as u64)
        {
            self.notes.origins.pop_first();
            is_named = true;
        }
        if !is_named {
            return;
        }
        let _ = write!(out, "        .was {offset:#x}");
        let positions = self
            .notes
            .source
            .as_ref()
            .and_then(|table| table.at(offset as u64).ok());
        let place = positions.and_then(|positions| Some(positions.first()?.place()));
        if let Some(shown) = place.as_ref().filter(|_| place != *last_place) {
            let _ = write!(out, " // {}", shown.escape_debug());
        }
        *last_place = place;
        out.push('\n');
    }
}

fn write_padding(code_bytes: usize, section_bytes: usize, out: &mut String) {
    if section_bytes == text::padded_size(code_bytes) {
        return out.push_str("        .pad\n");
    }
    let mut zeros = section_bytes - code_bytes;
    while zeros > 0 {
        let count = zeros.min(u16::MAX.into());
        let _ = writeln!(out, "        .zero {count}");
        zeros -= count;
    }
}

/// Returns a name that no other label has, and that does not look like a branch's.
fn unused_label(wanted: &str, taken: &mut HashSet<String>) -> String {
    let digits = wanted.strip_prefix('L');
    let is_reserved = digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let mut name = String::from(wanted);
    if is_reserved || taken.contains(&name) {
        name = format!("{wanted}_{}", taken.len());
    }
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

impl Description<'_> {
    fn replace_code(&mut self, entry: usize, kernel: &str, text: String) {
        let name = self.file_names.make(kernel, ".asm");
        let old = self.manifest.sections[entry].file.replace(name.clone());
        let first = self.files.partition_point(|file| file.entry < entry);
        let mut later = self.files[first..].iter_mut();
        if let Some(file) = later.find(|file| Some(&file.name) == old.as_ref()) {
            *file = PayloadFile {
                name,
                bytes: text.into_bytes().into(),
                entry,
            };
        }
    }
}
