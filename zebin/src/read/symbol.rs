//! One entry of the symbol table.

use crate::format::{Binding, SymbolType};
use alloc::borrow::Cow;

/// One symbol. [`Module::symbols`](super::Module::symbols) returns them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// Its name. Names repeat, and can be empty.
    pub name: Cow<'a, str>,
    /// What it names.
    pub kind: SymbolType,
    /// Who can see it.
    pub binding: Binding,
    /// Its `st_other`.
    pub other: u8,
    /// The index of its section, or 0 if it is undefined.
    pub section: u16,
    /// Its offset in that section.
    pub value: u64,
    /// Its size. For a kernel, that is the size of the code without the padding.
    pub size: u64,
    #[cfg_attr(not(feature = "write"), expect(dead_code))]
    pub(crate) name_offset: u32,
}
