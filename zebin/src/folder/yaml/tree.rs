//! A zeinfo between two spellings: read from any YAML, and not yet written in the driver's subset.

use super::scalars;
use serde_yaml::Value;

pub(super) enum Tree {
    /// The value is already spelt for the driver.
    Scalar(String),
    List(Vec<Tree>),
    Map(Vec<KeyValue>),
}

pub(super) struct KeyValue {
    pub key: String,
    pub value: Tree,
}

impl Tree {
    pub const EMPTY: Self = Self::Map(Vec::new());

    /// Takes the value of a key that the schema lacks.
    pub fn of_foreign(value: &Value) -> Result<Self, String> {
        Ok(match value {
            Value::Sequence(items) => Self::List(
                items
                    .iter()
                    .map(Self::of_foreign)
                    .collect::<Result<_, _>>()?,
            ),
            Value::Mapping(mapping) => {
                let mut entries = Vec::new();
                for (key, value) in mapping {
                    entries.push(KeyValue {
                        key: key.as_str().unwrap_or_default().into(),
                        value: Self::of_foreign(value)?,
                    });
                }
                Self::Map(entries)
            }
            Value::String(text) => Self::Scalar(scalars::spell_foreign(text)?),
            Value::Number(number) => Self::Scalar(number.to_string()),
            Value::Bool(flag) => Self::Scalar(flag.to_string()),
            Value::Null | Value::Tagged(_) => Self::EMPTY,
        })
    }

    /// The driver misreads a key that has nothing under it, so such a key is left out.
    fn is_empty(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.iter().all(|entry| entry.value.is_empty()),
        }
    }

    /// Appends what follows the colon of its key, or the dash of its item.
    pub fn write(&self, depth: usize, text: &mut String) {
        let start_line = |text: &mut String| {
            text.push('\n');
            text.extend(std::iter::repeat_n(' ', depth));
        };
        match self {
            Self::Scalar(value) => text.extend([" ", value]),
            Self::List(items) => {
                for item in items {
                    start_line(text);
                    text.push('-');
                    item.write(depth + 1, text);
                }
            }
            Self::Map(entries) => {
                for KeyValue { key, value } in
                    entries.iter().filter(|entry| !entry.value.is_empty())
                {
                    start_line(text);
                    text.extend([key, ":"]);
                    value.write(depth + 1, text);
                }
            }
        }
    }
}
