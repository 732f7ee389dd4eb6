//! Makes a module from a zeinfo and each kernel's code, and keeps what that code relies on.

use crate::format::{HOLDER, Role, SymbolType};
use crate::{Body, Decoded, Device, Kernel, Module, ModuleBuilder, Notes, Part, Result};
use std::collections::BTreeMap;
use zeinfo_schema::ZeInfo;

/// The parts of a module that is to be written, and perhaps the module that they were taken from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe<'a> {
    /// The device that the code is for.
    pub device: Device,
    /// The metadata. Each of its kernels needs an entry in `code`.
    pub zeinfo: ZeInfo<'a>,
    /// The code of each kernel, by its name.
    pub code: BTreeMap<&'a str, KernelCode<'a>>,
    /// The module whose data, functions, relocations and notes are kept. Its SPIR-V and debug
    /// information are not.
    pub base: Option<&'a Decoded<'a>>,
    /// The layout of the implicit arguments buffer that the code expects.
    pub iab_version: IabVersion,
    /// Further sections, by name.
    pub sections: BTreeMap<&'a str, &'a [u8]>,
}

/// The code of one kernel of a [`Recipe`].
#[derive(Clone, Copy, Debug)]
pub enum KernelCode<'a> {
    /// These bytes take the relocations of the base's kernel of the same name, if there is one.
    Bytes(&'a [u8]),
    /// The code and the relocations are those of this kernel.
    Of(Kernel<'a>),
}

/// What a [`Recipe`] writes as the note of the implicit arguments buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IabVersion {
    /// The note is that of the base. Without a base, it is layout 1.
    #[default]
    Inherited,
    /// There is no such note.
    Absent,
    /// The note names this layout.
    Layout(u32),
}

impl<'a> Recipe<'a> {
    /// Starts a recipe that has no code yet.
    pub fn new(device: Device, zeinfo: ZeInfo<'a>) -> Self {
        Self {
            device,
            zeinfo,
            code: BTreeMap::new(),
            base: None,
            iab_version: IabVersion::Inherited,
            sections: BTreeMap::new(),
        }
    }

    /// Makes the module. It refuses one that the driver would not load, or that would lose a
    /// relocation.
    pub fn build(self) -> Result<Module<'a>> {
        let mut builder = ModuleBuilder::new(self.device);
        builder.zeinfo = ZeInfo {
            kernels: Vec::new(),
            ..self.zeinfo.clone()
        };
        if let Some(name) = self.code.keys().find(|name| {
            !self
                .zeinfo
                .kernels
                .iter()
                .any(|kernel| kernel.name == **name)
        }) {
            return Err(error!(InvalidInput, "the zeinfo has no kernel {name:?}"));
        }
        for info in &self.zeinfo.kernels {
            let code = self.code.get(info.name).copied();
            if let (HOLDER, None, Some(_)) = (info.name, code, self.base) {
                builder.zeinfo.kernels.push(info.clone());
                continue;
            }
            let bytes = match code {
                Some(KernelCode::Of(kernel)) => kernel.code(),
                Some(KernelCode::Bytes(bytes)) => bytes,
                None => &[],
            };
            builder = builder.kernel(info.clone(), bytes);
            if let Some(source) = self.source_of_relocations(info.name, code)? {
                for relocation in Body::Kernel(source).relocations() {
                    builder = builder.relocation(
                        Part::Kernel(info.name),
                        relocation.offset,
                        relocation.kind,
                        relocation.symbol,
                        relocation.addend,
                    );
                }
            }
        }
        if let Some(base) = self.base {
            builder = self.inherit(base, builder)?;
        }
        match self.iab_version {
            IabVersion::Inherited => {}
            IabVersion::Absent => builder.notes.iab_version = None,
            IabVersion::Layout(layout) => builder.notes.iab_version = Some(layout),
        }
        for (name, data) in self.sections {
            builder = builder.section(name, data);
        }
        builder.build()
    }

    fn source_of_relocations(
        &self,
        name: &str,
        code: Option<KernelCode<'a>>,
    ) -> Result<Option<Kernel<'a>>> {
        match code {
            Some(KernelCode::Of(kernel)) => {
                let is_from_base = self
                    .base
                    .is_some_and(|base| base.module().source == kernel.decoded.module().source);
                match defined_symbol_used_by(kernel).filter(|_| !is_from_base) {
                    Some(symbol) => Err(error!(
                        InvalidInput,
                        "the code of {name} uses {symbol} of another module than the base"
                    )),
                    None => Ok(Some(kernel)),
                }
            }
            Some(KernelCode::Bytes(bytes)) => {
                let old = self.base.and_then(|base| base.kernel(name).ok());
                let has_moved = |old: Kernel<'_>| {
                    old.code().len() != bytes.len()
                        && Body::Kernel(old).relocations().next().is_some()
                };
                if old.is_some_and(has_moved) {
                    return Err(error!(
                        InvalidInput,
                        "the code of {name} has another length than before, so its relocations \
                         may no longer fit it"
                    ));
                }
                Ok(old)
            }
            None => Ok(None),
        }
    }

    fn inherit(
        &self,
        base: &'a Decoded<'a>,
        mut builder: ModuleBuilder<'a>,
    ) -> Result<ModuleBuilder<'a>> {
        let module = base.module();
        let Notes {
            visa_abi_version,
            access_detection_version,
            iab_version,
            target_metadata,
            ..
        } = module.notes()?;
        builder.notes = Notes {
            visa_abi_version,
            access_detection_version,
            iab_version,
            target_metadata,
            ..builder.notes
        };
        builder.header.class = module.header().class;
        let keeps_functions = self
            .zeinfo
            .kernels
            .iter()
            .any(|kernel| kernel.name == HOLDER)
            && !self.code.contains_key(HOLDER);

        let mut kept_names = Vec::new();
        for section in module.sections() {
            let is_replaced = self.sections.contains_key(&*section.name);
            let is_kept = match section.role {
                Role::Code => keeps_functions && section.kernel() == Some(HOLDER),
                Role::Constants
                | Role::ZeroConstants
                | Role::Variables
                | Role::ZeroVariables
                | Role::Strings
                | Role::BuildOptions => true,
                _ => false,
            };
            if is_kept && !is_replaced {
                builder.copy_section(section);
            }
            kept_names.push(is_kept.then_some(&*section.name));
        }
        let kept_name = |index: usize| kept_names.get(index).copied().flatten();
        for symbol in module
            .symbols()
            .iter()
            .filter(|symbol| matches!(symbol.kind, SymbolType::FUNC | SymbolType::OBJECT))
        {
            if let Some(section) = kept_name(symbol.section.into()) {
                builder.copy_symbol(section, symbol);
            }
        }
        for relocation in module.relocations() {
            if let Some(section) = kept_name(relocation.section) {
                builder.copy_relocation(section, module.symbol_name(relocation.symbol), relocation);
            }
        }
        Ok(builder)
    }
}

fn defined_symbol_used_by(kernel: Kernel<'_>) -> Option<&str> {
    let module = kernel.decoded.module();
    let own = module
        .relocations()
        .filter(|relocation| Some(relocation.section) == kernel.parts().section);
    let mut symbols = own.filter_map(|relocation| module.symbols().get(relocation.symbol as usize));
    symbols
        .find(|symbol| symbol.section != 0)
        .map(|symbol| &*symbol.name)
}
