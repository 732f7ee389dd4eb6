//! Limits on zeinfo text. Real files reach 5 MB.

/// Bytes of text.
pub const MAX_ZEINFO_BYTES: usize = 128 << 20;

/// Bytes of list entries that decoding one text may produce.
pub const MAX_DECODED_ZEINFO_BYTES: usize = 128 << 20;
