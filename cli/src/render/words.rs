//! Numbers and sizes for people to read.

use thousands::Separable;

/// Is like `writeln!` to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr $(, $($format:tt)*)?) => {{
        use std::fmt::Write as _;
        let _ = writeln!($text $(, $($format)*)?);
    }};
}
pub(crate) use put;

/// Returns a number as in `1,234,567`.
pub fn grouped(number: u64) -> String {
    number.separate_with_commas()
}

/// Returns a number and its noun, as in `1 kernel` or `1,200 kernels`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// Returns a size as in `512 B` or `3.4 KiB`.
pub fn size(bytes: u64) -> String {
    const UNITS: [&str; 4] = ["B", "KiB", "MiB", "GiB"];
    let power = (bytes.checked_ilog(1024).unwrap_or(0) as usize).min(UNITS.len() - 1);
    if power == 0 {
        return format!("{bytes} B");
    }
    format!(
        "{:.1} {}",
        bytes as f64 / 1024f64.powi(power as i32),
        UNITS[power]
    )
}
