//! Turns a module into a folder of files that people can edit, and back.
//!
//! An untouched folder packs to the bytes that it was unpacked from. After an edit, the layout, the
//! symbols and the indices follow, and intermediate code that no longer describes the module is
//! left out. A manifest of a few lines is also the way to make a new module.

mod archive;
mod assemble;
mod code_edits;
mod describe;
mod files;
mod fingerprint;
mod follow;
mod from_text;
mod implied;
mod manifest;
mod native_devices;
mod pack;
mod pack_module;
mod staleness;
mod to_text;
mod unpack;
mod yaml;

pub use pack::{Packed, pack};
pub use unpack::{unpack, unpack_as_text};
pub use yaml::zeinfo_from_yaml;
