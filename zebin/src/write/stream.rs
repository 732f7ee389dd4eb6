//! Writes a module: in its old layout if it still fits that, and else in a fresh one.

use super::plan::Plan;
use super::{fresh_layout, kept_layout};
use crate::{Module, Result};
use std::io::Write;

impl Module<'_> {
    pub(crate) fn plan(&self) -> Result<Plan<'_>> {
        let kept = if self.is_edited {
            Module::parse_elf(self.source)
                .ok()
                .and_then(|original| kept_layout::plan(self, &original))
        } else {
            kept_layout::plan(self, self)
        };
        match kept {
            Some(plan) => Ok(plan),
            None => fresh_layout::plan(self),
        }
    }

    /// Streams the module to `sink`, which should be buffered. No payload is copied.
    ///
    /// A module that was read and not changed gives the same bytes, gaps included.
    pub fn write_to(&self, mut sink: impl Write) -> Result<()> {
        Ok(self.plan()?.write_to(&mut sink)?)
    }

    /// Returns the bytes that [`Module::write_to`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.plan()?.to_bytes()
    }
}
