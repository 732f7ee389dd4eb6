//! The rules for the ELF header and the set of sections.

use super::Reporter;
use crate::finding::{Code, Findings, Scope};
use crate::format::{FileType, Role, SectionType};
use crate::limits::MAX_ZERO_FILLED_BYTES;
use crate::release::history;
use crate::{Class, Module, Releases, Section};
use hashbrown::HashSet;

pub(super) fn check(module: &Module<'_>, findings: &mut Findings) {
    check_header(module, findings);
    let mut seen = HashSet::new();
    for section in module.sections() {
        let mut reporter = Reporter {
            place: format_args!("section {}", section.name),
            findings,
        };
        check_section(section, module.header().class, &mut reporter);
        if must_be_unique(section) && !seen.insert(section.role) {
            reporter.add(
                Code::DuplicateSection,
                "the module already has a section of this kind",
            );
        }
    }
}

fn check_header(module: &Module<'_>, findings: &mut Findings) {
    match module.header().file_type {
        FileType::REL | FileType::ZEBIN_EXE => {}
        FileType::EXEC => findings.add(
            Code::FileType,
            "header",
            "e_type is 2: this is an image for debuggers",
        ),
        other => findings.add(
            Code::FileType,
            "header",
            format_args!("the driver does not load e_type {other}"),
        ),
    }
    // An edited module gets its string table when it is written.
    if !module.is_edited && module.sections()[module.names_index].data.is_empty() {
        findings.add(
            Code::Section,
            "header",
            "the string table that e_shstrndx names is empty",
        );
    }
}

fn check_section(section: &Section<'_>, class: Class, reporter: &mut Reporter<'_>) {
    match section.role {
        Role::Refused => {
            let message = format_args!(
                "the driver refuses a section of type {} with this name",
                section.kind
            );
            reporter.add(Code::Section, message);
        }
        // The type `misc` is where extra data belongs.
        Role::Ignored if section.kind != SectionType::MISC => {
            reporter.add(Code::IgnoredSection, "the driver skips it")
        }
        Role::Symbols | Role::Relocations if !section.has_sound_entries(class) => {
            let expected = class.entry_size(section.kind);
            reporter.add(
                Code::EntrySize,
                format_args!("sh_entsize is {}, not {expected}", section.entry_size),
            );
        }
        _ => {}
    }
    if section.zero_fill > MAX_ZERO_FILLED_BYTES {
        let message = format_args!(
            "{} zero bytes are past the limit of {MAX_ZERO_FILLED_BYTES}",
            section.zero_fill
        );
        reporter.add(Code::Section, message);
    }
    let refusing = !knowing(section);
    if !refusing.is_empty() {
        let message = format_args!(
            "the driver does not know a {} section such as {}",
            section.kind, section.name
        );
        reporter.add_in(Scope::of(refusing), Code::DriverRelease, message);
    }
}

fn knowing(section: &Section<'_>) -> Releases {
    match section.kind {
        SectionType::NOBITS => history::KNOWS_ZERO_FILLED_SECTIONS,
        SectionType::PISA => history::KNOWS_PISA,
        SectionType::PROGBITS if section.name == ".text" => history::KNOWS_BARE_TEXT_SECTION,
        _ => Releases::ALL,
    }
}

fn must_be_unique(section: &Section<'_>) -> bool {
    use Role::*;
    match section.role {
        Code => section.name == ".text" && section.size() != 0,
        Constants | ZeroConstants | Strings | Variables | ZeroVariables => true,
        Symbols | ZeInfo | Notes | SpirV | Pisa | SpecConstantIds | SpecConstantValues => true,
        _ => false,
    }
}
