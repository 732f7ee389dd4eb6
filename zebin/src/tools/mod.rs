//! Intel's programs: building with `ocloc`, and disassembling with `iga64`.
//!
//! ```no_run
//! use zebin::tools::Build;
//!
//! let build = Build { devices: vec!["bmg-g21".into(), "dg2".into()], ..Build::new("kernel.cl") };
//! let fat_binary = build.run(&mut |_event| {})?;
//! zebin::output::write_file("kernel.bin".as_ref(), &fat_binary)?;
//! # Ok::<(), zebin::Error>(())
//! ```

mod build;
mod cache;
mod command_line;
mod device_list;
mod diagnostics;
mod disasm;
mod find;
mod includes;
mod process;

pub use build::{Build, Event};
pub use cache::default_cache_dir;
pub use disasm::{Disassembler, Instruction, Listing, SourceLine};
pub use find::Tools;
