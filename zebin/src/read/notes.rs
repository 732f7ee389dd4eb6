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

/// One note as stored. [`Module::raw_notes`](super::Module::raw_notes) hands them out.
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
        let padded = |rest: &'a [u8], size: U32| {
            let (field, rest) = rest.split_at_checked((size.get() as usize).checked_next_multiple_of(4)?)?;
            Some((&field[..size.get() as usize], rest))
        };
        let (mut notes, mut rest) = (Vec::with_capacity(8), section);
        while !rest.is_empty() {
            let offset = section.len() - rest.len();
            let next = NoteHeader::ref_from_prefix(rest).ok().and_then(|(header, rest)| {
                let (owner, rest) = padded(rest, header.owner_size)?;
                let (data, rest) = padded(rest, header.data_size)?;
                notes.push(Note { owner, kind: NoteType(header.kind.get()), data });
                Some(rest)
            });
            rest = next
                .ok_or_else(|| error!(Malformed, "the note at offset {offset:#x} runs past the end of its section"))?;
        }
        Ok(notes)
    }

    #[cfg(feature = "write")]
    pub(crate) fn append_to(&self, section: &mut Vec<u8>) {
        let size = |field: &[u8]| U32::new(field.len() as u32);
        let header = NoteHeader { owner_size: size(self.owner), data_size: size(self.data), kind: self.kind.0.into() };
        for field in [header.as_bytes(), self.owner, self.data] {
            section.extend_from_slice(field);
            section.resize(section.len().next_multiple_of(4), 0);
        }
    }

    /// Whether the driver looks at it.
    pub fn is_intel(&self) -> bool {
        self.owner == OWNER
    }

    /// The payload as a number.
    pub fn number(&self) -> Option<u32> {
        self.data.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// The payload as terminated text.
    pub fn text(&self) -> Option<&'a str> {
        core::ffi::CStr::from_bytes_until_nul(self.data).ok().filter(|_| self.data.last() == Some(&0))?.to_str().ok()
    }
}

/// The `IntelGT` notes. [`Module::notes`](super::Module::notes) hands them out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Notes<'a> {
    /// Note 1.
    pub product_family: Option<u32>,
    /// Note 2.
    pub gfx_core: Option<u32>,
    /// Note 3.
    pub target_metadata: Option<TargetMetadata>,
    /// Note 4.
    pub zeinfo_version: Option<&'a str>,
    /// Note 5, which only modules with stack calls have.
    pub visa_abi_version: Option<u32>,
    /// Note 6, the product config. If it is not zero, it alone decides where the module loads.
    pub ip_version: Option<IpVersion>,
    /// Note 7: how far to trust the claim that a kernel touches only its arguments.
    pub access_detection_version: Option<u32>,
    /// Note 8: the layout of the implicit arguments buffer. Absent means 0.
    pub iab_version: Option<u32>,
}

impl<'a> Notes<'a> {
    /// The notes that name a device, and IAB layout 1.
    pub fn for_device(device: Device) -> Self {
        let is_known = Device::known(device.ip_version).is_some();
        Self {
            product_family: is_known.then_some(device.family.product_family),
            gfx_core: is_known.then_some(device.family.gfx_core),
            target_metadata: Some(TargetMetadata(0)),
            ip_version: Some(device.ip_version),
            iab_version: Some(1),
            ..Self::default()
        }
    }

    /// As in the driver, the last note of a type wins.
    pub(crate) fn from_raw(notes: &[Note<'a>]) -> Self {
        let of = |kind| notes.iter().rev().filter(move |note| note.kind == kind && note.is_intel());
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

    /// The bytes of the section, in order of type as IGC writes them.
    #[cfg(feature = "write")]
    pub(crate) fn encode(&self) -> Vec<u8> {
        let number = |value: Option<u32>| value.map(|value| value.to_le_bytes().to_vec());
        let payloads = [
            number(self.product_family),
            number(self.gfx_core),
            number(self.target_metadata.map(|metadata| metadata.0)),
            self.zeinfo_version.map(|version| [version.as_bytes(), b"\0"].concat()),
            number(self.visa_abi_version),
            number(self.ip_version.map(|version| version.0)),
            number(self.access_detection_version),
            number(self.iab_version),
        ];
        let mut section = Vec::new();
        for (kind, data) in (1u32..).zip(payloads).filter_map(|(kind, data)| Some((kind, data?))) {
            Note { owner: OWNER, kind: NoteType(kind), data: &data }.append_to(&mut section);
        }
        section
    }
}

/// The packed word of note 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TargetMetadata(pub u32);

impl TargetMetadata {
    /// The steppings that the module is limited to, if it asks for that check. IGC never does.
    pub fn checked_revisions(self) -> Option<core::ops::RangeInclusive<u32>> {
        (self.0 & 1 << 13 != 0).then_some(self.0 >> 8 & 0x1f..=self.0 >> 16 & 0x1f)
    }

    /// The generator that registered itself here.
    pub fn generator(self) -> Option<&'static str> {
        [None, Some("IGC"), Some("nGEN")].get((self.0 >> 21 & 7) as usize).copied().flatten()
    }

    pub(crate) fn machine_is_gfx_core(self) -> bool {
        self.0 & 1 << 15 != 0
    }
}
