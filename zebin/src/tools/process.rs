//! Runs one program to its end, a timeout or a cancellation.

use super::Tools;
use crate::{Error, Result};
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(super) struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Ends the program and whatever it started: `ocloc` is often a wrapper script.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

fn text(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("zebin-").tempdir().map_err(Error::io(&std::env::temp_dir()))
}

impl Tools {
    /// Output goes to files, so that a full pipe cannot stall the program.
    pub(super) fn run(&self, command: &mut Command) -> Result<Finished> {
        let program = command.get_program().to_owned();
        let (program, io) = (Path::new(&program).display(), Error::io(program.as_ref()));
        let (stdout, stderr) = (tempfile::tempfile().map_err(&io)?, tempfile::tempfile().map_err(&io)?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone().map_err(&io)?).stderr(stderr.try_clone().map_err(&io)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let (mut child, started) = (command.spawn().map_err(&io)?, Instant::now());
        loop {
            let stop = match (self.cancel.load(Relaxed), self.timeout) {
                (true, _) => Some(error!(Io, "interrupted")),
                (_, Some(limit)) if started.elapsed() > limit => {
                    Some(error!(Io, "{program} timed out after {limit:?}"))
                }
                _ => None,
            };
            if let Some(error) = stop {
                kill(&mut child);
                return Err(error);
            } else if let Some(status) = child.try_wait().map_err(&io)? {
                return Ok(Finished { status, stdout: text(stdout).map_err(&io)?, stderr: text(stderr).map_err(&io)? });
            }
            std::thread::sleep((started.elapsed() / 100).clamp(Duration::from_micros(100), Duration::from_millis(20)));
        }
    }
}
