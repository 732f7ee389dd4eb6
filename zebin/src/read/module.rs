//! One zebin, as its sections and symbols.

use super::{Header, Note, Notes, Relocation, Section, Symbol, Target};
use crate::format::Role;
use crate::{Result, SpirV};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;

/// One zebin: its header, sections and symbols. It borrows from the bytes, which may have any
/// alignment.
///
/// [`Module::decode`] leads on to the kernels.
#[derive(Clone)]
#[cfg_attr(
    not(feature = "write"),
    expect(dead_code, reason = "the writer's fields")
)]
pub struct Module<'a> {
    pub(crate) header: Header,
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) symbols: Vec<Symbol<'a>>,
    pub(crate) names_index: usize,
    pub(crate) symbols_index: Option<usize>,
    pub(crate) metrics_overflow: Cow<'a, [u8]>,
    /// The file whose layout a rewrite keeps while it still fits. It is empty for a new module.
    pub(crate) source: &'a [u8],
    pub(crate) is_edited: bool,
    pub(crate) layout: RawLayout,
}

/// What a parsed file has besides its sections.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(
    not(feature = "write"),
    expect(dead_code, reason = "the writer's fields")
)]
pub(crate) struct RawLayout {
    pub section_table: u64,
    /// The end of the last thing that the headers describe.
    pub end: u64,
    pub has_segments: bool,
    pub has_undecodable_names: bool,
}

/// The value that a specialisation constant of the SPIR-V was compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    /// Its id in the SPIR-V.
    pub id: u32,
    /// The bits of its value.
    pub value: u64,
}

impl<'a> Module<'a> {
    /// Returns the ELF header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Returns every section, by index.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    /// Returns the first section with this role.
    pub fn section(&self, role: Role) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.role == role)
    }

    /// Returns the section with this name, with or without its dot, or else the one with this
    /// index.
    pub fn find_section(&self, name_or_index: &str) -> Option<&Section<'a>> {
        let exact = self
            .sections
            .iter()
            .find(|section| section.name == name_or_index);
        let dotted = || {
            self.sections
                .iter()
                .find(|section| section.name.strip_prefix('.') == Some(name_or_index))
        };
        let numbered = || self.sections.get(name_or_index.parse::<usize>().ok()?);
        exact.or_else(dotted).or_else(numbered)
    }

    /// Returns every symbol, by index.
    pub fn symbols(&self) -> &[Symbol<'a>] {
        &self.symbols
    }

    /// Returns the name of the symbol with this index. It is empty if there is no such symbol.
    pub(crate) fn symbol_name(&self, index: u32) -> &str {
        self.symbols
            .get(index as usize)
            .map_or("", |symbol| &symbol.name)
    }

    /// Returns every relocation, in the order of the file.
    pub fn relocations(&self) -> impl Iterator<Item = Relocation> {
        let tables = self
            .sections
            .iter()
            .filter(|section| section.role == Role::Relocations);
        tables.flat_map(|table| table.relocations(self.header.class))
    }

    fn data(&self, role: Role) -> Option<&[u8]> {
        self.section(role).map(|section| &*section.data)
    }

    /// Returns the text of `.ze_info`. A module without kernels has none.
    pub fn zeinfo_text(&self) -> &[u8] {
        self.data(Role::ZeInfo).unwrap_or_default()
    }

    /// Returns the notes as they are stored, with those of other owners.
    pub fn raw_notes(&self) -> Result<Vec<Note<'_>>> {
        Note::parse_all(self.data(Role::Notes).unwrap_or_default())
    }

    /// Returns the eight `IntelGT` notes.
    pub fn notes(&self) -> Result<Notes<'_>> {
        Ok(Notes::from_raw(&self.raw_notes()?))
    }

    /// Returns what the module was built for.
    pub fn target(&self) -> Target {
        Target::new(&self.header, &self.notes().unwrap_or_default())
    }

    /// Returns the embedded SPIR-V, from which the driver can compile for another device.
    pub fn spirv(&self) -> Option<Result<SpirV<'_>>> {
        self.data(Role::SpirV).map(SpirV::parse)
    }

    /// Tells whether it has SPIR-V or PISA to compile from.
    pub fn has_ir(&self) -> bool {
        let has = |role| self.data(role).is_some_and(|ir| !ir.is_empty());
        has(Role::SpirV) || has(Role::Pisa)
    }

    /// Returns the options that it was built with.
    pub fn build_options(&self) -> Option<Cow<'_, str>> {
        self.data(Role::BuildOptions).map(String::from_utf8_lossy)
    }

    /// Returns the specialisation constants that it was built with.
    pub fn spec_constants(&self) -> impl Iterator<Item = SpecConstant> {
        let (ids, _) = self
            .data(Role::SpecConstantIds)
            .unwrap_or_default()
            .as_chunks();
        let (values, _) = self
            .data(Role::SpecConstantValues)
            .unwrap_or_default()
            .as_chunks();
        ids.iter().zip(values).map(|(id, value)| SpecConstant {
            id: u32::from_le_bytes(*id),
            value: u64::from_le_bytes(*value),
        })
    }

    /// Returns the length that the headers account for. A module inside a larger file ends there.
    pub fn extent(&self) -> u64 {
        self.layout.end
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("target", &self.target().name())
            .field("sections", &self.sections.len())
            .field("symbols", &self.symbols.len())
            .finish_non_exhaustive()
    }
}
