//! Assembles the text of a file, with errors that say where.

use crate::{Error, Result};
use alloc::vec::Vec;
use xe_isa::text::Assembly;
use xe_isa::{AssemblyError, Platform};

/// Returns the bare code for some assembly text. Such code has no way to refer to a symbol.
pub fn assemble(platform: Platform, text: &[u8]) -> Result<Vec<u8>> {
    let text = as_text(text)?;
    let assembly = assemble_text(platform, text)?;
    if let Some(first) = assembly.references.first() {
        let message = "bare code cannot refer to a symbol; a manifest and `zebin pack` can";
        return Err(error_at(text, first.position, message));
    }
    if assembly.code.is_empty() {
        return Err(error!(InvalidInput, "the text has no instruction"));
    }
    Ok(assembly.code)
}

pub(crate) fn as_text(bytes: &[u8]) -> Result<&str> {
    core::str::from_utf8(bytes).map_err(|error| {
        let readable = core::str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default();
        error_at(readable, readable.len(), "expected text in UTF-8")
    })
}

pub(crate) fn assemble_text(platform: Platform, text: &str) -> Result<Assembly<'_>> {
    xe_isa::text::assemble(platform, text).map_err(Error::from)
}

/// Returns an error about the character that starts at this byte of a text.
pub(crate) fn error_at(text: &str, position: usize, message: impl core::fmt::Display) -> Error {
    AssemblyError::at(text, position, alloc::format!("{message}")).into()
}

impl From<AssemblyError> for Error {
    fn from(error: AssemblyError) -> Self {
        error!(InvalidInput, "{error}").with_line(Some(error.line), "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_would_give_no_code_is_refused() {
        let message = |text: &str| {
            assemble(Platform::Xe2, text.as_bytes())
                .unwrap_err()
                .to_string()
        };
        assert!(message("// nothing\n").contains("no instruction"));
        assert!(message("nop // first\rnop\r").contains("column 13: expected a line feed"));
        assert_eq!(
            assemble(Platform::Xe2, b"nop // first\r\nnop\r")
                .unwrap()
                .len(),
            32
        );
    }
}
