//! The messages of the load and store cache.

use super::{Action, Descriptor, Message, names};
use crate::encoding::sign_extend;
use crate::{Instruction, Platform, Unit};
use core::fmt::{self, Display, Write};

const FENCE: u32 = 31;

/// A load, a store or an atomic operation. It prints as `load.ugm.d32.a64`, for example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryMessage {
    /// The kind of memory.
    pub unit: Unit,
    /// The name of the operation, such as `atomic_iadd`.
    pub name: &'static str,
    /// What it does.
    pub action: Action,
    /// The size of an element.
    pub data: DataSize,
    /// How the elements are arranged.
    pub shape: Shape,
    /// The size of an address.
    pub address: AddressSize,
    /// What the address counts from.
    pub surface: Surface,
    /// The bytes that the instruction adds to the address.
    pub offset: i32,
    /// What each level of the cache does, as in `ca.uc`, unless that is left to the default.
    pub caching: Option<&'static str>,
}

named_enum! {
    /// The size of an element in memory. With `u32`, it is widened in the register.
    DataSize {
        Bits8 = "d8",
        Bits16 = "d16",
        Bits32 = "d32",
        Bits64 = "d64",
        Bits8In32 = "d8u32",
        Bits16In32 = "d16u32",
    }
}

named_enum! {
    /// The size of an address.
    AddressSize {
        Bits16 = "a16",
        Bits32 = "a32",
        Unsigned32 = "a32u",
        Signed32 = "a32s",
        Bits64 = "a64",
    }
}

/// How the elements of a [`MemoryMessage`] are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Each lane has an address, and this many elements from there on.
    PerLane(u8),
    /// There is one address, and this many elements from there on.
    Transposed(u8),
    /// Each lane has an address, and those of four components that this mask selects.
    Components(u8),
    /// A rectangle, whose size is in the payload.
    Block {
        /// Rows and columns are exchanged.
        transposed: bool,
        /// Neighbouring rows are interleaved, as `dpas` wants them.
        interleaved: bool,
    },
}

/// What an address counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// The start of memory.
    Flat,
    /// A bindless surface.
    Bindless,
    /// A surface state, as the thread's scratch space has one.
    State,
    /// An entry of the binding table. Its index is `None` if it is in a register.
    Indexed(Option<u8>),
    /// The surface that the scalar register names at this byte.
    Scalar(u8),
    /// The address that the scalar register holds at this byte.
    Base(u8),
}

/// A message that orders accesses to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fence {
    /// The kind of memory.
    pub unit: Unit,
    /// What happens to the cache, such as `evict`.
    pub flush: &'static str,
    /// Who sees the order, such as `group`.
    pub scope: &'static str,
}

/// A payload has some equal parts, and the lanes use so many bytes at the start of each.
#[derive(Clone, Copy)]
pub(crate) struct PayloadUse {
    pub parts: u32,
    pub bytes: u32,
}

impl DataSize {
    /// Returns the size of an element in memory.
    pub fn memory_bytes(self) -> u32 {
        match self {
            Self::Bits8 | Self::Bits8In32 => 1,
            Self::Bits16 | Self::Bits16In32 => 2,
            Self::Bits32 => 4,
            Self::Bits64 => 8,
        }
    }

    fn register_bytes(self) -> u32 {
        match self {
            Self::Bits8In32 | Self::Bits16In32 => 4,
            _ => self.memory_bytes(),
        }
    }
}

impl MemoryMessage {
    /// Tells whether it moves a rectangle.
    pub fn is_block(&self) -> bool {
        matches!(self.shape, Shape::Block { .. })
    }

    /// Returns what it uses of its first payload, unless that is all of it.
    pub(crate) fn address_use(&self, lanes: u8) -> Option<PayloadUse> {
        const BLOCK_DESCRIPTION_BYTES: u32 = 32;
        let address_bytes = if self.address == AddressSize::Bits64 {
            8
        } else {
            4
        };
        let bytes = match self.shape {
            _ if self.unit == Unit::TypedMemory || self.name.contains("strided") => return None,
            Shape::Block { .. } => BLOCK_DESCRIPTION_BYTES,
            Shape::Transposed(_) => address_bytes,
            _ => address_bytes * u32::from(lanes),
        };
        Some(PayloadUse { parts: 1, bytes })
    }

    /// Returns what it uses of the data that it sends or receives, unless that is all of it.
    pub(crate) fn data_use(&self, lanes: u8, is_answer: bool) -> Option<PayloadUse> {
        let element = self.data.register_bytes();
        let parts = match self.shape {
            _ if self.name == "load_status" || self.action == Action::Other => return None,
            _ if self.name.ends_with("cas") && !is_answer => 2,
            Shape::PerLane(count) => count.into(),
            Shape::Components(mask) => mask.count_ones().max(1),
            Shape::Transposed(count) => {
                let bytes = element * u32::from(count);
                return Some(PayloadUse { parts: 1, bytes });
            }
            Shape::Block { .. } => return None,
        };
        let bytes = element * u32::from(lanes);
        Some(PayloadUse { parts, bytes })
    }

    pub(super) fn answer_registers(&self, send: &Instruction) -> Option<u8> {
        let register = send.platform.register_bytes();
        let element = self.data.register_bytes();
        let per_element = (element * u32::from(send.lanes)).div_ceil(register);
        let registers = match self.shape {
            _ if self.name == "load_status" || self.action == Action::Other => 1,
            Shape::PerLane(count) => u32::from(count) * per_element,
            Shape::Components(mask) => mask.count_ones() * per_element,
            Shape::Transposed(count) => (u32::from(count) * element).div_ceil(register),
            Shape::Block { .. } => return None,
        };
        u8::try_from(registers).ok()
    }
}

/// The fields that both kinds of descriptor have, in different places.
struct Fields {
    data: u32,
    vector: u32,
    components: u32,
    transposed: bool,
    interleaved: bool,
    flush: u32,
    scope: u32,
}

impl Fields {
    fn of_short(descriptor: Descriptor) -> Self {
        Self {
            data: descriptor.bits(11, 9),
            vector: descriptor.bits(14, 12),
            components: descriptor.bits(15, 12),
            transposed: descriptor.bit(15),
            interleaved: descriptor.bit(7),
            flush: descriptor.bits(14, 12),
            scope: descriptor.bits(11, 9),
        }
    }

    fn of_long(descriptor: Descriptor) -> Self {
        Self {
            data: descriptor.bits(13, 11),
            vector: descriptor.bits(9, 7),
            components: descriptor.bits(10, 7),
            transposed: descriptor.bit(10),
            interleaved: descriptor.bit(9),
            flush: descriptor.bits(10, 8),
            scope: descriptor.bits(13, 11),
        }
    }

    fn shape(&self, name: &str) -> Shape {
        const VECTORS: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 64];
        let count = VECTORS[self.vector as usize];
        if name.ends_with("block2d") {
            Shape::Block {
                transposed: self.transposed,
                interleaved: self.interleaved,
            }
        } else if name.ends_with("quad") {
            Shape::Components(self.components as u8)
        } else if self.transposed {
            Shape::Transposed(count)
        } else {
            Shape::PerLane(count)
        }
    }
}

pub(super) fn decode(send: &Instruction, unit: Unit, descriptor: Descriptor) -> Option<Message> {
    let fields = if send.has_long_descriptor() {
        Fields::of_long(descriptor)
    } else {
        Fields::of_short(descriptor)
    };
    let operation = descriptor.bits(5, 0);
    if operation == FENCE {
        return Some(Message::Fence(Fence {
            unit,
            flush: names::flush(fields.flush)?,
            scope: names::scope(send.platform, fields.scope)?,
        }));
    }
    let name = names::memory_operation(operation)?;
    let action = Action::of_name(name);
    let caching = descriptor.bits(19, 16);
    let mut message = MemoryMessage {
        unit,
        name,
        action,
        data: *DataSize::ALL.get(fields.data as usize)?,
        shape: fields.shape(name),
        address: AddressSize::Bits64,
        surface: Surface::Flat,
        offset: 0,
        caching: names::caching(send.platform, action == Action::Load, caching),
    };
    if send.has_long_descriptor() {
        message.read_long_address(send, descriptor);
    } else {
        message.read_short_address(send, descriptor)?;
    }
    Some(Message::Memory(message))
}

impl MemoryMessage {
    fn read_short_address(&mut self, send: &Instruction, descriptor: Descriptor) -> Option<()> {
        use AddressSize::{Bits16, Bits32, Bits64};
        if !self.is_block() {
            self.address =
                [None, Some(Bits16), Some(Bits32), Some(Bits64)][descriptor.bits(8, 7) as usize]?;
        }
        let index = send
            .extended_descriptor()
            .map(|bits| bits.bits(31, 24) as u8);
        let surfaces = [
            Surface::Flat,
            Surface::Bindless,
            Surface::State,
            Surface::Indexed(index),
        ];
        self.surface = surfaces[descriptor.bits(30, 29) as usize];
        if send.platform < Platform::Xe2 || self.is_block() || self.unit == Unit::TypedMemory {
            return Some(());
        }
        let extended = &send.sources[Instruction::EXTENDED_DESCRIPTOR];
        let bits = Descriptor(extended.immediate_bits().into());
        self.offset = match self.surface {
            Surface::Flat => sign_extend(bits.bits(31, 12), 20),
            Surface::Indexed(_) => sign_extend(bits.bits(23, 12), 12),
            _ => sign_extend(bits.bits(31, 19) << 4 | bits.bits(15, 12), 17),
        };
        Some(())
    }

    fn read_long_address(&mut self, send: &Instruction, descriptor: Descriptor) {
        use AddressSize::{Bits32, Bits64, Signed32, Unsigned32};
        let kind = descriptor.bits(15, 14);
        self.address = [Unsigned32, Signed32, Bits64, Bits32][kind as usize];
        let scalar = &send.sources[Instruction::EXTENDED_DESCRIPTOR];
        let mut elements = sign_extend(descriptor.bits(43, 22), 22);
        if self.unit == Unit::SharedLocalMemory {
            self.address = Bits32;
        } else if self.address == Bits32 || self.unit == Unit::TypedMemory {
            self.surface = send.scalar_surface();
            elements = sign_extend(descriptor.bits(43, 27), 17);
        } else if scalar.is_present() {
            self.surface = Surface::Base(scalar.element());
        }
        if !self.is_block() && self.unit != Unit::TypedMemory {
            self.offset = elements * self.data.memory_bytes().cast_signed();
        }
    }
}

impl Display for MemoryMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [self.name, ".", self.unit.name(), ".", self.data.name()] {
            formatter.write_str(part)?;
        }
        self.shape.fmt(formatter)?;
        for part in [Some(self.address.name()), self.caching]
            .into_iter()
            .flatten()
        {
            formatter.write_char('.')?;
            formatter.write_str(part)?;
        }
        self.surface.fmt(formatter)?;
        match self.offset {
            0 => Ok(()),
            ..0 => write!(formatter, " - {:#x}", self.offset.unsigned_abs()),
            _ => write!(formatter, " + {:#x}", self.offset),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PerLane(1) => Ok(()),
            Self::PerLane(count) => write!(formatter, "x{count}"),
            Self::Transposed(count) => write!(formatter, "x{count}t"),
            Self::Components(mask) => {
                formatter.write_char('.')?;
                for (position, letter) in "xyzw".char_indices() {
                    if mask >> position & 1 != 0 {
                        formatter.write_char(letter)?;
                    }
                }
                Ok(())
            }
            Self::Block {
                transposed,
                interleaved,
            } => {
                formatter.write_str(if transposed { "t" } else { "" })?;
                formatter.write_str(if interleaved { "v" } else { "" })
            }
        }
    }
}

impl Display for Surface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flat => Ok(()),
            Self::Bindless => formatter.write_str(".bss"),
            Self::State => formatter.write_str(".ss"),
            Self::Indexed(None) => formatter.write_str(".bti"),
            Self::Indexed(Some(index)) => write!(formatter, ".bti[{index}]"),
            Self::Scalar(byte) => write!(formatter, ".surf[s0.{byte}]"),
            Self::Base(byte) => write!(formatter, " + s0.{byte}"),
        }
    }
}

impl Display for Fence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "fence.{}.{}.{}",
            self.unit, self.flush, self.scope
        )
    }
}
