//! A module together with its decoded zeinfo.

use super::body::SortedRelocations;
use super::parts::{KernelIndex, KernelParts};
use super::{Body, Function, Kernel, call_graph};
use crate::format::HOLDER;
use crate::limits::MAX_SECTION_OVERLAP;
use crate::{Error, Family, Module, Result, Symbol};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use once_cell::race::OnceBox;
use zeinfo_schema::{self as zeinfo, Index, Version, ZeInfo};

/// A module with its zeinfo decoded and its call graph followed. [`Module::decode`] returns it.
#[derive(Clone)]
pub struct Decoded<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) zeinfo: ZeInfo<'m>,
    pub(crate) family: Option<&'static Family>,
    platform: Option<xe_isa::Platform>,
    pub(crate) iab_version: u32,
    pub(super) index: KernelIndex<'m>,
    /// For each of `zeinfo.functions`, the index of its symbol.
    function_symbols: Vec<Option<usize>>,
    pub(super) relocations: SortedRelocations,
    /// The indices of the symbols, sorted by section when they are first asked for.
    symbols_by_section: OnceBox<Vec<usize>>,
}

impl Module<'_> {
    /// Decodes all of the zeinfo.
    pub fn decode(&self) -> Result<Decoded<'_>> {
        let text = self.zeinfo_text();
        // A fault in the part that the driver reads only on demand costs only that part.
        let zeinfo = ZeInfo::decode(text)
            .or_else(|_| ZeInfo::decode(zeinfo::quirks::split_as_driver(text).at_load))?;
        let decoded = Decoded::new(self, zeinfo);
        decoded.refuse_overlap()?;
        Ok(decoded)
    }

    /// Decodes one kernel and the functions, but no signature. The result cannot be linked.
    pub fn decode_kernel(&self, name: &str) -> Result<Decoded<'_>> {
        let index = Index::new(self.zeinfo_text());
        let kernel = index
            .kernel(name)?
            .filter(|_| name != HOLDER)
            .ok_or_else(|| no_kernel(name))?;
        let zeinfo = ZeInfo {
            version: index.decode_key("version")?.version,
            kernels: [kernel].into(),
            functions: index.decode_key("functions")?.functions,
            ..ZeInfo::default()
        };
        Ok(Decoded::new(self, zeinfo))
    }
}

fn no_kernel(name: &str) -> Error {
    error!(NotFound, "the module has no kernel named {name:?}")
}

impl<'m> Decoded<'m> {
    pub(crate) fn new(module: &'m Module<'m>, zeinfo: ZeInfo<'m>) -> Self {
        let mut index = KernelIndex::new(module, &zeinfo);
        let function_symbols = call_graph::follow(module, &zeinfo, &mut index);
        let notes = module.notes().unwrap_or_default();
        let target = module.target();
        Self {
            module,
            zeinfo,
            family: target.family(),
            platform: target.platform(),
            iab_version: notes.iab_version.unwrap_or(0),
            index,
            function_symbols,
            relocations: SortedRelocations::default(),
            symbols_by_section: OnceBox::new(),
        }
    }

    /// Names that repeat and functions that overlap would multiply the work of whoever walks them.
    fn refuse_overlap(&self) -> Result<()> {
        let code: usize = self.bodies().map(|body| body.code().len()).sum();
        let signatures: usize = self
            .kernels()
            .filter_map(|kernel| kernel.signature())
            .map(size_of_val)
            .sum();
        let stored: usize = self
            .module
            .sections()
            .iter()
            .map(|section| section.data.len())
            .sum();
        // A decoded signature takes up to eight times the room of its text.
        if (code + signatures / 8) as u64 > MAX_SECTION_OVERLAP * stored as u64 {
            return Err(error!(
                Limit,
                "its kernels and functions overlap past the limit of {MAX_SECTION_OVERLAP} times \
                 its size"
            ));
        }
        Ok(())
    }

    /// Returns the module.
    pub fn module(&self) -> &'m Module<'m> {
        self.module
    }

    /// Returns the metadata as it is stored, with the entry of the [holder](crate::format::HOLDER).
    pub fn zeinfo(&self) -> &ZeInfo<'m> {
        &self.zeinfo
    }

    /// Returns the instruction set of the code. It fails if the notes name no known device.
    pub fn platform(&self) -> Result<xe_isa::Platform> {
        let unknown = || {
            error!(
                InvalidInput,
                "no note names a known device, so the instruction set is unknown"
            )
        };
        self.platform.ok_or_else(unknown)
    }

    /// Returns every entry of the zeinfo that has code, the holder of the functions included.
    pub(crate) fn all_bodies(&self) -> impl Iterator<Item = Body<'_>> {
        let functions = self.functions().map(Body::Function);
        self.entries().map(Body::Kernel).chain(functions)
    }

    pub(super) fn symbols_in(&self, section: usize) -> impl Iterator<Item = &Symbol<'m>> {
        let symbols = self.module.symbols();
        let sorted = self.symbols_by_section.get_or_init(|| {
            let mut sorted: Vec<_> = (0..symbols.len()).collect();
            sorted.sort_by_key(|&index| symbols[index].section);
            Box::new(sorted)
        });
        let section_of = |index: usize| usize::from(symbols[index].section);
        let first = sorted.partition_point(|&index| section_of(index) < section);
        let end = sorted.partition_point(|&index| section_of(index) <= section);
        sorted[first..end].iter().map(|&index| &symbols[index])
    }

    pub(crate) fn version(&self) -> Version {
        self.zeinfo.version.unwrap_or(Version::CURRENT)
    }

    pub(super) fn parts(&self, kernel: usize) -> &KernelParts {
        &self.index.parts[kernel]
    }

    /// Returns every entry of `kernels`, that of the holder too.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Kernel<'_>> {
        (0..self.zeinfo.kernels.len()).map(|index| Kernel {
            decoded: self,
            index,
        })
    }

    /// Returns the entry of `kernels` whose code this section is.
    pub(crate) fn entry_of_section(&self, section: usize) -> Option<Kernel<'_>> {
        self.index.of_section(section).map(|index| Kernel {
            decoded: self,
            index,
        })
    }

    /// Returns the kernels in the order of the zeinfo. The holder of the functions is not among
    /// them.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        self.entries().filter(|kernel| kernel.name() != HOLDER)
    }

    /// Returns the kernel with this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>> {
        let index = self
            .index
            .of_name(name)
            .filter(|_| name != HOLDER)
            .ok_or_else(|| no_kernel(name))?;
        Ok(Kernel {
            decoded: self,
            index,
        })
    }

    /// Returns the functions that are exported or have their address taken, in the order of the
    /// zeinfo.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        let functions = self.zeinfo.functions.iter().zip(&self.function_symbols);
        functions.map(|(info, &symbol)| Function {
            decoded: self,
            info,
            symbol,
        })
    }

    /// Returns the kernels, and then the functions.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.kernels()
            .map(Body::Kernel)
            .chain(self.functions().map(Body::Function))
    }
}

impl fmt::Debug for Decoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoded")
            .field("target", &self.module.target().name())
            .field("kernels", &self.kernels().count())
            .field("functions", &self.zeinfo.functions.len())
            .finish_non_exhaustive()
    }
}
