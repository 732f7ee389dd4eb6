//! The implicit arguments buffer (IAB), in the three layouts that note 8 selects between.

use super::launch::Launch;
use crate::{Kernel, Result};
use alloc::vec::Vec;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{Immutable, IntoBytes};

/// A layout of the implicit arguments buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IabLayout {
    /// The hardware's default, and the meaning of an absent note.
    V0,
    /// It adds scratch, the sync buffer and the enqueued local size.
    V1,
    /// It is like layout 1, but without scratch and the SIMD width.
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
    /// Returns the layout with this number.
    pub fn new(version: u32) -> Result<Self> {
        match version {
            0 => Ok(Self::V0),
            1 => Ok(Self::V1),
            2 => Ok(Self::V2),
            _ => Err(error!(Malformed, "IAB layout {version} is unknown")),
        }
    }

    /// Returns the room that it takes before the cross-thread payload.
    pub fn reserved_bytes(self) -> usize {
        match self {
            Self::V0 => 128,
            Self::V1 => 192,
            Self::V2 => 160,
        }
    }

    fn size_field(self) -> u8 {
        match self {
            Self::V0 => 112,
            Self::V1 => 140,
            Self::V2 => 156,
        }
    }
}

impl Kernel<'_> {
    /// Returns the layout that the module's note selects.
    pub fn iab_layout(&self) -> Result<IabLayout> {
        IabLayout::new(self.decoded.iab_version)
    }

    /// Lays out the implicit arguments buffer, at its reserved size.
    ///
    /// It goes right before the cross-thread payload, unless the kernel takes its address.
    pub fn implicit_args(&self, launch: &Launch<'_>) -> Result<Vec<u8>> {
        let layout = self.iab_layout()?;
        let needs = self.requirements();
        let Launch {
            range, addresses, ..
        } = launch;
        let in_kernel = |error: crate::Error| error.at(format_args!("kernel {}", self.name()));
        launch.check_for(self, &needs).map_err(in_kernel)?;
        let group_count = range.group_count().map_err(in_kernel)?;
        let common = Common {
            size: layout.size_field(),
            version: layout as u8,
            dimensions: range.dimensions as u8,
            simd: if layout == IabLayout::V2 {
                0
            } else {
                needs.simd as u8
            },
            local_size: range.local_size.map(U32::new),
            global_size: range.global_size.map(U64::new),
            printf_buffer: addresses.printf_buffer.into(),
            global_offset: range.global_offset.map(U64::new),
            local_id_table: addresses.local_id_table.into(),
            group_count: group_count.map(U32::new),
            padding: U32::ZERO,
            ray_tracing: addresses.ray_tracing.into(),
            assert_buffer: addresses.assert_buffer.into(),
        };
        let extension = Extension {
            sync_buffer: addresses.sync_buffer.into(),
            enqueued_local_size: common.local_size,
        };
        let mut bytes = match layout {
            IabLayout::V0 => common.as_bytes().to_vec(),
            IabLayout::V1 => [
                common.as_bytes(),
                &addresses.scratch.to_le_bytes(),
                extension.as_bytes(),
            ]
            .concat(),
            IabLayout::V2 => [common.as_bytes(), extension.as_bytes()].concat(),
        };
        bytes.resize(layout.reserved_bytes(), 0);
        Ok(bytes)
    }
}
