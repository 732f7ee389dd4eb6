//! Compiles kernels with Intel's `ocloc`, in parallel and through a cache.
//!
//! ```no_run
//! use zebin::ocloc::Build;
//!
//! let mut build = Build::new("kernel.cl");
//! build.devices = vec!["bmg-g21".into(), "dg2".into()];
//! let built = build.run(&mut |_event| {})?;
//! zebin::output::write_file("kernel.bin".as_ref(), &built.bytes)?;
//! # Ok::<(), zebin::Error>(())
//! ```

mod arguments;
mod build;
mod cache;
mod compile;
mod device_list;
mod diagnostics;
mod headers;
mod includes;
mod invocation;
mod options;
mod process;
mod source;
mod tools;
mod trial;

pub use build::{Build, Event};
pub use cache::default_cache_dir;
pub use compile::Compiler;
pub use source::Source;
pub use tools::Tools;
