//! Views over the bytes of a module or an archive. They read generously, and leave the judging to
//! the checks.

mod archive;
mod elf;
mod header;
mod module;
mod notes;
mod section;
mod symbol;
mod target;

pub use archive::{Archive, Member};
#[cfg(feature = "scan")]
pub(crate) use archive::{archive_limit, cut_member};
pub use header::{Class, Header};
#[cfg(feature = "write")]
pub(crate) use module::RawLayout;
pub use module::{Module, SpecConstant};
pub use notes::{Note, Notes, TargetMetadata};
pub use section::{Relocation, Section};
pub use symbol::Symbol;
pub use target::Target;
