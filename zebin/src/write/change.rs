//! Changes to a module that keep its indices consistent.

use super::layout::encode_relocations;
use crate::format::{Binding, PREFETCH_BYTES, Role, SymbolType};
use crate::{Class, Header, Module, Notes, RawLayout, Relocation, Result, Section, Symbol};
use std::borrow::Cow;
use zeinfo_schema::ZeInfo;

impl<'a> Section<'a> {
    /// With the type and flags that IGC gives this name.
    pub(crate) fn new(name: impl Into<Cow<'a, str>>, data: impl Into<Cow<'a, [u8]>>) -> Self {
        let name = name.into();
        let (kind, flags) = Role::implied_by(&name);
        let role = Role::of(kind, &name);
        Self {
            name,
            kind,
            role,
            flags,
            address: 0,
            align: 0,
            entry_size: 0,
            link: 0,
            info: 0,
            data: data.into(),
            zero_fill: 0,
            offset: 0,
            name_offset: 0,
        }
    }

    #[cfg(any(feature = "folder", feature = "ocloc"))]
    pub(crate) fn with_kind(self, kind: crate::format::SectionType) -> Self {
        Self { kind, role: Role::of(kind, &self.name), ..self }
    }

    /// Adds the zeros that the hardware may prefetch after this much code, and rounds up as IGC does.
    pub(crate) fn pad_code(&mut self, code_length: usize) {
        if self.data.len() < code_length + PREFETCH_BYTES {
            self.zero_fill = ((code_length + PREFETCH_BYTES).next_multiple_of(64) - self.data.len()) as u64;
        }
    }

    pub(crate) fn set_relocations(&mut self, class: Class, entries: impl IntoIterator<Item = Relocation>) {
        self.data = encode_relocations(class, self.kind, entries).into();
    }
}

impl<'a> Symbol<'a> {
    pub(crate) fn new(
        name: impl Into<Cow<'a, str>>,
        kind: SymbolType,
        binding: Binding,
        section: usize,
        range: (u64, u64),
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            binding,
            section: section as u16,
            value: range.0,
            size: range.1,
            ..Self::default()
        }
    }
}

impl<'a> Module<'a> {
    /// A new module. The string and symbol tables are among the sections, with no data.
    pub(crate) fn assemble(
        header: Header,
        sections: Vec<Section<'a>>,
        symbols: Vec<Symbol<'a>>,
        names_index: usize,
    ) -> Self {
        let symbols_index =
            sections.iter().position(|it| it.role == Role::Symbols && it.has_sound_entries(header.class));
        let (metrics_overflow, layout) = (Cow::default(), RawLayout::default());
        Self {
            header,
            sections,
            symbols,
            names_index,
            symbols_index,
            metrics_overflow,
            source: &[],
            is_edited: true,
            layout,
        }
    }

    fn set_data(&mut self, role: Role, data: Vec<u8>) {
        self.is_edited = true;
        match self.sections.iter_mut().find(|section| section.role == role) {
            Some(section) => section.data = data.into(),
            None => self.sections.push(Section::new(role.section_name(), data)),
        }
    }

    /// Replaces the zeinfo. [`Module::check`] tells whether it still fits the rest.
    pub fn set_zeinfo(&mut self, zeinfo: &ZeInfo<'_>) -> Result<()> {
        self.set_data(Role::ZeInfo, zeinfo.emit()?.into_bytes());
        Ok(())
    }

    /// Replaces all notes. Nothing else adds or changes note 8, which describes the code.
    pub fn set_notes(&mut self, notes: &Notes<'_>) {
        self.set_data(Role::Notes, notes.encode());
    }

    /// Removes sections, with their relocations and symbols. The string and symbol tables always stay.
    ///
    /// A symbol that a remaining relocation names becomes undefined instead.
    pub fn remove_sections(&mut self, is_unwanted: impl Fn(&Section<'a>) -> bool) {
        let class = self.header.class;
        let is_table = |index: usize| index == 0 || index == self.names_index || Some(index) == self.symbols_index;
        let goes = |index: usize| !is_table(index) && self.sections.get(index).is_some_and(&is_unwanted);
        let stays = |(index, section): (usize, &Section<'_>)| {
            !(goes(index) || section.role == Role::Relocations && goes(section.info as usize))
        };
        let sections = Renumbering::new(self.sections.iter().enumerate().map(stays));
        if !sections.0.contains(&None) {
            return;
        }

        let mut symbol_stays: Vec<_> =
            self.symbols.iter().map(|symbol| sections.get(symbol.section.into()).is_some()).collect();
        for (section, _) in self.sections.iter().zip(&sections.0).filter(|(_, index)| index.is_some()) {
            for relocation in section.relocations(class) {
                symbol_stays.get_mut(relocation.symbol as usize).into_iter().for_each(|stays| *stays = true);
            }
        }
        let symbols = Renumbering::new(symbol_stays.into_iter());

        sections.retain(&mut self.sections);
        symbols.retain(&mut self.symbols);
        for symbol in &mut self.symbols {
            symbol.section = sections.get(symbol.section.into()).unwrap_or(0) as u16;
        }
        for section in &mut self.sections {
            section.link = sections.get(section.link).unwrap_or(0);
            match section.role {
                Role::GtPin => section.info = symbols.get(section.info).unwrap_or(0),
                Role::Relocations => section.info = sections.get(section.info).unwrap_or(0),
                _ => {}
            }
            let renumber = |entry: Relocation| Relocation { symbol: symbols.get(entry.symbol).unwrap_or(0), ..entry };
            let entries: Vec<_> = section.relocations(class).map(renumber).collect();
            if !entries.is_empty() {
                section.set_relocations(class, entries);
            }
        }
        let renumber = |index: usize| sections.get(index as u32).unwrap_or(0) as usize;
        (self.names_index, self.symbols_index, self.is_edited) =
            (renumber(self.names_index), self.symbols_index.map(renumber), true);
    }
}

/// For each old index, the new one.
struct Renumbering(Vec<Option<u32>>);

impl Renumbering {
    fn new(stays: impl Iterator<Item = bool>) -> Self {
        let mut next = 0..;
        Self(stays.map(|stays| stays.then(|| next.next()).flatten()).collect())
    }

    /// Indices outside the table, such as `SHN_ABS`, keep their value.
    fn get(&self, index: u32) -> Option<u32> {
        self.0.get(index as usize).copied().unwrap_or(Some(index))
    }

    fn retain<T>(&self, items: &mut Vec<T>) {
        let mut indices = self.0.iter();
        items.retain(|_| indices.next().is_some_and(Option::is_some));
    }
}
