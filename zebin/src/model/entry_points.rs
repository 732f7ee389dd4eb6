//! The places in a body's code at which something else than a branch can enter.

use super::Body;
use crate::format::SymbolType;
use alloc::vec::Vec;
use zeinfo_schema::ExecutionEnv;

/// A named place in the code of a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint<'d> {
    /// The name of its symbol, or of the zeinfo key that states it.
    pub name: &'d str,
    /// Its offset from the start of the body.
    pub offset: u64,
    /// Whether it starts a function that only this kernel calls.
    pub is_function: bool,
}

/// A zeinfo key that holds an offset at which the hardware can start a thread.
pub(crate) struct StartKey {
    pub name: &'static str,
    pub alignment: u64,
    pub get: fn(&ExecutionEnv<'_>) -> i32,
    #[cfg(feature = "folder")]
    pub set: fn(&mut ExecutionEnv<'_>, i32),
}

pub(crate) const START_KEYS: [StartKey; 3] = [
    StartKey {
        name: "offset_to_skip_per_thread_data_load",
        alignment: 64,
        get: |env| env.offset_to_skip_per_thread_data_load,
        #[cfg(feature = "folder")]
        set: |env, offset| env.offset_to_skip_per_thread_data_load = offset,
    },
    StartKey {
        name: "offset_to_skip_set_ffid_gp",
        alignment: 64,
        get: |env| env.offset_to_skip_set_ffid_gp,
        #[cfg(feature = "folder")]
        set: |env, offset| env.offset_to_skip_set_ffid_gp = offset,
    },
    StartKey {
        name: "actual_kernel_start_offset",
        alignment: 8,
        get: |env| env.actual_kernel_start_offset.unwrap_or(0),
        #[cfg(feature = "folder")]
        set: |env, offset| env.actual_kernel_start_offset = Some(offset),
    },
];

impl<'d> Body<'d> {
    /// Returns its entry points by offset, apart from its own start.
    pub fn entry_points(&self) -> Vec<EntryPoint<'d>> {
        let Self::Kernel(kernel) = self else {
            return Vec::new();
        };
        let mut points = Vec::new();
        for key in &START_KEYS {
            let offset = (key.get)(self.environment());
            if offset != 0 {
                points.push(EntryPoint {
                    name: key.name,
                    offset: i64::from(offset).cast_unsigned(),
                    is_function: false,
                });
            }
        }
        let decoded = kernel.decoded;
        let symbols = self
            .section_index()
            .map(|section| decoded.symbols_in(section));
        // In an image for debuggers, the values of symbols are addresses.
        let address = kernel.section().map_or(0, |section| section.address);
        for symbol in symbols.into_iter().flatten() {
            if symbol.name != self.name() {
                points.push(EntryPoint {
                    name: &symbol.name,
                    offset: symbol.value.checked_sub(address).unwrap_or(symbol.value),
                    is_function: symbol.kind == SymbolType::FUNC,
                });
            }
        }
        points.sort_by_key(|point| point.offset);
        points
    }
}
