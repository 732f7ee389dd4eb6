//! Every size limit. Input past one is refused with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
//!
//! Real files reach 2.3 GB, modules 30 MB, zeinfo 5 MB, and a module 2,900 sections.

pub use zeinfo_schema::limits::{MAX_DECODED_ZEINFO_BYTES, MAX_ZEINFO_BYTES};

/// Sections in a module. Neither the compiler nor the driver has extended numbering.
pub const MAX_SECTIONS: usize = 0xff00 - 1;

/// Symbols in a module.
pub const MAX_SYMBOLS: usize = 1 << 20;

/// Relocations in a module.
pub const MAX_RELOCATIONS: usize = 4 << 20;

/// The total length of a module's section and symbol names, which can share their bytes.
pub const MAX_NAME_BYTES: usize = 128 << 20;

/// How many times the size of their tables those names may take.
pub const MAX_NAME_SHARING: u64 = 256;

/// How many times over a module's sections, or its kernels and functions, may cover its file.
pub const MAX_SECTION_OVERLAP: u64 = 4;

/// Bytes of one zero-filled section.
pub const MAX_ZERO_FILLED_BYTES: u64 = 4 << 30;

/// Members of an archive, padding included.
pub const MAX_ARCHIVE_MEMBERS: usize = 1 << 20;

/// Bytes of a member's name.
pub const MAX_MEMBER_NAME_BYTES: usize = 4096;

/// Different modules in one merge.
pub const MAX_MERGED_MODULES: usize = 256;

/// Arguments of a kernel.
pub const MAX_ARGUMENTS: usize = 1 << 16;

/// Work items in a work group.
pub const MAX_GROUP_SIZE: u64 = 1 << 16;

/// Findings of one code that `check` lists for a module.
pub const MAX_FINDINGS_PER_CODE: usize = 100;

/// Text decoded from one printf buffer.
pub const MAX_PRINTF_TEXT_BYTES: usize = 256 << 20;

/// The width or precision of a printf conversion.
pub const MAX_PRINTF_FIELD: usize = 4096;

/// Bytes that one compressed image unpacks to, and that one packed module takes.
pub const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// How many times its own size a file's compressed images may unpack to, beyond twice that limit.
pub const MAX_EXPANSION: u64 = 200;

/// Archives and compressed images inside one another.
pub const MAX_CONTAINER_DEPTH: usize = 8;

/// Damaged modules and false starts in one file, after which the search gives up.
pub const MAX_DAMAGED: usize = 256;

/// Bytes of a manifest or an edited zeinfo, counting what aliases repeat.
pub const MAX_YAML_BYTES: usize = 64 << 20;

/// Keys and list items in a manifest or an edited zeinfo.
pub const MAX_YAML_ENTRIES: usize = 2 << 20;

/// Nested brackets in a manifest or an edited zeinfo.
pub const MAX_YAML_DEPTH: usize = 64;

/// Nesting within a C++ name or a SPIR-V type. Deeper names are shown as stored.
pub const MAX_TYPE_DEPTH: u32 = 160;

/// Bytes of a demangled name or a type's name.
pub const MAX_DEMANGLED_BYTES: usize = 256 << 10;

/// Bytes of a source file or header that is read for the build cache or for a listing.
pub const MAX_SOURCE_BYTES: u64 = 256 << 20;

/// Bytes that the build cache keeps.
pub const MAX_CACHE_BYTES: u64 = 1 << 30;
