//! `zebin completions`

use crate::terminal::Terminal;
use crate::{Cli, Status};
use clap::CommandFactory;
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
        // The generator panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "zebin", &mut script);
        terminal.write_all(&script)?;
        Ok(Status::Success)
    }
}
