//! Cuts code into instructions, which takes no decoding.

use crate::encoding::{self, COMPACTED, OPCODE, Word};
use crate::opcode::Operation;
use crate::{COMPACT_BYTES, DecodeError, Decoded, FULL_BYTES, Opcode, Platform};

/// The bytes of one instruction. [`slots`] returns them.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'code> {
    platform: Platform,
    /// Its offset in the code.
    pub offset: usize,
    /// Its 8 or 16 bytes, or fewer where the code ends inside it.
    pub bytes: &'code [u8],
}

/// The iterator that [`slots`] returns.
#[derive(Clone, Debug)]
pub struct Slots<'code> {
    platform: Platform,
    offset: usize,
    rest: &'code [u8],
}

/// Returns the instructions of some code in order. Every byte is in exactly one of them.
pub fn slots(platform: Platform, code: &[u8]) -> Slots<'_> {
    Slots {
        platform,
        offset: 0,
        rest: code,
    }
}

/// Returns the code without the zero bytes that follow its last instruction.
pub fn without_padding(platform: Platform, code: &[u8]) -> &[u8] {
    let used = code.iter().rposition(|&byte| byte != 0);
    let Some(last_used) = used else {
        return &[];
    };
    let last = slots(platform, code).find(|slot| slot.end() > last_used);
    &code[..last.map_or(code.len(), |slot| slot.end())]
}

impl<'code> Slots<'code> {
    /// Goes on at another offset, which should be the start of an instruction.
    pub fn starting_at(self, offset: usize) -> Self {
        let skipped = offset.saturating_sub(self.offset).min(self.rest.len());
        Self {
            platform: self.platform,
            offset: self.offset + skipped,
            rest: &self.rest[skipped..],
        }
    }
}

impl<'code> Iterator for Slots<'code> {
    type Item = Slot<'code>;

    #[inline]
    fn next(&mut self) -> Option<Slot<'code>> {
        if self.rest.is_empty() {
            return None;
        }
        let length = stated_size(self.rest).min(self.rest.len());
        let (bytes, rest) = self.rest.split_at(length);
        let slot = Slot {
            platform: self.platform,
            offset: self.offset,
            bytes,
        };
        self.offset += length;
        self.rest = rest;
        Some(slot)
    }
}

#[inline]
fn stated_size(bytes: &[u8]) -> usize {
    let head = bytes.first_chunk().copied().map_or(0, u32::from_le_bytes);
    if COMPACTED.read(head.into()) != 0 {
        COMPACT_BYTES
    } else {
        FULL_BYTES
    }
}

impl Slot<'_> {
    /// Returns the offset of the next instruction.
    #[inline]
    pub fn end(&self) -> usize {
        self.offset + self.bytes.len()
    }

    /// Tells whether the code ends inside it.
    #[inline]
    pub fn is_truncated(&self) -> bool {
        self.bytes.len() < stated_size(self.bytes)
    }

    /// Tells whether it is all zeros, as what follows a kernel is.
    #[inline]
    pub fn is_padding(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Returns its operation without looking at the rest, which may still be invalid.
    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        let number = OPCODE.read(Word::from(*self.bytes.first()?));
        Some(Operation::with_number(self.platform, number)?.opcode)
    }

    /// Tells whether it may be a branch or end the thread, which takes no decoding.
    #[inline]
    pub(crate) fn may_end_block(&self) -> bool {
        let Some(form) = self.opcode().map(Opcode::form) else {
            return false;
        };
        let word = || self.bytes.try_into().map_or(0, Word::from_le_bytes);
        form.is_branch() || (form.is_send() && encoding::ends_thread(self.platform, form, word()))
    }

    /// Decodes it.
    #[inline]
    pub fn decode(&self) -> Result<Decoded, DecodeError> {
        let word = if let Ok(bytes) = self.bytes.try_into() {
            Word::from_le_bytes(bytes)
        } else if self.is_truncated() {
            return Err(DecodeError::Truncated);
        } else {
            let bytes = self.bytes.first_chunk().ok_or(DecodeError::Truncated)?;
            u64::from_le_bytes(*bytes).into()
        };
        encoding::decode(self.platform, word)
    }
}
