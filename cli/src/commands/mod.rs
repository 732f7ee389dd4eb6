//! There is one file for each subcommand.

mod asm;
mod build;
mod check;
mod completions;
mod devices;
mod diff;
mod disasm;
mod dump;
mod extract;
mod man;
mod merge;
mod pack;
mod stats;
mod strip;
mod unpack;

use crate::Status;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
// Only the arguments of the command in use are built.
#[command(defer = true)]
pub enum Command {
    /// Show the devices, kernels and tables of any file that holds zebins
    Dump(dump::Args),
    /// Tell whether Intel's driver would load a file, without a GPU
    Check(check::Args),
    /// Compare two files per device and kernel
    Diff(diff::Args),
    /// Explain kernels: loops, spills, messages, live registers and occupancy
    Stats(stats::Args),
    /// Disassemble kernels and functions
    Disasm(disasm::Args),
    /// Assemble text into bare machine code
    Asm(asm::Args),
    /// Write modules, or one part of each, into a folder
    Extract(extract::Args),
    /// Compile OpenCL C, SPIR-V or LLVM bitcode with ocloc
    Build(build::Args),
    /// Turn a zebin or fat archive into a folder of editable files
    Unpack(unpack::Args),
    /// Turn such a folder, or a hand-written one, into a zebin
    Pack(pack::Args),
    /// Join zebins and fat archives into one archive
    Merge(merge::Args),
    /// Drop debug data, SPIR-V or devices
    Strip(strip::Args),
    /// Look up a GPU's target name, and the builds that run on it
    Devices(devices::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page
    Man(man::Args),
}

impl Command {
    pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
        match self {
            Self::Dump(args) => args.run(terminal),
            Self::Check(args) => args.run(terminal),
            Self::Diff(args) => args.run(terminal),
            Self::Stats(args) => args.run(terminal),
            Self::Disasm(args) => args.run(terminal),
            Self::Asm(args) => args.run(terminal),
            Self::Extract(args) => args.run(terminal),
            Self::Build(args) => args.run(terminal),
            Self::Unpack(args) => args.run(terminal),
            Self::Pack(args) => args.run(terminal),
            Self::Merge(args) => args.run(terminal),
            Self::Strip(args) => args.run(terminal),
            Self::Devices(args) => args.run(terminal),
            Self::Completions(args) => args.run(terminal),
            Self::Man(args) => args.run(terminal),
        }
    }
}
