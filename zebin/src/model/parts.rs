//! Joins each kernel of the zeinfo to its section, its symbol and its signature.

use super::needs::Needs;
use crate::Module;
use crate::format::{SymbolType, code_length};
use alloc::vec::Vec;
use hashbrown::HashMap;
use zeinfo_schema::ZeInfo;

/// What the rest of the module knows about one entry of `kernels`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KernelParts {
    /// The index of its code section.
    pub section: Option<usize>,
    /// The index of the first entry with the same name.
    pub first: usize,
    pub(super) code_length: usize,
    /// Its index in `kernels_misc_info`.
    pub(super) signature: Option<usize>,
    pub needs: Needs,
}

#[derive(Clone)]
pub(super) struct KernelIndex<'m> {
    /// There is one for each entry of `kernels`.
    pub parts: Vec<KernelParts>,
    by_section: Vec<Option<u32>>,
    by_name: HashMap<&'m str, u32>,
}

impl<'m> KernelIndex<'m> {
    pub fn new(module: &Module<'_>, zeinfo: &ZeInfo<'m>) -> Self {
        let mut index = Self {
            parts: Vec::with_capacity(zeinfo.kernels.len()),
            by_section: Vec::with_capacity(module.sections().len()),
            by_name: HashMap::with_capacity(zeinfo.kernels.len()),
        };
        for (position, kernel) in zeinfo.kernels.iter().enumerate() {
            let first = *index.by_name.entry(kernel.name).or_insert(position as u32);
            index.parts.push(KernelParts {
                first: first as usize,
                ..KernelParts::default()
            });
        }
        index.find_sections(module, zeinfo);
        for (position, info) in zeinfo.kernels_misc_info.iter().enumerate() {
            if let Some(kernel) = index.find(zeinfo, info.name, position) {
                index.parts[kernel].signature = Some(position);
            }
        }
        index.read_symbol_sizes(module, zeinfo);
        index.complete(module);
        index
    }

    pub fn of_name(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).map(|&kernel| kernel as usize)
    }

    pub fn of_section(&self, section: usize) -> Option<usize> {
        self.by_section.get(section)?.map(|kernel| kernel as usize)
    }

    /// Compilers keep all lists in one order, so trying the expected place first spares hashing
    /// each long name.
    fn find(&self, zeinfo: &ZeInfo<'_>, name: &str, expected: usize) -> Option<usize> {
        let expected = if zeinfo.kernels.len() == 1 {
            0
        } else {
            expected
        };
        match zeinfo.kernels.get(expected) {
            Some(kernel) if kernel.name == name => Some(self.parts[expected].first),
            _ if zeinfo.kernels.len() == 1 => None,
            _ => self.of_name(name),
        }
    }

    fn find_sections(&mut self, module: &Module<'_>, zeinfo: &ZeInfo<'_>) {
        for (position, section) in module.sections().iter().enumerate() {
            let kernel = section
                .kernel()
                .and_then(|name| self.find(zeinfo, name, position.wrapping_sub(1)));
            self.by_section.push(kernel.map(|kernel| kernel as u32));
            if let Some(kernel) = kernel {
                self.parts[kernel].section.get_or_insert(position);
            }
        }
    }

    fn read_symbol_sizes(&mut self, module: &Module<'_>, zeinfo: &ZeInfo<'_>) {
        for symbol in module.symbols() {
            let section = usize::from(symbol.section);
            let starts_code = symbol.kind == SymbolType::FUNC && symbol.value == 0;
            let Some(kernel) = self.of_section(section).filter(|_| starts_code) else {
                continue;
            };
            let fits = symbol.size <= module.sections()[section].data.len() as u64;
            if fits
                && self.parts[kernel].section == Some(section)
                && symbol.name == zeinfo.kernels[kernel].name
            {
                self.parts[kernel].code_length = symbol.size as usize;
            }
        }
    }

    fn complete(&mut self, module: &Module<'_>) {
        for kernel in 0..self.parts.len() {
            let parts = self.parts[kernel];
            if parts.first != kernel {
                self.parts[kernel] = self.parts[parts.first];
            } else if let Some(section) = parts.section.filter(|_| parts.code_length == 0) {
                // `ocloc asm` and old nGEN record no size.
                self.parts[kernel].code_length = code_length(&module.sections()[section].data);
            }
        }
    }
}
