//! `zebin merge`

use crate::options::{self, DriverOptions, Output};
use crate::terminal::Terminal;
use crate::{Status, interrupt, render};
use std::path::PathBuf;
use zebin::Result;
use zebin::edit::{Merge, MergeInput};

#[derive(clap::Args)]
pub struct Args {
    /// Zebins, fat archives, or their locations (FILE@OFFSET)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The fat archive to write
    #[arg(short, long, value_name = "FILE")]
    output: Output,
    #[command(flatten)]
    driver: DriverOptions,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        interrupt::clean_up_on_signal()?;
        let mut labels = Vec::new();
        let mut contents = Vec::new();
        for file in &self.files {
            let input = options::open(file)?;
            self.output.refuse_inputs(input.files())?;
            labels.push(file.to_string_lossy());
            contents.push(input.single()?);
        }
        let inputs: Vec<_> = labels
            .iter()
            .zip(&contents)
            .map(|(label, bytes)| MergeInput { label, bytes })
            .collect();
        let mut merge = Merge::default();
        merge.driver = self.driver.driver();
        let merged = merge.apply(&inputs)?;
        self.output.write(&merged.bytes, terminal)?;
        for line in render::coverage::losses(&merged.losses) {
            terminal.remark(format_args!("note: {line}"));
        }
        Ok(Status::Success)
    }
}
