//! Names the inputs, and the modules and kernels that are wanted from them.

use super::STANDARD_STREAM;
use crate::Status;
use crate::terminal::Terminal;
use std::io::Read;
use std::path::{Path, PathBuf};
use zebin::report::Filter;
use zebin::scan::Input;
use zebin::{Device, Error, ErrorKind, Result};

pub fn read_standard_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .map_err(Error::io(STANDARD_STREAM.as_ref()))?;
    Ok(bytes)
}

/// Reads a whole file, or standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    if path == STANDARD_STREAM {
        return read_standard_input();
    }
    std::fs::read(path).map_err(Error::io(path))
}

/// Opens a file, a folder, a location, or standard input.
pub fn open(path: &Path) -> Result<Input> {
    if path == STANDARD_STREAM {
        return Ok(Input::from_bytes(path, read_standard_input()?));
    }
    // SAFETY: the program only reads the bytes and soon ends, and its own outputs replace files by
    // renaming them.
    #[expect(unsafe_code)]
    unsafe {
        Input::map(path)
    }
}

#[derive(clap::Args)]
pub struct Files {
    /// Zebins, fat archives, host libraries, folders, locations (FILE@OFFSET), or `-`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Files {
    /// A file that cannot be opened becomes a problem in the report, and does not hide the rest.
    pub fn open(&self) -> Vec<Input> {
        let open_or_record =
            |path: &PathBuf| open(path).unwrap_or_else(|error| Input::unreadable(path, error));
        self.files.iter().map(open_or_record).collect()
    }
}

#[derive(clap::Args)]
pub struct Select {
    /// Only the modules for these devices
    #[arg(short, long, value_name = "DEVICE", value_delimiter = ',')]
    device: Vec<String>,
    /// Only this kernel or function: its id, its name, part of that, or a pattern with * and ? for
    /// the whole name; may be repeated
    #[arg(short, long, value_name = "PATTERN")]
    kernel: Vec<String>,
}

impl Select {
    pub fn filter(&self, inputs: &[Input]) -> Result<Filter> {
        Filter::for_devices(Device::find_all(&self.device)?).with_kernels(&self.kernel, inputs)
    }

    /// Returns the device, for a command that needs exactly one.
    pub fn one_device(&self) -> Result<Device> {
        match self.device.as_slice() {
            [name] => Device::find(name),
            _ => Err(super::invalid(
                "bare code is for exactly one --device".into(),
            )),
        }
    }

    /// Ends a command that has produced `count` results. It is an error if there are none and
    /// nothing has said why.
    pub fn conclude(&self, count: usize, what: &str, terminal: &Terminal) -> Result<Status> {
        if count > 0 || terminal.status() != Status::Success {
            return Ok(Status::Success);
        }
        let devices = if self.device.is_empty() {
            String::new()
        } else {
            format!(" for {}", self.device.join(", "))
        };
        Err(Error::new(
            ErrorKind::NotFound,
            format!("no {what}{devices} was found"),
        ))
    }
}
