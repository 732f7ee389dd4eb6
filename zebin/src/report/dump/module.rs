//! The description of one module.

use super::tables::{self, NoteReport, RelocationReport, SectionReport, SymbolReport};
use crate::code::{Signature, Signatures, serialize_name};
use crate::format::{FileType, Role};
use crate::report::Filter;
use crate::report::copies::{copy_key, identity};
use crate::scan::{Location, SharedBytes, Stored};
use crate::{Body, Decoded, Error, IpVersion, Module, Requirements, Result, Target};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use zeinfo_schema::ZeInfo;

/// The optional parts of a [`ModuleReport`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detail {
    /// Whether to list the sections.
    pub sections: bool,
    /// Whether to list the symbols.
    pub symbols: bool,
    /// Whether to list the relocations.
    pub relocations: bool,
    /// Whether to list the notes.
    pub notes: bool,
    /// Whether to keep the zeinfo.
    pub zeinfo: bool,
    /// Whether to give the signature of each kernel and function.
    pub arguments: bool,
    /// Whether to hash the code, so that identical copies can be told.
    pub(super) copies: bool,
}

/// The description of one module.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleReport {
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// What it was built for.
    #[serde(skip)]
    pub target: Target,
    /// The short name of that target.
    pub device: String,
    /// The exact device, if the notes name one.
    pub ip_version: Option<IpVersion>,
    /// What wrote it, as far as the file tells.
    pub producer: &'static str,
    /// The width of its addresses, 32 or 64.
    pub bits: u32,
    /// The version of its zeinfo.
    pub zeinfo_version: Option<String>,
    /// The layout of the implicit arguments buffer that its code expects.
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
    /// Its kernels.
    pub kernels: Vec<CodeReport>,
    /// Its exported functions.
    pub functions: Vec<CodeReport>,
    /// Its sections, if [`Detail::sections`] asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections: Option<Vec<SectionReport>>,
    /// Its symbols, if [`Detail::symbols`] asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbols: Option<Vec<SymbolReport>>,
    /// Its relocations, if [`Detail::relocations`] asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relocations: Option<Vec<RelocationReport>>,
    /// Its notes, if [`Detail::notes`] asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<NoteReport>>,
    /// The text of its zeinfo, if [`Detail::zeinfo`] asks for it. It has only the kernels that the
    /// filter selects.
    ///
    /// The JSON has it decoded.
    #[serde(
        skip_serializing_if = "Option::is_none",
        serialize_with = "serialize_zeinfo"
    )]
    pub zeinfo: Option<SharedBytes>,
    /// Why the notes could not be read, or the zeinfo and with it all kernels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

fn serialize_zeinfo<S: Serializer>(
    text: &Option<SharedBytes>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    ZeInfo::decode(text.as_deref().unwrap_or_default())
        .ok()
        .serialize(serializer)
}

/// The description of one kernel or function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeReport {
    /// Its name as it is stored. The JSON also has its id and its demangled name.
    #[serde(flatten, serialize_with = "serialize_name")]
    pub name: String,
    /// The size of its machine code, without padding.
    pub code_bytes: u64,
    /// Whether its own code calls `printf`.
    pub has_printf_calls: bool,
    /// Whether its own code calls through a function pointer.
    pub has_indirect_calls: bool,
    /// The compiler's reason if it is only a stub that can never launch.
    pub invalid_kernel: Option<String>,
    /// What it needs. For a kernel, that includes the needs of what it calls.
    #[serde(flatten)]
    pub requirements: Requirements,
    /// The same as `spill_bytes`, unless those are a call stack. Then it is what the spill stores
    /// in its code write.
    pub real_spill_bytes: u64,
    /// Its arguments, if [`Detail::arguments`] asks for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
    /// Identical copies for one device share it. Only an overview has it.
    #[serde(skip)]
    pub(super) copy_key: Option<u128>,
}

/// Where the bytes of a module go.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ByteUse {
    /// All of its bytes.
    pub total: u64,
    /// The bytes of machine code.
    pub code: u64,
    /// The bytes of constants, variables and strings.
    pub data: u64,
    /// The bytes of intermediate code.
    pub spirv: u64,
    /// The bytes of DWARF, and of sections for tools.
    pub debug: u64,
    /// The rest, which is the zeinfo, notes, symbols, names and headers.
    pub metadata: u64,
}

impl ByteUse {
    fn of(module: &Module<'_>, total: u64) -> Self {
        let mut bytes = Self {
            total,
            ..Self::default()
        };
        for section in module.sections() {
            let size = section.data.len() as u64;
            let applies_to = module.sections().get(section.info as usize);
            match section.role {
                Role::Code => bytes.code += size,
                Role::Constants | Role::Variables | Role::Strings => bytes.data += size,
                Role::SpirV | Role::Pisa => bytes.spirv += size,
                Role::Dwarf | Role::VisaText | Role::GtPin => bytes.debug += size,
                Role::Relocations
                    if applies_to.is_some_and(|target| target.role == Role::Dwarf) =>
                {
                    bytes.debug += size
                }
                _ => {}
            }
        }
        bytes.metadata = total.saturating_sub(bytes.code + bytes.data + bytes.spirv + bytes.debug);
        bytes
    }
}

fn producer(module: &Module<'_>) -> &'static str {
    let header = module.header();
    let generator = module.target().metadata.generator();
    let names_come_first = module.names_index == 1 && header.abi_version == 0;
    if header.file_type == FileType::EXEC {
        "driver (debug image)"
    } else if generator.is_none() && names_come_first {
        "nGEN"
    } else if header.file_type == FileType::ZEBIN_EXE {
        "ocloc asm"
    } else {
        generator.unwrap_or("unregistered")
    }
}

impl CodeReport {
    fn new(body: Body<'_>, signature: Option<Signature>) -> Self {
        let requirements = body.requirements();
        let real_spill_bytes = match requirements.stack_bytes {
            0 => requirements.spill_bytes.into(),
            _ => body.counts().map_or(0, |counts| counts.spill_store_bytes),
        };
        Self {
            name: body.name().into(),
            code_bytes: body.code().len() as u64,
            has_printf_calls: body.environment().has_printf_calls,
            has_indirect_calls: body.environment().has_indirect_calls,
            invalid_kernel: body.invalid_reason().map(String::from),
            requirements,
            real_spill_bytes,
            signature,
            copy_key: None,
        }
    }
}

impl ModuleReport {
    /// Describes one module. It returns `None` if the filter selects kernels and the module has
    /// none of them.
    pub fn new(
        stored: &Stored,
        module: &Module<'_>,
        filter: &Filter,
        detail: Detail,
    ) -> Option<Self> {
        let notes = module.notes().unwrap_or_default();
        let target = module.target();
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
            spirv_target: module
                .spirv()
                .map(|spirv| spirv.map_or("damaged", |spirv| spirv.triple())),
            spec_constants: module
                .spec_constants()
                .map(|constant| (constant.id, constant.value))
                .collect(),
            host_access: BTreeMap::new(),
            bytes: ByteUse::of(module, stored.bytes.len() as u64),
            kernels: Vec::new(),
            functions: Vec::new(),
            sections: detail.sections.then(|| tables::sections(module)),
            symbols: detail.symbols.then(|| tables::symbols(module)),
            relocations: detail.relocations.then(|| tables::relocations(module)),
            notes: detail.notes.then(|| tables::notes(module)),
            zeinfo: detail
                .zeinfo
                .then(|| stored.bytes.share(module.zeinfo_text())),
            error: module.notes().err(),
        };
        if let Err(error) = module
            .decode()
            .and_then(|decoded| report.add_decoded(&decoded, filter, detail))
        {
            report.error = Some(error);
        }
        let is_wanted =
            !filter.selects_kernels() || report.error.is_some() || report.code().next().is_some();
        is_wanted.then_some(report)
    }

    fn add_decoded(
        &mut self,
        decoded: &Decoded<'_>,
        filter: &Filter,
        detail: Detail,
    ) -> Result<()> {
        let zeinfo = decoded.zeinfo();
        if let Some(version) = zeinfo.version {
            self.zeinfo_version = Some(version.to_string());
        }
        for entry in &zeinfo.global_host_access_table {
            self.host_access
                .insert(entry.host_name.into(), entry.device_name.into());
        }
        if !filter.selects_kernels() {
            self.kernels.reserve(zeinfo.kernels.len());
        }
        let signatures = Signatures::new(decoded.module());
        for body in filter.bodies(decoded) {
            let mut report = CodeReport::new(body, detail.arguments.then(|| signatures.of(body)));
            if detail.copies {
                report.copy_key = Some(copy_key(body, identity(body), &self.device));
            }
            match body {
                Body::Kernel(_) => self.kernels.push(report),
                Body::Function(_) => self.functions.push(report),
            }
        }
        if detail.zeinfo && filter.selects_kernels() && self.code().next().is_some() {
            self.zeinfo = Some(filter.zeinfo_text(decoded)?.into());
        }
        Ok(())
    }

    /// Returns its kernels, and then its functions.
    pub fn code(&self) -> impl Iterator<Item = &CodeReport> {
        self.kernels.iter().chain(&self.functions)
    }
}
