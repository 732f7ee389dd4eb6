//! Tells a zebin from the other formats that are met in its place.

use super::{EM_INTELGT, FileType, SectionType};
use crate::Error;
use core::fmt;
use object::LittleEndian;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use scroll::{LE, Pread};

pub(crate) mod magic {
    pub const ELF: &[u8] = b"\x7fELF";
    pub const ARCHIVE: &[u8] = b"!<arch>\n";
    pub const SPIRV: &[u8] = b"\x03\x02\x23\x07";
    pub const BITCODE: &[u8] = b"BC\xc0\xde";
    pub const PATCH_TOKENS: &[u8] = b"CTNI";
}

const TYPE_OFFSET: usize = 16;
const MACHINE_OFFSET: usize = 18;

/// The formats that are met where a zebin is expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// A zebin, sound or not.
    Zebin,
    /// An `ar` archive, such as a fat binary.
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
    /// Tells the format of a file from its headers.
    pub fn of(bytes: &[u8]) -> Self {
        Self::of_head(bytes, |kind| has_section_type(bytes, kind))
    }

    /// Tells the format from the first bytes. If they leave it open, `has_section` is asked about
    /// the ELF sections.
    pub(crate) fn of_head(head: &[u8], has_section: impl FnOnce(SectionType) -> bool) -> Self {
        if head.starts_with(magic::ELF) {
            Self::of_elf(head, has_section)
        } else if head.starts_with(magic::ARCHIVE) {
            Self::Archive
        } else if head.starts_with(magic::SPIRV) {
            Self::SpirV
        } else if head.starts_with(magic::BITCODE) {
            Self::Bitcode
        } else if head.starts_with(magic::PATCH_TOKENS) {
            Self::PatchTokens
        } else {
            Self::Other
        }
    }

    fn of_elf(head: &[u8], has_section: impl FnOnce(SectionType) -> bool) -> Self {
        let Ok(machine) = head.pread_with::<u16>(MACHINE_OFFSET, LE) else {
            return Self::Other;
        };
        let file_type = FileType(head.pread_with(TYPE_OFFSET, LE).unwrap_or_default());
        match file_type {
            // A shared object for this machine is LLVM's OpenMP wrapper, and no zebin.
            FileType::REL | FileType::EXEC if machine == EM_INTELGT => Self::Zebin,
            FileType(0xff11..=0xff13) => Self::Zebin,
            FileType(0xff01..=0xff05) if machine == 0 => {
                if has_section(SectionType::OPENCL_DEVICE_BINARY) {
                    Self::PatchTokens
                } else {
                    Self::OpenClIr
                }
            }
            _ => {
                if has_section(SectionType::ZEINFO) {
                    Self::Zebin
                } else {
                    Self::Other
                }
            }
        }
    }

    /// Returns the error for finding this format where a zebin is needed.
    pub(crate) fn refusal(self) -> Error {
        match self {
            Self::Zebin | Self::Other => error!(NotZebin, "it is not a zebin"),
            Self::Archive => error!(NotZebin, "it is an archive, not a single zebin"),
            _ => error!(NotZebin, "it is not a zebin but {self}, {}", self.advice()),
        }
    }

    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::PatchTokens => "the retired format; rebuild it as a zebin, with a newer ocloc",
            _ => "which is compiled at run time",
        }
    }
}

/// It looks at nothing but the section table, which is cheap even in a large host library.
fn has_section_type(bytes: &[u8], kind: SectionType) -> bool {
    fn search<Elf: FileHeader<Endian = LittleEndian>>(bytes: &[u8], kind: SectionType) -> bool {
        let headers = Elf::parse(bytes).and_then(|elf| elf.section_headers(LittleEndian, bytes));
        headers
            .unwrap_or_default()
            .iter()
            .any(|header| header.sh_type(LittleEndian).0 == kind.0)
    }
    search::<FileHeader64<LittleEndian>>(bytes, kind)
        || search::<FileHeader32<LittleEndian>>(bytes, kind)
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
