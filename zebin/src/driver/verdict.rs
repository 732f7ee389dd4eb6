//! The three things that a driver can do with a file.

use core::fmt;

/// What the driver does with a file. The better verdict sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Verdict {
    /// It loads the machine code as it is.
    Native,
    /// It compiles the embedded intermediate code again, silently and slowly.
    Recompiled,
    /// It refuses the module or one of its kernels, or aborts the process.
    Rejected,
}

impl Verdict {
    /// Every verdict, from the best to the worst.
    pub const ALL: [Self; 3] = [Self::Native, Self::Recompiled, Self::Rejected];
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Recompiled => "recompiled",
            Self::Rejected => "rejected",
        })
    }
}
