//! Finds Intel's programs.

use crate::{Error, Result};
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

const OCLOC: &str = "ocloc";
const HOW_TO_INSTALL: &str = "ocloc comes with Intel's compute runtime (package intel-ocloc), \
                              iga64 with its graphics compiler (libigc-tools or intel-igc-core), \
                              and both with oneAPI";

/// Where Intel's programs are, and how long they may run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tools {
    /// Their folder, or `ocloc` itself. If it is set, nowhere else is searched.
    pub path: Option<PathBuf>,
    /// How long one run may take.
    pub timeout: Option<Duration>,
}

impl Tools {
    /// Finds `ocloc` or `iga64`.
    ///
    /// Unless [`Tools::path`] is set, it looks beside the running program, then on `PATH`, then
    /// beside `ocloc`.
    pub fn find(&self, tool: &str) -> Result<PathBuf> {
        let mut folders = match &self.path {
            Some(path) if path.as_os_str().is_empty() => {
                return Err(error!(InvalidInput, "the ocloc path is empty"));
            }
            Some(path) if is_program(path) && tool == OCLOC => return absolute(path),
            Some(path) if is_program(path) => folders_of(path),
            Some(path) => vec![path.clone()],
            None => self.default_folders(tool),
        };
        folders.dedup();
        let file_name = format!("{tool}{}", env::consts::EXE_SUFFIX);
        if let Some(program) = folders
            .iter()
            .map(|folder| folder.join(&file_name))
            .find(|path| is_program(path))
        {
            return absolute(&program);
        }
        let searched: Vec<_> = folders
            .iter()
            .map(|folder| folder.display().to_string())
            .collect();
        let which = if self.path.is_some() {
            "the ocloc path"
        } else {
            "this program's folder and PATH"
        };
        Err(error!(
            NotFound,
            "no {file_name} in {which}: {}. {HOW_TO_INSTALL}",
            searched.join(", ")
        ))
    }

    fn default_folders(&self, tool: &str) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if let Ok(program) = env::current_exe() {
            folders.extend(program.parent().map(PathBuf::from));
        }
        let listed = env::var_os("PATH").unwrap_or_default();
        // An empty entry would mean the working directory, which may hold anybody's files.
        folders.extend(env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()));
        if tool != OCLOC
            && let Ok(ocloc) = self.find(OCLOC)
        {
            folders.extend(folders_of(&ocloc));
        }
        folders
    }

    /// Returns ocloc's own help text.
    pub fn ocloc_help(&self) -> Result<String> {
        let ocloc = self.find(OCLOC)?;
        let finished = self.run(std::process::Command::new(&ocloc).args(["compile", "--help"]))?;
        if !finished.status.success() {
            return Err(error!(
                Io,
                "{} failed ({}): {}",
                ocloc.display(),
                finished.status,
                finished.log().trim()
            ));
        }
        Ok(finished.stdout)
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(Error::io(path))
}

fn is_program(path: &Path) -> bool {
    let Ok(file) = path.metadata() else {
        return false;
    };
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 == 0 {
        return false;
    }
    file.is_file()
}

/// Returns the folder of a program, and that of the file behind it if it is a link.
fn folders_of(program: &Path) -> Vec<PathBuf> {
    let paths = [std::path::absolute(program), program.canonicalize()];
    paths
        .iter()
        .flatten()
        .filter_map(|path| path.parent())
        .map(PathBuf::from)
        .collect()
}
