//! Reads and writes a manifest's text.

use super::expansion::Expansion;
use super::text;
use crate::folder::manifest::{FORMAT_VERSION, Manifest, Shaped};
use crate::{Result, suggest};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;
use zeinfo_schema::shape::{Key, Shape};

#[derive(Deserialize)]
struct Versioned {
    format_version: Option<u32>,
}

pub(in crate::folder) fn read_manifest(bytes: &[u8]) -> Result<Manifest> {
    let yaml = text::admit(bytes)?;
    // The survey reads the text a second time, so it is done only for a text that may have aliases
    // or has a fault.
    if yaml.contains('*') {
        survey(yaml)?;
    }
    match serde_yaml::from_str::<Manifest>(yaml) {
        Ok(manifest) => {
            check_version(manifest.format_version)?;
            Ok(manifest)
        }
        Err(error) => {
            survey(yaml)?;
            Err(text::explain(error, yaml))
        }
    }
}

pub(in crate::folder) fn write_manifest(manifest: &Manifest) -> Result<String> {
    let yaml = serde_yaml::to_string(manifest).map_err(|error| error!(InvalidInput, "{error}"))?;
    text::admit(yaml.as_bytes())
        .map_err(|error| error.at("the manifest could not be read back"))?;
    Ok(yaml)
}

fn check_version(version: Option<u32>) -> Result<()> {
    match version {
        None | Some(1..=FORMAT_VERSION) => Ok(()),
        Some(other) => Err(error!(
            InvalidInput,
            "format_version is {other}, but this release of zebin reads versions 1 to \
             {FORMAT_VERSION}"
        )),
    }
}

/// Refuses a later format, aliases that expand too far, and unknown keys.
fn survey(yaml: &str) -> Result<()> {
    if let Ok(versioned) = serde_yaml::from_str::<Versioned>(yaml) {
        check_version(versioned.format_version)?;
    }
    let expansion = Expansion::default();
    let root = Survey {
        shape: Manifest::SHAPE,
        expansion: &expansion,
    };
    root.deserialize(serde_yaml::Deserializer::from_str(yaml))
        .map_err(|error| expansion.explain(error, yaml))
}

/// Walks one value of a known shape, and keeps nothing of it.
#[derive(Clone, Copy)]
struct Survey<'s> {
    shape: Shape,
    expansion: &'s Expansion,
}

impl<'de> DeserializeSeed<'de> for Survey<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.expansion.add(0)?;
        deserializer.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Survey<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(super::scalars::description(self.shape))
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.shape {
            Shape::Map(_) => deserializer.deserialize_map(self),
            Shape::List(_) => deserializer.deserialize_seq(self),
            _ => deserializer.deserialize_str(self),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.expansion.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Shape::List(&shape) = self.shape else {
            return IgnoredAny.visit_seq(items).map(drop);
        };
        while items.next_element_seed(Self { shape, ..self })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Shape::Map(keys) = self.shape else {
            return IgnoredAny.visit_map(map).map(drop);
        };
        while let Some(shape) = map.next_key_seed(KnownKey(keys))? {
            map.next_value_seed(Self { shape, ..self })?;
        }
        Ok(())
    }
}

/// Judges a key while the parser is on it, so that an error has the key's line.
struct KnownKey(&'static [Key]);

impl<'de> DeserializeSeed<'de> for KnownKey {
    type Value = Shape;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Shape, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KnownKey {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Shape, E> {
        if let Some(key) = self.0.iter().find(|key| key.name == name) {
            return Ok(key.shape);
        }
        let suggestion = suggest::did_you_mean(name, self.0.iter().map(|key| key.name));
        Err(E::custom(format_args!("unknown key `{name}`{suggestion}")))
    }
}
