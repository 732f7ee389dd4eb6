//! Standard output and standard error: buffering, colour, width, progress and closed pipes.

mod text;

pub use text::{Safe, fit};

use crate::Status;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::{Duration, Instant};

/// How text should look. It is cheap to hand to the threads that render.
#[derive(Clone, Copy)]
pub struct Look {
    has_colour: bool,
    /// `None` when the output is no terminal: nothing is then cut.
    pub width: Option<usize>,
}

impl Look {
    fn style(self, style: Style) -> Style {
        if self.has_colour { style } else { Style::new() }
    }

    pub fn bold(self) -> Style {
        self.style(Style::new().bold())
    }

    pub fn dim(self) -> Style {
        self.style(Style::new().dimmed())
    }

    pub fn colour(self, colour: AnsiColor) -> Style {
        self.style(colour.on_default())
    }
}

pub struct Terminal {
    out: BufWriter<AutoStream<StdoutLock<'static>>>,
    pub look: Look,
    /// Set by commands that only print. The others finish their job after the reader has gone.
    pub stops_on_closed_pipe: bool,
    is_closed: bool,
    has_errors: bool,
    /// `None` if standard error is no terminal.
    next_progress: Option<Instant>,
    shows_progress: bool,
}

impl Terminal {
    pub fn new(colour: clap::ColorChoice) -> Self {
        let stdout = io::stdout();
        let has_colour = match colour {
            clap::ColorChoice::Auto => AutoStream::choice(&stdout) != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        let width =
            stdout.is_terminal().then(|| terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into()));
        Self {
            out: BufWriter::with_capacity(64 << 10, AutoStream::always_ansi(stdout.lock())),
            look: Look { has_colour, width },
            stops_on_closed_pipe: false,
            is_closed: false,
            has_errors: false,
            next_progress: io::stderr().is_terminal().then(|| Instant::now() + Duration::from_millis(200)),
            shows_progress: false,
        }
    }

    pub fn width(&self) -> Option<usize> {
        self.look.width
    }

    pub fn ended_by_closed_pipe(&self) -> bool {
        self.is_closed && self.stops_on_closed_pipe
    }

    /// `Trouble` once an error has been reported.
    pub fn status(&self) -> Status {
        if self.has_errors { Status::Trouble } else { Status::Success }
    }

    pub fn finish(&mut self) -> zebin::Result<()> {
        self.clear_progress();
        Ok(self.flush()?)
    }

    /// Writes a line to standard error, after what has been printed so far. The text is already safe.
    pub fn remark(&mut self, line: impl Display) {
        let _ = self.finish();
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }

    pub fn warning(&mut self, message: impl Display) {
        self.remark(format_args!("warning: {}", Safe(&message.to_string())));
    }

    pub fn error(&mut self, message: impl Display) {
        self.has_errors = true;
        self.remark(format_args!("error: {}", Safe(&message.to_string())));
    }

    /// Shows a line that the next output replaces, on a terminal and once the job has taken a while.
    pub fn progress(&mut self, line: impl Display) {
        if self.next_progress.is_some_and(|next| Instant::now() >= next) {
            self.show_progress(line);
        }
    }

    /// Like [`Self::progress`], for steps that are few and slow.
    pub fn show_progress(&mut self, line: impl Display) {
        if self.next_progress.is_some() {
            let _ = self.flush();
            let _ = write!(io::stderr(), "\r{:<40}\r", line.to_string());
            (self.next_progress, self.shows_progress) = (Some(Instant::now() + Duration::from_millis(100)), true);
        }
    }

    pub fn scanned(&mut self, progress: zebin::scan::Progress) {
        self.progress(format_args!("reading: {}%", 100 * progress.done / progress.total.max(1)));
    }

    fn clear_progress(&mut self) {
        if std::mem::take(&mut self.shows_progress) {
            let _ = write!(io::stderr(), "\r{:40}\r", "");
        }
    }

    fn guard<T>(&mut self, otherwise: T, write: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        match if self.is_closed { Err(io::ErrorKind::BrokenPipe.into()) } else { write(self) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                if self.stops_on_closed_pipe { Err(error) } else { Ok(otherwise) }
            }
            result => result,
        }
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
        self.guard(bytes.len(), |this| this.out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.guard((), |this| this.out.flush())
    }
}
