//! The C interface: a thin layer over the `zebin` crate. `include/zebin.h` states the contract.
#![expect(
    clippy::missing_safety_doc,
    reason = "the header states one contract for all functions"
)]

mod boundary;
pub mod kernel;
pub mod launch;
pub mod launch_types;
pub mod link;
pub mod module;
pub mod result_types;

pub use boundary::{Bytes, Status, Text, zebin_last_error};
