//! Makes sections, symbols and modules that were not read from a file.

use super::tables::encode_relocations;
use crate::format::{Binding, PREFETCH_BYTES, Role, SectionType, SymbolType};
use crate::read::RawLayout;
use crate::{Class, Header, Module, Relocation, Section, Symbol};
use std::borrow::Cow;

/// IGC rounds the size of a code section up to a multiple of this.
const CODE_ALIGNMENT: usize = 64;

impl<'a> Section<'a> {
    /// Makes a section with the type and flags that IGC gives this name.
    pub(crate) fn new(name: impl Into<Cow<'a, str>>, data: impl Into<Cow<'a, [u8]>>) -> Self {
        let name = name.into();
        let usual = Role::usual_header(&name);
        Self {
            role: Role::of(usual.kind, &name),
            name,
            kind: usual.kind,
            flags: usual.flags,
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

    pub(crate) fn empty(name: impl Into<Cow<'a, str>>) -> Self {
        Self::new(name, Vec::new())
    }

    pub(crate) fn with_kind(self, kind: SectionType) -> Self {
        Self {
            kind,
            role: Role::of(kind, &self.name),
            ..self
        }
    }

    /// Adds the zeros that the hardware may prefetch after this much code.
    pub(crate) fn pad_code(&mut self, code_length: usize) {
        let needed = code_length + PREFETCH_BYTES;
        if self.data.len() < needed {
            self.zero_fill = (needed.next_multiple_of(CODE_ALIGNMENT) - self.data.len()) as u64;
        }
    }

    pub(crate) fn set_relocations(&mut self, class: Class, entries: &[Relocation]) {
        self.data = encode_relocations(class, self.kind, entries).into();
    }
}

impl<'a> Symbol<'a> {
    /// Makes a symbol that is not in any section yet.
    pub(crate) fn new(name: impl Into<Cow<'a, str>>, kind: SymbolType, binding: Binding) -> Self {
        Self {
            name: name.into(),
            kind,
            binding,
            ..Self::default()
        }
    }
}

impl<'a> Module<'a> {
    /// Makes a module. Its string and symbol tables are among the sections, but have no data.
    pub(crate) fn assemble(
        header: Header,
        sections: Vec<Section<'a>>,
        symbols: Vec<Symbol<'a>>,
        names_index: usize,
    ) -> Self {
        Self {
            header,
            symbols_index: sections
                .iter()
                .position(|section| section.is_symbol_table(header.class)),
            sections,
            symbols,
            names_index,
            metrics_overflow: Cow::default(),
            source: &[],
            is_edited: true,
            layout: RawLayout::default(),
        }
    }
}
