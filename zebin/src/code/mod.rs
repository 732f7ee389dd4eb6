//! What people want to know about a body of code: its name, its signature, its listing and its
//! source lines.

mod demangle;
mod dot;
mod listing;
mod names;
mod pattern;
mod signature;
mod source_files;
mod spelling;

pub use demangle::demangle;
pub(crate) use dot::control_flow_dot;
pub use listing::{Listing, ListingLine, LoopMark};
pub(crate) use names::serialize_name;
pub use names::{Names, is_mangled, kernel_id};
pub(crate) use pattern::{Fit, NamePattern};
pub use signature::{ArgumentReport, FieldReport, Signature, SignatureSource, Signatures};
pub(crate) use source_files::SourceLines;
pub use source_files::{SourceLine, SourceState};
