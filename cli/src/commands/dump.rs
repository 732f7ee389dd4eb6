use crate::Status;
use crate::options::{Files, Select};
use crate::render::{self, count, put};
use crate::terminal::{Look, Safe, Terminal};
use std::io::Write;
use zebin::Result;
use zebin::inspect::{CodeReport, Detail, Digests, Filter, ModuleReport, Problem, Summary};
use zebin::scan::{self, Input, Program};

/// A container with more modules than this opens with a summary.
const MODULES_SHOWN_IN_FULL: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    select: Select,
    /// Signatures, requirements and payload layouts
    #[arg(long)]
    args: bool,
    /// The section table
    #[arg(long)]
    sections: bool,
    /// The symbol table
    #[arg(long)]
    symbols: bool,
    /// The relocations
    #[arg(long)]
    relocations: bool,
    /// The IntelGT notes
    #[arg(long)]
    notes: bool,
    /// The zeinfo text
    #[arg(long)]
    zeinfo: bool,
    /// All of the above
    #[arg(short, long)]
    all: bool,
    /// The bytes of one section
    #[arg(long, value_name = "SECTION", conflicts_with = "json")]
    hex: Option<String>,
    /// Every module of a library, instead of a summary
    #[arg(long)]
    modules: bool,
    /// One table of every kernel
    #[arg(long)]
    kernels: bool,
    /// Sort that table, largest first
    #[arg(long, value_name = "COLUMN", ignore_case = true)]
    sort: Option<Column>,
    /// Only its first rows, by spill unless --sort says otherwise
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// JSON, with every module and kernel that is selected
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Column {
    Spill,
    Private,
    Slm,
    Code,
    Grf,
    Simd,
    Name,
}

impl Column {
    fn compare(self, first: &CodeReport, second: &CodeReport) -> std::cmp::Ordering {
        let value = |code: &CodeReport| {
            let needs = &code.requirements;
            match self {
                Self::Spill => needs.spill_bytes.into(),
                Self::Private => needs.private_bytes.into(),
                Self::Slm => needs.slm_bytes.into(),
                Self::Grf => needs.grf.into(),
                Self::Simd => needs.simd.into(),
                Self::Code | Self::Name => code.code_bytes,
            }
        };
        if matches!(self, Self::Name) { first.name.cmp(&second.name) } else { value(second).cmp(&value(first)) }
    }
}

/// The wanted modules of a program, each as `map` renders it, and with what in it could not be read.
type Mapped<R> = Vec<Result<(R, Option<String>), Problem>>;

impl Args {
    fn detail(&self) -> Detail {
        let [arguments, sections, symbols, relocations, notes, zeinfo] =
            [self.args, self.sections, self.symbols, self.relocations, self.notes, self.zeinfo]
                .map(|flag| flag || self.all);
        Detail { sections, symbols, relocations, notes, zeinfo, arguments }
    }

    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        let (filter, inputs, look) = (self.select.filter()?, self.files.open(terminal), terminal.look);
        let mut dump = Dump { inputs: &inputs, filter: &filter, detail: self.detail(), terminal, modules: 0 };
        if self.json {
            dump.json()?;
        } else if let Some(section) = &self.hex {
            dump.stream(|module, report| hex(module, &report, section, look))?;
        } else if self.modules || dump.detail != Detail::default() {
            let is_one_text = dump.detail == Detail { zeinfo: true, ..Detail::default() };
            dump.stream(|_, report| Some(if is_one_text { zeinfo_only(&report) } else { whole(&report, look) }))?;
        } else {
            self.overview(&mut dump)?;
        }
        match (dump.modules, &self.hex) {
            (0, Some(section)) if terminal.status() == Status::Success => {
                Err(self.select.no_match(&format!("section {section:?}")))
            }
            (0, None) if terminal.status() == Status::Success => Err(self.select.no_match("module")),
            _ => Ok(Status::Success),
        }
    }

    /// What to show depends on how much there is, so this reads everything first.
    fn overview(&self, dump: &mut Dump<'_>) -> Result<()> {
        let (mut modules, mut summary, mut text) = (Vec::new(), Summary::default(), String::new());
        let (has_container, filter) = (dump.inputs.iter().any(Input::is_container), dump.filter);
        dump.each(
            |program, stored, _, report| Some((report, has_container.then(|| Digests::new(program, stored, filter)))),
            |_, (report, digests)| {
                digests.into_iter().for_each(|digests| summary.add(&report, digests));
                modules.push(report);
                Ok(())
            },
        )?;
        let (look, is_large) = (dump.terminal.look, has_container && modules.len() > MODULES_SHOWN_IN_FULL);
        if is_large {
            let name = if let [input] = dump.inputs {
                Safe(&input.name().to_string_lossy()).to_string()
            } else {
                count(dump.inputs.len() as u64, "file")
            };
            render::summary::devices(&name, &summary, look, &mut text);
            put!(text);
        }
        if self.kernels || self.sort.is_some() || self.top.is_some() || is_large && dump.filter.kernel.is_some() {
            self.kernel_table(&modules, look, &mut text);
        } else if is_large {
            text.pop();
            render::summary::worst_spills(&modules, look, &mut text);
        } else {
            text = modules.iter().map(|module| whole(module, look)).collect::<Vec<_>>().join("\n");
        }
        Ok(dump.terminal.write_all(text.as_bytes())?)
    }

    fn kernel_table(&self, modules: &[ModuleReport], look: Look, text: &mut String) {
        let mut rows: Vec<_> = modules
            .iter()
            .flat_map(|module| module.code().map(move |code| (Some(module).filter(|_| modules.len() > 1), code)))
            .collect();
        if let Some(column) = self.sort.or(self.top.map(|_| Column::Spill)) {
            rows.sort_by(|first, second| column.compare(first.1, second.1));
        }
        if !modules.is_empty() {
            render::module::code_table("NAME", rows.into_iter().take(self.top.unwrap_or(usize::MAX)), look, text);
            render::module::units(look, text);
        }
    }
}

fn whole(report: &ModuleReport, look: Look) -> String {
    let mut text = String::new();
    render::module::title(report, look, &mut text);
    render::module::header(report, look, &mut text);
    render::module::code(report, look, &mut text);
    render::details::all(report, look, &mut text);
    text
}

/// Alone, the zeinfo is printed as YAML that other programs can read.
fn zeinfo_only(report: &ModuleReport) -> String {
    let mut text = String::new();
    if report.location.offsets != [0] {
        put!(text, "# {}", Safe(&report.location.with_member()));
    }
    render::details::verbatim(report.zeinfo.as_deref().unwrap_or_default(), &mut text);
    text
}

fn hex(module: &zebin::Module<'_>, report: &ModuleReport, name: &str, look: Look) -> Option<String> {
    let named = |name: &str| module.sections().iter().find(|section| section.name == name);
    let section = named(name)
        .or_else(|| named(&format!(".{name}")))
        .or_else(|| module.sections().get(name.parse::<usize>().ok()?))?;
    let (mut text, bold) = (String::new(), look.bold());
    let contents = if section.zero_fill == 0 { "byte" } else { "zero-filled byte" };
    put!(
        text,
        "{bold}{}: {}{bold:#}, {}",
        Safe(&report.location.with_member()),
        Safe(&section.name),
        count(section.size(), contents)
    );
    render::hex::view(&section.data, look, &mut text);
    Some(text)
}

struct Dump<'d> {
    inputs: &'d [Input],
    filter: &'d Filter,
    detail: Detail,
    terminal: &'d mut Terminal,
    /// How many have been consumed.
    modules: usize,
}

impl Dump<'_> {
    /// Maps each report on all cores and consumes the results in order. Returns what could not be read.
    fn each<R: Send>(
        &mut self,
        map: impl Fn(&Program, &scan::Stored, &zebin::Module<'_>, ModuleReport) -> Option<R> + Sync,
        mut consume: impl FnMut(&mut Self, R) -> Result<()>,
    ) -> Result<Vec<String>> {
        let (filter, detail, mut errors) = (self.filter, self.detail, Vec::new());
        let map = |program: &Program| -> Mapped<R> {
            filter.each_module(program, |stored, module| {
                let Some(report) = ModuleReport::new(stored, module, filter, detail) else { return Ok(None) };
                let error = report.error.as_ref().map(|error| format!("{}: {error}", stored.location.with_member()));
                Ok(map(program, stored, module, report).map(|result| (result, error)))
            })
        };
        let refusals = scan::for_each(self.inputs, map, |results, progress| {
            self.terminal.scanned(progress);
            for result in results {
                let error = match result {
                    Ok((result, error)) => consume(self, result).map(|()| self.modules += 1).map(|()| error)?,
                    Err(problem) => Some(problem.to_string()),
                };
                errors.extend(error.inspect(|error| self.terminal.error(error)));
            }
            Ok(())
        })?;
        errors.extend(refusals.iter().inspect(|refusal| self.terminal.error(refusal)).map(ToString::to_string));
        Ok(errors)
    }

    fn stream(&mut self, render: impl Fn(&zebin::Module<'_>, ModuleReport) -> Option<String> + Sync) -> Result<()> {
        let print = |dump: &mut Self, text: String| {
            Ok(write!(dump.terminal, "{}{text}", if dump.modules == 0 { "" } else { "\n" })?)
        };
        self.each(|_, _, module, report| render(module, report), print).map(drop)
    }

    /// A module to a line.
    fn json(&mut self) -> Result<()> {
        write!(self.terminal, "{{\"modules\": [")?;
        let errors = self.each(
            |_, _, _, report| Some(serde_json::to_vec(&report)),
            |dump, json| {
                dump.terminal.write_all(if dump.modules == 0 { b"\n" } else { b",\n" })?;
                Ok(dump.terminal.write_all(&json.map_err(std::io::Error::from)?)?)
            },
        )?;
        Ok(writeln!(self.terminal, "\n], \"errors\": {}}}", serde_json::Value::from(errors))?)
    }
}
