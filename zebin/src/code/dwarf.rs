//! Leads from an offset in a body to its place in the source, through DWARF.
//!
//! Each kernel has a compile unit whose addresses count from its own start. The symbols that should
//! say which kernel that is are unnamed in ocloc 26.27, so a unit is found by the functions that it
//! defines.

use crate::format::{FileType, RelocationType, Role};
use crate::{Module, Relocation};
use gimli::{AttributeValue, DebuggingInformationEntry, EndianSlice, LittleEndian, SectionId};
use hashbrown::HashMap;
use std::ops::Range;

type DwarfBytes<'a> = EndianSlice<'a, LittleEndian>;
type Dwarf<'a> = gimli::Dwarf<DwarfBytes<'a>>;
type Unit<'a> = gimli::Unit<DwarfBytes<'a>>;

const NAME_ATTRIBUTES: [gimli::DwAt; 3] = [
    gimli::DW_AT_linkage_name,
    gimli::DW_AT_MIPS_linkage_name,
    gimli::DW_AT_name,
];
const ORIGIN_ATTRIBUTES: [gimli::DwAt; 2] =
    [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification];

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SourcePosition {
    pub path: String,
    pub line: u32,
}

/// A module's DWARF, relocated as if each kernel were at address 0.
pub(super) struct DebugInfo<'m> {
    sections: HashMap<&'m str, Vec<u8>>,
    units: Units,
}

/// For each function that has code, the bytes of its unit in `.debug_info`.
type Units = HashMap<Subprogram, Range<usize>>;

#[derive(PartialEq, Eq, Hash)]
struct Subprogram {
    name: Vec<u8>,
    start: u64,
}

/// The lines of one kernel or function.
pub(super) struct LineTable<'d>(addr2line::Context<DwarfBytes<'d>>);

impl<'m> DebugInfo<'m> {
    pub fn new(module: &'m Module<'_>) -> Self {
        let mut info = Self {
            sections: relocated_sections(module),
            units: Units::new(),
        };
        let mut units = Units::new();
        // Damaged DWARF keeps the units that were read before the damage.
        let _ = info.index(&mut units);
        info.units = units;
        info
    }

    /// With `unit`, the result has only that part of `.debug_info`.
    fn dwarf(&self, unit: Option<&Range<usize>>) -> gimli::Result<Dwarf<'_>> {
        Dwarf::load(|id| Ok(DwarfBytes::new(self.section(id, unit), LittleEndian)))
    }

    fn section(&self, id: SectionId, unit: Option<&Range<usize>>) -> &[u8] {
        let data = self.sections.get(id.name()).map_or(&[][..], Vec::as_slice);
        match id {
            // Address ranges would lead to the units that were cut away.
            SectionId::DebugAranges => &[],
            SectionId::DebugInfo => unit.and_then(|unit| data.get(unit.clone())).unwrap_or(data),
            _ => data,
        }
    }

    fn index(&self, units: &mut Units) -> gimli::Result<()> {
        let dwarf = self.dwarf(None)?;
        let mut headers = dwarf.units();
        let mut start = 0;
        while let Some(header) = headers.next()? {
            let end = start + header.length_including_self();
            let unit = dwarf.unit(header)?;
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs()? {
                for subprogram in subprograms(&dwarf, &unit, entry)? {
                    units.entry(subprogram).or_insert(start..end);
                }
            }
            start = end;
        }
        Ok(())
    }

    /// Returns the lines of the kernel or function that starts at this offset of its section.
    pub fn line_table(&self, name: &str, start: u64) -> Option<LineTable<'_>> {
        let unit = self.units.get(&Subprogram {
            name: name.into(),
            start,
        })?;
        let dwarf = self.dwarf(Some(unit)).ok()?;
        addr2line::Context::from_dwarf(dwarf).ok().map(LineTable)
    }
}

/// If the entry is a function with code, this returns it under each of its names.
fn subprograms<'d>(
    dwarf: &Dwarf<'d>,
    unit: &Unit<'d>,
    entry: &DebuggingInformationEntry<DwarfBytes<'d>>,
) -> gimli::Result<Vec<Subprogram>> {
    let mut subprograms = Vec::new();
    let Some(low_pc) = entry
        .attr_value(gimli::DW_AT_low_pc)
        .filter(|_| entry.tag() == gimli::DW_TAG_subprogram)
    else {
        return Ok(subprograms);
    };
    let start = dwarf.attr_address(unit, low_pc)?.unwrap_or(0);
    let origin =
        ORIGIN_ATTRIBUTES
            .iter()
            .find_map(|&attribute| match entry.attr_value(attribute)? {
                AttributeValue::UnitRef(offset) => unit.entry(offset).ok(),
                _ => None,
            });
    for named in [entry].into_iter().chain(&origin) {
        for name in NAME_ATTRIBUTES
            .iter()
            .filter_map(|&attribute| named.attr_value(attribute))
        {
            subprograms.push(Subprogram {
                name: dwarf.attr_string(unit, name)?.to_vec(),
                start,
            });
        }
    }
    Ok(subprograms)
}

fn relocated_sections<'m>(module: &'m Module<'_>) -> HashMap<&'m str, Vec<u8>> {
    let mut by_index = HashMap::new();
    for (index, section) in module.sections().iter().enumerate() {
        if section.role == Role::Dwarf {
            by_index.insert(index, section.data.to_vec());
        }
    }
    for relocation in module.relocations() {
        if let Some(data) = by_index.get_mut(&relocation.section) {
            apply(module, relocation, data);
        }
    }
    by_index
        .into_iter()
        .map(|(index, data)| (&*module.sections()[index].name, data))
        .collect()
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

impl LineTable<'_> {
    /// Returns the line of an instruction, and then each call that it was inlined through.
    pub fn at(&self, offset: u64) -> Vec<SourcePosition> {
        let mut positions = Vec::new();
        let Ok(mut frames) = self.0.find_frames(offset).skip_all_loads() else {
            return positions;
        };
        while let Ok(Some(frame)) = frames.next() {
            let Some(addr2line::Location {
                file: Some(path),
                line: Some(line),
                ..
            }) = frame.location
            else {
                break;
            };
            positions.push(SourcePosition {
                path: path.into(),
                line,
            });
        }
        positions
    }
}
