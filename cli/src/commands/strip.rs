use crate::render::size;
use crate::terminal::{Safe, Terminal};
use crate::{Status, options};
use std::io::Write;
use std::path::PathBuf;
use zebin::edit::Strip;
use zebin::scan::grouped;

#[derive(clap::Args)]
pub struct Args {
    /// A zebin, a fat archive, or the location of one (FILE@OFFSET)
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Drop DWARF and the sections for tools [the default]
    #[arg(long)]
    debug: bool,
    /// Drop the SPIR-V, and with it recompilation on other devices
    #[arg(long)]
    ir: bool,
    /// Keep only the members that these devices would load
    #[arg(long, value_name = "DEVICE", value_delimiter = ',')]
    keep_device: Vec<String>,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
        let debug = self.debug || !self.ir && self.keep_device.is_empty();
        let strip = Strip { debug, ir: self.ir, keep_devices: zebin::Device::find_all(&self.keep_device)? };
        let input = options::open(&self.file)?;
        options::protect(&self.output, input.files())?;
        let before = input.single()?;
        let stripped = strip.apply(&before).map_err(|error| error.at(self.file.display()))?;
        options::write_output(&self.output, &stripped.bytes, terminal)?;

        let (before, after) = (before.len() as u64, stripped.bytes.len() as u64);
        let name = self.output.to_string_lossy();
        let mut report = format!(
            "{}: saved {} bytes ({} -> {})",
            Safe(&name),
            grouped(before.saturating_sub(after)),
            size(before),
            size(after)
        );
        let mut families: Vec<_> =
            stripped.lost_recompilation.iter().map(|device| device.family.abbreviation).collect();
        families.dedup();
        match families.len() {
            0 => {}
            1..=6 => {
                report += &format!(
                    "\nrecompilation is lost: devices of {} without native code in the file now reject it",
                    families.join(", ")
                )
            }
            _ => report += "\nrecompilation is lost: devices without native code in the file now reject it",
        }
        if self.output.as_os_str() == "-" {
            terminal.remark(report)
        } else {
            writeln!(terminal, "{report}")?
        }
        Ok(Status::Success)
    }
}
