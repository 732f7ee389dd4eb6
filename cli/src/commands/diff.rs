use crate::Status;
use crate::options::{self, Select};
use crate::render::{SCREEN_ROWS, count, put};
use crate::terminal::{Look, Safe, Terminal, fit};
use anstyle::AnsiColor;
use std::io::Write;
use std::path::PathBuf;
use zebin::Result;
use zebin::inspect::{Change, DeviceDiff, Diff, KernelChange, demangle};

#[derive(clap::Args)]
pub struct Args {
    /// Any file that holds zebins
    old: PathBuf,
    /// The file to compare it with
    new: PathBuf,
    #[command(flatten)]
    select: Select,
    /// Exit 1 only if spill or private memory grows, SIMD narrows, or a kernel or device disappears
    #[arg(long)]
    fail_on_regression: bool,
    /// List every kernel that differs, not just the first of each device
    #[arg(short, long)]
    all: bool,
    /// JSON, with every difference
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let (old, new) = (options::open(&self.old)?, options::open(&self.new)?);
        let diff = Diff::new(old, new, &self.select.filter()?, |progress| terminal.scanned(progress))?;
        diff.problems.iter().for_each(|problem| terminal.error(problem));
        if self.json {
            terminal.json(&diff)?;
        } else {
            let mut text = String::new();
            diff.devices
                .iter()
                .filter(|device| device.differs())
                .for_each(|device| self.device(device, terminal.look, &mut text));
            if !diff.differs && diff.problems.is_empty() {
                put!(text, "no differences");
            }
            terminal.write_all(text.as_bytes())?;
        }
        Ok(Status::negative_if(if self.fail_on_regression { diff.regressed } else { diff.differs }))
    }

    fn device(&self, device: &DeviceDiff, look: Look, out: &mut String) {
        let (bold, red) = (look.bold(), look.colour(AnsiColor::Red));
        let entries = count(device.kernels.len() as u64, "kernel");
        let name = match (&device.old_device, &device.new_device) {
            (Some(old), None) => return put!(out, "{red}! {old}: device removed{red:#}, with {entries}"),
            (None, Some(new)) => return put!(out, "{bold}{new}{bold:#}: device added, with {entries}"),
            (Some(old), Some(new)) if old != new => format!("{old} -> {new}"),
            (old, _) => old.clone().unwrap_or_default(),
        };
        let with = |status| device.kernels.iter().filter(|kernel| kernel.status == status).count();
        let regressions =
            device.kernels.iter().filter(|kernel| kernel.regressed).count() + usize::from(device.device_lost);
        let counts = [
            (with("changed"), "changed"),
            (with("added"), "added"),
            (with("removed"), "removed"),
            (device.unchanged as usize, "unchanged"),
            (regressions, "regressed"),
        ];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, label)| format!("{number} {label}"))
            .collect();
        put!(out, "{bold}{name}{bold:#}: {}", if counts.is_empty() { "no kernels".into() } else { counts.join(", ") });
        if device.device_lost {
            put!(out, "{red}! the new file does not run on the old device{red:#}");
        }
        for change in &device.changes {
            put!(
                out,
                "  {}",
                look.width
                    .map_or_else(|| describe(change), |width| fit(&describe(change), width.saturating_sub(2)).into())
            );
        }
        let shown = if self.all { usize::MAX } else { SCREEN_ROWS };
        device.kernels.iter().take(shown).for_each(|it| kernel(it, look, out));
        if device.kernels.len() > shown {
            put!(out, "  … and {} more; --all lists them", device.kernels.len() - shown);
        }
    }
}

fn describe(Change { field, old, new, .. }: &Change) -> String {
    match &**field {
        "code" | "payload" => format!("{field} differs"),
        _ if old.is_empty() || new.is_empty() => format!("{field} ({}) -> ({})", Safe(old), Safe(new)),
        _ => format!("{} {} -> {}", Safe(field), Safe(old), Safe(new)),
    }
}

fn kernel(kernel: &KernelChange, look: Look, out: &mut String) {
    let name = Safe(&demangle(&kernel.name)).to_string();
    let name = look.width.map_or((&*name).into(), |width| fit(&name, width.saturating_sub(16)));
    let (mark, style) =
        if kernel.regressed { ('!', look.colour(AnsiColor::Red)) } else { (' ', anstyle::Style::new()) };
    let changes: Vec<_> = kernel.changes.iter().map(describe).collect();
    let changes = if changes.is_empty() { kernel.status.into() } else { changes.join(", ") };
    let separator =
        if look.width.is_some_and(|width| name.len() + changes.len() + 6 > width) { "\n      " } else { " " };
    put!(
        out,
        "{style}{mark} {}{name}{style:#}:{separator}{changes}",
        if kernel.is_function { "function " } else { "" }
    );
}
