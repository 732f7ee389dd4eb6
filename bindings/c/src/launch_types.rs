//! The structs that describe a launch. They are C's own, so that the library's can grow without
//! changing the ABI.

use zebin::runtime;

/// The work items of a launch. Unused dimensions have size 1 and offset 0.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<NdRange> for runtime::NdRange {
    fn from(value: NdRange) -> Self {
        Self {
            dimensions: value.dimensions,
            local_size: value.local_size,
            global_size: value.global_size,
            global_offset: value.global_offset,
        }
    }
}

/// A pointer argument.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<Buffer> for runtime::Buffer {
    fn from(value: Buffer) -> Self {
        Self {
            address: value.address,
            size: value.size,
            handle: value.handle,
            surface_offset: value.surface_offset,
        }
    }
}

/// An image argument.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<Image> for runtime::Image {
    fn from(value: Image) -> Self {
        Self {
            handle: value.handle,
            extent: value.extent,
            array_size: value.array_size,
            mip_levels: value.mip_levels,
            samples: value.samples,
            channel_order: value.channel_order,
            channel_type: value.channel_type,
        }
    }
}

/// A sampler argument.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<Sampler> for runtime::Sampler {
    fn from(value: Sampler) -> Self {
        Self {
            handle: value.handle,
            address_mode: value.address_mode,
            normalized: value.normalized,
            snap: value.snap,
        }
    }
}

/// The GPU addresses of what the runtime provides. Leave at 0 what the kernel does not need.
#[repr(C)]
#[derive(Clone, Copy)]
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

impl From<Addresses> for runtime::Addresses {
    fn from(value: Addresses) -> Self {
        Self {
            printf_buffer: value.printf_buffer,
            assert_buffer: value.assert_buffer,
            sync_buffer: value.sync_buffer,
            ray_tracing: value.ray_tracing,
            private_buffer: value.private_buffer,
            scratch: value.scratch,
            payload: value.payload,
            implicit_args: value.implicit_args,
            local_id_table: value.local_id_table,
            constants: value.constants.into(),
            variables: value.variables.into(),
            inline_samplers: value.inline_samplers,
            sampler_state_bytes: value.sampler_state_bytes,
        }
    }
}
