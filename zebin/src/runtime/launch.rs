//! What a caller supplies for one launch.

use crate::limits::MAX_GROUP_SIZE;
use crate::{Kernel, Requirements, Result};

/// One launch of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'l> {
    /// The work items.
    pub range: NdRange,
    /// The explicit arguments, in order.
    pub arguments: &'l [Argument<'l>],
    /// The memory that the runtime provides.
    pub addresses: Addresses,
}

/// The work items of a launch. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    /// The number of dimensions, from 1 to 3.
    pub dimensions: u32,
    /// The number of work items in a work group.
    pub local_size: [u32; 3],
    /// The number of work items in all, which is a multiple of `local_size`.
    pub global_size: [u64; 3],
    /// The first global id.
    pub global_offset: [u64; 3],
}

impl NdRange {
    /// Makes a range with `N` dimensions and no offset.
    pub fn new<const N: usize>(global_size: [u64; N], local_size: [u32; N]) -> Self {
        Self {
            dimensions: N as u32,
            local_size: core::array::from_fn(|axis| local_size.get(axis).copied().unwrap_or(1)),
            global_size: core::array::from_fn(|axis| global_size.get(axis).copied().unwrap_or(1)),
            global_offset: [0; 3],
        }
    }

    /// Checks the range, and counts the work groups in each dimension.
    pub(super) fn group_count(&self) -> Result<[u32; 3]> {
        let Self {
            dimensions,
            local_size,
            global_size,
            ..
        } = self;
        if !(1..=3).contains(dimensions) {
            return Err(error!(
                InvalidInput,
                "a range has 1, 2 or 3 dimensions, not {dimensions}"
            ));
        }
        let items = local_size
            .iter()
            .fold(1u64, |items, &size| items.saturating_mul(size.into()));
        if items > MAX_GROUP_SIZE {
            return Err(error!(
                Limit,
                "the local size {local_size:?} is past the limit of {MAX_GROUP_SIZE} work items"
            ));
        }
        let mut counts = [0; 3];
        for axis in 0..3 {
            let Some(count) = whole_groups(global_size[axis], local_size[axis]) else {
                return Err(error!(
                    InvalidInput,
                    "the global size {global_size:?} is no whole number of groups of \
                     {local_size:?}"
                ));
            };
            counts[axis] = count;
        }
        Ok(counts)
    }
}

fn whole_groups(items: u64, group_size: u32) -> Option<u32> {
    if items == 0 || !items.is_multiple_of(group_size.into()) {
        return None;
    }
    u32::try_from(items / u64::from(group_size)).ok()
}

impl Launch<'_> {
    /// Checks that it has the buffers and the local size that a kernel needs.
    pub(super) fn check_for(&self, kernel: &Kernel<'_>, needs: &Requirements) -> Result<()> {
        let addresses = &self.addresses;
        require(
            needs.needs_printf_buffer,
            addresses.printf_buffer,
            "printf_buffer",
        )?;
        require(
            needs.needs_assert_buffer,
            addresses.assert_buffer,
            "assert_buffer",
        )?;
        require(
            needs.needs_sync_buffer,
            addresses.sync_buffer,
            "sync_buffer",
        )?;
        require(
            needs.needs_ray_tracing,
            addresses.ray_tracing,
            "ray_tracing",
        )?;
        require(
            needs.private_buffer_bytes != 0,
            addresses.private_buffer,
            "private_buffer",
        )?;
        let given = self.range.local_size;
        match kernel.info().execution_env.required_work_group_size {
            Some(size) if size != [0; 3] && size.map(i64::from) != given.map(i64::from) => {
                Err(error!(
                    InvalidInput,
                    "it needs the local size {size:?}, not {given:?}"
                ))
            }
            _ => Ok(()),
        }
    }
}

fn require(is_needed: bool, address: u64, name: &str) -> Result<()> {
    if is_needed && address == 0 {
        return Err(error!(InvalidInput, "it needs an address for {name}"));
    }
    Ok(())
}

/// The value of one explicit argument.
#[derive(Clone, Copy, Debug)]
pub enum Argument<'l> {
    /// A pointer to global or constant memory.
    Buffer(Buffer),
    /// The bytes of a scalar, a vector or a struct.
    Value(&'l [u8]),
    /// A pointer to this many bytes of shared local memory.
    Local(u32),
    /// An image.
    Image(Image),
    /// A sampler.
    Sampler(Sampler),
}

/// A pointer argument.
#[derive(Clone, Copy, Debug, Default)]
pub struct Buffer {
    /// Its GPU address.
    pub address: u64,
    /// Its size in bytes, for kernels that check bounds.
    pub size: u64,
    /// The handle of its surface state, for bindless kernels.
    pub handle: u64,
    /// How far `address` is past the base of that surface.
    pub surface_offset: u32,
}

/// An image argument.
#[derive(Clone, Copy, Debug, Default)]
pub struct Image {
    /// The handle of its surface state, for bindless kernels.
    pub handle: u64,
    /// Its width, height and depth in pixels.
    pub extent: [u32; 3],
    /// The number of images in an array.
    pub array_size: u32,
    /// The number of mip levels.
    pub mip_levels: u32,
    /// The number of samples in a pixel.
    pub samples: u32,
    /// OpenCL's number for the channel order.
    pub channel_order: u32,
    /// OpenCL's number for the channel type.
    pub channel_type: u32,
}

/// A sampler argument.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// The handle of its state, for bindless kernels.
    pub handle: u64,
    /// The addressing mode, as the kernel language numbers it.
    pub address_mode: u32,
    /// It is not zero if coordinates are normalised.
    pub normalized: u32,
    /// It is all ones if coordinates must be snapped.
    pub snap: u32,
}

/// The GPU addresses of what the runtime provides. Leave at 0 what the kernel does not need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Addresses {
    /// The printf buffer.
    pub printf_buffer: u64,
    /// The assert buffer.
    pub assert_buffer: u64,
    /// The buffer for global barriers.
    pub sync_buffer: u64,
    /// The ray tracing globals.
    pub ray_tracing: u64,
    /// Private memory outside scratch space.
    pub private_buffer: u64,
    /// Scratch space, for kernels that take its address.
    pub scratch: u64,
    /// The payload itself, for kernels that take its address.
    pub payload: u64,
    /// The implicit arguments buffer, for kernels that take its address.
    pub implicit_args: u64,
    /// The table of local ids that the implicit arguments point to.
    pub local_id_table: u64,
    /// The constants segment.
    pub constants: Buffer,
    /// The variables segment.
    pub variables: Buffer,
    /// The handle of sampler state 0, for bindless inline samplers. The others follow it.
    pub inline_samplers: u64,
    /// The size of one sampler state.
    pub sampler_state_bytes: u32,
}
