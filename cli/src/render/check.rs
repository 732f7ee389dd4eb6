//! The result of a check as text.

use super::{count, grouped, put};
use crate::terminal::{Look, Safe};
use anstyle::AnsiColor;
use zebin::code::Names;
use zebin::driver::Finding;
use zebin::report::{
    CheckReport, CheckTotals, DeviceVerdict, FileTotals, ModuleCheck, ProgramCheck, ReleaseNote,
    RepeatedFinding,
};
use zebin::{Api, Device, Verdict};

/// In a library, the totals speak for the native programs, and for all others after this many.
const MOST_VERDICTS_OF_A_LIBRARY: usize = 5;

struct Writer<'r> {
    names: Names<'r>,
    text: String,
    look: Look,
    api: Api,
    verdicts_of_libraries: usize,
}

pub fn report(report: &CheckReport, devices: &[Device], look: Look) -> String {
    let modules = report.programs.iter().flat_map(|program| &program.modules);
    let findings = modules.flat_map(|module| &module.findings.listed);
    let mut writer = Writer {
        names: look.names(findings.flat_map(|finding| Names::mentioned_in(&finding.place))),
        text: String::new(),
        look,
        api: report.api,
        verdicts_of_libraries: 0,
    };
    let mut programs = &report.programs[..];
    for file in &report.files {
        let (of_file, rest) = programs.split_at(file.totals.programs as usize);
        writer.file(file, of_file, devices);
        programs = rest;
    }
    for finding in &report.missing_kernels {
        writer.finding("", finding);
    }
    if report.files.len() > 1 {
        writer.verdict_totals("", &report.totals, devices);
    }
    writer.conclusion(report, devices);
    writer.text
}

impl Writer<'_> {
    fn file(&mut self, file: &FileTotals, programs: &[ProgramCheck], devices: &[Device]) {
        for program in programs {
            for verdict in &program.verdicts {
                self.verdict(program, verdict);
            }
            for module in &program.modules {
                self.errors(module);
            }
        }
        for warning in &file.warnings {
            self.warning(warning);
        }
        if programs.iter().any(|program| !program.is_whole_input) {
            self.verdict_totals(&format!("{}: ", Safe(&file.file)), &file.totals, devices);
        }
        for note in &file.other_releases {
            self.release_note(file, note);
        }
    }

    fn verdict(&mut self, program: &ProgramCheck, verdict: &DeviceVerdict) {
        if !program.is_whole_input {
            if verdict.verdict == Verdict::Native
                || self.verdicts_of_libraries == MOST_VERDICTS_OF_A_LIBRARY
            {
                return;
            }
            self.verdicts_of_libraries += 1;
        }
        let colour = self.look.colour(match verdict.verdict {
            Verdict::Native => AnsiColor::Green,
            Verdict::Recompiled => AnsiColor::Yellow,
            Verdict::Rejected => AnsiColor::Red,
        });
        let member = verdict
            .member
            .as_ref()
            .map(|member| format!(" from member {}", Safe(member)))
            .unwrap_or_default();
        let place = program.location.to_string();
        put!(
            self.text,
            "{}: {}: {colour}{}{colour:#}{member}: {}",
            Safe(&place),
            verdict.device,
            verdict.verdict,
            Safe(&self.names.in_message(&verdict.reason))
        );
        if let Some(reason) = &verdict.other_api_reason {
            let other = self.api.other();
            put!(
                self.text,
                "  note: the {other} driver differs: {}: {}",
                verdict.through(other),
                Safe(reason)
            );
        }
    }

    fn errors(&mut self, module: &ModuleCheck) {
        let prefix = format!("{}: ", module.location.with_member());
        for finding in module
            .findings
            .listed
            .iter()
            .filter(|finding| finding.is_error())
        {
            self.finding(&prefix, finding);
        }
        for (code, &number) in &module.findings.unlisted {
            put!(
                self.text,
                "{}… and {} more of [{}]",
                Safe(&prefix),
                grouped(number),
                code.name()
            );
        }
    }

    fn warning(&mut self, warning: &RepeatedFinding) {
        let prefix = if warning.modules > 1 {
            format!(
                "{} ({} for {}): ",
                warning.location.file.display(),
                count(warning.modules, "module"),
                warning.devices.join(", ")
            )
        } else {
            format!("{}: ", warning.location.with_member())
        };
        self.finding(&prefix, &warning.finding);
    }

    fn finding(&mut self, prefix: &str, finding: &Finding) {
        let severity = if finding.is_error() {
            "error"
        } else {
            "warning"
        };
        let colour = self.look.colour(if finding.is_error() {
            AnsiColor::Red
        } else {
            AnsiColor::Yellow
        });
        let code = finding.code;
        put!(
            self.text,
            "{}{colour}{severity}[{}]{colour:#} {}: {}",
            Safe(prefix),
            code.name(),
            Safe(&self.names.in_message(&finding.place)),
            Safe(&self.names.in_message(&finding.message))
        );
        put!(self.text, "  help: {}", code.advice());
    }

    fn release_note(&mut self, file: &FileTotals, note: &ReleaseNote) {
        let programs = if file.totals.programs > 1 {
            format!("{} ", count(note.programs, "program"))
        } else {
            String::new()
        };
        put!(
            self.text,
            "{}: note: {programs}{} on {} by {}: {}",
            Safe(&file.file),
            note.other.verdict,
            note.devices.join(", "),
            note.other.releases.described(),
            Safe(&note.other.reason)
        );
    }

    fn verdict_totals(&mut self, prefix: &str, totals: &CheckTotals, devices: &[Device]) {
        for device in devices {
            let Some(counts) = totals.verdicts.get(&*device.name()) else {
                continue;
            };
            put!(
                self.text,
                "{prefix}{device}: {}: {} native, {} recompiled, {} rejected",
                count(counts.total(), "program"),
                grouped(counts.native),
                grouped(counts.recompiled),
                grouped(counts.rejected)
            );
        }
    }

    fn conclusion(&mut self, report: &CheckReport, devices: &[Device]) {
        let mut verdicts = report.programs.iter().flat_map(|program| &program.verdicts);
        if verdicts
            .any(|verdict| verdict.verdict == Verdict::Recompiled && verdict.compiled.is_none())
        {
            put!(
                self.text,
                "help: a recompile is unproven until --try-compile has tried it with ocloc"
            );
        }
        let totals = &report.totals;
        let unread = totals.unchecked + report.errors.len() as u64;
        let mut parts = Vec::new();
        if totals.errors + totals.warnings > 0 {
            parts.extend([
                count(totals.errors, "error"),
                count(totals.warnings, "warning"),
            ]);
        }
        if unread > 0 {
            parts.push(format!("{} not read", count(unread, "part")));
        }
        if parts.is_empty() && devices.is_empty() {
            parts.push("ok".into());
        }
        if totals.programs > 0 && !parts.is_empty() {
            put!(
                self.text,
                "{} checked: {}",
                count(totals.modules, "module"),
                parts.join(", ")
            );
        }
    }
}
