//! `zebin extract`

use crate::options::{Files, OutputFolder, Select};
use crate::terminal::{Safe, Terminal};
use crate::{Status, interrupt};
use std::io::Write;
use zebin::Result;
use zebin::report::{Extract, Portion};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The folder to write to; other files in it are left alone
    #[arg(short, long, value_name = "DIR")]
    output: OutputFolder,
    #[command(flatten)]
    select: Select,
    /// Each kernel's and function's raw code, instead of the modules
    #[arg(long, group = "part")]
    code: bool,
    /// The embedded SPIR-V, instead of the modules
    #[arg(long, group = "part")]
    spirv: bool,
    /// The zeinfo text, instead of the modules
    #[arg(long, group = "part")]
    zeinfo: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let folder = self.output.path()?;
        let inputs = self.files.open();
        let mut extract = Extract::default();
        extract.filter = self.select.filter(&inputs)?;
        extract.portion = self.portion();
        let mut count = 0;
        extract.run(&inputs, folder, |step| {
            if let Some(path) = terminal.follow(step) {
                count += 1;
                writeln!(terminal, "{}", Safe(&path.to_string_lossy()))?;
            }
            Ok(())
        })?;
        let noun = match extract.portion {
            Portion::Code => "kernel",
            Portion::SpirV => "SPIR-V",
            Portion::ZeInfo => "zeinfo",
            _ => "module",
        };
        self.select.conclude(count, noun, terminal)
    }

    fn portion(&self) -> Portion {
        if self.code {
            Portion::Code
        } else if self.spirv {
            Portion::SpirV
        } else if self.zeinfo {
            Portion::ZeInfo
        } else {
            Portion::Module
        }
    }
}
