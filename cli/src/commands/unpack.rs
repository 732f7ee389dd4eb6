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
    /// Write the code as assembly text, in which instructions can be added and removed
    #[arg(long)]
    asm: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let folder = self.output.path()?;
        let bytes = options::open(&self.file)?.single()?;
        let in_file = |error: zebin::Error| error.in_file(self.file.display());
        if self.asm {
            for warning in zebin::folder::unpack_as_text(&bytes, folder).map_err(in_file)? {
                terminal.warning(warning);
            }
        } else {
            zebin::folder::unpack(&bytes, folder).map_err(in_file)?;
        }
        Ok(Status::Success)
    }
}
