//! What the start of a file says about it: a host program with its sections, or a package that is
//! not opened.

use super::headers::Layout;
use super::span::Span;
use crate::format::magic;
use crate::{Error, Result};
use std::ops::Range;
use std::path::Path;

/// A format that can hide kernels from the search.
struct Closed {
    magic: &'static [u8],
    name: &'static str,
}

const CLOSED_FORMATS: [Closed; 10] = [
    Closed {
        magic: b"\x5d\0\0\x80\0\xff\xff\xff\xff",
        name: "an LZMA file",
    },
    Closed {
        magic: b"\x1f\x8b\x08",
        name: "a gzip file",
    },
    Closed {
        magic: b"\xfd7zXZ\0",
        name: "an xz file",
    },
    Closed {
        magic: b"BZh91AY&SY",
        name: "a bzip2 file",
    },
    Closed {
        magic: b"\x04\x22\x4d\x18",
        name: "an LZ4 file",
    },
    Closed {
        magic: b"PK\x03\x04",
        name: "a zip file or a wheel",
    },
    Closed {
        magic: b"7z\xbc\xaf\x27\x1c",
        name: "a 7z file",
    },
    Closed {
        magic: b"\xed\xab\xee\xdb",
        name: "an RPM package",
    },
    Closed {
        magic: b"MSCF\0\0\0\0",
        name: "a cabinet file",
    },
    Closed {
        magic: b"!<thin>\n",
        name: "a thin archive",
    },
];

/// An empty file with one of these endings is what an interrupted build or copy leaves behind.
const MODULE_EXTENSIONS: [&str; 13] = [
    "a",
    "ar",
    "bin",
    "cl_cache",
    "dll",
    "elf",
    "l0_cache",
    "o",
    "ocloc_cache",
    "so",
    "syclbin",
    "zebin",
    "zst",
];

/// The sections in which compilers put nothing but code for Intel's GPUs.
const DEVICE_SECTIONS: [&str; 2] = [
    "OFFLOAD_DEVICE_CODE",
    "__CLANG_OFFLOAD_BUNDLE__sycl-spir64_gen",
];

/// A host program, library or object.
#[derive(Debug)]
pub(super) struct Host {
    /// The sections that have bytes, in file order.
    pub sections: Vec<HostSection>,
    /// The end of what its headers describe.
    pub end: u64,
}

#[derive(Debug)]
pub(super) struct HostSection {
    pub name: String,
    pub range: Range<u64>,
    /// Whether the search has found anything in it.
    pub has_finds: bool,
}

impl Host {
    pub fn read(span: &Span, head: &[u8]) -> Result<Option<Self>> {
        let layout = if head.starts_with(magic::ELF) {
            Layout::of_elf(span)
        } else if head.starts_with(b"MZ") {
            Layout::of_pe(span)
        } else {
            None
        };
        let Some(layout) = layout else {
            return Ok(None);
        };
        let names = layout.name_table(span)?;
        let mut sections = Vec::new();
        for section in layout
            .sections
            .iter()
            .filter(|section| !section.range.is_empty())
        {
            let name = String::from_utf8_lossy(section.name(&names)).into_owned();
            sections.push(HostSection {
                name,
                range: section.range.clone(),
                has_finds: false,
            });
        }
        sections.sort_by_key(|section| section.range.start);
        Ok(Some(Self {
            sections,
            end: layout.end,
        }))
    }

    pub fn section_at(&mut self, offset: u64) -> Option<&mut HostSection> {
        let after = self
            .sections
            .partition_point(|section| section.range.start <= offset);
        self.sections[..after]
            .last_mut()
            .filter(|section| section.range.contains(&offset))
    }
}

impl HostSection {
    pub fn holds_device_code(&self) -> bool {
        DEVICE_SECTIONS
            .iter()
            .any(|name| self.name.starts_with(name))
    }
}

/// Says why a file that might hold kernels cannot be searched. `name` is `None` for an unpacked
/// image.
pub(super) fn fault_of_start(
    span: &Span,
    head: &[u8],
    name: Option<&Path>,
) -> Result<Option<Error>> {
    const ELF_IDENTITY_BYTES: usize = 20;
    const LFS_POINTER: &[u8] = b"version https://git-lfs";
    if let Some(error) = closed_format(head) {
        return Ok(Some(error));
    }
    let Some(name) = name else {
        return Ok(None);
    };
    let is_cut_elf = head.len() < ELF_IDENTITY_BYTES
        && (head.starts_with(magic::ELF) || magic::ELF.starts_with(head));
    let is_cut_archive = head.len() < magic::ARCHIVE.len() && magic::ARCHIVE.starts_with(head);
    if !head.is_empty() && (is_cut_elf || is_cut_archive) {
        return Ok(Some(error!(
            Malformed,
            "the file ends within its first header"
        )));
    }
    if !is_named_like_module(name) {
        return Ok(None);
    }
    if head.starts_with(LFS_POINTER) {
        return Ok(Some(error!(
            Unsupported,
            "it is only a Git LFS pointer; fetch the file itself"
        )));
    }
    let is_empty = span.skip_zeros(0)?.is_none();
    Ok(is_empty.then(|| {
        error!(
            NotZebin,
            "the file is empty or all zeros, and so it is not a zebin"
        )
    }))
}

/// Returns the error for a file that starts like one of the formats that are not opened.
fn closed_format(head: &[u8]) -> Option<Error> {
    let mut head = head.to_vec();
    // This digit is only bzip2's block size.
    if let [b'B', b'Z', b'h', digit, ..] = &mut head[..] {
        *digit = b'9';
    }
    let closed = CLOSED_FORMATS
        .iter()
        .find(|closed| head.starts_with(closed.magic))?;
    Some(error!(
        Unsupported,
        "it is {}, whose contents were not read; unpack it, and name the files", closed.name
    ))
}

/// A name such as `libkernels.so.2` has its extension before the version.
fn is_named_like_module(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    let unversioned =
        name.trim_end_matches(|character: char| character == '.' || character.is_ascii_digit());
    let extension = unversioned.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| MODULE_EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_binaries_count() {
        for name in ["k.bin", "K.BIN", "libk.so.2.1", "1.l0_cache"] {
            assert!(is_named_like_module(name.as_ref()), "{name}");
        }
        for name in ["__init__.py", "py.typed", "bin", ".lock", "a.bin.lock"] {
            assert!(!is_named_like_module(name.as_ref()), "{name}");
        }
    }
}
