//! Finds the place that each symbol's name leads to.

use super::segments::{Segment, SegmentKind, Segments};
use crate::finding::{Code, Findings};
use crate::format::{Binding, Role, SymbolType};
use crate::{Decoded, Module, Section, Symbol};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

const PAGE_BYTES: u64 = 64 << 10;

/// Where a global variable or an exported function is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Global {
    /// The index of its segment.
    pub segment: usize,
    /// Its offset there.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub place: Global,
    pub is_global: bool,
}

#[derive(Clone)]
pub(super) struct Symbols<'d> {
    by_name: HashMap<&'d str, Definition>,
    /// For each symbol that a relocation names, what its name leads to. Names are long, so each is
    /// looked up once.
    by_index: Vec<Option<Definition>>,
}

impl<'d> Symbols<'d> {
    pub fn new(decoded: &'d Decoded<'d>, segments: &Segments<'d>, findings: &mut Findings) -> Self {
        let module = decoded.module;
        let symbols = module.symbols();
        let mut definer = Definer {
            module,
            segments,
            findings,
            by_name: HashMap::new(),
            exports_segment: segments.holder,
        };
        for symbol in symbols
            .iter()
            .filter(|symbol| symbol.binding == Binding::GLOBAL)
        {
            definer.define(symbol);
        }

        // A local symbol counts only once a relocation names it.
        let mut is_used = vec![false; symbols.len()];
        for relocation in module
            .relocations()
            .filter(|relocation| segments.home(relocation.section).is_some())
        {
            let index = relocation.symbol as usize;
            if is_used.get(index) != Some(&false) {
                continue;
            }
            is_used[index] = true;
            if symbols[index].binding != Binding::GLOBAL {
                definer.define(&symbols[index]);
            }
        }

        let by_name = definer.by_name;
        let mut by_index = vec![None; symbols.len()];
        for index in (0..symbols.len()).filter(|&index| is_used[index]) {
            by_index[index] = by_name.get(&*symbols[index].name).copied();
        }
        Self { by_name, by_index }
    }

    pub fn named(&self, name: &str) -> Option<Definition> {
        self.by_name.get(name).copied()
    }

    pub fn used(&self, index: u32) -> Option<Definition> {
        self.by_index.get(index as usize).copied().flatten()
    }
}

struct Definer<'d, 'w> {
    module: &'d Module<'d>,
    segments: &'w Segments<'d>,
    findings: &'w mut Findings,
    by_name: HashMap<&'d str, Definition>,
    /// The one segment that may hold global functions.
    exports_segment: Option<usize>,
}

impl<'d> Definer<'d, '_> {
    /// Makes a symbol known by its name, unless the name is taken.
    fn define(&mut self, symbol: &'d Symbol<'d>) {
        let is_function = symbol.kind == SymbolType::FUNC;
        let index = usize::from(symbol.section);
        let Some(section) = self
            .module
            .sections()
            .get(index)
            .filter(|_| is_function || symbol.kind == SymbolType::OBJECT)
        else {
            return;
        };
        let Some(home) = self
            .segments
            .home(index)
            .filter(|_| section.role == Role::Code || !is_function)
        else {
            return self.report_homeless(symbol, section);
        };
        let is_global = symbol.binding == Binding::GLOBAL;
        if is_function && is_global {
            let exports_segment = *self.exports_segment.get_or_insert(home.segment);
            if exports_segment != home.segment {
                self.report(
                    Code::OrphanCode,
                    symbol,
                    "global functions are in more than one section",
                );
            }
        }
        if self.by_name.contains_key(&*symbol.name) {
            return;
        }
        // A variable that starts as zeros can name the data section and lie past its end.
        let place = Global {
            segment: home.segment,
            offset: home.start.saturating_add(symbol.value),
            size: symbol.size,
        };
        self.check_range(symbol, place, &self.segments.all[home.segment]);
        self.by_name
            .insert(&symbol.name, Definition { place, is_global });
    }

    fn report_homeless(&mut self, symbol: &Symbol<'_>, section: &Section<'_>) {
        if symbol.kind == SymbolType::FUNC {
            if section.role == Role::Code || self.segments.home(symbol.section.into()).is_some() {
                self.report(
                    Code::OrphanCode,
                    symbol,
                    format_args!("{} is no kernel's code", section.name),
                );
            }
        } else if section.name == Role::Strings.section_name() {
            self.report(
                Code::MissingData,
                symbol,
                format_args!("{} has type {}", section.name, section.kind),
            );
        }
    }

    fn check_range(&mut self, symbol: &Symbol<'_>, place: Global, segment: &Segment<'_>) {
        let room = segment.size;
        let end = place.offset.checked_add(place.size);
        if end.is_some_and(|end| end <= room) {
            return;
        }
        // The driver measures data against its allocation, which is made of whole pages.
        let is_paged = matches!(
            segment.kind,
            SegmentKind::Constants | SegmentKind::Variables
        );
        let fits_pages = end.unwrap_or(u64::MAX).div_ceil(PAGE_BYTES) <= room.div_ceil(PAGE_BYTES);
        let code = if is_paged && fits_pages {
            Code::SymbolOverrun
        } else {
            Code::SymbolRange
        };
        self.report(
            code,
            symbol,
            format_args!(
                "{} bytes at {:#x} do not fit a segment of {room} bytes",
                place.size, place.offset
            ),
        );
    }

    fn report(&mut self, code: Code, symbol: &Symbol<'_>, message: impl core::fmt::Display) {
        self.findings
            .add(code, format_args!("symbol {}", symbol.name), message);
    }
}
