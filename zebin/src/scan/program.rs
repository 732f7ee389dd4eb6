//! What a search finds.

use super::Location;
use crate::{Error, Module, Result};
use bytes::Bytes;
use std::fmt;

/// Bytes that are cheap to clone. They deref to `[u8]`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct SharedBytes(pub(super) Bytes);

/// What a runtime hands to the driver in one call: a fat archive, or a single zebin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// Where it starts.
    pub location: Location,
    /// Its bytes, unpacked. There are none if it could not be read at all.
    pub bytes: SharedBytes,
    /// Its zebins, sound or not.
    pub modules: Vec<Stored>,
    /// Why some or all of it could not be read.
    pub damage: Option<Error>,
}

/// One zebin exactly as it is stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stored {
    /// Where it is.
    pub location: Location,
    /// Its bytes.
    pub bytes: SharedBytes,
}

impl Stored {
    /// Reads its headers and symbols.
    pub fn parse(&self) -> Result<Module<'_>> {
        Module::parse(&self.bytes)
    }

    pub(crate) fn digest(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(&self.bytes)
    }
}

impl Program {
    pub(super) fn unread(location: Location, damage: Error) -> Self {
        Self {
            location,
            bytes: SharedBytes::default(),
            modules: Vec::new(),
            damage: Some(damage),
        }
    }

    pub(super) fn of_module(stored: Stored) -> Self {
        Self {
            location: stored.location.clone(),
            bytes: stored.bytes.clone(),
            modules: vec![stored],
            damage: None,
        }
    }
}

impl SharedBytes {
    /// Shares a slice that was borrowed from these bytes.
    #[cfg(feature = "inspect")]
    pub(crate) fn share(&self, part: &[u8]) -> Self {
        Self(self.0.slice_ref(part))
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl std::ops::Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for SharedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} bytes]", self.len())
    }
}
