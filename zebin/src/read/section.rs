//! One section, and the entries of a relocation table.

use super::Class;
use crate::format::{RelocationType, Role, SectionType};
use alloc::borrow::Cow;
use core::fmt;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, Rel, Rela};
use object::{LittleEndian, pod};

/// One section. [`Module::sections`](super::Module::sections) returns them.
#[derive(Clone)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// Its `sh_type`.
    pub kind: SectionType,
    /// What the driver takes it for.
    pub role: Role,
    /// Its `sh_flags`.
    pub flags: u64,
    /// Its `sh_addr`, which only a debug image sets.
    pub address: u64,
    /// Its `sh_addralign`.
    pub align: u64,
    /// Its `sh_entsize`.
    pub entry_size: u64,
    /// Its `sh_link`.
    pub link: u32,
    /// Its `sh_info`.
    pub info: u32,
    /// Its bytes.
    pub data: Cow<'a, [u8]>,
    /// The number of zeros that follow `data`. They are all of a `.bss` section, or the padding of
    /// a builder's code.
    pub zero_fill: u64,
    /// Where it starts in the file that it was read from.
    pub offset: u64,
    #[cfg_attr(not(feature = "write"), expect(dead_code))]
    pub(crate) name_offset: u32,
}

/// One entry of a relocation table. [`Module::relocations`](super::Module::relocations) returns
/// them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// The index of the section that it applies to.
    pub section: usize,
    /// Where the field is in that section.
    pub offset: u64,
    /// What goes there.
    pub kind: RelocationType,
    /// The index of the symbol.
    pub symbol: u32,
    /// The number that is added to the symbol's address. It is 0 in a `REL` table.
    pub addend: i64,
}

impl Section<'_> {
    /// Returns its `sh_size`.
    pub fn size(&self) -> u64 {
        self.zero_fill.saturating_add(self.data.len() as u64)
    }

    /// Returns the name of its kernel, if it is a code section.
    pub fn kernel(&self) -> Option<&str> {
        (self.role == Role::Code).then(|| Role::kernel_in(&self.name))
    }

    pub(crate) fn has_sound_entries(&self, class: Class) -> bool {
        self.entry_size == class.entry_size(self.kind)
    }

    pub(crate) fn is_symbol_table(&self, class: Class) -> bool {
        self.role == Role::Symbols && self.has_sound_entries(class)
    }

    /// Returns its entries, if it is a sound relocation table.
    pub(crate) fn relocations(&self, class: Class) -> impl ExactSizeIterator<Item = Relocation> {
        let is_table = self.role == Role::Relocations && self.has_sound_entries(class);
        let entries = if is_table {
            self.data.chunks_exact(self.entry_size as usize)
        } else {
            [].chunks_exact(1)
        };
        entries.map(move |entry| match class {
            Class::Elf32 => self
                .relocation::<FileHeader32<LittleEndian>>(entry)
                .unwrap_or_default(),
            Class::Elf64 => self
                .relocation::<FileHeader64<LittleEndian>>(entry)
                .unwrap_or_default(),
        })
    }

    #[inline]
    fn relocation<Elf: FileHeader<Endian = LittleEndian>>(
        &self,
        entry: &[u8],
    ) -> Option<Relocation> {
        let (rel, _) = pod::from_bytes::<Elf::Rel>(entry).ok()?;
        let mut relocation = Relocation {
            section: self.info as usize,
            offset: rel.r_offset(LittleEndian).into(),
            kind: RelocationType(rel.r_type(LittleEndian).0),
            symbol: rel.r_sym(LittleEndian),
            addend: 0,
        };
        if self.kind == SectionType::RELA {
            let (rela, _) = pod::from_bytes::<Elf::Rela>(entry).ok()?;
            relocation.addend = rela.r_addend(LittleEndian).into();
        }
        Some(relocation)
    }
}

impl fmt::Debug for Section<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Section")
            .field("name", &self.name)
            .field("role", &self.role)
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
