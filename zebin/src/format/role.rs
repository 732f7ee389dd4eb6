use super::{HOLDER, SectionType};

/// What a section is for, which the driver tells from its type and name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// The first section, or any other of type `NULL`.
    Null,
    /// `.text.NAME`, or a bare `.text` for the holder.
    Code,
    /// `.data.const`
    Constants,
    /// `.bss.const`
    ZeroConstants,
    /// `.data.const.string`: printf strings, which stay on the host.
    Strings,
    /// `.data.global`
    Variables,
    /// `.bss.global`
    ZeroVariables,
    /// `.debug_*`
    Dwarf,
    /// `.symtab`
    Symbols,
    /// `.rel.*` or `.rela.*`
    Relocations,
    /// A string table.
    Names,
    /// `.ze_info`
    ZeInfo,
    /// `.note.intelgt.compat`
    Notes,
    /// `.note.intelgt.metrics`, which holds no real notes.
    Metrics,
    /// `.spv`
    SpirV,
    /// `.pisa`
    Pisa,
    /// `.misc.buildOptions`
    BuildOptions,
    /// `.misc.specConstantsIds`
    SpecConstantIds,
    /// `.misc.specConstantsValues`
    SpecConstantValues,
    /// `.gtpin_info.NAME`
    GtPin,
    /// `.visaasm.NAME`
    VisaText,
    /// The driver skips it.
    Ignored,
    /// The driver refuses the module.
    Refused,
}

const WRITE: u64 = 1;
const ALLOC: u64 = 2;
const EXECUTE: u64 = 4;

/// Role, type, name and the flags that IGC sets. A name that ends in `.` or `_` is a prefix.
const SECTIONS: &[(Role, SectionType, &str, u64)] = &[
    (Role::Code, SectionType::PROGBITS, ".text.", ALLOC | EXECUTE),
    (Role::Relocations, SectionType::REL, ".rel.", 0),
    (Role::Relocations, SectionType::RELA, ".rela.", 0),
    (Role::Code, SectionType::PROGBITS, ".text", ALLOC | EXECUTE),
    (Role::Constants, SectionType::PROGBITS, ".data.const", ALLOC),
    (Role::Constants, SectionType::PROGBITS, ".data.global_const", ALLOC),
    (Role::ZeroConstants, SectionType::NOBITS, ".bss.const", WRITE | ALLOC),
    (Role::Strings, SectionType::PROGBITS, ".data.const.string", 0),
    (Role::Variables, SectionType::PROGBITS, ".data.global", WRITE | ALLOC),
    (Role::ZeroVariables, SectionType::NOBITS, ".bss.global", WRITE | ALLOC),
    (Role::Dwarf, SectionType::PROGBITS, ".debug_", 0),
    (Role::Symbols, SectionType::SYMTAB, ".symtab", 0),
    (Role::Names, SectionType::STRTAB, ".strtab", 0),
    (Role::Names, SectionType::STRTAB, ".shstrtab", 0),
    (Role::ZeInfo, SectionType::ZEINFO, ".ze_info", 0),
    (Role::Notes, SectionType::NOTE, ".note.intelgt.compat", 0),
    (Role::Metrics, SectionType::NOTE, ".note.intelgt.metrics", 0),
    (Role::SpirV, SectionType::SPIRV, ".spv", 0),
    (Role::Pisa, SectionType::PISA, ".pisa", 0),
    (Role::BuildOptions, SectionType::MISC, ".misc.buildOptions", 0),
    (Role::SpecConstantIds, SectionType::MISC, ".misc.specConstantsIds", 0),
    (Role::SpecConstantValues, SectionType::MISC, ".misc.specConstantsValues", 0),
    (Role::Ignored, SectionType::MISC, ".misc.", 0),
    (Role::GtPin, SectionType::GTPIN_INFO, ".gtpin_info.", 0),
    (Role::VisaText, SectionType::VISAASM, ".visaasm.", 0),
    (Role::Null, SectionType::NULL, "", 0),
];

#[inline]
fn has_name(name: &str, pattern: &str) -> bool {
    if pattern.ends_with(['.', '_']) { name.starts_with(pattern) } else { name == pattern }
}

impl Role {
    /// The role of a section with this type and name.
    pub fn of(kind: SectionType, name: &str) -> Self {
        if kind == SectionType::PROGBITS && name.starts_with(".text.") {
            return Self::Code;
        }
        let mut rows = SECTIONS.iter().filter(|row| row.1 == kind);
        match kind {
            SectionType::PROGBITS => rows.find(|row| has_name(name, row.2)).map_or(Self::Refused, |row| row.0),
            SectionType::NOBITS | SectionType::NOTE | SectionType::MISC | SectionType::GTPIN_INFO => {
                rows.find(|row| has_name(name, row.2)).map_or(Self::Ignored, |row| row.0)
            }
            _ => rows.next().map_or(Self::Refused, |row| row.0),
        }
    }

    /// The name that IGC gives a section of this role, or the prefix of such names.
    pub fn section_name(self) -> &'static str {
        SECTIONS.iter().find(|row| row.0 == self).map_or("", |row| row.2)
    }

    /// The type and flags that IGC gives a section of this name.
    #[cfg(feature = "write")]
    pub(crate) fn implied_by(name: &str) -> (SectionType, u64) {
        SECTIONS.iter().find(|row| has_name(name, row.2)).map_or((SectionType::MISC, 0), |row| (row.1, row.3))
    }

    /// The kernel whose code is in the section of this name.
    pub(crate) fn kernel_in(section_name: &str) -> &str {
        section_name.strip_prefix(".text.").unwrap_or(HOLDER)
    }
}
