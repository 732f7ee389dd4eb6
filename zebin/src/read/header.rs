//! The ELF header of a module.

use crate::Device;
use crate::format::{EM_INTELGT, FileType, SectionType};

/// The size of addresses in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Addresses have 32 bits, as `ocloc -32` makes them.
    Elf32,
    /// Addresses have 64 bits, which is the usual size.
    Elf64,
}

impl Class {
    /// Returns 32 or 64.
    pub fn bits(self) -> u32 {
        self.pick(32, 64)
    }

    pub(crate) fn pick<T>(self, narrow: T, wide: T) -> T {
        if self == Self::Elf32 { narrow } else { wide }
    }

    /// Returns the `sh_entsize` that a table of this type needs, or 0 if the type is no table.
    pub(crate) fn entry_size(self, kind: SectionType) -> u64 {
        match kind {
            SectionType::SYMTAB => self.pick(16, 24),
            SectionType::REL => self.pick(8, 16),
            SectionType::RELA => self.pick(12, 24),
            _ => 0,
        }
    }
}

/// The fields of the ELF header that do not follow from the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The size of addresses.
    pub class: Class,
    /// The value of `EI_OSABI`.
    pub os_abi: u8,
    /// The value of `EI_ABIVERSION`. IGC writes 1, or 2 for Xe3p.
    pub abi_version: u8,
    /// The value of `e_type`.
    pub file_type: FileType,
    /// The value of `e_machine`. The oldest files have a product family or a gfx core here.
    pub machine: u16,
    /// The value of `e_flags`. The oldest files have the target metadata here.
    pub flags: u32,
    /// The value of `e_entry`.
    pub entry: u64,
}

/// The default is what IGC writes for most devices.
impl Default for Header {
    fn default() -> Self {
        Self {
            class: Class::Elf64,
            os_abi: 0,
            abi_version: 1,
            file_type: FileType::REL,
            machine: EM_INTELGT,
            flags: 0,
            entry: 0,
        }
    }
}

impl Header {
    /// Returns the header that IGC writes for this device.
    pub fn for_device(device: Device) -> Self {
        const FIRST_XE3P_ARCHITECTURE: u32 = 35;
        let abi_version = if device.ip_version.architecture() >= FIRST_XE3P_ARCHITECTURE {
            2
        } else {
            1
        };
        Self {
            abi_version,
            ..Self::default()
        }
    }
}
