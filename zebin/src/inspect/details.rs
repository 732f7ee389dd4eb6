//! The ELF tables of a module, with indices turned into names.

use crate::format::{Binding, NoteType, RelocationType, SectionType, SymbolType};
use crate::{Device, IpVersion, Module, Note, TargetMetadata};
use serde::Serialize;
use std::sync::Arc;

/// One section.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of an ELF section header")]
pub struct SectionReport {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: SectionType,
    pub flags: u64,
    pub offset: u64,
    pub size: u64,
}

/// One symbol.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of an ELF symbol")]
pub struct SymbolReport {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: SymbolType,
    pub binding: Binding,
    /// `None` if it is undefined.
    pub section: Option<Arc<str>>,
    pub value: u64,
    pub size: u64,
}

/// One relocation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields of an ELF relocation")]
pub struct RelocationReport {
    /// The section that it applies to.
    pub section: Option<Arc<str>>,
    pub offset: u64,
    #[serde(rename = "type")]
    pub kind: RelocationType,
    pub symbol: Option<Arc<str>>,
    pub addend: i64,
}

/// One note.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoteReport {
    /// `IntelGT`, if the driver reads it.
    pub owner: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: NoteType,
    /// Its payload as a number, as text, or in hex.
    pub value: String,
    /// What that stands for, or nothing.
    pub meaning: String,
}

/// Shared, since many rows can name one section or symbol.
fn shared<'n>(names: impl Iterator<Item = &'n str>) -> Vec<Arc<str>> {
    names.map(Arc::from).collect()
}

pub(super) fn sections(module: &Module<'_>) -> Vec<SectionReport> {
    let report = |it: &crate::Section<'_>| SectionReport {
        name: it.name.to_string(),
        kind: it.kind,
        flags: it.flags,
        offset: it.offset,
        size: it.size(),
    };
    module.sections().iter().map(report).collect()
}

pub(super) fn symbols(module: &Module<'_>) -> Vec<SymbolReport> {
    let sections = shared(module.sections().iter().map(|section| &*section.name));
    let report = |symbol: &crate::Symbol<'_>| SymbolReport {
        name: symbol.name.to_string(),
        kind: symbol.kind,
        binding: symbol.binding,
        section: sections.get(usize::from(symbol.section)).filter(|_| symbol.section != 0).cloned(),
        value: symbol.value,
        size: symbol.size,
    };
    module.symbols().iter().map(report).collect()
}

pub(super) fn relocations(module: &Module<'_>) -> Vec<RelocationReport> {
    let sections = shared(module.sections().iter().map(|section| &*section.name));
    let symbols = shared(module.symbols().iter().map(|symbol| &*symbol.name));
    let report = |(section, entry): (usize, crate::Relocation)| RelocationReport {
        section: sections.get(section).cloned(),
        offset: entry.offset,
        kind: entry.kind,
        symbol: symbols.get(entry.symbol as usize).cloned(),
        addend: entry.addend,
    };
    module.relocations().map(report).collect()
}

pub(super) fn notes(module: &Module<'_>) -> Vec<NoteReport> {
    let report = |note: &Note<'_>| {
        let families = |test: &dyn Fn(&Device) -> bool| {
            let mut names: Vec<_> = Device::all().iter().filter(|it| test(it)).map(|it| it.family.name).collect();
            names.sort_unstable();
            names.dedup();
            names.join(", ")
        };
        let (value, meaning) = match (note.kind, note.number().filter(|_| note.is_intel() && note.data.len() == 4)) {
            (NoteType::ZEINFO_VERSION, _) if note.text().is_some() => {
                (note.text().unwrap_or_default().into(), String::new())
            }
            (NoteType::PRODUCT_FAMILY, Some(number)) => {
                (number.to_string(), families(&|it| it.family.product_family == number))
            }
            (NoteType::GFX_CORE, Some(number)) => (number.to_string(), families(&|it| it.family.gfx_core == number)),
            (NoteType::TARGET_METADATA, Some(number)) => {
                (format!("{number:#010x}"), TargetMetadata(number).generator().unwrap_or_default().into())
            }
            (NoteType::IP_VERSION, Some(number)) => {
                (IpVersion(number).to_string(), Device::from_ip_version(IpVersion(number)).name().into())
            }
            (_, Some(number)) => (number.to_string(), String::new()),
            _ => (note.data.iter().map(|byte| format!("{byte:02x}")).collect(), String::new()),
        };
        NoteReport {
            owner: String::from_utf8_lossy(note.owner).trim_end_matches('\0').into(),
            kind: note.kind,
            value,
            meaning,
        }
    };
    module.raw_notes().unwrap_or_default().iter().map(report).collect()
}
