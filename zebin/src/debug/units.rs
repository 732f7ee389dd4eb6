//! Finds out which code section each compile unit describes.
//!
//! A unit's addresses count from the start of its section. The symbol that should name the section
//! is often unnamed or wrong in ocloc 26.27, and SYCL gives a kernel's entry another name than the
//! kernel has. So the evidence is, in this order: the names of the unit's functions, that symbol,
//! and the order and size of the sections.

use super::lines::LineTable;
use super::sections::Sections;
use super::{Bytes, Dwarf, Unit};
use crate::Module;
use crate::format::{Role, SymbolType, code_length};
use gimli::{AttributeValue, DebuggingInformationEntry, SectionId};
use hashbrown::HashMap;
use std::ops::Range;

const NAME_ATTRIBUTES: [gimli::DwAt; 3] = [
    gimli::DW_AT_linkage_name,
    gimli::DW_AT_MIPS_linkage_name,
    gimli::DW_AT_name,
];
const ORIGIN_ATTRIBUTES: [gimli::DwAt; 2] =
    [gimli::DW_AT_abstract_origin, gimli::DW_AT_specification];

/// A module's DWARF.
pub(crate) struct DebugInfo {
    pub(super) sections: Sections,
    pub(super) units: Vec<PlacedUnit>,
    /// Why not all units could be read. Those before the damage are kept.
    pub damage: Option<gimli::Error>,
}

pub(super) struct PlacedUnit {
    /// Its bytes in `.debug_info`.
    pub bytes: Range<usize>,
    /// The index of its code section.
    pub code: Option<usize>,
    /// The addresses of each of its functions.
    #[cfg_attr(not(feature = "folder"), expect(dead_code))]
    pub functions: Vec<Range<u64>>,
}

/// The code sections that units can describe.
struct Candidates<'m> {
    /// The section of each function, or `None` if several have one of that name.
    by_function: HashMap<&'m [u8], Option<usize>>,
    /// The sections that relocations in `.debug_info` name, by the offset of the relocation.
    named_at: Vec<NamedSection>,
    lengths: HashMap<usize, u64>,
    /// The sections of each length that no unit has taken yet, with the first one last.
    free_by_length: HashMap<u64, Vec<usize>>,
}

struct NamedSection {
    offset: usize,
    section: usize,
}

impl DebugInfo {
    pub fn new(module: &Module<'_>) -> Self {
        Self::before_edits(module, &HashMap::new())
    }

    /// Reads DWARF that describes some code sections as they were, when they had these lengths.
    pub(super) fn before_edits(module: &Module<'_>, old_lengths: &HashMap<usize, u64>) -> Self {
        let sections = Sections::new(module);
        let mut units = Vec::new();
        let mut damage = None;
        if !sections.bytes(SectionId::DebugInfo).is_empty() {
            let mut candidates = Candidates::new(module, old_lengths);
            damage = read_units(&sections, &mut candidates, &mut units).err();
        }
        Self {
            sections,
            units,
            damage,
        }
    }

    /// Tells whether the module has any unit.
    pub fn is_empty(&self) -> bool {
        self.units.is_empty() && self.damage.is_none()
    }

    pub(super) fn units_of(&self, section: usize) -> impl Iterator<Item = &PlacedUnit> {
        self.units
            .iter()
            .filter(move |unit| unit.code == Some(section))
    }

    /// Returns the lines of a code section, if a unit describes it.
    pub fn line_table(&self, section: usize) -> gimli::Result<Option<LineTable<'_>>> {
        let mut contexts = Vec::new();
        for unit in self.units_of(section) {
            let dwarf = self.sections.dwarf(Some(&unit.bytes))?;
            contexts.push(addr2line::Context::from_dwarf(dwarf)?);
        }
        if contexts.is_empty() {
            return self.damage.map_or(Ok(None), Err);
        }
        Ok(Some(LineTable(contexts)))
    }
}

fn read_units(
    sections: &Sections,
    candidates: &mut Candidates<'_>,
    units: &mut Vec<PlacedUnit>,
) -> gimli::Result<()> {
    let dwarf = sections.dwarf(None)?;
    let mut headers = dwarf.units();
    let mut start = 0;
    while let Some(header) = headers.next()? {
        let bytes = start..start + header.length_including_self();
        start = bytes.end;
        let unit = dwarf.unit(header)?;
        let mut functions = Vec::new();
        let mut by_name = None;
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            if entry.tag() != gimli::DW_TAG_subprogram {
                continue;
            }
            let Some(range) = dwarf.die_ranges(&unit, entry)?.next()? else {
                continue;
            };
            functions.push(range.begin..range.end);
            if by_name.is_none() {
                let names = names(&dwarf, &unit, entry)?;
                by_name = names
                    .iter()
                    .find_map(|name| *candidates.by_function.get(name)?);
            }
        }
        let end = functions.iter().map(|function| function.end).max();
        let code = by_name.or_else(|| candidates.guess(&bytes, end));
        if let Some(section) = code {
            candidates.take(section);
        }
        units.push(PlacedUnit {
            bytes,
            code,
            functions,
        });
    }
    Ok(())
}

fn names<'d>(
    dwarf: &Dwarf<'d>,
    unit: &Unit<'d>,
    entry: &DebuggingInformationEntry<Bytes<'d>>,
) -> gimli::Result<Vec<&'d [u8]>> {
    let origin =
        ORIGIN_ATTRIBUTES
            .iter()
            .find_map(|&attribute| match entry.attr_value(attribute)? {
                AttributeValue::UnitRef(offset) => unit.entry(offset).ok(),
                _ => None,
            });
    let mut names = Vec::new();
    for named in [entry].into_iter().chain(&origin) {
        for attribute in NAME_ATTRIBUTES {
            if let Some(name) = named.attr_value(attribute) {
                names.push(dwarf.attr_string(unit, name)?.slice());
            }
        }
    }
    Ok(names)
}

impl<'m> Candidates<'m> {
    fn new(module: &'m Module<'_>, old_lengths: &HashMap<usize, u64>) -> Self {
        let mut candidates = Self {
            by_function: HashMap::new(),
            named_at: Vec::new(),
            lengths: HashMap::new(),
            free_by_length: HashMap::new(),
        };
        let mut by_name = HashMap::new();
        for (index, section) in module.sections().iter().enumerate().rev() {
            if section.role == Role::Code {
                let length = old_lengths.get(&index).copied();
                let length = length.unwrap_or_else(|| code_length(&section.data) as u64);
                candidates.lengths.insert(index, length);
                candidates
                    .free_by_length
                    .entry(length)
                    .or_default()
                    .push(index);
                by_name.insert(&*section.name, index);
            }
        }
        for symbol in module.symbols() {
            let section = usize::from(symbol.section);
            if symbol.kind == SymbolType::FUNC && candidates.lengths.contains_key(&section) {
                let name = symbol.name.as_bytes();
                let is_first = !candidates.by_function.contains_key(name);
                candidates
                    .by_function
                    .insert(name, is_first.then_some(section));
            }
        }
        let mut sections = module.sections().iter();
        let info = sections.position(|section| section.name == SectionId::DebugInfo.name());
        for relocation in module.relocations() {
            let is_in_info = Some(relocation.section) == info;
            let named = by_name.get(module.symbol_name(relocation.symbol));
            if let Some(&section) = named.filter(|_| is_in_info) {
                let offset = relocation.offset as usize;
                candidates.named_at.push(NamedSection { offset, section });
            }
        }
        candidates.named_at.sort_by_key(|named| named.offset);
        candidates
    }

    /// Picks a section for a unit whose functions have no telling names, and end at `end`.
    fn guess(&self, unit: &Range<usize>, end: Option<u64>) -> Option<usize> {
        if self.lengths.len() == 1 {
            return self.lengths.keys().next().copied();
        }
        let end = end?;
        let first = self
            .named_at
            .partition_point(|named| named.offset < unit.start);
        let named = self
            .named_at
            .get(first)
            .filter(|named| named.offset < unit.end);
        let named = named.map(|named| named.section);
        let next_free = || self.free_by_length.get(&end)?.last().copied();
        named
            .filter(|section| self.lengths[section] == end)
            .or_else(next_free)
    }

    /// Units come in the order of their sections, so this also rules out the sections before.
    fn take(&mut self, section: usize) {
        if let Some(free) = self.free_by_length.get_mut(&self.lengths[&section]) {
            free.truncate(free.partition_point(|&other| other > section));
        }
    }
}
