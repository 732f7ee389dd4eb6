//! Compressed images: zstd frames wherever they lie, and clang's zlib bundles.

use super::budget::Budget;
use super::span::Span;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::{Error, Result};
use bytes::Bytes;
use scroll::{BE, LE, Pread};
use std::io::Read;
use std::sync::{Arc, Weak};
use zstd::zstd_safe;

pub(super) const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// Only the zlib form of a bundle needs its header read, since the zstd form holds a plain frame.
pub(super) const CLANG_BUNDLE: &[u8] = b"CCOB";

const BLOCK_BYTES: u64 = 128 << 10;
const BLOCK_HEADER_BYTES: u64 = 3;
const CHECKSUM_BYTES: u64 = 4;
const SPARE_BYTES: usize = 64 << 20;

/// The bits of a frame's descriptor (RFC 8878, section 3.1.1.1.1).
mod descriptor {
    pub const DICTIONARY: u8 = 0x03;
    pub const CHECKSUM: u8 = 0x04;
    pub const NEVER_SET: u8 = 0x18;
    pub const SINGLE_SEGMENT: u8 = 0x20;
}

/// A compressed image whose structure holds.
#[derive(Clone, Copy)]
pub(super) struct CompressedImage {
    pub length: u64,
    pub unpacked_bound: usize,
    method: Method,
}

#[derive(Clone, Copy)]
enum Method {
    Zstd { declares_size: bool },
    Zlib { stream_start: usize },
}

/// What stands behind a magic number.
pub(super) enum Proof {
    Sound(CompressedImage),
    /// The header is that of an image, but the rest cannot be used. It may still be a constant in
    /// host code.
    Broken(Error),
    NoImage,
}

impl CompressedImage {
    /// Measures the image that starts the span, whose first bytes are `head`.
    pub fn prove(span: &Span, head: &[u8], budget: &Budget) -> Result<Proof> {
        let proof = if head.starts_with(ZSTD) {
            zstd_frame(span, head, budget)?
        } else {
            zlib_bundle(span, head).unwrap_or(Proof::NoImage)
        };
        if let Proof::Sound(image) = &proof {
            budget.unpack(image.unpacked_bound)?;
        }
        Ok(proof)
    }

    /// `room` is the most that it may unpack to.
    pub fn unpack(&self, bytes: &[u8], room: usize, budget: &Arc<Budget>) -> Result<Bytes> {
        let too_large = || {
            error!(
                Limit,
                "a compressed image unpacks past the limit of {MAX_UNPACKED_BYTES} bytes"
            )
        };
        let may_be_too_large = self.unpacked_bound > room;
        let unpacked = match self.method {
            Method::Zstd { declares_size } if !(declares_size && may_be_too_large) => {
                unpack_zstd(bytes, spare_buffer(budget, self.unpacked_bound.min(room)))
            }
            Method::Zlib { stream_start } if !may_be_too_large => {
                unpack_zlib(&bytes[stream_start..], self.unpacked_bound)
            }
            _ => return Err(too_large()),
        };
        match unpacked {
            Ok(bytes) if bytes.len() <= room => Ok(Bytes::from_owner(Lent {
                bytes,
                home: Arc::downgrade(budget),
            })),
            Err(error) if !may_be_too_large => Err(error),
            _ => Err(too_large()),
        }
    }
}

fn unpack_zstd(frame: &[u8], mut buffer: Vec<u8>) -> Result<Vec<u8>> {
    zstd_safe::decompress(&mut buffer, frame)
        .map_err(|code| damaged(zstd_safe::get_error_name(code)))?;
    Ok(buffer)
}

fn unpack_zlib(stream: &[u8], limit: usize) -> Result<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, limit).map_err(damaged)
}

fn damaged(reason: impl std::fmt::Display) -> Error {
    error!(Malformed, "a compressed image is damaged: {reason}")
}

fn broken_at(offset: u64) -> Proof {
    Proof::Broken(
        error!(Malformed, "a compressed image breaks off {offset} bytes in").with_offset(offset),
    )
}

/// An unpacked image, whose memory goes to the file's next one. Fresh pages would cost a quarter of
/// the time of unpacking.
struct Lent {
    bytes: Vec<u8>,
    home: Weak<Budget>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let Some(home) = self.home.upgrade() else {
            return;
        };
        let Ok(mut spares) = home.spare_buffers.lock() else {
            return;
        };
        let kept: usize = spares.iter().map(Vec::capacity).sum();
        if kept + self.bytes.capacity() <= SPARE_BYTES {
            spares.push(std::mem::take(&mut self.bytes));
        }
    }
}

fn spare_buffer(budget: &Budget, capacity: usize) -> Vec<u8> {
    let mut buffer = match budget.spare_buffers.lock() {
        Ok(mut spares) => spares.pop().unwrap_or_default(),
        Err(_) => Vec::new(),
    };
    buffer.clear();
    buffer.reserve_exact(capacity);
    buffer
}

/// The header of one block (RFC 8878, section 3.1.1.2).
struct Block {
    stored_bytes: u64,
    unpacked_bound: u64,
    is_last: bool,
}

impl Block {
    fn parse(header: &[u8]) -> Option<Self> {
        let &[low, middle, high] = header.first_chunk()?;
        let bits = u32::from_le_bytes([low, middle, high, 0]);
        let is_last = bits & 1 != 0;
        let size = u64::from(bits >> 3);
        match bits >> 1 & 3 {
            _ if size > BLOCK_BYTES => None,
            // The block is raw, one repeated byte, or compressed.
            0 => Some(Self {
                stored_bytes: size,
                unpacked_bound: size,
                is_last,
            }),
            1 => Some(Self {
                stored_bytes: 1,
                unpacked_bound: size,
                is_last,
            }),
            2 => Some(Self {
                stored_bytes: size,
                unpacked_bound: BLOCK_BYTES,
                is_last,
            }),
            _ => None,
        }
    }
}

fn frame_header_bytes(descriptor: u8) -> u64 {
    let is_single_segment = descriptor & descriptor::SINGLE_SEGMENT != 0;
    let window_bytes = u64::from(!is_single_segment);
    let size_bytes = match descriptor >> 6 {
        0 => u64::from(is_single_segment),
        power => 1 << power,
    };
    ZSTD.len() as u64 + 1 + window_bytes + size_bytes
}

/// Walks the block headers. The library's own walk cannot be given a budget.
fn zstd_frame(span: &Span, head: &[u8], budget: &Budget) -> Result<Proof> {
    let descriptor = head.get(ZSTD.len()).copied().unwrap_or_default();
    if descriptor & descriptor::NEVER_SET != 0 {
        return Ok(Proof::NoImage);
    }
    if descriptor & descriptor::DICTIONARY != 0 {
        return Ok(Proof::Broken(error!(
            Unsupported,
            "a compressed image needs a dictionary, so it was not read"
        )));
    }
    let Ok(declared) = zstd_safe::get_frame_content_size(head) else {
        return Ok(broken_at(frame_header_bytes(descriptor).min(span.len())));
    };

    let mut length = frame_header_bytes(descriptor);
    let mut bound = 0u64;
    loop {
        budget.read_block_header()?;
        let Some(block) = Block::parse(&span.peek(length, BLOCK_HEADER_BYTES)?) else {
            return Ok(broken_at(length.min(span.len())));
        };
        length += BLOCK_HEADER_BYTES + block.stored_bytes;
        bound = bound.saturating_add(block.unpacked_bound);
        if block.is_last {
            break;
        }
    }
    if descriptor & descriptor::CHECKSUM != 0 {
        length += CHECKSUM_BYTES;
    }

    // No encoder makes data much larger, which weeds out a magic number that is only a constant in
    // host code.
    let unpacked_bound = declared.unwrap_or(bound);
    let is_plausible = unpacked_bound <= bound && length <= 64 + 2 * unpacked_bound;
    if length > span.len() || !is_plausible || declared.is_none() && unpacked_start(span)?.is_none()
    {
        return Ok(broken_at(length.min(span.len())));
    }
    let method = Method::Zstd {
        declares_size: declared.is_some(),
    };
    Ok(Proof::Sound(CompressedImage {
        length,
        unpacked_bound: unpacked_bound.try_into().unwrap_or(usize::MAX),
        method,
    }))
}

/// Returns the first bytes that a frame unpacks to, even if it is damaged further on.
pub(super) fn unpacked_start(span: &Span) -> Result<Option<Vec<u8>>> {
    let first_block = span.peek(0, BLOCK_BYTES + 32)?;
    let decoder = zstd::Decoder::with_buffer(&first_block[..])?.single_frame();
    let mut head = Vec::new();
    let outcome = decoder.take(20).read_to_end(&mut head);
    Ok(outcome.is_ok().then_some(head))
}

/// After the magic come a version, the method (0 for zlib), the sizes that the version has, and a
/// hash.
fn zlib_bundle(span: &Span, head: &[u8]) -> Option<Proof> {
    let narrow = |offset| head.pread_with::<u32>(offset, LE).ok().map(u64::from);
    let wide = |offset| head.pread_with::<u64>(offset, LE).ok();
    let header = match head.strip_prefix(CLANG_BUNDLE)? {
        // Version 1 does not say where it ends, and is only ever a whole file or section.
        [1, 0, 0, 0, ..] => BundleHeader {
            stream_start: 20,
            length: span.len(),
            unpacked: narrow(8)?,
        },
        [2, 0, 0, 0, ..] => BundleHeader {
            stream_start: 24,
            length: narrow(8)?,
            unpacked: narrow(12)?,
        },
        [3, 0, 0, 0, ..] => BundleHeader {
            stream_start: 32,
            length: wide(8)?,
            unpacked: wide(16)?,
        },
        _ => return None,
    };
    let BundleHeader {
        stream_start,
        length,
        unpacked,
    } = header;
    let zlib_header: u16 = head.pread_with(stream_start, BE).ok()?;
    if zlib_header >> 8 != 0x78 || !zlib_header.is_multiple_of(31) || length < stream_start as u64 {
        return None;
    }
    if length > span.len() {
        return Some(broken_at(span.len()));
    }
    let unpacked_bound = unpacked.try_into().unwrap_or(usize::MAX);
    Some(Proof::Sound(CompressedImage {
        length,
        unpacked_bound,
        method: Method::Zlib { stream_start },
    }))
}

struct BundleHeader {
    stream_start: usize,
    length: u64,
    unpacked: u64,
}
