//! Turns reports into text. Each function makes a `String`, so that modules can be rendered on any
//! thread.

pub mod check;
pub mod coverage;
mod details;
pub mod devices;
pub mod diff;
pub mod explanation;
pub mod hex;
pub mod kernels;
pub mod listing;
pub mod listing_json;
pub mod module;
mod rows;
mod signature;
pub mod stats_table;
pub mod summary;
mod table;
mod words;

pub(crate) use words::put;
pub use words::{count, grouped, size};

/// This many rows keep a list to one screen.
const SCREEN_ROWS: usize = 20;
