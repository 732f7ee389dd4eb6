//! Lays a module out as IGC does: the sections in order, and then their table.

use super::plan::{Chunk, Plan};
use super::tables::{self, SectionPlace};
use crate::format::{Binding, Role, SectionType};
use crate::limits::MAX_SECTIONS;
use crate::{Class, Module, Result};
use hashbrown::HashMap;

/// Sections may ask for more than IGC's alignment, up to a page.
const MAX_ALIGNMENT: u64 = 4096;

pub(super) fn plan<'m>(module: &'m Module<'_>) -> Result<Plan<'m>> {
    refuse_fixed_layout(module)?;
    let class = module.header.class;
    let mut names = StringTable::with_capacity(module.sections.len() + module.symbols.len());
    let section_names = names.add_all(module.sections.iter().map(|section| &*section.name))?;
    let symbol_names = names.add_all(module.symbols.iter().map(|symbol| &*symbol.name))?;
    let local_symbols = module
        .symbols
        .iter()
        .take_while(|symbol| symbol.binding == Binding::LOCAL)
        .count();
    let metrics = module
        .sections
        .iter()
        .rposition(|section| section.role == Role::Metrics);
    let least_alignment = class.pick(4, 8);

    let mut chunks = Vec::new();
    let mut places = Vec::new();
    let mut end = tables::file_header_size(class);
    for (index, section) in module.sections.iter().enumerate() {
        let alignment = section
            .align
            .min(MAX_ALIGNMENT)
            .next_power_of_two()
            .max(least_alignment);
        let offset = end.next_multiple_of(alignment);
        let is_symbol_table = Some(index) == module.symbols_index;
        let chunk = if is_symbol_table {
            Chunk::new(
                offset,
                tables::encode_symbols(module, symbol_names.iter().copied()),
            )
        } else if index == module.names_index {
            Chunk::new(offset, core::mem::take(&mut names.bytes))
        } else {
            Chunk::new(offset, &*section.data)
        };
        let size = section.zero_fill.saturating_add(chunk.end() - offset);
        let info = if is_symbol_table {
            local_symbols as u32
        } else {
            section.info
        };
        places.push(SectionPlace {
            name_offset: section_names[index],
            offset,
            size,
            info,
        });
        chunks.push(chunk);
        end = if section.kind == SectionType::NOBITS {
            offset
        } else {
            offset + size
        };
        if Some(index) == metrics {
            chunks.push(Chunk::new(end, &*module.metrics_overflow));
            end += module.metrics_overflow.len() as u64;
        }
    }

    let section_table = end.next_multiple_of(least_alignment);
    if class == Class::Elf32 {
        refuse_wide_values(module, &places, section_table)?;
    }
    chunks.insert(
        0,
        Chunk::new(0, tables::encode_file_header(module, section_table)?),
    );
    chunks.push(Chunk::new(
        section_table,
        tables::encode_section_headers(module, &places),
    ));
    Ok(Plan::in_order(chunks))
}

fn refuse_fixed_layout(module: &Module<'_>) -> Result<()> {
    if module.layout.has_segments {
        return Err(error!(
            InvalidInput,
            "a debug image cannot be laid out again; edit the module that it was made from"
        ));
    }
    if module.layout.has_undecodable_names {
        return Err(error!(
            InvalidInput,
            "a section or symbol name is not UTF-8, so the module cannot be laid out again"
        ));
    }
    if module.sections.len() > MAX_SECTIONS {
        return Err(error!(
            Limit,
            "{} sections are past the limit of {MAX_SECTIONS}",
            module.sections.len()
        ));
    }
    Ok(())
}

fn refuse_wide_values(
    module: &Module<'_>,
    places: &[SectionPlace],
    section_table: u64,
) -> Result<()> {
    let sizes = places.iter().map(|place| place.size);
    let symbol_values = module
        .symbols
        .iter()
        .flat_map(|symbol| [symbol.value, symbol.size]);
    match sizes
        .chain(symbol_values)
        .chain([section_table])
        .find(|&value| value > u32::MAX.into())
    {
        Some(value) => Err(error!(
            InvalidInput,
            "{value:#x} does not fit a 32-bit file"
        )),
        None => Ok(()),
    }
}

/// One table serves sections and symbols, and has each name once.
struct StringTable<'m> {
    bytes: Vec<u8>,
    offsets: HashMap<&'m str, u32>,
}

impl<'m> StringTable<'m> {
    fn with_capacity(names: usize) -> Self {
        let mut offsets = HashMap::with_capacity(names);
        offsets.insert("", 0);
        Self {
            bytes: vec![0],
            offsets,
        }
    }

    /// Returns the offset of each name.
    fn add_all(&mut self, names: impl Iterator<Item = &'m str>) -> Result<Vec<u32>> {
        let mut offsets = Vec::new();
        for name in names {
            if name.contains('\0') {
                return Err(error!(InvalidInput, "the name {name:?} holds a NUL"));
            }
            let end = self.bytes.len() as u32;
            let offset = *self.offsets.entry(name).or_insert(end);
            if offset == end {
                self.bytes.extend_from_slice(name.as_bytes());
                self.bytes.push(0);
            }
            offsets.push(offset);
        }
        Ok(offsets)
    }
}
