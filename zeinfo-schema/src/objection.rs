//! The keys and words that the driver does not know, and where they are.

use alloc::string::{String, ToString};
use core::fmt;

/// A key or word that the driver does not know. [`ZeInfo::objections`](crate::ZeInfo::objections)
/// lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objection {
    /// The path of the key, such as `kernels[0].execution_env.quantum_size`.
    pub path: String,
    /// The word, if the key is known. It is empty when a required word is missing.
    pub word: Option<String>,
}

impl Objection {
    #[cold]
    pub(crate) fn key(path: &Path<'_>) -> Self {
        Self {
            path: path.to_string(),
            word: None,
        }
    }

    #[cold]
    pub(crate) fn word(path: &Path<'_>, word: &str) -> Self {
        Self {
            path: path.to_string(),
            word: Some(word.into()),
        }
    }

    /// Returns the word that is unknown, or else the key.
    pub fn name(&self) -> &str {
        let key = self
            .path
            .rsplit_once('.')
            .map_or(&*self.path, |(_, key)| key);
        self.word.as_deref().unwrap_or(key)
    }

    /// The driver lets any hint among the user attributes through.
    pub(crate) fn is_hint(&self) -> bool {
        self.path
            .split_once(".user_attributes.")
            .is_some_and(|(_, key)| key.contains("_hint"))
    }
}

/// The path of a key. It lives on the stack until somebody needs its text.
pub(crate) enum Path<'p> {
    Root,
    Key(&'p Path<'p>, &'p str),
    Item(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(Self::Root, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}
