//! Names the file or the folder that a command writes.

use super::{STANDARD_STREAM, invalid};
use crate::terminal::{Safe, Terminal};
use same_file::Handle;
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use zebin::Result;

/// A file to write, or standard output.
#[derive(Clone)]
pub struct Output {
    path: PathBuf,
    /// Standard output has many names, and the text that a command prints must not end up in its
    /// binary.
    is_standard_output: bool,
}

impl From<std::ffi::OsString> for Output {
    fn from(path: std::ffi::OsString) -> Self {
        let path = PathBuf::from(path);
        Self {
            is_standard_output: path == Path::new(STANDARD_STREAM) || is_standard_output(&path),
            path,
        }
    }
}

#[cfg(unix)]
fn is_standard_output(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    // Opening a named pipe would wait for its other end, so this only looks at the two.
    let (Ok(named), Ok(standard)) = (path.metadata(), Handle::stdout()) else {
        return false;
    };
    named.dev() == standard.dev() && named.ino() == standard.ino()
}

#[cfg(not(unix))]
fn is_standard_output(_: &Path) -> bool {
    false
}

impl Output {
    /// Returns a path that leads to the file, also when the shell has opened it as standard output.
    pub fn path(&self) -> &Path {
        if self.path == Path::new(STANDARD_STREAM) {
            Path::new("/dev/stdout")
        } else {
            &self.path
        }
    }

    pub fn name(&self) -> String {
        Safe(&self.path.to_string_lossy()).to_string()
    }

    pub fn refuse_inputs<'p>(&self, inputs: impl IntoIterator<Item = &'p Path>) -> Result<()> {
        zebin::output::refuse_input(self.path(), inputs)
    }

    pub fn write(&self, bytes: &[u8], terminal: &mut Terminal) -> Result<()> {
        if !self.is_standard_output {
            return zebin::output::write_file(&self.path, bytes);
        }
        if terminal.width().is_some() {
            return Err(invalid(
                "a binary is not written to a terminal; name a file with -o".into(),
            ));
        }
        Ok(terminal.write_all(bytes)?)
    }

    /// Prints a line about the result, on the stream that the binary does not use.
    pub fn report(&self, line: impl Display, terminal: &mut Terminal) -> Result<()> {
        if self.is_standard_output {
            terminal.remark(line);
            return Ok(());
        }
        Ok(writeln!(terminal, "{line}")?)
    }
}

/// A folder to write. Unlike a file, it cannot be standard output.
#[derive(Clone)]
pub struct OutputFolder(PathBuf);

impl From<std::ffi::OsString> for OutputFolder {
    fn from(path: std::ffi::OsString) -> Self {
        Self(path.into())
    }
}

impl OutputFolder {
    pub fn path(&self) -> Result<&Path> {
        if self.0.as_os_str() == STANDARD_STREAM {
            return Err(invalid(
                "this command writes a folder, which cannot go to standard output; for one named \
                 `-`, say ./-"
                    .into(),
            ));
        }
        Ok(&self.0)
    }
}
