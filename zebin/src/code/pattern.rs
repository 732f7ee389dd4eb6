//! Matches a name that somebody typed or pasted against the stored names of kernels and functions.

use super::demangle;
use super::names::{id_in, kernel_id, may_be_shown_as};
use super::spelling::{is_word_character, normalize};
use crate::suggest;
use std::collections::BTreeSet;
use wildmatch::WildMatch;

/// The words that a demangler can write without finding them in the stored name.
const IMPLIED_WORDS: &str = "void bool char char8_t char16_t char32_t wchar_t short int long signed unsigned float double \
     half __int128 __float128 _Float16 _Float32 _Float64 _BitInt __bf16 bfloat16_t decimal32 \
     decimal64 decimal128 const volatile restrict true false auto decltype nullptr_t sizeof \
     alignof noexcept operator new delete lambda unnamed type anonymous namespace abi std \
     allocator basic_string char_traits basic_istream basic_ostream basic_iostream vector \
     __vector complex imaginary parm typeinfo name for vtable guard variable static_cast \
     dynamic_cast const_cast reinterpret_cast rounded range";

/// A suggestion is cut after this many characters.
const SUGGESTION_CHARACTERS: usize = 120;

/// How closely a name fits a pattern. The closer fit sorts later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// The pattern is somewhere in the name, if only as a piece of a word.
    Fragment,
    /// The pattern is whole words of the name, or its wildcards cover the name.
    Words,
    /// The pattern is the whole name.
    Whole,
}

/// An id, a name, a part of one, or a pattern with `*` and `?`. It can be in stored or in any demangled
/// spelling.
pub(crate) struct NamePattern {
    typed: String,
    id: Option<String>,
    normalized: String,
    wildcards: Option<Wildcards>,
    /// A word that every stored name must have to match. Looking for it saves demangling a whole
    /// library.
    telltale: String,
}

struct Wildcards {
    for_stored: WildMatch,
    for_demangled: WildMatch,
}

impl NamePattern {
    pub fn new(typed: &str) -> Self {
        let normalized = normalize(typed);
        let words = normalized.split(|character| !is_word_character(character));
        let is_stored = |word: &&str| {
            !IMPLIED_WORDS.contains(word) && !word.starts_with(|first: char| first.is_ascii_digit())
        };
        let telltale = words
            .filter(is_stored)
            .max_by_key(|word| word.len())
            .unwrap_or_default()
            .into();
        let wildcards = typed.contains(['*', '?']).then(|| Wildcards {
            for_stored: WildMatch::new(typed),
            for_demangled: WildMatch::new(&normalized),
        });
        Self {
            typed: typed.into(),
            id: id_in(typed),
            normalized,
            wildcards,
            telltale,
        }
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub fn fit(&self, stored: &str) -> Option<Fit> {
        if self.id.as_ref().is_some_and(|id| *id == kernel_id(stored)) {
            return Some(Fit::Whole);
        }
        let wildcards = self.wildcards.as_ref();
        let of_stored = fit_of(
            &self.typed,
            wildcards.map(|wildcards| &wildcards.for_stored),
            stored,
        );
        if of_stored == Some(Fit::Whole) || !stored.contains(&self.telltale) {
            return of_stored;
        }
        let demangled = demangle(stored);
        let of_demangled = fit_of(
            &self.normalized,
            wildcards.map(|wildcards| &wildcards.for_demangled),
            &normalize(&demangled),
        );
        of_stored
            .max(of_demangled)
            .or_else(|| self.fit_as_short_name(&demangled))
    }

    fn fit_as_short_name(&self, demangled: &str) -> Option<Fit> {
        // With arguments left out, it can stand for other kernels than the one that was meant.
        let fit = if self.typed.contains('…') {
            Fit::Fragment
        } else {
            Fit::Words
        };
        may_be_shown_as(demangled, &self.typed).then_some(fit)
    }

    /// Returns the names, or the words of C++ names, that are most like the pattern.
    pub fn suggestions<'n>(&self, stored_names: impl IntoIterator<Item = &'n str>) -> Vec<String> {
        let is_one_word = self.normalized.chars().all(is_word_character);
        let mut known = BTreeSet::new();
        for name in stored_names.into_iter().map(demangle) {
            if is_one_word {
                known.extend(
                    name.split(|character| !is_word_character(character))
                        .map(String::from),
                );
            } else {
                known.insert(name.chars().take(SUGGESTION_CHARACTERS).collect());
            }
        }
        let simplify = |name: &str| normalize(name).to_lowercase();
        let nearest = suggest::nearest(&self.typed, known.iter().map(String::as_str), simplify);
        nearest.into_iter().map(String::from).collect()
    }
}

fn fit_of(pattern: &str, wildcards: Option<&WildMatch>, name: &str) -> Option<Fit> {
    if name == pattern {
        return Some(Fit::Whole);
    }
    let stands_alone = |start: usize| {
        let joins_before =
            pattern.starts_with(is_word_character) && name[..start].ends_with(is_word_character);
        let joins_after = pattern.ends_with(is_word_character)
            && name[start + pattern.len()..].starts_with(is_word_character);
        !pattern.is_empty() && !joins_before && !joins_after
    };
    let is_covered = wildcards.is_some_and(|wildcards| wildcards.matches(name));
    if is_covered
        || name
            .match_indices(pattern)
            .any(|(start, _)| stands_alone(start))
    {
        return Some(Fit::Words);
    }
    name.contains(pattern).then_some(Fit::Fragment)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: &str = "_ZTSN2ns3OneIfEE";
    const LONG: &str = "_ZTSN7library7kernels7details7ForwardIN4sycl4halfELi16EEE";
    const TWO: &str = "_ZTSN2ns3TwoIfXadL_ZNS_1fIfEET_RKS2_EEEE";

    #[test]
    fn every_spelling_fits_as_closely_as_it_should() {
        for (typed, stored, expected) in [
            (ONE, ONE, Some(Fit::Whole)),
            ("typeinfo name for ns::One<float>", ONE, Some(Fit::Whole)),
            (
                "ns::Two<float, &(float ns::f<float>(float const&))>",
                TWO,
                Some(Fit::Whole),
            ),
            (
                "ns::Two<float, &float ns::f<float>(float const&)>",
                TWO,
                Some(Fit::Whole),
            ),
            ("One<float>", ONE, Some(Fit::Words)),
            ("float", ONE, Some(Fit::Words)),
            ("ns::O*", ONE, Some(Fit::Words)),
            ("Forward<half, 16>", LONG, Some(Fit::Words)),
            ("Forward<half, 32>", LONG, None),
            ("3One", ONE, Some(Fit::Fragment)),
            ("add", "add_bias", Some(Fit::Fragment)),
            ("One<double>", ONE, None),
            ("Two", ONE, None),
        ] {
            assert_eq!(NamePattern::new(typed).fit(stored), expected, "{typed}");
        }
    }

    #[test]
    fn a_miss_suggests_a_word_or_a_name() {
        assert_eq!(
            NamePattern::new("one").suggestions([ONE, "reduce"]),
            ["One"]
        );
        assert_eq!(
            NamePattern::new("ns::One<int>").suggestions([ONE, "reduce"]),
            ["ns::One<float>"]
        );
    }
}
