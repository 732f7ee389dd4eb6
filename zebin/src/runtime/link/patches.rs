//! Decides what each relocation writes.

use super::segments::{Home, SegmentKind, Segments};
use super::symbols::Symbols;
use crate::finding::{Code, Findings};
use crate::format::{RelocationType, Role, special_symbols};
use crate::runtime::implicit_args::IabLayout;
use crate::{Decoded, Relocation};
use alloc::{vec, vec::Vec};
use core::fmt::Display;

const SURFACE_STATE_BYTES: u64 = 64;

/// One field to write.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch<'d> {
    pub offset: u64,
    pub kind: RelocationType,
    pub value: Value<'d>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'d> {
    Constant(u64),
    Address { segment: usize, offset: u64 },
    Import { name: &'d str, addend: i64 },
    WorkPartition,
}

#[derive(Clone)]
pub(super) struct Patches<'d> {
    pub by_segment: Vec<Vec<Patch<'d>>>,
    /// The names that are used but not defined, sorted.
    pub imports: Vec<&'d str>,
}

impl<'d> Patches<'d> {
    pub fn new(
        decoded: &'d Decoded<'d>,
        segments: &Segments<'d>,
        symbols: &Symbols<'d>,
        findings: &mut Findings,
    ) -> Self {
        let per_thread_offsets = segments
            .kernels
            .iter()
            .map(|kernel| kernel.map_or(0, |kernel| kernel.per_thread_offset()))
            .collect();
        let mut resolver = Resolver {
            decoded,
            segments,
            symbols,
            findings,
            per_thread_offsets,
        };
        let mut patches = Self {
            by_segment: vec![Vec::new(); segments.all.len()],
            imports: Vec::new(),
        };
        let mut is_imported = vec![false; decoded.module.symbols().len()];
        for relocation in decoded.module.relocations() {
            let Some(home) = resolver.home_of(&relocation) else {
                continue;
            };
            let Some(patch) = resolver.patch(&relocation, home) else {
                continue;
            };
            patches.by_segment[home.segment].push(patch);
            if let Value::Import { name, .. } = patch.value
                && !is_imported[relocation.symbol as usize]
            {
                is_imported[relocation.symbol as usize] = true;
                patches.imports.push(name);
            }
        }
        patches.imports.sort_unstable();
        patches.imports.dedup();
        patches
    }
}

struct Resolver<'d, 'w> {
    decoded: &'d Decoded<'d>,
    segments: &'w Segments<'d>,
    symbols: &'w Symbols<'d>,
    findings: &'w mut Findings,
    /// There is one for each segment.
    per_thread_offsets: Vec<u32>,
}

impl<'d> Resolver<'d, '_> {
    /// Returns where the relocation's section goes, if it is loaded and the relocation's indices
    /// are sound.
    fn home_of(&mut self, relocation: &Relocation) -> Option<Home> {
        let module = self.decoded.module;
        let Some(section) = module.sections().get(relocation.section) else {
            let message = format_args!(
                "they apply to section {}, which does not exist",
                relocation.section
            );
            self.findings.add(Code::Implausible, "relocations", message);
            return None;
        };
        let place = format_args!("section {}", section.name);
        if relocation.symbol as usize >= module.symbols().len() {
            let message = format_args!(
                "a relocation names symbol {}, which does not exist",
                relocation.symbol
            );
            self.findings.add(Code::RelocationRange, place, message);
            return None;
        }
        let home = self.segments.home(relocation.section);
        if home.is_none() && section.role == Role::Code {
            self.findings.add(
                Code::OrphanCode,
                place,
                "it has relocations but is no kernel's code",
            );
        }
        home
    }

    /// Returns what one relocation writes, if it writes anything.
    fn patch(&mut self, relocation: &Relocation, home: Home) -> Option<Patch<'d>> {
        let is_wide = relocation.kind == RelocationType::ADDRESS;
        let width = if is_wide { 8 } else { 4 };
        if relocation
            .offset
            .checked_add(width)
            .is_none_or(|end| end > home.size)
        {
            let message = format_args!(
                "the field is past the section's {} bytes, so no kernel can be created",
                home.size
            );
            self.report(Code::RelocationRange, relocation, message);
            return None;
        }
        let offset = home.start.saturating_add(relocation.offset);
        let segment_kind = self.segments.all[home.segment].kind;
        let is_in_code = segment_kind == SegmentKind::Code;
        if segment_kind == SegmentKind::Strings {
            return None;
        }
        let name = self.decoded.module.symbol_name(relocation.symbol);
        let names_constant = matches!(
            name,
            special_symbols::IMPLICIT_ARGS_SIZE | special_symbols::SURFACE_STATE_SIZE
        );
        if is_in_code && (names_constant || relocation.kind == RelocationType::PER_THREAD_OFFSET) {
            // The driver writes these whole, whatever the relocation's type is.
            let kind = if is_wide {
                RelocationType::ADDRESS
            } else {
                RelocationType::ADDRESS_LOW
            };
            let constant = self.constant(relocation, name, home.segment)?;
            return Some(Patch {
                offset,
                kind,
                value: Value::Constant(constant),
            });
        }

        let value = match self.symbols.used(relocation.symbol) {
            _ if is_in_code && name.is_empty() => Value::Constant(0),
            Some(definition) => {
                let offset = definition
                    .place
                    .offset
                    .wrapping_add_signed(relocation.addend);
                Value::Address {
                    segment: definition.place.segment,
                    offset,
                }
            }
            None if is_in_code && name == special_symbols::PER_THREAD_OFFSET => {
                Value::Constant(self.per_thread_offsets[home.segment].into())
            }
            None if name == special_symbols::SUB_DEVICE => Value::WorkPartition,
            None => Value::Import {
                name,
                addend: relocation.addend,
            },
        };
        let is_applied_at_load = matches!(value, Value::Constant(_) | Value::Address { .. });
        if is_applied_at_load && !is_known_type(relocation.kind, is_in_code) {
            self.report(
                Code::RelocationType,
                relocation,
                format_args!("the driver aborts on relocation type {}", relocation.kind),
            );
            return None;
        }
        Some(Patch {
            offset,
            kind: relocation.kind,
            value,
        })
    }

    fn constant(&mut self, relocation: &Relocation, name: &str, segment: usize) -> Option<u64> {
        if relocation.kind == RelocationType::PER_THREAD_OFFSET {
            return Some(self.per_thread_offsets[segment].into());
        }
        if name == special_symbols::SURFACE_STATE_SIZE {
            return Some(SURFACE_STATE_BYTES);
        }
        if !self.segments.kernels[segment]?.parts().needs.implicit_args {
            return None;
        }
        match IabLayout::new(self.decoded.iab_version) {
            Ok(layout) => Some(layout.reserved_bytes() as u64),
            Err(error) => {
                self.report(
                    Code::IabVersion,
                    relocation,
                    format_args!("{error}; the driver aborts"),
                );
                None
            }
        }
    }

    fn report(&mut self, code: Code, relocation: &Relocation, message: impl Display) {
        let section = &self.decoded.module.sections()[relocation.section].name;
        self.findings.add(
            code,
            format_args!("section {section}, offset {:#x}", relocation.offset),
            message,
        );
    }
}

fn is_known_type(kind: RelocationType, is_in_code: bool) -> bool {
    match kind {
        RelocationType::ADDRESS | RelocationType::ADDRESS_LOW | RelocationType::ADDRESS_HIGH => {
            true
        }
        RelocationType::ADDRESS_16 => is_in_code,
        _ => false,
    }
}
