//! `zebin check`

use crate::options::{CompilerOptions, DriverOptions, Files};
use crate::terminal::Terminal;
use crate::{Status, interrupt, render};
use std::io::Write;
use zebin::report::Check;
use zebin::{Device, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("compile_options").args(["no_cache", "ocloc_path", "timeout"]).multiple(true).requires("try_compile"))]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Give the verdict on these devices, instead of checking each module against its own
    #[arg(short, long, value_name = "DEVICE", value_delimiter = ',')]
    device: Vec<String>,
    #[command(flatten)]
    driver: DriverOptions,
    /// Fail if a kernel spills more per thread
    #[arg(long, value_name = "BYTES")]
    max_spill: Option<u32>,
    /// Fail if a kernel has more private memory per thread
    #[arg(long, value_name = "BYTES")]
    max_private: Option<u32>,
    /// Fail if a kernel has more shared local memory
    #[arg(long, value_name = "BYTES")]
    max_slm: Option<u32>,
    /// Fail unless each device can launch this kernel: its name, whole words of it, or a pattern;
    /// may be repeated
    #[arg(long, value_name = "NAME")]
    expect_kernel: Vec<String>,
    /// Also decode the machine code, and examine it against the zeinfo
    #[arg(long)]
    code: bool,
    /// Find out with ocloc whether each recompile would work
    #[arg(long, requires = "device")]
    try_compile: bool,
    #[command(flatten)]
    compiler: CompilerOptions,
    /// JSON, with every program, verdict and finding
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let mut check = Check::default();
        check.devices = Device::find_all(&self.device)?;
        check.driver = self.driver.driver();
        check.gates.max_spill = self.max_spill;
        check.gates.max_private = self.max_private;
        check.gates.max_slm = self.max_slm;
        check.expected_kernels = self.expect_kernel.clone();
        check.code = self.code;
        if self.try_compile {
            interrupt::clean_up_on_signal()?;
            check.try_compile = Some(self.compiler.compiler());
        }
        let report = check.run(&self.files.open(), |progress| terminal.scanned(progress))?;
        for problem in report
            .programs
            .iter()
            .flat_map(|program| &program.unchecked)
        {
            terminal.error(problem);
        }
        for error in &report.errors {
            terminal.error(error);
        }
        if self.json {
            terminal.json(&report)?;
        } else {
            terminal.write_all(
                render::check::report(&report, &check.devices, terminal.look).as_bytes(),
            )?;
        }
        Ok(Status::negative_if(!report.passed))
    }
}
