//! Makes the sections and symbols of a manifest follow an edited zeinfo.

use super::manifest::{Manifest, SectionEntry, SymbolEntry};
use crate::Device;
use crate::format::{Binding, Role, SymbolType};
use hashbrown::HashSet;
use std::collections::BTreeSet;
use zeinfo_schema::{Version, ZeInfo};

const CODE_PREFIX: &str = ".text.";

/// Knows which code sections belong to kernels that the zeinfo no longer lists.
struct Removals<'z> {
    kernels: HashSet<&'z str>,
    listed_sections: HashSet<String>,
    /// Beside a new code section, a missing one may have been renamed. What refers to it must not
    /// be dropped then.
    may_be_renamed: bool,
}

impl<'z> Removals<'z> {
    fn new(manifest: &Manifest, zeinfo: &ZeInfo<'z>) -> Self {
        let listed_sections: HashSet<_> = manifest
            .sections
            .iter()
            .map(|section| section.name.clone())
            .collect();
        let with_symbols: HashSet<_> = manifest
            .symbols
            .iter()
            .map(|symbol| &symbol.section)
            .collect();
        let may_be_renamed = listed_sections
            .iter()
            .any(|name| name.starts_with(CODE_PREFIX) && !with_symbols.contains(name));
        Self {
            kernels: zeinfo.kernels.iter().map(|kernel| kernel.name).collect(),
            listed_sections,
            may_be_renamed,
        }
    }

    fn has(&self, section: &str) -> bool {
        let is_unlisted = section
            .strip_prefix(CODE_PREFIX)
            .is_some_and(|kernel| !self.kernels.contains(kernel));
        is_unlisted && (self.listed_sections.contains(section) || !self.may_be_renamed)
    }

    fn takes_along(&self, section: &SectionEntry, removed_symbols: &HashSet<String>) -> bool {
        match section.role() {
            Role::Relocations => self.has(section.target()),
            Role::GtPin => removed_symbols.contains(section.target()),
            Role::VisaText => section
                .name
                .strip_prefix(".visaasm.")
                .is_some_and(|kernel| removed_symbols.contains(kernel)),
            _ => self.has(&section.name),
        }
    }
}

impl Manifest {
    /// Returns the names of the kernels whose code it dropped.
    pub fn follow(&mut self, zeinfo: &ZeInfo<'_>) -> Vec<String> {
        let removals = Removals::new(self, zeinfo);
        let removed_code = self
            .sections
            .iter()
            .filter(|section| removals.has(&section.name));
        let dropped = removed_code
            .map(|section| Role::kernel_in(&section.name).into())
            .collect();
        let removed_symbols = self
            .symbols
            .extract_if(.., |symbol| removals.has(&symbol.section));
        let removed_symbols: HashSet<_> = removed_symbols
            .map(|symbol| symbol.id.unwrap_or(symbol.name))
            .collect();
        self.sections
            .retain(|section| !removals.takes_along(section, &removed_symbols));

        let is_hand_written = self.original.is_none();
        let mut added = self.missing_kernel_symbols();
        added.extend(self.imports_of(&removed_symbols));
        if !added.is_empty() || is_hand_written {
            self.symbols.extend(added);
            self.symbols
                .sort_by_key(|symbol| symbol.binding != Binding::LOCAL);
        }
        if is_hand_written {
            let device = self
                .device
                .as_deref()
                .and_then(|name| Device::find(name).ok());
            let note = self
                .notes(device)
                .version_note(zeinfo.version.unwrap_or(Version::CURRENT));
            self.notes.zeinfo_version.get_or_insert(note);
        }
        dropped
    }

    fn missing_kernel_symbols(&self) -> Vec<SymbolEntry> {
        let functions = self
            .symbols
            .iter()
            .filter(|symbol| symbol.kind == SymbolType::FUNC);
        let defined: HashSet<_> = functions.map(|symbol| &*symbol.name).collect();
        let mut missing = Vec::new();
        for section in &self.sections {
            if let Some(kernel) = section
                .name
                .strip_prefix(CODE_PREFIX)
                .filter(|kernel| !defined.contains(kernel))
            {
                missing.push(SymbolEntry {
                    name: kernel.into(),
                    kind: SymbolType::FUNC,
                    section: section.name.clone(),
                    ..SymbolEntry::default()
                });
            }
        }
        missing
    }

    /// DWARF may still point at a removed symbol. Code that does so gets an import, which a check
    /// then reports.
    fn imports_of(&self, removed_symbols: &HashSet<String>) -> Vec<SymbolEntry> {
        let used = self
            .sections
            .iter()
            .flat_map(|section| &section.relocations)
            .map(|relocation| &relocation.symbol);
        let names: BTreeSet<_> = used
            .filter(|name| removed_symbols.contains(*name))
            .collect();
        names
            .into_iter()
            .map(|name| SymbolEntry {
                name: name.clone(),
                binding: Binding::GLOBAL,
                ..SymbolEntry::default()
            })
            .collect()
    }
}
