//! Standard output and standard error: buffering, colour, width, progress and closed pipes.

mod look;
mod safe;
mod shorten;

pub use look::Look;
pub use safe::Safe;
pub use shorten::shorten;

use crate::Status;
use anstream::{AutoStream, ColorChoice};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::{Duration, Instant};
use zebin::code::Names;
use zebin::report::Step;

pub struct Terminal {
    out: BufWriter<AutoStream<StdoutLock<'static>>>,
    pub look: Look,
    /// The commands that only print set this. The others finish their job after the reader has
    /// gone.
    pub stops_on_closed_pipe: bool,
    is_closed: bool,
    has_errors: bool,
    /// When progress may next be shown, or `None` if standard error is no terminal.
    next_progress: Option<Instant>,
    shows_progress: bool,
}

impl Terminal {
    pub fn new(colour: clap::ColorChoice, has_full_names: bool) -> Self {
        let stdout = io::stdout();
        let has_colour = match colour {
            clap::ColorChoice::Auto => AutoStream::choice(&stdout) != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        let width = stdout
            .is_terminal()
            .then(|| terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into()));
        Self {
            out: BufWriter::with_capacity(64 << 10, AutoStream::always_ansi(stdout.lock())),
            look: Look {
                has_colour,
                width,
                has_full_names,
            },
            stops_on_closed_pipe: false,
            is_closed: false,
            has_errors: false,
            next_progress: io::stderr()
                .is_terminal()
                .then(|| Instant::now() + Duration::from_millis(200)),
            shows_progress: false,
        }
    }

    pub fn width(&self) -> Option<usize> {
        self.look.width
    }

    pub fn ended_by_closed_pipe(&self) -> bool {
        self.is_closed && self.stops_on_closed_pipe
    }

    /// Returns `Trouble` once an error has been reported.
    pub fn status(&self) -> Status {
        if self.has_errors {
            Status::Trouble
        } else {
            Status::Success
        }
    }

    pub fn finish(&mut self) -> zebin::Result<()> {
        self.clear_progress();
        Ok(self.flush()?)
    }

    /// Writes a line to standard error, after what has been printed so far. The text is already
    /// safe.
    pub fn remark(&mut self, line: impl Display) {
        let _ = self.finish();
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }

    pub fn warning(&mut self, message: impl Display) {
        self.report("warning", &message.to_string());
    }

    pub fn error(&mut self, message: impl Display) {
        self.has_errors = true;
        self.report("error", &message.to_string());
    }

    fn report(&mut self, severity: &str, message: &str) {
        let names = self.look.names(Names::mentioned_in(message));
        self.remark(format_args!(
            "{severity}: {}",
            Safe(&names.in_message(message))
        ));
    }

    /// Shows a line that the next output replaces, on a terminal and once the job has taken a
    /// while.
    pub fn progress(&mut self, line: impl Display) {
        if self
            .next_progress
            .is_some_and(|next| Instant::now() >= next)
        {
            self.show_progress(line);
        }
    }

    /// Shows such a line at once, for steps that are few and slow.
    pub fn show_progress(&mut self, line: impl Display) {
        if self.next_progress.is_some() {
            let _ = self.flush();
            let _ = write!(io::stderr(), "\r{:<40}\r", line.to_string());
            self.next_progress = Some(Instant::now() + Duration::from_millis(100));
            self.shows_progress = true;
        }
    }

    pub fn scanned(&mut self, progress: zebin::scan::Progress) {
        self.progress(format_args!(
            "reading: {}%",
            100 * progress.done / progress.total.max(1)
        ));
    }

    fn clear_progress(&mut self) {
        if std::mem::take(&mut self.shows_progress) {
            let _ = write!(io::stderr(), "\r{:40}\r", "");
        }
    }

    /// Notes that the reader has gone, and lets a command that does more than print go on as if it
    /// had not.
    fn tolerate_closed_pipe<T>(&mut self, outcome: io::Result<T>, otherwise: T) -> io::Result<T> {
        if outcome
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            self.is_closed = true;
            if !self.stops_on_closed_pipe {
                return Ok(otherwise);
            }
        }
        outcome
    }

    /// Shows the progress and the failures of a job, and returns its results.
    pub fn follow<R>(&mut self, step: Step<R>) -> Option<R> {
        match step {
            Step::Done(result) => return Some(result),
            Step::Progress(progress) => self.scanned(progress),
            Step::Failed(error) => self.error(error),
        }
        None
    }

    /// Prints one JSON value and a line end.
    pub fn json(&mut self, value: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *self, value)?;
        writeln!(self)
    }
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.look.width.is_some() {
            self.clear_progress();
        }
        let outcome = if self.is_closed {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            self.out.write(bytes)
        };
        self.tolerate_closed_pipe(outcome, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let outcome = if self.is_closed {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            self.out.flush()
        };
        self.tolerate_closed_pipe(outcome, ())
    }
}
