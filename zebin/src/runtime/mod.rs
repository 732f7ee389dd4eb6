//! Everything between the bytes and a launch: linking, payloads and printf.
//!
//! [`select`](crate::select) picks the module for a device, and
//! [`Module::decode`](crate::Module::decode) gives its kernels.
//! [`Decoded::linker`](crate::Decoded::linker) fills the caller's memory, and
//! [`Kernel::payload`](crate::Kernel::payload) lays out the arguments. `examples/launch.rs` does
//! all four.

mod fields;
mod implicit_args;
mod launch;
mod link;
mod local_ids;
mod payload;
mod printf;

pub use implicit_args::IabLayout;
pub use launch::{Addresses, Argument, Buffer, Image, Launch, NdRange, Sampler};
pub use link::{Global, Linker, Placement, Segment, SegmentKind};
pub use payload::Payload;
pub use printf::PrintfStrings;
