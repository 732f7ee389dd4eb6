//! Loading a module into the caller's memory.

use crate::boundary::*;
use crate::module::Module;
use std::ffi::c_char;
use zebin::runtime::{Global, SegmentKind};

/// The sizes of the two arrays in a `ZebinPlacement`.
#[repr(C)]
pub struct LinkInfo {
    /// Allocations to make.
    pub segment_count: usize,
    /// Names that the module uses but does not define.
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
        reference(module, "module")?.with_linker(|linker| {
            write(info, LinkInfo { segment_count: linker.segments().len(), import_count: linker.imports().len() })
        })
    })
}

/// Describes one segment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_segment(module: *const Module, index: usize, segment: *mut Segment) -> Status {
    call(|| unsafe {
        reference(module, "module")?.with_linker(|linker| {
            let found = linker.segments().get(index).ok_or_else(|| no_such("segment", index))?;
            write(segment, Segment { kind: found.kind, name: found.name.into(), size: found.size })
        })
    })
}

/// Names one import.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_import(module: *const Module, index: usize, name: *mut Text) -> Status {
    call(|| unsafe {
        reference(module, "module")?.with_linker(|linker| {
            write(name, (*linker.imports().get(index).ok_or_else(|| no_such("import", index))?).into())
        })
    })
}

/// Finds a global variable or exported function by its host name or else its device name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_link_global(module: *const Module, name: *const c_char, global: *mut Global) -> Status {
    call(|| unsafe {
        reference(module, "module")?.with_linker(|linker| write(global, linker.global(string(name, "name")?)?))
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
        let (segments, imports) = (
            slice(given.segments, given.segment_count, "segments")?,
            slice(given.imports, given.import_count, "imports")?,
        );
        reference(module, "module")?.with_linker(|linker| {
            let imports = &|name: &str| imports.get(linker.imports().binary_search(&name).ok()?).copied();
            let placement = zebin::runtime::Placement {
                segments,
                imports,
                work_partition: Some(given.work_partition).filter(|&address| address != 0),
            };
            Ok(linker.load(segment, &placement, slice_mut(memory, size, "memory")?)?)
        })
    })
}
