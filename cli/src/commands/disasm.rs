//! `zebin disasm`

use crate::options::{Files, Select, ToolOptions};
use crate::terminal::Terminal;
use crate::{Status, interrupt, render};
use std::io::Write;
use std::path::PathBuf;
use zebin::Result;
use zebin::code::Disassembler;
use zebin::report::Listings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    select: Select,
    /// Interleave the source, from a build with -g
    #[arg(short, long)]
    source: bool,
    /// Where the source files are now [default: where they were built, the module's folder, and
    /// here]
    #[arg(long, value_name = "DIR", requires = "source")]
    source_dir: Vec<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        interrupt::clean_up_on_signal()?;
        let inputs = self.files.open();
        let filter = self.select.filter(&inputs)?;
        let mut listings = Listings::new(Disassembler::new(self.tools.tools())?);
        listings.filter = filter;
        listings.source_folders = self.source.then(|| self.source_dir.clone());
        let mut count = 0;
        listings.run(&inputs, |step| {
            if let Some(listing) = terminal.follow(step) {
                count += 1;
                let text = render::listing::listing(&listing, self.source, terminal.look);
                terminal.write_all(text.as_bytes())?;
            }
            Ok(())
        })?;
        self.select.conclude(count, "kernel", terminal)
    }
}
