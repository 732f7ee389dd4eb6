//! Joining and slimming zebins and fat archives, so that they still load where they did.

mod merge;
mod naming;
mod recompilation;
mod strip;

pub use merge::merge;
pub use recompilation::lost_recompilation;
pub use strip::{Strip, Stripped};
