//! One module as text.

use super::kernels::{self, KernelTable};
use super::rows::Naming;
use super::{SCREEN_ROWS, count, details, put, size};
use crate::terminal::{Look, Safe};
use zebin::Device;
use zebin::report::{CodeReport, ModuleReport};

const LABEL_COLUMNS: usize = 10;
/// A terminal shows no more of a module's globals than this.
const SCREEN_GLOBALS: usize = 4;

pub fn whole(module: &ModuleReport, look: Look) -> String {
    let mut text = String::new();
    let bold = look.bold();
    put!(
        text,
        "{bold}{}{bold:#}",
        Safe(&module.location.with_member())
    );
    header(module, look, &mut text);
    code(module, look, &mut text);
    details::all(module, look, &mut text);
    text
}

/// Returns the zeinfo as YAML that other programs can read.
pub fn zeinfo_alone(module: &ModuleReport) -> String {
    let mut text = String::new();
    if !module.location.starts_file() {
        put!(text, "# {}", Safe(&module.location.with_member()));
    }
    details::verbatim(module.zeinfo.as_deref().unwrap_or_default(), &mut text);
    text
}

fn header(module: &ModuleReport, look: Look, out: &mut String) {
    let mut line = |label: &str, value: &str| {
        put!(
            out,
            "  {label:<LABEL_COLUMNS$}{}",
            look.fit(value, LABEL_COLUMNS + 2)
        )
    };
    match module.ip_version.and_then(Device::known) {
        Some(device) => line(
            "device",
            &format!("{}, {}", module.target, device.family.name),
        ),
        None => line("device", &module.target.to_string()),
    }
    line(
        "producer",
        &format!(
            "{}, {}-bit, {}",
            module.producer,
            module.bits,
            size(module.bytes.total)
        ),
    );
    let layout = module
        .iab_version
        .map_or("0 (no note)".into(), |version| version.to_string());
    line(
        "format",
        &format!(
            "zeinfo {}, IAB layout {layout}",
            module.zeinfo_version.as_deref().unwrap_or("none")
        ),
    );
    line("options", module.build_options.as_deref().unwrap_or("none"));
    match module.spirv_target {
        Some(triple) => line("SPIR-V", &format!("{triple}, {}", size(module.bytes.spirv))),
        None => line("SPIR-V", "none"),
    }
    for (id, value) in &module.spec_constants {
        line("constant", &format!("{id} = {value}"));
    }
    let most_globals = if look.width.is_some() {
        SCREEN_GLOBALS
    } else {
        usize::MAX
    };
    for (host_name, device_name) in module.host_access.iter().take(most_globals) {
        line("global", &format!("{host_name} = {device_name}"));
    }
}

/// A terminal gets a screenful of the kernels, and one of the functions.
fn code(module: &ModuleReport, look: Look, out: &mut String) {
    let most_rows = if look.width.is_some() {
        SCREEN_ROWS
    } else {
        usize::MAX
    };
    code_table("KERNEL", &module.kernels, most_rows, look, out);
    code_table("FUNCTION", &module.functions, most_rows, look, out);
    invalid_kernels(
        &module.kernels[..most_rows.min(module.kernels.len())],
        look,
        out,
    );
    if module.code().next().is_some() {
        kernels::units(module.code(), look, out);
    } else if module.error.is_none() {
        put!(out, "  no kernels");
    }
}

fn invalid_kernels(kernels: &[CodeReport], look: Look, out: &mut String) {
    let stubs = || {
        kernels
            .iter()
            .filter(|kernel| kernel.invalid_kernel.is_some())
    };
    let names = look.names(stubs().map(|stub| stub.name.as_str()));
    for stub in stubs() {
        let name = look.fit_name(&names.with_id(&stub.name), look.width.unwrap_or(0) / 2);
        let reason = stub.invalid_kernel.as_deref().unwrap_or_default();
        put!(
            out,
            "  invalid kernel {name} can never launch: {}",
            Safe(reason)
        );
    }
}

fn code_table(
    heading: &'static str,
    rows: &[CodeReport],
    most_rows: usize,
    look: Look,
    out: &mut String,
) {
    if rows.is_empty() {
        return;
    }
    let shown = rows.iter().take(most_rows);
    let names = shown.clone().map(|code| code.name.as_str());
    let naming = Naming::new(names, std::iter::empty(), look);
    let mut table = KernelTable::new(heading, naming, look);
    for code in shown {
        table.add(code, None);
    }
    put!(out);
    table.render(out);
    if rows.len() > most_rows {
        put!(
            out,
            "  … of {}; --kernels lists all",
            count(rows.len() as u64, &heading.to_lowercase())
        );
    }
}
