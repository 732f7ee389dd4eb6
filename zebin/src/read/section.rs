use super::{Class, elf};
use crate::format::{RelocationType, Role, SectionType};
use alloc::borrow::Cow;

/// One section. [`Module::sections`](super::Module::sections) hands them out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// `sh_type`
    pub kind: SectionType,
    /// What the driver takes it for.
    pub role: Role,
    /// `sh_flags`
    pub flags: u64,
    /// `sh_addr`, which only a debug image sets.
    pub address: u64,
    /// `sh_addralign`
    pub align: u64,
    /// `sh_entsize`
    pub entry_size: u64,
    /// `sh_link`
    pub link: u32,
    /// `sh_info`
    pub info: u32,
    /// Its bytes.
    pub data: Cow<'a, [u8]>,
    /// The zeros that follow `data`: all of a `.bss` section, or the padding of code given to a builder.
    pub zero_fill: u64,
    /// Where it starts in the file that it was read from.
    pub offset: u64,
    #[cfg_attr(not(feature = "write"), expect(dead_code))]
    pub(crate) name_offset: u32,
}

/// One entry of a relocation table. [`Module::relocations`](super::Module::relocations) hands them out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Relocation {
    /// Where the field is in the target section.
    pub offset: u64,
    /// What goes there.
    pub kind: RelocationType,
    /// The index of the symbol.
    pub symbol: u32,
    /// Added to the symbol's address; 0 in a `REL` table.
    pub addend: i64,
}

impl Section<'_> {
    /// `sh_size`
    pub fn size(&self) -> u64 {
        self.zero_fill.saturating_add(self.data.len() as u64)
    }

    /// For a code section, the name of its kernel.
    pub fn kernel(&self) -> Option<&str> {
        (self.role == Role::Code).then(|| Role::kernel_in(&self.name))
    }

    pub(crate) fn has_sound_entries(&self, class: Class) -> bool {
        self.entry_size == class.entry_size(self.kind)
    }

    /// Its entries, if it is a sound relocation table.
    pub(crate) fn relocations(&self, class: Class) -> impl ExactSizeIterator<Item = Relocation> {
        let is_table = self.role == Role::Relocations && self.has_sound_entries(class);
        let (table, size) = if is_table { (&*self.data, self.entry_size as usize) } else { (&[][..], 1) };
        let has_addend = self.kind == SectionType::RELA;
        table.chunks_exact(size).map(move |entry| elf::relocation(entry, class, has_addend))
    }
}
