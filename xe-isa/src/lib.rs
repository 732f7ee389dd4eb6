//! Decode, print, parse, encode and analyse the machine code of Intel GPUs, from Gen8 to Xe3p.
//!
//! The crate knows nothing of ELF, and needs only `alloc`. [`slots`] cuts code into instructions,
//! and [`text`] turns it into assembly and back.
//!
//! ```
//! use xe_isa::{Opcode, Platform, text};
//!
//! let source = "send.ugm (16|M0) r10 r2 null:0 0x0 0x04100580 {$1}";
//! let code = text::assemble(Platform::Xe2, source)?.code;
//!
//! for slot in xe_isa::slots(Platform::Xe2, &code) {
//!     let instruction = slot.decode()?.instruction;
//!     assert_eq!(instruction.opcode, Opcode::Send);
//!     assert_eq!(instruction.message().unwrap().to_string(), "load.ugm.d32.a64");
//!     assert_eq!(instruction.encode()?.as_bytes(), slot.bytes);
//! }
//!
//! let listing = text::disassemble(Platform::Xe2, &code);
//! assert_eq!(text::assemble(Platform::Xe2, &listing)?.code, code);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), no_std)]

extern crate alloc;

#[macro_use]
mod named;

pub mod analysis;
mod data_type;
mod encoding;
mod error;
mod function;
mod instruction;
pub mod message;
mod opcode;
mod operand;
mod platform;
mod register;
mod slot;
#[cfg(test)]
mod testing;
pub mod text;

pub use data_type::DataType;
pub use encoding::{Decoded, Encoded};
pub use error::{AssemblyError, DecodeError, EncodeError, Part};
pub use function::{Conversion, Function, LfsrWidth, MathFunction, Rounding, SyncFunction, Unit};
pub use instruction::{
    COMPACT_BYTES, Condition, Distance, FULL_BYTES, Instruction, Options, Pipe, Predicate,
    PredicateMode, Token, TokenAction,
};
pub use opcode::{Form, Opcode};
pub use operand::{Modifier, Operand, Place, Region};
pub use platform::Platform;
pub use register::{Register, RegisterFile};
pub use slot::{Slot, Slots, slots, without_padding};
