//! Brings the spellings of different demanglers to one form.
//!
//! IGC's warnings come from LLVM's demangler, `c++filt` is GNU's, and ours is a third. They
//! disagree about spaces, parentheses, the types of numbers and the names of lambdas.

use super::demangle::TYPE_INFO_PREFIX;

const INTEGER_WORDS: [&str; 7] = [
    "unsigned", "signed", "char", "short", "int", "long", "__int128",
];

/// A word, or a single other character.
type Token<'t> = &'t str;

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns the common form of a demangled name, or of a part of one.
pub(super) fn normalize(name: &str) -> String {
    let name = name.trim();
    let mut tokens = tokens(name.strip_prefix(TYPE_INFO_PREFIX).unwrap_or(name));
    move_const_behind_members(&mut tokens);
    let mut writer = Writer::default();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        rest = writer.write_start(rest);
    }
    writer.text
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word_length = rest
            .find(|character| !is_word_character(character))
            .unwrap_or(rest.len());
        let (token, after) = rest.split_at(word_length.max(first.len_utf8()));
        if !first.is_whitespace() {
            tokens.push(token);
        }
        rest = after;
    }
    tokens
}

/// Our demangler writes `T const::Params` where the others write `T::Params const`.
fn move_const_behind_members(tokens: &mut [Token<'_>]) {
    for start in 0..tokens.len() {
        if let ["const", ":", ":", member, ..] = tokens[start..]
            && member.starts_with(is_word_character)
        {
            tokens[start..start + 4].rotate_left(1);
        }
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    /// For each open parenthesis, the number of the lambda whose parameters it opens, if it does.
    open: Vec<Option<u32>>,
}

impl Writer {
    /// Writes what the first tokens stand for, and returns the others.
    fn write_start<'r, 't>(&mut self, tokens: &'r [Token<'t>]) -> &'r [Token<'t>] {
        match tokens {
            ["'", word, "'", "(", rest @ ..] if let Some(number) = llvm_number(word, "lambda") => {
                self.write("{lambda");
                self.open.push(Some(number));
                rest
            }
            ["'", word, "'", rest @ ..] if let Some(number) = llvm_number(word, "unnamed") => {
                self.write(&format!("{{unnamed type#{number}}}"));
                rest
            }
            // An empty parameter pack leaves a comma behind in some spellings.
            [",", "," | ">" | ")", ..] => &tokens[1..],
            ["(", rest @ ..] => after_integer_cast(rest).unwrap_or_else(|| {
                self.open.push(None);
                rest
            }),
            [")", rest @ ..] => {
                if let Some(Some(number)) = self.open.pop() {
                    self.write(&format!("#{number}}}"));
                }
                rest
            }
            [token, rest @ ..] => {
                self.write(without_integer_suffix(token));
                rest
            }
            [] => tokens,
        }
    }

    fn write(&mut self, text: &str) {
        if self.text.ends_with(is_word_character) && text.starts_with(is_word_character) {
            self.text.push(' ');
        }
        self.text.push_str(text);
    }
}

/// LLVM counts `lambda`, `lambda0`, `lambda1`, where the others count from 1.
fn llvm_number(word: &str, kind: &str) -> Option<u32> {
    match word.strip_prefix(kind)? {
        "" => Some(1),
        digits => digits.parse::<u32>().ok()?.checked_add(2),
    }
}

/// Skips the rest of a cast as in `(unsigned long)4`, whose opening parenthesis has been read.
fn after_integer_cast<'r, 't>(tokens: &'r [Token<'t>]) -> Option<&'r [Token<'t>]> {
    let words = tokens
        .iter()
        .take_while(|token| INTEGER_WORDS.contains(token))
        .count();
    let [")", rest @ ..] = &tokens[words..] else {
        return None;
    };
    let starts_number = rest
        .first()?
        .starts_with(|character: char| character.is_ascii_digit() || character == '-');
    (words > 0 && starts_number).then_some(rest)
}

fn without_integer_suffix(token: &str) -> &str {
    let digits = token.trim_end_matches(['u', 'l']);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { digits } else { token }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_demanglers_agree_after_normalizing() {
        for [first, second] in [
            ["typeinfo name for a::B<c::D<int>>", "a::B<c::D<int> >"],
            [
                "B<4ul, -1l, (unsigned char)3>",
                "B<(unsigned long)4, (long)-1, (unsigned char)3>",
            ],
            [
                "Two<&float f<float>(float const&)>",
                "Two<&(float f<float>(float const&))>",
            ],
            [
                "f()::'lambda'(int)::'lambda0'(g(int))",
                "f()::{lambda(int)#1}::{lambda(g(int))#2}",
            ],
            ["f(T<int> const::A::B&)", "f(T<int>::A::B const&)"],
            ["Pack<int, >", "Pack<int>"],
            ["S::'unnamed'", "S::{unnamed type#1}"],
        ] {
            assert_eq!(normalize(first), normalize(second));
        }
    }

    #[test]
    fn different_names_stay_different() {
        for [first, second] in [
            ["B<unsigned int>", "B<int>"],
            ["f(int)", "fint"],
            ["'lambda'()", "'lambda0'()"],
            ["full", "f"],
        ] {
            assert_ne!(normalize(first), normalize(second));
        }
    }
}
