//! Makes a module from a manifest and its files. Names become indices here.

use super::implied::ImpliedSizes;
use super::manifest::{LAYOUT_FILE, Manifest, SectionEntry, SymbolEntry};
use crate::format::{Role, SectionType, code_length};
use crate::{Class, Device, Module, Note, Notes, Relocation, Result, Section, Symbol, suggest};
use hashbrown::HashMap;
use std::borrow::Cow;

/// The contents of the files that a manifest names.
pub(super) type Payloads<'f> = HashMap<&'f str, &'f [u8]>;

/// The index of each section, or of each symbol.
struct Indices<'m> {
    what: &'static str,
    by_reference: HashMap<&'m str, u32>,
}

impl<'m> Indices<'m> {
    fn new(what: &'static str, references: impl Iterator<Item = &'m str>) -> Self {
        let mut by_reference = HashMap::from([("", 0)]);
        for (index, reference) in references.enumerate() {
            by_reference.entry(reference).or_insert(index as u32);
        }
        Self { what, by_reference }
    }

    fn of(&self, reference: &str) -> Result<u32> {
        let numbered = || reference.strip_prefix('@')?.parse().ok();
        if let Some(index) = self.by_reference.get(reference).copied().or_else(numbered) {
            return Ok(index);
        }
        let suggestion = suggest::did_you_mean(reference, self.by_reference.keys().copied());
        Err(error!(
            InvalidInput,
            "there is no {} {reference:?}{suggestion}", self.what
        ))
    }
}

struct Assembler<'m, 'f> {
    payloads: &'m Payloads<'f>,
    class: Class,
    notes: Notes<'m>,
    sections: Indices<'m>,
    symbols: Indices<'m>,
    names_index: usize,
    symbols_index: usize,
}

impl Manifest {
    /// `layout` is the original file without its payloads. It is empty if there is none.
    pub fn assemble<'f>(mut self, payloads: &Payloads<'f>, layout: &'f [u8]) -> Result<Module<'f>> {
        let device = self.device.as_deref().map(Device::find).transpose()?;
        let header = self.header(device)?;
        self.add_implied_entries(device);
        let Some(names_index) = self.generated_section(Role::Names) else {
            return Err(error!(
                InvalidInput,
                "the string table is made when the folder is packed, and takes no file"
            ));
        };
        let assembler = Assembler {
            payloads,
            class: header.class,
            notes: self.notes(device),
            sections: Indices::new("section", self.sections.iter().map(SectionEntry::reference)),
            symbols: Indices::new("symbol", self.symbols.iter().map(SymbolEntry::reference)),
            names_index,
            symbols_index: self.generated_section(Role::Symbols).unwrap_or(0),
        };

        let mut sections = Vec::with_capacity(self.sections.len());
        for entry in &self.sections {
            sections.push(
                assembler
                    .section(entry)
                    .map_err(|error| error.at(format_args!("section {}", entry.name)))?,
            );
        }
        let sizes = ImpliedSizes::new(&sections);
        let mut symbols = Vec::with_capacity(self.symbols.len());
        for entry in &self.symbols {
            symbols.push(
                assembler
                    .symbol(entry, &sizes)
                    .map_err(|error| error.at(format_args!("symbol {}", entry.name)))?,
            );
        }

        let mut module = Module::assemble(header, sections, symbols, names_index);
        let overflow = self
            .sections
            .iter()
            .rev()
            .find_map(|entry| assembler.contents(&entry.overflow_file));
        module.metrics_overflow = overflow.unwrap_or_default().into();
        if !layout.is_empty() {
            module.source = layout;
            module.layout = Module::parse_elf(layout)
                .map_err(|error| error.at(LAYOUT_FILE))?
                .layout;
        }
        Ok(module)
    }

    fn generated_section(&self, role: Role) -> Option<usize> {
        self.sections
            .iter()
            .rposition(|entry| entry.role() == role && entry.file.is_none())
    }
}

impl<'f> Assembler<'_, 'f> {
    fn contents(&self, file: &Option<String>) -> Option<&'f [u8]> {
        self.payloads.get(file.as_deref()?).copied()
    }

    fn section(&self, entry: &SectionEntry) -> Result<Section<'f>> {
        let usual = Section::new(
            entry.name.clone(),
            self.contents(&entry.file).unwrap_or_default(),
        );
        let kind = entry.kind.unwrap_or(usual.kind);
        let mut section = usual.with_kind(kind);
        section.flags = entry.flags.unwrap_or(section.flags);
        section.address = entry.address;
        section.align = entry.align;
        section.entry_size = entry.entry_size.unwrap_or(self.class.entry_size(kind));
        section.info = match (section.role, &entry.info) {
            (Role::Symbols, _) => 0,
            (Role::Relocations, _) => self.sections.of(entry.target())?,
            (Role::GtPin, Some(symbol)) => self.symbols.of(symbol)?,
            (_, info) => self.sections.of(info.as_deref().unwrap_or_default())?,
        };
        section.link = match (&entry.link, section.role) {
            (Some(link), _) => self.sections.of(link)?,
            (None, Role::Symbols) => self.names_index as u32,
            (None, Role::Relocations) => self.symbols_index as u32,
            (None, _) => 0,
        };
        self.fill(&mut section, entry)?;
        Ok(section)
    }

    fn fill(&self, section: &mut Section<'f>, entry: &SectionEntry) -> Result<()> {
        let is_zero_filled = section.kind == SectionType::NOBITS;
        let lists_relocations = section.role == Role::Relocations && entry.file.is_none();
        if entry.size != 0 && !is_zero_filled {
            return Err(error!(
                InvalidInput,
                "only a .bss section has a size; others have a file"
            ));
        }
        if entry.file.is_some() && is_zero_filled {
            return Err(error!(
                InvalidInput,
                "a .bss section has a size, not a file"
            ));
        }
        if !entry.relocations.is_empty() && !lists_relocations {
            return Err(error!(
                InvalidInput,
                "relocations go in a section named .rel{}", entry.name
            ));
        }
        match section.role {
            Role::Relocations if lists_relocations => {
                section.set_relocations(self.class, &self.relocations(entry, section.kind)?)
            }
            Role::Notes => section.data = with_notes(self.contents(&entry.file), &self.notes),
            Role::Code if !entry.unpadded && !section.data.is_empty() => {
                section.pad_code(code_length(&section.data))
            }
            _ => section.zero_fill = entry.size,
        }
        Ok(())
    }

    fn relocations(&self, table: &SectionEntry, kind: SectionType) -> Result<Vec<Relocation>> {
        let mut relocations = Vec::with_capacity(table.relocations.len());
        for entry in &table.relocations {
            if entry.symbol.is_empty() {
                return Err(error!(
                    InvalidInput,
                    "the relocation at offset {} needs a `symbol`", entry.offset
                ));
            }
            if entry.addend != 0 && kind == SectionType::REL {
                return Err(error!(
                    InvalidInput,
                    "an addend needs a section named .rela{}",
                    table.target()
                ));
            }
            let symbol = self.symbols.of(&entry.symbol)?;
            relocations.push(Relocation {
                offset: entry.offset,
                kind: entry.kind,
                symbol,
                addend: entry.addend,
                ..Relocation::default()
            });
        }
        Ok(relocations)
    }

    fn symbol(&self, entry: &SymbolEntry, sizes: &ImpliedSizes<'_>) -> Result<Symbol<'f>> {
        let mut symbol = Symbol::new(entry.name.clone(), entry.kind, entry.binding);
        symbol.other = entry.other;
        symbol.section = self.sections.of(&entry.section)? as u16;
        symbol.value = entry.value;
        symbol.size = entry.size.unwrap_or_else(|| sizes.of(&symbol));
        Ok(symbol)
    }
}

/// A note section in an unusual form stays as it is until the manifest's notes differ from it.
fn with_notes<'f>(stored: Option<&'f [u8]>, wanted: &Notes<'_>) -> Cow<'f, [u8]> {
    let old = Note::parse_all(stored.unwrap_or_default()).unwrap_or_default();
    if let Some(stored) = stored.filter(|_| Notes::from_raw(&old) == *wanted) {
        return stored.into();
    }
    let mut section = wanted.encode();
    for foreign in old
        .iter()
        .filter(|note| !note.is_intel() || note.kind.name().is_none())
    {
        foreign.append_to(&mut section);
    }
    section.into()
}
