use super::elf::{self, RawLayout};
use super::{Header, Note, Notes, Relocation, Section, SpirV, Symbol, Target};
use crate::Result;
use crate::format::{Format, Role};
use alloc::{borrow::Cow, string::String, vec::Vec};

/// One zebin: its header, sections and symbols, borrowing from the bytes at any alignment.
///
/// [`Module::decode`] leads on to the kernels.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "write"), expect(dead_code, reason = "the writer's fields"))]
pub struct Module<'a> {
    pub(crate) header: Header,
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) symbols: Vec<Symbol<'a>>,
    pub(crate) names_index: usize,
    pub(crate) symbols_index: Option<usize>,
    pub(crate) metrics_overflow: Cow<'a, [u8]>,
    /// The file whose layout a rewrite keeps while it still fits. Empty for a new module.
    pub(crate) source: &'a [u8],
    pub(crate) is_edited: bool,
    pub(crate) layout: RawLayout,
}

impl<'a> Module<'a> {
    /// Reads the headers and the symbols. Any other format is refused by name.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        match Format::of(bytes) {
            Format::Zebin => Self::parse_elf(bytes),
            other => Err(other.refusal()),
        }
    }

    /// Reads any little-endian ELF file.
    pub(crate) fn parse_elf(bytes: &'a [u8]) -> Result<Self> {
        elf::parse(bytes)
    }

    /// The ELF header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Every section, by index.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    /// The first section with this role.
    pub fn section(&self, role: Role) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.role == role)
    }

    /// Every symbol, by index.
    pub fn symbols(&self) -> &[Symbol<'a>] {
        &self.symbols
    }

    /// Every relocation, with the index of the section that it applies to.
    pub fn relocations(&self) -> impl Iterator<Item = (usize, Relocation)> {
        let tables = self.sections.iter().filter(|section| section.role == Role::Relocations);
        tables.flat_map(|table| table.relocations(self.header.class).map(|entry| (table.info as usize, entry)))
    }

    fn data(&self, role: Role) -> Option<&[u8]> {
        self.section(role).map(|section| &*section.data)
    }

    /// The text of `.ze_info`. A module without kernels has none.
    pub fn zeinfo_text(&self) -> &[u8] {
        self.data(Role::ZeInfo).unwrap_or_default()
    }

    /// The notes as stored, those of other owners included.
    pub fn raw_notes(&self) -> Result<Vec<Note<'_>>> {
        Note::parse_all(self.data(Role::Notes).unwrap_or_default())
    }

    /// The eight `IntelGT` notes.
    pub fn notes(&self) -> Result<Notes<'_>> {
        Ok(Notes::from_raw(&self.raw_notes()?))
    }

    /// What the module was built for.
    pub fn target(&self) -> Target {
        Target::new(&self.header, &self.notes().unwrap_or_default())
    }

    /// The embedded SPIR-V, from which the driver can recompile for another device.
    pub fn spirv(&self) -> Option<Result<SpirV<'_>>> {
        self.data(Role::SpirV).map(SpirV::parse)
    }

    /// Whether it has SPIR-V or PISA to recompile from.
    pub fn has_ir(&self) -> bool {
        [Role::SpirV, Role::Pisa].iter().any(|&role| self.data(role).is_some_and(|ir| !ir.is_empty()))
    }

    /// The options that it was built with.
    pub fn build_options(&self) -> Option<Cow<'_, str>> {
        self.data(Role::BuildOptions).map(String::from_utf8_lossy)
    }

    /// The id and value of each specialisation constant.
    pub fn spec_constants(&self) -> impl Iterator<Item = (u32, u64)> {
        let ids = self.data(Role::SpecConstantIds).unwrap_or_default().as_chunks().0;
        let values = self.data(Role::SpecConstantValues).unwrap_or_default().as_chunks().0;
        ids.iter().zip(values).map(|(id, value)| (u32::from_le_bytes(*id), u64::from_le_bytes(*value)))
    }

    /// The length that the headers account for. A module inside a larger file ends there.
    pub fn extent(&self) -> u64 {
        self.layout.end
    }
}
