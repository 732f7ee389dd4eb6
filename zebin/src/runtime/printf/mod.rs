//! Turns a device's printf buffer into text.

mod conversion;
mod float;
mod records;

pub use records::PrintfStrings;
