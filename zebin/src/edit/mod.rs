//! Joining and slimming zebins and fat archives, so that they still load where they did.

mod merge;
mod naming;
mod strip;

pub use merge::{loses_recompilation, merge};
pub use strip::{Strip, Stripped};
