//! What a check can find in a module. The linker reports in the same terms.

mod code;
mod collect;
mod scope;

pub use code::{Code, Severity};
pub use collect::FindingList;
pub(crate) use collect::Findings;
pub(crate) use scope::{Scope, Situation};

use crate::{Error, ErrorKind};
use alloc::string::{String, ToString};
use core::fmt;

/// One thing that is wrong with a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind, which tells the severity and what to do.
    pub code: Code,
    /// Where it is, such as `kernel add` or `section .comment`.
    pub place: String,
    /// What is wrong.
    pub message: String,
}

impl Finding {
    pub(crate) fn new(code: Code, place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self {
            code,
            place: place.to_string(),
            message: message.to_string(),
        }
    }

    /// Tells whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// Tells whether we neither build nor link a module with it.
    ///
    /// An overrun that the driver's pages absorb would reach past the memory of a caller who
    /// allocates exact sizes.
    pub(crate) fn is_fatal(&self) -> bool {
        self.is_error() || self.code == Code::SymbolOverrun
    }

    pub(crate) fn to_error(&self, kind: ErrorKind) -> Error {
        Error::new(kind, alloc::format!("{self}; {}", self.code.advice()))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} [{}]", self.place, self.message, self.code.name())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", self.code.name())?;
        map.serialize_entry("severity", &self.code.severity())?;
        map.serialize_entry("place", &self.place)?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("advice", self.code.advice())?;
        map.end()
    }
}
