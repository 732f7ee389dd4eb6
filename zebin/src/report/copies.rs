//! Tells identical copies of a kernel or function.

use crate::Body;
use std::hash::Hash;
use xxhash_rust::xxh3::Xxh3Default;

/// Returns a number that two bodies share if their names, code and relocations are the same.
pub(super) fn identity(body: Body<'_>) -> u128 {
    let mut hasher = Xxh3Default::new();
    body.name().hash(&mut hasher);
    body.family()
        .map(|family| family.platform)
        .hash(&mut hasher);
    body.whole_code().hash(&mut hasher);
    for relocation in body.relocations() {
        relocation.hash(&mut hasher);
    }
    hasher.digest128()
}

/// Returns a number that copies share if they are also for the same device, and need the same.
pub(super) fn copy_key(body: Body<'_>, identity: u128, device: &str) -> u128 {
    let mut hasher = Xxh3Default::new();
    identity.hash(&mut hasher);
    device.hash(&mut hasher);
    body.is_function().hash(&mut hasher);
    body.requirements().hash(&mut hasher);
    hasher.digest128()
}
