//! Turns a module into a folder of files that people can edit, and back.
//!
//! An untouched folder packs to the bytes that it was unpacked from. After an edit, the layout, the
//! symbols and the indices follow, and intermediate code that no longer describes the module is
//! left out. A manifest of a few lines is also the way to make a new module.

mod archive;
mod assemble;
mod describe;
mod files;
mod follow;
mod implied;
mod manifest;
mod native_devices;
mod pack;
mod pack_module;
mod staleness;
mod unpack;
mod yaml;

pub use pack::{Packed, pack};
pub use unpack::unpack;
pub use yaml::zeinfo_from_yaml;
