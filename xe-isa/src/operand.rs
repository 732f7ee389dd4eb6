//! One operand of an instruction.

use crate::{DataType, Register};

/// The destination or a source of an [`Instruction`](crate::Instruction).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Where its value is.
    pub place: Place,
    /// Which elements the lanes use.
    pub region: Region,
    /// The type of its elements, unless the operation implies it.
    pub data_type: Option<DataType>,
    /// What is done to its value.
    pub modifier: Modifier,
}

/// Where the value of an [`Operand`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The instruction has no such operand.
    Absent,
    /// In a register, as in `r12.4`.
    Direct {
        /// The register.
        register: Register,
        /// The first element, counted in the operand's type.
        element: u8,
    },
    /// In a register that a hidden accumulator extends, as in `r12.mme1`.
    Extended {
        /// The register.
        register: Register,
        /// The accumulator, or `None` for `nomme`.
        accumulator: Option<u8>,
    },
    /// In the general register that the address register points to, as in `r[a0.2,16]`.
    Indirect {
        /// The word of `a0` that holds the address.
        word: u8,
        /// The bytes that are added to it.
        offset: i16,
    },
    /// In whole registers that a message sends or fills, as in `r12:2`.
    Payload {
        /// The first register.
        register: Register,
        /// How many there are, unless a descriptor says it.
        length: Option<u8>,
    },
    /// In the registers that bytes of the scalar register name, as in `r[s0.8]`.
    Gathered {
        /// The first such byte.
        byte: u8,
        /// How many there are, unless a descriptor says it.
        length: Option<u8>,
    },
    /// An extended descriptor that is partly in the address register, as in `0x1000:a0.2`.
    SplitDescriptor {
        /// The double word of `a0`.
        element: u8,
        /// The bits that the instruction adds.
        bits: u32,
    },
    /// In the instruction. This is the lower half of a value of more than 32 bits: see
    /// [`Instruction::immediate`](crate::Instruction::immediate).
    Immediate(u32),
    /// A place in the code, in bytes from the instruction, or from the code's start for `calla`.
    Target(i32),
}

/// How the lanes map to the elements of an [`Operand`]. Strides count elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The operation implies it.
    Implied,
    /// `<h>`: each lane is this far from the one before.
    Stride(u8),
    /// `<v;h>`: rows whose width follows from the two strides.
    Strides {
        /// The distance between rows.
        vertical: u8,
        /// The distance within a row.
        horizontal: u8,
    },
    /// `<v;w,h>`: rows of a stated width.
    Rows {
        /// The distance between rows.
        vertical: u8,
        /// The lanes in a row.
        width: u8,
        /// The distance within a row.
        horizontal: u8,
    },
    /// `<w,h>`: rows that each have an address of their own.
    AddressedRows {
        /// The lanes in a row.
        width: u8,
        /// The distance within a row.
        horizontal: u8,
    },
}

named_enum! {
    /// What is done to a source before the operation, or to the result after it.
    Modifier {
        Plain = "",
        Absolute = "(abs)",
        Negated = "-",
        NegatedAbsolute = "-(abs)",
        Saturated = "(sat)",
    }
}

impl Operand {
    /// Stands for an operand that the instruction does not have.
    pub const ABSENT: Self = Self::bare(Place::Absent);

    /// Returns an operand without a region, a type or a modifier.
    pub const fn bare(place: Place) -> Self {
        Self {
            place,
            region: Region::Implied,
            data_type: None,
            modifier: Modifier::Plain,
        }
    }

    /// Tells whether the instruction has it.
    pub const fn is_present(&self) -> bool {
        !matches!(self.place, Place::Absent)
    }

    /// Tells whether its value is in the instruction.
    pub const fn is_immediate(&self) -> bool {
        matches!(self.place, Place::Immediate(_))
    }

    /// Returns the register that it names.
    pub const fn register(&self) -> Option<Register> {
        match self.place {
            Place::Direct { register, .. }
            | Place::Extended { register, .. }
            | Place::Payload { register, .. } => Some(register),
            _ => None,
        }
    }

    /// Returns the number of registers that the text states for a payload.
    pub const fn length(&self) -> Option<u8> {
        match self.place {
            Place::Payload { length, .. } | Place::Gathered { length, .. } => length,
            _ => None,
        }
    }

    pub(crate) const fn element(&self) -> u8 {
        match self.place {
            Place::Direct { element, .. } | Place::SplitDescriptor { element, .. } => element,
            _ => 0,
        }
    }

    pub(crate) const fn immediate_bits(&self) -> u32 {
        match self.place {
            Place::Immediate(bits) | Place::SplitDescriptor { bits, .. } => bits,
            _ => 0,
        }
    }
}

impl Region {
    /// `<0;1,0>`: all lanes use one element.
    pub const SCALAR: Self = Self::one_per_row(0);

    /// `<2;2,1>`, which the old encoding implies in some places.
    pub(crate) const PAIRS: Self = Self::Rows {
        vertical: 2,
        width: 2,
        horizontal: 1,
    };

    pub(crate) const fn one_per_row(vertical: u8) -> Self {
        Self::Rows {
            vertical,
            width: 1,
            horizontal: 0,
        }
    }

    pub(crate) const fn vertical(self) -> u8 {
        match self {
            Self::Strides { vertical, .. } | Self::Rows { vertical, .. } => vertical,
            _ => 0,
        }
    }

    pub(crate) const fn width(self) -> u8 {
        match self {
            Self::Rows { width, .. } | Self::AddressedRows { width, .. } => width,
            _ => 1,
        }
    }

    pub(crate) const fn horizontal(self) -> u8 {
        match self {
            Self::Implied => 0,
            Self::Stride(horizontal)
            | Self::Strides { horizontal, .. }
            | Self::Rows { horizontal, .. }
            | Self::AddressedRows { horizontal, .. } => horizontal,
        }
    }

    /// Returns the distance between neighbouring lanes, if it is the same for all of them.
    pub(crate) fn even_stride(self, lanes: u8) -> Option<u8> {
        let horizontal = self.horizontal();
        match self {
            Self::Stride(_) => Some(horizontal),
            Self::Strides { vertical, .. } if horizontal == 0 => Some(vertical),
            Self::Strides { vertical, .. } => (vertical >= horizontal).then_some(horizontal),
            Self::Rows {
                vertical, width: 1, ..
            } => Some(vertical),
            Self::Rows {
                vertical, width, ..
            } => {
                let rows_touch = u32::from(vertical) == u32::from(width) * u32::from(horizontal);
                (rows_touch || width >= lanes).then_some(horizontal)
            }
            Self::Implied | Self::AddressedRows { .. } => None,
        }
    }
}
