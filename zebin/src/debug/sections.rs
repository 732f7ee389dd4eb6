//! The DWARF sections of a module, relocated as if each code section were at address 0.

use super::{Bytes, Dwarf};
use crate::format::{FileType, RelocationType, Role};
use crate::{Module, Relocation};
use gimli::{LittleEndian, SectionId};
use hashbrown::HashMap;
use std::ops::Range;

pub(super) struct Sections {
    by_name: HashMap<String, Relocated>,
}

struct Relocated {
    #[cfg_attr(not(feature = "folder"), expect(dead_code))]
    index: usize,
    data: Vec<u8>,
}

impl Sections {
    pub fn new(module: &Module<'_>) -> Self {
        let mut by_index = HashMap::new();
        for (index, section) in module.sections().iter().enumerate() {
            if section.role == Role::Dwarf {
                by_index.insert(index, section.data.to_vec());
            }
        }
        if !by_index.is_empty() {
            for relocation in module.relocations() {
                if let Some(data) = by_index.get_mut(&relocation.section) {
                    apply(module, relocation, data);
                }
            }
        }
        let mut by_name = HashMap::new();
        for (index, data) in by_index {
            let name = module.sections()[index].name.to_string();
            by_name.insert(name, Relocated { index, data });
        }
        Self { by_name }
    }

    /// Returns the index of a section in the module.
    #[cfg(feature = "folder")]
    pub fn index(&self, id: SectionId) -> Option<usize> {
        Some(self.by_name.get(id.name())?.index)
    }

    pub fn bytes(&self, id: SectionId) -> Bytes<'_> {
        let section = self.by_name.get(id.name());
        Bytes::new(section.map_or(&[], |found| &found.data), LittleEndian)
    }

    /// With `units`, the result has only that part of `.debug_info`.
    pub fn dwarf(&self, units: Option<&Range<usize>>) -> gimli::Result<Dwarf<'_>> {
        Dwarf::load(|id| {
            Ok(match (id, units) {
                // Address ranges would lead to the units that were cut away.
                (SectionId::DebugAranges, _) => Bytes::new(&[], LittleEndian),
                (SectionId::DebugInfo, Some(units)) => self.bytes(id).range(units.clone()),
                _ => self.bytes(id),
            })
        })
    }
}

fn apply(module: &Module<'_>, relocation: Relocation, data: &mut [u8]) {
    let width = match relocation.kind {
        RelocationType::ADDRESS => 8,
        RelocationType::ADDRESS_LOW => 4,
        _ => return,
    };
    // In a debug image, the values of symbols are addresses.
    let is_image = module.header().file_type == FileType::EXEC;
    let symbol = module
        .symbols()
        .get(relocation.symbol as usize)
        .filter(|_| !is_image);
    let value = symbol
        .map_or(0, |symbol| symbol.value)
        .wrapping_add_signed(relocation.addend);
    let start = usize::try_from(relocation.offset).unwrap_or(usize::MAX);
    if let Some(field) = data.get_mut(start..start.saturating_add(width)) {
        field.copy_from_slice(&value.to_le_bytes()[..width]);
    }
}
