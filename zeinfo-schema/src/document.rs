//! Decodes and emits a whole text.

use crate::emitter::Emitter;
use crate::error::Result;
use crate::objection::{Objection, Path};
use crate::records::{Kernel, ZeInfo};
use crate::scanner::{Block, END, Scanner};
use crate::value::Value;
use alloc::string::String;
use alloc::vec::Vec;

impl<'a> ZeInfo<'a> {
    /// Decodes a whole text. To get at one kernel only, use [`Index`](crate::Index).
    pub fn decode(text: &'a [u8]) -> Result<Self> {
        let mut info = Self::default();
        let mut scanner = Scanner::new(text)?;
        let mut block = Block::under(END);
        if scanner.continues(&mut block)? {
            info.decode_entries(&mut scanner, &mut block)?;
        }
        Ok(info)
    }

    /// Keeps the kernels whose name is wanted, and drops all that the other lists say of the rest.
    pub fn retain_kernels(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.kernels.retain(|kernel| is_wanted(kernel.name));
        self.kernels_misc_info.retain(|info| is_wanted(info.name));
        self.kernels_cost_info.retain(|info| is_wanted(info.name));
    }

    /// Writes the text as IGC does. It fails on a string that no quoting lets the driver read.
    pub fn emit(&self) -> Result<String> {
        let typical_size = |kernel: &Kernel<'_>| {
            800 + 2 * kernel.name.len() + 300 * kernel.payload_arguments.len()
        };
        let mut emitter = Emitter::new(self.kernels.iter().map(typical_size).sum());
        emitter.text.push_str("---\n");
        self.emit_entries(&mut emitter)?;
        emitter.text.push_str("...\n");
        Ok(emitter.text)
    }

    /// Returns the keys and words that Intel's driver does not know, which includes some that IGC
    /// writes.
    pub fn objections(&self) -> Vec<Objection> {
        let mut found = Vec::new();
        self.find_objections(&Path::Root, &mut found);
        found.retain(|objection| !objection.is_hint());
        found
    }
}
