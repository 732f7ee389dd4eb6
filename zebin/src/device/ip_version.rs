use core::fmt;

/// A GPU's `architecture.release.revision`, packed as in the product config note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IpVersion(pub u32);

impl IpVersion {
    /// Packs the three parts, which have 10, 8 and 6 bits.
    pub const fn new(architecture: u32, release: u32, revision: u32) -> Self {
        Self((architecture & 0x3ff) << 22 | (release & 0xff) << 14 | revision & 0x3f)
    }

    /// Reads `12.55.8`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('.').map(|part| part.parse::<u32>().ok());
        match core::array::from_fn(|_| parts.next()) {
            [
                Some(Some(a @ 0..1024)),
                Some(Some(b @ 0..256)),
                Some(Some(c @ 0..64)),
                None,
            ] => Some(Self::new(a, b, c)),
            _ => None,
        }
    }

    /// The first part.
    pub const fn architecture(self) -> u32 {
        self.0 >> 22
    }

    /// The second part.
    pub const fn release(self) -> u32 {
        self.0 >> 14 & 0xff
    }

    /// Tells whether the two differ at most in their stepping.
    pub const fn is_same_model(self, other: Self) -> bool {
        self.architecture() == other.architecture() && self.release() == other.release()
    }

    /// The third part: the stepping.
    pub const fn revision(self) -> u32 {
        self.0 & 0x3f
    }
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
