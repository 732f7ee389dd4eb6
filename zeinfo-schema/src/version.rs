//! The version of a zeinfo.

use core::fmt;

/// A zeinfo version. It is a pair, not a decimal: 1.70 is newer than 1.8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The driver reads major version 1 only.
    pub major: u32,
    /// The minor version grows with each added key.
    pub minor: u32,
}

impl Version {
    /// The newest version that the schema covers.
    pub const CURRENT: Self = Self::new(1, 73);

    /// Makes a version.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Reads `MAJOR.MINOR`. As in the driver, text after a number's digits is ignored.
    pub fn parse(text: &str) -> Option<Self> {
        let number = |part: &str| {
            part.split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        };
        let (major, minor) = text.split_once('.')?;
        Some(Self::new(number(major)?, number(minor)?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Version {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
