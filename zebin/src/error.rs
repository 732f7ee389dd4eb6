use alloc::{boxed::Box, format, string::String};
use core::fmt;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Makes an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, ::alloc::format!($($message)*))
    };
}

/// What went wrong, where and why. The message can hold text from a file, unescaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is some other format.
    NotZebin,
    /// The input is damaged.
    Malformed,
    /// The input is past one of the [`limits`](crate::limits).
    Limit,
    /// No device, kernel, symbol or tool has that name.
    NotFound,
    /// The request makes no sense.
    InvalidInput,
    /// The job ran and the answer is no: a compile failed, or the driver would refuse the result.
    Refused,
    /// A file or a tool failed.
    Io,
}

impl Error {
    /// Makes an error.
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new((kind, message)))
    }

    /// Its class.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Puts a place, such as a file name, before the message.
    #[cold]
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{place}: {self}"))
    }

    /// For `map_err`: an I/O error on this path.
    #[cfg(feature = "std")]
    pub fn io(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| error!(Io, "{}: {error}", path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl core::error::Error for Error {}

impl From<zeinfo_schema::Error> for Error {
    fn from(error: zeinfo_schema::Error) -> Self {
        error!(Malformed, "{error}")
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error!(Io, "{error}")
    }
}
