//! A signature as data.

use serde::Serialize;
use std::fmt;
use zeinfo_schema::{AddressMode, ArgType};

/// The arguments of a kernel or function. It prints as their list, without brackets.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Signature {
    /// Where the types come from, or `None` if nothing has them.
    pub source: Option<SignatureSource>,
    /// The arguments in order.
    pub arguments: Vec<ArgumentReport>,
    /// The layout of a kernel's payload.
    pub payload: Vec<FieldReport>,
}

/// The part of a module that a signature was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SignatureSource {
    /// The declarations in `kernels_misc_info`.
    ZeInfo,
    /// The layout of the payload, which only tells pointers from values.
    Payload,
    /// The embedded SPIR-V.
    SpirV,
    /// The function's mangled name.
    Name,
}

/// One argument. It prints as in `global const float* in`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ArgumentReport {
    /// Its name, which is empty if it is not known.
    pub name: String,
    /// Its type with any qualifiers, such as `const float*`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// What a pointer points to: `global`, `constant`, `local`, `private` or `generic`.
    pub address_space: Option<String>,
}

/// One field of the payload that all threads share.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FieldReport {
    /// Where it starts.
    pub offset: i32,
    /// Its size in bytes.
    pub size: i32,
    /// What it holds.
    pub arg_type: ArgType,
    /// The index of the argument that it belongs to.
    pub arg_index: Option<i32>,
    /// How a pointer is addressed.
    pub addrmode: Option<AddressMode>,
}

impl Signature {
    pub(super) fn new(source: SignatureSource, arguments: Vec<ArgumentReport>) -> Self {
        Self {
            source: Some(source),
            arguments,
            payload: Vec::new(),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, argument) in self.arguments.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(f, "{separator}{argument}")?;
        }
        Ok(())
    }
}

impl fmt::Display for ArgumentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.address_space.as_deref().unwrap_or_default(),
            &self.type_name,
            &self.name,
        ];
        let mut separator = "";
        for word in words.into_iter().filter(|word| !word.is_empty()) {
            write!(f, "{separator}{word}")?;
            separator = " ";
        }
        Ok(())
    }
}
