//! What a comparison keeps of a module.

use crate::code::Signatures;
use crate::format::{Binding, HOLDER, Role, SymbolType, code_length};
use crate::report::Filter;
use crate::{Body, Decoded, Module, Requirements, Result, Target};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};
use zeinfo_schema::{self as zeinfo, ExecutionEnv};

const DATA_ROLES: [Role; 5] = [
    Role::Constants,
    Role::ZeroConstants,
    Role::Variables,
    Role::ZeroVariables,
    Role::Strings,
];

/// These keys of `execution_env` are compared as requirements, or only follow from the code.
const KEYS_COMPARED_ELSEWHERE: [&str; 7] = [
    "grf_count",
    "simd_size",
    "slm_size",
    "private_size",
    "spill_size",
    "offset_to_skip_per_thread_data_load",
    "offset_to_skip_set_ffid_gp",
];

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its name in a module's report, or in the zeinfo.
    pub field: String,
    /// The old value.
    pub old: String,
    /// The new value.
    pub new: String,
}

impl Change {
    pub(super) fn of(field: &str, old: impl Display, new: impl Display) -> Option<Self> {
        let change = Self {
            field: field.into(),
            old: old.to_string(),
            new: new.to_string(),
        };
        (change.old != change.new).then_some(change)
    }

    pub(super) fn of_digests(field: &str, old: u64, new: u64) -> Option<Self> {
        (old != new).then(|| Self {
            field: field.into(),
            old: short(old),
            new: short(new),
        })
    }

    /// Tells whether its values are only hashes, which say nothing to a reader.
    pub fn is_opaque(&self) -> bool {
        matches!(&*self.field, "code" | "payload" | "placement")
    }
}

/// The values of each thing about a module as a whole, by its name.
#[derive(Default)]
struct Properties(BTreeMap<&'static str, Vec<String>>);

impl Properties {
    fn add_all(&mut self, name: &'static str, values: impl IntoIterator<Item = String>) {
        let mut values = Vec::from_iter(values);
        values.sort();
        self.0.insert(name, values);
    }

    fn add(&mut self, name: &'static str, value: Option<impl Display>) {
        self.add_all(
            name,
            [value.map_or_else(|| "none".into(), |value| value.to_string())],
        );
    }
}

pub(super) struct ModulePrint {
    pub target: Target,
    pub properties: BTreeMap<&'static str, Vec<String>>,
    pub bodies: Vec<BodyPrint>,
    /// A hash of all that the driver loads, with the place of each part.
    pub digest: u64,
}

pub(super) struct BodyPrint {
    pub name: String,
    pub is_function: bool,
    /// A hash of the names in its module, which tells apart the modules that repeat a kernel.
    pub module: u64,
    pub requirements: Requirements,
    pub invalid_reason: Option<String>,
    pub code_bytes: u64,
    /// A hash of its code and relocations.
    pub code: u64,
    /// A hash of the payload's layout, and of all else in its zeinfo entry.
    pub layout: u64,
    pub signature: String,
    /// The other keys of its `execution_env`.
    pub settings: BTreeMap<String, String>,
    /// A hash of everything that is compared.
    pub digest: u64,
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn short(digest: u64) -> String {
    format!("#{:08x}", digest as u32)
}

impl ModulePrint {
    pub fn new(module: &Module<'_>, filter: &Filter) -> Result<Self> {
        let decoded = module.decode()?;
        let mut names: Vec<_> = decoded.kernels().map(|kernel| kernel.name()).collect();
        names.sort_unstable();
        let names = digest(names);
        let signatures = Signatures::new(module);
        let bodies: Vec<_> = filter
            .bodies(&decoded)
            .map(|body| BodyPrint::new(body, names, &signatures))
            .collect();
        let properties = properties(&decoded)?;
        let mut body_digests: Vec<_> = bodies
            .iter()
            .map(|body| digest((&body.name, body.digest)))
            .collect();
        body_digests.sort_unstable();
        let digest = digest((&properties, body_digests, placement(&decoded)));
        Ok(Self {
            target: module.target(),
            properties,
            bodies,
            digest,
        })
    }
}

impl BodyPrint {
    fn new(body: Body<'_>, module: u64, signatures: &Signatures<'_>) -> Self {
        let relocations: Vec<_> = body.relocations().collect();
        let environment = body.environment();
        let entry_points = [
            environment.offset_to_skip_per_thread_data_load,
            environment.offset_to_skip_set_ffid_gp,
        ];
        let mut print = Self {
            name: body.name().into(),
            is_function: body.is_function(),
            module,
            requirements: body.requirements(),
            invalid_reason: body.invalid_reason().map(String::from),
            code_bytes: body.code().len() as u64,
            code: digest((
                xxh3_64(without_build_stamp(body.code())),
                relocations,
                entry_points,
            )),
            layout: 0,
            signature: String::new(),
            settings: settings(environment),
            digest: 0,
        };
        if let Body::Kernel(kernel) = body {
            let mut rest = zeinfo::Kernel {
                name: "",
                execution_env: ExecutionEnv::default(),
                ..kernel.info().clone()
            };
            rest.user_attributes.invalid_kernel = "";
            print.layout = xxh3_64(&serde_json::to_vec(&rest).unwrap_or_default());
            print.signature = signatures.of(body).to_string();
        }
        let Requirements {
            simd,
            grf,
            slm_bytes,
            private_bytes,
            spill_bytes,
            needs_printf_buffer,
            ..
        } = print.requirements;
        let sizes = [simd, grf, slm_bytes, private_bytes, spill_bytes];
        print.digest = digest((
            print.code,
            print.code_bytes,
            print.layout,
            &print.signature,
            &print.settings,
            &print.invalid_reason,
            sizes,
            needs_printf_buffer,
        ));
        print
    }
}

/// IGC ends a kernel with four moves to the null register, which never run.
///
/// They hold a hash of the whole source and the options, and the kernel's number.
fn without_build_stamp(code: &[u8]) -> &[u8] {
    const MOVE_OPCODES: [u8; 2] = [0x01, 0x61];
    let Some((before, stamp)) = code.split_last_chunk::<64>() else {
        return code;
    };
    let differ_only_in_value = stamp
        .chunks(16)
        .all(|instruction| instruction[..12] == stamp[..12]);
    let third_value_is_zero = stamp[44..48] == [0; 4];
    if MOVE_OPCODES.contains(&stamp[0]) && differ_only_in_value && third_value_is_zero {
        before
    } else {
        code
    }
}

fn settings(environment: &ExecutionEnv<'_>) -> BTreeMap<String, String> {
    let mut settings = BTreeMap::new();
    let Ok(Value::Object(entries)) = serde_json::to_value(environment) else {
        return settings;
    };
    for (key, value) in entries {
        if !KEYS_COMPARED_ELSEWHERE.contains(&&*key) {
            settings.insert(
                key,
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from),
            );
        }
    }
    settings
}

fn properties(decoded: &Decoded<'_>) -> Result<BTreeMap<&'static str, Vec<String>>> {
    let module = decoded.module();
    let notes = module.notes()?;
    let zeinfo = decoded.zeinfo();
    let version = zeinfo.version.map(|version| version.to_string());
    let host_names = zeinfo
        .global_host_access_table
        .iter()
        .map(|entry| format!("{} = {}", entry.host_name, entry.device_name));
    let constants = module
        .spec_constants()
        .map(|constant| format!("{} = {}", constant.id, constant.value));

    let mut properties = Properties::default();
    properties.add("bits", Some(module.header().class.bits()));
    properties.add(
        "zeinfo_version",
        version.as_deref().or(notes.zeinfo_version),
    );
    properties.add("iab_version", notes.iab_version);
    properties.add("product_family", notes.product_family);
    properties.add("gfx_core", notes.gfx_core);
    properties.add(
        "target_metadata",
        notes
            .target_metadata
            .map(|metadata| format!("{:#x}", metadata.0)),
    );
    properties.add("visa_abi_version", notes.visa_abi_version);
    properties.add("access_detection_version", notes.access_detection_version);
    properties.add("build_options", module.build_options());
    properties.add(
        "l1_cache_policy",
        zeinfo.l1_cache_policy.map(|policy| policy.name()),
    );
    properties.add("data", data(module));
    properties.add_all("pointers", pointers(module));
    properties.add_all("globals", globals(module));
    properties.add_all("host_access", host_names);
    properties.add_all(
        "required_libs",
        zeinfo
            .required_libs
            .iter()
            .map(|library| library.to_string()),
    );
    properties.add_all("spec_constants", constants);
    Ok(properties.0)
}

fn data(module: &Module<'_>) -> Option<String> {
    let mut size = 0u64;
    let mut contents = Vec::new();
    for section in DATA_ROLES
        .iter()
        .filter_map(|&role| module.section(role))
        .filter(|section| section.size() > 0)
    {
        size = size.saturating_add(section.size());
        contents.push(digest((
            section.role,
            section.size(),
            xxh3_64(&section.data),
        )));
    }
    (size > 0).then(|| format!("{size} bytes {}", short(digest(contents))))
}

fn data_section_name<'m>(module: &'m Module<'_>, index: usize) -> Option<&'m str> {
    let section = module
        .sections()
        .get(index)
        .filter(|section| DATA_ROLES.contains(&section.role))?;
    Some(&section.name)
}

/// Many relocations can name one long symbol, so a long name is given as its start and a hash.
fn bounded(name: &str) -> String {
    const MOST_BYTES: usize = 200;
    if name.len() <= MOST_BYTES {
        return name.into();
    }
    format!(
        "{}{}",
        &name[..name.floor_char_boundary(MOST_BYTES)],
        short(xxh3_64(name.as_bytes()))
    )
}

fn pointers(module: &Module<'_>) -> Vec<String> {
    let mut targets = hashbrown::HashMap::new();
    let mut pointers = Vec::new();
    for relocation in module.relocations() {
        if let Some(section) = data_section_name(module, relocation.section) {
            let target = targets
                .entry(relocation.symbol)
                .or_insert_with(|| bounded(module.symbol_name(relocation.symbol)));
            pointers.push(format!(
                "{section}+{} to {target}{:+} as {}",
                relocation.offset, relocation.addend, relocation.kind
            ));
        }
    }
    pointers
}

fn globals(module: &Module<'_>) -> Vec<String> {
    let mut globals = Vec::new();
    for symbol in module
        .symbols()
        .iter()
        .filter(|symbol| symbol.binding == Binding::GLOBAL)
    {
        if let Some(section) = data_section_name(module, symbol.section.into()) {
            globals.push(format!(
                "{} of {} bytes at {section}+{}",
                symbol.name, symbol.size, symbol.value
            ));
        }
    }
    globals
}

/// Hashes what else decides the linked image: where each symbol is, and the code that belongs to no
/// body.
fn placement(decoded: &Decoded<'_>) -> u64 {
    let module = decoded.module();
    let mut parts = Vec::new();
    for symbol in module
        .symbols()
        .iter()
        .filter(|symbol| matches!(symbol.kind, SymbolType::FUNC | SymbolType::OBJECT))
    {
        let Some(section) = module.sections().get(usize::from(symbol.section)) else {
            continue;
        };
        let is_loaded = section.role == Role::Code || DATA_ROLES.contains(&section.role);
        if is_loaded && section.kernel() != Some(&symbol.name) {
            parts.push(digest((
                &symbol.name,
                section.role,
                symbol.value,
                symbol.binding.0,
            )));
        }
    }
    for section in module
        .sections()
        .iter()
        .filter(|section| section.zero_fill > 0 && DATA_ROLES.contains(&section.role))
    {
        parts.push(digest((section.role, section.align.max(1))));
    }
    for kernel in decoded.kernels() {
        let padding = kernel
            .section()
            .map_or(&[][..], |section| &section.data[kernel.code().len()..]);
        parts.push(digest((
            kernel.name(),
            xxh3_64(&padding[..code_length(padding)]),
        )));
    }
    for holder in decoded
        .entries()
        .filter(|entry| entry.name() == HOLDER)
        .take(1)
    {
        parts.push(holder_digest(Body::Kernel(holder), module));
    }
    let unlisted = module
        .sections()
        .iter()
        .enumerate()
        .filter(|(index, section)| {
            section.role == Role::Code && decoded.entry_of_section(*index).is_none()
        });
    parts.extend(unlisted.map(|(_, section)| digest((&section.name, xxh3_64(&section.data)))));
    parts.sort_unstable();
    digest(parts)
}

/// The holder's section also has the functions that the zeinfo does not list.
fn holder_digest(holder: Body<'_>, module: &Module<'_>) -> u64 {
    let bytes = holder
        .section_index()
        .map_or(&[][..], |index| &module.sections()[index].data);
    let mut relocations = Vec::new();
    for relocation in module
        .relocations()
        .filter(|relocation| Some(relocation.section) == holder.section_index())
    {
        relocations.push(digest((
            relocation.offset,
            relocation.kind,
            module.symbol_name(relocation.symbol),
            relocation.addend,
        )));
    }
    relocations.sort_unstable();
    digest((
        xxh3_64(without_build_stamp(&bytes[..code_length(bytes)])),
        relocations,
    ))
}
