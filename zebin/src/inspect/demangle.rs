use crate::limits::{MAX_DEMANGLED_BYTES, MAX_TYPE_DEPTH};
use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use std::borrow::Cow;
use std::fmt;

/// Substitutions let a short name expand without end, so the text has a ceiling.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// A C++ name as its source spells it. Any other name, or one past the limits, stays as it is.
///
/// SYCL names a kernel after the type-info symbol of a type; the result is that type.
pub fn demangle(name: &str) -> Cow<'_, str> {
    let demangled = || {
        let symbol = Symbol::new_with_options(name, &ParseOptions::default().recursion_limit(MAX_TYPE_DEPTH)).ok()?;
        let mut text = Bounded(String::with_capacity(4 * name.len()));
        symbol.structured_demangle(&mut text, &DemangleOptions::default().recursion_limit(2 * MAX_TYPE_DEPTH)).ok()?;
        Some(text.0.strip_prefix("typeinfo name for ").map(String::from).unwrap_or(text.0))
    };
    name.starts_with("_Z").then(demangled).flatten().map_or(name.into(), Cow::from)
}
