//! Open numbers: an unknown one is still a value, and can be shown and written again.

use core::fmt;

macro_rules! constants {
    ($(#[$meta:meta])* $name:ident($raw:ty) { $($(#[$doc:meta])* $constant:ident = $value:literal $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub $raw);

        impl $name {
            $($(#[$doc])* #[doc = concat!("Shown as `", $text, "`.")] pub const $constant: Self = Self($value);)*

            /// Its short name, if it has one.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some($text),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, "{:#x}", self.0),
                }
            }
        }

        /// Reads what `Display` writes, or a decimal number.
        impl core::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(text: &str) -> crate::Result<Self> {
                $(if text.eq_ignore_ascii_case($text) { return Ok(Self::$constant); })*
                let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| <$raw>::from_str_radix(hex, 16));
                number.map(Self).map_err(|_| error!(InvalidInput, "{text:?} is no number and none of {}", [$($text),*].join(", ")))
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                alloc::string::String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

constants! {
    /// The `e_type` of a file. The driver loads `REL` and `ZEBIN_EXE` only.
    FileType(u16) {
        /// What compilers write.
        REL = 1 "rel",
        /// The image that the driver hands to debuggers.
        EXEC = 2 "exec",
        /// The IR member of a fat archive.
        OPENCL_OBJECTS = 0xff02 "opencl_objects",
        ZEBIN_REL = 0xff11 "zebin_rel",
        /// What `ocloc asm` writes.
        ZEBIN_EXE = 0xff12 "zebin_exe",
        ZEBIN_DYN = 0xff13 "zebin_dyn",
    }
}

constants! {
    /// The `sh_type` of a section.
    SectionType(u32) {
        NULL = 0 "null",
        PROGBITS = 1 "progbits",
        SYMTAB = 2 "symtab",
        STRTAB = 3 "strtab",
        RELA = 4 "rela",
        NOTE = 7 "note",
        NOBITS = 8 "nobits",
        REL = 9 "rel",
        /// Patch tokens, in an OpenCL ELF.
        OPENCL_DEVICE_BINARY = 0xff000005 "opencl_device_binary",
        /// Build options, in an OpenCL ELF.
        OPENCL_OPTIONS = 0xff000006 "opencl_options",
        SPIRV = 0xff000009 "spirv",
        ZEINFO = 0xff000011 "zeinfo",
        GTPIN_INFO = 0xff000012 "gtpin_info",
        VISAASM = 0xff000013 "visaasm",
        MISC = 0xff000014 "misc",
        PISA = 0xff000015 "pisa",
    }
}

constants! {
    /// What a relocation writes.
    RelocationType(u32) {
        NONE = 0 "none",
        /// A 64-bit address.
        ADDRESS = 1 "sym_addr",
        /// The low 32 bits of an address.
        ADDRESS_LOW = 2 "sym_addr_32",
        /// The high 32 bits of an address.
        ADDRESS_HIGH = 3 "sym_addr_32_hi",
        /// The offset of the per-thread data.
        PER_THREAD_OFFSET = 4 "per_thread_payload_offset_32",
        /// The driver cannot apply it.
        GLOBAL_IMMEDIATE = 5 "global_imm_32",
        /// The driver cannot apply it.
        SEND = 6 "send",
        /// The low 16 bits of an address.
        ADDRESS_16 = 7 "sym_addr_16",
    }
}

constants! {
    /// The low half of `st_info`. The driver resolves `OBJECT` and `FUNC` only.
    SymbolType(u8) {
        NOTYPE = 0 "notype",
        OBJECT = 1 "object",
        FUNC = 2 "func",
        SECTION = 3 "section",
        FILE = 4 "file",
    }
}

constants! {
    /// The high half of `st_info`.
    Binding(u8) {
        LOCAL = 0 "local",
        GLOBAL = 1 "global",
        WEAK = 2 "weak",
    }
}

constants! {
    /// The type of a note that `IntelGT` owns.
    NoteType(u32) {
        PRODUCT_FAMILY = 1 "product_family",
        GFX_CORE = 2 "gfx_core",
        TARGET_METADATA = 3 "target_metadata",
        ZEINFO_VERSION = 4 "zeinfo_version",
        VISA_ABI_VERSION = 5 "visa_abi_version",
        /// The product config.
        IP_VERSION = 6 "ip_version",
        /// How far to trust the compiler's claim that a kernel touches only its arguments.
        ACCESS_DETECTION_VERSION = 7 "access_detection_version",
        /// The layout of the implicit arguments buffer.
        IAB_VERSION = 8 "iab_version",
    }
}
