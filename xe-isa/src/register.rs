//! The general registers, and the special ones with their numbers.

use crate::DataType;
use crate::Platform::{self, *};

named_enum! {
    /// A kind of register. All but `General` are what Intel calls architecture registers.
    RegisterFile {
        General = "r",
        Null = "null",
        Accumulator = "acc",
        Flag = "f",
        Address = "a",
        Scalar = "s",
        MathMacro = "mme",
        ChannelEnable = "ce",
        MessageControl = "msg",
        StackPointer = "sp",
        State = "sr",
        Control = "cr",
        Notification = "n",
        InstructionPointer = "ip",
        ThreadDependency = "tdr",
        Timestamp = "tm",
        FlowControl = "fc",
        Debug = "dbg",
    }
}

/// One register, such as `r12` or `acc0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// Its kind.
    pub file: RegisterFile,
    /// Its number among those of its kind.
    pub number: u16,
}

/// A run of special registers on a run of platforms.
struct Special {
    file: RegisterFile,
    first_code: u32,
    count: u32,
    first: Platform,
    last: Platform,
}

const fn special(
    file: RegisterFile,
    first_code: u32,
    count: u32,
    first: Platform,
    last: Platform,
) -> Special {
    Special {
        file,
        first_code,
        count,
        first,
        last,
    }
}

/// The table is searched in order, so the most used registers stand first.
const SPECIALS: &[Special] = {
    use RegisterFile::*;
    &[
        special(Null, 0x00, 1, Gen8, Xe3p),
        special(Accumulator, 0x20, 16, XeHpc, Xe3p),
        special(Accumulator, 0x20, 8, XeLp, XeHpg),
        special(Accumulator, 0x20, 2, Gen8, Gen11),
        special(Flag, 0x30, 4, XeHpc, Xe3p),
        special(Flag, 0x30, 2, Gen8, XeHpg),
        special(Address, 0x10, 1, Gen8, Xe3p),
        special(Scalar, 0x60, 1, Xe3, Xe3p),
        special(Control, 0x80, 1, Gen8, Xe3p),
        special(MathMacro, 0x28, 8, XeLp, XeHpg),
        special(MathMacro, 0x22, 8, Gen8, Gen11),
        special(ChannelEnable, 0x40, 1, Gen8, Xe3p),
        special(MessageControl, 0x50, 2, Xe2, Xe3p),
        special(MessageControl, 0x50, 8, Gen8, XeHpc),
        special(StackPointer, 0x60, 1, Gen8, XeLp),
        special(State, 0x70, 1, XeLp, Xe3p),
        special(State, 0x70, 2, Gen8, Gen11),
        special(Notification, 0x90, 1, Gen8, Xe3p),
        special(InstructionPointer, 0xa0, 1, Gen8, Xe3p),
        special(ThreadDependency, 0xb0, 1, Gen8, Xe3p),
        special(Timestamp, 0xc0, 1, Gen8, Xe3p),
        special(FlowControl, 0xd0, 3, Xe2, Xe3p),
        special(FlowControl, 0xd0, 4, XeLp, XeHpc),
        special(FlowControl, 0xd0, 5, Gen8, Gen11),
        special(Debug, 0xf0, 1, Gen8, Xe3p),
    ]
};

fn specials(platform: Platform) -> impl Iterator<Item = &'static Special> {
    SPECIALS
        .iter()
        .filter(move |row| platform.is_between(row.first, row.last))
}

impl RegisterFile {
    /// Tells whether its name is followed by a number.
    pub(crate) const fn is_numbered(self) -> bool {
        self.has_elements() && !matches!(self, Self::StackPointer)
    }

    /// Tells whether the text always names an element of it, as in `r1.0`.
    pub(crate) const fn has_elements(self) -> bool {
        !matches!(
            self,
            Self::Null | Self::ChannelEnable | Self::InstructionPointer
        )
    }

    /// Returns the size of what the number after the dot counts.
    #[inline(always)]
    pub(crate) fn element_bits(self, platform: Platform, data_type: DataType) -> u32 {
        let ignores_type = match self {
            Self::ChannelEnable | Self::InstructionPointer => true,
            Self::FlowControl | Self::MessageControl => platform < Xe2,
            _ => false,
        };
        if ignores_type {
            // It counts bytes where a register has 32 of them, and words where it has 64.
            platform.register_bytes() / 4
        } else {
            data_type.bits()
        }
    }
}

impl Register {
    /// The register that reads as nothing and discards what is written.
    pub const NULL: Self = Self::first_of(RegisterFile::Null);

    /// Returns a general register.
    pub const fn general(number: u16) -> Self {
        Self {
            file: RegisterFile::General,
            number,
        }
    }

    pub(crate) const fn first_of(file: RegisterFile) -> Self {
        Self { file, number: 0 }
    }

    #[inline]
    pub(crate) fn special(platform: Platform, code: u32) -> Option<Self> {
        let row = specials(platform).find(|row| code.wrapping_sub(row.first_code) < row.count)?;
        Some(Self {
            file: row.file,
            number: (code - row.first_code) as u16,
        })
    }

    /// Returns what stands for it in the field of a register's number.
    pub(crate) fn code(self, platform: Platform) -> Option<u32> {
        let number = u32::from(self.number);
        if self.file == RegisterFile::General {
            return Some(number);
        }
        let row = specials(platform).find(|row| row.file == self.file && number < row.count)?;
        Some(row.first_code + number)
    }
}
