//! Walks the records of a printf buffer. They have no length: the format string tells what follows.

use super::printf_format::{Conversion, Scalar};
use crate::format::Role;
use crate::limits::MAX_PRINTF_TEXT_BYTES;
use crate::{Class, Module, Result};
use alloc::{borrow::Cow, string::String};
use scroll::{LE, Pread};

const END_MARK: u64 = 0xffff_ffff;
const INLINE_STRING: u64 = 1 << 63;

/// A module's printf strings, at the host address that they were linked to.
#[derive(Clone, Copy, Debug)]
pub struct PrintfStrings<'a> {
    /// The strings segment.
    pub data: &'a [u8],
    /// Its address in the [`Placement`](super::Placement).
    pub address: u64,
    /// The size of the module's pointers.
    pub class: Class,
}

impl Module<'_> {
    /// The strings for decoding a printf buffer, given the address of their segment.
    pub fn printf_strings(&self, address: u64) -> PrintfStrings<'_> {
        let data = self.section(Role::Strings).map_or(&[][..], |section| &section.data);
        PrintfStrings { data, address, class: self.header().class }
    }
}

/// Why a record could not be read to its end.
enum Stop {
    /// The buffer filled up in the middle of it.
    Truncated,
    Fault(crate::Error),
}

impl From<scroll::Error> for Stop {
    fn from(_: scroll::Error) -> Self {
        Self::Truncated
    }
}

impl From<crate::Error> for Stop {
    fn from(error: crate::Error) -> Self {
        Self::Fault(error)
    }
}

fn until_nul(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}

impl PrintfStrings<'_> {
    /// Turns what a device wrote into text, with OpenCL's formatting.
    ///
    /// A record that a full buffer cut short is left out.
    pub fn decode(&self, buffer: &[u8]) -> Result<String> {
        let used: u32 =
            buffer.pread_with(0, LE).map_err(|_| error!(InvalidInput, "a printf buffer has at least 4 bytes"))?;
        let buffer = &buffer[..buffer.len().min(used as usize)];
        let (mut text, mut offset, mut budget) = (String::new(), 4, MAX_PRINTF_TEXT_BYTES);
        loop {
            let (start, printed) = (offset, text.len());
            match self.record(buffer, &mut offset, &mut text, &mut budget) {
                Ok(true) => {}
                Ok(false) | Err(Stop::Truncated) => {
                    text.truncate(printed);
                    return Ok(text);
                }
                Err(Stop::Fault(error)) => return Err(error.at(format_args!("printf record at offset {start:#x}"))),
            }
        }
    }

    fn string(&self, address: u64) -> Result<Cow<'_, str>> {
        let offset = address.wrapping_sub(self.address) & self.class.pick(u32::MAX.into(), u64::MAX);
        let rest =
            usize::try_from(offset).ok().and_then(|offset| self.data.get(offset..)).filter(|rest| !rest.is_empty());
        rest.map(until_nul)
            .ok_or_else(|| error!(Malformed, "{address:#x} is not in the strings at {:#x}", self.address))
    }

    /// Prints one record, and tells whether more can follow. The budget counts text read and written.
    fn record(&self, buffer: &[u8], offset: &mut usize, text: &mut String, budget: &mut usize) -> Result<bool, Stop> {
        let mut spend = |bytes: usize| {
            *budget = budget
                .checked_sub(bytes)
                .ok_or_else(|| error!(Limit, "the text is past the limit of {MAX_PRINTF_TEXT_BYTES} bytes"))?;
            Ok::<_, Stop>(())
        };
        let format = match buffer.gread_with::<u64>(offset, LE)? {
            0 => return Ok(true),
            END_MARK => return Ok(false),
            word if word & INLINE_STRING != 0 => {
                let length = word as u32 as usize;
                let bytes = buffer[*offset..].get(..length).ok_or(Stop::Truncated)?;
                *offset += length.next_multiple_of(4);
                until_nul(bytes)
            }
            address => self.string(address)?,
        };
        spend(format.len())?;
        let mut rest = &*format;
        while let Some((literal, after)) = rest.split_once('%') {
            text.push_str(literal);
            let Some((conversion, after)) = Conversion::parse(after)? else {
                text.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
                continue;
            };
            rest = after;
            let tag: u32 = buffer.gread_with(offset, LE)?;
            let (element, count) = match tag {
                1..=8 => (tag, 1),
                9..=14 => ([1, 2, 3, 6, 4, 8][tag as usize - 9], buffer.gread_with::<u32>(offset, LE)? as usize),
                _ => return Err(error!(Malformed, "{tag} is no type of a printf argument").into()),
            };
            // Bytes and shorts are packed, but each counts for 4 bytes of room.
            let end = offset.saturating_add(count.saturating_mul(if element > 4 { 8 } else { 4 }));
            let values = buffer.get(..end).ok_or(Stop::Truncated)?;
            for index in 0..count {
                let printed = text.len();
                if index > 0 {
                    text.push(',');
                }
                let string;
                let value = match element {
                    1 => Scalar::Integer(values.gread_with::<u8>(offset, LE)?.into(), 8),
                    2 => Scalar::Integer(values.gread_with::<u16>(offset, LE)?.into(), 16),
                    3 => Scalar::Integer(values.gread_with::<u32>(offset, LE)?.into(), 32),
                    4 => Scalar::Float(values.gread_with::<f32>(offset, LE)?.into()),
                    5 => {
                        string = match values.gread_with(offset, LE)? {
                            0 => "(null)".into(),
                            address => self.string(address)?,
                        };
                        spend(string.len())?;
                        Scalar::Text(&string)
                    }
                    6 => Scalar::Integer(values.gread_with(offset, LE)?, 64),
                    7 => Scalar::Integer(values.gread_with(offset, LE)?, self.class.bits()),
                    _ => Scalar::Float(values.gread_with(offset, LE)?),
                };
                conversion.write(value, text);
                spend(text.len() - printed)?;
            }
            *offset = end;
        }
        text.push_str(rest);
        Ok(true)
    }
}
