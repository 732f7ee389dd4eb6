//! Assembly text, in the syntax of Intel's `iga64`.
//!
//! A few additions say what that syntax cannot. `iga64` skips those that stand in `/*! ... */`,
//! which is no comment here.
//!
//! | Addition | Meaning |
//! |---|---|
//! | `.byte 0x12, 0x34` | These bytes |
//! | `.zero 8` | So many zero bytes |
//! | `.flip 0x100` | Invert these bits of the instruction before |
//! | `.align 64` | Instructions that do nothing, up to a multiple of so many bytes |
//! | `.pad` | The zeros that end a kernel: at least 128, up to a multiple of 64 |
//! | `.was 0x120` | This place had that offset in earlier code: see [`Origin`] |
//! | `"any name":` | A label with other characters than letters, digits and `_` |
//! | `%kind(symbol+4, 0x0):ud` | An immediate that a loader fills in: see [`Reference`] |

mod float;
mod formula;
mod names;
mod parse;
mod print;

pub use names::quote;
pub use parse::{Assembly, Label, MAX_CODE_BYTES, Origin, PlacedReference, assemble, padded_size};
pub use print::{Line, NoSymbols, Printer, Span, SpanKind, Symbols, disassemble};

use alloc::borrow::Cow;

/// An immediate that stands for the address of a symbol, or a part of it.
///
/// It is written `%kind(symbol+addend, placeholder)`. An addend or placeholder of 0 is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference<'text> {
    /// A word that says how the value is computed. Its meaning is the caller's business.
    pub kind: Cow<'text, str>,
    /// The name of the symbol.
    pub symbol: Cow<'text, str>,
    /// What is added to the symbol's address.
    pub addend: i64,
}
