//! `zebin unpack`

use crate::options::{self, OutputFolder};
use crate::terminal::Terminal;
use crate::{Status, interrupt};
use std::path::PathBuf;
use zebin::Result;

#[derive(clap::Args)]
pub struct Args {
    /// A zebin, a fat archive, or the location of one (FILE@OFFSET)
    file: PathBuf,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: OutputFolder,
}

impl Args {
    pub fn run(&self, _: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let folder = self.output.path()?;
        let bytes = options::open(&self.file)?.single()?;
        zebin::folder::unpack(&bytes, folder)
            .map_err(|error| error.in_file(self.file.display()))?;
        Ok(Status::Success)
    }
}
