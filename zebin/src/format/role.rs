//! What each section of a module is for.

use super::{HOLDER, SectionType};

/// What a section is for, which the driver tells from its type and name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// The first section, or any other of type `NULL`.
    Null,
    /// Machine code, in `.text.NAME`, or in a bare `.text` for the holder.
    Code,
    /// The constants, in `.data.const`.
    Constants,
    /// The constants that are zeros, in `.bss.const`.
    ZeroConstants,
    /// The printf strings, in `.data.const.string`. They stay on the host.
    Strings,
    /// The variables, in `.data.global`.
    Variables,
    /// The variables that start as zeros, in `.bss.global`.
    ZeroVariables,
    /// Debug information, in `.debug_*`.
    Dwarf,
    /// The symbol table, in `.symtab`.
    Symbols,
    /// A relocation table, in `.rel.*` or `.rela.*`.
    Relocations,
    /// A string table.
    Names,
    /// The metadata, in `.ze_info`.
    ZeInfo,
    /// The notes that name the device, in `.note.intelgt.compat`.
    Notes,
    /// The compiler's metrics, in `.note.intelgt.metrics`. They are no real notes.
    Metrics,
    /// The SPIR-V that the module was compiled from, in `.spv`.
    SpirV,
    /// The PISA that the module was compiled from, in `.pisa`.
    Pisa,
    /// The compiler's options, in `.misc.buildOptions`.
    BuildOptions,
    /// The ids of the specialisation constants, in `.misc.specConstantsIds`.
    SpecConstantIds,
    /// Their values, in `.misc.specConstantsValues`.
    SpecConstantValues,
    /// Data for Intel's profiler, in `.gtpin_info.NAME`.
    GtPin,
    /// A listing in the virtual instruction set, in `.visaasm.NAME`.
    VisaText,
    /// The driver skips it.
    Ignored,
    /// The driver refuses the module.
    Refused,
}

const WRITE: u64 = 1;
const ALLOC: u64 = 2;
const EXECUTE: u64 = 4;

/// A section as IGC writes it.
#[derive(Clone, Copy)]
pub(crate) struct UsualSection {
    role: Role,
    pub kind: SectionType,
    /// A name that ends in `.` or `_` is a prefix.
    name: &'static str,
    #[cfg_attr(not(feature = "write"), expect(dead_code))]
    pub flags: u64,
}

const fn usual(role: Role, kind: SectionType, name: &'static str, flags: u64) -> UsualSection {
    UsualSection {
        role,
        kind,
        name,
        flags,
    }
}

const SECTIONS: &[UsualSection] = &[
    usual(Role::Code, SectionType::PROGBITS, ".text.", ALLOC | EXECUTE),
    usual(Role::Relocations, SectionType::REL, ".rel.", 0),
    usual(Role::Relocations, SectionType::RELA, ".rela.", 0),
    usual(Role::Code, SectionType::PROGBITS, ".text", ALLOC | EXECUTE),
    usual(Role::Constants, SectionType::PROGBITS, ".data.const", ALLOC),
    usual(
        Role::Constants,
        SectionType::PROGBITS,
        ".data.global_const",
        ALLOC,
    ),
    usual(
        Role::ZeroConstants,
        SectionType::NOBITS,
        ".bss.const",
        WRITE | ALLOC,
    ),
    usual(
        Role::Strings,
        SectionType::PROGBITS,
        ".data.const.string",
        0,
    ),
    usual(
        Role::Variables,
        SectionType::PROGBITS,
        ".data.global",
        WRITE | ALLOC,
    ),
    usual(
        Role::ZeroVariables,
        SectionType::NOBITS,
        ".bss.global",
        WRITE | ALLOC,
    ),
    usual(Role::Dwarf, SectionType::PROGBITS, ".debug_", 0),
    usual(Role::Symbols, SectionType::SYMTAB, ".symtab", 0),
    usual(Role::Names, SectionType::STRTAB, ".strtab", 0),
    usual(Role::Names, SectionType::STRTAB, ".shstrtab", 0),
    usual(Role::ZeInfo, SectionType::ZEINFO, ".ze_info", 0),
    usual(Role::Notes, SectionType::NOTE, ".note.intelgt.compat", 0),
    usual(Role::Metrics, SectionType::NOTE, ".note.intelgt.metrics", 0),
    usual(Role::SpirV, SectionType::SPIRV, ".spv", 0),
    usual(Role::Pisa, SectionType::PISA, ".pisa", 0),
    usual(
        Role::BuildOptions,
        SectionType::MISC,
        ".misc.buildOptions",
        0,
    ),
    usual(
        Role::SpecConstantIds,
        SectionType::MISC,
        ".misc.specConstantsIds",
        0,
    ),
    usual(
        Role::SpecConstantValues,
        SectionType::MISC,
        ".misc.specConstantsValues",
        0,
    ),
    usual(Role::Ignored, SectionType::MISC, ".misc.", 0),
    usual(Role::GtPin, SectionType::GTPIN_INFO, ".gtpin_info.", 0),
    usual(Role::VisaText, SectionType::VISAASM, ".visaasm.", 0),
    usual(Role::Null, SectionType::NULL, "", 0),
];

#[inline]
fn has_name(name: &str, pattern: &str) -> bool {
    if pattern.ends_with(['.', '_']) {
        name.starts_with(pattern)
    } else {
        name == pattern
    }
}

impl Role {
    /// Returns the role of a section with this type and name.
    pub fn of(kind: SectionType, name: &str) -> Self {
        if kind == SectionType::PROGBITS && name.starts_with(".text.") {
            return Self::Code;
        }
        let mut rows = SECTIONS.iter().filter(|row| row.kind == kind);
        match kind {
            SectionType::PROGBITS => rows
                .find(|row| has_name(name, row.name))
                .map_or(Self::Refused, |row| row.role),
            SectionType::NOBITS
            | SectionType::NOTE
            | SectionType::MISC
            | SectionType::GTPIN_INFO => rows
                .find(|row| has_name(name, row.name))
                .map_or(Self::Ignored, |row| row.role),
            _ => rows.next().map_or(Self::Refused, |row| row.role),
        }
    }

    /// Tells whether the driver needs a section of this role only to compile the module again.
    pub fn is_for_recompiling(self) -> bool {
        matches!(
            self,
            Self::SpirV | Self::Pisa | Self::SpecConstantIds | Self::SpecConstantValues
        )
    }

    /// Returns the name that IGC gives a section of this role, or the prefix of such names.
    pub fn section_name(self) -> &'static str {
        SECTIONS
            .iter()
            .find(|row| row.role == self)
            .map_or("", |row| row.name)
    }

    /// Returns the type and flags that IGC gives a section of this name.
    #[cfg(feature = "write")]
    pub(crate) fn usual_header(name: &str) -> UsualSection {
        let known = SECTIONS.iter().find(|row| has_name(name, row.name));
        known
            .copied()
            .unwrap_or(usual(Self::Ignored, SectionType::MISC, "", 0))
    }

    /// Returns the kernel whose code is in the section of this name.
    pub(crate) fn kernel_in(section_name: &str) -> &str {
        section_name.strip_prefix(".text.").unwrap_or(HOLDER)
    }
}
