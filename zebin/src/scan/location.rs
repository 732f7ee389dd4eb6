//! Where a module lies, and what lies around it.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Where a module or a program is. It prints as `FILE@OFFSET`, which
/// [`Input::open`](super::Input::open) accepts.
///
/// Inside a compressed image it prints as `FILE@IMAGE:OFFSET`. What starts its file prints as
/// `FILE` alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path.
    pub file: Arc<Path>,
    /// The offset in the file, and then the offset in each unpacked image on the way.
    pub offsets: Vec<u64>,
    /// The name of the archive member that it is, or that it is in.
    pub member: Option<String>,
    innermost: Option<Arc<Container>>,
}

/// A part of a file that holds modules. [`Location::containers`] lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Container {
    /// What it is.
    pub kind: ContainerKind,
    /// Its bytes in the file, or in the unpacked image if it lies inside a compressed one.
    pub extent: Range<u64>,
    outer: Option<Arc<Container>>,
}

/// The kinds of [`Container`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContainerKind {
    /// The section of a host program, library or object that has this name.
    HostSection(String),
    /// A fat archive, a static library or a tar file.
    Archive,
    /// The member of a static library or a tar file that has this name.
    Member(String),
    /// A zstd frame or a compressed offload bundle.
    Compressed,
}

/// The two parts of a printed location.
pub(super) struct Printed<'t> {
    pub file: &'t Path,
    pub offsets: Vec<u64>,
}

impl Location {
    pub(crate) fn start_of(file: &Path) -> Self {
        Self {
            file: file.into(),
            offsets: vec![0],
            member: None,
            innermost: None,
        }
    }

    /// Tells whether it is inside a compressed image.
    pub fn is_compressed(&self) -> bool {
        self.offsets.len() > 1
    }

    /// Tells whether it is the start of its file.
    pub fn starts_file(&self) -> bool {
        self.offsets == [0]
    }

    /// Returns the containers around it, from the innermost to the outermost.
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        std::iter::successors(self.innermost.as_deref(), |container| {
            container.outer.as_deref()
        })
    }

    /// Returns the location, followed by the member's name in brackets if there is one.
    pub fn with_member(&self) -> String {
        match &self.member {
            Some(member) => format!("{self} ({member})"),
            None => self.to_string(),
        }
    }

    /// Returns the place so many bytes further on.
    pub(super) fn advanced(&self, bytes: u64) -> Self {
        let mut location = self.clone();
        if let Some(offset) = location.offsets.last_mut() {
            *offset += bytes;
        }
        location
    }

    /// Returns the first place inside a container that starts here and has this length.
    pub(super) fn entering(mut self, kind: ContainerKind, length: u64) -> Self {
        let start = self.offsets.last().copied().unwrap_or_default();
        match &kind {
            ContainerKind::Compressed => self.offsets.push(0),
            ContainerKind::Member(name) => self.member = Some(name.clone()),
            ContainerKind::HostSection(_) | ContainerKind::Archive => {}
        }
        let outer = self.innermost.take();
        self.innermost = Some(Arc::new(Container {
            kind,
            extent: start..start + length,
            outer,
        }));
        self
    }
}

impl<'t> Printed<'t> {
    /// Splits a text such as `FILE@0x10:0x20`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let (file, offsets) = text.rsplit_once('@')?;
        let offsets = offsets
            .split(':')
            .map(parse_offset)
            .collect::<Option<_>>()?;
        Some(Self {
            file: file.as_ref(),
            offsets,
        })
    }
}

fn parse_offset(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.display().fmt(f)?;
        if self.starts_file() {
            return Ok(());
        }
        for (index, offset) in self.offsets.iter().enumerate() {
            let separator = if index == 0 { '@' } else { ':' };
            write!(f, "{separator}{offset:#x}")?;
        }
        Ok(())
    }
}

/// A location gives several fields to the map that it is flattened into.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_location_parses_back() {
        let frame = Location::start_of("a@b.so".as_ref())
            .advanced(16)
            .entering(ContainerKind::Compressed, 9);
        let text = frame.advanced(32).to_string();
        assert_eq!(text, "a@b.so@0x10:0x20");
        let printed = Printed::parse(&text).unwrap();
        assert_eq!(printed.file, Path::new("a@b.so"));
        assert_eq!(printed.offsets, [16, 32]);
        assert!(Printed::parse("a@b.so").is_none());
    }
}
