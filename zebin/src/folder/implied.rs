//! The values that hold where a manifest says nothing.

use super::manifest::{FIRST, Manifest, SectionEntry, SymbolEntry};
use crate::format::{Role, SymbolType, code_length};
use crate::{Class, Device, Header, Notes, Result, Section, Symbol, Target, TargetMetadata};

/// Knows the size of a symbol that has none in the manifest. For a kernel's symbol, that is the
/// length of its code.
pub(super) struct ImpliedSizes<'s> {
    sections: &'s [Section<'s>],
    code_lengths: Vec<usize>,
}

impl<'s> ImpliedSizes<'s> {
    pub fn new(sections: &'s [Section<'s>]) -> Self {
        let length = |section: &Section<'_>| {
            if section.role == Role::Code {
                code_length(&section.data)
            } else {
                0
            }
        };
        Self {
            sections,
            code_lengths: sections.iter().map(length).collect(),
        }
    }

    pub fn of(&self, symbol: &Symbol<'_>) -> u64 {
        let index = usize::from(symbol.section);
        let kernel = self.sections.get(index).and_then(Section::kernel);
        if symbol.kind == SymbolType::FUNC && kernel == Some(&symbol.name) {
            self.code_lengths[index] as u64
        } else {
            0
        }
    }
}

impl Manifest {
    /// In an unpacked manifest, only the notes that name the device are implied.
    pub fn notes(&self, device: Option<Device>) -> Notes<'_> {
        let mut implied = device.map(Notes::for_device).unwrap_or_default();
        if self.original.is_some() {
            implied.target_metadata = None;
            implied.iab_version = None;
        }
        let given = &self.notes;
        Notes {
            product_family: given.product_family.unwrap_or(implied.product_family),
            gfx_core: given.gfx_core.unwrap_or(implied.gfx_core),
            target_metadata: given
                .target_metadata
                .map_or(implied.target_metadata, |word| word.map(TargetMetadata)),
            zeinfo_version: given.zeinfo_version.as_ref().and_then(Option::as_deref),
            visa_abi_version: given.visa_abi_version,
            ip_version: implied.ip_version,
            access_detection_version: given.access_detection_version,
            iab_version: given.iab_version.unwrap_or(implied.iab_version),
        }
    }

    /// Returns the instruction set of the device, or of the family or core that the notes name.
    pub fn platform(&self) -> Result<xe_isa::Platform> {
        let device = self.device.as_deref().map(Device::find).transpose()?;
        let target = Target::new(&self.header(device)?, &self.notes(device));
        let unknown = || error!(InvalidInput, "assembly text needs a `device` that is known");
        target.platform().ok_or_else(unknown)
    }

    pub fn header(&self, device: Option<Device>) -> Result<Header> {
        let implied = device.map(Header::for_device).unwrap_or_default();
        let given = &self.elf;
        let class = match given.bits {
            None | Some(64) => Class::Elf64,
            Some(32) => Class::Elf32,
            Some(_) => return Err(error!(InvalidInput, "elf.bits must be 32 or 64")),
        };
        Ok(Header {
            class,
            os_abi: given.os_abi,
            abi_version: given.abi_version.unwrap_or(implied.abi_version),
            file_type: given.file_type.unwrap_or(implied.file_type),
            machine: given.machine.unwrap_or(implied.machine),
            flags: given.flags,
            entry: given.entry,
        })
    }

    /// Adds the entries with index 0, and the tables that the contents call for.
    pub fn add_implied_entries(&mut self, device: Option<Device>) {
        if self
            .symbols
            .first()
            .is_some_and(|first| first.id.as_deref() != Some(FIRST))
        {
            self.symbols.insert(0, SymbolEntry::default());
        }
        if self
            .sections
            .first()
            .is_none_or(|first| first.id.as_deref() != Some(FIRST))
        {
            self.sections.insert(0, SectionEntry::default());
        }
        if !self.symbols.is_empty() {
            self.add_section_once(Role::Symbols);
        }
        if self.notes(device) != Notes::default() {
            self.add_section_once(Role::Notes);
        }
        self.add_section_once(Role::Names);
    }

    pub fn add_section_once(&mut self, role: Role) {
        if !self.has(role) {
            self.sections.push(SectionEntry::named(role.section_name()));
        }
    }
}
