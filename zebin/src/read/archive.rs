use crate::format::Format;
use crate::limits::{MAX_ARCHIVE_MEMBERS, MAX_MEMBER_NAME_BYTES};
use crate::{Error, Result};
use alloc::{borrow::Cow, string::String, vec::Vec};
use object::read::archive::ArchiveFile;

const MAGIC_BYTES: usize = 8;
const HEADER_BYTES: usize = 60;

/// A fat binary: an `ar` archive with a module per device.
#[derive(Clone, Debug)]
pub struct Archive<'a> {
    members: Vec<Member<'a>>,
    length: usize,
}

/// One member of an [`Archive`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    /// Such as `64.12.55.8`. Names repeat, and only the module's notes tell its device.
    pub name: Cow<'a, str>,
    /// Where its bytes start in the archive.
    pub offset: usize,
    /// Its bytes.
    pub data: &'a [u8],
}

impl Member<'_> {
    /// The name of the member that holds SPIR-V for every other device.
    pub const GENERIC_IR: &'static str = "generic_ir";

    /// Whether it only aligns the next member.
    pub fn is_padding(&self) -> bool {
        self.name.starts_with("pad_") && self.data.iter().all(|&byte| byte == b' ')
    }
}

impl<'a> Archive<'a> {
    /// Reads the member headers of a whole file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        match Self::parse_prefix(bytes)? {
            (_, Some(damage)) => Err(damage),
            // The driver does not look at a tail that is too short for a header.
            (archive, None) if bytes.len() - archive.length >= HEADER_BYTES => {
                Err(error!(Malformed, "offset {:#x}: no archive member starts here", archive.length))
            }
            (archive, None) => Ok(archive),
        }
    }

    /// Reads members until something else follows: an archive has no end mark. Also returns why a
    /// member that did start could not be read.
    pub(crate) fn parse_prefix(bytes: &'a [u8]) -> Result<(Self, Option<Error>)> {
        if Format::of(bytes) != Format::Archive {
            return Err(error!(NotZebin, "not an archive"));
        }
        let mut archive = Self { members: Vec::new(), length: MAGIC_BYTES };
        let Ok(file) = ArchiveFile::parse(bytes) else { return Ok((archive, None)) };
        for member in file.members().map_while(|member| member.ok()) {
            let name = String::from_utf8_lossy(member.name());
            let (offset, size) = member.file_range();
            let Ok(data) = member.data(bytes) else {
                let damage = error!(
                    Malformed,
                    "archive member {name} ({size} bytes at offset {offset:#x}) runs past the end of the file"
                );
                return Ok((archive, Some(damage)));
            };
            if archive.members.len() == MAX_ARCHIVE_MEMBERS || name.len() > MAX_MEMBER_NAME_BYTES {
                return Err(error!(
                    Limit,
                    "the archive is past the limit of {MAX_ARCHIVE_MEMBERS} members, or {MAX_MEMBER_NAME_BYTES} bytes a name"
                ));
            }
            archive.length = (offset as usize + data.len().next_multiple_of(2)).min(bytes.len());
            archive.members.push(Member { name, offset: offset as usize, data });
        }
        Ok((archive, None))
    }

    /// The members in order, without those that only pad.
    pub fn members(&self) -> impl Iterator<Item = &Member<'a>> + Clone {
        self.members.iter().filter(|member| !member.is_padding())
    }

    /// The length that the members account for.
    pub fn extent(&self) -> usize {
        self.length
    }
}
