//! Limits on zeinfo text. Real files reach 5 MB.

/// The longest text.
pub const MAX_ZEINFO_BYTES: usize = 128 << 20;

/// The most bytes of list entries that decoding one text may produce.
pub const MAX_DECODED_ZEINFO_BYTES: usize = 128 << 20;
