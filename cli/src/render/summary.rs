//! A whole library at a glance.

use super::table::{Table, left, right};
use super::{count, grouped, kernels, put, size};
use crate::terminal::{Look, Safe};
use anstyle::AnsiColor;
use zebin::report::{DeviceSummary, Overview, Summary};

const BAR_COLUMNS: u64 = 40;
const WORST_SPILLS: usize = 10;
const LEGEND_ENTRIES_PER_LINE: usize = 3;

/// One use of a module's bytes.
struct Share {
    label: &'static str,
    /// The character tells the shares apart where there is no colour.
    character: &'static str,
    colour: AnsiColor,
    bytes: fn(&DeviceSummary) -> u64,
}

const SHARES: [Share; 6] = [
    Share {
        label: "code",
        character: "█",
        colour: AnsiColor::Green,
        bytes: |totals| totals.bytes.code,
    },
    Share {
        label: "data",
        character: "▆",
        colour: AnsiColor::Blue,
        bytes: |totals| totals.bytes.data,
    },
    Share {
        label: "SPIR-V",
        character: "▓",
        colour: AnsiColor::Cyan,
        bytes: |totals| totals.bytes.spirv,
    },
    Share {
        label: "debug",
        character: "▒",
        colour: AnsiColor::Magenta,
        bytes: |totals| totals.bytes.debug,
    },
    Share {
        label: "metadata",
        character: "░",
        colour: AnsiColor::Yellow,
        bytes: |totals| totals.bytes.metadata,
    },
    Share {
        label: "duplicates",
        character: "·",
        colour: AnsiColor::Red,
        bytes: |totals| totals.duplicate_bytes,
    },
];

pub fn devices(name: &str, summary: &Summary, look: Look) -> String {
    let mut text = String::new();
    let bold = look.bold();
    let total = &summary.total;
    put!(text, "{bold}{}{bold:#}", Safe(name));
    let copies = match total.kernel_copies {
        0 => String::new(),
        copies => format!(" without {} identical copies", grouped(copies)),
    };
    put!(
        text,
        "  {}, {}{copies}, {} unpacked\n",
        count(total.modules, "module"),
        count(total.kernels, "kernel"),
        size(total.bytes.total)
    );
    device_table(&summary.devices).render(2, look, &mut text);
    put!(text, "\n{bold}Where the bytes go{bold:#}");
    bars(summary, look, &mut text);
    legend(total, look, &mut text);
    text
}

fn device_table(devices: &[DeviceSummary]) -> Table {
    let mut table = Table::new(&[
        left("DEVICE"),
        left("IP"),
        right("MODULES"),
        right("KERNELS"),
        right("SPILLING"),
        right("INVALID"),
        right("SIZE"),
        left(""),
    ]);
    for device in devices {
        table.text(&device.device);
        table.text(
            &device
                .ip_version
                .map(|version| version.to_string())
                .unwrap_or_default(),
        );
        table.text(&grouped(device.modules));
        table.text(&grouped(device.kernels));
        table.text(&grouped(device.spilling_kernels));
        table.text(&if device.invalid_kernels > 0 {
            grouped(device.invalid_kernels)
        } else {
            String::new()
        });
        table.text(&size(device.bytes.total));
        table.text("");
    }
    table
}

fn bars(summary: &Summary, look: Look, out: &mut String) {
    let mut rows = summary.devices.clone();
    if summary.shared.bytes.total > 0 {
        let mut shared = summary.shared.clone();
        shared.device = "shared".into();
        rows.push(shared);
    }
    let largest = rows
        .iter()
        .map(|row| row.bytes.total)
        .max()
        .unwrap_or(0)
        .max(1);
    let name_columns = rows.iter().map(|row| row.device.len()).max().unwrap_or(0);
    for row in &rows {
        put!(
            out,
            "  {:name_columns$}  {}",
            row.device,
            bar(row, largest, look)
        );
    }
}

/// The end of each share is rounded, and not its length, so that the errors do not add up.
fn bar(totals: &DeviceSummary, largest: u64, look: Look) -> String {
    let mut bar = String::new();
    let mut bytes = 0;
    let mut drawn = 0;
    for share in &SHARES {
        bytes += (share.bytes)(totals);
        let end = (bytes * BAR_COLUMNS + largest / 2) / largest;
        let colour = look.colour(share.colour);
        bar += &format!(
            "{colour}{}{colour:#}",
            share.character.repeat((end - drawn) as usize)
        );
        drawn = end;
    }
    bar
}

fn legend(total: &DeviceSummary, look: Look, out: &mut String) {
    for shares in SHARES.chunks(LEGEND_ENTRIES_PER_LINE) {
        let mut line = String::new();
        for share in shares {
            let colour = look.colour(share.colour);
            let entry = format!("{} {}", share.label, size((share.bytes)(total)));
            line += &format!("{colour}{}{colour:#} {entry:22}", share.character);
        }
        put!(out, "  {}", line.trim_end());
    }
}

pub fn worst_spills(overview: &Overview, look: Look) -> String {
    let mut text = String::new();
    let rows = overview.worst_spills(WORST_SPILLS);
    if rows.is_empty() {
        put!(text, "No kernel spills.");
    } else {
        let bold = look.bold();
        put!(text, "{bold}Kernels that spill most{bold:#}");
        text += &kernels::across_modules("KERNEL", &rows, overview.modules.len(), look);
    }
    let dim = look.dim();
    put!(
        text,
        "  {dim}--kernels lists every kernel, and --modules every module.{dim:#}"
    );
    text
}
