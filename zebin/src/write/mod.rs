//! Building, changing and writing modules and archives.

pub(crate) mod archive;
mod builder;
mod change;
#[cfg(feature = "ocloc")]
pub(crate) mod generic_ir;
mod layout;
mod stream;

pub use builder::{ModuleBuilder, Part};
