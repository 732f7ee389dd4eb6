//! Loading a module into the caller's memory.

use crate::boundary::*;
use crate::module::Module;
use crate::result_types::{Global, SegmentKind};
use std::ffi::c_char;

/// The sizes of the two arrays in a `ZebinPlacement`.
#[repr(C)]
pub struct LinkInfo {
    /// The number of allocations to make.
    pub segment_count: usize,
    /// The number of names that the module uses but does not define.
    pub import_count: usize,
}

/// One allocation that a module needs.
#[repr(C)]
pub struct Segment {
    /// What it holds.
    pub kind: SegmentKind,
    /// The kernel's name, or the data section's.
    pub name: Text,
    /// Its size in bytes.
    pub size: u64,
}

/// The addresses that relocations resolve to.
#[repr(C)]
pub struct Placement {
    /// The address of each segment, by index.
    pub segments: *const u64,
    /// Their number.
    pub segment_count: usize,
    /// The address of each import, by index.
    pub imports: *const u64,
    /// Their number.
    pub import_count: usize,
    /// The value of `__SubDeviceID`, or 0 to leave it alone.
    pub work_partition: u64,
}

/// Resolves the symbols. It fails where the driver's linker would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_info(module: *const Module, info: *mut LinkInfo) -> Status {
    call(|| unsafe {
        let linker = reference(module, "module")?.linker()?;
        write(
            info,
            LinkInfo {
                segment_count: linker.segments().len(),
                import_count: linker.imports().len(),
            },
        )
    })
}

/// Describes one segment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_segment(
    module: *const Module,
    index: usize,
    segment: *mut Segment,
) -> Status {
    call(|| unsafe {
        let linker = reference(module, "module")?.linker()?;
        let found = linker
            .segments()
            .get(index)
            .ok_or_else(|| no_such("segment", index))?;
        write(
            segment,
            Segment {
                kind: found.kind.into(),
                name: found.name.into(),
                size: found.size,
            },
        )
    })
}

/// Names one import.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_import(
    module: *const Module,
    index: usize,
    name: *mut Text,
) -> Status {
    call(|| unsafe {
        let linker = reference(module, "module")?.linker()?;
        let import = linker
            .imports()
            .get(index)
            .ok_or_else(|| no_such("import", index))?;
        write(name, Text::from(*import))
    })
}

/// Finds a global variable or exported function by its host name or else its device name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_global(
    module: *const Module,
    name: *const c_char,
    global: *mut Global,
) -> Status {
    call(|| unsafe {
        let linker = reference(module, "module")?.linker()?;
        let found = linker.global(string(name, "name")?)?;
        write(global, found.into())
    })
}

/// Fills `memory` with one segment, and applies its relocations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_load(
    module: *const Module,
    segment: usize,
    placement: *const Placement,
    memory: *mut u8,
    size: usize,
) -> Status {
    call(|| unsafe {
        let given = reference(placement, "placement")?;
        let segments = slice(given.segments, given.segment_count, "segments")?;
        let addresses = slice(given.imports, given.import_count, "imports")?;
        let linker = reference(module, "module")?.linker()?;
        let imports = |name: &str| {
            addresses
                .get(linker.imports().binary_search(&name).ok()?)
                .copied()
        };
        let work_partition = (given.work_partition != 0).then_some(given.work_partition);
        let placement = zebin::runtime::Placement {
            segments,
            imports: &imports,
            work_partition,
        };
        Ok(linker.load(segment, &placement, slice_mut(memory, size, "memory")?)?)
    })
}
