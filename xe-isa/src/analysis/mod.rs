//! What instructions do, alone and together.

mod distance_waits;
mod examine;
mod flow;
mod footprint;
mod graph;
mod leaders;
mod register_set;
mod token_waits;

pub use examine::{Examination, Fault, FaultKind, RegisterUse, examine, missing_waits};
pub use flow::Flow;
pub use footprint::{Access, Direction, Extent};
pub use graph::{Block, Graph};
pub(crate) use leaders::{Offsets, leaders};
