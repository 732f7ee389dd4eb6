//! The names and numbers of the file format.

mod constants;
mod identify;
mod role;

pub use constants::*;
pub use identify::Format;
pub(crate) use identify::magic;
pub use role::Role;

/// The name of the holder, which is an entry of `kernels` but no kernel. Its section has the
/// exported functions.
pub const HOLDER: &str = "Intel_Symbol_Table_Void_Program";

/// The symbols whose values the driver supplies when it links a module.
pub(crate) mod special_symbols {
    pub const IMPLICIT_ARGS_SIZE: &str = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0";
    pub const PER_THREAD_OFFSET: &str = "__INTEL_PER_THREAD_OFF";
    pub const SURFACE_STATE_SIZE: &str = "__INTEL_SURFACE_STATE_SIZE";
    pub const SUB_DEVICE: &str = "__SubDeviceID";
}

/// Up to this version note, Xe3's driver expects its cache policy among a module's build options.
pub(crate) const LAST_VERSION_WITHOUT_CACHE_POLICY: zeinfo_schema::Version =
    zeinfo_schema::Version::new(1, 60);

/// The `e_machine` of a zebin.
pub const EM_INTELGT: u16 = 205;

/// The zero bytes that the hardware may prefetch past the end of the code.
pub const PREFETCH_BYTES: usize = 128;

/// All platforms agree on where an instruction ends, so any serves to cut code into them.
pub(crate) const ANY_PLATFORM: xe_isa::Platform = xe_isa::Platform::Xe2;

/// Returns the length of machine code without the zeros after it.
///
/// An instruction can end in zeros, so this walks the instructions. Each has 16 bytes, or 8 if it
/// is compacted.
pub fn code_length(code: &[u8]) -> usize {
    xe_isa::without_padding(ANY_PLATFORM, code).len()
}
