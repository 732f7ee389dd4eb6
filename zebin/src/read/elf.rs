//! Reads the ELF tables of a module.

use super::module::RawLayout;
use super::{Class, Header, Module, Section, Symbol};
use crate::format::{Binding, FileType, Format, Role, SectionType, SymbolType};
use crate::limits::{
    MAX_NAME_BYTES, MAX_NAME_SHARING, MAX_RELOCATIONS, MAX_SECTION_OVERLAP, MAX_SYMBOLS,
};
use crate::{Error, Result};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt::Display;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian, pod};

const LE: LittleEndian = LittleEndian;
const CLASS_OFFSET: usize = 4;
/// IGC puts this many zeros before the payload of the metrics note, but records only the payload's
/// size.
const METRICS_OVERFLOW: usize = 64;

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
        match bytes.get(CLASS_OFFSET) {
            Some(1) => parse::<FileHeader32<LittleEndian>>(bytes, Class::Elf32),
            Some(2) => parse::<FileHeader64<LittleEndian>>(bytes, Class::Elf64),
            _ => Err(error!(
                Malformed,
                "offset 0x4: the ELF class is neither 32 nor 64 bits"
            )
            .with_offset(CLASS_OFFSET as u64)),
        }
    }
}

fn parse<Elf: FileHeader<Endian = LittleEndian>>(bytes: &[u8], class: Class) -> Result<Module<'_>> {
    let header_bytes = size_of::<Elf>() as u64;
    let elf = &entries::<Elf>(part(bytes, "the ELF header", 0, header_bytes)?)[0];
    let headers = section_headers(elf, bytes)?;
    let segment_table = elf.e_phoff(LE).into();
    let segments_size = u64::from(elf.e_phnum(LE)) * u64::from(elf.e_phentsize(LE));
    part(
        bytes,
        "the program header table",
        segment_table,
        segments_size,
    )?;

    let names_index = usize::from(elf.e_shstrndx(LE).0);
    let mut names = Names::new(bytes, headers, names_index)?;
    let mut sections = Vec::with_capacity(headers.len());
    for header in headers {
        sections.push(section(bytes, header, &mut names)?);
    }

    let section_table = elf.e_shoff(LE).into();
    let tables_end = (section_table + size_of_val(headers) as u64)
        .max(segment_table + segments_size)
        .max(header_bytes);
    let end = measure(&sections, class, tables_end)?;
    let symbols_index = sections
        .iter()
        .position(|section| section.is_symbol_table(class));
    let symbols = match symbols_index {
        Some(index) => symbols::<Elf::Sym>(&sections[index].data, &mut names)?,
        None => Vec::new(),
    };
    Ok(Module {
        header: header(elf, class),
        metrics_overflow: metrics_overflow(bytes, &sections, section_table)
            .unwrap_or_default()
            .into(),
        sections,
        symbols,
        names_index,
        symbols_index,
        source: bytes,
        is_edited: false,
        layout: RawLayout {
            section_table,
            end,
            has_segments: segments_size != 0,
            has_undecodable_names: names.any_undecodable,
        },
    })
}

fn range(bytes: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    bytes
        .get(usize::try_from(offset).ok()?..)?
        .get(..usize::try_from(size).ok()?)
}

#[inline]
fn part(bytes: &[u8], what: impl Display, offset: u64, size: u64) -> Result<&[u8]> {
    range(bytes, offset, size).ok_or_else(|| past_the_end(&what, offset, size, bytes.len()))
}

#[cold]
fn past_the_end(what: &dyn Display, offset: u64, size: u64, length: usize) -> Error {
    let error = error!(
        Malformed,
        "{what} ({size} bytes at offset {offset:#x}) runs past the end of the file ({length} \
         bytes)"
    );
    error.with_offset(offset)
}

fn entries<T: pod::Pod>(bytes: &[u8]) -> &[T] {
    pod::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(entries, _)| entries)
}

fn header<Elf: FileHeader<Endian = LittleEndian>>(elf: &Elf, class: Class) -> Header {
    Header {
        class,
        os_abi: elf.e_ident().os_abi.0,
        abi_version: elf.e_ident().abi_version,
        file_type: FileType(elf.e_type(LE).0),
        machine: elf.e_machine(LE).0,
        flags: elf.e_flags(LE).0,
        entry: elf.e_entry(LE).into(),
    }
}

fn section_headers<'a, Elf: FileHeader<Endian = LittleEndian>>(
    elf: &Elf,
    bytes: &'a [u8],
) -> Result<&'a [Elf::SectionHeader]> {
    let entry_size = size_of::<Elf::SectionHeader>();
    if usize::from(elf.e_shentsize(LE)) != entry_size {
        return Err(error!(
            Malformed,
            "e_shentsize is {}, not {entry_size}",
            elf.e_shentsize(LE)
        ));
    }
    let size = u64::from(elf.e_shnum(LE)) * entry_size as u64;
    part(bytes, "the section table", elf.e_shoff(LE).into(), size).map(entries)
}

#[inline]
fn section<'a>(
    bytes: &'a [u8],
    header: &impl SectionHeader<Endian = LittleEndian>,
    names: &mut Names<'a>,
) -> Result<Section<'a>> {
    let name_offset = header.sh_name(LE);
    let name = names.get(name_offset)?;
    let kind = SectionType(header.sh_type(LE).0);
    let offset = header.sh_offset(LE).into();
    let size = header.sh_size(LE).into();
    let has_bytes = kind != SectionType::NOBITS && size != 0;
    let data = if has_bytes {
        part(bytes, format_args!("section {name}"), offset, size)?
    } else {
        &[]
    };
    Ok(Section {
        role: Role::of(kind, &name),
        name,
        kind,
        flags: header.sh_flags(LE).0,
        address: header.sh_addr(LE).into(),
        align: header.sh_addralign(LE).into(),
        entry_size: header.sh_entsize(LE).into(),
        link: header.sh_link(LE),
        info: header.sh_info(LE),
        data: data.into(),
        zero_fill: size - data.len() as u64,
        offset,
        name_offset,
    })
}

/// Returns where the module ends. It refuses sections that would make later work much larger than
/// the file.
fn measure(sections: &[Section<'_>], class: Class, tables_end: u64) -> Result<u64> {
    let mut end = tables_end;
    let mut covered = 0;
    let mut relocations = 0;
    for section in sections.iter().filter(|section| !section.data.is_empty()) {
        let size = section.data.len() as u64;
        end = end.max(section.offset + size);
        covered += size;
        if section.role == Role::Relocations {
            relocations += size / class.entry_size(section.kind);
        }
    }
    if covered > MAX_SECTION_OVERLAP * end {
        return Err(error!(
            Limit,
            "the sections overlap past the limit of {MAX_SECTION_OVERLAP} times the file's size"
        ));
    }
    if relocations > MAX_RELOCATIONS as u64 {
        return Err(error!(
            Limit,
            "{relocations} relocations are past the limit of {MAX_RELOCATIONS}"
        ));
    }
    Ok(end)
}

fn symbols<'a, Raw: Sym<Endian = LittleEndian>>(
    table: &[u8],
    names: &mut Names<'a>,
) -> Result<Vec<Symbol<'a>>> {
    let raw_symbols: &[Raw] = entries(table);
    if raw_symbols.len() > MAX_SYMBOLS {
        return Err(error!(
            Limit,
            "{} symbols are past the limit of {MAX_SYMBOLS}",
            raw_symbols.len()
        ));
    }
    let mut symbols = Vec::with_capacity(raw_symbols.len());
    for raw in raw_symbols {
        symbols.push(Symbol {
            name: names.get(raw.st_name(LE))?,
            kind: SymbolType(raw.st_info().0 & 0xf),
            binding: Binding(raw.st_info().0 >> 4),
            other: raw.st_other().0,
            section: raw.st_shndx(LE).0,
            value: raw.st_value(LE).into(),
            size: raw.st_size(LE).into(),
            name_offset: raw.st_name(LE),
        });
    }
    Ok(symbols)
}

/// Returns the bytes of the metrics note that its header leaves out.
fn metrics_overflow<'a>(
    bytes: &'a [u8],
    sections: &[Section<'_>],
    section_table: u64,
) -> Option<&'a [u8]> {
    let index = sections
        .iter()
        .rposition(|section| section.role == Role::Metrics)?;
    let end = sections[index].offset.checked_add(sections[index].size())?;
    let next = sections
        .get(index + 1)
        .map_or(section_table, |next| next.offset);
    range(bytes, end, METRICS_OVERFLOW as u64)
        .filter(|overflow| next >= end + overflow.len() as u64)
}

/// The driver takes every name from the table of section names, and reads past its end. Old nGEN
/// relies on that.
struct Names<'a> {
    table: &'a [u8],
    /// The number of bytes that further names may take.
    budget: usize,
    any_undecodable: bool,
}

impl<'a> Names<'a> {
    fn new(
        bytes: &'a [u8],
        headers: &[impl SectionHeader<Endian = LittleEndian>],
        index: usize,
    ) -> Result<Self> {
        let Some(header) = headers.get(index).filter(|_| index != 0) else {
            return Err(error!(
                Malformed,
                "e_shstrndx is {index}, but there are {} sections",
                headers.len()
            ));
        };
        let offset = header.sh_offset(LE).into();
        part(bytes, "the string table", offset, header.sh_size(LE).into())?;

        let mut table_bytes = size_of_val(headers) as u64;
        for header in headers {
            if matches!(
                SectionType(header.sh_type(LE).0),
                SectionType::STRTAB | SectionType::SYMTAB
            ) {
                table_bytes += header.sh_size(LE).into().min(bytes.len() as u64);
            }
        }
        let budget = (MAX_NAME_SHARING * table_bytes).min(MAX_NAME_BYTES as u64) as usize;
        Ok(Self {
            table: &bytes[offset as usize..],
            budget,
            any_undecodable: false,
        })
    }

    #[inline]
    fn get(&mut self, offset: u32) -> Result<Cow<'a, str>> {
        let Some(rest) = self.table.get(offset as usize..) else {
            return Err(error!(
                Malformed,
                "the name at string table offset {offset:#x} is past the end of the file"
            ));
        };
        let name = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
        if name.len() > self.budget {
            return Err(error!(
                Limit,
                "the section and symbol names are past the limit of {MAX_NAME_BYTES} bytes, or \
                 {MAX_NAME_SHARING} times their tables"
            ));
        }
        self.budget -= name.len();
        // This check is much faster than the lossy conversion, and nearly always enough.
        if let Ok(text) = str::from_utf8(name) {
            return Ok(text.into());
        }
        self.any_undecodable = true;
        Ok(String::from_utf8_lossy(name))
    }
}
