//! The ELF tables of a module, with indices turned into names.

use crate::format::{Binding, NoteType, RelocationType, SectionType, SymbolType};
use crate::{Device, Family, IpVersion, Module, Note, TargetMetadata};
use serde::Serialize;
use std::collections::BTreeSet;
use std::sync::Arc;

/// One section.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SectionReport {
    /// Its name.
    pub name: String,
    /// Its ELF type.
    #[serde(rename = "type")]
    pub kind: SectionType,
    /// Its ELF flags.
    pub flags: u64,
    /// Where it starts in the module.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// One symbol.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SymbolReport {
    /// Its name as it is stored.
    pub name: String,
    /// What it names.
    #[serde(rename = "type")]
    pub kind: SymbolType,
    /// Who can see it.
    pub binding: Binding,
    /// The name of its section, or `None` if it is undefined.
    pub section: Option<Arc<str>>,
    /// Its offset in that section.
    pub value: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// One relocation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RelocationReport {
    /// The name of the section that it applies to.
    pub section: Option<Arc<str>>,
    /// Where the field is in that section.
    pub offset: u64,
    /// What goes there.
    #[serde(rename = "type")]
    pub kind: RelocationType,
    /// The name of the symbol.
    pub symbol: Option<Arc<str>>,
    /// The number that is added to the symbol's address.
    pub addend: i64,
}

/// One note.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoteReport {
    /// Its owner. The driver reads only the notes of `IntelGT`.
    pub owner: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: NoteType,
    /// Its payload as a number, as text, or in hex.
    pub value: String,
    /// What that value stands for. It is empty if there is nothing to add.
    pub meaning: String,
}

/// The names are shared, since many rows can name one section.
fn section_names(module: &Module<'_>) -> Vec<Arc<str>> {
    module
        .sections()
        .iter()
        .map(|section| Arc::from(&*section.name))
        .collect()
}

pub(super) fn sections(module: &Module<'_>) -> Vec<SectionReport> {
    let mut reports = Vec::with_capacity(module.sections().len());
    for section in module.sections() {
        reports.push(SectionReport {
            name: section.name.to_string(),
            kind: section.kind,
            flags: section.flags,
            offset: section.offset,
            size: section.size(),
        });
    }
    reports
}

pub(super) fn symbols(module: &Module<'_>) -> Vec<SymbolReport> {
    let sections = section_names(module);
    let mut reports = Vec::with_capacity(module.symbols().len());
    for symbol in module.symbols() {
        reports.push(SymbolReport {
            name: symbol.name.to_string(),
            kind: symbol.kind,
            binding: symbol.binding,
            section: sections
                .get(usize::from(symbol.section))
                .filter(|_| symbol.section != 0)
                .cloned(),
            value: symbol.value,
            size: symbol.size,
        });
    }
    reports
}

pub(super) fn relocations(module: &Module<'_>) -> Vec<RelocationReport> {
    let sections = section_names(module);
    let symbols: Vec<Arc<str>> = module
        .symbols()
        .iter()
        .map(|symbol| Arc::from(&*symbol.name))
        .collect();
    let mut reports = Vec::new();
    for relocation in module.relocations() {
        reports.push(RelocationReport {
            section: sections.get(relocation.section).cloned(),
            offset: relocation.offset,
            kind: relocation.kind,
            symbol: symbols.get(relocation.symbol as usize).cloned(),
            addend: relocation.addend,
        });
    }
    reports
}

pub(super) fn notes(module: &Module<'_>) -> Vec<NoteReport> {
    module
        .raw_notes()
        .unwrap_or_default()
        .iter()
        .map(NoteReport::new)
        .collect()
}

impl NoteReport {
    fn new(note: &Note<'_>) -> Self {
        let text = note
            .text()
            .filter(|_| note.kind == NoteType::ZEINFO_VERSION);
        let number = note
            .number()
            .filter(|_| note.is_intel() && note.data.len() == 4 && text.is_none());
        let value = match (text, number) {
            (Some(text), _) => text.into(),
            (None, Some(number)) if note.kind == NoteType::TARGET_METADATA => {
                format!("{number:#010x}")
            }
            (None, Some(number)) if note.kind == NoteType::IP_VERSION => {
                IpVersion(number).to_string()
            }
            (None, Some(number)) => number.to_string(),
            (None, None) => note.data.iter().map(|byte| format!("{byte:02x}")).collect(),
        };
        Self {
            owner: String::from_utf8_lossy(note.owner)
                .trim_end_matches('\0')
                .into(),
            kind: note.kind,
            value,
            meaning: number
                .map(|number| meaning(note.kind, number))
                .unwrap_or_default(),
        }
    }
}

fn meaning(kind: NoteType, number: u32) -> String {
    match kind {
        NoteType::PRODUCT_FAMILY => family_names(|family| family.product_family == number),
        NoteType::GFX_CORE => family_names(|family| family.core.number() == number),
        NoteType::TARGET_METADATA => TargetMetadata(number)
            .generator()
            .unwrap_or_default()
            .into(),
        NoteType::IP_VERSION => Device::from_ip_version(IpVersion(number)).name().into(),
        _ => String::new(),
    }
}

fn family_names(is_meant: impl Fn(&Family) -> bool) -> String {
    let families = Device::all()
        .iter()
        .map(|device| device.family)
        .filter(|family| is_meant(family));
    let names: BTreeSet<_> = families.map(|family| family.name).collect();
    Vec::from_iter(names).join(", ")
}
