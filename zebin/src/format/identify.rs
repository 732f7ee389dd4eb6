use super::{EM_INTELGT, FileType, SectionType};
use crate::Error;
use crate::read::has_section_type;
use core::fmt;

pub(crate) mod magic {
    pub const ELF: &[u8] = b"\x7fELF";
    pub const ARCHIVE: &[u8] = b"!<arch>\n";
    pub const SPIRV: &[u8] = b"\x03\x02\x23\x07";
    pub const BITCODE: &[u8] = b"BC\xc0\xde";
    pub const PATCH_TOKENS: &[u8] = b"CTNI";
}

/// The formats that are met where a zebin is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// A zebin, sound or not.
    Zebin,
    /// An `ar` archive, which a fat binary is.
    Archive,
    /// SPIR-V.
    SpirV,
    /// LLVM bitcode.
    Bitcode,
    /// Patch tokens, the format before zebin, bare or in an OpenCL ELF.
    PatchTokens,
    /// An OpenCL ELF with intermediate code only.
    OpenClIr,
    /// Anything else.
    Other,
}

impl Format {
    /// Tells the format of a file from its start.
    pub fn of(bytes: &[u8]) -> Self {
        let starts = |magic| bytes.starts_with(magic);
        if starts(magic::ELF) {
            let has = |kind| has_section_type(bytes, kind);
            match Self::of_elf_header(bytes) {
                Self::OpenClIr if has(SectionType::OPENCL_DEVICE_BINARY) => Self::PatchTokens,
                Self::Other if has(SectionType::ZEINFO) => Self::Zebin,
                format => format,
            }
        } else if starts(magic::ARCHIVE) {
            Self::Archive
        } else if starts(magic::SPIRV) {
            Self::SpirV
        } else if starts(magic::BITCODE) {
            Self::Bitcode
        } else if starts(magic::PATCH_TOKENS) {
            Self::PatchTokens
        } else {
            Self::Other
        }
    }

    /// What the type and machine of an ELF header tell, without a look at the sections.
    pub(crate) fn of_elf_header(bytes: &[u8]) -> Self {
        let Some(&[a, b, c, d]) = bytes.get(16..20) else { return Self::Other };
        match (FileType(u16::from_le_bytes([a, b])), u16::from_le_bytes([c, d])) {
            // Type 3 with this machine is LLVM's OpenMP wrapper.
            (FileType::REL | FileType::EXEC, EM_INTELGT) | (FileType(0xff11..=0xff13), _) => Self::Zebin,
            (FileType(0xff01..=0xff05), 0) => Self::OpenClIr,
            _ => Self::Other,
        }
    }

    /// The error for finding this where a zebin is needed.
    pub(crate) fn refusal(self) -> Error {
        match self {
            Self::Zebin | Self::Other => error!(NotZebin, "not a zebin"),
            Self::Archive => error!(NotZebin, "an archive, not a single zebin"),
            _ => error!(NotZebin, "not a zebin but {self}: {}", self.advice()),
        }
    }

    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::PatchTokens => "the retired format; rebuild with `--format zebin` or a newer ocloc",
            _ => "compiled at run time, or ahead of it by `zebin build`",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Zebin => "zebin",
            Self::Archive => "archive",
            Self::SpirV => "SPIR-V",
            Self::Bitcode => "LLVM bitcode",
            Self::PatchTokens => "patch tokens",
            Self::OpenClIr => "OpenCL IR",
            Self::Other => "unknown data",
        })
    }
}
