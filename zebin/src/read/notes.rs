//! The notes that say what a module was built for.

use crate::format::NoteType;
use crate::{Device, IpVersion, Result};
use alloc::vec::Vec;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

const OWNER: &[u8] = b"IntelGT\0";

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct NoteHeader {
    owner_size: U32,
    data_size: U32,
    kind: U32,
}

/// One note as stored. [`Module::raw_notes`](super::Module::raw_notes) returns them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note<'a> {
    /// The owner, with its terminator.
    pub owner: &'a [u8],
    /// Its type.
    pub kind: NoteType,
    /// Its payload.
    pub data: &'a [u8],
}

impl<'a> Note<'a> {
    /// Notes are padded to 4 bytes in both classes, whatever the section's alignment claims.
    pub(crate) fn parse_all(section: &'a [u8]) -> Result<Vec<Self>> {
        let mut notes = Vec::with_capacity(8);
        let mut rest = section;
        while !rest.is_empty() {
            let offset = (section.len() - rest.len()) as u64;
            let Some(note) = Self::take(&mut rest) else {
                return Err(error!(
                    Malformed,
                    "the note at offset {offset:#x} runs past the end of its section"
                ));
            };
            notes.push(note);
        }
        Ok(notes)
    }

    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let header = NoteHeader::ref_from_bytes(rest.split_off(..size_of::<NoteHeader>())?).ok()?;
        let owner = take_padded(rest, header.owner_size.get() as usize)?;
        let data = take_padded(rest, header.data_size.get() as usize)?;
        Some(Self {
            owner,
            kind: NoteType(header.kind.get()),
            data,
        })
    }

    #[cfg(feature = "write")]
    pub(crate) fn append_to(&self, section: &mut Vec<u8>) {
        let size = |field: &[u8]| U32::new(field.len() as u32);
        let header = NoteHeader {
            owner_size: size(self.owner),
            data_size: size(self.data),
            kind: self.kind.0.into(),
        };
        for field in [header.as_bytes(), self.owner, self.data] {
            section.extend_from_slice(field);
            section.resize(section.len().next_multiple_of(4), 0);
        }
    }

    /// Tells whether the driver looks at it.
    pub fn is_intel(&self) -> bool {
        self.owner == OWNER
    }

    /// Returns the payload as a number.
    pub fn number(&self) -> Option<u32> {
        self.data.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// Returns the payload as text, if it ends in a NUL.
    pub fn text(&self) -> Option<&'a str> {
        if self.data.last() != Some(&0) {
            return None;
        }
        core::ffi::CStr::from_bytes_until_nul(self.data)
            .ok()?
            .to_str()
            .ok()
    }
}

/// The `IntelGT` notes. [`Module::notes`](super::Module::notes) returns them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Notes<'a> {
    /// Note 1 names the product family.
    pub product_family: Option<u32>,
    /// Note 2 names the gfx core.
    pub gfx_core: Option<u32>,
    /// Note 3 names the generator, and can limit the steppings.
    pub target_metadata: Option<TargetMetadata>,
    /// Note 4 repeats the version of the zeinfo.
    pub zeinfo_version: Option<&'a str>,
    /// Note 5 gives the calling convention. Only modules with stack calls have it.
    pub visa_abi_version: Option<u32>,
    /// Note 6 names the exact device. If it is not zero, it alone decides where the module loads.
    pub ip_version: Option<IpVersion>,
    /// Note 7 says how far to trust the claim that a kernel touches only its arguments.
    pub access_detection_version: Option<u32>,
    /// Note 8 gives the layout of the implicit arguments buffer. Without it, the layout is 0.
    pub iab_version: Option<u32>,
}

impl<'a> Notes<'a> {
    /// Returns the notes that name a device, with IAB layout 1.
    pub fn for_device(device: Device) -> Self {
        let is_known = Device::known(device.ip_version).is_some();
        Self {
            product_family: is_known.then_some(device.family.product_family),
            gfx_core: is_known.then_some(device.family.core.number()),
            target_metadata: Some(TargetMetadata(0)),
            ip_version: Some(device.ip_version),
            iab_version: Some(1),
            ..Self::default()
        }
    }

    /// Returns the version note for a new module: its zeinfo's version, unless Xe3's driver would
    /// refuse that.
    #[cfg(feature = "write")]
    pub(crate) fn version_note(&self, version: zeinfo_schema::Version) -> Option<String> {
        let is_xe3 = self.gfx_core == Some(crate::Core::Xe3.number());
        (!is_xe3 || version > crate::format::LAST_VERSION_WITHOUT_CACHE_POLICY)
            .then(|| version.to_string())
    }

    /// As in the driver, the last note of a type wins.
    pub(crate) fn from_raw(notes: &[Note<'a>]) -> Self {
        let of = |kind| {
            notes
                .iter()
                .rev()
                .filter(move |note| note.kind == kind && note.is_intel())
        };
        let number = |kind| of(kind).find_map(Note::number);
        Self {
            product_family: number(NoteType::PRODUCT_FAMILY),
            gfx_core: number(NoteType::GFX_CORE),
            target_metadata: number(NoteType::TARGET_METADATA).map(TargetMetadata),
            zeinfo_version: of(NoteType::ZEINFO_VERSION).find_map(Note::text),
            visa_abi_version: number(NoteType::VISA_ABI_VERSION),
            ip_version: number(NoteType::IP_VERSION).map(IpVersion),
            access_detection_version: number(NoteType::ACCESS_DETECTION_VERSION),
            iab_version: number(NoteType::IAB_VERSION),
        }
    }

    /// Returns the bytes of the section, in order of type as IGC writes them.
    #[cfg(feature = "write")]
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut section = Vec::new();
        append_number(&mut section, NoteType::PRODUCT_FAMILY, self.product_family);
        append_number(&mut section, NoteType::GFX_CORE, self.gfx_core);
        append_number(
            &mut section,
            NoteType::TARGET_METADATA,
            self.target_metadata.map(|metadata| metadata.0),
        );
        if let Some(version) = self.zeinfo_version {
            let data = [version.as_bytes(), b"\0"].concat();
            Note {
                owner: OWNER,
                kind: NoteType::ZEINFO_VERSION,
                data: &data,
            }
            .append_to(&mut section);
        }
        append_number(
            &mut section,
            NoteType::VISA_ABI_VERSION,
            self.visa_abi_version,
        );
        append_number(
            &mut section,
            NoteType::IP_VERSION,
            self.ip_version.map(|version| version.0),
        );
        append_number(
            &mut section,
            NoteType::ACCESS_DETECTION_VERSION,
            self.access_detection_version,
        );
        append_number(&mut section, NoteType::IAB_VERSION, self.iab_version);
        section
    }
}

#[cfg(feature = "write")]
fn append_number(section: &mut Vec<u8>, kind: NoteType, number: Option<u32>) {
    if let Some(number) = number {
        Note {
            owner: OWNER,
            kind,
            data: &number.to_le_bytes(),
        }
        .append_to(section);
    }
}

fn take_padded<'a>(rest: &mut &'a [u8], size: usize) -> Option<&'a [u8]> {
    let padded = rest.split_off(..size.checked_next_multiple_of(4)?)?;
    Some(&padded[..size])
}

/// The packed word of note 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TargetMetadata(pub u32);

impl TargetMetadata {
    /// Returns the steppings that the module is limited to, if it asks for that check. IGC never
    /// does.
    pub fn checked_revisions(self) -> Option<core::ops::RangeInclusive<u32>> {
        let is_checked = self.bits(13, 1) != 0;
        is_checked.then_some(self.bits(8, 5)..=self.bits(16, 5))
    }

    /// Returns the generator that registered itself here.
    pub fn generator(self) -> Option<&'static str> {
        match self.bits(21, 3) {
            1 => Some("IGC"),
            2 => Some("nGEN"),
            _ => None,
        }
    }

    pub(crate) fn machine_is_gfx_core(self) -> bool {
        self.bits(15, 1) != 0
    }

    fn bits(self, first: u32, count: u32) -> u32 {
        (self.0 >> first) & ((1 << count) - 1)
    }
}
