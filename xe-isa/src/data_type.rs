//! The types of operands.

use crate::Platform;

named_enum! {
    /// The type of an operand's elements. `Uv`, `V` and `Vf` are vectors packed in an immediate.
    DataType {
        Ub = "ub",
        Uw = "uw",
        Ud = "ud",
        Uq = "uq",
        B = "b",
        W = "w",
        D = "d",
        Q = "q",
        Hf = "hf",
        F = "f",
        Df = "df",
        Nf = "nf",
        Bf = "bf",
        Bf8 = "bf8",
        Hf8 = "hf8",
        Tf32 = "tf32",
        E2m1 = "e2m1",
        U4 = "u4",
        S4 = "s4",
        U2 = "u2",
        S2 = "s2",
        Uv = "uv",
        V = "v",
        Vf = "vf",
    }
}

impl DataType {
    /// Returns the size of one element.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::U2 | Self::S2 => 2,
            Self::U4 | Self::S4 | Self::E2m1 => 4,
            Self::Ub | Self::B | Self::Bf8 | Self::Hf8 => 8,
            Self::Uw | Self::W | Self::Hf | Self::Bf => 16,
            Self::Ud | Self::D | Self::F | Self::Nf | Self::Tf32 => 32,
            Self::Uv | Self::V | Self::Vf => 32,
            Self::Uq | Self::Q | Self::Df => 64,
        }
    }

    /// Tells whether its elements are floating-point numbers.
    pub const fn is_float(self) -> bool {
        use DataType::*;
        matches!(self, Hf | F | Df | Nf | Bf | Bf8 | Hf8 | Tf32 | E2m1 | Vf)
    }

    /// Tells whether it is `b`, `w`, `d` or `q`.
    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::B | Self::W | Self::D | Self::Q)
    }

    /// Tells whether a platform has an encoding for it.
    #[inline]
    pub const fn exists_on(self, platform: Platform) -> bool {
        let first = match self {
            Self::Bf => Platform::XeHp,
            Self::Bf8 | Self::Tf32 => Platform::XeHpc,
            Self::Hf8 => Platform::Xe3,
            Self::E2m1 => Platform::Xe3p,
            _ => Platform::Gen8,
        };
        platform.is_between(first, Platform::Xe3p)
    }
}
