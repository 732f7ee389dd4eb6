use crate::terminal::Terminal;
use crate::{Status, options};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A zebin, a fat archive, or the location of one (FILE@OFFSET)
    file: PathBuf,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Args {
    pub fn run(&self, _: &mut Terminal) -> zebin::Result<Status> {
        let bytes = options::open(&self.file)?.single()?;
        zebin::folder::unpack(&bytes, &self.output).map_err(|error| error.at(self.file.display()))?;
        Ok(Status::Success)
    }
}
