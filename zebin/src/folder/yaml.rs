//! YAML as people and their libraries write it. Only this module uses `serde_yaml`, which is slow.

use super::manifest::{FORMAT_VERSION, Manifest};
use crate::limits::{MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_ENTRIES};
use crate::{Error, Result};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_yaml::Value;
use std::cell::Cell;
use std::fmt;
use zeinfo_schema::shape::{Key, Shape};
use zeinfo_schema::{Version, ZeInfo};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Undoes what an editor or a checkout does unasked: a byte order mark, and CRLF.
pub(super) fn with_plain_line_ends(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines
        .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, &[]], |line| [line, b"\n"]))
        .collect::<Vec<_>>()
        .concat()
}

/// `; did you mean ...?` with the nearest of the known names, or nothing.
pub(super) fn suggestion<'k>(typed: &str, known: impl Iterator<Item = &'k str>) -> String {
    let typed = &typed[..typed.floor_char_boundary(100)].to_lowercase();
    let nearest = known
        .filter(|name| (1..200).contains(&name.len()))
        .min_by_key(|name| (strsim::osa_distance(typed, &name.to_lowercase()), *name));
    nearest.map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

/// The text, once it is known to be within the limits, and the number of aliases in it.
///
/// The parser holds a whole document in memory, and slows with the square of the nesting.
fn admit(bytes: &[u8]) -> Result<(&str, usize)> {
    if bytes.len() > MAX_YAML_BYTES {
        return Err(error!(Limit, "the text is past the limit of {MAX_YAML_BYTES} bytes"));
    }
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        error!(InvalidInput, "line {line}: the text is not UTF-8 (it may be UTF-16 or Latin-1); save it as UTF-8")
    })?;
    let (mut depth, mut entries, mut aliases) = (0usize, 0, 0);
    for (line, number) in text.split('\n').zip(1..) {
        if line
            .trim_start_matches([' ', '-'])
            .split([':', '"', '\'', '#'])
            .take(2)
            .any(|part| part.starts_with('\u{a0}'))
        {
            return Err(error!(InvalidInput, "line {number}: there is a no-break space where YAML needs a plain one"));
        }
        // Brackets open wherever they stand, but close only before any quote or comment could hide them.
        let (mut quote, mut previous) = (None, b' ');
        for byte in line.bytes() {
            entries +=
                usize::from(matches!(byte, b':' | b',' | b'[' | b'{' | b'?') || previous == b'-' && byte == b' ');
            match byte {
                b'[' | b'{' if quote.is_none() || depth > 0 => depth += 1,
                b']' | b'}' if quote.is_none() => depth = depth.saturating_sub(1),
                b'"' | b'\'' if quote == Some(byte) && (byte == b'\'' || previous != b'\\') => quote = None,
                b'"' | b'\'' | b'#' if quote.is_none() && !previous.is_ascii_alphanumeric() => quote = Some(byte),
                b'*' if b" [{,".contains(&previous) => aliases += 1,
                _ => {}
            }
            previous = byte;
            if depth > MAX_YAML_DEPTH {
                return Err(error!(Limit, "brackets are nested past the limit of {MAX_YAML_DEPTH}"));
            }
        }
        entries += usize::from(previous == b'-');
    }
    if entries > MAX_YAML_ENTRIES {
        return Err(error!(Limit, "the text is past the limit of {MAX_YAML_ENTRIES} keys and items"));
    }
    // Old nGEN pads its zeinfo with NULs.
    Ok((text.trim_end_matches('\0'), aliases))
}

/// Puts the line first, and names the usual causes.
fn explain(error: &serde_yaml::Error, text: &str) -> Error {
    let (message, line) = (error.to_string(), error.location().map_or(1, |location| location.line()));
    let message = message.split(" at line ").next().unwrap_or_default();
    let has_tab = text.lines().nth(line - 1).is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
    match message.split_once("unknown field `").and_then(|(path, rest)| Some((path, rest.split_once("`, expected ")?)))
    {
        Some((path, (key, known))) => error!(
            InvalidInput,
            "line {line}: {path}unknown key `{key}`{}",
            suggestion(key, known.split('`').skip(1).step_by(2))
        ),
        None if has_tab => error!(InvalidInput, "line {line}: YAML is indented with spaces, not tabs"),
        None if message.contains("limit") => error!(Limit, "line {line}: {message}"),
        None => error!(InvalidInput, "line {line}: {message}"),
    }
}

pub(super) fn read_manifest(bytes: &[u8]) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        format_version: Option<u32>,
    }
    let (text, aliases) = admit(bytes)?;
    // A manifest is three levels deep, and each level can multiply the next.
    if (aliases / 3).saturating_pow(3).saturating_add(aliases).saturating_mul(text.len()) > MAX_YAML_BYTES {
        return Err(error!(Limit, "its {aliases} aliases could expand past the limit of {MAX_YAML_BYTES} bytes"));
    }
    let manifest = serde_yaml::from_str::<Manifest>(text);
    let version = manifest
        .as_ref()
        .map_or_else(|_| serde_yaml::from_str::<Versioned>(text).ok()?.format_version, |it| it.format_version);
    match version {
        None | Some(FORMAT_VERSION) => manifest.map_err(|error| explain(&error, text)),
        Some(other) => Err(error!(
            InvalidInput,
            "format_version is {other}, but this release of zebin reads version {FORMAT_VERSION}"
        )),
    }
}

pub(super) fn write_manifest(manifest: &Manifest) -> Result<String> {
    let text = serde_yaml::to_string(manifest).map_err(|error| error!(InvalidInput, "{error}"))?;
    admit(text.as_bytes()).map_err(|error| error.at("the manifest could not be read back"))?;
    Ok(text)
}

/// Turns a zeinfo in any YAML, or in JSON, into the text that IGC would write.
///
/// A key or word that the schema lacks is an error with its line and the nearest known one.
pub fn zeinfo_from_yaml(yaml: &[u8]) -> Result<String> {
    Ok(ZeInfo::decode(to_driver_subset(yaml, &[])?.as_bytes())?.emit()?)
}

/// Rewrites any YAML in the driver's subset. `unknown` lists the keys and words to let through.
pub(super) fn to_driver_subset(yaml: &[u8], unknown: &[String]) -> Result<String> {
    let (text, _) = admit(yaml)?;
    let root = Node { shape: Shape::Map(ZeInfo::KEYS), depth: 0, unknown, budget: &Cell::new(MAX_YAML_BYTES) };
    let subset = root.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| explain(&error, text))?;
    if text.trim().is_empty() {
        return Err(error!(InvalidInput, "the text is empty; for a module without kernels, write `kernels: []`"));
    }
    let has_version = subset.contains("\nversion:");
    Ok(if has_version { subset + "\n" } else { format!("version: '{}'{subset}\n", Version::CURRENT) })
}

/// Reads one value of a known shape into what follows its key's colon. Empty means "leave the key out".
#[derive(Clone, Copy)]
struct Node<'n> {
    shape: Shape,
    depth: usize,
    unknown: &'n [String],
    budget: &'n Cell<usize>,
}

impl Node<'_> {
    fn child(self, shape: Shape) -> Self {
        Self { shape, depth: self.depth + 1, ..self }
    }

    fn line(self, start: &str, value: &str) -> String {
        format!("\n{:1$}{start}{value}", "", self.depth)
    }

    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes + 8);
        left.map(|left| self.budget.set(left))
            .ok_or_else(|| E::custom(format_args!("aliases expand past the limit of {MAX_YAML_BYTES} bytes")))
    }

    fn scalar(self, text: &str) -> Result<String, String> {
        let lowercase = text.to_ascii_lowercase();
        let quoted = || {
            ['\'', '"']
                .into_iter()
                .find(|&it| !text.contains([it, '\n']) && !text.ends_with('\\'))
                .map(|it| format!("{it}{text}{it}"))
        };
        let (value, expected) = match self.shape {
            Shape::Integer => (
                lowercase
                    .strip_prefix("0x")
                    .map_or_else(|| text.parse(), |hex| i32::from_str_radix(hex, 16))
                    .ok()
                    .map(|it| it.to_string()),
                "a 32-bit integer",
            ),
            Shape::Float => (text.parse::<f32>().ok().filter(|it| it.is_finite()).map(|it| it.to_string()), "a number"),
            Shape::Boolean => (
                ["true", "false", "yes", "no", "on", "off", "y", "n"].contains(&&*lowercase).then_some(lowercase),
                "true or false",
            ),
            Shape::Word(words) if words.contains(&&*lowercase) => (Some(lowercase), ""),
            Shape::Word(_) if self.unknown.iter().any(|word| word == text) => (Some(text.into()), ""),
            Shape::Word(words) => {
                return Err(format!("unknown value `{text}`{}", suggestion(text, words.iter().copied())));
            }
            _ => (quoted(), "text that the driver can read without escapes"),
        };
        value.map(|value| format!(" {value}")).ok_or_else(|| format!("expected {expected}, found {text:?}"))
    }

    /// The value of a key that the schema lacks.
    fn foreign(self, value: &Value) -> Result<String, String> {
        let inner = |value| self.child(Shape::Text).foreign(value);
        match value {
            Value::Sequence(items) => items.iter().map(|item| Ok(self.line("-", &inner(item)?))).collect(),
            Value::Mapping(entries) => entries
                .iter()
                .map(|(key, value)| Ok(self.line(&format!("{}:", key.as_str().unwrap_or_default()), &inner(value)?)))
                .collect(),
            Value::String(text)
                if text.starts_with(char::is_alphabetic)
                    && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') =>
            {
                Ok(format!(" {text}"))
            }
            Value::String(text) => Self { shape: Shape::Text, ..self }.scalar(text),
            Value::Number(number) => Ok(format!(" {number}")),
            Value::Bool(flag) => Ok(format!(" {flag}")),
            Value::Null | Value::Tagged(_) => Ok(String::new()),
        }
    }

    fn entries<'de, A: MapAccess<'de>>(self, keys: &'static [Key], mut map: A) -> Result<String, A::Error> {
        let (mut own, mut merged) = (Vec::<(String, String)>::new(), String::new());
        while let Some(name) = map.next_key_seed(KeyName { node: self, keys, seen: &own })? {
            let value = match keys.iter().find(|key| key.name == name) {
                Some(key) => map.next_value_seed(self.child(key.shape))?,
                None if name == "<<" => {
                    merged = map.next_value_seed(Self { shape: Shape::Map(keys), ..self })?;
                    continue;
                }
                None => self.child(Shape::Text).foreign(&map.next_value()?).map_err(de::Error::custom)?,
            };
            self.spend(name.len())?;
            own.push((name, value));
        }
        // A merged entry starts on a line of this depth, and gives way to the map's own.
        let mut is_overridden = false;
        let inherited = merged.split('\n').skip(1).filter(|line| {
            if let Some((key, _)) =
                line.get(self.depth..).filter(|line| !line.starts_with(' ')).and_then(|line| line.split_once(':'))
            {
                is_overridden = own.iter().any(|(name, _)| name == key);
            }
            !is_overridden
        });
        let own = own
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| self.line(&format!("{name}:"), value));
        Ok(inherited.map(|line| format!("\n{line}")).chain(own).collect())
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        self.spend(self.depth)?;
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.shape {
            Shape::Map(_) | Shape::MapOrList(_) => "a map",
            Shape::List(_) | Shape::Triple => "a list",
            _ => "a single value",
        })
    }

    fn visit_none<E: de::Error>(self) -> Result<String, E> {
        Ok(String::new())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        match self.shape {
            Shape::Map(_) => deserializer.deserialize_map(self),
            Shape::List(_) | Shape::Triple => deserializer.deserialize_seq(self),
            Shape::MapOrList(_) => deserializer.deserialize_any(self),
            // As written, so that `1.70` does not become 1.7, nor a kernel named `on` a boolean.
            _ => deserializer.deserialize_str(self),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<String, E> {
        self.spend(text.len())?;
        match self.shape {
            Shape::MapOrList(_) => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
            _ => self.scalar(text).map_err(E::custom),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<String, A::Error> {
        let item = match self.shape {
            Shape::List(item) => *item,
            Shape::MapOrList(keys) => Shape::Map(keys),
            _ => Shape::Integer,
        };
        let lines = std::iter::from_fn(|| items.next_element_seed(self.child(item)).transpose())
            .map(|value| Ok(self.line("-", &value?)));
        match (lines.collect::<Result<Vec<_>, A::Error>>()?, self.shape) {
            (lines, Shape::Triple) if !matches!(lines.len(), 0 | 3) => {
                Err(de::Error::invalid_length(lines.len(), &"three integers"))
            }
            (lines, _) => Ok(lines.concat()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<String, A::Error> {
        match self.shape {
            Shape::Map(keys) | Shape::MapOrList(keys) => self.entries(keys, map),
            _ => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

/// Judges a key while the parser is on it, so that an error has the key's line.
struct KeyName<'k> {
    node: Node<'k>,
    keys: &'static [Key],
    seen: &'k [(String, String)],
}

impl<'de> DeserializeSeed<'de> for KeyName<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyName<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<String, E> {
        let known = || self.keys.iter().map(|key| key.name);
        // The driver takes any hint among the user attributes.
        let is_new_hint = name.contains("_hint")
            && known().any(|it| it == "vec_type_hint")
            && known().all(|it| strsim::osa_distance(it, name) > 2);
        if self.seen.iter().any(|(seen, _)| seen == name) || self.seen.len() > 256 {
            Err(E::custom(format_args!("the key `{name}` is repeated")))
        } else if name == "<<"
            || known().any(|it| it == name)
            || self.node.unknown.iter().any(|it| it == name)
            || is_new_hint
        {
            Ok(name.into())
        } else {
            Err(E::custom(format_args!("unknown key `{name}`{}", suggestion(name, known()))))
        }
    }
}
