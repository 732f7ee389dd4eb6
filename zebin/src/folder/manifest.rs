//! The format of `manifest.yaml`. Whatever is absent has the value that IGC would give it.
//!
//! Users keep these files, so a change here needs a new [`FORMAT_VERSION`], and the older ones must
//! still be read.

use crate::format::{Binding, FileType, RelocationType, Role, SectionType, SymbolType};
use serde::{Deserialize, Deserializer, Serialize};
use zeinfo_schema::shape::{Key, Shape};

/// Version 2 added assembly text, and what [`Original`] says about edits and devices. A version 1
/// manifest reads as one without those.
pub(super) const FORMAT_VERSION: u32 = 2;
pub(super) const MANIFEST_FILE: &str = "manifest.yaml";
pub(super) const ZEINFO_FILE: &str = "zeinfo.yaml";
pub(super) const LAYOUT_FILE: &str = "layout.zst";
/// The id of a listed section or symbol that has index 0, which is otherwise implied.
pub(super) const FIRST: &str = "@0";

/// Tells the keys of a value, so that a misspelt one can be named.
pub(super) trait Shaped {
    const SHAPE: Shape = Shape::Text;
}

impl<T: Shaped> Shaped for Option<T> {
    const SHAPE: Shape = T::SHAPE;
}

impl<T: Shaped> Shaped for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);
}

macro_rules! scalars {
    ($($type:ty),*) => { $(impl Shaped for $type {})* };
}

scalars!(
    bool,
    u8,
    u16,
    u32,
    u64,
    i64,
    String,
    Binding,
    FileType,
    RelocationType,
    SectionType,
    SymbolType
);

/// Declares structs whose fields can all be left out, and are when they have their default.
macro_rules! entries {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident $(as $key:literal)?: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(super) struct $name {
            $(
                $(#[$field_meta])*
                $(#[serde(rename = $key)])?
                #[serde(skip_serializing_if = "is_default")]
                pub $field: $type,
            )*
        }

        impl Shaped for $name {
            const SHAPE: Shape = Shape::Map(&[$(Key { name: [$($key,)? stringify!($field)][0], shape: <$type>::SHAPE },)*]);
        }
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Tells `null` from a key that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

entries! {
    Manifest {
        format_version: Option<u32>,
        device: Option<String>,
        elf: ElfEntry,
        notes: NotesEntry,
        sections: Vec<SectionEntry>,
        symbols: Vec<SymbolEntry>,
        members: Vec<MemberEntry>,
        original: Option<Original>,
    }

    ElfEntry {
        bits: Option<u32>,
        file_type as "type": Option<FileType>,
        machine: Option<u16>,
        os_abi: u8,
        abi_version: Option<u8>,
        flags: u32,
        entry: u64,
    }

    /// A note that is `null` is left out of the module.
    NotesEntry {
        #[serde(deserialize_with = "present")]
        product_family: Option<Option<u32>>,
        #[serde(deserialize_with = "present")]
        gfx_core: Option<Option<u32>>,
        #[serde(deserialize_with = "present")]
        target_metadata: Option<Option<u32>>,
        #[serde(deserialize_with = "present")]
        zeinfo_version: Option<Option<String>>,
        visa_abi_version: Option<u32>,
        access_detection_version: Option<u32>,
        #[serde(deserialize_with = "present")]
        iab_version: Option<Option<u32>>,
    }

    /// Sections and symbols are referred to by `id`, else by name, and else by index as `@N`.
    SectionEntry {
        name: String,
        id: Option<String>,
        kind as "type": Option<SectionType>,
        flags: Option<u64>,
        address: u64,
        align: u64,
        entry_size: Option<u64>,
        link: Option<String>,
        /// The `sh_info` names a section for relocations, a symbol for GTPin's data, and else a
        /// number as `@N`.
        info: Option<String>,
        file: Option<String>,
        /// Only a zero-filled section has a size.
        size: u64,
        /// This keeps code as it is, even without the zeros that the hardware prefetches.
        unpadded: bool,
        /// This file has the part of the metrics note that lies past its recorded size.
        overflow_file: Option<String>,
        relocations: Vec<RelocationEntry>,
        /// For a table that assembly text fills, this has the rank by offset of each entry.
        order: Option<String>,
        /// The fingerprint of code as it was unpacked.
        unpacked: Option<String>,
    }

    SymbolEntry {
        name: String,
        id: Option<String>,
        kind as "type": SymbolType,
        binding: Binding,
        other: u8,
        section: String,
        value: u64,
        /// If a kernel's symbol has none, its size follows the code.
        size: Option<u64>,
        /// In assembly text, this label gives the value.
        label: Option<String>,
        /// In assembly text, this label gives the size.
        end: Option<String>,
    }

    RelocationEntry {
        offset: u64,
        kind as "type": RelocationType,
        symbol: String,
        addend: i64,
    }

    MemberEntry {
        name: String,
        folder: Option<String>,
        file: Option<String>,
    }

    /// What `unpack` found, so that `pack` can tell an edit.
    Original {
        /// The digest of the whole module or archive.
        digest: String,
        zeinfo_digest: String,
        /// The digest of all that its intermediate code describes.
        program_digest: String,
        /// The digest of a module's intermediate code, or of an archive's shared member.
        ir_digest: String,
        /// The instruction set of its code.
        instruction_set: Option<String>,
        /// The file that has the original without its payloads, if that is not laid out as we
        /// would.
        layout: Option<String>,
        /// The codes of the errors that it already had.
        errors: Vec<String>,
        /// Its zeinfo keys and words that the schema lacks, and which are thus no misspellings.
        unknown: Vec<String>,
        /// The members that their own device already could not find.
        hidden_members: Vec<String>,
        /// In an archive with shared SPIR-V, this has the program digest of each module.
        member_programs: Vec<String>,
        native_on: Vec<NativeEntry>,
    }

    /// Devices on which a run of releases loaded the original natively.
    NativeEntry {
        /// The names are separated by spaces.
        devices: String,
        /// Without an API, the entry holds for both.
        api: Option<String>,
        from: String,
        to: String,
    }
}

impl SectionEntry {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn section_type(&self) -> SectionType {
        self.kind.unwrap_or(Role::usual_header(&self.name).kind)
    }

    pub fn role(&self) -> Role {
        Role::of(self.section_type(), &self.name)
    }

    /// Returns how other entries refer to it.
    pub fn reference(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.name)
    }

    /// Returns the reference to what a relocation table applies to.
    pub fn target(&self) -> &str {
        self.info.as_deref().unwrap_or(implied_target(&self.name))
    }
}

impl SymbolEntry {
    /// Returns how other entries refer to it.
    pub fn reference(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.name)
    }
}

/// Returns the section that a relocation table of this name applies to.
pub(super) fn implied_target(name: &str) -> &str {
    name.strip_prefix(".rela")
        .or(name.strip_prefix(".rel"))
        .unwrap_or_default()
}

impl Manifest {
    pub fn has(&self, role: Role) -> bool {
        self.sections.iter().any(|section| section.role() == role)
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    digest_text(xxhash_rust::xxh3::xxh3_128(bytes))
}

pub(super) fn digest_text(digest: u128) -> String {
    format!("xxh3-{digest:032x}")
}
