//! A module as its users think of it: kernels and functions, their code, and what they need.

mod body;
mod call_graph;
mod decoded;
mod entry_points;
mod function;
mod kernel;
mod needs;
mod parts;
mod requirements;

pub use body::{Body, BodyRelocation};
pub(crate) use call_graph::HolderFunctions;
pub use decoded::Decoded;
pub use entry_points::EntryPoint;
pub(crate) use entry_points::START_KEYS;
pub use function::Function;
pub use kernel::Kernel;
pub use requirements::Requirements;
pub(crate) use requirements::local_id_channels;
