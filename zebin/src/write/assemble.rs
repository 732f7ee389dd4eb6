//! Turns the named parts of a builder into numbered sections, symbols and relocations.

use crate::format::{Binding, HOLDER, Role, SectionType, SymbolType};
use crate::{Class, Header, Module, Relocation, Result, Section, Symbol};
use hashbrown::HashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The place of a symbol or a relocation in a [`ModuleBuilder`](super::ModuleBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// The code of the kernel with this name.
    Kernel(&'a str),
    /// The code of all exported functions.
    Functions,
    /// The constants, followed by those that start as zeros.
    Constants,
    /// The variables, followed by those that start as zeros.
    Variables,
    /// The printf strings.
    Strings,
}

impl Part<'_> {
    pub(super) fn section_name(self) -> String {
        match self {
            Self::Kernel(name) => format!(".text.{name}"),
            Self::Functions => format!(".text.{HOLDER}"),
            Self::Constants => Role::Constants.section_name().into(),
            Self::Variables => Role::Variables.section_name().into(),
            Self::Strings => Role::Strings.section_name().into(),
        }
    }
}

/// What a builder has been given.
#[derive(Clone, Debug, Default)]
pub(super) struct Contents<'a> {
    pub code: Vec<Section<'a>>,
    pub data: Vec<Section<'a>>,
    pub symbols: Vec<PlacedSymbol<'a>>,
    pub relocations: Vec<PlacedRelocation<'a>>,
}

#[derive(Clone, Debug)]
pub(super) struct PlacedSymbol<'a> {
    /// The name of its section.
    pub section: String,
    pub symbol: Symbol<'a>,
}

#[derive(Clone, Debug)]
pub(super) struct PlacedRelocation<'a> {
    /// The name of its section.
    pub section: String,
    pub symbol: &'a str,
    /// Its indices are not set yet.
    pub relocation: Relocation,
}

impl<'a> Contents<'a> {
    /// `metadata` are the sections that come after the relocation tables.
    pub fn assemble(self, header: Header, metadata: Vec<Section<'a>>) -> Result<Module<'a>> {
        let mut sections = vec![Section::empty("")];
        sections.extend(self.code);
        sections.extend(self.data);
        let indices = SectionIndices::new(&sections)?;
        let mut symbols = SymbolTable::new(self.symbols, &indices)?;
        let mut tables = BTreeMap::<usize, Vec<Relocation>>::new();
        for placed in self.relocations {
            let section = indices.of(&placed.section)?;
            let symbol = symbols.find_or_import(placed.symbol);
            tables.entry(section).or_default().push(Relocation {
                section,
                symbol,
                ..placed.relocation
            });
        }
        drop(indices);

        let symbols_index = sections.len();
        let entry_size = header.class.entry_size(SectionType::SYMTAB);
        sections.push(Section {
            entry_size,
            ..Section::empty(Role::Symbols.section_name())
        });
        for (target, entries) in tables {
            let table = relocation_table(header.class, &sections[target].name, &entries);
            sections.push(Section {
                link: symbols_index as u32,
                info: target as u32,
                ..table
            });
        }
        sections.extend(metadata);
        let names_index = sections.len();
        sections.push(Section::empty(Role::Names.section_name()));
        sections[symbols_index].link = names_index as u32;
        Ok(Module::assemble(
            header,
            sections,
            symbols.symbols,
            names_index,
        ))
    }
}

fn relocation_table<'a>(class: Class, target: &str, entries: &[Relocation]) -> Section<'a> {
    let prefix = if entries.iter().any(|entry| entry.addend != 0) {
        ".rela"
    } else {
        ".rel"
    };
    let mut table = Section::empty(format!("{prefix}{target}"));
    table.entry_size = class.entry_size(table.kind);
    table.set_relocations(class, entries);
    table
}

struct SectionIndices<'s>(HashMap<&'s str, usize>);

impl<'s> SectionIndices<'s> {
    fn new(sections: &'s [Section<'_>]) -> Result<Self> {
        let mut indices = HashMap::new();
        for (index, section) in sections.iter().enumerate() {
            if indices.insert(&*section.name, index).is_some() {
                return Err(error!(
                    InvalidInput,
                    "section {} was added twice", section.name
                ));
            }
        }
        Ok(Self(indices))
    }

    fn of(&self, name: &str) -> Result<usize> {
        let index = self.0.get(name).copied();
        index.ok_or_else(|| {
            error!(
                InvalidInput,
                "a symbol or relocation is in {name}, which was not added"
            )
        })
    }
}

struct SymbolTable<'a> {
    symbols: Vec<Symbol<'a>>,
    /// The symbols that relocations can name. Labels are not among them, since their names repeat.
    by_name: HashMap<Cow<'a, str>, u32>,
}

impl<'a> SymbolTable<'a> {
    fn new(mut placed: Vec<PlacedSymbol<'a>>, sections: &SectionIndices<'_>) -> Result<Self> {
        // ELF wants the local symbols first.
        placed.sort_by_key(|placed| placed.symbol.binding.0);
        let mut table = Self {
            symbols: vec![Symbol::default()],
            by_name: HashMap::new(),
        };
        for PlacedSymbol { section, symbol } in placed {
            let index = table.symbols.len() as u32;
            if symbol.kind != SymbolType::NOTYPE
                && table.by_name.insert(symbol.name.clone(), index).is_some()
            {
                return Err(error!(
                    InvalidInput,
                    "symbol {} was defined twice", symbol.name
                ));
            }
            table.symbols.push(Symbol {
                section: sections.of(&section)? as u16,
                ..symbol
            });
        }
        Ok(table)
    }

    fn find_or_import(&mut self, name: &'a str) -> u32 {
        let end = self.symbols.len() as u32;
        let index = *self.by_name.entry(name.into()).or_insert(end);
        if index == end {
            self.symbols
                .push(Symbol::new(name, SymbolType::NOTYPE, Binding::GLOBAL));
        }
        index
    }
}
