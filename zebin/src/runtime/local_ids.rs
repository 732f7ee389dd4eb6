//! Lays out the local id of each work item, in the two tables that hold them.

use super::launch::NdRange;
use crate::model::local_id_channels;
use crate::{Kernel, Result};
use alloc::{vec, vec::Vec};

const ID_BYTES: usize = 2;

/// Each thread has a row of ids for each channel. At SIMD1, it has its three ids side by side
/// instead.
struct TableShape {
    channels: usize,
    row_alignment: usize,
    simd1_thread_bytes: usize,
}

impl Kernel<'_> {
    /// Returns the per-thread payloads of one work group, for when the hardware does not generate
    /// local ids.
    pub fn local_ids(&self, range: &NdRange) -> Result<Vec<u8>> {
        let simd = self.requirements().simd;
        let register = self.grf_bytes();
        let channels = self.local_ids_argument().map_or(0, |argument| {
            local_id_channels(argument, simd, register).min(3)
        });
        self.id_table(
            range,
            TableShape {
                channels: channels as usize,
                row_alignment: register as usize,
                simd1_thread_bytes: register as usize,
            },
        )
    }

    /// Returns the table that the implicit arguments point to. Its rows have 32 bytes on every
    /// device.
    pub fn local_id_table(&self, range: &NdRange) -> Result<Vec<u8>> {
        self.id_table(
            range,
            TableShape {
                channels: 3,
                row_alignment: 32,
                simd1_thread_bytes: 3 * ID_BYTES,
            },
        )
    }

    fn id_table(&self, range: &NdRange, shape: TableShape) -> Result<Vec<u8>> {
        range.group_count()?;
        let simd = self.requirements().simd as usize;
        let stated_order = self.info().execution_env.work_group_walk_order_dimensions;
        let order = stated_order
            .filter(|order| *order != [0; 3])
            .unwrap_or([0, 1, 2]);
        if !matches!(simd, 1 | 8 | 16 | 32) || !(0..3).all(|axis| order.contains(&axis)) {
            return Err(error!(
                Malformed,
                "kernel {}: SIMD {simd} with walk order {order:?} has no local ids",
                self.name()
            ));
        }
        let row_bytes = if simd == 1 {
            ID_BYTES
        } else {
            (ID_BYTES * simd).next_multiple_of(shape.row_alignment)
        };
        let thread_bytes = if simd == 1 && shape.channels > 0 {
            shape.simd1_thread_bytes
        } else {
            shape.channels * row_bytes
        };
        let items = range.local_size.iter().product::<u32>() as usize;
        let mut table = vec![0; items.div_ceil(simd) * thread_bytes];
        for item in 0..items {
            let thread = item / simd;
            let lane = item % simd;
            let mut rest = item;
            for axis in order.map(|axis| axis as usize) {
                let size = range.local_size[axis] as usize;
                let id = (rest % size) as u16;
                rest /= size;
                if axis < shape.channels {
                    let offset = thread * thread_bytes + axis * row_bytes + lane * ID_BYTES;
                    table[offset..offset + ID_BYTES].copy_from_slice(&id.to_le_bytes());
                }
            }
        }
        Ok(table)
    }
}
