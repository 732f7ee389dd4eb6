//! `zebin asm`

use crate::options::{self, Output};
use crate::terminal::Terminal;
use crate::{Status, interrupt};
use std::path::PathBuf;
use zebin::{Device, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Assembly text in the syntax of `zebin disasm` and iga64, or `-`
    file: PathBuf,
    /// The device whose instruction set it is in
    #[arg(short, long)]
    device: String,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: Output,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let platform = Device::find(&self.device)?.platform()?;
        self.output.refuse_inputs([self.file.as_path()])?;
        let text = options::read(&self.file)?;
        let code = zebin::assemble(platform, &text);
        let code = code.map_err(|error| error.in_file(self.file.display()))?;
        self.output.write(&code, terminal)?;
        Ok(Status::Success)
    }
}
