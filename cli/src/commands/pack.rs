//! `zebin pack`

use crate::options::Output;
use crate::terminal::Terminal;
use crate::{Status, interrupt, render};
use std::path::PathBuf;
use zebin::Result;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a manifest.yaml
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: Output,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let packed = zebin::folder::pack(&self.folder)?;
        self.output
            .refuse_inputs(packed.inputs.iter().map(PathBuf::as_path))?;
        for warning in &packed.warnings {
            terminal.warning(warning);
        }
        for line in render::coverage::losses(&packed.losses) {
            terminal.warning(line);
        }
        self.output.write(&packed.bytes, terminal)?;
        Ok(Status::Success)
    }
}
