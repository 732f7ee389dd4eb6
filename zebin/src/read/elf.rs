//! The ELF layer, and the only reading code that differs between 32-bit and 64-bit files.

use super::{Module, Relocation, Section, Symbol};
use crate::Result;
use crate::format::{Binding, EM_INTELGT, FileType, RelocationType, Role, SectionType, SymbolType};
use crate::limits::{MAX_NAME_BYTES, MAX_NAME_SHARING, MAX_RELOCATIONS, MAX_SECTION_OVERLAP, MAX_SYMBOLS};
use alloc::{borrow::Cow, string::String, vec::Vec};
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, Sym};
use object::{LittleEndian, pod};

const LE: LittleEndian = LittleEndian;
/// IGC puts this many zeros before the payload of the metrics note, but records only the payload's size.
const METRICS_OVERFLOW: usize = 64;

/// The size of addresses in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// From `ocloc -32`.
    Elf32,
    /// The usual.
    Elf64,
}

impl Class {
    /// 32 or 64.
    pub fn bits(self) -> u32 {
        self.pick(32, 64)
    }

    pub(crate) fn pick<T>(self, narrow: T, wide: T) -> T {
        if self == Self::Elf32 { narrow } else { wide }
    }

    /// The `sh_entsize` that a table of this type needs, or 0.
    pub(crate) fn entry_size(self, kind: SectionType) -> u64 {
        match kind {
            SectionType::SYMTAB => self.pick(16, 24),
            SectionType::REL => self.pick(8, 16),
            SectionType::RELA => self.pick(12, 24),
            _ => 0,
        }
    }
}

/// The fields of the ELF header that do not follow from the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// 32 or 64 bits.
    pub class: Class,
    /// `EI_OSABI`
    pub os_abi: u8,
    /// `EI_ABIVERSION`: 1 from IGC, or 2 on Xe3P.
    pub abi_version: u8,
    /// `e_type`
    pub file_type: FileType,
    /// `e_machine`. The oldest files have a product family or gfx core here.
    pub machine: u16,
    /// `e_flags`. The oldest files have the target metadata here.
    pub flags: u32,
    /// `e_entry`
    pub entry: u64,
}

/// As IGC writes it.
impl Default for Header {
    fn default() -> Self {
        Self {
            class: Class::Elf64,
            os_abi: 0,
            abi_version: 1,
            file_type: FileType::REL,
            machine: EM_INTELGT,
            flags: 0,
            entry: 0,
        }
    }
}

/// Where a parsed file keeps what is no section.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "write"), expect(dead_code, reason = "the writer's fields"))]
pub(crate) struct RawLayout {
    pub section_table: u64,
    /// The end of the last thing that the headers describe.
    pub end: u64,
    pub has_segments: bool,
    pub has_undecodable_names: bool,
}

/// The driver takes every name from the section name table, and reads past its end. Old nGEN relies on that.
struct Names<'a> {
    table: &'a [u8],
    budget: usize,
    any_undecodable: bool,
}

impl<'a> Names<'a> {
    #[inline]
    fn get(&mut self, offset: u32) -> Result<Cow<'a, str>> {
        let rest = self.table.get(offset as usize..);
        let rest = rest.ok_or_else(|| {
            error!(Malformed, "the name at string table offset {offset:#x} is past the end of the file")
        })?;
        let name = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
        self.budget = (self.budget.checked_sub(name.len()))
            .ok_or_else(|| error!(Limit, "the section and symbol names are past the limit of {MAX_NAME_BYTES} bytes, or {MAX_NAME_SHARING} times their tables"))?;
        Ok(str::from_utf8(name).map(Cow::from).unwrap_or_else(|_| {
            self.any_undecodable = true;
            String::from_utf8_lossy(name)
        }))
    }
}

fn range(bytes: &[u8], offset: u64, size: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)
}

fn entries<T: pod::Pod>(bytes: &[u8]) -> &[T] {
    pod::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(entries, _)| entries)
}

/// Looks at nothing but the section table, which is cheap even in a large host library.
pub(crate) fn has_section_type(bytes: &[u8], kind: SectionType) -> bool {
    fn search<Elf: FileHeader<Endian = LittleEndian>>(bytes: &[u8], kind: SectionType) -> bool {
        let headers = Elf::parse(bytes).and_then(|elf| elf.section_headers(LE, bytes));
        headers.is_ok_and(|headers| headers.iter().any(|header| header.sh_type(LE).0 == kind.0))
    }
    search::<FileHeader64<LittleEndian>>(bytes, kind) || search::<FileHeader32<LittleEndian>>(bytes, kind)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Module<'_>> {
    match bytes.get(4) {
        Some(1) => parse_class::<FileHeader32<LittleEndian>>(bytes, Class::Elf32),
        Some(2) => parse_class::<FileHeader64<LittleEndian>>(bytes, Class::Elf64),
        _ => Err(error!(Malformed, "offset 0x4: the ELF class is neither 32 nor 64 bits")),
    }
}

fn parse_class<Elf: FileHeader<Endian = LittleEndian>>(bytes: &[u8], class: Class) -> Result<Module<'_>> {
    let length = bytes.len();
    let truncated = |what: core::fmt::Arguments<'_>, offset: u64, size: u64| {
        error!(Malformed, "{what} ({size} bytes at offset {offset:#x}) runs past the end of the file ({length} bytes)")
    };
    let (elf, _) = pod::from_bytes::<Elf>(bytes)
        .map_err(|()| truncated(format_args!("the ELF header"), 0, size_of::<Elf>() as u64))?;
    let table = |what: &str, offset: u64, size: u64| {
        range(bytes, offset, size).ok_or_else(|| truncated(format_args!("{what}"), offset, size))
    };

    let entry_size = size_of::<Elf::SectionHeader>();
    if usize::from(elf.e_shentsize(LE)) != entry_size {
        return Err(error!(Malformed, "e_shentsize is {}, not {entry_size}", elf.e_shentsize(LE)));
    }
    let (section_table, table_size) = (elf.e_shoff(LE).into(), u64::from(elf.e_shnum(LE)) * entry_size as u64);
    let headers: &[Elf::SectionHeader] = entries(table("the section table", section_table, table_size)?);
    let (segment_table, segments_size) =
        (elf.e_phoff(LE).into(), u64::from(elf.e_phnum(LE)) * u64::from(elf.e_phentsize(LE)));
    table("the program header table", segment_table, segments_size)?;

    let names_index = usize::from(elf.e_shstrndx(LE).0);
    let names_header = headers.get(names_index).filter(|_| names_index != 0);
    let names_header = names_header
        .ok_or_else(|| error!(Malformed, "e_shstrndx is {names_index}, but there are {} sections", headers.len()))?;
    let names_offset = names_header.sh_offset(LE).into();
    table("the string table", names_offset, names_header.sh_size(LE).into())?;
    let tables =
        headers.iter().filter(|it| matches!(SectionType(it.sh_type(LE).0), SectionType::STRTAB | SectionType::SYMTAB));
    let table_bytes = tables.map(|it| it.sh_size(LE).into().min(length as u64)).sum::<u64>() + table_size;
    let budget = (MAX_NAME_SHARING * table_bytes).min(MAX_NAME_BYTES as u64) as usize;
    let mut names = Names { table: &bytes[names_offset as usize..], budget, any_undecodable: false };

    let mut end = (section_table + table_size).max(segment_table + segments_size).max(size_of::<Elf>() as u64);
    let (mut covered, mut relocations) = (0, 0);
    let mut sections = Vec::with_capacity(headers.len());
    for header in headers {
        let (name_offset, kind) = (header.sh_name(LE), SectionType(header.sh_type(LE).0));
        let name = names.get(name_offset)?;
        let (offset, size) = (header.sh_offset(LE).into(), header.sh_size(LE).into());
        let stored = if kind == SectionType::NOBITS || size == 0 { Some(&[][..]) } else { range(bytes, offset, size) };
        let data = stored.ok_or_else(|| truncated(format_args!("section {name}"), offset, size))?;
        if !data.is_empty() {
            (end, covered) = (end.max(offset + size), covered + size);
        }
        if matches!(kind, SectionType::REL | SectionType::RELA) {
            relocations += size / class.entry_size(kind);
        }
        sections.push(Section {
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
        });
    }
    if covered > MAX_SECTION_OVERLAP * end {
        return Err(error!(
            Limit,
            "the sections overlap past the limit of {MAX_SECTION_OVERLAP} times the file's size"
        ));
    }
    if relocations > MAX_RELOCATIONS as u64 {
        return Err(error!(Limit, "{relocations} relocations are past the limit of {MAX_RELOCATIONS}"));
    }

    let symbols_index = sections.iter().position(|it| it.role == Role::Symbols && it.has_sound_entries(class));
    let raw_symbols: &[Elf::Sym] = symbols_index.map_or(&[], |index| entries(&sections[index].data));
    if raw_symbols.len() > MAX_SYMBOLS {
        return Err(error!(Limit, "{} symbols are past the limit of {MAX_SYMBOLS}", raw_symbols.len()));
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

    let ident = elf.e_ident();
    Ok(Module {
        header: Header {
            class,
            os_abi: ident.os_abi.0,
            abi_version: ident.abi_version,
            file_type: FileType(elf.e_type(LE).0),
            machine: elf.e_machine(LE).0,
            flags: elf.e_flags(LE).0,
            entry: elf.e_entry(LE).into(),
        },
        metrics_overflow: metrics_overflow(bytes, &sections, section_table).unwrap_or_default().into(),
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

/// The bytes of the metrics note that its header leaves out.
fn metrics_overflow<'a>(bytes: &'a [u8], sections: &[Section<'_>], section_table: u64) -> Option<&'a [u8]> {
    let index = sections.iter().rposition(|section| section.role == Role::Metrics)?;
    let end = sections[index].offset.checked_add(sections[index].size())?;
    let next = sections.get(index + 1).map_or(section_table, |next| next.offset);
    range(bytes, end, METRICS_OVERFLOW as u64).filter(|overflow| next >= end + overflow.len() as u64)
}

/// Decodes one entry of a relocation table.
#[inline]
pub(super) fn relocation(entry: &[u8], class: Class, has_addend: bool) -> Relocation {
    fn decode<Elf: FileHeader<Endian = LittleEndian>>(entry: &[u8], has_addend: bool) -> Option<Relocation> {
        let (rel, _) = pod::from_bytes::<Elf::Rel>(entry).ok()?;
        let addend = if has_addend { pod::from_bytes::<Elf::Rela>(entry).ok()?.0.r_addend(LE).into() } else { 0 };
        Some(Relocation {
            offset: rel.r_offset(LE).into(),
            kind: RelocationType(rel.r_type(LE).0),
            symbol: rel.r_sym(LE),
            addend,
        })
    }
    match class {
        Class::Elf32 => decode::<FileHeader32<LittleEndian>>(entry, has_addend),
        Class::Elf64 => decode::<FileHeader64<LittleEndian>>(entry, has_addend),
    }
    .unwrap_or_default()
}
