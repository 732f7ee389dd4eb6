//! The names and numbers of the file format, and telling it from its neighbours.

mod constants;
mod identify;
mod role;

pub use constants::*;
pub use identify::Format;
#[cfg(feature = "scan")]
pub(crate) use identify::magic;
pub use role::Role;

/// The entry of `kernels` that only holds exported functions and symbols.
pub const HOLDER: &str = "Intel_Symbol_Table_Void_Program";

/// `e_machine` of a zebin.
pub const EM_INTELGT: u16 = 205;

/// The zero bytes that the hardware may prefetch past the end of the code.
pub const PREFETCH_BYTES: usize = 128;

/// The length of machine code without the zeros after it.
///
/// An instruction can end in zeros, so this walks them: 16 bytes each, or 8 if compacted.
pub fn code_length(code: &[u8]) -> usize {
    let used = code.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut end = 0;
    while end < used {
        let is_compacted = code.get(end + 3).is_some_and(|byte| byte & 0x20 != 0);
        end += if is_compacted { 8 } else { 16 };
    }
    end.min(code.len())
}
