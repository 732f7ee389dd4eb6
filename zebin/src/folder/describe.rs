//! Describes a module as a manifest and its payload files.

use super::fingerprint::fingerprints;
use super::implied::ImpliedSizes;
use super::manifest::{
    ElfEntry, FIRST, FORMAT_VERSION, Manifest, NotesEntry, Original, RelocationEntry, SectionEntry,
    SymbolEntry, digest, implied_target,
};
use super::staleness;
use crate::format::{PREFETCH_BYTES, Role, SectionType, code_length};
use crate::output::FileNames;
use crate::{Device, Header, Module, Notes, Relocation, Section};
use hashbrown::HashSet;
use std::borrow::Cow;
use std::collections::BTreeSet;
use zeinfo_schema::ZeInfo;

/// An id that is made up starts with no more of the name than this.
const ID_NAME_BYTES: usize = 40;

pub(super) struct Description<'m> {
    pub manifest: Manifest,
    pub files: Vec<PayloadFile<'m>>,
    pub file_names: FileNames,
}

pub(super) struct PayloadFile<'m> {
    pub name: String,
    pub bytes: Cow<'m, [u8]>,
    /// The index of its section in the manifest. The files are in this order.
    pub entry: usize,
}

/// How the manifest refers to each section, or to each symbol.
struct References(Vec<String>);

impl References {
    fn new(names: Vec<&str>) -> Self {
        let all: HashSet<_> = names.iter().copied().collect();
        let mut used = HashSet::new();
        let mut references = vec![String::new()];
        for (index, name) in names.into_iter().enumerate().skip(1) {
            let can_serve = !name.is_empty() && !name.starts_with('@');
            if can_serve && used.insert(name) {
                references.push(name.into());
            } else {
                references.push(made_up_id(name, index, &all));
            }
        }
        Self(references)
    }

    fn to(&self, index: u32) -> String {
        self.0
            .get(index as usize)
            .cloned()
            .unwrap_or_else(|| format!("@{index}"))
    }

    /// Returns the id that an entry needs, if its name does not serve.
    fn id(&self, index: usize, name: &str) -> Option<String> {
        let reference = if index == 0 { FIRST } else { &self.0[index] };
        (index == 0 || reference != name).then(|| reference.into())
    }
}

fn made_up_id(name: &str, index: usize, taken: &HashSet<&str>) -> String {
    let mut stem = String::from(&name[..name.floor_char_boundary(ID_NAME_BYTES)]);
    loop {
        stem.push('#');
        let id = format!("{stem}{index}");
        if !taken.contains(&*id) {
            return id;
        }
    }
}

fn unless<T: PartialEq>(value: T, implied: T) -> Option<T> {
    (value != implied).then_some(value)
}

struct Describer<'m> {
    module: &'m Module<'m>,
    notes: Notes<'m>,
    sections: References,
    symbols: References,
    files: Vec<PayloadFile<'m>>,
    file_names: FileNames,
    entries_so_far: usize,
}

pub(super) fn describe<'m>(module: &'m Module<'m>) -> Description<'m> {
    let notes = module.notes().unwrap_or_default();
    let device = notes.ip_version.map(Device::from_ip_version);
    let mut describer = Describer {
        module,
        notes,
        sections: References::new(
            module
                .sections()
                .iter()
                .map(|section| &*section.name)
                .collect(),
        ),
        symbols: References::new(
            module
                .symbols()
                .iter()
                .map(|symbol| &*symbol.name)
                .collect(),
        ),
        files: Vec::new(),
        file_names: FileNames::default(),
        entries_so_far: 0,
    };
    let manifest = Manifest {
        format_version: Some(FORMAT_VERSION),
        device: device.map(|device| device.name().into()),
        elf: elf_entry(module.header(), device),
        notes: notes_entry(&notes, device),
        sections: describer.section_entries(),
        symbols: describer.symbol_entries(),
        members: Vec::new(),
        original: Some(original(module)),
    };
    Description {
        manifest,
        files: describer.files,
        file_names: describer.file_names,
    }
}

fn elf_entry(header: &Header, device: Option<Device>) -> ElfEntry {
    let implied = device.map(Header::for_device).unwrap_or_default();
    ElfEntry {
        bits: unless(header.class.bits(), implied.class.bits()),
        file_type: unless(header.file_type, implied.file_type),
        machine: unless(header.machine, implied.machine),
        os_abi: header.os_abi,
        abi_version: unless(header.abi_version, implied.abi_version),
        flags: header.flags,
        entry: header.entry,
    }
}

fn notes_entry(notes: &Notes<'_>, device: Option<Device>) -> NotesEntry {
    let implied = device.map(Notes::for_device).unwrap_or_default();
    NotesEntry {
        product_family: unless(notes.product_family, implied.product_family),
        gfx_core: unless(notes.gfx_core, implied.gfx_core),
        target_metadata: notes.target_metadata.map(|metadata| Some(metadata.0)),
        zeinfo_version: notes.zeinfo_version.map(|version| Some(version.into())),
        visa_abi_version: notes.visa_abi_version,
        access_detection_version: notes.access_detection_version,
        iab_version: Some(notes.iab_version),
    }
}

fn original(module: &Module<'_>) -> Original {
    let objections = ZeInfo::decode(module.zeinfo_text())
        .map(|zeinfo| zeinfo.objections())
        .unwrap_or_default();
    let unknown: BTreeSet<_> = objections
        .iter()
        .map(|objection| objection.name())
        .collect();
    Original {
        digest: digest(module.source),
        zeinfo_digest: digest(module.zeinfo_text()),
        program_digest: staleness::program_digest(module),
        ir_digest: staleness::ir_digest(module),
        instruction_set: module.target().platform().map(|found| found.name().into()),
        errors: module
            .error_codes()
            .iter()
            .map(|code| code.name().into())
            .collect(),
        unknown: unknown.into_iter().map(String::from).collect(),
        ..Original::default()
    }
}

impl<'m> Describer<'m> {
    fn store(&mut self, stem: &str, extension: &str, bytes: &'m [u8]) -> String {
        let name = self.file_names.make(stem, extension);
        self.files.push(PayloadFile {
            name: name.clone(),
            bytes: bytes.into(),
            entry: self.entries_so_far,
        });
        name
    }

    fn store_section(&mut self, section: &'m Section<'m>) -> String {
        match (section.role, section.kernel()) {
            (_, Some(kernel)) => self.store(kernel, ".code", &section.data),
            (Role::ZeInfo, _) => self.store("zeinfo", ".yaml", &section.data),
            (Role::SpirV, _) => self.store("module", ".spv", &section.data),
            (Role::BuildOptions | Role::VisaText, _) => {
                self.store(&section.name, ".txt", &section.data)
            }
            _ => self.store(&section.name, ".bin", &section.data),
        }
    }

    fn section_entries(&mut self) -> Vec<SectionEntry> {
        let implied_first = SectionEntry {
            id: Some(FIRST.into()),
            ..SectionEntry::default()
        };
        let mut entries = Vec::new();
        for (index, fingerprint) in fingerprints(self.module).into_iter().enumerate() {
            let mut entry = self.section_header(index);
            entry.unpacked = fingerprint.map(|fingerprint| fingerprint.to_string());
            self.entries_so_far = entries.len();
            self.add_contents(index, &mut entry);
            if entry != implied_first {
                entries.push(entry);
            }
        }
        entries
    }

    fn section_header(&self, index: usize) -> SectionEntry {
        let module = self.module;
        let section = &module.sections()[index];
        let usual = Role::usual_header(&section.name);
        let implied_link = match section.role {
            Role::Symbols => module.names_index,
            Role::Relocations => module.symbols_index.unwrap_or(0),
            _ => 0,
        };
        let info = match section.role {
            Role::Symbols => None,
            Role::Relocations => unless(
                self.sections.to(section.info),
                implied_target(&section.name).into(),
            ),
            Role::GtPin => Some(self.symbols.to(section.info)),
            _ => unless(section.info, 0).map(|info| format!("@{info}")),
        };
        SectionEntry {
            name: section.name.to_string(),
            id: self.sections.id(index, &section.name),
            kind: unless(section.kind, usual.kind),
            flags: unless(section.flags, usual.flags),
            address: section.address,
            align: section.align,
            entry_size: unless(
                section.entry_size,
                module.header().class.entry_size(section.kind),
            ),
            link: unless(section.link, implied_link as u32).map(|link| self.sections.to(link)),
            info,
            size: section.zero_fill,
            unpadded: section.role == Role::Code
                && section.data.len() < code_length(&section.data) + PREFETCH_BYTES,
            ..SectionEntry::default()
        }
    }

    fn add_contents(&mut self, index: usize, entry: &mut SectionEntry) {
        let module = self.module;
        let section = &module.sections()[index];
        let relocations = section.relocations(module.header().class);
        let is_whole_table = relocations.len() as u64 * section.entry_size == section.size();
        if section.role == Role::Relocations && is_whole_table {
            entry.relocations = relocations
                .map(|relocation| self.relocation_entry(relocation))
                .collect();
        } else if !self.is_generated(index) {
            entry.file = Some(self.store_section(section));
        }
        if section.role == Role::Metrics && !module.metrics_overflow.is_empty() {
            entry.overflow_file =
                Some(self.store("metrics-overflow", ".bin", &module.metrics_overflow));
        }
    }

    /// Tells whether the rest of the manifest gives the section's bytes.
    fn is_generated(&self, index: usize) -> bool {
        let section = &self.module.sections()[index];
        let is_table = index == self.module.names_index || Some(index) == self.module.symbols_index;
        let has_usual_notes = section.role == Role::Notes && *section.data == self.notes.encode();
        let has_no_bytes = section.data.is_empty()
            && matches!(section.kind, SectionType::NOBITS | SectionType::NULL);
        is_table || has_usual_notes || has_no_bytes
    }

    fn relocation_entry(&self, relocation: Relocation) -> RelocationEntry {
        let symbol = if relocation.symbol == 0 {
            FIRST.into()
        } else {
            self.symbols.to(relocation.symbol)
        };
        RelocationEntry {
            offset: relocation.offset,
            kind: relocation.kind,
            symbol,
            addend: relocation.addend,
        }
    }

    fn symbol_entries(&self) -> Vec<SymbolEntry> {
        let sizes = ImpliedSizes::new(self.module.sections());
        let mut entries = Vec::new();
        for (index, symbol) in self.module.symbols().iter().enumerate() {
            entries.push(SymbolEntry {
                name: symbol.name.to_string(),
                id: self.symbols.id(index, &symbol.name),
                kind: symbol.kind,
                binding: symbol.binding,
                other: symbol.other,
                section: self.sections.to(symbol.section.into()),
                value: symbol.value,
                size: unless(symbol.size, sizes.of(symbol)),
                ..SymbolEntry::default()
            });
        }
        // A table that has only its first entry must list it, or there would be no table.
        if entries.len() > 1
            && entries[0]
                == (SymbolEntry {
                    id: Some(FIRST.into()),
                    ..SymbolEntry::default()
                })
        {
            entries.remove(0);
        }
        entries
    }
}
