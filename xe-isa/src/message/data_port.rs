//! The messages of the data ports, which came before the load and store cache.

use super::{Action, Descriptor, Message, names};
use crate::Unit;
use core::fmt::{self, Display};

const SHARED_LOCAL_MEMORY: u8 = 254;
const SCRATCH_UNIT_BYTES: u32 = 32;

/// An access through `dc0` or `dc1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataPortMessage {
    /// The port.
    pub unit: Unit,
    /// The name of the operation, such as `load_quad`.
    pub name: &'static str,
    /// What it does.
    pub action: Action,
    /// The index in the binding table. 253 and 255 mean an address without a surface.
    pub surface: u8,
}

/// Registers that go to or come from the thread's scratch space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScratchBlock {
    /// Whether it loads or stores.
    pub action: Action,
    /// Where the block starts in the scratch space.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
}

impl DataPortMessage {
    /// Tells whether it goes to shared local memory.
    pub fn is_shared_local(&self) -> bool {
        self.surface == SHARED_LOCAL_MEMORY
    }
}

impl ScratchBlock {
    pub(super) fn name(&self) -> &'static str {
        match self.action {
            Action::Store => "store",
            _ => "load",
        }
    }
}

impl Action {
    pub(super) fn of_name(name: &str) -> Self {
        if name.starts_with("load") {
            Self::Load
        } else if name.starts_with("store") {
            Self::Store
        } else if name.starts_with("atomic") {
            Self::Atomic
        } else {
            Self::Other
        }
    }
}

pub(super) fn decode(unit: Unit, descriptor: Descriptor) -> Option<Message> {
    let kind = descriptor.bits(18, 14);
    let name = match unit {
        Unit::DataPort0 if descriptor.bit(18) => return Some(scratch_block(descriptor)),
        Unit::DataPort0 => names::data_port0(kind)?,
        _ => names::data_port1(kind)?,
    };
    Some(Message::DataPort(DataPortMessage {
        unit,
        name,
        action: Action::of_name(name),
        surface: descriptor.bits(7, 0) as u8,
    }))
}

fn scratch_block(descriptor: Descriptor) -> Message {
    let action = if descriptor.bit(17) {
        Action::Store
    } else {
        Action::Load
    };
    Message::Scratch(ScratchBlock {
        action,
        offset: descriptor.bits(11, 0) * SCRATCH_UNIT_BYTES,
        bytes: SCRATCH_UNIT_BYTES << descriptor.bits(13, 12),
    })
}

impl Display for DataPortMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.name, self.unit)?;
        if self.is_shared_local() {
            return formatter.write_str(".slm");
        }
        write!(formatter, ".bti[{}]", self.surface)
    }
}

impl Display for ScratchBlock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        let Self { offset, bytes, .. } = self;
        write!(formatter, "{name}.scratch, {bytes} bytes at {offset:#x}")
    }
}
