//! Makes a new module, step by step.

use super::assemble::{Contents, Part, PlacedRelocation, PlacedSymbol};
use crate::format::{Binding, HOLDER, RelocationType, Role, SymbolType};
use crate::{Device, ErrorKind, Header, Module, Notes, Relocation, Result, Section, Symbol};
use zeinfo_schema::{self as zeinfo, ExecutionEnv, Version, ZeInfo};

/// Makes a module from borrowed code and data.
///
/// ```
/// use zebin::format::RelocationType;
/// use zebin::{Device, ModuleBuilder, Part, zeinfo};
///
/// let mut kernel = zeinfo::Kernel { name: "count", ..Default::default() };
/// kernel.execution_env.simd_size = 16;
/// kernel.execution_env.grf_count = 128;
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
    contents: Contents<'a>,
}

impl<'a> ModuleBuilder<'a> {
    /// Starts an empty module with the notes for this device, and IAB layout 1.
    pub fn new(device: Device) -> Self {
        Self {
            header: Header::for_device(device),
            notes: Notes::for_device(device),
            zeinfo: ZeInfo {
                version: Some(Version::CURRENT),
                ..ZeInfo::default()
            },
            contents: Contents::default(),
        }
    }

    /// Sets the layout of the implicit arguments buffer that the code expects. `None` leaves its
    /// note out.
    pub fn iab_version(mut self, version: Option<u32>) -> Self {
        self.notes.iab_version = version;
        self
    }

    fn add_code(&mut self, part: Part<'a>, code: &'a [u8]) {
        let mut section = Section::new(part.section_name(), code);
        if !code.is_empty() {
            section.pad_code(code.len());
        }
        self.contents.code.push(section);
    }

    fn add_symbol(&mut self, part: Part<'a>, symbol: Symbol<'a>, value: u64, size: u64) {
        self.contents.symbols.push(PlacedSymbol {
            section: part.section_name(),
            symbol: Symbol {
                value,
                size,
                ..symbol
            },
        });
    }

    /// Adds a kernel. Its code gets the padding that the hardware needs.
    pub fn kernel(mut self, info: zeinfo::Kernel<'a>, code: &'a [u8]) -> Self {
        let part = Part::Kernel(info.name);
        self.add_code(part, code);
        self.add_symbol(
            part,
            Symbol::new(info.name, SymbolType::FUNC, Binding::LOCAL),
            0,
            code.len() as u64,
        );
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
        self.add_symbol(
            Part::Functions,
            Symbol::new(info.name, SymbolType::FUNC, Binding::GLOBAL),
            offset,
            size,
        );
        self.zeinfo.functions.push(info);
        self
    }

    fn data(mut self, role: Role, data: &'a [u8], zeros_role: Role, zero_bytes: u64) -> Self {
        self.contents
            .data
            .push(Section::new(role.section_name(), data));
        if zero_bytes != 0 {
            self.contents.data.push(Section {
                zero_fill: zero_bytes,
                ..Section::empty(zeros_role.section_name())
            });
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
        self.contents.data.push(Section::new(name, data));
        self
    }

    /// Names a global in data, or a local label such as `_entry` in code.
    pub fn symbol(mut self, name: &'a str, part: Part<'a>, offset: u64, size: u64) -> Self {
        let symbol = match part {
            Part::Kernel(_) | Part::Functions => {
                Symbol::new(name, SymbolType::NOTYPE, Binding::LOCAL)
            }
            _ => Symbol::new(name, SymbolType::OBJECT, Binding::GLOBAL),
        };
        self.add_symbol(part, symbol, offset, size);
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
        let relocation = Relocation {
            offset,
            kind,
            addend,
            ..Relocation::default()
        };
        self.contents.relocations.push(PlacedRelocation {
            section: part.section_name(),
            symbol,
            relocation,
        });
        self
    }

    pub(crate) fn copy_section(&mut self, section: &'a Section<'a>) {
        let copy = Section {
            align: section.align,
            zero_fill: section.zero_fill,
            ..Section::new(&*section.name, &*section.data)
        };
        match section.role {
            Role::Code => self.contents.code.push(copy),
            _ => self.contents.data.push(copy),
        }
    }

    pub(crate) fn copy_symbol(&mut self, section: &str, symbol: &Symbol<'a>) {
        self.contents.symbols.push(PlacedSymbol {
            section: section.into(),
            symbol: symbol.clone(),
        });
    }

    pub(crate) fn copy_relocation(
        &mut self,
        section: &str,
        symbol: &'a str,
        relocation: Relocation,
    ) {
        self.contents.relocations.push(PlacedRelocation {
            section: section.into(),
            symbol,
            relocation,
        });
    }

    /// Assembles the module. It refuses, with the reason, one that the driver would not load.
    pub fn build(mut self) -> Result<Module<'a>> {
        self.add_holder_entry()?;
        let implied_version = self
            .zeinfo
            .version
            .and_then(|version| self.notes.version_note(version));
        let notes = Notes {
            zeinfo_version: self.notes.zeinfo_version.or(implied_version.as_deref()),
            ..self.notes
        };
        let metadata = vec![
            Section::new(
                Role::ZeInfo.section_name(),
                self.zeinfo.emit()?.into_bytes(),
            ),
            Section::new(Role::Notes.section_name(), notes.encode()),
        ];
        let module = self.contents.assemble(self.header, metadata)?;
        module.plan()?;
        match module.check().iter().find(|finding| finding.is_fatal()) {
            Some(finding) => Err(finding.to_error(ErrorKind::Refused)),
            None => Ok(module),
        }
    }

    /// The driver loads the functions' code only if `kernels` has an entry for it.
    fn add_holder_entry(&mut self) -> Result<()> {
        let has_code = self
            .contents
            .code
            .iter()
            .any(|section| section.kernel() == Some(HOLDER));
        let has_entry = self
            .zeinfo
            .kernels
            .iter()
            .any(|kernel| kernel.name == HOLDER);
        if !has_code || has_entry {
            return Ok(());
        }
        let Some(first) = self.zeinfo.functions.first() else {
            return Err(error!(
                InvalidInput,
                "there is function code, but no function"
            ));
        };
        let ExecutionEnv {
            simd_size,
            grf_count,
            ..
        } = first.execution_env;
        let execution_env = ExecutionEnv {
            simd_size,
            grf_count,
            ..ExecutionEnv::default()
        };
        self.zeinfo.kernels.push(zeinfo::Kernel {
            name: HOLDER,
            execution_env,
            ..Default::default()
        });
        Ok(())
    }
}
