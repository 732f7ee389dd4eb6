//! Encodes the ELF tables of a module.

use crate::format::SectionType;
use crate::{Class, Module, Relocation, Result};
use object::write::elf::{self as raw, Encoder};
use object::{LittleEndian, elf};

/// The fields of a section header that the layout decides.
pub(super) struct SectionPlace {
    pub name_offset: u32,
    pub offset: u64,
    pub size: u64,
    pub info: u32,
}

fn encoder(class: Class) -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, class == Class::Elf64, elf::Machine(0))
}

pub(super) fn file_header_size(class: Class) -> u64 {
    encoder(class).file_header_size()
}

pub(super) fn encode_relocations(
    class: Class,
    kind: SectionType,
    entries: &[Relocation],
) -> Vec<u8> {
    let mut table = Vec::new();
    for entry in entries {
        let entry = raw::Rel {
            r_offset: entry.offset,
            r_sym: entry.symbol,
            r_type: elf::RelocationType(entry.kind.0),
            r_addend: entry.addend,
        };
        encoder(class).relocation(&mut table, kind == SectionType::RELA, &entry);
    }
    table
}

pub(super) fn encode_symbols(
    module: &Module<'_>,
    name_offsets: impl Iterator<Item = u32>,
) -> Vec<u8> {
    let mut table =
        Vec::with_capacity(size_of::<elf::Sym64<LittleEndian>>() * module.symbols.len());
    for (symbol, st_name) in module.symbols.iter().zip(name_offsets) {
        let entry = raw::Sym {
            section: None,
            st_name,
            st_info: elf::SymbolInfo(symbol.binding.0 << 4 | symbol.kind.0 & 0xf),
            st_other: elf::SymbolOther(symbol.other),
            st_shndx: elf::SymbolSection(symbol.section),
            st_value: symbol.value,
            st_size: symbol.size,
        };
        encoder(module.header.class).symbol(&mut table, &entry);
    }
    table
}

pub(super) fn encode_section_headers(module: &Module<'_>, places: &[SectionPlace]) -> Vec<u8> {
    let mut table =
        Vec::with_capacity(size_of::<elf::SectionHeader64<LittleEndian>>() * places.len());
    for (section, place) in module.sections.iter().zip(places) {
        let entry = raw::SectionHeader {
            sh_name: place.name_offset,
            sh_type: elf::SectionType(section.kind.0),
            sh_flags: elf::SectionFlags(section.flags),
            sh_addr: section.address,
            sh_offset: place.offset,
            sh_size: place.size,
            sh_link: section.link,
            sh_info: place.info,
            sh_addralign: section.align,
            sh_entsize: section.entry_size,
        };
        encoder(module.header.class).section_header(&mut table, &entry);
    }
    table
}

pub(super) fn encode_file_header(module: &Module<'_>, section_table: u64) -> Result<Vec<u8>> {
    let header = raw::FileHeader {
        os_abi: elf::OsAbi(module.header.os_abi),
        abi_version: module.header.abi_version,
        e_type: elf::FileType(module.header.file_type.0),
        e_machine: elf::Machine(module.header.machine),
        e_entry: module.header.entry,
        e_flags: elf::FileFlags(module.header.flags),
    };
    let layout = raw::FileHeaderLayout {
        e_phoff: 0,
        segment_num: 0,
        e_shoff: section_table,
        section_num: module.sections.len() as u32,
        shstrtab_index: module.names_index as u32,
    };
    let mut bytes = Vec::new();
    encoder(module.header.class)
        .file_header(&mut bytes, &header, &layout)
        .map_err(|error| error!(InvalidInput, "{error}"))?;
    Ok(bytes)
}
