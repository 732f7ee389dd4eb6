//! Compressed images: zstd frames wherever they lie, and clang's zlib bundles.

use super::search::{Budget, spend};
use crate::Result;
use crate::limits::{MAX_EXPANSION, MAX_UNPACKED_BYTES};
use bytes::Bytes;
use scroll::{LE, Pread};
use std::io::Read;
use std::sync::{Arc, Weak};

pub(super) const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// Only the zlib form needs its header read: the zstd form holds a plain frame.
pub(super) const CLANG_BUNDLE: &[u8] = b"CCOB";

const BLOCK_BYTES: usize = 128 << 10;
const SPARE_BYTES: usize = 64 << 20;

/// A compressed image whose structure holds.
#[derive(Clone, Copy)]
pub(super) struct Image {
    pub unpacked_bound: usize,
    /// Where the zlib stream starts; `None` for zstd.
    zlib_start: Option<usize>,
}

impl Image {
    /// The image that starts here and its length, `None` for a chance magic, or why it breaks off.
    pub fn prove(bytes: &[u8], budget: &Budget) -> Result<Option<(Self, usize)>> {
        let proven = if bytes.starts_with(ZSTD) { zstd_frame(bytes, budget)? } else { zlib_bundle(bytes) };
        if proven.is_some_and(|(image, _)| !spend(&budget.unpacked_bytes, image.unpacked_bound.min(MAX_UNPACKED_BYTES)))
        {
            return Err(error!(Limit, "the images unpack past the limit of {MAX_EXPANSION} times the file's size"));
        }
        Ok(proven)
    }

    pub fn unpack(&self, bytes: &[u8], room: usize, budget: &Arc<Budget>) -> Result<Bytes> {
        let is_declared = self.zlib_start.is_some()
            || zstd::zstd_safe::get_frame_content_size(bytes).is_ok_and(|size| size.is_some());
        let too_large = || error!(Limit, "a compressed image unpacks past the limit of {MAX_UNPACKED_BYTES} bytes");
        if self.unpacked_bound > room && is_declared {
            return Err(too_large());
        }
        let unpacked = match self.zlib_start {
            Some(start) => {
                miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bytes[start..], self.unpacked_bound)
                    .map_err(|error| error.to_string())
            }
            None => {
                let mut buffer = spare_buffer(budget, self.unpacked_bound.min(room));
                match zstd::zstd_safe::decompress(&mut buffer, bytes) {
                    Ok(length) if length <= room => Ok(buffer),
                    failed => Err(failed.map_or_else(zstd::zstd_safe::get_error_name, |_| "too large").into()),
                }
            }
        };
        unpacked.map(|bytes| Bytes::from_owner(Lent { bytes, home: Arc::downgrade(budget) })).map_err(|why| {
            match self.unpacked_bound > room {
                true => too_large(),
                false => error!(Malformed, "a compressed image is damaged: {why}"),
            }
        })
    }
}

/// An unpacked image, whose memory goes to the file's next one: faulting in fresh pages costs a
/// quarter of the time that unpacking does.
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
        if let Some(home) = self.home.upgrade()
            && let Ok(mut spares) = home.spare_buffers.lock()
            && spares.iter().map(Vec::capacity).sum::<usize>() + self.bytes.capacity() <= SPARE_BYTES
        {
            spares.push(std::mem::take(&mut self.bytes));
        }
    }
}

fn spare_buffer(budget: &Budget, capacity: usize) -> Vec<u8> {
    let mut buffer = budget.spare_buffers.lock().ok().and_then(|mut spares| spares.pop()).unwrap_or_default();
    buffer.clear();
    buffer.reserve_exact(capacity);
    buffer
}

/// Walks the block headers (RFC 8878, section 3.1.1). The library's own walk cannot be given a budget.
fn zstd_frame(bytes: &[u8], budget: &Budget) -> Result<Option<(Image, usize)>> {
    // Bits 3 and 4 are never set, and a frame that needs a dictionary cannot be read.
    let (Some(&descriptor), Ok(declared)) =
        (bytes.get(4).filter(|&it| it & 0x1b == 0), zstd::zstd_safe::get_frame_content_size(bytes))
    else {
        return Ok(None);
    };
    let is_single_segment = descriptor & 0x20 != 0;
    let mut offset =
        5 + usize::from(!is_single_segment) + [usize::from(is_single_segment), 2, 4, 8][usize::from(descriptor >> 6)];
    let broken = |offset: usize| error!(Malformed, "a compressed image breaks off {offset} bytes in");
    let mut bound = 0usize;
    loop {
        if !spend(&budget.block_headers, 1) {
            return Err(error!(Limit, "the compressed images overlap past the limit of the file's size"));
        }
        let &[low, middle, high] =
            bytes.get(offset..).and_then(|rest| rest.first_chunk()).ok_or_else(|| broken(offset))?;
        let header = u32::from_le_bytes([low, middle, high, 0]) as usize;
        let (stored, unpacked) = match (header >> 1 & 3, header >> 3) {
            (0, size @ 0..=BLOCK_BYTES) => (size, size),
            (1, size @ 0..=BLOCK_BYTES) => (1, size),
            (2, size @ 0..=BLOCK_BYTES) => (size, BLOCK_BYTES),
            _ => return Err(broken(offset)),
        };
        (offset, bound) = (offset + 3 + stored, bound.saturating_add(unpacked));
        if header & 1 != 0 {
            break;
        }
    }
    let length = offset + if descriptor & 4 != 0 { 4 } else { 0 };
    let unpacked_bound = declared.map_or(bound, |size| size.try_into().unwrap_or(usize::MAX));
    // No encoder makes data much larger, which weeds out a magic that is only a constant in host code.
    let is_plausible = unpacked_bound <= bound
        && length <= 64 + 2 * unpacked_bound
        && (declared.is_some() || unpacked_start(bytes).is_some());
    if length > bytes.len() || !is_plausible {
        return Err(broken(length.min(bytes.len())));
    }
    Ok(Some((Image { unpacked_bound, zlib_start: None }, length)))
}

/// The first bytes that a frame unpacks to, even if it is damaged further on.
pub(super) fn unpacked_start(bytes: &[u8]) -> Option<[u8; 20]> {
    let mut head = [0; 20];
    let first_block = &bytes[..bytes.len().min(BLOCK_BYTES + 32)];
    zstd::Decoder::with_buffer(first_block).ok()?.single_frame().read_exact(&mut head).ok().map(|()| head)
}

/// After the magic: a version, the method (0 for zlib), the sizes that the version has, and a hash.
fn zlib_bundle(bytes: &[u8]) -> Option<(Image, usize)> {
    let narrow = |offset| bytes.pread_with::<u32>(offset, LE).ok().map(|size| size as usize);
    let wide = |offset| usize::try_from(bytes.pread_with::<u64>(offset, LE).ok()?).ok();
    let (start, length, unpacked_bound) = match bytes.strip_prefix(CLANG_BUNDLE)? {
        // Version 1 does not say where it ends, and is only ever a whole file or section.
        [1, 0, 0, 0, ..] => (20, bytes.len(), narrow(8)?),
        [2, 0, 0, 0, ..] => (24, narrow(8)?, narrow(12)?),
        [3, 0, 0, 0, ..] => (32, wide(8)?, wide(16)?),
        _ => return None,
    };
    let zlib_header: u16 = bytes.get(..length)?.pread_with(start, scroll::BE).ok()?;
    (zlib_header >> 8 == 0x78 && zlib_header.is_multiple_of(31))
        .then_some((Image { unpacked_bound, zlib_start: Some(start) }, length))
}
