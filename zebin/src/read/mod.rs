//! Views over the bytes of a module or an archive. They read generously; `check` judges.

mod archive;
mod elf;
mod module;
mod notes;
mod section;
mod spirv;
mod symbol;
mod target;

pub use archive::{Archive, Member};
#[cfg(feature = "write")]
pub(crate) use elf::RawLayout;
pub(crate) use elf::has_section_type;
pub use elf::{Class, Header};
pub use module::Module;
pub use notes::{Note, Notes, TargetMetadata};
pub use section::{Relocation, Section};
#[cfg(feature = "inspect")]
pub(crate) use spirv::Instruction;
pub use spirv::SpirV;
pub use symbol::Symbol;
pub use target::Target;
