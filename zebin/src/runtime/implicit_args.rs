//! The implicit arguments buffer (IAB), in the three layouts that note 8 selects between.

use super::{Kernel, Launch};
use crate::Result;
use alloc::vec::Vec;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{Immutable, IntoBytes};

/// A layout of the implicit arguments buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IabLayout {
    /// The hardware's default, and the meaning of an absent note.
    V0,
    /// Adds scratch, the sync buffer and the enqueued local size.
    V1,
    /// Like 1, without scratch and the SIMD width.
    V2,
}

/// The start of every layout.
#[derive(IntoBytes, Immutable)]
#[repr(C)]
struct Common {
    size: u8,
    version: u8,
    dimensions: u8,
    simd: u8,
    local_size: [U32; 3],
    global_size: [U64; 3],
    printf_buffer: U64,
    global_offset: [U64; 3],
    local_id_table: U64,
    group_count: [U32; 3],
    padding: U32,
    ray_tracing: U64,
    assert_buffer: U64,
}

/// The end of layouts 1 and 2.
#[derive(IntoBytes, Immutable)]
#[repr(C)]
struct Extension {
    sync_buffer: U64,
    enqueued_local_size: [U32; 3],
}

impl IabLayout {
    /// The layout with this number.
    pub fn new(version: u32) -> Result<Self> {
        let layout = [Self::V0, Self::V1, Self::V2].get(version as usize).copied();
        layout.ok_or_else(|| error!(Malformed, "IAB layout {version} is unknown"))
    }

    /// The room that it takes before the cross-thread payload.
    pub fn reserved_bytes(self) -> usize {
        [128, 192, 160][self as usize]
    }

    fn size_field(self) -> u8 {
        [112, 140, 156][self as usize]
    }
}

impl Kernel<'_> {
    /// The layout that the module's note selects.
    pub fn iab_layout(&self) -> Result<IabLayout> {
        IabLayout::new(self.decoded.iab_version)
    }

    /// Lays out the implicit arguments buffer, at its reserved size.
    ///
    /// It goes right before the cross-thread payload, unless the kernel takes its address.
    pub fn implicit_args(&self, launch: &Launch<'_>) -> Result<Vec<u8>> {
        let (layout, needs) = (self.iab_layout()?, self.requirements());
        let (range, at) = (&launch.range, &launch.addresses);
        let group_count =
            self.check_launch(&needs, launch).map_err(|error| error.at(format_args!("kernel {}", self.name())))?;
        let common = Common {
            size: layout.size_field(),
            version: layout as u8,
            dimensions: range.dimensions as u8,
            simd: if layout == IabLayout::V2 { 0 } else { needs.simd as u8 },
            local_size: range.local_size.map(U32::new),
            global_size: range.global_size.map(U64::new),
            printf_buffer: at.printf_buffer.into(),
            global_offset: range.global_offset.map(U64::new),
            local_id_table: at.local_id_table.into(),
            group_count: group_count.map(U32::new),
            padding: U32::ZERO,
            ray_tracing: at.ray_tracing.into(),
            assert_buffer: at.assert_buffer.into(),
        };
        let extension = Extension { sync_buffer: at.sync_buffer.into(), enqueued_local_size: common.local_size };
        let mut bytes = match layout {
            IabLayout::V0 => common.as_bytes().to_vec(),
            IabLayout::V1 => [common.as_bytes(), &at.scratch.to_le_bytes(), extension.as_bytes()].concat(),
            IabLayout::V2 => [common.as_bytes(), extension.as_bytes()].concat(),
        };
        bytes.resize(layout.reserved_bytes(), 0);
        Ok(bytes)
    }
}
