//! What `check` can find. The linker reports in the same terms.

use crate::limits::MAX_FINDINGS_PER_CODE;
use crate::{Error, ErrorKind};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Severity {
    /// The driver lets it through, but it is likely wrong.
    Warning,
    /// The driver refuses the module or aborts, or a gate is not met.
    Error,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $advice:literal,)*) => {
        /// The kind of a [`Finding`]. Names are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`: ", $advice, ".")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Self::$variant,)*];

            /// Its stable name.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// How much it matters.
            pub fn severity(self) -> Severity {
                [$(Severity::$severity,)*][self as usize]
            }

            /// What to do about it.
            pub fn advice(self) -> &'static str {
                [$($advice,)*][self as usize]
            }
        }
    };
}

codes! {
    Malformed "malformed" Error "get an undamaged copy, or rebuild",
    FileType "file-type" Error "load the module that this was made from, or set e_type to 1",
    Section "section" Error "remove the section, or give it type misc",
    DuplicateSection "duplicate-section" Error "keep one of them",
    EntrySize "entry-size" Error "set sh_entsize to the size of one entry",
    Notes "notes" Error "write the notes with 4-byte padding and a version of 1.x",
    NoTarget "no-target" Error "add the notes that name a device",
    ZeInfoSyntax "zeinfo-syntax" Error "write it as IGC does; `zebin pack` converts any YAML",
    ZeInfoVersion "zeinfo-version" Error "use a version of 1.x",
    UnknownKey "unknown-key" Error "remove the key, or correct its spelling",
    UnknownValue "unknown-value" Error "use a value that the driver knows",
    KernelName "kernel-name" Error "give the kernel a name without `kernels_misc_info` in it",
    MissingCode "missing-code" Error "add the section, or remove the kernel from the zeinfo",
    MissingData "missing-data" Error "add the data section with type progbits, or remove what refers to it",
    Simd "simd" Error "set execution_env.simd_size to 1, 8, 16 or 32",
    SlmMode "slm-mode" Error "set slm_alloc_mode to 0 or 1",
    SlmSize "slm-size" Error "use less shared local memory, or another device",
    LocalIds "local-ids" Error "use offset 0 and room for one to three channels",
    ArgumentSize "argument-size" Error "use a size that this arg_type allows",
    ArgumentKind "argument-kind" Error "describe each argument as one kind, with the keys that it needs",
    MixedAddressing "mixed-addressing" Error "use bindless or stateful addressing, not both",
    BindingTable "binding-table" Error "name a pointer or image argument",
    Sampler "sampler" Error "give the sampler a sampler_index that the kernel has",
    MemoryBuffer "memory-buffer" Error "use a positive size, scratch slots 0 and 1 once each, and global only for private_space",
    SymbolRange "symbol-range" Error "correct the symbol's value or size",
    OrphanCode "orphan-code" Error "list the section's kernel in the zeinfo, and keep global functions in one section",
    RelocationType "relocation-type" Error "use type 1, 2 or 3, or in code also 4 or 7",
    RelocationRange "relocation-range" Error "correct the relocation's offset or symbol",
    MissingFunction "missing-function" Error "add the function to `functions` in the zeinfo",
    IabVersion "iab-version" Error "set note 8 to the layout that the code was built for: 0, 1 or 2",
    CachePolicy "cache-policy" Error "rebuild with a newer ocloc, keep the SPIR-V, or set l1_cache_policy to wb",
    Gate "gate" Error "change the kernel, or the gate",
    Import "import" Warning "link a module that defines it before creating any kernel",
    SymbolOverrun "symbol-overrun" Warning "correct the symbol's value or size",
    Recompiled "recompiled" Warning "rebuild with a newer ocloc and its default cache policy",
    LostKeys "lost-keys" Warning "remove the empty key",
    IgnoredSection "ignored-section" Warning "check its name",
    IgnoredNote "ignored-note" Warning "check its owner, type and size",
    UnusedCode "unused-code" Warning "list the kernel in the zeinfo, or remove the section",
    DuplicateKernel "duplicate-kernel" Warning "keep one of them",
    NewerVersion "newer-version" Warning "check that the driver is as new as the compiler",
    UnknownIabVersion "unknown-iab-version" Warning "set note 8 to 0, 1 or 2",
    LateZeInfo "late-zeinfo" Warning "put kernels_misc_info after the other keys, and write it as IGC does",
    Implausible "implausible" Warning "correct the value",
    Overlap "overlap" Warning "give each argument its own bytes",
    ArgumentIndex "argument-index" Warning "number the arguments from 0 without gaps",
    NewerDriver "newer-driver" Warning "change it before the driver is upgraded",
    RoundTrip "round-trip" Warning "report this as a fault of zebin, with the file",
}

/// One thing that is wrong with a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its kind, which tells the severity and what to do.
    pub code: Code,
    /// Such as `kernel add` or `section .comment`.
    pub place: String,
    /// What is wrong.
    pub message: String,
}

impl Finding {
    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// Whether we neither build nor link a module with it. An overrun that the driver's pages absorb
    /// would reach past the memory of a caller who allocates exact sizes.
    pub(crate) fn is_fatal(&self) -> bool {
        self.is_error() || self.code == Code::SymbolOverrun
    }

    pub(crate) fn to_error(&self, kind: ErrorKind) -> Error {
        Error::new(kind, alloc::format!("{self}; {}", self.code.advice()))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} [{}]", self.place, self.message, self.code.name())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", self.code.name())?;
        map.serialize_entry("severity", &self.code.severity())?;
        map.serialize_entry("place", &self.place)?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("advice", self.code.advice())?;
        map.end()
    }
}

/// Collects findings, up to the limit for each code.
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    counts: [usize; Code::ALL.len()],
}

impl Findings {
    pub fn new() -> Self {
        Self { list: Vec::new(), counts: [0; _] }
    }

    #[cold]
    pub fn add(&mut self, code: Code, place: impl fmt::Display, message: impl fmt::Display) {
        self.counts[code as usize] += 1;
        if self.counts[code as usize] <= MAX_FINDINGS_PER_CODE {
            self.list.push(Finding { code, place: place.to_string(), message: message.to_string() });
        }
    }
}
