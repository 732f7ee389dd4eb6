use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Where a module or a program is. It prints as `FILE@OFFSET`, which [`Input::open`](super::Input::open) accepts.
///
/// Inside a compressed image it is `FILE@IMAGE:OFFSET`. What starts its file is just `FILE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub file: Arc<Path>,
    /// The offset in the file, then in each unpacked image on the way.
    pub offsets: Vec<u64>,
    /// The name of the archive member that it is, or is in.
    pub member: Option<String>,
}

impl Location {
    /// Whether it is inside a compressed image.
    pub fn is_compressed(&self) -> bool {
        self.offsets.len() > 1
    }

    /// The place so many bytes further on.
    pub(super) fn advanced(&self, bytes: usize) -> Self {
        let mut location = self.clone();
        location.offsets.last_mut().into_iter().for_each(|offset| *offset += bytes as u64);
        location
    }

    /// Splits `FILE@0x10:0x20`.
    pub(super) fn parse(text: &str) -> Option<(&str, Vec<u64>)> {
        let (file, offsets) = text.rsplit_once('@')?;
        let number =
            |text: &str| text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16)).ok();
        Some((file, offsets.split(':').map(number).collect::<Option<_>>()?))
    }

    /// The location, and after it the member in brackets.
    pub fn with_member(&self) -> String {
        self.member.as_ref().map_or_else(|| self.to_string(), |member| format!("{self} ({member})"))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.display().fmt(f)?;
        if self.offsets != [0] {
            for (index, offset) in self.offsets.iter().enumerate() {
                write!(f, "{}{offset:#x}", if index == 0 { '@' } else { ':' })?;
            }
        }
        Ok(())
    }
}

/// As fields for the map that it is flattened into.
#[cfg(feature = "serde")]
impl serde::Serialize for Location {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("location", &self.to_string())?;
        map.serialize_entry("file", &self.file.to_string_lossy())?;
        map.serialize_entry("offset", &self.offsets.first())?;
        map.serialize_entry("compressed", &self.is_compressed())?;
        map.serialize_entry("member", &self.member)?;
        map.end()
    }
}
