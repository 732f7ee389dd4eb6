use crate::{Error, Result};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

const INSTALL: &str = "ocloc comes with Intel's compute runtime (package intel-ocloc), iga64 with its graphics \
                       compiler (libigc-tools or intel-igc-core), and both with oneAPI; name their folder with --ocloc-path";

/// Where Intel's programs are, and how long they may run.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    /// Their folder, or `ocloc` itself. If it is set, nowhere else is searched.
    pub path: Option<PathBuf>,
    /// How long one run may take.
    pub timeout: Option<Duration>,
    /// Setting this, for example from a signal handler, ends the running programs.
    pub cancel: Arc<AtomicBool>,
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |file: &std::fs::Metadata| std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_: &std::fs::Metadata| true;
    path.metadata().is_ok_and(|file| file.is_file() && may_run(&file))
}

/// The folder of a program, and that of the file behind it if it is a link.
fn folders_of(program: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    [std::path::absolute(program), program.canonicalize()]
        .into_iter()
        .flatten()
        .filter_map(|path| Some(path.parent()?.into()))
}

impl Tools {
    /// Finds `ocloc` or `iga64`: in [`Tools::path`] alone if that is set, else beside the running
    /// program, else on `PATH`, else beside `ocloc`.
    pub fn find(&self, tool: &str) -> Result<PathBuf> {
        let file_name = format!("{tool}{}", env::consts::EXE_SUFFIX);
        let mut folders: Vec<PathBuf> = match &self.path {
            Some(path) if path.as_os_str().is_empty() => return Err(error!(InvalidInput, "the ocloc path is empty")),
            Some(path) if tool == "ocloc" && is_program(path) => {
                return std::path::absolute(path).map_err(Error::io(path));
            }
            Some(path) if is_program(path) => folders_of(path).collect(),
            Some(path) => vec![path.clone()],
            None => {
                let own = env::current_exe().ok().and_then(|program| Some(program.parent()?.into()));
                let listed =
                    env::var_os("PATH").map(|list| env::split_paths(&list).collect::<Vec<_>>()).unwrap_or_default();
                let ocloc = (tool != "ocloc").then(|| self.find("ocloc").ok()).flatten();
                // An empty entry would mean the working directory, which may hold anybody's files.
                let listed = listed.into_iter().filter(|folder| !folder.as_os_str().is_empty());
                own.into_iter().chain(listed).chain(ocloc.iter().flat_map(|ocloc| folders_of(ocloc))).collect()
            }
        };
        folders.dedup();
        match folders.iter().map(|folder| folder.join(&file_name)).find(|path| is_program(path)) {
            Some(path) => std::path::absolute(&path).map_err(Error::io(&path)),
            None => {
                let searched: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
                let which = if self.path.is_some() { "the ocloc path" } else { "this program's folder and PATH" };
                Err(error!(NotFound, "no {file_name} in {which}: {}. {INSTALL}", searched.join(", ")))
            }
        }
    }
}
