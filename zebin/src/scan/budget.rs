//! What a file has left of its limits. The images inside it draw on the same budget.

use crate::Result;
use crate::limits::{
    BASE_FINDS, BASE_METADATA_BYTES, BYTES_PER_FIND, MAX_DAMAGED, MAX_EXPANSION,
    MAX_METADATA_EXPANSION, MAX_UNPACKED_BYTES,
};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

const BASE_BLOCK_HEADERS: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct Budget {
    unpacked_bytes: Allowance,
    metadata_bytes: Allowance,
    block_headers: Allowance,
    finds: Allowance,
    failures: Allowance,
    /// The memory of unpacked images that are no longer in use.
    pub spare_buffers: Mutex<Vec<Vec<u8>>>,
}

#[derive(Debug)]
struct Allowance(AtomicI64);

impl Allowance {
    fn new(amount: u64) -> Self {
        Self(AtomicI64::new(amount.try_into().unwrap_or(i64::MAX)))
    }

    /// Returns false if the amount was more than what was left.
    fn spend(&self, amount: u64) -> bool {
        let amount = amount.min(u32::MAX.into()) as i64;
        self.0.fetch_sub(amount, Relaxed) >= amount
    }

    fn is_overdrawn(&self) -> bool {
        self.0.load(Relaxed) < 0
    }
}

impl Budget {
    pub fn for_file(size: u64) -> Self {
        let expansion = MAX_EXPANSION.saturating_mul(size);
        Self {
            unpacked_bytes: Allowance::new(expansion.saturating_add(2 * MAX_UNPACKED_BYTES as u64)),
            metadata_bytes: Allowance::new(MAX_METADATA_EXPANSION * size + BASE_METADATA_BYTES),
            block_headers: Allowance::new(size + BASE_BLOCK_HEADERS),
            finds: Allowance::new(size / BYTES_PER_FIND + BASE_FINDS),
            failures: Allowance::new(MAX_DAMAGED as u64),
            spare_buffers: Mutex::default(),
        }
    }

    /// Tells whether a limit has been passed. Whoever passed it has reported that.
    pub fn is_spent(&self) -> bool {
        let all = [
            &self.unpacked_bytes,
            &self.metadata_bytes,
            &self.block_headers,
            &self.finds,
            &self.failures,
        ];
        all.into_iter().any(Allowance::is_overdrawn)
    }

    pub fn unpack(&self, bytes: usize) -> Result<()> {
        if self
            .unpacked_bytes
            .spend(bytes.min(MAX_UNPACKED_BYTES) as u64)
        {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the images unpack past the limit of {MAX_EXPANSION} times the file's size"
        ))
    }

    /// Metadata takes many times its size once it is decoded, so unpacked modules get less of it
    /// than of code.
    pub fn unpack_metadata(&self, bytes: u64) -> Result<()> {
        if self.metadata_bytes.spend(bytes) {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the modules' metadata unpacks past the limit of {MAX_METADATA_EXPANSION} times the \
             file's size"
        ))
    }

    pub fn read_block_header(&self) -> Result<()> {
        if self.block_headers.spend(1) {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the compressed images overlap past the limit of the file's size"
        ))
    }

    /// Counts a module, an archive or a member.
    pub fn count_find(&self) -> Result<()> {
        if self.finds.spend(1) {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the modules and members are past the limit of {BASE_FINDS}, and one more for every \
             {BYTES_PER_FIND} bytes of the file"
        ))
    }

    /// Counts a magic number with no sound structure behind it.
    pub fn count_failure(&self) -> Result<()> {
        if self.failures.spend(1) {
            return Ok(());
        }
        Err(error!(
            Limit,
            "the search stops here, past the limit of {MAX_DAMAGED} damaged images"
        ))
    }
}
