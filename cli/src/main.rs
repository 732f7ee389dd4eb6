//! The `zebin` program. It parses arguments and renders; the logic is in the `zebin` library.

mod commands;
mod interrupt;
mod options;
mod render;
mod terminal;

use clap::Parser;
use std::process::ExitCode;
use terminal::Terminal;

/// Inspect, check, edit and build zebins: the binaries of Intel GPUs.
#[derive(Parser)]
#[command(
    name = "zebin",
    version,
    after_help = "Exit status: 0 success, 1 a negative answer, 2 the job could not be done."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// Show C++ names whole, and not only what tells them apart
    #[arg(long, global = true)]
    full_names: bool,
}

/// How a command ended. The order is that of the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    /// A compile, check or comparison failed.
    Negative,
    /// The job, or part of it, could not be done.
    Trouble,
}

impl Status {
    fn negative_if(condition: bool) -> Self {
        if condition {
            Self::Negative
        } else {
            Self::Success
        }
    }
}

fn run(command: &commands::Command, terminal: &mut Terminal) -> zebin::Result<Status> {
    let status = command.run(terminal)?;
    terminal.finish()?;
    Ok(status.max(terminal.status()))
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut terminal = Terminal::new(cli.color, cli.full_names);
    let status = match run(&cli.command, &mut terminal) {
        Ok(status) => status,
        Err(_) if terminal.ended_by_closed_pipe() => Status::Success,
        Err(error) => {
            terminal.error(&error);
            if error.kind() == zebin::ErrorKind::Refused {
                Status::Negative
            } else {
                Status::Trouble
            }
        }
    };
    ExitCode::from(status as u8)
}
