//! A module as a folder of files that people can edit, and back.
//!
//! Untouched, a folder packs to the bytes that it was unpacked from. After an edit, the layout, the
//! symbols and the indices follow. A manifest of a few lines is also the way to make a new module.

mod assemble;
mod describe;
mod manifest;
mod pack;
mod unpack;
mod yaml;

pub use pack::{Packed, pack};
pub use unpack::unpack;
pub use yaml::zeinfo_from_yaml;
