//! Measures an ELF or PE file from its headers, without reading the rest.

use super::span::Span;
use crate::Result;
use crate::format::{Format, SectionType};
use object::elf::{FileHeader32, FileHeader64};
use object::pe::{ImageDosHeader, ImageNtHeaders64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::read::pe::ImageNtHeaders;
use object::{LittleEndian, ReadRef};
use std::ops::Range;

const LE: LittleEndian = LittleEndian;
/// These many bytes tell every format.
pub(super) const HEAD_BYTES: u64 = 64;
const CLASS_OFFSET: u64 = 4;
/// The names of a host file's sections are not read past this size.
const MAX_NAME_TABLE_BYTES: u64 = 16 << 20;
const MAX_NAME_BYTES: usize = 256;

/// What the headers of a file say about its layout.
#[derive(Debug, Default)]
pub(super) struct Layout {
    /// The end of the last thing that they describe. It is past the end of a file that was cut
    /// short.
    pub end: u64,
    pub sections: Vec<SectionExtent>,
    names_index: usize,
}

#[derive(Debug)]
pub(super) struct SectionExtent {
    pub range: Range<u64>,
    pub kind: SectionType,
    name: Name,
}

#[derive(Debug)]
enum Name {
    InTable(u32),
    Inline([u8; 8]),
}

/// Tells the format of what starts the span.
pub(super) fn format_of(span: &Span) -> Result<Format> {
    let has_section = |kind| Layout::of_elf(span).is_some_and(|layout| layout.has_section(kind));
    Ok(Format::of_head(&span.peek(0, HEAD_BYTES)?, has_section))
}

impl Layout {
    /// Returns `None` if the span does not start with a little-endian ELF header.
    pub fn of_elf(span: &Span) -> Option<Self> {
        let data = span.headers();
        match (&data).read_bytes_at(CLASS_OFFSET, 2).ok()? {
            [1, 1] => Self::of_elf_class::<FileHeader32<LittleEndian>>(&data),
            [2, 1] => Self::of_elf_class::<FileHeader64<LittleEndian>>(&data),
            _ => None,
        }
    }

    fn of_elf_class<'d, Elf: FileHeader<Endian = LittleEndian>>(
        data: impl ReadRef<'d>,
    ) -> Option<Self> {
        let header_bytes = size_of::<Elf>() as u64;
        let mut layout = Self {
            end: header_bytes,
            ..Self::default()
        };
        let Ok(elf) = data.read_at::<Elf>(0) else {
            return Some(layout);
        };
        layout.names_index = elf.e_shstrndx(LE).0.into();

        let segment_count = usize::from(elf.e_phnum(LE));
        layout.include(
            elf.e_phoff(LE).into(),
            segment_count as u64 * u64::from(elf.e_phentsize(LE)),
        );
        for segment in elf.program_headers(LE, data).unwrap_or_default() {
            // The segments of a debug file that was split off a program describe bytes that it does
            // not have.
            if elf.e_shoff(LE).into() == 0 {
                layout.include(segment.p_offset(LE).into(), segment.p_filesz(LE).into());
            }
        }

        let headers = elf.section_headers(LE, data).unwrap_or_default();
        // With extended numbering, the count is in the first entry.
        let section_count = usize::from(elf.e_shnum(LE)).max(headers.len()).max(1);
        if elf.e_shoff(LE).into() != 0 {
            layout.include(
                elf.e_shoff(LE).into(),
                (section_count * size_of::<Elf::SectionHeader>()) as u64,
            );
        }
        for header in headers {
            let kind = SectionType(header.sh_type(LE).0);
            let has_bytes = kind != SectionType::NOBITS && kind != SectionType::NULL;
            let size = if has_bytes {
                header.sh_size(LE).into()
            } else {
                0
            };
            let range = layout.include(header.sh_offset(LE).into(), size);
            layout.sections.push(SectionExtent {
                range,
                kind,
                name: Name::InTable(header.sh_name(LE)),
            });
        }
        Some(layout)
    }

    /// Returns `None` if the span does not start with the headers of a 64-bit Windows program or
    /// library.
    pub fn of_pe(span: &Span) -> Option<Self> {
        let data = span.headers();
        let mut offset = ImageDosHeader::parse(&data)
            .ok()?
            .nt_headers_offset()
            .into();
        let (headers, _) = ImageNtHeaders64::parse(&data, &mut offset).ok()?;
        let mut layout = Self::default();
        for section in headers.sections(&data, offset).ok()?.iter() {
            let range = layout.include(
                section.pointer_to_raw_data.get(LE).into(),
                section.size_of_raw_data.get(LE).into(),
            );
            layout.sections.push(SectionExtent {
                range,
                kind: SectionType::PROGBITS,
                name: Name::Inline(section.name),
            });
        }
        Some(layout)
    }

    fn include(&mut self, offset: u64, size: u64) -> Range<u64> {
        let end = offset.saturating_add(size);
        if size > 0 {
            self.end = self.end.max(end);
        }
        offset..end
    }

    /// Tells whether the table of section names is there, without which nothing else can be read.
    pub fn has_names(&self) -> bool {
        let table = self.sections.get(self.names_index);
        table.is_some_and(|table| !table.range.is_empty())
    }

    pub fn has_section(&self, kind: SectionType) -> bool {
        self.sections.iter().any(|section| section.kind == kind)
    }

    /// Returns the size of what a reader decodes: the zeinfo, and the tables of sections, symbols
    /// and relocations.
    pub fn metadata_bytes(&self) -> u64 {
        let decoded = [
            SectionType::ZEINFO,
            SectionType::SYMTAB,
            SectionType::STRTAB,
            SectionType::REL,
            SectionType::RELA,
        ];
        let mut bytes = self.sections.len() as u64 * HEAD_BYTES;
        for section in self
            .sections
            .iter()
            .filter(|section| decoded.contains(&section.kind))
        {
            bytes = bytes.saturating_add(section.range.end - section.range.start);
        }
        bytes
    }

    /// Reads the table that [`SectionExtent::name`] needs.
    pub fn name_table(&self, span: &Span) -> Result<bytes::Bytes> {
        let table = self
            .sections
            .get(self.names_index)
            .filter(|table| table.kind == SectionType::STRTAB);
        let range = table.map_or(0..0, |table| table.range.clone());
        span.slice(range).slice(0..MAX_NAME_TABLE_BYTES).read()
    }
}

impl SectionExtent {
    pub fn name<'n>(&'n self, table: &'n [u8]) -> &'n [u8] {
        let text = match &self.name {
            Name::InTable(offset) => table.get(*offset as usize..).unwrap_or_default(),
            Name::Inline(bytes) => bytes,
        };
        let text = &text[..text.len().min(MAX_NAME_BYTES)];
        &text[..memchr::memchr(0, text).unwrap_or(text.len())]
    }
}
