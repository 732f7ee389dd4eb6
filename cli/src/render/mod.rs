//! Reports as text. Each function appends to a `String`, so that modules can render on any thread.

pub mod details;
pub mod hex;
pub mod module;
pub mod summary;
mod table;

pub use table::Table;

use zebin::scan::grouped;

/// `writeln!` to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr $(, $($format:tt)*)?) => {{
        use std::fmt::Write as _;
        let _ = writeln!($text $(, $($format)*)?);
    }};
}
pub(crate) use put;

/// `1 kernel`, `1,200 kernels`
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `512 B`, `3.4 KiB`
pub fn size(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(3) {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}iB", bytes as f64 / 1024f64.powi(power as i32), ["K", "M", "G"][power as usize - 1]),
    }
}

/// Rows that keep a list to one screen.
pub const SCREEN_ROWS: usize = 20;
