//! Writes files and folders so that a failure or a kill loses nothing.

mod file;
#[cfg(any(feature = "folder", feature = "inspect"))]
mod file_names;
#[cfg(any(feature = "folder", feature = "inspect"))]
mod folder;
mod leftovers;

pub use file::{refuse_input, write_file};
#[cfg(any(feature = "folder", feature = "inspect"))]
pub(crate) use file_names::FileNames;
#[cfg(feature = "inspect")]
pub(crate) use folder::GrowingFolder;
#[cfg(feature = "folder")]
pub(crate) use folder::write_folder;
pub use leftovers::abandon_work;
#[cfg(feature = "ocloc")]
pub(crate) use leftovers::{Leftover, Unfinished};

use std::path::Path;

/// Every temporary file and folder beside an output starts with this.
const TEMPORARY_PREFIX: &str = ".zebin-";

fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Makes temporaries with the permissions that any new file or folder gets, in place of private
/// ones.
fn temporary(
    #[cfg_attr(not(unix), expect(unused))] mode: u32,
) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder
}
