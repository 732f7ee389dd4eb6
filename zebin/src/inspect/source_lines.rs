//! From an offset in a kernel to its place in the source, through DWARF.
//!
//! Each kernel has a compile unit whose addresses count from its own start. The symbols that should
//! say which kernel are unnamed in ocloc 26.27, so a unit is found by the functions that it defines.

use crate::Module;
use crate::format::{FileType, RelocationType, Role};
use gimli::{EndianSlice, LittleEndian, SectionId};
use hashbrown::HashMap;
use std::ops::Range;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    pub path: String,
    pub number: u32,
}

/// A module's DWARF, relocated as if each kernel were at address 0.
pub(crate) struct DebugInfo<'m> {
    sections: HashMap<&'m str, Vec<u8>>,
    /// By the name and start of a function that has code: the bytes of its unit in `.debug_info`.
    units: HashMap<(Vec<u8>, u64), Range<usize>>,
}

/// The lines of one kernel or function.
pub(crate) struct Lines<'d>(addr2line::Context<Reader<'d>>);

impl<'m> DebugInfo<'m> {
    pub fn new(module: &'m Module<'_>) -> Self {
        let dwarf = module.sections().iter().enumerate().filter(|(_, section)| section.role == Role::Dwarf);
        let mut by_index: HashMap<_, _> =
            dwarf.map(|(index, section)| (index, (&*section.name, section.data.to_vec()))).collect();
        // In a debug image, symbol values are addresses.
        let is_image = module.header().file_type == FileType::EXEC;
        for (section, relocation) in module.relocations() {
            let symbol = module.symbols().get(relocation.symbol as usize).filter(|_| !is_image);
            let value = symbol.map_or(0, |symbol| symbol.value).wrapping_add_signed(relocation.addend).to_le_bytes();
            let width = if relocation.kind == RelocationType::ADDRESS { 8 } else { 4 };
            let field = by_index
                .get_mut(&section)
                .and_then(|(_, data)| data.get_mut(usize::try_from(relocation.offset).ok()?..)?.get_mut(..width));
            if let (Some(field), RelocationType::ADDRESS | RelocationType::ADDRESS_LOW) = (field, relocation.kind) {
                field.copy_from_slice(&value[..width]);
            }
        }
        let mut info = Self { sections: by_index.into_values().collect(), units: HashMap::new() };
        let mut units = HashMap::new();
        // Damaged DWARF keeps the units that were read before the damage.
        let _ = info.index(&mut units);
        info.units = units;
        info
    }

    fn dwarf(&self, unit: Option<Range<usize>>) -> gimli::Result<gimli::Dwarf<Reader<'_>>> {
        gimli::Dwarf::load(|id| {
            let data = self.sections.get(id.name()).map_or(&[][..], Vec::as_slice);
            let part = unit.clone().filter(|_| id == SectionId::DebugInfo).and_then(|unit| data.get(unit));
            // Address ranges would lead to the units that were cut away.
            Ok(Reader::new(if id == SectionId::DebugAranges { &[] } else { part.unwrap_or(data) }, LittleEndian))
        })
    }

    fn index(&self, units: &mut HashMap<(Vec<u8>, u64), Range<usize>>) -> gimli::Result<()> {
        let dwarf = self.dwarf(None)?;
        let (mut headers, mut start) = (dwarf.units(), 0);
        while let Some(header) = headers.next()? {
            let range = start..start + header.length_including_self();
            start = range.end;
            let unit = dwarf.unit(header)?;
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs()? {
                let Some(low_pc) =
                    entry.attr_value(gimli::DW_AT_low_pc).filter(|_| entry.tag() == gimli::DW_TAG_subprogram)
                else {
                    continue;
                };
                let address = dwarf.attr_address(&unit, low_pc)?.unwrap_or(0);
                let origin =
                    [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification].into_iter().find_map(|name| match entry
                        .attr_value(
                        name,
                    )? {
                        gimli::AttributeValue::UnitRef(offset) => unit.entry(offset).ok(),
                        _ => None,
                    });
                for entry in [Some(entry), origin.as_ref()].into_iter().flatten() {
                    for name in [gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name, gimli::DW_AT_name]
                        .into_iter()
                        .filter_map(|it| entry.attr_value(it))
                    {
                        units.entry((dwarf.attr_string(&unit, name)?.to_vec(), address)).or_insert(range.clone());
                    }
                }
            }
        }
        Ok(())
    }

    /// The lines of the kernel or function that starts at this offset of its section.
    pub fn lines(&self, name: &str, start: u64) -> Option<Lines<'_>> {
        let unit = self.units.get(&(name.as_bytes().to_vec(), start))?;
        addr2line::Context::from_dwarf(self.dwarf(Some(unit.clone())).ok()?).ok().map(Lines)
    }
}

impl Lines<'_> {
    /// The line of an instruction, then each call that it was inlined through.
    pub fn at(&self, offset: u64) -> Vec<Line> {
        let Ok(mut frames) = self.0.find_frames(offset).skip_all_loads() else { return Vec::new() };
        let locations = std::iter::from_fn(|| frames.next().ok()?).map(|frame| frame.location);
        locations
            .map_while(|location| location.and_then(|it| Some(Line { path: it.file?.into(), number: it.line? })))
            .collect()
    }
}
