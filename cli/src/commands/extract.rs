use crate::Status;
use crate::options::{Files, Select};
use crate::terminal::{Safe, Terminal};
use std::io::Write;
use std::path::PathBuf;
use zebin::inspect::{Extract, Part};
use zebin::{Result, scan};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The folder to write to; other files in it are left alone
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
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
        let parts = [
            (self.code, Part::Code, "kernel"),
            (self.spirv, Part::SpirV, "SPIR-V"),
            (self.zeinfo, Part::ZeInfo, "zeinfo"),
        ];
        let (_, part, noun) = parts.into_iter().find(|part| part.0).unwrap_or((true, Part::Module, "module"));
        let (filter, inputs) = (self.select.filter()?, self.files.open(terminal));
        let (mut extract, mut written) = (Extract::new(&self.output), 0);
        let refusals = scan::for_each(
            &inputs,
            |program| part.pieces(program, &filter),
            |modules, progress| {
                terminal.scanned(progress);
                for pieces in modules {
                    for piece in pieces.inspect_err(|problem| terminal.error(problem)).unwrap_or_default() {
                        writeln!(terminal, "{}", Safe(&extract.write(&piece)?.to_string_lossy()))?;
                        written += 1;
                    }
                }
                Ok(())
            },
        )?;
        refusals.iter().for_each(|refusal| terminal.error(refusal));
        if written == 0 && terminal.status() == Status::Success {
            Err(self.select.no_match(noun))
        } else {
            Ok(Status::Success)
        }
    }
}
