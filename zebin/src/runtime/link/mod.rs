//! Loads a module into the caller's memory, by the rules of the driver's linker.

mod calls;
mod patches;
mod segments;
mod symbols;

pub use segments::{Segment, SegmentKind};
pub use symbols::Global;

use crate::finding::Findings;
use crate::format::RelocationType;
use crate::limits::MAX_ZERO_FILLED_BYTES;
use crate::{Decoded, ErrorKind, Result};
use core::fmt;
use patches::{Patch, Patches, Value};
use segments::Segments;
use symbols::Symbols;

/// Loads a module into memory that the caller owns. [`Decoded::linker`] returns it.
///
/// Allocate each of [`Linker::segments`], and then call [`Linker::load`] for each with all the
/// addresses.
#[derive(Clone)]
pub struct Linker<'d> {
    decoded: &'d Decoded<'d>,
    segments: Segments<'d>,
    symbols: Symbols<'d>,
    patches: Patches<'d>,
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
    /// Places a module that has no imports.
    pub fn new(segments: &'p [u64]) -> Self {
        Self {
            segments,
            imports: &|_| None,
            work_partition: None,
        }
    }

    /// Returns `None` if the field is to be left alone.
    fn resolve(&self, value: Value<'_>) -> Result<Option<u64>> {
        match value {
            Value::Constant(constant) => Ok(Some(constant)),
            Value::WorkPartition => Ok(self.work_partition),
            Value::Address { segment, offset } => {
                Ok(Some(self.segments[segment].wrapping_add(offset)))
            }
            Value::Import { name, addend } => match (self.imports)(name) {
                Some(address) => Ok(Some(address.wrapping_add_signed(addend))),
                None => Err(error!(
                    NotFound,
                    "no address was given for the import {name:?}"
                )),
            },
        }
    }
}

impl Decoded<'_> {
    /// Resolves the symbols. It fails where the driver's linker would, and on any symbol outside
    /// its segment.
    pub fn linker(&self) -> Result<Linker<'_>> {
        let mut findings = Findings::default();
        let linker = Linker::plan(self, &mut findings);
        for Segment {
            name, size, data, ..
        } in linker.segments()
        {
            if size - data.len() as u64 > MAX_ZERO_FILLED_BYTES {
                return Err(error!(
                    Limit,
                    "{name} takes {size} bytes, past the limit of {MAX_ZERO_FILLED_BYTES} zero \
                     bytes"
                ));
            }
        }
        match findings.firsts().find(|finding| finding.is_fatal()) {
            Some(finding) => Err(finding.to_error(ErrorKind::Malformed)),
            None => Ok(linker),
        }
    }
}

impl<'d> Linker<'d> {
    /// Decides what each relocation will write before any address is known, and reports what stands
    /// in the way.
    pub(crate) fn plan(decoded: &'d Decoded<'d>, findings: &mut Findings) -> Self {
        let segments = Segments::new(decoded);
        let symbols = Symbols::new(decoded, &segments, findings);
        let patches = Patches::new(decoded, &segments, &symbols, findings);
        // The driver follows calls only in a module that is fully linked.
        if patches.imports.is_empty() {
            calls::check(decoded, &segments, &symbols, findings);
        }
        Self {
            decoded,
            segments,
            symbols,
            patches,
        }
    }

    /// Returns the allocations to make. The code comes first, in the order of the file, and then
    /// any data.
    pub fn segments(&self) -> &[Segment<'d>] {
        &self.segments.all
    }

    /// Returns the names that the module uses but does not define, sorted.
    pub fn imports(&self) -> &[&'d str] {
        &self.patches.imports
    }

    /// Returns a global variable or an exported function, by its host name or else its device name.
    pub fn global(&self, name: &str) -> Result<Global> {
        let host_access = self
            .decoded
            .zeinfo
            .global_host_access_table
            .iter()
            .find(|entry| entry.host_name == name);
        let device_name = host_access.map_or(name, |entry| entry.device_name);
        match self.symbols.named(device_name) {
            Some(definition) if definition.is_global => Ok(definition.place),
            _ => Err(error!(NotFound, "the module has no global named {name:?}")),
        }
    }

    /// Returns the kind of segment that a symbol is in, if the linker knows the symbol.
    pub(crate) fn segment_of_symbol(&self, name: &str) -> Option<SegmentKind> {
        Some(self.segments()[self.symbols.named(name)?.place.segment].kind)
    }

    /// Fills `memory` with one segment, and applies its relocations.
    pub fn load(&self, index: usize, placement: &Placement<'_>, memory: &mut [u8]) -> Result<()> {
        let count = self.segments().len();
        let given = placement.segments.len();
        if index >= count || given != count {
            return Err(error!(
                InvalidInput,
                "the module has {count} segments, but segment {index} of {given} was asked for"
            ));
        }
        let segment = &self.segments()[index];
        if (memory.len() as u64) < segment.size {
            return Err(error!(
                InvalidInput,
                "segment {} needs {} bytes, but the memory has {}",
                segment.name,
                segment.size,
                memory.len()
            ));
        }
        let (stored, zeros) = memory[..segment.size as usize].split_at_mut(segment.data.len());
        stored.copy_from_slice(segment.data);
        zeros.fill(0);
        for patch in &self.patches.by_segment[index] {
            if let Some(value) = placement.resolve(patch.value)? {
                apply(patch, value, segment, memory)?;
            }
        }
        Ok(())
    }
}

fn apply(patch: &Patch<'_>, value: u64, segment: &Segment<'_>, memory: &mut [u8]) -> Result<()> {
    let width = match patch.kind {
        RelocationType::ADDRESS => 8,
        RelocationType::ADDRESS_LOW | RelocationType::ADDRESS_HIGH => 4,
        RelocationType::ADDRESS_16 => 2,
        other => {
            return Err(error!(
                Malformed,
                "{}: relocation type {other} cannot be applied", segment.name
            ));
        }
    };
    let mut value = if patch.kind == RelocationType::ADDRESS_HIGH {
        value >> 32
    } else {
        value
    };
    let field = patch.offset as usize..patch.offset as usize + width;
    // Code is overwritten, but data holds its own addend.
    if let Some(stored) = segment
        .data
        .get(field.clone())
        .filter(|_| segment.kind != SegmentKind::Code)
    {
        let mut addend = [0; 8];
        addend[..width].copy_from_slice(stored);
        value = value.wrapping_add(u64::from_le_bytes(addend));
    }
    memory[field].copy_from_slice(&value.to_le_bytes()[..width]);
    Ok(())
}

impl fmt::Debug for Linker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Linker")
            .field("segments", &self.segments())
            .field("imports", &self.imports())
            .finish_non_exhaustive()
    }
}
