use crate::Status;
use crate::options::{self, ToolOptions};
use crate::terminal::{Safe, Terminal};
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use zebin::Result;
use zebin::tools::{Build, Event, default_cache_dir};

#[derive(clap::Args)]
pub struct Args {
    /// OpenCL C, SPIR-V or LLVM bitcode
    #[arg(required_unless_present = "ocloc_help")]
    source: Option<PathBuf>,
    /// Devices, families (xe2) or ranges (dg2:bmg); several make a fat archive
    #[arg(short, long, value_name = "DEVICE,...", required_unless_present = "ocloc_help")]
    device: Vec<String>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", required_unless_present_any = ["ocloc_help", "dry_run"])]
    output: Option<PathBuf>,
    /// Compiler options, which are recorded in the module
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    options: Vec<String>,
    /// The compiler's internal options
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    internal_options: Vec<String>,
    /// Search this folder for headers, after the source's own
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// How many devices compile at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// The cache folder [default: zebin in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "ZEBIN_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
    /// Print the commands, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Show ocloc's own help
    #[arg(long)]
    ocloc_help: bool,
    /// Further arguments for ocloc
    #[arg(last = true, value_name = "OCLOC_ARGUMENT")]
    ocloc_arguments: Vec<OsString>,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let tools = self.tools.tools()?;
        let Some(source) = self.source.as_ref().filter(|_| !self.ocloc_help) else {
            terminal.write_all(tools.ocloc_help()?.as_bytes())?;
            return Ok(Status::Success);
        };
        let build = Build {
            source: source.clone(),
            devices: self.device.clone(),
            options: self.options.join(" "),
            internal_options: self.internal_options.join(" "),
            include_dirs: self.include.clone(),
            defines: self.define.clone(),
            ocloc_arguments: self.ocloc_arguments.clone(),
            jobs: self.jobs.map(usize::from),
            cache_dir: self.cache_dir.clone().or_else(default_cache_dir).filter(|_| !self.no_cache),
            tools,
        };
        let Some(output) = self.output.as_ref().filter(|_| !self.dry_run) else {
            build.commands()?.iter().try_for_each(|command| writeln!(terminal, "{}", Safe(command)))?;
            return Ok(Status::Success);
        };
        options::protect(output, [source.as_path()])?;
        let bytes = build.run(&mut |event| match event {
            Event::Progress { done, cached, total } => {
                terminal.show_progress(format_args!("building: {done} of {total} ({cached} cached)"))
            }
            Event::Message { text, devices } => {
                text.lines().for_each(|line| terminal.remark(Safe(line)));
                if !devices.is_empty() {
                    terminal.remark(format_args!("  (for {})", Safe(&devices.join(", "))));
                }
            }
            _ => {}
        })?;
        options::write_output(output, &bytes, terminal).map(|()| Status::Success)
    }
}
