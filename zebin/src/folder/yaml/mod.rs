//! YAML as people and their libraries write it. Only this module uses `serde_yaml`, which is slow.

mod expansion;
mod manifest;
mod scalars;
mod text;
mod tree;
mod zeinfo;

pub(super) use manifest::{read_manifest, write_manifest};
pub(super) use text::with_plain_line_ends;
pub(super) use zeinfo::to_driver_subset;
pub use zeinfo::zeinfo_from_yaml;
