//! Takes a demangled C++ name apart, as far as its brackets tell.

use crate::code::spelling::is_word_character;

/// A template that only launches the kernel which one of its arguments names.
struct Wrapper {
    name: &'static str,
    argument: usize,
    /// What to say of it, if the kernel also exists without it.
    remark: &'static str,
}

const fn wrapper(name: &'static str, argument: usize, remark: &'static str) -> Wrapper {
    Wrapper {
        name,
        argument,
        remark,
    }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper("KernelFunctor", 0, ""),
    wrapper("device_kernel", 0, ""),
    wrapper("__pf_kernel_wrapper", 0, " (rounded range)"),
    wrapper("RoundedRangeKernel", 2, " (rounded range)"),
    wrapper("RoundedRangeKernelWithKH", 2, " (rounded range)"),
];

/// No launcher nests more wrappers than this.
const MOST_WRAPPERS: usize = 4;

/// The part of a name that says what the kernel is.
pub struct Stem<'n> {
    /// The name of its innermost template or function, or else its last name.
    pub word: &'n str,
    /// The template arguments of that, without the brackets.
    pub arguments: &'n str,
    /// The plain name inside that, if there is one.
    pub member: &'n str,
    remark: &'static str,
}

/// A name or a number among template arguments, without its namespaces.
#[derive(Clone, Copy)]
pub struct Leaf<'n> {
    /// It is the same for leaves that are at the same place in their names.
    pub place: u64,
    pub text: &'n str,
    pub is_template: bool,
}

fn opens(byte: u8) -> bool {
    matches!(byte, b'<' | b'(' | b'{' | b'[')
}

fn closes(byte: u8) -> bool {
    matches!(byte, b'>' | b')' | b'}' | b']')
}

/// Splits a text at each separator that is outside all brackets.
fn split_outside<'n>(text: &'n str, separator: &str) -> Vec<&'n str> {
    let bytes = text.as_bytes();
    let mut parts = Vec::new();
    let mut depth = 0usize;
    let mut start = 0;
    for (position, &byte) in bytes.iter().enumerate() {
        depth += usize::from(opens(byte));
        depth = depth.saturating_sub(closes(byte).into());
        if depth == 0 && position >= start && bytes[position..].starts_with(separator.as_bytes()) {
            parts.push(&text[start..position]);
            start = position + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Returns what stands between the bracket that a text starts with and its partner.
fn inside_brackets(text: &str) -> &str {
    let mut depth = 0usize;
    for (position, byte) in text.bytes().enumerate() {
        depth += usize::from(opens(byte));
        depth = depth.saturating_sub(closes(byte).into());
        if depth == 0 {
            return text.get(1..position).unwrap_or_default();
        }
    }
    text.get(1..).unwrap_or_default()
}

impl<'n> Stem<'n> {
    pub fn of(name: &'n str) -> Self {
        let mut stem = Self::outermost(name);
        for _ in 0..MOST_WRAPPERS {
            let Some(wrapper) = WRAPPERS.iter().find(|wrapper| wrapper.name == stem.word) else {
                break;
            };
            let arguments = split_outside(stem.arguments, ", ");
            let Some(inner) = arguments
                .get(wrapper.argument)
                .filter(|text| !text.is_empty())
            else {
                break;
            };
            stem = Self {
                remark: wrapper.remark.max(stem.remark),
                ..Self::outermost(inner)
            };
        }
        stem
    }

    fn outermost(name: &'n str) -> Self {
        // The address of a function is written `&void f()` or `&(void f())`.
        let name = match name.strip_prefix('&') {
            Some(function) if function.starts_with('(') => inside_brackets(function),
            function => function.unwrap_or(name),
        };
        let mut scopes = split_outside(name, "::");
        scopes.retain(|scope| !scope.starts_with(['{', '(']) && !scope.starts_with("operator"));
        let last = Self::of_scope(scopes.pop().unwrap_or(name));
        // A plain name inside a template or a function says little without that.
        match scopes.into_iter().rfind(|scope| scope.contains(['<', '('])) {
            Some(around) if last.arguments.is_empty() => Self {
                member: last.word,
                ..Self::of_scope(around)
            },
            _ => last,
        }
    }

    fn of_scope(scope: &'n str) -> Self {
        let is_qualifier = |word: &str| matches!(word, "const" | "volatile" | "&" | "&&" | "");
        let mut words = split_outside(scope, " ").into_iter();
        let last = words.rfind(|word| !is_qualifier(word)).unwrap_or(scope);
        let (word, rest) = last.split_at(last.find(['<', '(']).unwrap_or(last.len()));
        Self {
            word,
            arguments: if rest.starts_with('<') {
                inside_brackets(rest)
            } else {
                ""
            },
            member: "",
            remark: "",
        }
    }

    /// Returns it as text, with something in place of its arguments.
    pub fn with_arguments(&self, arguments: &str) -> String {
        let mut text = String::from(self.word);
        if !arguments.is_empty() {
            text.extend(["<", arguments, ">"]);
        }
        if !self.member.is_empty() {
            text.extend(["::", self.member]);
        }
        text + self.remark
    }

    /// Returns the leaves of its arguments in order. The names of templates tell least, and come last.
    pub fn leaves(&self) -> Vec<Leaf<'n>> {
        let text = self.arguments;
        let mut leaves = Vec::new();
        let mut outer_places = Vec::new();
        let mut place = 0u64;
        let mut start = 0;
        for (position, byte) in text.bytes().chain([b',']).enumerate() {
            if byte == b':' {
                start = position + 1;
            } else if opens(byte) || closes(byte) || byte == b',' {
                let leaf = text[start..position].trim_matches([' ', '&', '*']);
                if !leaf.is_empty() {
                    leaves.push(Leaf {
                        place,
                        text: leaf,
                        is_template: byte == b'<',
                    });
                }
                start = position + 1;
                if opens(byte) {
                    outer_places.push(place);
                    place = xxhash_rust::xxh3::xxh3_64(&place.to_le_bytes());
                } else if closes(byte) {
                    place = outer_places.pop().unwrap_or(place).wrapping_add(1);
                } else {
                    place = (place | u64::from(u16::MAX)).wrapping_add(1);
                }
            }
        }
        leaves.sort_by_key(|leaf| leaf.is_template);
        leaves
    }
}

/// Returns a text without the namespaces and classes that qualify its names.
pub fn without_namespaces(text: &str) -> String {
    let text = text
        .replace("(anonymous namespace)::", "")
        .replace(" >", ">");
    let mut short = String::new();
    for part in text.split("::") {
        let kept = short.trim_end_matches(is_word_character).len();
        if kept == short.len() && short.ends_with(['>', ')', '}']) {
            short.push_str("::");
        }
        short.truncate(if short.ends_with(':') {
            short.len()
        } else {
            kept
        });
        short.push_str(part);
    }
    short
}

/// Returns every word and number of a name as a leaf, with the `#` before a lambda's number.
pub fn words(name: &str) -> Vec<Leaf<'_>> {
    let parts = name.split(|character| !is_word_character(character) && character != '#');
    let words = parts.filter(|word| !word.is_empty());
    (0..)
        .zip(words)
        .map(|(place, text)| Leaf {
            place,
            text,
            is_template: false,
        })
        .collect()
}
