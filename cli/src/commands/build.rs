//! `zebin build`

use crate::options::{self, CompilerOptions, DriverOptions, Output, STANDARD_STREAM};
use crate::terminal::{Safe, Terminal};
use crate::{Status, interrupt, render};
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use zebin::Result;
use zebin::ocloc::{Build, Event, Source};
use zebin::report::Dump;
use zebin::scan::Input;

#[derive(clap::Args)]
pub struct Args {
    /// OpenCL C, SPIR-V or LLVM bitcode, or `-` for standard input
    #[arg(required_unless_present = "ocloc_help")]
    source: Option<PathBuf>,
    /// Devices, families (xe2) or ranges (dg2:bmg); several make a fat archive
    #[arg(
        short,
        long,
        value_name = "DEVICE,...",
        required_unless_present = "ocloc_help"
    )]
    device: Vec<String>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", required_unless_present_any = ["ocloc_help", "dry_run"])]
    output: Option<Output>,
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
    /// Add debug information
    #[arg(short = 'g')]
    debug: bool,
    #[command(flatten)]
    driver: DriverOptions,
    /// How many devices compile at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    compiler: CompilerOptions,
    /// End with each kernel's registers and memory, as on a terminal
    #[arg(short, long)]
    verbose: bool,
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
        interrupt::clean_up_on_signal()?;
        let Some(source) = self.source.as_ref().filter(|_| !self.ocloc_help) else {
            terminal.write_all(self.compiler.compiler().tools.ocloc_help()?.as_bytes())?;
            return Ok(Status::Success);
        };
        let build = self.build(source)?;
        let Some(output) = self.output.as_ref().filter(|_| !self.dry_run) else {
            for command in build.commands()? {
                writeln!(terminal, "{}", Safe(&command))?;
            }
            return Ok(Status::Success);
        };
        build.refuse_as_output(output.path())?;
        let built = build.run(&mut |event| show(event, terminal))?;
        output.write(&built.bytes, terminal)?;
        for line in render::coverage::losses(&built.losses) {
            terminal.remark(format_args!("note: {line}"));
        }
        if self.verbose || std::io::stderr().is_terminal() {
            let inputs = [Input::from_bytes(output.path(), built.bytes)];
            let overview = Dump::default().overview(&inputs, |_| Ok(()))?;
            for line in render::kernels::lines(&overview.modules, terminal.look) {
                terminal.remark(line);
            }
        }
        Ok(Status::Success)
    }

    fn build(&self, path: &Path) -> Result<Build> {
        // A pipe can be read only once, but the source is needed for the check of the output too.
        let source = if path == STANDARD_STREAM {
            Source::Memory {
                name: "<stdin>".into(),
                bytes: options::read_standard_input()?,
            }
        } else if path.is_file() {
            Source::File(path.into())
        } else {
            Source::Memory {
                name: path.into(),
                bytes: std::fs::read(path).map_err(zebin::Error::io(path))?,
            }
        };
        let mut build = Build::new(source);
        build.devices = self.device.clone();
        build.driver = self.driver.driver();
        build.options = self.options.join(" ");
        build.internal_options = self.internal_options.join(" ");
        build.include_dirs = self.include.clone();
        build.defines = self.define.clone();
        build.debug = self.debug;
        build.ocloc_arguments = self.ocloc_arguments.clone();
        build.jobs = self.jobs.map(usize::from);
        build.compiler = self.compiler.compiler();
        Ok(build)
    }
}

fn show(event: Event<'_>, terminal: &mut Terminal) {
    match event {
        Event::Progress {
            done,
            cached,
            total,
        } => {
            terminal.show_progress(format_args!(
                "building: {done} of {total} ({cached} cached)"
            ));
        }
        Event::Message { text, devices } => {
            for line in text.lines() {
                terminal.remark(Safe(line));
            }
            if !devices.is_empty() {
                terminal.remark(format_args!("  (for {})", Safe(&devices.join(", "))));
            }
        }
        _ => {}
    }
}
