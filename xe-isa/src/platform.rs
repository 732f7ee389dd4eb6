//! The generations of the instruction set.

named_enum! {
    /// One generation of the instruction set. Platforms sort by age.
    Platform {
        Gen8 = "Gen8",
        Gen9 = "Gen9",
        Gen11 = "Gen11",
        XeLp = "Xe-LP",
        XeHp = "Xe-HP",
        XeHpg = "Xe-HPG",
        XeHpc = "Xe-HPC",
        Xe2 = "Xe2",
        Xe3 = "Xe3",
        Xe3p = "Xe3p",
    }
}

impl Platform {
    /// Returns the name that Intel's `iga64` takes after `-p=`.
    pub const fn iga_name(self) -> &'static str {
        match self {
            Self::Gen8 => "8",
            Self::Gen9 => "9",
            Self::Gen11 => "11",
            Self::XeLp => "12p1",
            Self::XeHp => "12p5",
            Self::XeHpg => "12p71",
            Self::XeHpc => "12p72",
            Self::Xe2 => "2",
            Self::Xe3 => "3",
            Self::Xe3p => "3pxpc",
        }
    }

    /// Returns the size of a general register.
    pub const fn register_bytes(self) -> u32 {
        if self.is_between(Self::XeHpc, Self::Xe3p) {
            64
        } else {
            32
        }
    }

    /// Tells whether it has the encoding that came with Xe-LP, in which the code itself states
    /// what each instruction must wait for.
    pub const fn is_xe(self) -> bool {
        self.is_between(Self::XeLp, Self::Xe3p)
    }

    pub(crate) const fn is_between(self, first: Self, last: Self) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }
}
