//! A module's DWARF: which unit describes which code, its source lines, and how it follows an edit.

#[cfg(feature = "folder")]
mod addresses;
#[cfg(feature = "folder")]
mod follow;
#[cfg(feature = "folder")]
mod line_program;
mod lines;
mod sections;
mod units;

#[cfg(feature = "folder")]
pub(crate) use follow::{Moves, follow};
#[cfg(feature = "folder")]
pub(crate) use lines::LineTable;
#[cfg(feature = "inspect")]
pub(crate) use lines::SourcePosition;
pub(crate) use units::DebugInfo;

type Bytes<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;
type Dwarf<'a> = gimli::Dwarf<Bytes<'a>>;
type Unit<'a> = gimli::Unit<Bytes<'a>>;
