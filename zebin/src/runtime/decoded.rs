use super::call_graph::{self, Needs};
use crate::format::{HOLDER, SymbolType, code_length};
use crate::limits::MAX_SECTION_OVERLAP;
use crate::{Family, Module, Result, Section, Symbol};
use alloc::vec::Vec;
use hashbrown::HashMap;
use zeinfo_schema::{self as zeinfo, ArgInfo, Index, Version, ZeInfo};

/// A module with its zeinfo decoded and its call graph followed.
#[derive(Clone, Debug)]
pub struct Decoded<'m> {
    pub(crate) module: &'m Module<'m>,
    pub(crate) zeinfo: ZeInfo<'m>,
    pub(crate) family: Option<&'static Family>,
    pub(crate) iab_version: u32,
    /// One for each of `zeinfo.kernels`.
    pub(crate) entries: Vec<Entry>,
    /// For each section, the entry whose code it is.
    pub(crate) entry_of_section: Vec<Option<u32>>,
    /// For each of `zeinfo.functions`, the index of its symbol.
    pub(crate) function_symbols: Vec<Option<usize>>,
    entry_of_name: HashMap<&'m str, u32>,
}

/// What the ELF side knows about one entry of `kernels`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub section: Option<usize>,
    /// The index of the first entry with the same name.
    pub first: usize,
    code_length: usize,
    signature: Option<usize>,
    pub needs: Needs,
}

impl Module<'_> {
    /// Decodes all of the zeinfo.
    pub fn decode(&self) -> Result<Decoded<'_>> {
        let text = self.zeinfo_text();
        // A fault in the part that the driver reads only on demand costs only that part.
        let zeinfo = ZeInfo::decode(text).or_else(|_| ZeInfo::decode(zeinfo::split_as_driver(text).0))?;
        let decoded = Decoded::new(self, zeinfo);
        // Names that repeat and functions that overlap would multiply the work of whoever walks them.
        let kernels = decoded.kernels().map(|it| it.code().len() + size_of_val(it.signature().unwrap_or_default()) / 8);
        let claimed: u64 = kernels.chain(decoded.functions().map(|it| it.code().len())).map(|bytes| bytes as u64).sum();
        if claimed > MAX_SECTION_OVERLAP * self.sections().iter().map(|section| section.data.len() as u64).sum::<u64>()
        {
            return Err(error!(
                Limit,
                "its kernels and functions overlap past the limit of {MAX_SECTION_OVERLAP} times its size"
            ));
        }
        Ok(decoded)
    }

    /// Decodes one kernel and the functions, and no signature. The result cannot be linked.
    pub fn decode_kernel(&self, name: &str) -> Result<Decoded<'_>> {
        let index = Index::new(self.zeinfo_text());
        let kernel = index.kernel(name)?.filter(|_| name != HOLDER).ok_or_else(|| no_kernel(name))?;
        let zeinfo = ZeInfo {
            version: index.decode_key("version")?.version,
            kernels: [kernel].into(),
            functions: index.decode_key("functions")?.functions,
            ..ZeInfo::default()
        };
        Ok(Decoded::new(self, zeinfo))
    }
}

fn no_kernel(name: &str) -> crate::Error {
    error!(NotFound, "the module has no kernel named {name:?}")
}

impl<'m> Decoded<'m> {
    pub(crate) fn new(module: &'m Module<'m>, zeinfo: ZeInfo<'m>) -> Self {
        let mut entry_of_name = HashMap::with_capacity(zeinfo.kernels.len());
        let mut entries: Vec<_> = (zeinfo.kernels.iter().zip(0..))
            .map(|(kernel, index)| Entry {
                first: *entry_of_name.entry(kernel.name).or_insert(index) as usize,
                ..Entry::default()
            })
            .collect();
        // Compilers keep all lists in one order, which spares hashing each long name again.
        let find = |name: &str, expected: usize| match zeinfo.kernels.get(expected) {
            Some(kernel) if kernel.name == name => Some(entries[expected].first),
            _ if zeinfo.kernels.len() == 1 => (zeinfo.kernels[0].name == name).then_some(0),
            _ => entry_of_name.get(name).map(|&index| index as usize),
        };
        let entry_of_section: Vec<_> = (module.sections().iter().enumerate())
            .map(|(index, section)| find(section.kernel()?, index.wrapping_sub(1)).map(|entry| entry as u32))
            .collect();
        let signatures: Vec<_> =
            zeinfo.kernels_misc_info.iter().enumerate().map(|(index, info)| find(info.name, index)).collect();

        // In reverse, so that the first of several wins.
        for (section, entry) in entry_of_section.iter().enumerate().rev() {
            if let Some(entry) = entry {
                entries[*entry as usize].section = Some(section);
            }
        }
        for (signature, entry) in signatures.into_iter().enumerate() {
            if let Some(entry) = entry {
                entries[entry].signature = Some(signature);
            }
        }
        for symbol in module.symbols().iter().filter(|symbol| symbol.kind == SymbolType::FUNC && symbol.value == 0) {
            if let Some(&Some(entry)) = entry_of_section.get(usize::from(symbol.section))
                && symbol.name == zeinfo.kernels[entry as usize].name
            {
                let room = module.sections()[usize::from(symbol.section)].data.len();
                let entry = &mut entries[entry as usize];
                if entry.section == Some(symbol.section.into()) && symbol.size <= room as u64 {
                    entry.code_length = symbol.size as usize;
                }
            }
        }
        for index in 0..entries.len() {
            match entries[index] {
                Entry { first, .. } if first != index => entries[index] = entries[first].clone(),
                // `ocloc asm` and old nGEN record no size.
                Entry { code_length: 0, section: Some(section), .. } => {
                    entries[index].code_length = code_length(&module.sections()[section].data)
                }
                _ => {}
            }
        }

        let iab_version = module.notes().ok().and_then(|notes| notes.iab_version).unwrap_or(0);
        let family = module.target().family();
        let mut decoded = Self {
            module,
            zeinfo,
            family,
            iab_version,
            entries,
            entry_of_section,
            function_symbols: Vec::new(),
            entry_of_name,
        };
        call_graph::follow(&mut decoded);
        decoded
    }

    /// The module.
    pub fn module(&self) -> &'m Module<'m> {
        self.module
    }

    /// The metadata as stored, with the holder entry.
    pub fn zeinfo(&self) -> &ZeInfo<'m> {
        &self.zeinfo
    }

    pub(crate) fn version(&self) -> Version {
        self.zeinfo.version.unwrap_or(Version::CURRENT)
    }

    /// Every entry of `kernels`, the holder included.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Kernel<'_>> {
        (0..self.entries.len()).map(|index| Kernel { decoded: self, index })
    }

    /// The kernels in the order of the zeinfo. The holder is none.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        self.entries().filter(|kernel| kernel.name() != HOLDER)
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>> {
        let index = self.entry_of_name.get(name).filter(|_| name != HOLDER).ok_or_else(|| no_kernel(name))?;
        Ok(Kernel { decoded: self, index: *index as usize })
    }

    /// The functions that are exported or have their address taken, in the order of the zeinfo.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.zeinfo.functions.iter().zip(&self.function_symbols).map(|(info, symbol)| Function {
            info,
            module: self.module,
            symbol: symbol.map(|index| &self.module.symbols()[index]),
        })
    }
}

/// One kernel. [`Decoded::kernels`] hands them out.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'d> {
    pub(crate) decoded: &'d Decoded<'d>,
    pub(crate) index: usize,
}

impl<'d> Kernel<'d> {
    /// Its name as stored.
    pub fn name(&self) -> &'d str {
        self.info().name
    }

    /// Its entry in the zeinfo.
    pub fn info(&self) -> &'d zeinfo::Kernel<'d> {
        &self.decoded.zeinfo.kernels[self.index]
    }

    pub(crate) fn entry(&self) -> &'d Entry {
        &self.decoded.entries[self.index]
    }

    /// Its code section, which ends in padding.
    pub fn section(&self) -> Option<&'d Section<'d>> {
        self.entry().section.map(|index| &self.decoded.module.sections()[index])
    }

    /// Its machine code, unlinked and without the padding.
    pub fn code(&self) -> &'d [u8] {
        self.section().map_or(&[], |section| &section.data[..self.entry().code_length])
    }

    /// Its arguments as the source declares them, if the module says.
    pub fn signature(&self) -> Option<&'d [ArgInfo<'d>]> {
        self.entry().signature.map(|index| &self.decoded.zeinfo.kernels_misc_info[index].args_info[..])
    }
}

/// One function that is no kernel. [`Decoded::functions`] hands them out.
#[derive(Clone, Copy, Debug)]
pub struct Function<'d> {
    info: &'d zeinfo::Function<'d>,
    module: &'d Module<'d>,
    symbol: Option<&'d Symbol<'d>>,
}

impl<'d> Function<'d> {
    /// Its name as stored.
    pub fn name(&self) -> &'d str {
        self.info.name
    }

    /// Its entry in the zeinfo.
    pub fn info(&self) -> &'d zeinfo::Function<'d> {
        self.info
    }

    /// Its symbol, which tells where in the holder's section it is.
    pub fn symbol(&self) -> Option<&'d Symbol<'d>> {
        self.symbol
    }

    /// Its machine code, unlinked.
    pub fn code(&self) -> &'d [u8] {
        let code = self.symbol.and_then(|symbol| {
            let rest = self
                .module
                .sections()
                .get(usize::from(symbol.section))?
                .data
                .get(usize::try_from(symbol.value).ok()?..)?;
            rest.get(..usize::try_from(symbol.size).ok()?)
        });
        code.unwrap_or_default()
    }
}
