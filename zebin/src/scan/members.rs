//! Walks the member headers of an archive, and tells a fat binary from a static library.

use super::budget::Budget;
use super::headers::{self, HEAD_BYTES};
use super::span::Span;
use crate::format::{Format, magic};
use crate::read::{archive_limit, cut_member};
use crate::{Error, Member, Result};
use object::read::archive::ArchiveFile;
use std::ops::Range;

/// The member that marks a package of separate modules.
const PACKAGE_MANIFEST: &str = "modules.pkg.yml";

const MOST_PADDING_BYTES: u64 = 8;

pub(super) struct MemberList {
    pub members: Vec<MemberExtent>,
    /// An archive has no end mark, so it ends where something else follows.
    pub length: u64,
    /// Why a member that did start could not be read.
    pub damage: Option<Error>,
}

pub(super) struct MemberExtent {
    pub name: String,
    pub range: Range<u64>,
    pub format: Format,
    is_host_object: bool,
}

impl MemberList {
    pub fn read(span: &Span, budget: &Budget) -> Result<Self> {
        let mut list = Self {
            members: Vec::new(),
            length: magic::ARCHIVE.len() as u64,
            damage: None,
        };
        let data = span.headers();
        let Ok(archive) = ArchiveFile::parse(&data) else {
            return Ok(list);
        };
        for member in archive.members().map_while(Result::ok) {
            budget.count_find()?;
            archive_limit(list.members.len(), member.name())?;
            let name = String::from_utf8_lossy(member.name()).into_owned();
            let (offset, size) = member.file_range();
            if offset.saturating_add(size) > span.len() {
                list.damage = Some(cut_member(&name, offset, size));
                break;
            }
            let range = offset..offset + size;
            let contents = span.slice(range.clone());
            let format = headers::format_of(&contents)?;
            let is_host_object =
                format == Format::Other && is_object(&contents.peek(0, HEAD_BYTES)?);
            list.length = (offset + size.next_multiple_of(2)).min(span.len());
            list.members.push(MemberExtent {
                name,
                range,
                format,
                is_host_object,
            });
        }
        // Padding only ever comes before a member.
        let ends_in_padding = list.members.last().is_some_and(|last| {
            last.name.starts_with("pad_") && last.range.end - last.range.start <= MOST_PADDING_BYTES
        });
        if ends_in_padding && list.damage.is_none() && list.length == span.len() {
            list.damage = Some(
                error!(
                    Malformed,
                    "the archive is cut short: it ends in padding for a member that is missing"
                )
                .with_offset(list.length),
            );
        }
        Ok(list)
    }

    /// Tells whether a runtime would hand the archive to the driver as a whole. A stray member does
    /// not change that.
    pub fn is_fat_binary(&self) -> bool {
        if self
            .members
            .iter()
            .any(|member| member.has_device_name() || member.name == Member::GENERIC_IR)
        {
            return true;
        }
        let is_library_part =
            |member: &MemberExtent| member.is_host_object || member.name == PACKAGE_MANIFEST;
        self.members
            .iter()
            .any(|member| member.format == Format::Zebin)
            && !self.members.iter().any(is_library_part)
    }
}

impl MemberExtent {
    fn has_device_name(&self) -> bool {
        self.name.starts_with("64.") || self.name.starts_with("32.")
    }

    /// In a fat binary, what has a device's name and no known format is a damaged module.
    pub fn is_module(&self) -> bool {
        self.format == Format::Zebin || self.format == Format::Other && self.has_device_name()
    }
}

fn is_object(head: &[u8]) -> bool {
    const COFF_FOR_X86_64: &[u8] = b"\x64\x86";
    head.starts_with(magic::ELF) || head.starts_with(COFF_FOR_X86_64)
}
