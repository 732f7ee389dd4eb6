//! The arguments that several commands share.

use crate::terminal::Terminal;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use zebin::inspect::Filter;
use zebin::scan::Input;
use zebin::tools::Tools;
use zebin::{Device, Error, ErrorKind, Result};

pub fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

/// Opens a file, a folder, a location, or standard input for `-`.
pub fn open(path: &Path) -> Result<Input> {
    if path != "-" {
        return Input::open(path);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map_err(Error::io(path))?;
    Ok(Input::from_bytes(path, bytes))
}

#[derive(clap::Args)]
pub struct Files {
    /// Zebins, fat archives, host libraries, folders, locations (FILE@OFFSET), or `-`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Files {
    /// One that cannot be opened is reported, and does not hide the rest.
    pub fn open(&self, terminal: &mut Terminal) -> Vec<Input> {
        self.files.iter().filter_map(|path| open(path).inspect_err(|error| terminal.error(error)).ok()).collect()
    }
}

#[derive(clap::Args)]
pub struct Select {
    /// Only the modules for these devices
    #[arg(short, long, value_name = "DEVICE", value_delimiter = ',')]
    device: Vec<String>,
    /// Only this kernel or function: its name, part of it, or a pattern with * and ?
    #[arg(short, long, value_name = "PATTERN")]
    kernel: Option<String>,
}

impl Select {
    pub fn filter(&self) -> Result<Filter> {
        Ok(Filter { devices: Device::find_all(&self.device)?, kernel: self.kernel.clone() })
    }

    /// The error for a search that found zebins, but nothing that was asked for.
    pub fn no_match(&self, what: &str) -> Error {
        let kernel = self.kernel.as_ref().map(|pattern| format!(" matches --kernel {pattern:?}"));
        let device = (!self.device.is_empty()).then(|| format!(" for {}", self.device.join(", ")));
        let verb = kernel.unwrap_or_else(|| " was found".into());
        Error::new(ErrorKind::NotFound, format!("no {what}{}{verb}", device.unwrap_or_default()))
    }
}

#[derive(clap::Args)]
pub struct ToolOptions {
    /// The folder of ocloc and iga64, or ocloc itself [default: beside zebin, then PATH]
    #[arg(long, value_name = "DIR")]
    ocloc_path: Option<OsString>,
    /// End a run of ocloc or iga64 that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration =
        text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl ToolOptions {
    /// From here on, a signal ends the running tools, and the command then cleans up.
    pub fn tools(&self) -> Result<Tools> {
        let tools =
            Tools { path: self.ocloc_path.clone().map(PathBuf::from), timeout: self.timeout, ..Tools::default() };
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, tools.cancel.clone())?;
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register_conditional_default(signal, tools.cancel.clone())?;
            signal_hook::flag::register(signal, tools.cancel.clone())?;
        }
        Ok(tools)
    }
}

/// Refuses an output that would replace one of the inputs.
pub fn protect<'p>(output: &Path, inputs: impl IntoIterator<Item = &'p Path>) -> Result<()> {
    let is_input = output.is_file()
        && inputs.into_iter().any(|input| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false));
    match is_input {
        true => {
            Err(invalid(format!("{} is also an input; it was left alone, so name another output", output.display())))
        }
        false => Ok(()),
    }
}

/// Writes a file in one step, or standard output for `-`.
pub fn write_output(output: &Path, bytes: &[u8], terminal: &mut Terminal) -> Result<()> {
    match output == "-" {
        true if terminal.width().is_some() => {
            Err(invalid("a binary is not written to a terminal; name a file with -o".into()))
        }
        true => Ok(terminal.write_all(bytes)?),
        false => zebin::output::write_file(output, bytes),
    }
}
