//! `zebin disasm`

use crate::Status;
use crate::options::{Files, Select};
use crate::render::{listing, listing_json};
use crate::terminal::Terminal;
use std::io::Write;
use std::path::PathBuf;
use zebin::Result;
use zebin::report::{ListingPart, Listings, Step};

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
    /// Show an estimate of the registers that are live before each instruction
    #[arg(long)]
    live: bool,
    /// Take each file as bare code for the one --device
    #[arg(long, requires = "device", conflicts_with_all = ["kernel", "source"])]
    raw: bool,
    /// JSON, with the offset, text and source line of each instruction
    #[arg(long)]
    json: bool,
}

/// The text for one part of a listing.
struct Rendered {
    text: Vec<u8>,
    is_first: bool,
}

/// Prints the parts as they come.
struct Printer<'t> {
    terminal: &'t mut Terminal,
    is_json: bool,
    listings: usize,
    errors: Vec<zebin::Error>,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        let inputs = self.files.open();
        let look = terminal.look;
        let render = |part: &ListingPart<'_>| Rendered {
            text: if self.json {
                listing_json::part(part)
            } else {
                listing::part(part, look).into_bytes()
            },
            is_first: part.is_first(),
        };
        let mut printer = Printer {
            terminal,
            is_json: self.json,
            listings: 0,
            errors: Vec::new(),
        };
        let mut listings = Listings::default();
        listings.live_registers = self.live;
        if self.raw {
            let device = self.select.one_device()?;
            for input in &inputs {
                listings.run_bare(input, device, render, |step| printer.print(step))?;
            }
        } else {
            listings.filter = self.select.filter(&inputs)?;
            listings.source_folders = self.source.then(|| self.source_dir.clone());
            listings.run(&inputs, render, |step| printer.print(step))?;
        }
        let count = printer.finish()?;
        self.select.conclude(count, "kernel", terminal)
    }
}

impl Printer<'_> {
    fn print(&mut self, step: Step<Rendered>) -> Result<()> {
        if let Step::Failed(error) = &step {
            self.errors.push(error.clone());
        }
        let Some(rendered) = self.terminal.follow(step) else {
            return Ok(());
        };
        if rendered.is_first && self.is_json {
            let separator = listing_json::before_listing(self.listings);
            self.terminal.write_all(separator.as_bytes())?;
        }
        self.listings += usize::from(rendered.is_first);
        Ok(self.terminal.write_all(&rendered.text)?)
    }

    /// Returns the number of listings.
    fn finish(self) -> Result<usize> {
        if self.is_json {
            let end = listing_json::end(self.listings, &self.errors);
            self.terminal.write_all(end.as_bytes())?;
        }
        Ok(self.listings)
    }
}
