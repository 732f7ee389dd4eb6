use crate::Result;
use crate::format::Format;
use scroll::{LE, Pread};

const HEADER_BYTES: usize = 20;
const OP_MEMORY_MODEL: u16 = 14;
const OP_CAPABILITY: u16 = 17;
const CAPABILITY_SHADER: u32 = 1;
const CAPABILITY_KERNEL: u32 = 6;

/// A SPIR-V module. [`Module::spirv`](super::Module::spirv) hands it out.
#[derive(Clone, Copy, Debug)]
pub struct SpirV<'a> {
    bytes: &'a [u8],
}

/// One instruction: its opcode, and its operands as bytes.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub opcode: u16,
    pub operands: &'a [u8],
}

impl Instruction<'_> {
    pub fn word(&self, index: usize) -> Option<u32> {
        self.operands.pread_with(4 * index, LE).ok()
    }
}

impl<'a> SpirV<'a> {
    /// Checks the header, and that a capability comes first as the specification demands.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let spirv = Self { bytes };
        let starts_well =
            spirv.instructions().next().is_some_and(|first| first.opcode == OP_CAPABILITY && first.operands.len() == 4);
        if Format::of(bytes) == Format::SpirV && starts_well && matches!(bytes[4..8], [0, _, 1, 0]) {
            Ok(spirv)
        } else {
            Err(error!(Malformed, "the SPIR-V has no valid header"))
        }
    }

    /// Its bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// Up to the end, or the first instruction that does not fit.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let (bytes, mut offset) = (self.bytes, HEADER_BYTES);
        core::iter::from_fn(move || {
            let (opcode, words): (u16, u16) =
                (bytes.gread_with(&mut offset, LE).ok()?, bytes.gread_with(&mut offset, LE).ok()?);
            let operands = bytes.get(offset..)?.get(..4 * usize::from(words.checked_sub(1)?))?;
            offset += operands.len();
            Some(Instruction { opcode, operands })
        })
    }

    /// Whether its instructions reach exactly to its end.
    pub fn is_whole(&self) -> bool {
        HEADER_BYTES + self.instructions().map(|instruction| 4 + instruction.operands.len()).sum::<usize>()
            == self.bytes.len()
    }

    /// Whether it is meant for Vulkan: it has the Shader capability, and not Kernel.
    pub fn is_shader(&self) -> bool {
        let has = |wanted| {
            self.instructions().take_while(|it| it.opcode == OP_CAPABILITY).any(|it| it.word(0) == Some(wanted))
        };
        has(CAPABILITY_SHADER) && !has(CAPABILITY_KERNEL)
    }

    /// Its target as a triple, such as `spirv64-unknown-opencl`.
    pub fn triple(&self) -> &'static str {
        let model = self.instructions().find(|instruction| instruction.opcode == OP_MEMORY_MODEL);
        match model.and_then(|model| model.word(0)) {
            _ if self.is_shader() => "spirv-unknown-vulkan",
            Some(1) => "spirv32-unknown-opencl",
            Some(2) => "spirv64-unknown-opencl",
            _ => "spirv-unknown-unknown",
        }
    }
}
