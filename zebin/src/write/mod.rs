//! Building, changing and writing modules and archives.

pub(crate) mod archive;
mod builder;
mod change;
mod layout;
mod stream;

pub use builder::{ModuleBuilder, Part};
