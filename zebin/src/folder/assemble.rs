//! From a manifest and its files to a module. Names become indices here.

use super::describe::{implied_sizes, implied_target};
use super::manifest::*;
use super::yaml;
use crate::format::{Binding, Role, SectionType, SymbolType, code_length};
use crate::{Class, Device, Header, Module, Note, Notes, Relocation, Result, Section, Symbol, TargetMetadata};
use hashbrown::{HashMap, HashSet};
use zeinfo_schema::{Version, ZeInfo};

/// The contents of the files that a manifest names.
pub(super) type Files<'f> = HashMap<&'f str, &'f [u8]>;

/// The index of each section, or of each symbol.
struct Indices<'m> {
    what: &'static str,
    by_reference: HashMap<&'m str, u32>,
}

impl<'m> Indices<'m> {
    fn new(what: &'static str, entries: impl Iterator<Item = (&'m str, &'m Option<String>)>) -> Self {
        let mut by_reference = HashMap::from([("", 0)]);
        for ((name, id), index) in entries.zip(0..) {
            by_reference.entry(id.as_deref().unwrap_or(name)).or_insert(index);
        }
        Self { what, by_reference }
    }

    fn of(&self, reference: &str) -> Result<u32> {
        let index = self.by_reference.get(reference).copied().or_else(|| reference.strip_prefix('@')?.parse().ok());
        index.ok_or_else(|| {
            error!(
                InvalidInput,
                "there is no {} {reference:?}{}",
                self.what,
                yaml::suggestion(reference, self.by_reference.keys().copied())
            )
        })
    }
}

impl SectionEntry {
    fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn role(&self) -> Role {
        Role::of(self.kind.unwrap_or(Role::implied_by(&self.name).0), &self.name)
    }

    fn target(&self) -> &str {
        self.info.as_deref().unwrap_or(implied_target(&self.name))
    }
}

impl Manifest {
    fn has(&self, role: Role) -> bool {
        self.sections.iter().any(|section| section.role() == role)
    }

    /// Adds what a hand-written manifest leaves out, and returns the name of the zeinfo file if there is one.
    pub fn complete(&mut self, has_zeinfo_file: bool) -> Option<String> {
        if has_zeinfo_file && !self.has(Role::ZeInfo) && self.original.is_none() {
            self.sections.push(SectionEntry::named(Role::ZeInfo.section_name()));
        }
        let zeinfo = self.sections.iter_mut().find(|section| section.role() == Role::ZeInfo)?;
        Some(zeinfo.file.get_or_insert_with(|| ZEINFO_FILE.into()).clone())
    }

    /// Makes the rest follow an edited zeinfo. Returns the kernels whose code it dropped.
    pub fn follow(&mut self, zeinfo: &ZeInfo<'_>) -> Vec<String> {
        let kernels: HashSet<_> = zeinfo.kernels.iter().map(|kernel| kernel.name).collect();
        let listed: HashSet<_> = self.sections.iter().map(|section| section.name.clone()).collect();
        let homes: HashSet<_> = self.symbols.iter().map(|symbol| symbol.section.clone()).collect();
        // Beside a new code section, a missing one may have been renamed. What refers to it must not be dropped then.
        let may_be_renamed = listed.iter().any(|name| name.starts_with(".text.") && !homes.contains(name));
        let is_gone = |section: &str| {
            section.strip_prefix(".text.").is_some_and(|kernel| !kernels.contains(kernel))
                && (listed.contains(section) || !may_be_renamed)
        };
        let dropped =
            self.sections.iter().filter(|it| is_gone(&it.name)).map(|it| Role::kernel_in(&it.name).into()).collect();
        let gone: HashSet<_> =
            self.symbols.extract_if(.., |it| is_gone(&it.section)).map(|it| it.id.unwrap_or(it.name)).collect();
        self.sections.retain(|section| match section.role() {
            Role::Relocations => !is_gone(section.target()),
            Role::GtPin => !gone.contains(section.target()),
            Role::VisaText => !section.name.strip_prefix(".visaasm.").is_some_and(|kernel| gone.contains(kernel)),
            _ => !is_gone(&section.name),
        });
        // DWARF may still point at them; code that does gets an import, which `check` reports.
        let mut still_used: Vec<_> = self
            .sections
            .iter()
            .flat_map(|it| &it.relocations)
            .map(|it| &it.symbol)
            .filter(|it| gone.contains(*it))
            .collect();
        still_used.sort();
        still_used.dedup();
        let imports: Vec<_> = still_used
            .into_iter()
            .map(|name| SymbolEntry { name: name.clone(), binding: Binding::GLOBAL, ..Default::default() })
            .collect();

        let has_symbol: HashSet<_> =
            self.symbols.iter().filter(|it| it.kind == SymbolType::FUNC).map(|it| &*it.name).collect();
        let code = self.sections.iter().filter_map(|section| Some((section.name.strip_prefix(".text.")?, section)));
        let symbol = |(kernel, section): (&str, &SectionEntry)| SymbolEntry {
            name: kernel.into(),
            kind: SymbolType::FUNC,
            section: section.name.clone(),
            ..Default::default()
        };
        let added: Vec<_> = code.filter(|(kernel, _)| !has_symbol.contains(kernel)).map(symbol).collect();
        drop(has_symbol);
        if !added.is_empty() || !imports.is_empty() || self.original.is_none() {
            self.symbols.extend(added.into_iter().chain(imports));
            self.symbols.sort_by_key(|symbol| symbol.binding != Binding::LOCAL);
        }
        if self.original.is_none() {
            let device = self.device.as_deref().and_then(|name| Device::find(name).ok());
            let note = self.notes(device).version_note(zeinfo.version.unwrap_or(Version::CURRENT));
            self.notes.zeinfo_version.get_or_insert(note);
        }
        dropped
    }

    /// In an unpacked manifest, only the notes that name the device are implied.
    fn notes(&self, device: Option<Device>) -> Notes<'_> {
        let mut implied = device.map(Notes::for_device).unwrap_or_default();
        if self.original.is_some() {
            (implied.target_metadata, implied.iab_version) = (None, None);
        }
        let given = &self.notes;
        Notes {
            product_family: given.product_family.unwrap_or(implied.product_family),
            gfx_core: given.gfx_core.unwrap_or(implied.gfx_core),
            target_metadata: given.target_metadata.map_or(implied.target_metadata, |word| word.map(TargetMetadata)),
            zeinfo_version: given.zeinfo_version.as_ref().and_then(Option::as_deref),
            visa_abi_version: given.visa_abi_version,
            ip_version: implied.ip_version,
            access_detection_version: given.access_detection_version,
            iab_version: given.iab_version.unwrap_or(implied.iab_version),
        }
    }

    fn header(&self, device: Option<Device>) -> Result<Header> {
        let (implied, given) = (device.map(Header::for_device).unwrap_or_default(), &self.elf);
        let class =
            [Class::Elf64, Class::Elf32].into_iter().find(|class| given.bits.is_none_or(|bits| bits == class.bits()));
        Ok(Header {
            class: class.ok_or_else(|| error!(InvalidInput, "elf.bits must be 32 or 64"))?,
            os_abi: given.os_abi,
            abi_version: given.abi_version.unwrap_or(implied.abi_version),
            file_type: given.file_type.unwrap_or(implied.file_type),
            machine: given.machine.unwrap_or(implied.machine),
            flags: given.flags,
            entry: given.entry,
        })
    }

    /// Adds the entries with index 0, and the tables that the contents call for.
    fn add_implied_entries(&mut self, has_notes: bool) {
        if !self.symbols.is_empty() && self.symbols[0].id.as_deref() != Some(FIRST) {
            self.symbols.insert(0, SymbolEntry::default());
        }
        if self.sections.first().is_none_or(|first| first.id.as_deref() != Some(FIRST)) {
            self.sections.insert(0, SectionEntry::default());
        }
        for (role, is_needed) in
            [(Role::Symbols, !self.symbols.is_empty()), (Role::Notes, has_notes), (Role::Names, true)]
        {
            if is_needed && !self.has(role) {
                self.sections.push(SectionEntry::named(role.section_name()));
            }
        }
    }

    /// `layout` is the original file without its payloads, or empty.
    pub fn assemble<'f>(mut self, files: &Files<'f>, layout: &'f [u8]) -> Result<Module<'f>> {
        let device = self.device.as_deref().map(Device::find).transpose()?;
        let header = self.header(device)?;
        self.add_implied_entries(self.notes(device) != Notes::default());
        let section_indices = Indices::new("section", self.sections.iter().map(|it| (&*it.name, &it.id)));
        let symbol_indices = Indices::new("symbol", self.symbols.iter().map(|it| (&*it.name, &it.id)));
        let generated = |role| self.sections.iter().rposition(|it| it.role() == role && it.file.is_none());
        let names_index = generated(Role::Names)
            .ok_or_else(|| error!(InvalidInput, "the string table is made by pack, and takes no file"))?;
        let symbols_index = generated(Role::Symbols).unwrap_or(0);
        let contents = |file: &Option<String>| file.as_deref().and_then(|file| files.get(file).copied());

        let section = |entry: &SectionEntry| {
            let plain = Section::new(entry.name.clone(), contents(&entry.file).unwrap_or_default());
            let kind = entry.kind.unwrap_or(plain.kind);
            let mut section = Section {
                flags: entry.flags.unwrap_or(plain.flags),
                address: entry.address,
                align: entry.align,
                ..plain
            }
            .with_kind(kind);
            section.entry_size = entry.entry_size.unwrap_or(header.class.entry_size(kind));
            let implied_link;
            (implied_link, section.info) = match (section.role, &entry.info) {
                (Role::Symbols, _) => (names_index, 0),
                (Role::Relocations, _) => (symbols_index, section_indices.of(entry.target())?),
                (Role::GtPin, Some(symbol)) => (0, symbol_indices.of(symbol)?),
                (_, info) => (0, section_indices.of(info.as_deref().unwrap_or_default())?),
            };
            section.link = entry.link.as_ref().map_or(Ok(implied_link as u32), |link| section_indices.of(link))?;
            match section.role {
                _ if entry.size != 0 && kind != SectionType::NOBITS => {
                    return Err(error!(InvalidInput, "only a .bss section has a size; others have a file"));
                }
                _ if entry.file.is_some() && kind == SectionType::NOBITS => {
                    return Err(error!(InvalidInput, "a .bss section has a size, not a file"));
                }
                Role::Relocations if entry.file.is_none() => {
                    section.set_relocations(header.class, relocations(entry, kind, &symbol_indices)?)
                }
                _ if !entry.relocations.is_empty() => {
                    return Err(error!(InvalidInput, "relocations go in a section named .rel{}", entry.name));
                }
                Role::Notes => section.data = with_notes(contents(&entry.file), &self.notes(device)),
                Role::Code if !entry.unpadded && !section.data.is_empty() => {
                    section.pad_code(code_length(&section.data))
                }
                _ => section.zero_fill = entry.size,
            }
            Ok(section)
        };
        let sections = self.sections.iter().map(|entry| {
            section(entry).map_err(|error: crate::Error| error.at(format_args!("section {}", entry.name)))
        });
        let sections = sections.collect::<Result<Vec<_>>>()?;

        let implied_size = implied_sizes(&sections);
        let symbol = move |entry: &SymbolEntry| {
            let home =
                section_indices.of(&entry.section).map_err(|error| error.at(format_args!("symbol {}", entry.name)))?;
            let symbol = Symbol {
                other: entry.other,
                ..Symbol::new(entry.name.clone(), entry.kind, entry.binding, home as usize, (entry.value, 0))
            };
            Ok(Symbol { size: entry.size.unwrap_or_else(|| implied_size(&symbol)), ..symbol })
        };
        let symbols = self.symbols.iter().map(symbol).collect::<Result<_>>()?;
        let mut module = Module::assemble(header, sections, symbols, names_index);
        module.metrics_overflow =
            self.sections.iter().rev().find_map(|it| contents(&it.overflow_file)).unwrap_or_default().into();
        if !layout.is_empty() {
            (module.source, module.layout) =
                (layout, Module::parse_elf(layout).map_err(|error| error.at(LAYOUT_FILE))?.layout);
        }
        Ok(module)
    }
}

fn relocations(table: &SectionEntry, kind: SectionType, symbols: &Indices<'_>) -> Result<Vec<Relocation>> {
    let relocation = |&RelocationEntry { offset, kind: r_type, ref symbol, addend }: &RelocationEntry| {
        if symbol.is_empty() {
            return Err(error!(InvalidInput, "the relocation at offset {offset} needs a `symbol`"));
        } else if addend != 0 && kind == SectionType::REL {
            return Err(error!(InvalidInput, "an addend needs a section named .rela{}", table.target()));
        }
        Ok(Relocation { offset, kind: r_type, symbol: symbols.of(symbol)?, addend })
    };
    table.relocations.iter().map(relocation).collect()
}

/// A note section in an unusual form stays as it is until the manifest's notes differ from it.
fn with_notes<'f>(stored: Option<&'f [u8]>, wanted: &Notes<'_>) -> std::borrow::Cow<'f, [u8]> {
    let old = Note::parse_all(stored.unwrap_or_default()).unwrap_or_default();
    if let Some(stored) = stored.filter(|_| Notes::from_raw(&old) == *wanted) {
        return stored.into();
    }
    let mut section = wanted.encode();
    old.iter()
        .filter(|note| !note.is_intel() || note.kind.name().is_none())
        .for_each(|note| note.append_to(&mut section));
    section.into()
}
