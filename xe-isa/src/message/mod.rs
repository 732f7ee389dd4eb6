//! What a send asks for: its descriptors, decoded.

mod data_port;
mod memory;
mod names;
mod traffic;

pub use data_port::{DataPortMessage, ScratchBlock};
pub(crate) use memory::PayloadUse;
pub use memory::{AddressSize, DataSize, Fence, MemoryMessage, Shape, Surface};
pub use traffic::{Traffic, TrafficKind};

use crate::encoding::units;
use crate::{Form, Function, Instruction, Options, Platform, Register, Unit};
use core::fmt::{self, Display};

/// The message of a send. [`Instruction::message`] returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message {
    /// An access through the load and store cache, from Xe-HPG on.
    Memory(MemoryMessage),
    /// It orders the accesses through that cache.
    Fence(Fence),
    /// An access through the older data ports.
    DataPort(DataPortMessage),
    /// It moves whole registers to or from the thread's scratch space.
    Scratch(ScratchBlock),
    /// It reads an image through the sampler.
    Sample(Sample),
    /// It signals the barrier of the work group.
    Barrier,
    /// It signals one of several barriers.
    NamedBarrier,
    /// It does nothing but end the thread.
    EndOfThread,
    /// Some other message to this unit.
    Other(Unit),
    /// Its descriptor or its unit is in a register.
    Unknown,
}

/// What a message does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// It reads.
    Load,
    /// It writes.
    Store,
    /// It reads and writes in one step.
    Atomic,
    /// It does something else, such as a query.
    Other,
}

/// A message to the sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The name of the operation, such as `sample_lz`.
    pub name: &'static str,
    /// The index of the sampler, unless a register names it.
    pub sampler: Option<u8>,
    /// The image.
    pub surface: Surface,
}

/// How many registers a send reads and writes. `None` is a number that the instruction leaves to a
/// register or to its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PayloadLengths {
    /// The registers that the answer fills.
    pub destination: Option<u8>,
    /// The registers of the two payloads.
    pub sources: [Option<u8>; 2],
}

/// The bits of a descriptor.
#[derive(Clone, Copy)]
struct Descriptor(u64);

impl Descriptor {
    fn bits(self, last: u32, first: u32) -> u32 {
        (self.0 >> first & ((1 << (last - first + 1)) - 1)) as u32
    }

    fn bit(self, position: u32) -> bool {
        self.bits(position, position) != 0
    }
}

impl Sample {
    /// Tells whether it filters, and so uses a sampler. A plain read or a query does not.
    pub fn filters(&self) -> bool {
        self.name.starts_with("gather") || self.name.starts_with("sample")
    }
}

impl Instruction {
    /// Returns the unit that it sends a message to.
    pub fn unit(&self) -> Option<Unit> {
        match self.function {
            Function::Unit(unit) => Some(unit),
            _ if self.opcode.form().is_send() => {
                let number = self.extended_descriptor()?.bits(3, 0);
                *units(self.platform).get(number as usize)?
            }
            _ => None,
        }
    }

    /// Returns its message, if it is a send.
    pub fn message(&self) -> Option<Message> {
        let is_send = self.opcode.form().is_send();
        is_send.then(|| self.known_message().unwrap_or(Message::Unknown))
    }

    fn known_message(&self) -> Option<Message> {
        let unit = self.unit()?;
        let descriptor = self.descriptor()?;
        let message = match unit {
            Unit::GlobalMemory
            | Unit::LowBandwidthMemory
            | Unit::TypedMemory
            | Unit::SharedLocalMemory => memory::decode(self, unit, descriptor),
            Unit::DataPort0 | Unit::DataPort1 if !self.has_long_descriptor() => {
                data_port::decode(unit, descriptor)
            }
            Unit::Sampler => self.sample(descriptor).map(Message::Sample),
            Unit::Gateway if descriptor.bits(2, 0) == 4 => Some(Message::Barrier),
            Unit::Gateway if descriptor.bits(2, 0) == 5 && self.platform >= Platform::XeHpc => {
                Some(Message::NamedBarrier)
            }
            Unit::Gateway | Unit::ThreadSpawner if self.options.contains(Options::EOT) => {
                Some(Message::EndOfThread)
            }
            _ => None,
        };
        Some(message.unwrap_or(Message::Other(unit)))
    }

    fn sample(&self, descriptor: Descriptor) -> Option<Sample> {
        if self.has_long_descriptor() {
            return Some(Sample {
                name: names::sample(descriptor.bits(5, 0))?,
                sampler: None,
                surface: self.scalar_surface(),
            });
        }
        Some(Sample {
            name: names::sample(descriptor.bits(16, 12))?,
            sampler: Some(descriptor.bits(11, 8) as u8),
            surface: Surface::Indexed(Some(descriptor.bits(7, 0) as u8)),
        })
    }

    /// Returns how many registers it sends and receives, if it is a send.
    pub fn payload_lengths(&self) -> Option<PayloadLengths> {
        if !self.opcode.form().is_send() {
            return None;
        }
        let descriptor = self.descriptor();
        let mut lengths = PayloadLengths {
            destination: None,
            sources: [self.sources[0].length(), self.sources[1].length()],
        };
        if self.has_long_descriptor() {
            lengths.destination = self.answer_registers();
        } else {
            lengths.destination = descriptor.map(|bits| bits.bits(24, 20) as u8);
            lengths.sources[0] = descriptor.map(|bits| bits.bits(28, 25) as u8);
            let in_extended = self
                .extended_descriptor()
                .map(|bits| bits.bits(10, 6) as u8);
            lengths.sources[1] = lengths.sources[1].or(in_extended);
        }
        let is_block = matches!(self.message(), Some(Message::Memory(memory)) if memory.is_block());
        if is_block && lengths.destination == Some(31) {
            // The field is too short for the largest block.
            lengths.destination = Some(32);
        }
        if self.destination.register() == Some(Register::NULL) {
            lengths.destination = Some(0);
        }
        if self.sources[1]
            .register()
            .is_none_or(|found| found == Register::NULL)
        {
            lengths.sources[1] = Some(0);
        }
        Some(lengths)
    }

    /// Works out the length of the answer to a `sendg`, which its bits do not state.
    fn answer_registers(&self) -> Option<u8> {
        match self.message()? {
            Message::Memory(memory) => memory.answer_registers(self),
            Message::Fence(_) => Some(1),
            _ => None,
        }
    }

    fn has_long_descriptor(&self) -> bool {
        self.opcode.form() == Form::GeneralSend
    }

    fn descriptor(&self) -> Option<Descriptor> {
        self.immediate(Self::DESCRIPTOR).map(Descriptor)
    }

    fn extended_descriptor(&self) -> Option<Descriptor> {
        self.immediate(Self::EXTENDED_DESCRIPTOR).map(Descriptor)
    }

    fn scalar_surface(&self) -> Surface {
        Surface::Scalar(self.sources[Self::EXTENDED_DESCRIPTOR].element())
    }
}

impl Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(message) => message.fmt(formatter),
            Self::Fence(fence) => fence.fmt(formatter),
            Self::DataPort(message) => message.fmt(formatter),
            Self::Scratch(block) => block.fmt(formatter),
            Self::Sample(sample) => {
                write!(formatter, "{}{}", sample.name, sample.surface)?;
                match sample.sampler.filter(|_| sample.filters()) {
                    Some(sampler) => write!(formatter, " with sampler {sampler}"),
                    None => Ok(()),
                }
            }
            Self::Barrier => formatter.write_str("barrier"),
            Self::NamedBarrier => formatter.write_str("named barrier"),
            Self::EndOfThread => formatter.write_str("end of thread"),
            Self::Other(Unit::RayTracing) => formatter.write_str("trace rays"),
            Self::Other(unit) => write!(formatter, "message to {unit}"),
            Self::Unknown => formatter.write_str("message that a register describes"),
        }
    }
}
