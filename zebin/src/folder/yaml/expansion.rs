//! Bounds what the aliases of a text expand to.

use super::text;
use crate::limits::MAX_YAML_BYTES;
use crate::{Error, ErrorKind};
use serde::de;
use std::cell::Cell;

/// Every value costs this much besides its text.
const VALUE_BYTES: usize = 16;

/// Counts the size of each value as it is read, so that a value that an alias repeats counts each
/// time.
#[derive(Default)]
pub(super) struct Expansion {
    bytes: Cell<usize>,
}

impl Expansion {
    pub fn add<E: de::Error>(&self, text_bytes: usize) -> Result<(), E> {
        self.bytes.set(self.bytes.get() + VALUE_BYTES + text_bytes);
        if self.is_too_large() {
            return Err(E::custom(format_args!(
                "aliases expand past the limit of {MAX_YAML_BYTES} bytes"
            )));
        }
        Ok(())
    }

    fn is_too_large(&self) -> bool {
        self.bytes.get() > MAX_YAML_BYTES
    }

    pub fn explain(&self, error: serde_yaml::Error, yaml: &str) -> Error {
        let error = text::explain(error, yaml);
        if self.is_too_large() {
            Error::new(ErrorKind::Limit, error.to_string())
        } else {
            error
        }
    }
}
