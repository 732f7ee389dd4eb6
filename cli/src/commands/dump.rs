//! `zebin dump`

use crate::Status;
use crate::options::{Files, Select};
use crate::render::{self, count};
use crate::terminal::{Look, Terminal};
use std::io::Write;
use zebin::report::{Detail, Dump, ModuleReport, Overview, Ranking, Step};
use zebin::scan::Input;
use zebin::{Error, ErrorKind, Module, Result};

/// A container with more modules than this opens with a summary.
const MODULES_SHOWN_IN_FULL: usize = 8;

const DETAIL_FLAGS: [&str; 7] = [
    "args",
    "sections",
    "symbols",
    "relocations",
    "notes",
    "zeinfo",
    "all",
];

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
    #[arg(long, value_name = "SECTION", conflicts_with_all = DETAIL_FLAGS, conflicts_with_all = ["json", "kernels", "sort", "top"])]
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
    fn ranking(self) -> Ranking {
        match self {
            Self::Spill => Ranking::Spill,
            Self::Private => Ranking::Private,
            Self::Slm => Ranking::Slm,
            Self::Code => Ranking::Code,
            Self::Grf => Ranking::Grf,
            Self::Simd => Ranking::Simd,
            Self::Name => Ranking::Name,
        }
    }
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        let mut dump = Dump::default();
        dump.detail = self.detail();
        let shows_modules = self.modules || dump.detail != Detail::default();
        if shows_modules && self.wants_kernel_table() && !self.json {
            let message = "--kernels, --sort and --top make one table of all kernels, so they \
                           cannot be used with --modules or with the parts of each module";
            return Err(Error::new(ErrorKind::InvalidInput, message.into()));
        }
        let inputs = self.files.open();
        dump.filter = self.select.filter(&inputs)?;
        let look = terminal.look;

        if let Some(name) = &self.hex {
            let hex = |module: &Module<'_>, report: &ModuleReport| {
                Some(render::hex::section(
                    &report.location,
                    module.find_section(name)?,
                    look,
                ))
            };
            let count = print_each(&dump, &inputs, hex, terminal)?;
            return self
                .select
                .conclude(count, &format!("section {name:?}"), terminal);
        }
        let count = if self.json {
            print_json(&dump, &inputs, terminal)?
        } else if self.wants_only_zeinfo() {
            print_each(
                &dump,
                &inputs,
                |_, report| Some(render::module::zeinfo_alone(report)),
                terminal,
            )?
        } else if shows_modules {
            print_each(
                &dump,
                &inputs,
                |_, report| Some(render::module::whole(report, look)),
                terminal,
            )?
        } else {
            // What to show depends on how much there is, so everything is read first.
            let overview = dump.overview(&inputs, |step| {
                terminal.follow(step);
                Ok(())
            })?;
            terminal.write_all(
                self.overview_text(&overview, &dump, &inputs, look)
                    .as_bytes(),
            )?;
            overview.modules.len()
        };
        self.select.conclude(count, "module", terminal)
    }

    fn detail(&self) -> Detail {
        let mut detail = Detail::default();
        detail.arguments = self.all || self.args;
        detail.sections = self.all || self.sections;
        detail.symbols = self.all || self.symbols;
        detail.relocations = self.all || self.relocations;
        detail.notes = self.all || self.notes;
        detail.zeinfo = self.all || self.zeinfo;
        detail
    }

    fn wants_only_zeinfo(&self) -> bool {
        let mut only_zeinfo = Detail::default();
        only_zeinfo.zeinfo = true;
        self.detail() == only_zeinfo
    }

    fn wants_kernel_table(&self) -> bool {
        self.kernels || self.sort.is_some() || self.top.is_some()
    }

    fn overview_text(
        &self,
        overview: &Overview,
        dump: &Dump,
        inputs: &[Input],
        look: Look,
    ) -> String {
        let modules = &overview.modules;
        let summary = overview
            .summary
            .as_ref()
            .filter(|_| modules.len() > MODULES_SHOWN_IN_FULL);
        let mut parts = Vec::new();
        if let Some(summary) = summary {
            parts.push(render::summary::devices(&name_of(inputs), summary, look));
        }
        let lists_selection = summary.is_some() && dump.filter.selects_kernels();
        if (self.wants_kernel_table() || lists_selection) && !modules.is_empty() {
            let column = self.sort.or(self.top.map(|_| Column::Spill));
            let mut rows = overview.rows(column.map(Column::ranking));
            rows.truncate(self.top.unwrap_or(usize::MAX));
            parts.push(render::kernels::across_modules(
                "NAME",
                &rows,
                modules.len(),
                look,
            ));
        } else if summary.is_some() {
            parts.push(render::summary::worst_spills(overview, look));
        } else {
            parts.extend(
                modules
                    .iter()
                    .map(|module| render::module::whole(module, look)),
            );
        }
        parts.join("\n")
    }
}

fn name_of(inputs: &[Input]) -> String {
    match inputs {
        [input] => input.name().to_string_lossy().into(),
        _ => count(inputs.len() as u64, "file"),
    }
}

/// Prints the text of each module as it arrives, and returns their number.
fn print_each(
    dump: &Dump,
    inputs: &[Input],
    render: impl Fn(&Module<'_>, &ModuleReport) -> Option<String> + Sync,
    terminal: &mut Terminal,
) -> Result<usize> {
    let mut count = 0;
    dump.run(
        inputs,
        |_, module, report| render(module, &report),
        |step| {
            if let Some(text) = terminal.follow(step) {
                let separator = if count == 0 { "" } else { "\n" };
                write!(terminal, "{separator}{text}")?;
                count += 1;
            }
            Ok(())
        },
    )?;
    Ok(count)
}

/// Prints each module on a line of its own as it arrives, and returns their number.
fn print_json(dump: &Dump, inputs: &[Input], terminal: &mut Terminal) -> Result<usize> {
    let mut count = 0;
    let mut errors = Vec::new();
    write!(terminal, "{{\"modules\": [")?;
    dump.run(
        inputs,
        |_, _, report| Some(serde_json::to_vec(&report)),
        |step| {
            if let Step::Failed(error) = &step {
                errors.push(error.to_string());
            }
            if let Some(json) = terminal.follow(step) {
                terminal.write_all(if count == 0 { b"\n" } else { b",\n" })?;
                terminal.write_all(&json.map_err(std::io::Error::from)?)?;
                count += 1;
            }
            Ok(())
        },
    )?;
    writeln!(
        terminal,
        "\n], \"errors\": {}}}",
        serde_json::Value::from(errors)
    )?;
    Ok(count)
}
