//! Writing files and folders so that a failure or a kill loses nothing.

use crate::{Error, Result};
use std::fs;
use std::io::Write;
use std::path::Path;

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary name beside the output, with the permissions that any new file or folder gets.
fn temporary(#[cfg_attr(not(unix), expect(unused))] mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".zebin-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder
}

/// Replaces a file in one step. A symbolic link is followed, and a device or a pipe is written to.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fs::write(path, bytes);
        }
        let path = if existing.is_some() { fs::canonicalize(path)? } else { path.into() };
        fs::metadata(parent(&path))?;
        let mut file = temporary(0o666).tempfile_in(parent(&path))?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(file.persist(path).map(drop)?)
    };
    replace().map_err(|error| error!(Io, "cannot write {}: {error}; nothing was changed", path.display()))
}

/// Like [`write_file`], but a file with other contents is left alone and is an error.
pub fn add_file(path: &Path, bytes: &[u8]) -> Result<()> {
    match fs::symlink_metadata(path) {
        Err(_) => write_file(path, bytes),
        Ok(found)
            if found.is_file()
                && found.len() == bytes.len() as u64
                && fs::read(path).map_err(Error::io(path))? == bytes =>
        {
            Ok(())
        }
        Ok(_) => Err(error!(InvalidInput, "{} exists and holds something else; it was left alone", path.display())),
    }
}

/// Makes a folder appear only once `fill` has succeeded. It must not exist yet, or be empty.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let io = Error::io(path);
    let exists = path.exists();
    if exists && fs::read_dir(path).map_err(&io)?.next().is_some() {
        return Err(error!(InvalidInput, "{} is not empty; it was left alone", path.display()));
    }
    // An existing folder may be somebody's working directory, so it is filled and not replaced.
    let home = if exists { path } else { parent(path) };
    fs::create_dir_all(home).map_err(&io)?;
    let staging = temporary(0o777).tempdir_in(home).map_err(&io)?;
    fill(staging.path()).map_err(|error| error.at(format_args!("{} was not written", path.display())))?;
    if !exists {
        return fs::rename(staging.path(), path).map_err(&io);
    }
    for entry in fs::read_dir(staging.path()).map_err(&io)? {
        let entry = entry.map_err(&io)?;
        fs::rename(entry.path(), path.join(entry.file_name())).map_err(&io)?;
    }
    Ok(())
}

/// Turns any names into file names that are safe on every system, short, and unique in any letter case.
#[derive(Debug, Default)]
pub struct FileNames(hashbrown::HashMap<String, usize>);

impl FileNames {
    const STEM_BYTES: usize = 80;

    /// A file name that has not been handed out yet. `extension` includes its dot.
    pub fn make(&mut self, name: &str, extension: &str) -> String {
        let safe = name.chars().map(|c| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' });
        let stem: String = safe.skip_while(|c| matches!(c, '.' | '-')).take(Self::STEM_BYTES).collect();
        let stem = stem.trim_end_matches('.');
        let device = stem
            .split('.')
            .next()
            .unwrap_or_default()
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .to_ascii_lowercase();
        let escape =
            if stem.is_empty() || matches!(&*device, "con" | "prn" | "aux" | "nul" | "com" | "lpt") { "_" } else { "" };
        // No stem holds a `+`, so a numbered name cannot meet another.
        let uses = self.0.entry(format!("{escape}{stem}{extension}").to_ascii_lowercase()).or_default();
        *uses += 1;
        if *uses == 1 { format!("{escape}{stem}{extension}") } else { format!("{escape}{stem}+{uses}{extension}") }
    }
}
