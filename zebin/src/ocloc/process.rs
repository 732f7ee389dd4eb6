//! Runs one program to its end, or to a timeout.

use super::Tools;
use crate::output::{Leftover, Unfinished};
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// What a program did.
pub(crate) struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn log(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

/// A temporary folder that goes away when it is dropped, and on an interrupt.
pub(crate) struct ScratchFolder(Unfinished<tempfile::TempDir>);

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        let home = std::env::temp_dir();
        let create = || {
            tempfile::Builder::new()
                .prefix("zebin-")
                .tempdir_in(std::path::absolute(&home)?)
        };
        let folder = Unfinished::begin(create, |folder| Leftover::Path(folder.path().into()));
        Ok(Self(folder.map_err(Error::io(&home))?))
    }

    pub fn path(&self) -> &Path {
        self.0.get().path()
    }
}

impl Tools {
    pub(crate) fn run(&self, command: &mut Command) -> Result<Finished> {
        let program = PathBuf::from(command.get_program());
        match run_within(command, self.timeout).map_err(Error::io(&program))? {
            Some(finished) => Ok(finished),
            None => Err(error!(
                Io,
                "{} timed out after {:?}",
                program.display(),
                self.timeout.unwrap_or_default()
            )),
        }
    }
}

/// Returns `None` after a timeout. The output goes to files, so that a full pipe cannot stall the
/// program.
fn run_within(command: &mut Command, timeout: Option<Duration>) -> io::Result<Option<Finished>> {
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = Unfinished::begin(
        || command.spawn(),
        |child| Leftover::ProcessGroup(child.id()),
    )?;
    let Some(status) = wait(child.get_mut(), timeout)? else {
        Leftover::kill_group(child.get().id());
        child.get_mut().kill()?;
        child.get_mut().wait()?;
        return Ok(None);
    };
    Ok(Some(Finished {
        status,
        stdout: read_text(stdout)?,
        stderr: read_text(stderr)?,
    }))
}

fn wait(child: &mut Child, timeout: Option<Duration>) -> io::Result<Option<ExitStatus>> {
    let Some(timeout) = timeout else {
        return child.wait().map(Some);
    };
    let started = Instant::now();
    while started.elapsed() <= timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((started.elapsed() / 100).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
    Ok(None)
}

fn read_text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
