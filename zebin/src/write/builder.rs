use crate::format::{Binding, HOLDER, RelocationType, Role, SectionType, SymbolType};
use crate::{Device, Header, Module, Notes, Relocation, Result, Section, Symbol};
use hashbrown::HashMap;
use std::collections::BTreeMap;
use zeinfo_schema::{self as zeinfo, Version, ZeInfo};

/// The place of a symbol or a relocation in a [`ModuleBuilder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// The code of this kernel.
    Kernel(&'a str),
    /// The code of all exported functions.
    Functions,
    /// The constants, then the zero-initialised ones.
    Constants,
    /// The variables, then the zero-initialised ones.
    Variables,
    /// The printf strings.
    Strings,
}

impl Part<'_> {
    fn section_name(self) -> String {
        match self {
            Self::Kernel(name) => format!(".text.{name}"),
            Self::Functions => format!(".text.{HOLDER}"),
            Self::Constants => Role::Constants.section_name().into(),
            Self::Variables => Role::Variables.section_name().into(),
            Self::Strings => Role::Strings.section_name().into(),
        }
    }
}

/// Makes a module from borrowed code and data.
///
/// ```
/// use zebin::format::RelocationType;
/// use zebin::{Device, ModuleBuilder, Part, zeinfo};
///
/// let mut kernel = zeinfo::Kernel { name: "count", ..Default::default() };
/// (kernel.execution_env.simd_size, kernel.execution_env.grf_count) = (16, 128);
/// let module = ModuleBuilder::new(Device::find("pvc")?)
///     .kernel(kernel, &[0x31; 32])
///     .variables(&[], 4)
///     .symbol("counter", Part::Variables, 0, 4)
///     .relocation(Part::Kernel("count"), 12, RelocationType::ADDRESS_LOW, "counter", 0)
///     .iab_version(Some(2))
///     .build()?;
/// module.write_to(std::io::sink())?;
/// # Ok::<(), zebin::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ModuleBuilder<'a> {
    /// The ELF header.
    pub header: Header,
    /// The notes. The version note follows the zeinfo unless it is set.
    pub notes: Notes<'a>,
    /// The metadata. Signatures and host names go in here directly.
    pub zeinfo: ZeInfo<'a>,
    code: Vec<Section<'a>>,
    data: Vec<Section<'a>>,
    symbols: Vec<(Part<'a>, Symbol<'a>)>,
    relocations: Vec<(Part<'a>, &'a str, Relocation)>,
}

impl<'a> ModuleBuilder<'a> {
    /// An empty module with the notes for this device, and IAB layout 1.
    pub fn new(device: Device) -> Self {
        Self {
            header: Header::for_device(device),
            notes: Notes::for_device(device),
            zeinfo: ZeInfo { version: Some(Version::CURRENT), ..ZeInfo::default() },
            code: Vec::new(),
            data: Vec::new(),
            symbols: Vec::new(),
            relocations: Vec::new(),
        }
    }

    /// Sets the layout of the implicit arguments buffer that the code expects. `None` leaves note 8 out.
    pub fn iab_version(mut self, version: Option<u32>) -> Self {
        self.notes.iab_version = version;
        self
    }

    fn add_code(&mut self, part: Part<'a>, code: &'a [u8]) {
        let mut section = Section::new(part.section_name(), code);
        if !code.is_empty() {
            section.pad_code(code.len());
        }
        self.code.push(section);
    }

    /// Adds a kernel. Its code gets the padding that the hardware needs.
    pub fn kernel(mut self, info: zeinfo::Kernel<'a>, code: &'a [u8]) -> Self {
        let part = Part::Kernel(info.name);
        self.add_code(part, code);
        self.symbols.push((part, Symbol::new(info.name, SymbolType::FUNC, Binding::LOCAL, 0, (0, code.len() as u64))));
        self.zeinfo.kernels.push(info);
        self
    }

    /// Sets the code of all exported functions, which the driver needs in one section.
    pub fn function_code(mut self, code: &'a [u8]) -> Self {
        self.add_code(Part::Functions, code);
        self
    }

    /// Exports the function at this offset of the [function code](Self::function_code).
    pub fn function(mut self, info: zeinfo::Function<'a>, offset: u64, size: u64) -> Self {
        self.symbols
            .push((Part::Functions, Symbol::new(info.name, SymbolType::FUNC, Binding::GLOBAL, 0, (offset, size))));
        self.zeinfo.functions.push(info);
        self
    }

    fn data(mut self, role: Role, data: &'a [u8], zeros_role: Role, zero_bytes: u64) -> Self {
        self.data.push(Section::new(role.section_name(), data));
        if zero_bytes != 0 {
            self.data.push(Section { zero_fill: zero_bytes, ..Section::new(zeros_role.section_name(), &[][..]) });
        }
        self
    }

    /// Sets the constants: these bytes, then so many zeros.
    pub fn constants(self, data: &'a [u8], zero_bytes: u64) -> Self {
        self.data(Role::Constants, data, Role::ZeroConstants, zero_bytes)
    }

    /// Sets the variables: these bytes, then so many zeros.
    pub fn variables(self, data: &'a [u8], zero_bytes: u64) -> Self {
        self.data(Role::Variables, data, Role::ZeroVariables, zero_bytes)
    }

    /// Sets the printf strings, each with its terminator.
    pub fn printf_strings(self, data: &'a [u8]) -> Self {
        self.section(Role::Strings.section_name(), data)
    }

    /// Adds any other section, such as `.spv` or `.misc.buildOptions`. The name decides its type.
    pub fn section(mut self, name: &'a str, data: &'a [u8]) -> Self {
        self.data.push(Section::new(name, data));
        self
    }

    /// Names a global in data, or a local label such as `_entry` in code.
    pub fn symbol(mut self, name: &'a str, part: Part<'a>, offset: u64, size: u64) -> Self {
        let (kind, binding) = match part {
            Part::Kernel(_) | Part::Functions => (SymbolType::NOTYPE, Binding::LOCAL),
            _ => (SymbolType::OBJECT, Binding::GLOBAL),
        };
        self.symbols.push((part, Symbol::new(name, kind, binding, 0, (offset, size))));
        self
    }

    /// Adds a relocation. A symbol that the module does not define becomes an import.
    pub fn relocation(
        mut self,
        part: Part<'a>,
        offset: u64,
        kind: RelocationType,
        symbol: &'a str,
        addend: i64,
    ) -> Self {
        self.relocations.push((part, symbol, Relocation { offset, kind, symbol: 0, addend }));
        self
    }

    /// Assembles the module. It refuses, with the reason, one that the driver would not load.
    pub fn build(self) -> Result<Module<'a>> {
        let Self { header, notes, mut zeinfo, code, data, symbols: mut placed, relocations } = self;
        let class = header.class;
        let has_function_code = code.iter().any(|section| section.kernel() == Some(HOLDER));
        if has_function_code && !zeinfo.kernels.iter().any(|kernel| kernel.name == HOLDER) {
            let first = zeinfo
                .functions
                .first()
                .ok_or_else(|| error!(InvalidInput, "there is function code, but no function"))?;
            let zeinfo::ExecutionEnv { simd_size, grf_count, .. } = first.execution_env;
            let execution_env = zeinfo::ExecutionEnv { simd_size, grf_count, ..Default::default() };
            zeinfo.kernels.push(zeinfo::Kernel { name: HOLDER, execution_env, ..Default::default() });
        }

        let mut sections: Vec<_> = [Section::new("", &[][..])].into_iter().chain(code).chain(data).collect();
        let mut index_of_name = HashMap::new();
        for (index, section) in sections.iter().enumerate() {
            if index_of_name.insert(&*section.name, index).is_some() {
                return Err(error!(InvalidInput, "section {} was added twice", section.name));
            }
        }
        let index_of = |part: Part<'_>| {
            let name = part.section_name();
            index_of_name
                .get(&*name)
                .copied()
                .ok_or_else(|| error!(InvalidInput, "a symbol or relocation is in {name}, which was not added"))
        };

        placed.sort_by_key(|(_, symbol)| symbol.binding.0);
        let mut symbols = vec![Symbol::default()];
        let mut symbol_of_name = HashMap::new();
        for (part, symbol) in placed {
            if symbol.kind != SymbolType::NOTYPE && symbol_of_name.insert(symbol.name.clone(), symbols.len()).is_some()
            {
                return Err(error!(InvalidInput, "symbol {} was defined twice", symbol.name));
            }
            symbols.push(Symbol { section: index_of(part)? as u16, ..symbol });
        }
        let mut tables = BTreeMap::<usize, Vec<Relocation>>::new();
        for (part, name, relocation) in relocations {
            let symbol = *symbol_of_name.entry(name.into()).or_insert_with(|| {
                symbols.push(Symbol::new(name, SymbolType::NOTYPE, Binding::GLOBAL, 0, (0, 0)));
                symbols.len() - 1
            });
            tables.entry(index_of(part)?).or_default().push(Relocation { symbol: symbol as u32, ..relocation });
        }
        drop(index_of_name);

        let (symbols_index, names_index) = (sections.len(), sections.len() + tables.len() + 3);
        let symbol_table = Section::new(Role::Symbols.section_name(), &[][..]);
        sections.push(Section {
            link: names_index as u32,
            entry_size: class.entry_size(SectionType::SYMTAB),
            ..symbol_table
        });
        for (target, entries) in tables {
            let prefix = if entries.iter().any(|entry| entry.addend != 0) { ".rela" } else { ".rel" };
            let mut table = Section::new(format!("{prefix}{}", sections[target].name), &[][..]);
            (table.link, table.info, table.entry_size) =
                (symbols_index as u32, target as u32, class.entry_size(table.kind));
            table.set_relocations(class, entries);
            sections.push(table);
        }
        let version = zeinfo.version.and_then(|version| notes.version_note(version));
        let notes = Notes { zeinfo_version: notes.zeinfo_version.or(version.as_deref()), ..notes };
        for (role, data) in
            [(Role::ZeInfo, zeinfo.emit()?.into_bytes()), (Role::Notes, notes.encode()), (Role::Names, Vec::new())]
        {
            sections.push(Section::new(role.section_name(), data));
        }

        let module = Module::assemble(header, sections, symbols, names_index);
        module.plan()?;
        match module.check().iter().find(|finding| finding.is_fatal()) {
            Some(finding) => Err(finding.to_error(crate::ErrorKind::Refused)),
            None => Ok(module),
        }
    }
}

impl Header {
    /// The header that IGC writes for this device.
    pub fn for_device(device: Device) -> Self {
        Self { abi_version: if device.ip_version.architecture() >= 35 { 2 } else { 1 }, ..Self::default() }
    }
}
