//! Finds every field of the DWARF that holds a place in one code section.

use super::units::{DebugInfo, PlacedUnit};
use super::{Bytes, Unit, line_program};
use gimli::{AttributeValue, CallFrameInstruction, CieOrFde, Reader, SectionId, UnwindSection};
use std::collections::BTreeSet;

/// A field that holds an address, counted from `base`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AddressField {
    pub section: SectionId,
    pub offset: usize,
    pub width: usize,
    pub address: u64,
    pub base: u64,
}

/// The fields of one code section, apart from its line programs.
#[derive(Default)]
pub(super) struct Addresses {
    pub fields: BTreeSet<AddressField>,
    /// The lengths of the frame descriptions that hold further addresses in their instructions.
    pub stepping_frames: Vec<AddressField>,
}

impl DebugInfo {
    /// Returns every offset in a code section that the DWARF names.
    pub fn named_offsets(&self, section: usize) -> gimli::Result<BTreeSet<u64>> {
        let fields = self.addresses(section)?.fields;
        let mut offsets: BTreeSet<_> = fields.iter().map(|field| field.address).collect();
        for placed in self.units_of(section) {
            offsets.extend(line_program::row_addresses(&self.unit(placed)?)?);
        }
        Ok(offsets)
    }

    pub(super) fn unit(&self, placed: &PlacedUnit) -> gimli::Result<Unit<'_>> {
        let dwarf = self.sections.dwarf(Some(&placed.bytes))?;
        let header = dwarf.units().next()?;
        dwarf.unit(header.ok_or(gimli::Error::MissingUnitDie)?)
    }

    pub(super) fn addresses(&self, section: usize) -> gimli::Result<Addresses> {
        let mut addresses = Addresses::default();
        for placed in self.units_of(section) {
            self.read_entries(placed, &mut addresses)?;
        }
        self.read_frames(section, &mut addresses)?;
        Ok(addresses)
    }

    /// Returns the field of a unit that says where its line program is.
    pub(super) fn line_program_field(
        &self,
        placed: &PlacedUnit,
    ) -> gimli::Result<Option<AddressField>> {
        let unit = self.unit(placed)?;
        let mut entries = unit.entries_raw(None)?;
        let Some(abbreviation) = entries.read_abbreviation()? else {
            return Ok(None);
        };
        for &specification in abbreviation.attributes() {
            let start = entries.next_offset().0;
            if let AttributeValue::DebugLineRef(line) =
                entries.read_attribute(specification)?.value()
            {
                return Ok(Some(AddressField {
                    section: SectionId::DebugInfo,
                    offset: placed.bytes.start + start,
                    width: entries.next_offset().0 - start,
                    address: line.0 as u64,
                    base: 0,
                }));
            }
        }
        Ok(None)
    }

    fn read_entries(&self, placed: &PlacedUnit, found: &mut Addresses) -> gimli::Result<()> {
        let unit = self.unit(placed)?;
        let mut entries = unit.entries_raw(None)?;
        while !entries.is_empty() {
            let Some(abbreviation) = entries.read_abbreviation()? else {
                continue;
            };
            let mut low_pc = 0;
            for &specification in abbreviation.attributes() {
                let start = entries.next_offset().0;
                let attribute = entries.read_attribute(specification)?;
                let mut field = AddressField {
                    section: SectionId::DebugInfo,
                    offset: placed.bytes.start + start,
                    width: entries.next_offset().0 - start,
                    address: 0,
                    base: 0,
                };
                match attribute.value() {
                    AttributeValue::Addr(address) => {
                        field.address = address;
                        low_pc = address;
                    }
                    AttributeValue::Udata(length) if attribute.name() == gimli::DW_AT_high_pc => {
                        if attribute.form() == gimli::DW_FORM_udata {
                            return Err(gimli::Error::UnsupportedAttributeForm(attribute.form()));
                        }
                        field.base = low_pc;
                        field.address = low_pc.wrapping_add(length);
                    }
                    AttributeValue::RangeListsRef(list) => {
                        self.read_list(&unit, SectionId::DebugRanges, list.0, found)?;
                        continue;
                    }
                    AttributeValue::LocationListsRef(list) => {
                        self.read_list(&unit, SectionId::DebugLoc, list.0, found)?;
                        continue;
                    }
                    _ => continue,
                }
                found.fields.insert(field);
            }
        }
        Ok(())
    }

    /// Reads a list of address ranges in the form of DWARF 4, which IGC writes.
    fn read_list(
        &self,
        unit: &Unit<'_>,
        section: SectionId,
        offset: usize,
        found: &mut Addresses,
    ) -> gimli::Result<()> {
        let encoding = unit.encoding();
        if encoding.version > 4 {
            return Err(gimli::Error::UnknownVersion(encoding.version.into()));
        }
        let whole = self.sections.bytes(section);
        let mut rest = whole;
        rest.skip(offset)?;
        loop {
            let begin = read_field(
                section,
                whole,
                &mut rest,
                encoding.address_size,
                unit.low_pc,
            )?;
            let end = read_field(
                section,
                whole,
                &mut rest,
                encoding.address_size,
                unit.low_pc,
            )?;
            let is_end_of_list = begin.address == begin.base && end.address == end.base;
            // Several entries can share a list.
            if is_end_of_list || !found.fields.insert(begin) {
                return Ok(());
            }
            found.fields.insert(end);
            if section == SectionId::DebugLoc {
                let expression_bytes = rest.read_u16()?;
                rest.skip(expression_bytes.into())?;
            }
        }
    }

    /// Frame descriptions name no unit, but come in the order of the units and cover a function each.
    fn read_frames(&self, section: usize, found: &mut Addresses) -> gimli::Result<()> {
        let whole = self.sections.bytes(SectionId::DebugFrame);
        let frames = gimli::DebugFrame::from(whole);
        let bases = gimli::BaseAddresses::default();
        let mut entries = frames.entries(&bases);
        let mut units = self.units.iter().peekable();
        let mut seen = BTreeSet::new();
        while let Some(entry) = entries.next()? {
            let CieOrFde::Fde(partial) = entry else {
                continue;
            };
            let frame = partial.parse(gimli::DebugFrame::cie_from_offset)?;
            let start = frame.initial_address();
            let covered = start..start.wrapping_add(frame.len());
            while let Some(unit) = units.peek() {
                if unit.functions.contains(&covered) && seen.insert(start) {
                    break;
                }
                units.next();
                seen.clear();
            }
            if units.peek().is_none_or(|unit| unit.code != Some(section)) {
                continue;
            }
            let encoding = frame.cie().encoding();
            let header_bytes = encoding.format.initial_length_size() + encoding.format.word_size();
            let mut rest = whole;
            rest.skip(frame.offset() + usize::from(header_bytes))?;
            let size = encoding.address_size;
            let begin = read_field(SectionId::DebugFrame, whole, &mut rest, size, 0)?;
            let length = read_field(SectionId::DebugFrame, whole, &mut rest, size, start)?;
            found.fields.extend([begin, length]);
            let mut instructions = frame.instructions(&frames, &bases);
            while let Some(instruction) = instructions.next()? {
                if let CallFrameInstruction::AdvanceLoc { .. }
                | CallFrameInstruction::SetLoc { .. } = instruction
                {
                    found.stepping_frames.push(length);
                    break;
                }
            }
        }
        Ok(())
    }
}

fn read_field<'d>(
    section: SectionId,
    whole: Bytes<'d>,
    rest: &mut Bytes<'d>,
    width: u8,
    base: u64,
) -> gimli::Result<AddressField> {
    let offset = rest.offset_from(whole);
    Ok(AddressField {
        section,
        offset,
        width: width.into(),
        address: base.wrapping_add(rest.read_address(width)?),
        base,
    })
}
