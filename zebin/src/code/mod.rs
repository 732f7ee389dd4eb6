//! What people want to know about a body of code: its name, its signature, its listing and its
//! source lines.

mod demangle;
mod listing;
mod pattern;
mod signature;
mod source_files;
mod spelling;

pub use demangle::demangle;
pub use listing::{Listing, ListingLine};
pub(crate) use pattern::{Fit, NamePattern};
pub use signature::{ArgumentReport, FieldReport, Signature, SignatureSource, Signatures};
pub(crate) use source_files::SourceLines;
pub use source_files::{SourceLine, SourceState};
