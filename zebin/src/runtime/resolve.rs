//! Decides what each relocation will write, by the driver's rules, before any address is known.

use super::call_graph::Callers;
use super::link::{Global, Linker, Segment, SegmentKind};
use super::{Decoded, IabLayout, Kernel};
use crate::finding::{Code, Findings};
use crate::format::{Binding, HOLDER, RelocationType, Role, SymbolType};
use crate::{Relocation, Symbol};
use alloc::{vec, vec::Vec};
use hashbrown::{HashMap, HashSet};

pub(super) const IMPLICIT_ARGS_SYMBOL: &str = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0";
const PER_THREAD_OFFSET_SYMBOL: &str = "__INTEL_PER_THREAD_OFF";
const SURFACE_STATE_SIZE_SYMBOL: &str = "__INTEL_SURFACE_STATE_SIZE";
const SUB_DEVICE_SYMBOL: &str = "__SubDeviceID";
const SURFACE_STATE_BYTES: u64 = 64;
const PAGE_BYTES: u64 = 64 << 10;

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

/// Where a section's bytes go.
#[derive(Clone, Copy)]
struct Place {
    segment: usize,
    start: u64,
    size: u64,
}

/// What a symbol's name leads to.
#[derive(Clone, Copy)]
struct Definition {
    global: Global,
    is_unlisted_function: bool,
}

struct Resolver<'d, 'f> {
    decoded: &'d Decoded<'d>,
    linker: Linker<'d>,
    /// By section index.
    places: Vec<Option<Place>>,
    /// By segment index: the per-thread offset, and whether the kernel needs implicit arguments.
    kernels: Vec<(u32, bool)>,
    definitions: HashMap<&'d str, Definition>,
    listed_functions: HashSet<&'d str>,
    exports_segment: Option<usize>,
    findings: &'f mut Findings,
}

impl<'d> Linker<'d> {
    /// Plans the link, and reports whatever stands in its way.
    pub(crate) fn plan(decoded: &'d Decoded<'d>, findings: &mut Findings) -> Self {
        let mut resolver = Resolver {
            decoded,
            linker: Linker {
                decoded,
                segments: Vec::new(),
                patches: Vec::new(),
                globals: HashMap::new(),
                imports: Vec::new(),
            },
            places: vec![None; decoded.module.sections().len()],
            kernels: Vec::new(),
            definitions: HashMap::new(),
            listed_functions: decoded.zeinfo.functions.iter().map(|function| function.name).collect(),
            exports_segment: None,
            findings,
        };
        resolver.place_code();
        resolver.place_data(SegmentKind::Constants, Role::Constants, Some(Role::ZeroConstants));
        resolver.place_data(SegmentKind::Variables, Role::Variables, Some(Role::ZeroVariables));
        resolver.place_data(SegmentKind::Strings, Role::Strings, None);
        resolver.resolve();
        resolver.linker
    }
}

impl<'d> Resolver<'d, '_> {
    fn add_segment(&mut self, segment: Segment<'d>, kernel: Option<Kernel<'_>>) -> usize {
        self.linker.segments.push(segment);
        self.linker.patches.push(Vec::new());
        self.kernels
            .push(kernel.map_or((0, false), |kernel| (kernel.per_thread_offset(), kernel.entry().needs.implicit_args)));
        self.linker.segments.len() - 1
    }

    fn place_code(&mut self) {
        let decoded = self.decoded;
        for (index, section) in decoded.module.sections().iter().enumerate() {
            let kernel = decoded.entry_of_section[index].map(|entry| Kernel { decoded, index: entry as usize });
            let name = match (section.kernel(), kernel) {
                (Some(name), Some(kernel)) => match kernel.entry().section {
                    Some(first) if first != index => {
                        self.places[index] = self.places[first];
                        continue;
                    }
                    _ => name,
                },
                // A bare `.text` needs no entry in the zeinfo.
                (Some(name), None) if section.name == ".text" && section.size() != 0 => name,
                _ => continue,
            };
            let size = section.size();
            let segment =
                self.add_segment(Segment { kind: SegmentKind::Code, name, size, data: &section.data }, kernel);
            self.places[index] = Some(Place { segment, start: 0, size });
            if name == HOLDER {
                self.exports_segment = Some(segment);
            }
        }
    }

    fn place_data(&mut self, kind: SegmentKind, data_role: Role, zeros_role: Option<Role>) {
        let sections = self.decoded.module.sections();
        let find = |role| sections.iter().position(|section| Some(section.role) == role);
        let (data, zeros) = (find(Some(data_role)), find(zeros_role));
        if data.is_none() && zeros.is_none() {
            return;
        }
        let size_of = |index: Option<usize>| index.map_or(0, |index| sections[index].size());
        let align = zeros.map_or(1, |index| sections[index].align.max(1));
        let zeros_start = size_of(data).checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let size = zeros_start.saturating_add(size_of(zeros));
        let bytes = data.map_or(&[][..], |index| &sections[index].data);
        let segment = self.add_segment(Segment { kind, name: data_role.section_name(), size, data: bytes }, None);
        for (index, start) in [(data, 0), (zeros, zeros_start)] {
            if let Some(index) = index {
                self.places[index] = Some(Place { segment, start, size: size_of(Some(index)) });
            }
        }
    }

    /// Makes a symbol known by its name, unless the name is taken.
    fn define(&mut self, symbol: &'d Symbol<'d>) {
        let (name, index) = (&*symbol.name, usize::from(symbol.section));
        let (is_function, is_global) = (symbol.kind == SymbolType::FUNC, symbol.binding == Binding::GLOBAL);
        let Some(section) = self.decoded.module.sections().get(index) else { return };
        if !is_function && symbol.kind != SymbolType::OBJECT {
            return;
        }
        let place = format_args!("symbol {name}");
        let is_code = section.role == Role::Code;
        let Some(home) = self.places[index].filter(|_| is_code || !is_function) else {
            if is_function && (is_code || self.places[index].is_some()) {
                self.findings.add(Code::OrphanCode, place, format_args!("{} is no kernel's code", section.name));
            } else if !is_function && section.name == Role::Strings.section_name() {
                self.findings.add(Code::MissingData, place, format_args!("{} has type {}", section.name, section.kind));
            }
            return;
        };
        if is_function && is_global && *self.exports_segment.get_or_insert(home.segment) != home.segment {
            self.findings.add(Code::OrphanCode, place, "global functions are in more than one section");
        }
        if self.definitions.contains_key(name) {
            return;
        }
        // A zero-initialised variable can name the data section and lie past its end.
        let global =
            Global { segment: home.segment, offset: home.start.saturating_add(symbol.value), size: symbol.size };
        let room = self.linker.segments[home.segment].size;
        if global.offset.checked_add(global.size).is_none_or(|end| end > room) {
            let message =
                format_args!("{} bytes at {:#x} do not fit a segment of {room} bytes", global.size, global.offset);
            // The driver measures data against its allocation, which is whole pages.
            let is_paged =
                matches!(self.linker.segments[home.segment].kind, SegmentKind::Constants | SegmentKind::Variables);
            let is_let_through =
                is_paged && global.offset.saturating_add(global.size).div_ceil(PAGE_BYTES) <= room.div_ceil(PAGE_BYTES);
            self.findings.add(if is_let_through { Code::SymbolOverrun } else { Code::SymbolRange }, place, message);
        }
        let is_unlisted_function =
            is_code && !self.listed_functions.is_empty() && !self.listed_functions.contains(name);
        self.definitions.insert(name, Definition { global, is_unlisted_function });
        if is_global {
            self.linker.globals.insert(name, global);
        }
    }

    fn resolve(&mut self) {
        let module = self.decoded.module;
        let symbols = module.symbols();
        symbols.iter().filter(|symbol| symbol.binding == Binding::GLOBAL).for_each(|symbol| self.define(symbol));

        // Locals count only once a relocation names them. Each name is looked up once.
        let mut is_used = vec![false; symbols.len()];
        for (section, relocation) in module.relocations() {
            let index = relocation.symbol as usize;
            if self.places.get(section).is_some_and(Option::is_some) && is_used.get(index) == Some(&false) {
                is_used[index] = true;
                if symbols[index].binding != Binding::GLOBAL {
                    self.define(&symbols[index]);
                }
            }
        }
        let look_up = |(symbol, is_used): (&Symbol<'_>, &bool)| {
            is_used.then(|| self.definitions.get(&*symbol.name).copied()).flatten()
        };
        let definitions: Vec<_> = symbols.iter().zip(&is_used).map(look_up).collect();

        let callers = Callers::new(module);
        let mut unlisted = None;
        for (section, relocation) in module.relocations() {
            let index = relocation.symbol as usize;
            let Some(target) = module.sections().get(section) else {
                self.findings.add(
                    Code::Implausible,
                    "relocations",
                    format_args!("they apply to section {section}, which does not exist"),
                );
                continue;
            };
            if index >= symbols.len() {
                self.findings.add(
                    Code::RelocationRange,
                    format_args!("section {}", target.name),
                    format_args!("a relocation names symbol {index}, which does not exist"),
                );
                continue;
            }
            let Some(home) = self.places[section] else {
                if target.role == Role::Code {
                    self.findings.add(
                        Code::OrphanCode,
                        format_args!("section {}", target.name),
                        "it has relocations but is no kernel's code",
                    );
                }
                continue;
            };
            let Some(patch) = self.patch(&target.name, home, relocation, &symbols[index], definitions[index]) else {
                continue;
            };
            if let Value::Import { name, .. } = patch.value
                && core::mem::take(&mut is_used[index])
            {
                self.linker.imports.push(name);
            }
            self.linker.patches[home.segment].push(patch);

            if let (Role::Code, Value::Address { segment, .. }) = (target.role, patch.value)
                && self.linker.segments[segment].kind == SegmentKind::Code
            {
                let is_unlisted = |symbol: usize| {
                    self.definitions.get(&*symbols[symbol].name).is_some_and(|it| it.is_unlisted_function)
                };
                let caller = (target.kernel() == Some(HOLDER)).then(|| callers.at(relocation.offset));
                unlisted = unlisted.or_else(|| match caller {
                    Some(None) => None,
                    _ if definitions[index].is_some_and(|it| it.is_unlisted_function) => Some(index),
                    _ => caller.flatten().filter(|&caller| is_unlisted(caller)),
                });
            }
        }

        self.linker.imports.sort_unstable();
        self.linker.imports.dedup();
        for name in &self.linker.imports {
            self.findings.add(Code::Import, format_args!("symbol {name}"), "the module does not define it");
        }
        // The driver follows calls only in a module that is fully linked.
        if let Some(symbol) = unlisted.filter(|_| self.linker.imports.is_empty()) {
            self.findings.add(
                Code::MissingFunction,
                format_args!("symbol {}", symbols[symbol].name),
                "it takes part in a call, but `functions` lacks it",
            );
        }
    }

    /// What one relocation writes, if anything.
    fn patch(
        &mut self,
        section: &str,
        home: Place,
        relocation: Relocation,
        symbol: &'d Symbol<'d>,
        definition: Option<Definition>,
    ) -> Option<Patch<'d>> {
        let Relocation { offset, kind, addend, .. } = relocation;
        let place = format_args!("section {section}, offset {offset:#x}");
        let width = if kind == RelocationType::ADDRESS { 8 } else { 4 };
        let segment_kind = self.linker.segments[home.segment].kind;
        if offset.checked_add(width).is_none_or(|end| end > home.size) {
            self.findings.add(
                Code::RelocationRange,
                place,
                format_args!("the field is past the section's {} bytes, so no kernel can be created", home.size),
            );
            return None;
        }
        let offset = home.start.saturating_add(offset);
        let in_code = segment_kind == SegmentKind::Code;
        let (per_thread_offset, needs_implicit_args) = self.kernels[home.segment];
        let whole = if width == 8 { RelocationType::ADDRESS } else { RelocationType::ADDRESS_LOW };
        let constant = |value: u64| Some(Patch { offset, kind: whole, value: Value::Constant(value) });

        let value = match (&*symbol.name, definition) {
            _ if segment_kind == SegmentKind::Strings => return None,
            _ if in_code && kind == RelocationType::PER_THREAD_OFFSET => return constant(per_thread_offset.into()),
            (IMPLICIT_ARGS_SYMBOL, _) if in_code && !needs_implicit_args => return None,
            (IMPLICIT_ARGS_SYMBOL, _) if in_code => {
                let layout = IabLayout::new(self.decoded.iab_version);
                let layout = layout.inspect_err(|error| {
                    self.findings.add(Code::IabVersion, place, format_args!("{error}; the driver aborts"))
                });
                return constant(layout.ok()?.reserved_bytes() as u64);
            }
            (SURFACE_STATE_SIZE_SYMBOL, _) if in_code => return constant(SURFACE_STATE_BYTES),
            ("", _) if in_code => Value::Constant(0),
            (_, Some(Definition { global, .. })) => {
                Value::Address { segment: global.segment, offset: global.offset.wrapping_add_signed(addend) }
            }
            (PER_THREAD_OFFSET_SYMBOL, _) if in_code => Value::Constant(per_thread_offset.into()),
            (SUB_DEVICE_SYMBOL, _) => Value::WorkPartition,
            (name, None) => Value::Import { name, addend },
        };
        let is_known =
            matches!(kind, RelocationType::ADDRESS | RelocationType::ADDRESS_LOW | RelocationType::ADDRESS_HIGH)
                || in_code && kind == RelocationType::ADDRESS_16;
        if !is_known && !matches!(value, Value::Import { .. } | Value::WorkPartition) {
            self.findings.add(Code::RelocationType, place, format_args!("the driver aborts on relocation type {kind}"));
            return None;
        }
        Some(Patch { offset, kind, value })
    }
}
