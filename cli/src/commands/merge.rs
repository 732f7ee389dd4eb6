use crate::terminal::Terminal;
use crate::{Status, options};
use std::path::PathBuf;
use zebin::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Zebins, fat archives, or their locations (FILE@OFFSET)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The fat archive to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let inputs = self.files.iter().map(|file| options::open(file)).collect::<Result<Vec<_>>>()?;
        options::protect(&self.output, inputs.iter().flat_map(|input| input.files()))?;
        let inputs = inputs
            .iter()
            .map(|input| Ok((input.name().to_string_lossy(), input.single()?)))
            .collect::<Result<Vec<_>>>()?;
        let merged = zebin::edit::merge(&inputs.iter().map(|(name, bytes)| (&**name, &**bytes)).collect::<Vec<_>>())?;
        if inputs.iter().any(|(_, bytes)| zebin::edit::lost_recompilation(bytes, &merged).next().is_some()) {
            terminal.remark(
                "note: recompilation is lost: the driver uses no member's SPIR-V for a device that has no member",
            );
        }
        options::write_output(&self.output, &merged, terminal).map(|()| Status::Success)
    }
}
