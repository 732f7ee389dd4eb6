//! The text or intermediate code that a build compiles.

use crate::format::Format;
use crate::{Error, Result, SpirV};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// OpenCL C, SPIR-V or LLVM bitcode. The contents tell which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A file. Headers are sought beside it first.
    File(PathBuf),
    /// Bytes in memory. Headers are sought in the working folder.
    Memory {
        /// The name that messages call it by.
        name: PathBuf,
        /// The contents.
        bytes: Vec<u8>,
    },
}

impl<P: Into<PathBuf>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::File(path.into())
    }
}

impl Source {
    /// Returns the name that messages call it by.
    pub fn name(&self) -> &Path {
        match self {
            Self::File(name) | Self::Memory { name, .. } => name,
        }
    }

    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::File(path) => Ok(std::fs::read(path).map_err(Error::io(path))?.into()),
            Self::Memory { bytes, .. } => Ok(bytes.into()),
        }
    }
}

/// The languages that ocloc compiles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    OpenClC,
    SpirV,
    Bitcode,
}

impl Language {
    /// Tells the language, and refuses what ocloc would misread.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Err(error!(InvalidInput, "the source is empty"));
        }
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(error!(
                InvalidInput,
                "the source is UTF-16; save it as UTF-8"
            ));
        }
        match Format::of(bytes) {
            Format::SpirV if SpirV::parse(bytes)?.is_shader() => Err(error!(
                InvalidInput,
                "this SPIR-V is for Vulkan (capability Shader); ocloc needs OpenCL's (capability \
                 Kernel)"
            )),
            Format::SpirV => Ok(Self::SpirV),
            Format::Bitcode => Ok(Self::Bitcode),
            Format::Other => Ok(Self::OpenClC),
            compiled => Err(error!(
                InvalidInput,
                "this is already compiled ({compiled}); the source must be OpenCL C, SPIR-V or \
                 LLVM bitcode"
            )),
        }
    }
}
