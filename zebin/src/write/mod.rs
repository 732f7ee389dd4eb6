//! Builds, changes and writes modules and archives.

pub(crate) mod archive;
mod assemble;
mod builder;
mod change;
mod fresh_layout;
mod kept_layout;
mod new_parts;
mod plan;
pub(crate) mod shared_ir;
mod stream;
mod tables;

pub use assemble::Part;
pub use builder::ModuleBuilder;
