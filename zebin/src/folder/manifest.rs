//! The format of `manifest.yaml`. Whatever is absent has the value that IGC would give it.
//!
//! Users keep these files, so a change here needs a new [`FORMAT_VERSION`] and a migration.

use crate::format::{Binding, FileType, RelocationType, SectionType, SymbolType};
use serde::{Deserialize, Deserializer, Serialize};

pub(super) const FORMAT_VERSION: u32 = 1;
pub(super) const MANIFEST_FILE: &str = "manifest.yaml";
pub(super) const ZEINFO_FILE: &str = "zeinfo.yaml";
pub(super) const LAYOUT_FILE: &str = "layout.zst";
/// The id of a listed section or symbol that has index 0, which is otherwise implied.
pub(super) const FIRST: &str = "@0";

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares structs whose fields can all be left out, and are when they have their default.
macro_rules! entries {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(super) struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )*};
}

/// Tells `null` from a key that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<Option<T>>, D::Error> {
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
        #[serde(rename = "type")]
        file_type: Option<FileType>,
        machine: Option<u16>,
        os_abi: u8,
        abi_version: Option<u8>,
        flags: u32,
        entry: u64,
    }

    /// `null` means no such note.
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

    /// Sections and symbols are referred to by `id`, else by name, else by index as `@N`.
    SectionEntry {
        name: String,
        id: Option<String>,
        #[serde(rename = "type")]
        kind: Option<SectionType>,
        flags: Option<u64>,
        address: u64,
        align: u64,
        entry_size: Option<u64>,
        link: Option<String>,
        /// `sh_info`: a section for relocations, a symbol for GTPin data, and else `@N`.
        info: Option<String>,
        file: Option<String>,
        /// Of a zero-filled section.
        size: u64,
        /// Keeps code as it is, even without the zeros that the hardware prefetches.
        unpadded: bool,
        /// The part of the metrics note that lies past its recorded size.
        overflow_file: Option<String>,
        relocations: Vec<RelocationEntry>,
    }

    SymbolEntry {
        name: String,
        id: Option<String>,
        #[serde(rename = "type")]
        kind: SymbolType,
        binding: Binding,
        other: u8,
        section: String,
        value: u64,
        /// Absent on a kernel's symbol, it follows the code.
        size: Option<u64>,
    }

    RelocationEntry {
        offset: u64,
        #[serde(rename = "type")]
        kind: RelocationType,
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
        zeinfo_digest: String,
        /// The file without its payloads, if it is not laid out as we would.
        layout: Option<String>,
        /// Codes of `check` errors that it already had.
        errors: Vec<String>,
        /// Its zeinfo keys and words that the schema lacks, and which are thus no misspellings.
        unknown: Vec<String>,
        /// Members that their own device already could not find.
        hidden_members: Vec<String>,
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    format!("xxh3-{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}
