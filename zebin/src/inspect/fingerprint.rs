//! What a comparison keeps of a module: small enough to hold two whole libraries.

use super::signature;
use crate::format::{HOLDER, Role};
use crate::runtime::Requirements;
use crate::{Decoded, Module, Relocation, Result, Target};
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};
use zeinfo_schema::{self as zeinfo, ExecutionEnv, ZeInfo};

pub(super) struct ModulePrint {
    pub target: Target,
    /// Notes, options and data, as name and value.
    pub properties: Vec<(&'static str, String)>,
    pub code: Vec<CodePrint>,
}

#[derive(Clone)]
pub(super) struct CodePrint {
    pub name: String,
    pub is_function: bool,
    /// Of the names in its module, which tells apart the modules that repeat a kernel.
    pub module: u64,
    pub requirements: Requirements,
    pub code_bytes: u64,
    pub code: u64,
    /// Of the payload layout, and all else in its zeinfo entry.
    pub layout: u64,
    pub signature: String,
    /// The other keys of `execution_env`, as lines of `key: value`.
    pub flags: String,
}

impl CodePrint {
    pub fn digest(&self) -> u64 {
        let Requirements { simd, grf, slm_bytes, private_bytes, spill_bytes, needs_printf_buffer, .. } =
            self.requirements;
        digest((
            self.code,
            self.layout,
            &self.signature,
            &self.flags,
            [simd, grf, slm_bytes, private_bytes, spill_bytes],
            needs_printf_buffer,
        ))
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// IGC ends a kernel with four moves to the null register that hold a hash of the whole source and
/// the options, and the kernel's number. They never run.
fn without_build_stamp(code: &[u8]) -> &[u8] {
    match code.split_last_chunk::<64>() {
        Some((before, stamp))
            if stamp.chunks(16).all(|mov| mov[..12] == stamp[..12])
                && stamp[44..48] == [0; 4]
                && matches!(stamp[0], 0x01 | 0x61) =>
        {
            before
        }
        _ => code,
    }
}

fn flags(env: &ExecutionEnv<'_>) -> Result<String> {
    // These have fields of their own, or only follow from the code.
    const ELSEWHERE: [&str; 6] = ["grf_count", "simd_size", "slm_size", "private_size", "spill_size", "offset_to_skip"];
    let functions = vec![zeinfo::Function { name: "_", execution_env: env.clone(), ..Default::default() }];
    let text = ZeInfo { functions, ..ZeInfo::default() }.emit()?;
    let lines = text.lines().filter_map(|line| line.strip_prefix("      ")?.split_once(':'));
    Ok(lines
        .filter(|(key, _)| !ELSEWHERE.iter().any(|it| key.starts_with(it)))
        .flat_map(|(key, value)| [key, ":", value.trim(), "\n"])
        .collect())
}

impl ModulePrint {
    pub fn new(module: &Module<'_>) -> Result<Self> {
        let (decoded, notes) = (module.decode()?, module.notes()?);
        let symbol_names: Vec<_> = module.symbols().iter().map(|symbol| xxh3_64(symbol.name.as_bytes())).collect();
        let mut relocations = vec![Vec::new(); module.sections().len()];
        for (section, Relocation { offset, kind, symbol, addend }) in module.relocations() {
            relocations
                .get_mut(section)
                .into_iter()
                .for_each(|list| list.push((offset, kind.0, symbol_names.get(symbol as usize).copied(), addend)));
        }
        relocations.iter_mut().for_each(|list| list.sort_unstable());
        let code_digest = |section: Option<usize>, start: u64, code: &[u8]| {
            let all = section.and_then(|section| relocations.get(section)).map_or(&[][..], Vec::as_slice);
            let within =
                all[all.partition_point(|it| it.0 < start)..].iter().take_while(|it| it.0 - start < code.len() as u64);
            digest((
                xxh3_64(without_build_stamp(code)),
                within.map(|it| (it.0 - start, it.1, it.2, it.3)).collect::<Vec<_>>(),
            ))
        };

        let mut names: Vec<_> =
            decoded.zeinfo().kernels.iter().map(|kernel| kernel.name).filter(|name| *name != HOLDER).collect();
        names.sort_unstable();
        let module_digest = digest(names);
        let mut code = Vec::new();
        for kernel in decoded.kernels() {
            let rest = zeinfo::Kernel { name: "_", execution_env: Default::default(), ..kernel.info().clone() };
            code.push(CodePrint {
                name: kernel.name().into(),
                is_function: false,
                module: module_digest,
                requirements: kernel.requirements(),
                code_bytes: kernel.code().len() as u64,
                code: code_digest(kernel.entry().section, 0, kernel.code()),
                layout: digest(ZeInfo { kernels: vec![rest], ..ZeInfo::default() }.emit()?),
                signature: signature::of_kernel(kernel)
                    .arguments
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(", "),
                flags: flags(&kernel.info().execution_env)?,
            });
        }
        for function in decoded.functions() {
            let (section, start) = function.symbol().map(|symbol| (usize::from(symbol.section), symbol.value)).unzip();
            code.push(CodePrint {
                name: function.name().into(),
                is_function: true,
                module: module_digest,
                requirements: function.requirements(),
                code_bytes: function.code().len() as u64,
                code: code_digest(section, start.unwrap_or(0), function.code()),
                layout: 0,
                signature: String::new(),
                flags: flags(&function.info().execution_env)?,
            });
        }

        let text = |value: Option<String>| value.unwrap_or_else(|| "none".into());
        let number = |value: Option<u32>| text(value.map(|value| value.to_string()));
        let properties = vec![
            ("bits", module.header().class.bits().to_string()),
            (
                "zeinfo_version",
                text(decoded.zeinfo().version.map(|it| it.to_string()).or(notes.zeinfo_version.map(String::from))),
            ),
            ("iab_version", number(notes.iab_version)),
            ("product_family", number(notes.product_family)),
            ("gfx_core", number(notes.gfx_core)),
            ("target_metadata", text(notes.target_metadata.map(|metadata| format!("{:#x}", metadata.0)))),
            ("visa_abi_version", number(notes.visa_abi_version)),
            ("access_detection_version", number(notes.access_detection_version)),
            ("build_options", text(module.build_options().map(String::from))),
            ("l1_cache_policy", text(decoded.zeinfo().l1_cache_policy.map(|policy| policy.name().into()))),
            ("data", text(data(&decoded))),
        ];
        Ok(Self { target: module.target(), properties, code })
    }
}

fn data(decoded: &Decoded<'_>) -> Option<String> {
    let roles = [Role::Constants, Role::ZeroConstants, Role::Variables, Role::ZeroVariables, Role::Strings];
    let sections: Vec<_> = roles.iter().filter_map(|&role| decoded.module().section(role)).collect();
    let size = sections.iter().fold(0u64, |size, section| size.saturating_add(section.size()));
    let contents: Vec<_> = sections.iter().map(|section| (section.role, xxh3_64(&section.data))).collect();
    (size > 0).then(|| format!("{size} bytes #{:08x}", digest(contents) as u32))
}
