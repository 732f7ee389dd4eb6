//! `zebin stats`

use crate::Status;
use crate::options::{Files, Select};
use crate::render::{explanation, stats_table};
use crate::terminal::Terminal;
use std::io::Write;
use std::path::PathBuf;
use zebin::Result;
use zebin::report::{Depth, Filter, KernelStats, Stats, StatsRanking, StatsReport, Step};
use zebin::scan::Input;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    select: Select,
    /// Work items in a group, for kernels that require no size [default: the best one]
    #[arg(long, value_name = "N")]
    group_size: Option<u32>,
    /// Make a table, with the worst first [default: loop-spills]
    #[arg(long, value_name = "COLUMN", ignore_case = true)]
    sort: Option<Column>,
    /// Only the first rows of the table
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Add the peak of live registers to the table, which takes longer
    #[arg(long)]
    live: bool,
    /// Where the source files are now, for a build with -g
    #[arg(long, value_name = "DIR")]
    source_dir: Vec<PathBuf>,
    /// JSON, with everything about every kernel that is selected
    #[arg(long)]
    json: bool,
    /// The control-flow graph of each kernel, for Graphviz
    #[arg(long, conflicts_with_all = ["json", "sort", "top", "live"])]
    dot: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Column {
    LoopSpills,
    #[value(alias = "spill")]
    Spills,
    Instructions,
    Dpas,
    Messages,
    Loops,
    Live,
    Occupancy,
    Name,
}

impl Column {
    fn ranking(self) -> StatsRanking {
        match self {
            Self::LoopSpills => StatsRanking::LoopSpills,
            Self::Spills => StatsRanking::Spills,
            Self::Instructions => StatsRanking::Instructions,
            Self::Dpas => StatsRanking::Dpas,
            Self::Messages => StatsRanking::Messages,
            Self::Loops => StatsRanking::Loops,
            Self::Live => StatsRanking::Live,
            Self::Occupancy => StatsRanking::Occupancy,
            Self::Name => StatsRanking::Name,
        }
    }
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        let inputs = self.files.open();
        let mut stats = Stats::default();
        stats.filter = self.select.filter(&inputs)?;
        stats.depth = self.depth(&stats.filter);
        stats.group_size = self.group_size;
        stats.dot = self.dot;
        stats.source_folders = self.source_dir.clone();
        let mut report = analyse(&stats, &inputs, terminal)?;
        let is_one_kernel = report.has_one_name() && !self.wants_table() && !self.dot;
        if is_one_kernel && stats.depth != Depth::Full {
            stats.depth = Depth::Full;
            report = analyse(&stats, &inputs, terminal)?;
        }
        for error in &report.errors {
            terminal.error(error);
        }
        let look = terminal.look;
        if self.json {
            if let Some(column) = self.sort {
                column.ranking().sort(&mut report.kernels);
            }
            serde_json::to_writer(&mut *terminal, &report).map_err(std::io::Error::from)?;
            writeln!(terminal)?;
        } else if self.dot {
            for graph in report.all().filter_map(|kernel| kernel.dot.as_ref()) {
                terminal.write_all(graph.as_bytes())?;
            }
        } else if is_one_kernel {
            let screens = report.all().map(|kernel| explanation::of(kernel, look));
            let screens: Vec<_> = screens.collect();
            terminal.write_all(screens.join("\n").as_bytes())?;
        } else {
            let mut rows: Vec<&KernelStats> = report.all().collect();
            self.sort
                .unwrap_or(Column::LoopSpills)
                .ranking()
                .sort(&mut rows);
            terminal.write_all(stats_table::of(&rows, self.top, look).as_bytes())?;
        }
        self.select
            .conclude(report.all().count(), "kernel", terminal)
    }

    fn wants_table(&self) -> bool {
        self.sort.is_some() || self.top.is_some()
    }

    fn depth(&self, filter: &Filter) -> Depth {
        if self.json || (filter.selects_one_name() && !self.wants_table()) {
            Depth::Full
        } else if self.live || self.sort == Some(Column::Live) {
            Depth::Live
        } else {
            Depth::Counts
        }
    }
}

fn analyse(stats: &Stats, inputs: &[Input], terminal: &mut Terminal) -> Result<StatsReport> {
    stats.run(inputs, |progress| {
        terminal.follow(Step::<()>::Progress(progress));
    })
}
