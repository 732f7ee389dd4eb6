//! Writes a module over the file that it came from, with every offset, gap and shared name as it
//! was.

use super::plan::{Chunk, Plan};
use super::tables::{self, SectionPlace};
use crate::Module;
use crate::format::Role;

/// Returns `None` if a name or a size has changed, so that the module no longer fits.
pub(super) fn plan<'m>(module: &'m Module<'_>, original: &Module<'_>) -> Option<Plan<'m>> {
    if !has_same_shape(module, original) {
        return None;
    }
    let header_size = tables::file_header_size(module.header.class) as usize;
    let mut chunks = Vec::with_capacity(module.sections.len() + 2);
    chunks.push(Chunk::new(0, &module.source[..header_size]));
    let mut places = Vec::with_capacity(module.sections.len());
    for (index, (new, old)) in module.sections.iter().zip(&original.sections).enumerate() {
        let info = if new.role == Role::Symbols {
            old.info
        } else {
            new.info
        };
        places.push(SectionPlace {
            name_offset: old.name_offset,
            offset: old.offset,
            size: old.size(),
            info,
        });
        if old.data.is_empty() {
            continue;
        }
        if Some(index) == module.symbols_index {
            let name_offsets = original.symbols.iter().map(|symbol| symbol.name_offset);
            chunks.push(Chunk::new(
                old.offset,
                tables::encode_symbols(module, name_offsets),
            ));
        } else if index == module.names_index {
            chunks.push(Chunk::new(
                old.offset,
                &module.source[old.offset as usize..][..old.data.len()],
            ));
        } else {
            chunks.push(Chunk::new(old.offset, &*new.data));
        }
    }
    chunks.push(Chunk::new(
        original.layout.section_table,
        tables::encode_section_headers(module, &places),
    ));
    Plan::over(module.source, chunks)
}

fn has_same_shape(module: &Module<'_>, original: &Module<'_>) -> bool {
    let has_same_tables = module.header == original.header
        && module.sections.len() == original.sections.len()
        && module.symbols.len() == original.symbols.len()
        && module.names_index == original.names_index
        && module.symbols_index == original.symbols_index
        && module.metrics_overflow == original.metrics_overflow;
    has_same_tables
        && (0..module.sections.len()).all(|index| section_fits(module, original, index))
        && module
            .symbols
            .iter()
            .zip(&original.symbols)
            .all(|(new, old)| is_same_name(&new.name, &old.name))
}

fn section_fits(module: &Module<'_>, original: &Module<'_>, index: usize) -> bool {
    let new = &module.sections[index];
    let old = &original.sections[index];
    let is_generated = index == module.names_index || Some(index) == module.symbols_index;
    let has_same_size = new.data.len() == old.data.len() && new.zero_fill == old.zero_fill;
    is_same_name(&new.name, &old.name) && (is_generated || has_same_size)
}

/// Names are long, and usually the very same memory.
fn is_same_name(new: &str, old: &str) -> bool {
    core::ptr::eq(new, old) || new == old
}
