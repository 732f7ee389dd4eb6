//! What instructions do, alone and together.

mod counts;
mod distance_waits;
mod examine;
mod flow;
mod footprint;
mod graph;
mod leaders;
mod liveness;
mod loops;
mod mix;
mod occupancy;
mod predecessors;
mod register_set;
mod token_waits;

pub use counts::Counts;
pub use examine::{Examination, Fault, FaultKind, RegisterUse, examine, missing_waits};
pub use flow::Flow;
pub use footprint::{Access, Direction, Extent};
pub use graph::{Block, Graph};
pub(crate) use leaders::{Offsets, outline};
pub use liveness::Liveness;
pub use loops::{Loop, Loops};
pub use mix::{Mix, Work};
pub use occupancy::{CoreResources, GroupNeeds, Occupancy, OccupancyLimit};
use predecessors::Predecessors;
