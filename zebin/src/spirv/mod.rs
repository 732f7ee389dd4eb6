//! SPIR-V, the intermediate code from which the driver compiles for devices that have no native
//! code.

mod demands;

pub(crate) use demands::{Demands, Requirement};

use crate::Result;
use ::spirv::{AddressingModel, Capability, Op};
use alloc::vec::Vec;
use scroll::{LE, Pread};

const WORD_BYTES: usize = 4;
const HEADER_BYTES: usize = 5 * WORD_BYTES;

/// A SPIR-V module. [`Module::spirv`](crate::Module::spirv) returns it.
#[derive(Clone, Copy)]
pub struct SpirV<'a> {
    bytes: &'a [u8],
}

/// One instruction of a SPIR-V module.
#[derive(Clone, Copy)]
pub(crate) struct Operation<'a> {
    /// The opcode, or `None` for one that is newer than our table.
    pub op: Option<Op>,
    operands: &'a [u8],
}

impl<'a> Operation<'a> {
    /// Returns an operand, or 0 if there is none. No id is 0.
    pub fn word(&self, index: usize) -> u32 {
        self.operands
            .pread_with(WORD_BYTES * index, LE)
            .unwrap_or(0)
    }

    /// Returns the number of its operands' words.
    #[cfg(feature = "inspect")]
    pub fn words(&self) -> usize {
        self.operands.len() / WORD_BYTES
    }

    /// Returns the string that starts at this operand.
    pub fn text(&self, index: usize) -> Option<&'a str> {
        let rest = self.operands.get(WORD_BYTES * index..)?;
        core::ffi::CStr::from_bytes_until_nul(rest)
            .ok()?
            .to_str()
            .ok()
    }
}

/// A kernel of a SPIR-V module.
#[derive(Clone, Copy)]
pub(crate) struct EntryPoint<'a> {
    pub function: u32,
    pub name: &'a str,
}

impl<'a> SpirV<'a> {
    /// Checks the header, and that a capability comes first as the specification demands.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let spirv = Self { bytes };
        let has_magic = bytes.starts_with(&::spirv::MAGIC_NUMBER.to_le_bytes());
        let has_version_1 = matches!(bytes.get(4..8), Some([0, _, 1, 0]));
        let first = spirv.operations().next();
        let starts_well = first.is_some_and(|first| {
            first.op == Some(Op::Capability) && first.operands.len() == WORD_BYTES
        });
        if !has_magic || !has_version_1 || !starts_well {
            return Err(error!(Malformed, "the SPIR-V has no valid header"));
        }
        Ok(spirv)
    }

    /// Returns its bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Returns the instructions up to the end, or up to the first that does not fit.
    pub(crate) fn operations(&self) -> Operations<'a> {
        Operations {
            rest: self.bytes.get(HEADER_BYTES..).unwrap_or_default(),
        }
    }

    /// Tells whether its instructions reach exactly to its end.
    pub fn is_whole(&self) -> bool {
        let mut operations = self.operations();
        while operations.next().is_some() {}
        operations.rest.is_empty()
    }

    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        let mut declared = self
            .operations()
            .take_while(|operation| operation.op == Some(Op::Capability));
        declared.any(|operation| operation.word(0) == capability as u32)
    }

    /// Tells whether it is meant for Vulkan: it has the Shader capability, and not Kernel.
    pub fn is_shader(&self) -> bool {
        self.has_capability(Capability::Shader) && !self.has_capability(Capability::Kernel)
    }

    pub(crate) fn entry_points(&self) -> Vec<EntryPoint<'a>> {
        let mut entry_points = Vec::new();
        for operation in self.operations() {
            match operation.op {
                Some(Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel) => {}
                Some(Op::EntryPoint) => {
                    let name = operation.text(2).unwrap_or_default();
                    entry_points.push(EntryPoint {
                        function: operation.word(1),
                        name,
                    });
                }
                // The specification puts the entry points before everything else.
                _ => break,
            }
        }
        entry_points
    }

    /// Returns its target as a triple, such as `spirv64-unknown-opencl`.
    pub fn triple(&self) -> &'static str {
        if self.is_shader() {
            return "spirv-unknown-vulkan";
        }
        let model = self
            .operations()
            .find(|operation| operation.op == Some(Op::MemoryModel));
        match model.and_then(|model| AddressingModel::from_u32(model.word(0))) {
            Some(AddressingModel::Physical32) => "spirv32-unknown-opencl",
            Some(AddressingModel::Physical64) => "spirv64-unknown-opencl",
            _ => "spirv-unknown-unknown",
        }
    }
}

impl core::fmt::Debug for SpirV<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("SpirV")
            .field("length", &self.bytes.len())
            .finish()
    }
}

pub(crate) struct Operations<'a> {
    rest: &'a [u8],
}

impl<'a> Iterator for Operations<'a> {
    type Item = Operation<'a>;

    fn next(&mut self) -> Option<Operation<'a>> {
        let opcode: u16 = self.rest.pread_with(0, LE).ok()?;
        let words: u16 = self.rest.pread_with(2, LE).ok()?;
        let (whole, rest) = self
            .rest
            .split_at_checked(WORD_BYTES * usize::from(words))?;
        let operands = whole.get(WORD_BYTES..)?;
        self.rest = rest;
        Some(Operation {
            op: Op::from_u32(opcode.into()),
            operands,
        })
    }
}
