//! Reads a file whose name comes from another file.

use crate::limits::MAX_SOURCE_BYTES;
use std::path::Path;

/// Reads a regular file of a sane size. A name from a source or from DWARF may lead to a pipe or a
/// device.
pub(crate) fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    let file = path.metadata().ok()?;
    if !file.is_file() || file.len() > MAX_SOURCE_BYTES {
        return None;
    }
    std::fs::read(path).ok()
}
