//! Names that a person can read: short ones, and ids.

mod structure;
mod telling;

pub(super) use telling::may_be_shown_as;

use super::demangle;
use hashbrown::HashMap;
use serde::Serializer;
use serde::ser::SerializeMap;
use std::borrow::Cow;
use xxhash_rust::xxh3::xxh3_64;

/// The number of hexadecimal digits in an id.
const ID_DIGITS: usize = 8;

/// Returns the id of a kernel or function. It depends on nothing but the stored name.
pub fn kernel_id(stored: &str) -> String {
    format!("{:0ID_DIGITS$x}", xxh3_64(stored.as_bytes()) >> 32)
}

/// Returns the id that somebody has typed, or has pasted in brackets after a name.
pub(super) fn id_in(typed: &str) -> Option<String> {
    let in_brackets = typed
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once('['));
    let id = in_brackets.map_or(typed, |(_, id)| id);
    let is_id = id.len() == ID_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| id.to_ascii_lowercase())
}

/// Tells whether a stored name is a C++ name, which is shown in another form.
pub fn is_mangled(stored: &str) -> bool {
    stored.starts_with("_Z")
}

/// Writes the keys `name`, `id` and `demangled`.
pub(crate) fn serialize_name<S: Serializer>(name: &str, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("name", name)?;
    map.serialize_entry("id", &kernel_id(name))?;
    map.serialize_entry("demangled", &demangle(name))?;
    map.end()
}

/// Names for some kernels and functions that are shown together.
///
/// ```
/// use zebin::code::Names;
///
/// let stored = "_ZTSN7library7kernels9attention7details13ForwardKernelIfLi128EEE";
/// assert_eq!(Names::new([stored]).short(stored), "ForwardKernel<float, 128>");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Names<'n> {
    shown: HashMap<&'n str, String>,
}

impl<'n> Names<'n> {
    /// Shortens each C++ name to what tells it from the others.
    ///
    /// A long name loses the wrappers of its launcher, its namespaces and its parameters. Of long
    /// template arguments, only those are left that differ among the names.
    pub fn new(stored: impl IntoIterator<Item = &'n str>) -> Self {
        let stored = distinct_mangled(stored);
        let demangled: Vec<_> = stored.iter().map(|name| demangle(name)).collect();
        let short = telling::shorten_together(&demangled);
        Self {
            shown: stored.into_iter().zip(short).collect(),
        }
    }

    /// Only demangles them.
    pub fn whole(stored: impl IntoIterator<Item = &'n str>) -> Self {
        let names = distinct_mangled(stored).into_iter();
        Self {
            shown: names.map(|name| (name, demangle(name).into())).collect(),
        }
    }

    /// Returns what to show for a stored name. One that was not given stays as it is.
    pub fn short<'s>(&'s self, stored: &'s str) -> &'s str {
        self.shown.get(stored).map_or(stored, String::as_str)
    }

    /// Returns the same, and after a C++ name also its id.
    pub fn with_id<'s>(&'s self, stored: &'s str) -> Cow<'s, str> {
        match self.shown.get(stored) {
            Some(shown) => format!("{shown} [{}]", kernel_id(stored)).into(),
            None => stored.into(),
        }
    }

    /// Returns the C++ names that follow the word `kernel` or `function` in a message.
    pub fn mentioned_in(message: &str) -> impl Iterator<Item = &str> {
        mentions(message).map(|range| &message[range])
    }

    /// Returns a message with those names in their shown form.
    pub fn in_message(&self, message: &str) -> String {
        let mut text = String::new();
        let mut copied = 0;
        for range in mentions(message) {
            text += &message[copied..range.start];
            copied = range.end;
            text += &self.with_id(&message[range]);
        }
        text + &message[copied..]
    }
}

fn distinct_mangled<'n>(stored: impl IntoIterator<Item = &'n str>) -> Vec<&'n str> {
    let mut names: Vec<_> = stored.into_iter().filter(|name| is_mangled(name)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn mentions(message: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
    let starts = message.match_indices(" _Z").map(|(space, _)| space + 1);
    let is_introduced = |&start: &usize| {
        let before = &message[..start];
        before.ends_with("kernel ") || before.ends_with("function ")
    };
    starts.filter(is_introduced).map(move |start| {
        let length = message[start..].bytes().take_while(is_in_name).count();
        start..start + length
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_never_changes() {
        assert_eq!(kernel_id("add"), "ffb352e1");
    }

    #[test]
    fn a_message_gets_the_readable_name_of_a_kernel_but_keeps_other_symbols() {
        let message = "kernel _ZTS3SumIfE: symbol _Z3foov is missing";
        let shown = Names::new(Names::mentioned_in(message)).in_message(message);
        let id = kernel_id("_ZTS3SumIfE");
        assert_eq!(
            shown,
            format!("kernel Sum<float> [{id}]: symbol _Z3foov is missing")
        );
    }
}
