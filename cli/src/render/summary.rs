//! A whole library at a glance.

use super::{Table, count, module, put, size};
use crate::terminal::Look;
use anstyle::AnsiColor;
use std::cmp::Reverse;
use zebin::inspect::{DeviceSummary, ModuleReport, Summary};
use zebin::scan::grouped;

const BAR_WIDTH: u64 = 40;
const WORST_SPILLS: usize = 10;

/// Label, the character that draws it without colour, and colour.
const SHARES: [(&str, char, AnsiColor); 6] = [
    ("code", '█', AnsiColor::Green),
    ("data", '▆', AnsiColor::Blue),
    ("SPIR-V", '▓', AnsiColor::Cyan),
    ("debug", '▒', AnsiColor::Magenta),
    ("metadata", '░', AnsiColor::Yellow),
    ("duplicates", '·', AnsiColor::Red),
];

fn shares(device: &DeviceSummary) -> [u64; 6] {
    let bytes = &device.bytes;
    [bytes.code, bytes.data, bytes.spirv, bytes.debug, bytes.metadata, device.duplicate_bytes]
}

pub fn devices(name: &str, summary: &Summary, look: Look, out: &mut String) {
    let shared = Some(("shared", &summary.shared)).filter(|(_, shared)| shared.bytes.total > 0);
    let bars: Vec<_> = summary.devices.iter().map(|device| (&*device.device, device)).chain(shared).collect();
    let (bold, all) = (look.bold(), bars.iter().map(|(_, totals)| *totals));
    let sum = |field: fn(&DeviceSummary) -> u64| all.clone().map(field).sum();
    put!(out, "{bold}{name}{bold:#}");
    put!(
        out,
        "  {}, {}, {} unpacked\n",
        count(sum(|it| it.modules), "module"),
        count(sum(|it| it.kernels), "kernel"),
        size(sum(|it| it.bytes.total))
    );

    let mut table = Table::new(&["DEVICE", "IP", ">MODULES", ">KERNELS", ">SPILLING", ">SIZE", ""]);
    for device in &summary.devices {
        table.text(&device.device).text(&device.ip_version.map(|version| version.to_string()).unwrap_or_default());
        table.text(&grouped(device.modules)).text(&grouped(device.kernels)).text(&grouped(device.spilling_kernels));
        table.text(&size(device.bytes.total)).text("");
    }
    table.render(2, look, out);

    put!(out, "\n{bold}Where the bytes go{bold:#}");
    let largest = all.clone().map(|device| device.bytes.total).max().unwrap_or(0).max(1);
    let name_width = bars.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, device) in &bars {
        let (mut bar, mut total, mut drawn) = (String::new(), 0, 0);
        for (bytes, (_, character, colour)) in shares(device).into_iter().zip(SHARES) {
            total += bytes;
            let (end, colour) = ((total * BAR_WIDTH + largest / 2) / largest, look.colour(colour));
            bar += &format!("{colour}{}{colour:#}", character.to_string().repeat((end - drawn) as usize));
            drawn = end;
        }
        put!(out, "  {name:name_width$}  {bar}");
    }
    for row in [0..3, 3..6] {
        let entry = |index: usize| {
            let ((label, character, colour), bytes) =
                (SHARES[index], all.clone().map(|device| shares(device)[index]).sum());
            let colour = look.colour(colour);
            format!("{colour}{character}{colour:#} {:22}", format!("{label} {}", size(bytes)))
        };
        put!(out, "  {}", row.map(entry).collect::<String>().trim_end());
    }
}

pub fn worst_spills(modules: &[ModuleReport], look: Look, out: &mut String) {
    let kernels = modules.iter().flat_map(|module| module.kernels.iter().map(move |kernel| (Some(module), kernel)));
    let mut spilling: Vec<_> = kernels.filter(|(_, kernel)| kernel.requirements.spill_bytes > 0).collect();
    spilling.sort_by_key(|(_, kernel)| Reverse(kernel.requirements.spill_bytes));
    let mut seen = std::collections::HashSet::new();
    // Each kernel once, on the device where it spills most.
    let distinct = spilling.iter().filter(|(_, kernel)| seen.insert(&kernel.name));
    let (bold, dim) = (look.bold(), look.dim());
    if spilling.is_empty() {
        put!(out, "\nNo kernel spills.");
    } else {
        put!(out, "\n{bold}Kernels that spill most{bold:#}");
        module::code_table("KERNEL", distinct.take(WORST_SPILLS).copied(), look, out);
        module::units(look, out);
    }
    put!(out, "  {dim}--kernels lists every kernel, and --modules every module.{dim:#}");
}
