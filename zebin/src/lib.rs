//! Read, check, link, write and build zebins: the ELF files that hold kernels for Intel GPUs.
//!
//! A [`Module`] borrows from the bytes of one zebin. [`Module::decode`] adds its metadata, and
//! leads to each [`Kernel`] and what it needs.
//!
//! ```
//! # #[cfg(feature = "write")] {
//! use zebin::{Device, Module, ModuleBuilder, Verdict, zeinfo};
//!
//! let mut kernel = zeinfo::Kernel { name: "add", ..Default::default() };
//! (kernel.execution_env.simd_size, kernel.execution_env.grf_count) = (16, 128);
//! let code = [0x31; 64]; // Real code comes from a compiler or an assembler.
//! let bytes = ModuleBuilder::new(Device::find("b580")?).kernel(kernel, &code).build()?.to_bytes()?;
//!
//! assert_eq!(zebin::select(&bytes, Device::find("lnl-m")?).verdict, Verdict::Native);
//! let module = Module::parse(&bytes)?;
//! for kernel in module.decode()?.kernels() {
//!     assert_eq!((kernel.name(), kernel.requirements().simd), ("add", 16));
//! }
//! # }
//! # Ok::<(), zebin::Error>(())
//! ```
//!
//! Reading, [`check`] and [`runtime`] need only `alloc`. The rest are default features:
//!
//! | Feature | Adds |
//! |---|---|
//! | `write` | `ModuleBuilder`, `Module::write_to`, `edit` |
//! | `scan` | `scan`: modules inside libraries, archives and compressed images |
//! | `inspect` | `inspect`: reports, summaries, comparisons, signatures |
//! | `folder` | `folder`: a module as editable files |
//! | `ocloc` | `tools`: building with `ocloc`, disassembling with `iga64` |
//! | `serde` | `Serialize` for findings and zeinfo |
#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

#[macro_use]
mod error;

pub mod check;
mod device;
mod finding;
pub mod format;
pub mod limits;
mod read;
pub mod runtime;

#[cfg(feature = "write")]
pub mod edit;
#[cfg(feature = "folder")]
pub mod folder;
#[cfg(feature = "inspect")]
pub mod inspect;
#[cfg(feature = "write")]
pub mod output;
#[cfg(any(feature = "scan", feature = "folder"))]
mod parallel;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "ocloc")]
pub mod tools;
#[cfg(feature = "write")]
mod write;

pub use check::select::{Selection, Verdict, select};
pub use device::{Device, Family, IpVersion, Product};
pub use error::{Error, ErrorKind, Result};
pub use read::*;
pub use runtime::{Decoded, Function, Kernel};
#[cfg(feature = "write")]
pub use write::{ModuleBuilder, Part};
pub use zeinfo_schema as zeinfo;
