//! The ELF header and the set of sections.

use crate::Module;
use crate::finding::{Code, Findings};
use crate::format::{FileType, Role, SectionType};
use crate::limits::MAX_ZERO_FILLED_BYTES;
use hashbrown::HashSet;

pub(super) fn check(module: &Module<'_>, findings: &mut Findings) {
    let header = module.header();
    match header.file_type {
        FileType::REL | FileType::ZEBIN_EXE => {}
        FileType::EXEC => findings.add(Code::FileType, "header", "e_type is 2: this is an image for debuggers"),
        other => findings.add(Code::FileType, "header", format_args!("the driver does not load e_type {other}")),
    }

    // An edited module gets its string table when it is written.
    if !module.is_edited && module.sections()[module.names_index].data.is_empty() {
        findings.add(Code::Section, "header", "the string table that e_shstrndx names is empty");
    }

    let mut seen = HashSet::new();
    for section in module.sections() {
        let place = format_args!("section {}", section.name);
        let may_repeat = match section.role {
            Role::Code => section.name != ".text" || section.size() == 0,
            Role::Refused => {
                findings.add(
                    Code::Section,
                    place,
                    format_args!("the driver refuses a section of type {} with this name", section.kind),
                );
                true
            }
            // The type `misc` is where extra data belongs.
            Role::Ignored if section.kind != SectionType::MISC => {
                findings.add(Code::IgnoredSection, place, "the driver skips it");
                true
            }
            Role::Symbols | Role::Relocations => {
                if !section.has_sound_entries(header.class) {
                    let expected = header.class.entry_size(section.kind);
                    findings.add(
                        Code::EntrySize,
                        place,
                        format_args!("sh_entsize is {}, not {expected}", section.entry_size),
                    );
                }
                section.role == Role::Relocations
            }
            Role::Constants | Role::ZeroConstants | Role::Strings | Role::Variables | Role::ZeroVariables => false,
            Role::ZeInfo
            | Role::Notes
            | Role::SpirV
            | Role::Pisa
            | Role::SpecConstantIds
            | Role::SpecConstantValues => false,
            _ => true,
        };
        if !may_repeat && !seen.insert(section.role) {
            findings.add(Code::DuplicateSection, place, "the module already has a section of this kind");
        }
        if section.zero_fill > MAX_ZERO_FILLED_BYTES {
            findings.add(
                Code::Section,
                place,
                format_args!("{} zero bytes are past the limit of {MAX_ZERO_FILLED_BYTES}", section.zero_fill),
            );
        }
    }
}

/// Writes the module again, and compares that with the file that it was read from.
#[cfg(feature = "write")]
pub(super) fn check_round_trip(module: &Module<'_>, findings: &mut Findings) {
    if !module.is_edited && !module.plan().is_ok_and(|plan| plan.gives(module.source)) {
        findings.add(Code::RoundTrip, "file", "a rewrite does not give the same bytes");
    }
}
