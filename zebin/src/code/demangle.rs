//! Turns a stored C++ name back into what its source says.

use crate::limits::{MAX_DEMANGLED_BYTES, MAX_TYPE_DEPTH};
use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use std::borrow::Cow;
use std::fmt;

/// SYCL names a kernel after the type-info symbol of a type, which demanglers introduce with these
/// words.
pub(super) const TYPE_INFO_PREFIX: &str = "typeinfo name for ";

/// Returns a C++ name as its source spells it. Any other name, or one past the limits, stays as it
/// is.
///
/// For a SYCL kernel, the result is the type that names it.
pub fn demangle(name: &str) -> Cow<'_, str> {
    match try_demangle(name) {
        Some(demangled) => demangled.into(),
        None => name.into(),
    }
}

fn try_demangle(name: &str) -> Option<String> {
    if !super::is_mangled(name) {
        return None;
    }
    let symbol = Symbol::new_with_options(
        name,
        &ParseOptions::default().recursion_limit(MAX_TYPE_DEPTH),
    )
    .ok()?;
    let options = DemangleOptions::default().recursion_limit(2 * MAX_TYPE_DEPTH);
    let mut output = BoundedText(String::with_capacity(4 * name.len()));
    symbol.structured_demangle(&mut output, &options).ok()?;
    let mut text = output.0;
    if text.starts_with(TYPE_INFO_PREFIX) {
        text.drain(..TYPE_INFO_PREFIX.len());
    }
    Some(text)
}

/// Substitutions let a short name expand without end, so the text has a ceiling.
struct BoundedText(String);

impl fmt::Write for BoundedText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED_BYTES {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }
}
