//! Changes a module, and keeps its indices consistent.

use crate::format::Role;
use crate::{Class, Module, Notes, Result, Section};
use zeinfo_schema::ZeInfo;

impl<'a> Module<'a> {
    pub(crate) fn set_data(&mut self, role: Role, data: Vec<u8>) {
        self.is_edited = true;
        match self
            .sections
            .iter_mut()
            .find(|section| section.role == role)
        {
            Some(section) => section.data = data.into(),
            None => self.sections.push(Section::new(role.section_name(), data)),
        }
    }

    /// Replaces the zeinfo. [`Module::check`] tells whether it still fits the rest.
    pub fn set_zeinfo(&mut self, zeinfo: &ZeInfo<'_>) -> Result<()> {
        self.set_data(Role::ZeInfo, zeinfo.emit()?.into_bytes());
        Ok(())
    }

    /// Replaces all notes. Nothing else adds or changes the note of the IAB layout, which describes
    /// the code.
    pub fn set_notes(&mut self, notes: &Notes<'_>) {
        self.set_data(Role::Notes, notes.encode());
    }

    /// Removes sections, with their relocations and symbols. The string and symbol tables always
    /// stay.
    ///
    /// A symbol that a remaining relocation names becomes undefined instead.
    pub fn remove_sections(&mut self, is_unwanted: impl Fn(&Section<'a>) -> bool) {
        let sections = self.sections_that_stay(is_unwanted);
        if sections.keeps_all() {
            return;
        }
        sections.retain(&mut self.sections);
        let symbols = self.symbols_that_stay(&sections);
        symbols.retain(&mut self.symbols);

        for symbol in &mut self.symbols {
            symbol.section = sections.new_or_zero(symbol.section.into()) as u16;
        }
        for section in &mut self.sections {
            renumber(section, self.header.class, &sections, &symbols);
        }
        self.names_index = sections.new_or_zero(self.names_index as u32) as usize;
        self.symbols_index = self
            .symbols_index
            .map(|index| sections.new_or_zero(index as u32) as usize);
        self.is_edited = true;
    }

    fn sections_that_stay(&self, is_unwanted: impl Fn(&Section<'a>) -> bool) -> Renumbering {
        let is_table = |index: usize| {
            index == 0 || index == self.names_index || Some(index) == self.symbols_index
        };
        let goes =
            |index: usize| !is_table(index) && self.sections.get(index).is_some_and(&is_unwanted);
        let mut stays = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            let loses_target = section.role == Role::Relocations && goes(section.info as usize);
            stays.push(!goes(index) && !loses_target);
        }
        Renumbering::new(&stays)
    }

    /// The sections that go must be gone already.
    fn symbols_that_stay(&self, sections: &Renumbering) -> Renumbering {
        let mut stays: Vec<_> = self
            .symbols
            .iter()
            .map(|symbol| sections.get(symbol.section.into()).is_some())
            .collect();
        for relocation in self.relocations() {
            if let Some(stays) = stays.get_mut(relocation.symbol as usize) {
                *stays = true;
            }
        }
        Renumbering::new(&stays)
    }
}

fn renumber(
    section: &mut Section<'_>,
    class: Class,
    sections: &Renumbering,
    symbols: &Renumbering,
) {
    section.link = sections.new_or_zero(section.link);
    match section.role {
        Role::GtPin => section.info = symbols.new_or_zero(section.info),
        Role::Relocations => section.info = sections.new_or_zero(section.info),
        _ => {}
    }
    let mut entries: Vec<_> = section.relocations(class).collect();
    for entry in &mut entries {
        entry.symbol = symbols.new_or_zero(entry.symbol);
    }
    if !entries.is_empty() {
        section.set_relocations(class, &entries);
    }
}

/// The new index for each old one, or `None` for what is removed.
struct Renumbering(Vec<Option<u32>>);

impl Renumbering {
    fn new(stays: &[bool]) -> Self {
        let mut indices = Vec::with_capacity(stays.len());
        let mut next = 0;
        for &stays in stays {
            indices.push(stays.then_some(next));
            next += u32::from(stays);
        }
        Self(indices)
    }

    fn keeps_all(&self) -> bool {
        !self.0.contains(&None)
    }

    /// An index outside the table, such as `SHN_ABS`, keeps its value.
    fn get(&self, index: u32) -> Option<u32> {
        self.0.get(index as usize).copied().unwrap_or(Some(index))
    }

    fn new_or_zero(&self, index: u32) -> u32 {
        self.get(index).unwrap_or(0)
    }

    fn retain<T>(&self, items: &mut Vec<T>) {
        let numbered = std::mem::take(items).into_iter().zip(&self.0);
        *items = numbered
            .filter(|(_, index)| index.is_some())
            .map(|(item, _)| item)
            .collect();
    }
}
