//! Reads the members of a fat binary.

use crate::format::{Format, magic};
use crate::limits::{MAX_ARCHIVE_MEMBERS, MAX_MEMBER_NAME_BYTES};
use crate::{Error, Result};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;
use object::read::archive::ArchiveFile;

const HEADER_BYTES: usize = 60;

/// A fat binary: an `ar` archive with a module for each device.
#[derive(Clone, Debug)]
pub struct Archive<'a> {
    members: Vec<Member<'a>>,
    length: usize,
}

/// One member of an [`Archive`].
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its name, such as `64.12.55.8`. Names can repeat, and only the module's notes tell its
    /// device.
    pub name: Cow<'a, str>,
    /// Where its bytes start in the archive.
    pub offset: usize,
    /// Its bytes.
    pub data: &'a [u8],
}

impl Member<'_> {
    /// The name of the member that holds SPIR-V for every other device.
    pub const GENERIC_IR: &'static str = "generic_ir";

    /// Tells whether it only aligns the next member.
    pub fn is_padding(&self) -> bool {
        self.name.starts_with("pad_") && self.data.iter().all(|byte| matches!(byte, b' ' | 0))
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member")
            .field("name", &self.name)
            .field("offset", &self.offset)
            .field("size", &self.data.len())
            .finish()
    }
}

impl<'a> Archive<'a> {
    /// Reads the member headers of a whole file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if Format::of(bytes) != Format::Archive {
            return Err(error!(NotZebin, "it is not an archive"));
        }
        let mut archive = Self {
            members: Vec::new(),
            length: magic::ARCHIVE.len(),
        };
        let headers = ArchiveFile::parse(bytes)
            .into_iter()
            .flat_map(|file| file.members());
        for member in headers.map_while(Result::ok) {
            archive_limit(archive.members.len(), member.name())?;
            let name = String::from_utf8_lossy(member.name());
            let (offset, size) = member.file_range();
            let data = member
                .data(bytes)
                .map_err(|_| cut_member(&name, offset, size))?;
            let offset = offset as usize;
            archive.length = (offset + data.len().next_multiple_of(2)).min(bytes.len());
            archive.members.push(Member { name, offset, data });
        }
        // The driver does not look at a tail that is too short for a header.
        let end = archive.length;
        if bytes.len() - end >= HEADER_BYTES {
            return Err(
                error!(Malformed, "offset {end:#x}: no archive member starts here")
                    .with_offset(end as u64),
            );
        }
        Ok(archive)
    }

    /// Returns the members in order, without those that only pad.
    pub fn members(&self) -> impl Iterator<Item = &Member<'a>> + Clone {
        self.members.iter().filter(|member| !member.is_padding())
    }

    /// Returns the length that the members account for.
    pub fn extent(&self) -> usize {
        self.length
    }
}

/// Refuses a member that comes after too many others, or whose name is too long.
pub(crate) fn archive_limit(earlier_members: usize, name: &[u8]) -> Result<()> {
    if earlier_members >= MAX_ARCHIVE_MEMBERS {
        return Err(error!(
            Limit,
            "the archive is past the limit of {MAX_ARCHIVE_MEMBERS} members"
        ));
    }
    if name.len() > MAX_MEMBER_NAME_BYTES {
        return Err(error!(
            Limit,
            "a member's name is past the limit of {MAX_MEMBER_NAME_BYTES} bytes"
        ));
    }
    Ok(())
}

pub(crate) fn cut_member(name: &str, offset: u64, size: u64) -> Error {
    let error = error!(
        Malformed,
        "archive member {name} ({size} bytes at offset {offset:#x}) runs past the end of the file"
    );
    error.with_offset(offset)
}
