//! The arguments that several commands share.

mod driver;
mod input;
mod output;
mod tools;

pub use driver::DriverOptions;
pub use input::{Files, Select, open, read, read_standard_input};
pub use output::{Output, OutputFolder};
pub use tools::CompilerOptions;

use zebin::{Error, ErrorKind};

/// The name that stands for standard input or standard output.
pub const STANDARD_STREAM: &str = "-";

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}
