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
//! kernel.execution_env.simd_size = 16;
//! kernel.execution_env.grf_count = 128;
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
//! Reading, [`isa`], [`driver`] and [`runtime`] need only `alloc`. The rest are default features:
//!
//! | Feature | Adds |
//! |---|---|
//! | `write` | `ModuleBuilder`, `Module::write_to` and the module `edit` make and change zebins. |
//! | `scan` | The module `scan` finds zebins inside libraries, archives and compressed images. |
//! | `inspect` | The modules `report` and `code` describe, check, disassemble and compare whole files. |
//! | `folder` | The module `folder` turns a zebin into editable files and back. |
//! | `ocloc` | The module `ocloc` compiles with `ocloc`. |
//! | `serde` | Findings and the zeinfo implement `Serialize`. |
#![cfg_attr(not(feature = "std"), no_std)]

extern crate alloc;

#[macro_use]
mod error;

mod assembly;
mod device;
pub mod driver;
mod finding;
pub mod format;
pub mod limits;
mod model;
mod read;
mod release;
pub mod runtime;
mod spirv;
mod verify;

#[cfg(feature = "inspect")]
pub mod code;
#[cfg(any(feature = "inspect", feature = "folder"))]
mod debug;
#[cfg(feature = "write")]
pub mod edit;
#[cfg(feature = "folder")]
pub mod folder;
#[cfg(feature = "ocloc")]
pub mod ocloc;
#[cfg(feature = "write")]
pub mod output;
#[cfg(any(feature = "scan", feature = "folder"))]
mod parallel;
#[cfg(feature = "inspect")]
pub mod report;
#[cfg(feature = "scan")]
pub mod scan;
#[cfg(feature = "std")]
mod suggest;
#[cfg(feature = "write")]
mod write;

pub use self::spirv::SpirV;
pub use assembly::assemble;
pub use device::{Core, Device, Family, IpVersion, Product};
pub use driver::{Selection, Verdict, select};
pub use error::{Error, ErrorKind, Result};
pub use model::{Body, BodyRelocation, Decoded, EntryPoint, Function, Kernel, Requirements};
pub use read::{
    Archive, Class, Header, Member, Module, Note, Notes, Relocation, Section, SpecConstant, Symbol,
    Target, TargetMetadata,
};
pub use release::{Api, Driver, Release, Releases};
#[cfg(feature = "write")]
pub use write::{ModuleBuilder, Part};
pub use xe_isa as isa;
pub use zeinfo_schema as zeinfo;
