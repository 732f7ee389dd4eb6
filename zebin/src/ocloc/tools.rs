//! Finds Intel's `ocloc`.

use crate::{Error, Result};
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

const OCLOC: &str = "ocloc";
const HOW_TO_INSTALL: &str =
    "ocloc comes with Intel's compute runtime (package intel-ocloc), and with oneAPI";

/// Where `ocloc` is, and how long it may run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tools {
    /// Its folder, or the program itself. If it is set, nowhere else is searched.
    pub path: Option<PathBuf>,
    /// How long one run may take.
    pub timeout: Option<Duration>,
}

impl Tools {
    /// Finds `ocloc`.
    ///
    /// Unless [`Tools::path`] is set, it looks beside the running program, and then on `PATH`.
    pub fn find_ocloc(&self) -> Result<PathBuf> {
        let mut folders = match &self.path {
            Some(path) if path.as_os_str().is_empty() => {
                return Err(error!(InvalidInput, "the ocloc path is empty"));
            }
            Some(path) if is_program(path) => return absolute(path),
            Some(path) => vec![path.clone()],
            None => Self::default_folders(),
        };
        folders.dedup();
        let file_name = format!("{OCLOC}{}", env::consts::EXE_SUFFIX);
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

    fn default_folders() -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if let Ok(program) = env::current_exe() {
            folders.extend(program.parent().map(PathBuf::from));
        }
        let listed = env::var_os("PATH").unwrap_or_default();
        // An empty entry would mean the working directory, which may hold anybody's files.
        folders.extend(env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()));
        folders
    }

    /// Returns ocloc's own help text.
    pub fn ocloc_help(&self) -> Result<String> {
        let ocloc = self.find_ocloc()?;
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
