//! Reads a zeinfo in any YAML, guided by the schema.

use super::expansion::Expansion;
use super::tree::{KeyValue, Tree};
use super::{scalars, text};
use crate::{Result, suggest};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;
use zeinfo_schema::shape::{Key, Shape};
use zeinfo_schema::{Version, ZeInfo};

/// YAML's key for taking over the entries of another map.
const MERGE_KEY: &str = "<<";
const MOST_KEYS: usize = 256;

/// Turns a zeinfo in any YAML, or in JSON, into the text that IGC would write.
///
/// A key or word that the schema lacks is an error, with its line and the nearest known one.
pub fn zeinfo_from_yaml(yaml: &[u8]) -> Result<String> {
    let subset = to_driver_subset(yaml, &[])?;
    Ok(ZeInfo::decode(subset.as_bytes())?.emit()?)
}

/// Rewrites any YAML in the driver's subset. `unknown` lists the keys and words to let through.
pub(in crate::folder) fn to_driver_subset(yaml: &[u8], unknown: &[String]) -> Result<String> {
    let yaml = text::admit(yaml)?;
    if yaml.trim().is_empty() {
        return Err(error!(
            InvalidInput,
            "the text is empty; for a module without kernels, write `kernels: []`"
        ));
    }
    let expansion = Expansion::default();
    let root = ValueReader {
        shape: Shape::Map(ZeInfo::KEYS),
        unknown,
        expansion: &expansion,
    };
    let tree = root
        .deserialize(serde_yaml::Deserializer::from_str(yaml))
        .map_err(|error| expansion.explain(error, yaml))?;
    let mut subset = String::new();
    tree.write(0, &mut subset);
    subset.push('\n');
    if !subset.contains("\nversion:") {
        subset.insert_str(0, &format!("version: '{}'", Version::CURRENT));
    }
    Ok(subset)
}

/// Reads one value of a known shape.
#[derive(Clone, Copy)]
struct ValueReader<'r> {
    shape: Shape,
    unknown: &'r [String],
    expansion: &'r Expansion,
}

impl ValueReader<'_> {
    fn of(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    fn read_map<'de, A: MapAccess<'de>>(
        self,
        keys: &'static [Key],
        mut map: A,
    ) -> Result<Tree, A::Error> {
        let mut own = Vec::new();
        let mut merged = Vec::new();
        while let Some(key) = map.next_key_seed(KeyReader {
            keys,
            unknown: self.unknown,
            earlier: &own,
        })? {
            self.expansion.add(key.len())?;
            if key == MERGE_KEY {
                if let Tree::Map(entries) = map.next_value_seed(self.of(Shape::Map(keys)))? {
                    merged = entries;
                }
                continue;
            }
            let value = match keys.iter().find(|known| known.name == key) {
                Some(known) => map.next_value_seed(self.of(known.shape))?,
                None => Tree::of_foreign(&map.next_value()?).map_err(de::Error::custom)?,
            };
            own.push(KeyValue { key, value });
        }
        merged.retain(|inherited| own.iter().all(|entry| entry.key != inherited.key));
        merged.append(&mut own);
        Ok(Tree::Map(merged))
    }
}

impl<'de> DeserializeSeed<'de> for ValueReader<'_> {
    type Value = Tree;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Tree, D::Error> {
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for ValueReader<'_> {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(scalars::description(self.shape))
    }

    fn visit_none<E: de::Error>(self) -> Result<Tree, E> {
        Ok(Tree::EMPTY)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Tree, D::Error> {
        match self.shape {
            Shape::Map(_) => deserializer.deserialize_map(self),
            Shape::List(_) | Shape::Triple => deserializer.deserialize_seq(self),
            Shape::MapOrList(_) => deserializer.deserialize_any(self),
            // A scalar is taken as it is written, so that `1.70` does not become 1.7, nor a kernel
            // named `on` a boolean.
            _ => deserializer.deserialize_str(self),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Tree, E> {
        if matches!(self.shape, Shape::MapOrList(_)) {
            return Err(E::invalid_type(de::Unexpected::Str(text), &self));
        }
        self.expansion.add(text.len())?;
        scalars::spell(text, self.shape, self.unknown)
            .map(Tree::Scalar)
            .map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Tree, A::Error> {
        let item_shape = match self.shape {
            Shape::List(item) => *item,
            Shape::MapOrList(keys) => Shape::Map(keys),
            _ => Shape::Integer,
        };
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element_seed(self.of(item_shape))? {
            self.expansion.add(0)?;
            items.push(item);
        }
        if matches!(self.shape, Shape::Triple) && !matches!(items.len(), 0 | 3) {
            return Err(de::Error::invalid_length(items.len(), &"three integers"));
        }
        Ok(Tree::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Tree, A::Error> {
        match self.shape {
            Shape::Map(keys) | Shape::MapOrList(keys) => self.read_map(keys, map),
            _ => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

/// Judges a key while the parser is on it, so that an error has the key's line.
struct KeyReader<'k> {
    keys: &'static [Key],
    unknown: &'k [String],
    earlier: &'k [KeyValue],
}

impl KeyReader<'_> {
    fn known(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|key| key.name)
    }

    /// The driver takes any hint among the user attributes, but one that is nearly a known key is a
    /// misspelling.
    fn is_new_hint(&self, name: &str) -> bool {
        let is_in_user_attributes = self.known().any(|key| key == "vec_type_hint");
        is_in_user_attributes
            && name.contains("_hint")
            && self.known().all(|key| strsim::osa_distance(key, name) > 2)
    }
}

impl<'de> DeserializeSeed<'de> for KeyReader<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyReader<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<String, E> {
        if self.earlier.len() == MOST_KEYS {
            return Err(E::custom(format_args!(
                "the map is past the limit of {MOST_KEYS} keys"
            )));
        }
        if self.earlier.iter().any(|entry| entry.key == name) {
            return Err(E::custom(format_args!("the key `{name}` is repeated")));
        }
        let is_known = name == MERGE_KEY || self.known().any(|key| key == name);
        if is_known || self.unknown.iter().any(|key| key == name) || self.is_new_hint(name) {
            return Ok(name.into());
        }
        Err(E::custom(format_args!(
            "unknown key `{name}`{}",
            suggest::did_you_mean(name, self.known())
        )))
    }
}
