//! What people want to know about a body of code: its name, its signature, its listing and its
//! source lines.

mod demangle;
#[cfg(feature = "ocloc")]
mod disassembler;
#[cfg(feature = "ocloc")]
mod dwarf;
#[cfg(feature = "ocloc")]
mod listing;
mod pattern;
mod signature;
#[cfg(feature = "ocloc")]
mod source_files;
mod spelling;

pub use demangle::demangle;
#[cfg(feature = "ocloc")]
pub use disassembler::Disassembler;
#[cfg(feature = "ocloc")]
pub use listing::{Listing, ListingLine};
pub(crate) use pattern::{Fit, NamePattern};
pub use signature::{ArgumentReport, FieldReport, Signature, SignatureSource, Signatures};
#[cfg(feature = "ocloc")]
pub use source_files::SourceLine;
