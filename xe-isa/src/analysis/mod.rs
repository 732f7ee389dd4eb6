//! What instructions do, alone and together.

mod flow;

pub use flow::Flow;
