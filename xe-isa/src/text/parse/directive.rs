//! Reads the statements that start with a dot.

use super::cursor::{Parsed, failure};
use super::{Assembler, Origin, assemble, invert};
use crate::{COMPACT_BYTES, FULL_BYTES};

/// The hardware fetches this far past the last instruction.
const LEAST_PADDING: usize = 128;
const PADDING_STEP: usize = 64;
const LARGEST_ALIGNMENT: usize = 4096;

/// Returns the size of some instructions with the zeros that Intel's compiler puts after them.
pub fn padded_size(code_bytes: usize) -> usize {
    (code_bytes + LEAST_PADDING).next_multiple_of(PADDING_STEP)
}

impl Assembler<'_> {
    pub(super) fn directive(&mut self) -> Parsed<()> {
        let position = self.cursor.position;
        let flipped = self.last_instruction.take();
        let size = self.assembly.code.len();
        if self.cursor.eat_text(".flip") {
            self.flip(flipped, position)?;
            return self.end_statement();
        }
        self.start_statement();
        self.cursor.position += 1;
        match self.cursor.word() {
            "byte" => self.bytes()?,
            "inline_inst" => self.double_words()?,
            "align" => self.align(position)?,
            "pad" => self.assembly.code.resize(padded_size(size), 0),
            "zero" => {
                let count: u16 = self.cursor.unsigned("a number of bytes, at most 65535")?;
                self.assembly.code.resize(size + usize::from(count), 0);
            }
            "was" => {
                let was = self.cursor.unsigned("an offset")?;
                self.assembly.origins.push(Origin { was, offset: size });
            }
            _ => {
                let what = "`align`, `byte`, `flip`, `inline_inst`, `pad`, `was` or `zero`";
                return Err(self.cursor.expected_at(position + 1, what));
            }
        }
        self.end_statement()
    }

    fn flip(&mut self, instruction: Option<usize>, position: usize) -> Parsed<()> {
        let offset = instruction
            .ok_or_else(|| failure(position, "expected an instruction before `.flip`"))?;
        let bits: u128 = self.cursor.unsigned("the bits to invert")?;
        let bytes = &mut self.assembly.code[offset..];
        if bytes.len() == COMPACT_BYTES && u64::try_from(bits).is_err() {
            return Err(failure(
                position,
                "a compacted instruction has only 64 bits",
            ));
        }
        invert(bytes, &bits.to_le_bytes());
        Ok(())
    }

    fn bytes(&mut self) -> Parsed<()> {
        loop {
            let byte = self.cursor.unsigned("a byte")?;
            self.assembly.code.push(byte);
            if !self.cursor.eat_mark(b',')? {
                return Ok(());
            }
        }
    }

    /// Reads the four double words of an instruction, from the highest down.
    fn double_words(&mut self) -> Parsed<()> {
        let mut word = 0u128;
        for _ in 0..4 {
            let part: u32 = self.cursor.unsigned("a number of 32 bits")?;
            word = word << 32 | u128::from(part);
        }
        self.assembly.code.extend(word.to_le_bytes());
        Ok(())
    }

    fn align(&mut self, position: usize) -> Parsed<()> {
        let alignment: usize = self.cursor.unsigned("a number of bytes")?;
        if !alignment.is_power_of_two() || alignment > LARGEST_ALIGNMENT {
            return Err(failure(position, "expected a power of two, at most 4096"));
        }
        let size = self.assembly.code.len();
        let gap = size.next_multiple_of(alignment) - size;
        if !gap.is_multiple_of(COMPACT_BYTES) {
            return Err(failure(
                position,
                "no instructions fill the gap after single bytes",
            ));
        }
        if !gap.is_multiple_of(FULL_BYTES) {
            let short_filler = if self.platform.is_xe() {
                "sync.nop null {Compacted}"
            } else {
                "(W) mov (1|M0) r0.0<1>:ud r0.0<0;1,0>:ud {Compacted}"
            };
            self.fill(short_filler, 1, position)?;
        }
        self.fill("nop", gap / FULL_BYTES, position)
    }

    fn fill(&mut self, filler: &str, count: usize, position: usize) -> Parsed<()> {
        let filler = assemble(self.platform, filler);
        let filler = filler.map_err(|error| failure(position, error.message))?;
        self.assembly.code.extend(filler.code.repeat(count));
        Ok(())
    }
}
