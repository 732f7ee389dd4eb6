//! Everything between the bytes and a launch: requirements, linking, payloads and printf.
//!
//! [`select`](crate::select) picks the module for a device, [`Module::decode`](crate::Module::decode)
//! gives its kernels, [`Decoded::linker`] fills the caller's memory, and [`Kernel::payload`] lays out
//! the arguments. `examples/launch.rs` does all four.

mod call_graph;
mod decoded;
mod implicit_args;
mod launch;
mod link;
mod local_ids;
mod payload;
mod printf;
mod printf_format;
mod requirements;
mod resolve;

pub use decoded::{Decoded, Function, Kernel};
pub use implicit_args::IabLayout;
pub use launch::{Addresses, Argument, Buffer, Image, Launch, NdRange, Sampler};
pub use link::{Global, Linker, Placement, Segment, SegmentKind};
pub use payload::Payload;
pub use printf::PrintfStrings;
pub use requirements::Requirements;
pub(crate) use requirements::local_id_channels;
