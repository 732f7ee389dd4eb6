//! One function of a module.

use super::Decoded;
use crate::Symbol;
use core::fmt;
use zeinfo_schema as zeinfo;

/// Code that kernels call through a stack. [`Decoded::functions`] returns them.
#[derive(Clone, Copy)]
pub struct Function<'d> {
    pub(super) decoded: &'d Decoded<'d>,
    pub(super) info: &'d zeinfo::Function<'d>,
    pub(super) symbol: Option<usize>,
}

impl<'d> Function<'d> {
    /// Returns its name as it is stored.
    pub fn name(&self) -> &'d str {
        self.info.name
    }

    /// Returns its entry in the zeinfo.
    pub fn info(&self) -> &'d zeinfo::Function<'d> {
        self.info
    }

    /// Returns its symbol, which tells where it is in the section of the
    /// [holder](crate::format::HOLDER).
    pub fn symbol(&self) -> Option<&'d Symbol<'d>> {
        self.symbol
            .map(|index| &self.decoded.module.symbols()[index])
    }

    /// Returns its machine code, unlinked.
    pub fn code(&self) -> &'d [u8] {
        self.code_of_symbol().unwrap_or_default()
    }

    fn code_of_symbol(&self) -> Option<&'d [u8]> {
        let symbol = self.symbol()?;
        let section = self
            .decoded
            .module
            .sections()
            .get(usize::from(symbol.section))?;
        let start = usize::try_from(symbol.value).ok()?;
        let size = usize::try_from(symbol.size).ok()?;
        section.data.get(start..)?.get(..size)
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function")
            .field("name", &self.name())
            .field("code_bytes", &self.code().len())
            .finish_non_exhaustive()
    }
}
