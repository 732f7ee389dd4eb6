use crate::terminal::Terminal;
use crate::{Status, options};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a manifest.yaml
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
        let packed = zebin::folder::pack(&self.folder)?;
        options::protect(&self.output, packed.inputs.iter().map(PathBuf::as_path))?;
        packed.warnings.iter().for_each(|warning| terminal.warning(warning));
        options::write_output(&self.output, &packed.bytes, terminal).map(|()| Status::Success)
    }
}
