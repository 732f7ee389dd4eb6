//! From a module to its manifest and payload files.

use super::manifest::*;
use crate::format::{PREFETCH_BYTES, Role, SectionType, SymbolType, code_length};
use crate::output::FileNames;
use crate::{Device, Header, Module, Notes, Section, Symbol};
use hashbrown::HashSet;
use zeinfo_schema::ZeInfo;

/// How the manifest refers to each section, or to each symbol.
struct References(Vec<String>);

impl References {
    fn new<'n>(names: impl Iterator<Item = &'n str> + Clone) -> Self {
        let all: HashSet<_> = names.clone().collect();
        let mut used = HashSet::new();
        let reference = |(index, name): (usize, &'n str)| match index {
            0 => String::new(),
            _ if !name.is_empty() && !name.starts_with('@') && used.insert(name) => name.into(),
            _ => (1..)
                .map(|marks| format!("{}{}{index}", &name[..name.floor_char_boundary(40)], "#".repeat(marks)))
                .find(|id| !all.contains(&**id))
                .unwrap_or_default(),
        };
        Self(names.enumerate().map(reference).collect())
    }

    fn to(&self, index: u32) -> String {
        self.0.get(index as usize).cloned().unwrap_or_else(|| format!("@{index}"))
    }

    fn id(&self, index: usize, name: &str) -> Option<String> {
        if index == 0 { Some(FIRST.into()) } else { Some(&self.0[index]).filter(|id| *id != name).cloned() }
    }
}

fn unless<T: PartialEq>(value: T, implied: T) -> Option<T> {
    (value != implied).then_some(value)
}

fn file_name(section: &Section<'_>, names: &mut FileNames) -> String {
    match (section.role, section.kernel()) {
        (_, Some(kernel)) => names.make(kernel, ".code"),
        (Role::ZeInfo, _) => names.make("zeinfo", ".yaml"),
        (Role::SpirV, _) => names.make("module", ".spv"),
        (Role::BuildOptions | Role::VisaText, _) => names.make(&section.name, ".txt"),
        _ => names.make(&section.name, ".bin"),
    }
}

/// Gives the size that a symbol has when the manifest states none: for a kernel's, that of its code.
pub(super) fn implied_sizes(sections: &[Section<'_>]) -> impl Fn(&Symbol<'_>) -> u64 {
    let kernels: Vec<_> = sections.iter().map(|it| it.kernel().map(|name| (name, code_length(&it.data)))).collect();
    move |symbol| match kernels.get(usize::from(symbol.section)) {
        Some(&Some((name, length))) if name == symbol.name && symbol.kind == SymbolType::FUNC => length as u64,
        _ => 0,
    }
}

/// The section that a relocation table of this name applies to.
pub(super) fn implied_target(name: &str) -> &str {
    name.strip_prefix(".rela").or(name.strip_prefix(".rel")).unwrap_or_default()
}

pub(super) fn describe<'m>(module: &'m Module<'_>) -> (Manifest, Vec<(String, &'m [u8])>) {
    let (header, notes) = (module.header(), module.notes().unwrap_or_default());
    let device = notes.ip_version.map(Device::from_ip_version);
    let (implied_header, implied_notes) =
        device.map_or_else(Default::default, |it| (Header::for_device(it), Notes::for_device(it)));
    let section_ids = References::new(module.sections().iter().map(|section| &*section.name));
    let symbol_ids = References::new(module.symbols().iter().map(|symbol| &*symbol.name));

    let (mut files, mut file_names) = (Vec::new(), FileNames::default());
    let mut sections = Vec::new();
    for (index, section) in module.sections().iter().enumerate() {
        let (implied_kind, implied_flags) = Role::implied_by(&section.name);
        let entries = section.relocations(header.class);
        let is_listed =
            entries.len() as u64 * section.entry_size == section.size() && section.role == Role::Relocations;
        let is_generated = index == module.names_index
            || Some(index) == module.symbols_index
            || section.role == Role::Notes && *section.data == notes.encode()
            || section.data.is_empty() && matches!(section.kind, SectionType::NOBITS | SectionType::NULL);
        let mut store = |name: String, data: &'m [u8]| files.push_mut((name, data)).0.clone();
        let (implied_link, info) = match section.role {
            Role::Symbols => (module.names_index, None),
            Role::Relocations => (
                module.symbols_index.unwrap_or(0),
                unless(section_ids.to(section.info), implied_target(&section.name).into()),
            ),
            Role::GtPin => (0, Some(symbol_ids.to(section.info))),
            _ => (0, unless(section.info, 0).map(|info| format!("@{info}"))),
        };
        let relocation = |it: crate::Relocation| RelocationEntry {
            offset: it.offset,
            kind: it.kind,
            symbol: if it.symbol == 0 { FIRST.into() } else { symbol_ids.to(it.symbol) },
            addend: it.addend,
        };
        let has_overflow = section.role == Role::Metrics && !module.metrics_overflow.is_empty();
        sections.push(SectionEntry {
            name: section.name.to_string(),
            id: section_ids.id(index, &section.name),
            kind: unless(section.kind, implied_kind),
            flags: unless(section.flags, implied_flags),
            address: section.address,
            align: section.align,
            entry_size: unless(section.entry_size, header.class.entry_size(section.kind)),
            link: unless(section.link, implied_link as u32).map(|link| section_ids.to(link)),
            info,
            file: (!is_generated && !is_listed).then(|| store(file_name(section, &mut file_names), &section.data)),
            size: section.zero_fill,
            unpadded: section.role == Role::Code && section.data.len() < code_length(&section.data) + PREFETCH_BYTES,
            overflow_file: has_overflow
                .then(|| store(file_names.make("metrics-overflow", ".bin"), &module.metrics_overflow)),
            relocations: entries.filter(|_| is_listed).map(relocation).collect(),
        });
    }
    let implied_size = implied_sizes(module.sections());
    let symbol = |(index, symbol): (usize, &Symbol<'_>)| SymbolEntry {
        name: symbol.name.to_string(),
        id: symbol_ids.id(index, &symbol.name),
        kind: symbol.kind,
        binding: symbol.binding,
        other: symbol.other,
        section: section_ids.to(symbol.section.into()),
        value: symbol.value,
        size: unless(symbol.size, implied_size(symbol)),
    };
    let mut symbols: Vec<_> = module.symbols().iter().enumerate().map(symbol).collect();
    sections.retain(|it| *it != SectionEntry { id: Some(FIRST.into()), ..Default::default() });
    if symbols.len() > 1 {
        symbols.retain(|it| *it != SymbolEntry { id: Some(FIRST.into()), ..Default::default() });
    }

    let objections = ZeInfo::decode(module.zeinfo_text()).map(|info| info.objections()).unwrap_or_default();
    let unknown = objections
        .into_iter()
        .map(|it| it.word.unwrap_or_else(|| it.path.rsplit('.').next().unwrap_or_default().into()));
    let manifest = Manifest {
        format_version: Some(FORMAT_VERSION),
        device: device.map(|device| device.name().into()),
        elf: ElfEntry {
            bits: unless(header.class.bits(), 64),
            file_type: unless(header.file_type, implied_header.file_type),
            machine: unless(header.machine, implied_header.machine),
            os_abi: header.os_abi,
            abi_version: unless(header.abi_version, implied_header.abi_version),
            flags: header.flags,
            entry: header.entry,
        },
        notes: NotesEntry {
            product_family: unless(notes.product_family, implied_notes.product_family),
            gfx_core: unless(notes.gfx_core, implied_notes.gfx_core),
            target_metadata: notes.target_metadata.map(|metadata| Some(metadata.0)),
            zeinfo_version: notes.zeinfo_version.map(|version| Some(version.into())),
            visa_abi_version: notes.visa_abi_version,
            access_detection_version: notes.access_detection_version,
            iab_version: Some(notes.iab_version),
        },
        sections,
        symbols,
        members: Vec::new(),
        original: Some(Original {
            zeinfo_digest: digest(module.zeinfo_text()),
            errors: module.error_codes().iter().map(|code| code.name().into()).collect(),
            unknown: unknown.collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            ..Default::default()
        }),
    };
    (manifest, files)
}
