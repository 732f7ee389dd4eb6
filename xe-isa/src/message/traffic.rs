//! Tells what a message means to someone who tunes a kernel: which memory it uses, and how.

use super::{Action, MemoryMessage, Message, Surface};
use crate::{Instruction, Platform, Unit};
use alloc::format;
use alloc::string::String;

/// On Xe3p, this byte of the scalar register names the thread's scratch space.
const SCRATCH_SURFACE: Surface = Surface::Scalar(56);

named_enum! {
    /// The kind of memory traffic that a message causes.
    TrafficKind {
        Global = "global",
        Block2d = "2d-block",
        SharedLocal = "slm",
        Atomic = "atomic",
        Image = "image",
        Sampler = "sampler",
        Private = "private",
        Spill = "spill",
    }
}

/// The use of memory by one message. [`Message::traffic`] returns it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Traffic {
    /// Its kind.
    pub kind: TrafficKind,
    /// The name of the operation, such as `load`.
    pub operation: &'static str,
    /// What it moves, such as `d32x4`. It is empty where the message does not say.
    pub width: String,
}

impl MemoryMessage {
    fn is_in_scratch_space(&self, platform: Platform) -> bool {
        let scratch = match platform {
            Platform::Xe3p => SCRATCH_SURFACE,
            _ => Surface::State,
        };
        self.unit == Unit::GlobalMemory && self.surface == scratch
    }

    fn kind(&self, platform: Platform) -> TrafficKind {
        match self.unit {
            _ if self.action == Action::Atomic => TrafficKind::Atomic,
            _ if self.is_in_scratch_space(platform) => TrafficKind::Private,
            Unit::SharedLocalMemory => TrafficKind::SharedLocal,
            Unit::TypedMemory => TrafficKind::Image,
            _ if self.is_block() => TrafficKind::Block2d,
            _ => TrafficKind::Global,
        }
    }
}

impl Message {
    /// Tells whether it stores spilled registers, or loads them again.
    ///
    /// This follows the habits of Intel's compiler, which saves registers around a stack call in
    /// the same way. From Xe2 on, only the lack of cache controls tells a spill from private memory.
    pub fn spill(&self, platform: Platform) -> Option<Action> {
        match self {
            Self::Scratch(block) => Some(block.action),
            Self::Memory(memory) => {
                let is_spill = platform >= Platform::Xe2
                    && memory.is_in_scratch_space(platform)
                    && memory.caching.is_none()
                    && matches!(memory.action, Action::Load | Action::Store);
                is_spill.then_some(memory.action)
            }
            _ => None,
        }
    }

    /// Tells whether it reads or writes memory.
    pub fn uses_memory(&self) -> bool {
        matches!(
            self,
            Self::Memory(_) | Self::DataPort(_) | Self::Scratch(_) | Self::Sample(_)
        )
    }

    /// Returns how it uses memory, if it does.
    pub fn traffic(&self, platform: Platform) -> Option<Traffic> {
        let mut traffic = match self {
            Self::Memory(memory) => Traffic {
                kind: memory.kind(platform),
                operation: memory.name,
                width: format!("{}{}", memory.data, memory.shape),
            },
            Self::DataPort(message) => Traffic {
                kind: match message.action {
                    Action::Atomic => TrafficKind::Atomic,
                    _ if message.is_shared_local() => TrafficKind::SharedLocal,
                    _ if message.name.contains("typed") => TrafficKind::Image,
                    _ => TrafficKind::Global,
                },
                operation: message.name,
                width: String::new(),
            },
            Self::Scratch(block) => Traffic {
                kind: TrafficKind::Spill,
                operation: block.name(),
                width: format!("{}B", block.bytes),
            },
            Self::Sample(sample) => Traffic {
                kind: TrafficKind::Sampler,
                operation: sample.name,
                width: String::new(),
            },
            _ => return None,
        };
        if self.spill(platform).is_some() {
            traffic.kind = TrafficKind::Spill;
        }
        Some(traffic)
    }
}

impl Instruction {
    /// Returns how many bytes of registers it spills, which is 0 for all but a spill store.
    pub fn spilled_bytes(&self) -> u32 {
        let registers = match self.message() {
            Some(Message::Scratch(block)) if block.action == Action::Store => return block.bytes,
            Some(message) if message.spill(self.platform) == Some(Action::Store) => self
                .payload_lengths()
                .and_then(|lengths| lengths.sources[1]),
            _ => None,
        };
        u32::from(registers.unwrap_or(0)) * self.platform.register_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::instruction;

    fn kind(platform: Platform, text: &str) -> TrafficKind {
        let message = instruction(platform, text).message().unwrap();
        message.traffic(platform).unwrap().kind
    }

    #[test]
    fn cache_controls_tell_private_memory_from_a_spill() {
        let plain = "(W) send.ugm (1|M0) null r126 r12:1 a0.2 0x4200D504";
        let cached = "(W) send.ugm (1|M0) null r126 r12:1 a0.2 0x420ED504";
        assert_eq!(kind(Platform::Xe2, plain), TrafficKind::Spill);
        assert_eq!(instruction(Platform::Xe2, plain).spilled_bytes(), 64);
        assert_eq!(kind(Platform::Xe2, cached), TrafficKind::Private);
        assert_eq!(instruction(Platform::Xe2, cached).spilled_bytes(), 0);
    }

    #[test]
    fn other_memory_goes_by_its_unit_and_operation() {
        for (text, expected) in [
            (
                "send.ugm (16|M0) r10 r2 null:0 0x0 0x04100580",
                TrafficKind::Global,
            ),
            (
                "send.slm (16|M0) r10 r2 null:0 0x0 0x02100500",
                TrafficKind::SharedLocal,
            ),
            (
                "send.ugm (1|M0) r10 r2 null:0 0x0 0x02800203",
                TrafficKind::Block2d,
            ),
            (
                "send.ugm (16|M0) null r2 r4:1 0x0 0x0400058C",
                TrafficKind::Atomic,
            ),
        ] {
            assert_eq!(kind(Platform::Xe2, text), expected, "{text}");
        }
    }
}
