//! The error type of the whole crate.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Makes an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, ::alloc::format!($($message)*))
    };
}

/// What went wrong, where and why.
///
/// Its message is complete, and can hold unescaped text from a file. [`Error::place`] and
/// [`source`](core::error::Error::source) give the same facts as data.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Place,
    source: Option<Arc<dyn core::error::Error + Send + Sync>>,
}

/// Where an [`Error`] is, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file's path, or the location of a module in a file.
    pub file: Option<String>,
    /// The offset in the module or archive.
    pub offset: Option<u64>,
    /// The line in a zeinfo or a manifest, counted from 1.
    pub line: Option<usize>,
    /// The path of the key in that text, such as `kernels[2].execution_env.simd_size`.
    pub key_path: Option<String>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is in some other format.
    NotZebin,
    /// The input is damaged.
    Malformed,
    /// The input may hold kernels, but in a form that this crate does not open.
    Unsupported,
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
    /// Makes an error that has no place and no source.
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details {
            kind,
            message,
            place: Place::default(),
            source: None,
        }))
    }

    /// Returns its class.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns where it is.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// Puts some context, such as the name of a device, before the message.
    #[cold]
    pub fn at(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {self}");
        self
    }

    /// Names the file that it is in, unless it already names one.
    #[cold]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        if self.0.place.file.is_some() {
            return self;
        }
        self.0.place.file = Some(file.to_string());
        self.at(file)
    }

    /// Records the offset that the message speaks of.
    #[cold]
    pub(crate) fn with_offset(mut self, offset: u64) -> Self {
        self.0.place.offset = Some(offset);
        self
    }

    /// Records the line and the key that the message speaks of.
    #[cold]
    pub(crate) fn with_line(mut self, line: Option<usize>, key_path: &str) -> Self {
        self.0.place.line = line;
        self.0.place.key_path = (!key_path.is_empty()).then(|| key_path.into());
        self
    }

    #[cold]
    pub(crate) fn caused_by(
        mut self,
        source: impl core::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// Returns a function for `map_err`, which names this path in an I/O error.
    #[cfg(feature = "std")]
    pub fn io(path: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::from(error).in_file(path.display())
    }
}

/// Two errors are equal if they say the same.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind == other.0.kind && self.0.message == other.0.message
    }
}

impl Eq for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

/// In JSON, an error is its message.
#[cfg(feature = "serde")]
impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<zeinfo_schema::Error> for Error {
    fn from(error: zeinfo_schema::Error) -> Self {
        error!(Malformed, "{error}")
            .with_line(error.line(), error.path())
            .caused_by(error)
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error!(Io, "{error}").caused_by(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::error::Error as _;

    #[test]
    fn an_error_in_the_zeinfo_has_its_line_its_key_and_its_source() {
        let text = b"kernels:\n  - name: k\n    execution_env:\n      simd_size: wide\n";
        let error = Error::from(zeinfo_schema::ZeInfo::decode(text).unwrap_err()).in_file("k.bin");
        assert_eq!(error.place().file.as_deref(), Some("k.bin"));
        assert_eq!(error.place().line, Some(4));
        assert_eq!(
            error.place().key_path.as_deref(),
            Some("kernels[0].execution_env.simd_size")
        );
        assert!(error.source().unwrap().is::<zeinfo_schema::Error>());
    }

    #[test]
    fn a_file_is_named_once() {
        assert_eq!(
            error!(Io, "it is gone")
                .in_file("a")
                .in_file("a")
                .to_string(),
            "a: it is gone"
        );
    }
}
