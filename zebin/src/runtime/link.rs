use super::Decoded;
use super::resolve::{Patch, Value};
use crate::finding::Findings;
use crate::format::RelocationType;
use crate::limits::MAX_ZERO_FILLED_BYTES;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// Loads a module into memory that the caller owns. [`Decoded::linker`] hands it out.
///
/// Allocate each of [`Linker::segments`], then call [`Linker::load`] for each with all the addresses.
#[derive(Clone, Debug)]
pub struct Linker<'d> {
    pub(super) decoded: &'d Decoded<'d>,
    pub(super) segments: Vec<Segment<'d>>,
    /// By segment index.
    pub(super) patches: Vec<Vec<Patch<'d>>>,
    pub(super) globals: HashMap<&'d str, Global>,
    pub(super) imports: Vec<&'d str>,
}

/// One allocation that a module needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment<'d> {
    /// What it holds.
    pub kind: SegmentKind,
    /// The kernel's name, or the data section's.
    pub name: &'d str,
    /// Its size in bytes.
    pub size: u64,
    /// Its first bytes, unlinked. The rest are zeros.
    pub data: &'d [u8],
}

/// What a [`Segment`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum SegmentKind {
    /// One kernel, or the exported functions.
    Code,
    /// Constants.
    Constants,
    /// Variables.
    Variables,
    /// Printf strings. They stay on the host, so their address is a host pointer.
    Strings,
}

/// Where a global variable or an exported function is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Global {
    /// The index of its segment.
    pub segment: usize,
    /// Its offset there.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

/// The addresses that relocations resolve to.
#[derive(Clone, Copy)]
pub struct Placement<'p> {
    /// The address of each segment, by index.
    pub segments: &'p [u64],
    /// The address of each of [`Linker::imports`], by name.
    pub imports: &'p dyn Fn(&str) -> Option<u64>,
    /// The value of `__SubDeviceID`, on devices that split work between tiles.
    pub work_partition: Option<u64>,
}

impl<'p> Placement<'p> {
    /// For a module without imports.
    pub fn new(segments: &'p [u64]) -> Self {
        Self { segments, imports: &|_| None, work_partition: None }
    }
}

impl Decoded<'_> {
    /// Resolves the symbols. It fails where the driver's linker would, and on any symbol outside its segment.
    pub fn linker(&self) -> Result<Linker<'_>> {
        let mut findings = Findings::new();
        let linker = Linker::plan(self, &mut findings);
        if let Some(huge) = linker.segments.iter().find(|it| it.size - it.data.len() as u64 > MAX_ZERO_FILLED_BYTES) {
            return Err(error!(
                Limit,
                "{} takes {} bytes, past the limit of {MAX_ZERO_FILLED_BYTES} zero bytes", huge.name, huge.size
            ));
        }
        findings
            .list
            .iter()
            .find(|finding| finding.is_fatal())
            .map_or(Ok(linker), |finding| Err(finding.to_error(ErrorKind::Malformed)))
    }
}

impl<'d> Linker<'d> {
    /// The allocations to make: the code in the order of the file, then any data.
    pub fn segments(&self) -> &[Segment<'d>] {
        &self.segments
    }

    /// The names that the module uses but does not define, sorted.
    pub fn imports(&self) -> &[&'d str] {
        &self.imports
    }

    /// A global variable or exported function, by its host name or else its device name.
    pub fn global(&self, name: &str) -> Result<Global> {
        let host_access = self.decoded.zeinfo.global_host_access_table.iter().find(|entry| entry.host_name == name);
        let global = self.globals.get(host_access.map_or(name, |entry| entry.device_name));
        global.copied().ok_or_else(|| error!(NotFound, "the module has no global named {name:?}"))
    }

    /// Fills `memory` with one segment and applies its relocations.
    pub fn load(&self, index: usize, placement: &Placement<'_>, memory: &mut [u8]) -> Result<()> {
        let (count, given) = (self.segments.len(), placement.segments.len());
        if index >= count || given != count {
            return Err(error!(
                InvalidInput,
                "the module has {count} segments, but segment {index} of {given} was asked for"
            ));
        }
        let Segment { kind, name, size, data } = self.segments[index];
        let room = memory.len();
        let memory = usize::try_from(size).ok().and_then(|size| memory.get_mut(..size));
        let memory = memory
            .ok_or_else(|| error!(InvalidInput, "segment {name} needs {size} bytes, but the memory has {room}"))?;
        memory[..data.len()].copy_from_slice(data);
        memory[data.len()..].fill(0);

        for patch in &self.patches[index] {
            let value = match (patch.value, placement.work_partition) {
                (Value::Constant(value), _) | (Value::WorkPartition, Some(value)) => value,
                (Value::WorkPartition, None) => continue,
                (Value::Address { segment, offset }, _) => placement.segments[segment].wrapping_add(offset),
                (Value::Import { name, addend }, _) => (placement.imports)(name)
                    .ok_or_else(|| error!(NotFound, "no address was given for the import {name:?}"))?
                    .wrapping_add_signed(addend),
            };
            let (width, bits) = match patch.kind {
                RelocationType::ADDRESS => (8, value),
                RelocationType::ADDRESS_LOW => (4, value),
                RelocationType::ADDRESS_HIGH => (4, value >> 32),
                RelocationType::ADDRESS_16 => (2, value),
                other => return Err(error!(Malformed, "{name}: relocation type {other} cannot be applied")),
            };
            // Code is overwritten; data holds its own addend.
            let mut addend = [0; 8];
            let field = patch.offset as usize..patch.offset as usize + width;
            if let Some(stored) = data.get(field.clone()).filter(|_| kind != SegmentKind::Code) {
                addend[..width].copy_from_slice(stored);
            }
            memory[field].copy_from_slice(&bits.wrapping_add(u64::from_le_bytes(addend)).to_le_bytes()[..width]);
        }
        Ok(())
    }
}
