//! The result of a comparison as text.

use super::{SCREEN_ROWS, count, put};
use crate::terminal::{Look, Safe};
use anstyle::{AnsiColor, Style};
use zebin::code::Names;
use zebin::report::{Change, ChangeStatus, DeviceDiff, DiffReport, KernelChange, VerdictChange};

/// Unless every row is asked for, no more changed verdicts than this are listed.
const SCREEN_VERDICTS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Screenful,
    All,
}

struct Writer {
    text: String,
    look: Look,
    rows: Rows,
}

pub fn report(report: &DiffReport, rows: Rows, is_filtered: bool, look: Look) -> String {
    let mut writer = Writer {
        text: String::new(),
        look,
        rows,
    };
    for device in report.devices.iter().filter(|device| device.differs()) {
        writer.device(device);
    }
    for file in &report.swapped_files {
        put!(
            writer.text,
            "{}: it holds other modules than before",
            Safe(file)
        );
    }
    writer.verdicts(&report.verdicts);
    match report.differs {
        Some(false) if report.bytes_differ && is_filtered => {
            put!(writer.text, "no differences in what was selected")
        }
        Some(false) if report.bytes_differ => {
            put!(
                writer.text,
                "no differences that count: the bytes differ only in debug information, \
                 intermediate code, the compiler's stamp or the layout"
            );
        }
        Some(false) => put!(writer.text, "no differences"),
        Some(true) | None => {}
    }
    writer.text
}

impl Writer {
    fn limit(&self, screenful: usize) -> usize {
        if self.rows == Rows::All {
            usize::MAX
        } else {
            screenful
        }
    }

    fn rest(&mut self, total: usize, shown: usize) {
        if total > shown {
            put!(
                self.text,
                "  … and {} more; --all lists them",
                total - shown
            );
        }
    }

    /// A regression is marked, and is red where there is colour.
    fn marked(&self, text: &str, is_regression: bool) -> String {
        let style = if is_regression {
            self.look.colour(AnsiColor::Red)
        } else {
            Style::new()
        };
        let mark = if is_regression { '!' } else { ' ' };
        format!("{style}{mark} {text}{style:#}")
    }

    fn verdicts(&mut self, verdicts: &[VerdictChange]) {
        if verdicts.is_empty() {
            return;
        }
        let bold = self.look.bold();
        put!(
            self.text,
            "{bold}verdicts{bold:#}: {} changed",
            verdicts.len()
        );
        let shown = self.limit(SCREEN_VERDICTS);
        for verdict in verdicts.iter().take(shown) {
            let line = self.marked(&verdict.change.to_string(), verdict.regressed);
            put!(self.text, "{line}");
        }
        self.rest(verdicts.len(), shown);
    }

    fn device(&mut self, device: &DeviceDiff) {
        let bold = self.look.bold();
        let kernels = count(device.kernels.len() as u64, "kernel");
        let name = match (&device.old_device, &device.new_device) {
            (Some(old), None) => {
                let removal = self.marked(&format!("{old}: device removed"), true);
                return put!(self.text, "{removal}, with {kernels}");
            }
            (None, Some(new)) => {
                return put!(
                    self.text,
                    "{bold}{new}{bold:#}: device added, with {kernels}"
                );
            }
            (Some(old), Some(new)) if old != new => format!("{old} -> {new}"),
            (old, _) => old.clone().unwrap_or_default(),
        };
        put!(self.text, "{bold}{name}{bold:#}: {}", counts(device));
        if device.device_lost {
            let line = self.marked("the new file does not run on the old device", true);
            put!(self.text, "{line}");
        }
        for change in &device.changes {
            put!(self.text, "  {}", self.look.fit(&describe(change), 2));
        }
        let shown = self.limit(SCREEN_ROWS);
        let kernels = device.kernels.iter().take(shown);
        let names = self
            .look
            .names(kernels.clone().map(|kernel| kernel.name.as_str()));
        for kernel in kernels {
            self.kernel(kernel, &names);
        }
        self.rest(device.kernels.len(), shown);
    }

    fn kernel(&mut self, kernel: &KernelChange, names: &Names<'_>) {
        let name = self.look.fit_name(&names.with_id(&kernel.name), 16);
        let changes: Vec<_> = kernel.changes.iter().map(describe).collect();
        let changes = if changes.is_empty() {
            kernel.status.to_string()
        } else {
            changes.join(", ")
        };
        let is_too_long = self
            .look
            .width
            .is_some_and(|width| name.len() + changes.len() + 6 > width);
        let separator = if is_too_long { "\n      " } else { " " };
        let kind = if kernel.is_function { "function " } else { "" };
        let title = self.marked(&format!("{kind}{name}"), kernel.regressed);
        put!(self.text, "{title}:{separator}{}", Safe(&changes));
    }
}

fn counts(device: &DeviceDiff) -> String {
    let mut counts = Vec::new();
    for status in [
        ChangeStatus::Changed,
        ChangeStatus::Added,
        ChangeStatus::Removed,
    ] {
        let number = device
            .kernels
            .iter()
            .filter(|kernel| kernel.status == status)
            .count();
        if number > 0 {
            counts.push(format!("{number} {status}"));
        }
    }
    if device.unchanged > 0 {
        counts.push(format!("{} unchanged", device.unchanged));
    }
    if device.regressions() > 0 {
        counts.push(format!("{} regressed", device.regressions()));
    }
    if counts.is_empty() {
        "no kernels".into()
    } else {
        counts.join(", ")
    }
}

fn describe(change: &Change) -> String {
    let Change {
        field, old, new, ..
    } = change;
    if change.is_opaque() {
        format!("{field} differs")
    } else if old.is_empty() || new.is_empty() {
        format!("{field} ({old}) -> ({new})")
    } else {
        format!("{field} {old} -> {new}")
    }
}
