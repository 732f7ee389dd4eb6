//! Why a text could not be decoded or emitted.

use crate::bytes::count_lines;
use alloc::{boxed::Box, format, string::String};
use core::fmt;

pub(crate) type Result<T> = core::result::Result<T, Error>;

/// Why a text could not be decoded or emitted: the line, the key path and the value found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    line: Option<usize>,
    path: String,
    problem: &'static str,
    found: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(line: Option<usize>, problem: &'static str, found: &str) -> Self {
        let found = found.chars().take(60).collect();
        Self(Box::new(Details {
            line,
            path: String::new(),
            problem,
            found,
        }))
    }

    /// Returns the line, counted from 1. Errors of the emitter have none.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// Returns the path of the key, such as `kernels[2].execution_env.simd_size`.
    pub fn path(&self) -> &str {
        self.0.path.trim_start_matches('.')
    }

    /// Returns the start of the text that could not be used.
    pub fn found(&self) -> &str {
        &self.0.found
    }

    #[cold]
    pub(crate) fn in_key(mut self, key: &str) -> Self {
        self.0.path.insert_str(0, &format!(".{key}"));
        self
    }

    #[cold]
    pub(crate) fn in_item(mut self, index: usize) -> Self {
        self.0.path.insert_str(0, &format!("[{index}]"));
        self
    }

    /// Corrects the line of an error in a slice that comes after this text.
    #[cold]
    pub(crate) fn after(mut self, earlier_text: &[u8]) -> Self {
        self.0.line = self.0.line.map(|line| line + count_lines(earlier_text));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("zeinfo")?;
        if let Some(line) = self.line() {
            write!(f, " line {line}")?;
        }
        if !self.path().is_empty() {
            write!(f, ", {}", self.path())?;
        }
        write!(f, ": {}", self.0.problem)?;
        if !self.found().is_empty() {
            write!(f, ", found {:?}", self.found())?;
        }
        Ok(())
    }
}

impl core::error::Error for Error {}
