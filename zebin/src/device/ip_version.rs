//! The number by which the driver knows a GPU.

use core::fmt;

/// A GPU's `architecture.release.revision`, packed as in the product config note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IpVersion(pub u32);

impl IpVersion {
    /// Packs the three parts, which have 10, 8 and 6 bits.
    pub const fn new(architecture: u32, release: u32, revision: u32) -> Self {
        Self((architecture & 0x3ff) << 22 | (release & 0xff) << 14 | revision & 0x3f)
    }

    /// Reads a version such as `12.55.8`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('.');
        let architecture = parse_part(parts.next()?, 1 << 10)?;
        let release = parse_part(parts.next()?, 1 << 8)?;
        let revision = parse_part(parts.next()?, 1 << 6)?;
        parts
            .next()
            .is_none()
            .then(|| Self::new(architecture, release, revision))
    }

    /// Returns the first part.
    pub const fn architecture(self) -> u32 {
        self.0 >> 22
    }

    /// Returns the second part, which names the model.
    pub const fn release(self) -> u32 {
        self.0 >> 14 & 0xff
    }

    /// Tells whether the two differ at most in their stepping.
    pub const fn is_same_model(self, other: Self) -> bool {
        self.architecture() == other.architecture() && self.release() == other.release()
    }

    /// Returns the third part, which names the stepping.
    pub const fn revision(self) -> u32 {
        self.0 & 0x3f
    }
}

fn parse_part(text: &str, limit: u32) -> Option<u32> {
    text.parse().ok().filter(|&number| number < limit)
}

impl fmt::Display for IpVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}.{}",
            self.architecture(),
            self.release(),
            self.revision()
        )
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for IpVersion {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
