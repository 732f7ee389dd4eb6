//! What applies to a whole text: decoding, emitting, and the driver's view of it.

use crate::emitter::Emitter;
use crate::error::Result;
use crate::scanner::{Block, END, Scanner};
use crate::value::Value;
use crate::{Kernel, ZeInfo};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use memchr::memmem;

impl<'a> ZeInfo<'a> {
    /// Decodes a whole text. To get at one kernel only, use [`Index`](crate::Index).
    pub fn decode(text: &'a [u8]) -> Result<Self> {
        let mut info = Self::default();
        let mut scanner = Scanner::new(text)?;
        let mut block = Block::under(END);
        if scanner.continues(&mut block)? {
            info.decode_entries(&mut scanner, &mut block)?;
        }
        Ok(info)
    }

    /// Writes the text as IGC does. It fails on a string that no quoting lets the driver read.
    pub fn emit(&self) -> Result<String> {
        let typical_size = |kernel: &Kernel<'_>| 800 + 2 * kernel.name.len() + 300 * kernel.payload_arguments.len();
        let mut emitter = Emitter::new(self.kernels.iter().map(typical_size).sum());
        emitter.text.push_str("---\n");
        self.emit_entries(&mut emitter)?;
        emitter.text.push_str("...\n");
        Ok(emitter.text)
    }

    /// The keys and words that Intel's driver does not know, which includes some that IGC writes.
    pub fn objections(&self) -> Vec<Objection> {
        let mut found = Vec::new();
        self.find_objections(&Path::Root, &mut found);
        // The driver lets any hint through.
        found.retain(|found| !found.path.split_once(".user_attributes.").is_some_and(|(_, key)| key.contains("_hint")));
        found
    }
}

/// Cuts a text where the driver does: it decodes the first part at load time, and takes no kernel from the second.
pub fn split_as_driver(text: &[u8]) -> (&[u8], &[u8]) {
    let cut =
        memmem::find(text, b"kernels_misc_info").filter(|&at| memmem::find(&text[at..], b"required_libs").is_none());
    text.split_at(cut.unwrap_or(text.len()))
}

/// A key or word that the driver does not know. [`ZeInfo::objections`] lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    /// The key path, such as `kernels[0].execution_env.quantum_size`.
    pub path: String,
    /// The word, if the key is known. It is empty when a required word is missing.
    pub word: Option<String>,
}

impl Objection {
    #[cold]
    pub(crate) fn key(path: &Path<'_>) -> Self {
        Self { path: path.to_string(), word: None }
    }

    #[cold]
    pub(crate) fn word(path: &Path<'_>, word: &str) -> Self {
        Self { path: path.to_string(), word: Some(word.into()) }
    }
}

/// A key path that lives on the stack until somebody needs its text.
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
