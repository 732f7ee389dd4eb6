//! What a manifest remembers of a code section, so that `pack` can tell what an edit did to it.

use crate::format::{ANY_PLATFORM, SymbolType, code_length};
use crate::{Error, Module, Result};
use std::fmt::{self, Display};
use std::str::FromStr;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// It is written as four hexadecimal numbers with dashes between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fingerprint {
    /// The length of the code without its padding.
    pub length: u64,
    pub code: u64,
    /// The digest of the offsets of its relocations and functions.
    anchors: u32,
    /// The digest of the instructions at those offsets.
    anchored: u32,
}

/// Returns the fingerprint of each section that holds a kernel's code.
pub(super) fn fingerprints(module: &Module<'_>) -> Vec<Option<Fingerprint>> {
    let mut anchors = vec![Vec::new(); module.sections().len()];
    for relocation in module.relocations() {
        if let Some(anchors) = anchors.get_mut(relocation.section) {
            anchors.push(relocation.offset);
        }
    }
    for symbol in module.symbols() {
        let is_inner_function = symbol.kind == SymbolType::FUNC && symbol.value != 0;
        if let Some(anchors) = anchors.get_mut(usize::from(symbol.section)) {
            anchors.extend(is_inner_function.then_some(symbol.value));
        }
    }
    let sections = module.sections().iter().zip(anchors);
    sections
        .map(|(section, anchors)| {
            section
                .kernel()
                .map(|_| Fingerprint::new(&section.data, anchors))
        })
        .collect()
}

impl Fingerprint {
    fn new(section: &[u8], mut anchors: Vec<u64>) -> Self {
        let code = &section[..code_length(section)];
        anchors.sort_unstable();
        let mut offsets = Xxh3Default::new();
        let mut contents = Xxh3Default::new();
        let mut slots = xe_isa::slots(ANY_PLATFORM, code).peekable();
        for anchor in anchors {
            offsets.update(&anchor.to_le_bytes());
            while slots.next_if(|slot| slot.end() as u64 <= anchor).is_some() {}
            contents.update(slots.peek().map_or(&[], |slot| slot.bytes));
        }
        Self {
            length: code.len() as u64,
            code: xxh3_64(code),
            anchors: offsets.digest() as u32,
            anchored: contents.digest() as u32,
        }
    }

    /// Tells whether instructions have moved while the relocations and functions stayed behind.
    pub fn has_left_behind(&self, before: &Self) -> bool {
        self.length != before.length
            && self.anchors == before.anchors
            && self.anchored != before.anchored
    }
}

impl Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            length,
            code,
            anchors,
            anchored,
        } = self;
        write!(formatter, "{length:x}-{code:x}-{anchors:x}-{anchored:x}")
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split('-')
            .map(|part| u64::from_str_radix(part, 16).ok());
        match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[length, code, anchors, anchored]) => Ok(Self {
                length,
                code,
                anchors: anchors as u32,
                anchored: anchored as u32,
            }),
            _ => Err(error!(
                InvalidInput,
                "`unpacked` is not as `zebin unpack` wrote it"
            )),
        }
    }
}
