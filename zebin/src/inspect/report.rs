use super::details::{self, NoteReport, RelocationReport, SectionReport, SymbolReport};
use super::signature::{self, FunctionTypes, Signature};
use super::{Filter, Problem};
use crate::format::Role;
use crate::runtime::Requirements;
use crate::scan::{Location, Program, Stored};
use crate::{Decoded, IpVersion, Module, Result, Target};
use serde::Serialize;
use std::collections::BTreeMap;
use zeinfo_schema::{ExecutionEnv, ZeInfo};

/// The optional parts of a [`ModuleReport`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the field of the same name")]
pub struct Detail {
    pub sections: bool,
    pub symbols: bool,
    pub relocations: bool,
    pub notes: bool,
    pub zeinfo: bool,
    /// The signature of each kernel and function.
    pub arguments: bool,
}

/// What `zebin dump` shows of one module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleReport {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// What it was built for.
    #[serde(skip)]
    pub target: Target,
    /// The short name of that.
    pub device: String,
    /// The exact device, if the notes name one.
    pub ip_version: Option<IpVersion>,
    /// What wrote it, as far as the file tells.
    pub producer: &'static str,
    /// 32 or 64.
    pub bits: u32,
    /// The format version.
    pub zeinfo_version: Option<String>,
    /// Note 8: the layout of the implicit arguments buffer.
    pub iab_version: Option<u32>,
    /// The options that it was built with.
    pub build_options: Option<String>,
    /// The target triple of the embedded SPIR-V.
    pub spirv_target: Option<&'static str>,
    /// The value of each specialisation constant, by id.
    pub spec_constants: BTreeMap<u32, u64>,
    /// The device name of each global that the host can reach, by host name.
    pub host_access: BTreeMap<String, String>,
    /// Where its bytes go.
    pub bytes: ByteUse,
    /// Its kernels, without the holder.
    pub kernels: Vec<CodeReport>,
    /// Its exported functions.
    pub functions: Vec<CodeReport>,
    /// With [`Detail::sections`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections: Option<Vec<SectionReport>>,
    /// With [`Detail::symbols`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbols: Option<Vec<SymbolReport>>,
    /// With [`Detail::relocations`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relocations: Option<Vec<RelocationReport>>,
    /// With [`Detail::notes`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<NoteReport>>,
    /// With [`Detail::zeinfo`]: the text as stored. It is serialised decoded.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_zeinfo")]
    pub zeinfo: Option<crate::scan::Bytes>,
    /// What could not be read: the notes, or the zeinfo and with it all kernels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

fn serialize_zeinfo<S: serde::Serializer>(text: &Option<crate::scan::Bytes>, serializer: S) -> Result<S::Ok, S::Error> {
    ZeInfo::decode(text.as_deref().unwrap_or_default()).ok().serialize(serializer)
}

/// One kernel or function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeReport {
    /// Its name as stored.
    pub name: String,
    /// Its machine code, without padding.
    pub code_bytes: u64,
    /// This body calls `printf`.
    pub has_printf_calls: bool,
    /// This body calls through a function pointer.
    pub has_indirect_calls: bool,
    /// What it needs: for a kernel after following its calls, for a function its own body's.
    #[serde(flatten)]
    pub requirements: Requirements,
    /// With [`Detail::arguments`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
}

/// Where the bytes of a module go.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ByteUse {
    /// All of them.
    pub total: u64,
    /// Machine code.
    pub code: u64,
    /// Constants, variables and strings.
    pub data: u64,
    /// Intermediate code.
    pub spirv: u64,
    /// DWARF and sections for tools.
    pub debug: u64,
    /// The rest: zeinfo, notes, symbols, names and headers.
    pub metadata: u64,
}

impl ByteUse {
    fn of(module: &Module<'_>, total: u64) -> Self {
        let mut bytes = Self { total, ..Self::default() };
        for section in module.sections() {
            let target = module.sections().get(section.info as usize).filter(|_| section.role == Role::Relocations);
            *match section.role {
                Role::Code => &mut bytes.code,
                Role::Constants | Role::Variables | Role::Strings => &mut bytes.data,
                Role::SpirV | Role::Pisa => &mut bytes.spirv,
                Role::Dwarf | Role::VisaText | Role::GtPin => &mut bytes.debug,
                _ if target.is_some_and(|target| target.role == Role::Dwarf) => &mut bytes.debug,
                _ => continue,
            } += section.data.len() as u64;
        }
        bytes.metadata = total.saturating_sub(bytes.code + bytes.data + bytes.spirv + bytes.debug);
        bytes
    }
}

fn producer(module: &Module<'_>) -> &'static str {
    use crate::format::FileType;
    let header = module.header();
    let names_come_first = module.names_index == 1 && header.abi_version == 0;
    match (header.file_type, module.target().metadata.generator()) {
        (FileType::EXEC, _) => "driver (debug image)",
        (_, None) if names_come_first => "nGEN",
        (FileType::ZEBIN_EXE, _) => "ocloc asm",
        (_, generator) => generator.unwrap_or("unregistered"),
    }
}

impl CodeReport {
    fn new(
        name: &str,
        code: &[u8],
        env: &ExecutionEnv<'_>,
        requirements: Requirements,
        signature: Option<Signature>,
    ) -> Self {
        let (has_printf_calls, has_indirect_calls) = (env.has_printf_calls, env.has_indirect_calls);
        Self {
            name: name.into(),
            code_bytes: code.len() as u64,
            has_printf_calls,
            has_indirect_calls,
            requirements,
            signature,
        }
    }
}

impl ModuleReport {
    /// Reports the wanted modules of a program.
    pub fn of_program(program: &Program, filter: &Filter, detail: Detail) -> Vec<Result<Self, Problem>> {
        filter.each_module(program, |stored, module| Ok(Self::new(stored, module, filter, detail)))
    }

    /// Reports one module, unless the filter names a kernel that it lacks.
    pub fn new(stored: &Stored, module: &Module<'_>, filter: &Filter, detail: Detail) -> Option<Self> {
        let (notes, target) = (module.notes().unwrap_or_default(), module.target());
        let mut report = Self {
            location: stored.location.clone(),
            target,
            device: target.name().into(),
            ip_version: target.ip_version,
            producer: producer(module),
            bits: module.header().class.bits(),
            zeinfo_version: notes.zeinfo_version.map(String::from),
            iab_version: notes.iab_version,
            build_options: module.build_options().map(String::from),
            spirv_target: module.spirv().map(|spirv| spirv.map_or("damaged", |spirv| spirv.triple())),
            spec_constants: module.spec_constants().collect(),
            host_access: BTreeMap::new(),
            bytes: ByteUse::of(module, stored.bytes.len() as u64),
            kernels: Vec::new(),
            functions: Vec::new(),
            sections: detail.sections.then(|| details::sections(module)),
            symbols: detail.symbols.then(|| details::symbols(module)),
            relocations: detail.relocations.then(|| details::relocations(module)),
            notes: detail.notes.then(|| details::notes(module)),
            zeinfo: detail.zeinfo.then(|| stored.bytes.slice_ref(module.zeinfo_text())),
            error: module.notes().err().map(|error| error.to_string()),
        };
        match module.decode() {
            Ok(decoded) => report.add_code(&decoded, filter, detail),
            Err(error) => report.error = Some(error.to_string()),
        }
        (filter.kernel.is_none() || report.error.is_some() || report.code().next().is_some()).then_some(report)
    }

    fn add_code(&mut self, decoded: &Decoded<'_>, filter: &Filter, detail: Detail) {
        let (info, is_wanted) = (decoded.zeinfo(), filter.names_in(decoded));
        self.zeinfo_version = info.version.map(|version| version.to_string()).or(self.zeinfo_version.take());
        self.host_access = info
            .global_host_access_table
            .iter()
            .map(|entry| (entry.host_name.into(), entry.device_name.into()))
            .collect();
        self.kernels.reserve(if filter.kernel.is_none() { info.kernels.len() } else { 0 });
        for kernel in decoded.kernels().filter(|kernel| is_wanted(kernel.name())) {
            let signature = detail.arguments.then(|| signature::of_kernel(kernel));
            self.kernels.push(CodeReport::new(
                kernel.name(),
                kernel.code(),
                &kernel.info().execution_env,
                kernel.requirements(),
                signature,
            ));
        }
        let types = std::cell::LazyCell::new(|| FunctionTypes::new(decoded.module()));
        for function in decoded.functions().filter(|function| is_wanted(function.name())) {
            let signature = detail.arguments.then(|| types.signature(function.name()));
            self.functions.push(CodeReport::new(
                function.name(),
                function.code(),
                &function.info().execution_env,
                function.requirements(),
                signature,
            ));
        }
    }

    /// Its kernels, then its functions.
    pub fn code(&self) -> impl Iterator<Item = &CodeReport> {
        self.kernels.iter().chain(&self.functions)
    }
}
