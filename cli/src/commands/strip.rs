//! `zebin strip`

use crate::options::{self, DriverOptions, Output};
use crate::render::{self, grouped, size};
use crate::terminal::Terminal;
use crate::{Status, interrupt};
use std::path::PathBuf;
use zebin::edit::Strip;
use zebin::{Device, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("driver_options").args(["api", "driver"]).multiple(true).requires("keep_device"))]
pub struct Args {
    /// A zebin, a fat archive, or the location of one (FILE@OFFSET)
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: Output,
    /// Drop DWARF and the sections for tools [the default]
    #[arg(long)]
    debug: bool,
    /// Drop the SPIR-V, and with it recompilation on other devices
    #[arg(long)]
    ir: bool,
    /// Keep only the members that some driver uses on these devices
    #[arg(long, value_name = "DEVICE", value_delimiter = ',')]
    keep_device: Vec<String>,
    #[command(flatten)]
    driver: DriverOptions,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let mut strip = Strip::default();
        strip.debug = self.debug || !self.ir && self.keep_device.is_empty();
        strip.ir = self.ir;
        strip.keep_devices = Device::find_all(&self.keep_device)?;
        strip.driver = self.driver.driver();

        let input = options::open(&self.file)?;
        self.output.refuse_inputs(input.files())?;
        let original = input.single()?;
        let stripped = strip
            .apply(&original)
            .map_err(|error| error.in_file(self.file.display()))?;
        self.output.write(&stripped.bytes, terminal)?;

        let before = original.len() as u64;
        let after = stripped.bytes.len() as u64;
        let saved = grouped(before.saturating_sub(after));
        self.output.report(
            format_args!(
                "{}: saved {saved} bytes ({} -> {})",
                self.output.name(),
                size(before),
                size(after)
            ),
            terminal,
        )?;
        for line in render::coverage::losses(&stripped.losses) {
            self.output.report(line, terminal)?;
        }
        Ok(Status::Success)
    }
}
