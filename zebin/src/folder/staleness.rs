//! Tells whether a module's intermediate code still describes it after an edit.
//!
//! A driver that compiles the old intermediate code would silently run the old program.

use super::manifest::{Original, digest_text};
use crate::Module;
use crate::format::{HOLDER, Role, SymbolType};
use std::collections::BTreeSet;
use xxhash_rust::xxh3::Xxh3Default;
use zeinfo_schema::Index;

const PROGRAM_ROLES: [Role; 6] = [
    Role::Code,
    Role::Constants,
    Role::ZeroConstants,
    Role::Variables,
    Role::ZeroVariables,
    Role::Strings,
];

/// What is known about an edit to the program: its kernels, code, data and symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ProgramEdit {
    Unchanged,
    Changed,
    /// The folder is in format 1, which recorded nothing about the code.
    Unknown,
}

impl ProgramEdit {
    pub fn of(module: &Module<'_>, original: &Original, is_zeinfo_edited: bool) -> Self {
        if original.program_digest.is_empty() {
            return if is_zeinfo_edited && has_other_kernels_than_spirv(module) {
                Self::Changed
            } else {
                Self::Unknown
            };
        }
        if program_digest(module) == original.program_digest {
            Self::Unchanged
        } else {
            Self::Changed
        }
    }
}

/// Tells whether the module has intermediate code, and it is still the original's.
pub(super) fn has_original_ir(module: &Module<'_>, original: &Original) -> bool {
    module.has_ir() && (original.ir_digest.is_empty() || original.ir_digest == ir_digest(module))
}

fn has_other_kernels_than_spirv(module: &Module<'_>) -> bool {
    let Some(Ok(spirv)) = module.spirv() else {
        return false;
    };
    let entry_points: BTreeSet<_> = spirv
        .entry_points()
        .iter()
        .map(|entry| entry.name)
        .collect();
    let kernels: BTreeSet<_> = module
        .sections()
        .iter()
        .filter_map(|section| section.kernel())
        .filter(|&name| name != HOLDER)
        .collect();
    entry_points != kernels
}

/// Manifests keep these digests, so the bytes that go into them are a part of the format.
#[derive(Default)]
struct Digest(Xxh3Default);

impl Digest {
    fn number(&mut self, number: u64) {
        self.0.update(&number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.update(bytes);
    }

    fn finish(self) -> String {
        digest_text(self.0.digest128())
    }
}

/// It is empty if the module has no intermediate code.
pub(super) fn ir_digest(module: &Module<'_>) -> String {
    if !module.has_ir() {
        return String::new();
    }
    let mut digest = Digest::default();
    for section in module
        .sections()
        .iter()
        .filter(|section| matches!(section.role, Role::SpirV | Role::Pisa))
    {
        digest.bytes(&section.data);
    }
    digest.finish()
}

pub(super) fn program_digest(module: &Module<'_>) -> String {
    let name_in_program = |index: usize| {
        let section = module
            .sections()
            .get(index)
            .filter(|section| PROGRAM_ROLES.contains(&section.role))?;
        Some(section.name.as_bytes())
    };
    let mut digest = Digest::default();
    for section in module
        .sections()
        .iter()
        .filter(|section| PROGRAM_ROLES.contains(&section.role))
    {
        digest.bytes(section.name.as_bytes());
        digest.bytes(&section.data);
        digest.number(section.zero_fill);
    }
    // Symbols and sections are hashed by their names once, and then by those hashes, since names
    // are long.
    let symbol_names: Vec<_> = module
        .symbols()
        .iter()
        .map(|symbol| xxhash_rust::xxh3::xxh3_64(symbol.name.as_bytes()))
        .collect();
    let section_names: Vec<_> = (0..module.sections().len())
        .map(|index| name_in_program(index).map(xxhash_rust::xxh3::xxh3_64))
        .collect();
    let section_name = |index: usize| section_names.get(index).copied().flatten();
    for (symbol, &name) in module.symbols().iter().zip(&symbol_names) {
        let is_named_part = matches!(symbol.kind, SymbolType::FUNC | SymbolType::OBJECT);
        if let Some(section) = section_name(symbol.section.into()).filter(|_| is_named_part) {
            for number in [name, section, symbol.value, symbol.binding.0.into()] {
                digest.number(number);
            }
        }
    }
    for relocation in module.relocations() {
        if let Some(section) = section_name(relocation.section) {
            let symbol = symbol_names
                .get(relocation.symbol as usize)
                .copied()
                .unwrap_or_default();
            for number in [
                section,
                relocation.offset,
                relocation.kind.0.into(),
                symbol,
                relocation.addend as u64,
            ] {
                digest.number(number);
            }
        }
    }
    let host_access = Index::new(module.zeinfo_text())
        .decode_key("global_host_access_table")
        .unwrap_or_default();
    for entry in &host_access.global_host_access_table {
        digest.bytes(entry.host_name.as_bytes());
        digest.bytes(entry.device_name.as_bytes());
    }
    digest.finish()
}
