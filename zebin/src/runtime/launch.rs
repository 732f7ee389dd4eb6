//! What a caller supplies for one launch.

use crate::Result;
use crate::limits::MAX_GROUP_SIZE;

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
#[repr(C)]
pub struct NdRange {
    /// 1, 2 or 3.
    pub dimensions: u32,
    /// Work items in a work group.
    pub local_size: [u32; 3],
    /// Work items in all; a multiple of `local_size`.
    pub global_size: [u64; 3],
    /// The first global id.
    pub global_offset: [u64; 3],
}

impl NdRange {
    /// A range with `N` dimensions and no offset.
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
        let Self { dimensions, local_size, global_size, .. } = self;
        if !(1..=3).contains(dimensions) {
            return Err(error!(InvalidInput, "a range has 1, 2 or 3 dimensions, not {dimensions}"));
        }
        if local_size.iter().fold(1u64, |items, &size| items.saturating_mul(size.into())) > MAX_GROUP_SIZE {
            return Err(error!(
                Limit,
                "the local size {local_size:?} is past the limit of {MAX_GROUP_SIZE} work items"
            ));
        }
        let count = |axis: usize| {
            let (global, local) = (global_size[axis], u64::from(local_size[axis]));
            u32::try_from(global.checked_div(local)?).ok().filter(|&count| count > 0 && global % local == 0)
        };
        match [0, 1, 2].map(count) {
            [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
            _ => Err(error!(
                InvalidInput,
                "the global size {global_size:?} is no whole number of groups of {local_size:?}"
            )),
        }
    }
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
#[repr(C)]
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
#[repr(C)]
pub struct Image {
    /// The handle of its surface state, for bindless kernels.
    pub handle: u64,
    /// Width, height and depth in pixels.
    pub extent: [u32; 3],
    /// Images in an array.
    pub array_size: u32,
    /// Mip levels.
    pub mip_levels: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// OpenCL's number for the channel order.
    pub channel_order: u32,
    /// OpenCL's number for the channel type.
    pub channel_type: u32,
}

/// A sampler argument.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Sampler {
    /// The handle of its state, for bindless kernels.
    pub handle: u64,
    /// The addressing mode, as the kernel language numbers it.
    pub address_mode: u32,
    /// Not zero if coordinates are normalised.
    pub normalized: u32,
    /// All ones if coordinates must be snapped.
    pub snap: u32,
}

/// The GPU addresses of what the runtime provides. Leave at 0 what the kernel does not need.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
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
