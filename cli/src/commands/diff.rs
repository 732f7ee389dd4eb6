//! `zebin diff`

use crate::Status;
use crate::options::{self, DriverOptions, Select};
use crate::render::{self, diff::Rows};
use crate::terminal::Terminal;
use std::io::Write;
use std::path::PathBuf;
use zebin::Result;
use zebin::report::Diff;

#[derive(clap::Args)]
pub struct Args {
    /// Any file that holds zebins
    old: PathBuf,
    /// The file to compare it with
    new: PathBuf,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    driver: DriverOptions,
    /// Exit 1 only if spill or private memory grows, SIMD narrows, a kernel is lost, or a device
    /// gets a worse verdict
    #[arg(long)]
    fail_on_regression: bool,
    /// List every kernel and verdict that differs, not just the first ones
    #[arg(short, long)]
    all: bool,
    /// JSON, with every difference
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let inputs = [options::open(&self.old)?, options::open(&self.new)?];
        let mut diff = Diff::default();
        diff.filter = self.select.filter(&inputs)?;
        diff.driver = self.driver.driver();
        let report = diff.run(&inputs[0], &inputs[1], |progress| {
            terminal.scanned(progress)
        })?;
        for error in &report.errors {
            terminal.error(error);
        }
        if self.json {
            terminal.json(&report)?;
        } else {
            let rows = if self.all { Rows::All } else { Rows::Screenful };
            let text = render::diff::report(&report, rows, !diff.filter.is_empty(), terminal.look);
            terminal.write_all(text.as_bytes())?;
        }
        let answer = if self.fail_on_regression {
            report.regressed
        } else {
            report.differs
        };
        Ok(Status::negative_if(answer != Some(false)))
    }
}
