//! The local id of each work item, in the two tables that hold them.

use super::{Kernel, NdRange, local_id_channels};
use crate::Result;
use alloc::{vec, vec::Vec};

impl Kernel<'_> {
    /// The per-thread payloads of one work group, for when the hardware does not generate local ids.
    pub fn local_ids(&self, range: &NdRange) -> Result<Vec<u8>> {
        let simd = self.requirements().simd;
        let channels = self.local_ids_argument().map_or(0, |ids| local_id_channels(ids, simd, self.grf_bytes()).min(3));
        self.id_table(range, channels as usize, self.grf_bytes() as usize, self.grf_bytes() as usize)
    }

    /// The table that the implicit arguments point to. Its rows are 32 bytes on every device.
    pub fn local_id_table(&self, range: &NdRange) -> Result<Vec<u8>> {
        self.id_table(range, 3, 32, 6)
    }

    /// Each thread has a row of 16-bit ids per channel. At SIMD1 it has the three ids side by side.
    fn id_table(&self, range: &NdRange, channels: usize, row_align: usize, simd1_bytes: usize) -> Result<Vec<u8>> {
        range.group_count()?;
        let simd = self.requirements().simd as usize;
        let order = self
            .info()
            .execution_env
            .work_group_walk_order_dimensions
            .filter(|order| *order != [0; 3])
            .unwrap_or([0, 1, 2]);
        if !matches!(simd, 1 | 8 | 16 | 32) || !(0..3).all(|axis| order.contains(&axis)) {
            return Err(error!(
                Malformed,
                "kernel {}: SIMD {simd} with walk order {order:?} has no local ids",
                self.name()
            ));
        }
        let row_bytes = if simd == 1 { 2 } else { (2 * simd).next_multiple_of(row_align) };
        let thread_bytes = if simd == 1 && channels > 0 { simd1_bytes } else { channels * row_bytes };
        let items = range.local_size.iter().product::<u32>() as usize;
        let mut table = vec![0; items.div_ceil(simd) * thread_bytes];
        for item in 0..items {
            let mut rest = item;
            for axis in order.map(|axis| axis as usize) {
                let size = range.local_size[axis] as usize;
                if axis < channels {
                    let at = item / simd * thread_bytes + axis * row_bytes + item % simd * 2;
                    table[at..at + 2].copy_from_slice(&((rest % size) as u16).to_le_bytes());
                }
                rest /= size;
            }
        }
        Ok(table)
    }
}
