//! The `.ze_info` metadata of an Intel GPU binary, as typed structs that borrow from the text.
//!
//! The decoder reads the YAML subset that Intel's driver reads. The emitter writes the text that
//! Intel's compiler (IGC) writes. Keys and values that the schema does not know are kept in each
//! struct's `unknown` field and written back.
//!
//! ```
//! use zeinfo_schema::{Version, ZeInfo};
//!
//! let text = "version: '1.73'
//! kernels:
//!   - name: add
//!     execution_env:
//!       grf_count: 128
//!       simd_size: 16
//! ";
//! let mut info = ZeInfo::decode(text.as_bytes())?;
//! assert_eq!(info.version, Some(Version::new(1, 73)));
//!
//! info.kernels[0].execution_env.has_printf_calls = true;
//! assert!(info.emit()?.contains("      has_printf_calls: true\n"));
//! # Ok::<(), zeinfo_schema::Error>(())
//! ```
#![no_std]

extern crate alloc;

#[macro_use]
mod declare;

mod bytes;
mod document;
mod emitter;
mod enums;
mod error;
pub mod limits;
mod lines;
mod lookup;
mod objection;
#[doc(hidden)]
pub mod quirks;
mod records;
mod scanner;
pub mod shape;
mod tokens;
mod unknown;
mod value;
mod version;

pub use enums::*;
pub use error::Error;
pub use lookup::Index;
pub use objection::Objection;
pub use records::*;
pub use unknown::{Unknown, UnknownEntry};
pub use value::MapOrList;
pub use version::Version;
