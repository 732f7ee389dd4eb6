//! Where everything goes in the file: where it was, if it still fits, and else where IGC would put it.

use super::stream::{Piece, Plan};
use crate::format::{Binding, Role, SectionType};
use crate::limits::MAX_SECTIONS;
use crate::{Class, Module, Relocation, Result, Section};
use hashbrown::HashMap;
use object::write::elf::{self as raw, Encoder};
use object::{LittleEndian, elf};

/// Sections may ask for more than IGC's alignment, up to a page.
const MAX_ALIGN: u64 = 4096;

fn encoder(class: Class) -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, class == Class::Elf64, elf::Machine(0))
}

pub(crate) fn encode_relocations(
    class: Class,
    kind: SectionType,
    entries: impl IntoIterator<Item = Relocation>,
) -> Vec<u8> {
    let mut table = Vec::new();
    for Relocation { offset, kind: r_type, symbol, addend } in entries {
        let entry =
            raw::Rel { r_offset: offset, r_sym: symbol, r_type: elf::RelocationType(r_type.0), r_addend: addend };
        encoder(class).relocation(&mut table, kind == SectionType::RELA, &entry);
    }
    table
}

/// The fields of a section header that the layout decides.
struct Spot {
    name_offset: u32,
    offset: u64,
    size: u64,
    info: u32,
}

/// One string table for sections and symbols, each name once.
struct Names<'m> {
    table: Vec<u8>,
    offsets: HashMap<&'m str, u32>,
}

impl<'m> Names<'m> {
    fn add(&mut self, name: &'m str) -> Result<u32> {
        if name.contains('\0') {
            return Err(error!(InvalidInput, "the name {name:?} holds a NUL"));
        }
        Ok(*self.offsets.entry(name).or_insert_with(|| {
            let offset = self.table.len() as u32;
            self.table.extend_from_slice(name.as_bytes());
            self.table.push(0);
            offset
        }))
    }
}

impl Module<'_> {
    pub(crate) fn plan(&self) -> Result<Plan<'_>> {
        let kept = match self.is_edited {
            false => self.plan_in_place(self),
            true => Module::parse_elf(self.source).ok().and_then(|original| self.plan_in_place(&original)),
        };
        kept.map_or_else(|| self.plan_afresh(), Ok)
    }

    fn symbol_table(&self, name_offsets: impl Iterator<Item = u32>) -> Vec<u8> {
        let mut table = Vec::with_capacity(24 * self.symbols.len());
        for (symbol, st_name) in self.symbols.iter().zip(name_offsets) {
            let entry = raw::Sym {
                section: None,
                st_name,
                st_info: elf::SymbolInfo(symbol.binding.0 << 4 | symbol.kind.0 & 0xf),
                st_other: elf::SymbolOther(symbol.other),
                st_shndx: elf::SymbolSection(symbol.section),
                st_value: symbol.value,
                st_size: symbol.size,
            };
            encoder(self.header.class).symbol(&mut table, &entry);
        }
        table
    }

    fn section_table(&self, spots: impl Iterator<Item = Spot>) -> Vec<u8> {
        let mut table = Vec::with_capacity(64 * self.sections.len());
        for (section, spot) in self.sections.iter().zip(spots) {
            let entry = raw::SectionHeader {
                sh_name: spot.name_offset,
                sh_type: elf::SectionType(section.kind.0),
                sh_flags: elf::SectionFlags(section.flags),
                sh_addr: section.address,
                sh_offset: spot.offset,
                sh_size: spot.size,
                sh_link: section.link,
                sh_info: spot.info,
                sh_addralign: section.align,
                sh_entsize: section.entry_size,
            };
            encoder(self.header.class).section_header(&mut table, &entry);
        }
        table
    }

    /// Keeps every offset, gap and shared name of the original, if no name or size has changed.
    fn plan_in_place(&self, original: &Module<'_>) -> Option<Plan<'_>> {
        let is_generated = |index: usize| index == self.names_index || Some(index) == self.symbols_index;
        let is_same_name = |new: &str, old: &str| core::ptr::eq(new, old) || new == old;
        let fits = |(index, (new, old)): (usize, (&Section<'_>, &Section<'_>))| {
            is_same_name(&new.name, &old.name)
                && (is_generated(index) || (new.data.len(), new.zero_fill) == (old.data.len(), old.zero_fill))
        };
        let shape = |module: &Module<'_>| {
            (module.header, module.sections.len(), module.symbols.len(), module.names_index, module.symbols_index)
        };
        let is_same_shape = shape(self) == shape(original)
            && self.metrics_overflow == original.metrics_overflow
            && self.sections.iter().zip(&original.sections).enumerate().all(fits)
            && self.symbols.iter().zip(&original.symbols).all(|(new, old)| is_same_name(&new.name, &old.name));
        if !is_same_shape {
            return None;
        }

        let mut pieces = Vec::with_capacity(self.sections.len() + 2);
        pieces.push(Piece::new(0, &self.source[..encoder(self.header.class).file_header_size() as usize]));
        for (index, (new, old)) in
            self.sections.iter().zip(&original.sections).enumerate().filter(|(_, (_, old))| !old.data.is_empty())
        {
            pieces.push(match index {
                _ if Some(index) == self.symbols_index => {
                    Piece::new(old.offset, self.symbol_table(original.symbols.iter().map(|it| it.name_offset)))
                }
                _ if index == self.names_index => {
                    Piece::new(old.offset, &self.source[old.offset as usize..][..old.data.len()])
                }
                _ => Piece::new(old.offset, &*new.data),
            });
        }
        let spots = self.sections.iter().zip(&original.sections).map(|(new, old)| Spot {
            name_offset: old.name_offset,
            offset: old.offset,
            size: old.size(),
            info: if new.role == Role::Symbols { old.info } else { new.info },
        });
        pieces.push(Piece::new(original.layout.section_table, self.section_table(spots)));
        Plan::over(self.source, pieces)
    }

    /// IGC's layout: the sections in order, then their table.
    fn plan_afresh(&self) -> Result<Plan<'_>> {
        if self.layout.has_segments {
            return Err(error!(
                InvalidInput,
                "a debug image cannot be laid out again; edit the module that it was made from"
            ));
        } else if self.layout.has_undecodable_names {
            return Err(error!(
                InvalidInput,
                "a section or symbol name is not UTF-8, so the module cannot be laid out again"
            ));
        } else if self.sections.len() > MAX_SECTIONS {
            return Err(error!(Limit, "{} sections are past the limit of {MAX_SECTIONS}", self.sections.len()));
        }
        let mut names =
            Names { table: Vec::new(), offsets: HashMap::with_capacity(self.sections.len() + self.symbols.len()) };
        names.add("")?;
        let section_names = self.sections.iter().map(|section| names.add(&section.name)).collect::<Result<Vec<_>>>()?;
        let symbol_names = self.symbols.iter().map(|symbol| names.add(&symbol.name)).collect::<Result<Vec<_>>>()?;
        let first_global =
            self.symbols.iter().position(|symbol| symbol.binding != Binding::LOCAL).unwrap_or(self.symbols.len());

        let (class, encoder) = (self.header.class, encoder(self.header.class));
        let (mut pieces, mut spots, mut end) = (Vec::new(), Vec::new(), encoder.file_header_size());
        let metrics = self.sections.iter().rposition(|section| section.role == Role::Metrics);
        for (index, (section, name_offset)) in self.sections.iter().zip(section_names).enumerate() {
            let offset = end.next_multiple_of(section.align.min(MAX_ALIGN).next_power_of_two().max(class.pick(4, 8)));
            let (piece, info) = match index {
                _ if Some(index) == self.symbols_index => {
                    (Piece::new(offset, self.symbol_table(symbol_names.iter().copied())), first_global as u32)
                }
                _ if index == self.names_index => (Piece::new(offset, core::mem::take(&mut names.table)), section.info),
                _ => (Piece::new(offset, &*section.data), section.info),
            };
            let size = section.zero_fill.saturating_add(piece.end() - offset);
            end = if section.kind == SectionType::NOBITS { offset } else { offset + size };
            spots.push(Spot { name_offset, offset, size, info });
            pieces.push(piece);
            if Some(index) == metrics {
                pieces.push(Piece::new(end, &*self.metrics_overflow));
                end += self.metrics_overflow.len() as u64;
            }
        }
        let e_shoff = end.next_multiple_of(class.pick(4, 8));
        let symbol_values = self.symbols.iter().flat_map(|symbol| [symbol.value, symbol.size]);
        let mut values = spots.iter().map(|spot| spot.size).chain(symbol_values).chain([e_shoff]);
        if let Some(value) = values.find(|&value| value > class.pick(u32::MAX.into(), u64::MAX)) {
            return Err(error!(InvalidInput, "{value:#x} does not fit a 32-bit file"));
        }
        pieces.push(Piece::new(e_shoff, self.section_table(spots.into_iter())));

        let header = raw::FileHeader {
            os_abi: elf::OsAbi(self.header.os_abi),
            abi_version: self.header.abi_version,
            e_type: elf::FileType(self.header.file_type.0),
            e_machine: elf::Machine(self.header.machine),
            e_entry: self.header.entry,
            e_flags: elf::FileFlags(self.header.flags),
        };
        let tables = raw::FileHeaderLayout {
            e_phoff: 0,
            segment_num: 0,
            e_shoff,
            section_num: self.sections.len() as u32,
            shstrtab_index: self.names_index as u32,
        };
        let mut header_bytes = Vec::new();
        encoder.file_header(&mut header_bytes, &header, &tables).map_err(|error| error!(InvalidInput, "{error}"))?;
        pieces.insert(0, Piece::new(0, header_bytes));
        Ok(Plan::in_order(pieces))
    }
}
