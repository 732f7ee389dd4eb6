//! Replaces one file in one step.

use super::leftovers::{Leftover, Unfinished};
use super::{parent, temporary};
use crate::Result;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Linux follows no more links than this.
pub(super) const MOST_LINKS: usize = 40;

enum Destination {
    /// A regular file, which may not exist yet.
    File(PathBuf),
    /// A device, a pipe, or a file that the process has open, such as `/dev/stdout`.
    Stream,
}

/// Replaces a file in one step. A symbolic link is followed, even if its target does not exist yet.
///
/// A device, a pipe or an open file such as `/dev/stdout` is appended to.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = destination(path).and_then(|destination| match destination {
        Destination::File(target) => replace(&target, bytes),
        Destination::Stream => OpenOptions::new().append(true).open(path)?.write_all(bytes),
    });
    written.map_err(|error| {
        error!(
            Io,
            "cannot write {}: {error}; nothing was changed",
            path.display()
        )
    })
}

/// Refuses an output that is one of the inputs, under whatever name.
pub fn refuse_input<'p>(output: &Path, inputs: impl IntoIterator<Item = &'p Path>) -> Result<()> {
    let is_output =
        |input: &Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    if output.is_file() && inputs.into_iter().any(is_output) {
        return Err(error!(
            InvalidInput,
            "{} is also an input; it was left alone, so name another output",
            output.display()
        ));
    }
    Ok(())
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = parent(&path).canonicalize()?;
        let lists_open_files =
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
        match fs::symlink_metadata(&path) {
            _ if lists_open_files => return Ok(Destination::Stream),
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) if !found.is_file() => return Ok(Destination::Stream),
            _ => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let create = || temporary(0o666).tempfile_in(parent(path));
    let mut new = Unfinished::begin(create, |file| Leftover::Path(file.path().into()))?;
    new.get_mut().as_file_mut().write_all(bytes)?;
    if let Ok(old) = fs::metadata(path) {
        new.get().as_file().set_permissions(old.permissions())?;
    }
    new.finish(|file| file.persist(path))?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_dangling_link_is_followed_and_a_loop_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        symlink("second", at("first")).unwrap();
        symlink("target", at("second")).unwrap();
        write_file(&at("first"), b"new").unwrap();
        assert_eq!(fs::read(at("target")).unwrap(), b"new");
        assert!(at("first").is_symlink() && at("second").is_symlink());

        symlink("loop", at("loop")).unwrap();
        assert!(write_file(&at("loop"), b"new").is_err());
    }

    #[test]
    fn a_file_that_the_process_has_open_is_appended_to() {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"old ").unwrap();
        write_file(format!("/dev/fd/{}", log.as_raw_fd()).as_ref(), b"new").unwrap();
        assert_eq!(fs::read(log.path()).unwrap(), b"old new");
    }
}
