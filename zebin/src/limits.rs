//! Every size limit. Input past one is refused with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
//!
//! Real files reach 2.3 GB. A real module reaches 30 MB, with 5 MB of zeinfo and 2,900 sections.

pub use zeinfo_schema::limits::{MAX_DECODED_ZEINFO_BYTES, MAX_ZEINFO_BYTES};

/// The most sections in a module. Neither the compiler nor the driver has extended numbering.
pub const MAX_SECTIONS: usize = 0xff00 - 1;

/// The most symbols in a module.
pub const MAX_SYMBOLS: usize = 1 << 20;

/// The most relocations in a module.
pub const MAX_RELOCATIONS: usize = 4 << 20;

/// The largest total length of a module's section and symbol names.
pub const MAX_NAME_BYTES: usize = 128 << 20;

/// Names can share their bytes. Together they may be this many times as long as the tables that
/// hold them.
pub const MAX_NAME_SHARING: u64 = 256;

/// Sections can overlap, and so can kernels and functions. Their sizes may add up to this many
/// times the file's.
pub const MAX_SECTION_OVERLAP: u64 = 4;

/// The largest zero-filled section.
pub const MAX_ZERO_FILLED_BYTES: u64 = 4 << 30;

/// The most members in an archive, padding included.
pub const MAX_ARCHIVE_MEMBERS: usize = 1 << 20;

/// The longest name of a member.
pub const MAX_MEMBER_NAME_BYTES: usize = 4096;

/// The most different modules in one merge.
pub const MAX_MERGED_MODULES: usize = 256;

/// The most arguments of a kernel.
pub const MAX_ARGUMENTS: usize = 1 << 16;

/// The most work items in a work group.
pub const MAX_GROUP_SIZE: u64 = 1 << 16;

/// The most findings of one code that a check lists for a module. It counts the rest.
pub const MAX_FINDINGS_PER_CODE: usize = 100;

/// The most text that is decoded from one printf buffer.
pub const MAX_PRINTF_TEXT_BYTES: usize = 256 << 20;

/// The largest width or precision of a printf conversion.
pub const MAX_PRINTF_FIELD: usize = 4096;

/// The most that one compressed image may unpack to, and the largest module that a folder may
/// describe.
pub const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// All compressed images of a file may unpack to twice [`MAX_UNPACKED_BYTES`], plus this many times
/// the file's size.
pub const MAX_EXPANSION: u64 = 200;

/// The zeinfo and tables in a file's compressed modules may always take this much.
pub const BASE_METADATA_BYTES: u64 = 8 << 20;

/// Beyond that, they may take this many times the file's size.
pub const MAX_METADATA_EXPANSION: u64 = 100;

/// Any file may hold this many modules and archive members.
pub const BASE_FINDS: u64 = 4096;

/// A file may hold one more module or member for each time that it has this many bytes.
pub const BYTES_PER_FIND: u64 = 128;

/// The deepest nesting of archives and compressed images.
pub const MAX_CONTAINER_DEPTH: usize = 8;

/// The search of a file gives up after this many damaged modules and false starts.
pub const MAX_DAMAGED: usize = 256;

/// The largest manifest or edited zeinfo, counting what its aliases repeat.
pub const MAX_YAML_BYTES: usize = 64 << 20;

/// The most keys and list items in a manifest or an edited zeinfo.
pub const MAX_YAML_ENTRIES: usize = 2 << 20;

/// The deepest nesting of brackets in a manifest or an edited zeinfo.
pub const MAX_YAML_DEPTH: usize = 64;

/// The deepest nesting within a C++ name or a SPIR-V type. A deeper name is shown as it is stored.
pub const MAX_TYPE_DEPTH: u32 = 160;

/// The longest demangled name or name of a type.
pub const MAX_DEMANGLED_BYTES: usize = 256 << 10;

/// The largest source file or header that is read for the build cache or for a listing.
pub const MAX_SOURCE_BYTES: u64 = 256 << 20;

/// The most that the build cache keeps.
pub const MAX_CACHE_BYTES: u64 = 1 << 30;
