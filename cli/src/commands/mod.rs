//! One file for each subcommand.

use crate::Status;
use crate::terminal::Terminal;

macro_rules! commands {
    ($($(#[$help:meta])* $variant:ident $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        // Only the arguments of the command in use are built.
        #[command(defer = true)]
        pub enum Command {
            $($(#[$help])* $variant($module::Args),)*
        }

        impl Command {
            pub fn run(&self, terminal: &mut Terminal) -> zebin::Result<Status> {
                let status = match self {
                    $(Self::$variant(args) => args.run(terminal)?,)*
                };
                Ok(status.max(terminal.status()))
            }
        }
    };
}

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
mod strip;
mod unpack;

commands! {
    /// Show the devices, kernels and tables of any file that holds zebins
    Dump dump,
    /// Tell whether Intel's driver would load a file, without a GPU
    Check check,
    /// Compare two files per device and kernel
    Diff diff,
    /// Disassemble kernels and functions with iga64
    Disasm disasm,
    /// Write modules, or one part of each, into a folder
    Extract extract,
    /// Compile OpenCL C, SPIR-V or LLVM bitcode with ocloc
    Build build,
    /// Turn a zebin or fat archive into a folder of editable files
    Unpack unpack,
    /// Turn such a folder, or a hand-written one, into a zebin
    Pack pack,
    /// Join zebins and fat archives into one archive
    Merge merge,
    /// Drop debug data, SPIR-V or devices
    Strip strip,
    /// Look up a GPU's target name, and the builds that run on it
    Devices devices,
    /// Print a shell's completion script
    Completions completions,
    /// Print the manual page
    Man man,
}
