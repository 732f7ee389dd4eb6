//! Spells single values so that the driver's parser reads them.

use crate::suggest;
use zeinfo_schema::shape::Shape;

const BOOLEANS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "y", "n"];

pub(super) fn description(shape: Shape) -> &'static str {
    match shape {
        Shape::Map(_) | Shape::MapOrList(_) => "a map",
        Shape::List(_) | Shape::Triple => "a list",
        _ => "a single value",
    }
}

/// Returns the driver's spelling of a value, or what is wrong with it. `unknown` lists the words to
/// let through.
pub(super) fn spell(text: &str, shape: Shape, unknown: &[String]) -> Result<String, String> {
    let lowercase = text.to_ascii_lowercase();
    let expected = |what: &str| format!("expected {what}, found {text:?}");
    match shape {
        Shape::Integer => integer(&lowercase)
            .map(|number| number.to_string())
            .ok_or_else(|| expected("a 32-bit integer")),
        Shape::Float => match text.parse::<f32>() {
            Ok(number) if number.is_finite() => Ok(number.to_string()),
            _ => Err(expected("a number")),
        },
        Shape::Boolean if BOOLEANS.contains(&&*lowercase) => Ok(lowercase),
        Shape::Boolean => Err(expected("true or false")),
        Shape::Word(words) if words.contains(&&*lowercase) => Ok(lowercase),
        Shape::Word(_) if unknown.iter().any(|word| word == text) => Ok(text.into()),
        Shape::Word(words) => Err(format!(
            "unknown value `{text}`{}",
            suggest::did_you_mean(text, words.iter().copied())
        )),
        _ => quoted(text).ok_or_else(|| expected("text that the driver can read without escapes")),
    }
}

/// The text of a key that the schema lacks may be a word, which must then stay without quotes.
pub(super) fn spell_foreign(text: &str) -> Result<String, String> {
    let is_word = text.starts_with(char::is_alphabetic)
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_word {
        Ok(text.into())
    } else {
        spell(text, Shape::Text, &[])
    }
}

fn integer(text: &str) -> Option<i32> {
    match text.strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn quoted(text: &str) -> Option<String> {
    if text.contains('\n') || text.ends_with('\\') {
        return None;
    }
    let quote = ['\'', '"']
        .into_iter()
        .find(|&quote| !text.contains(quote))?;
    Some(format!("{quote}{text}{quote}"))
}
