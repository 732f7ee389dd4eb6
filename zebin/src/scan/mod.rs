//! Finds zebins inside any file: host libraries, archives, offload containers and compressed
//! images.
//!
//! There is no parser for each wrapper. The search finds a magic number, and proves the structure
//! behind it. Whatever might hold kernels and cannot be read is a [`Program`] with `damage`, so
//! that nothing is passed over.
//!
//! ```no_run
//! for program in zebin::scan::Input::open("libkernels.so")?.programs() {
//!     for stored in &program.modules {
//!         println!("{}: {}", stored.location, stored.parse()?.target());
//!     }
//! }
//! # Ok::<(), zebin::Error>(())
//! ```

mod bookmark;
mod budget;
mod compressed;
mod each;
mod files;
mod find;
mod headers;
mod host;
mod input;
mod load;
mod location;
mod members;
mod program;
mod region;
#[cfg(feature = "inspect")]
mod regular_file;
mod search;
mod span;
mod tally;
mod tape;

pub use bookmark::Bookmark;
pub use each::{Progress, for_each};
pub use input::Input;
pub use location::{Container, ContainerKind, Location};
pub use program::{Program, SharedBytes, Stored};
#[cfg(feature = "inspect")]
pub(crate) use regular_file::read_regular_file;
