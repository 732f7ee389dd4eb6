//! Walks the records of a printf buffer. They have no length, so the format string has to tell what
//! follows.

use super::conversion::{Conversion, Scalar};
use crate::format::Role;
use crate::limits::MAX_PRINTF_TEXT_BYTES;
use crate::{Class, Error, Module, Result};
use alloc::{borrow::Cow, string::String};
use scroll::{LE, Pread};

const END_MARK: u64 = 0xffff_ffff;
const INLINE_STRING: u64 = 1 << 63;
/// The buffer starts with the number of bytes that are used.
const FIRST_RECORD: usize = 4;

/// A module's printf strings, at the host address that they were linked to.
#[derive(Clone, Copy, Debug)]
pub struct PrintfStrings<'a> {
    /// The segment of the strings.
    pub data: &'a [u8],
    /// Its address in the [`Placement`](crate::runtime::Placement).
    pub address: u64,
    /// The size of the module's pointers.
    pub class: Class,
}

impl Module<'_> {
    /// Returns the strings for decoding a printf buffer, given the address of their segment.
    pub fn printf_strings(&self, address: u64) -> PrintfStrings<'_> {
        let data = self
            .section(Role::Strings)
            .map_or(&[][..], |section| &section.data);
        PrintfStrings {
            data,
            address,
            class: self.header().class,
        }
    }
}

impl<'a> PrintfStrings<'a> {
    /// Turns what a device wrote into text, with OpenCL's formatting.
    ///
    /// A record that a full buffer cut short is left out.
    pub fn decode(&self, buffer: &[u8]) -> Result<String> {
        let Ok(used) = buffer.pread_with::<u32>(0, LE) else {
            return Err(error!(InvalidInput, "a printf buffer has at least 4 bytes"));
        };
        let buffer = &buffer[..buffer.len().min(used as usize)];
        let mut printer = Printer {
            strings: *self,
            buffer,
            offset: FIRST_RECORD,
            text: String::new(),
            budget: MAX_PRINTF_TEXT_BYTES,
        };
        loop {
            let start = printer.offset;
            let printed = printer.text.len();
            match printer.record() {
                Ok(()) => {}
                Err(Stop::End) => {
                    printer.text.truncate(printed);
                    return Ok(printer.text);
                }
                Err(Stop::Fault(error)) => {
                    return Err(error
                        .at(format_args!("printf record at offset {start:#x}"))
                        .with_offset(start as u64));
                }
            }
        }
    }

    fn string(&self, address: u64) -> Result<Cow<'a, str>> {
        let offset =
            address.wrapping_sub(self.address) & self.class.pick(u32::MAX.into(), u64::MAX);
        if offset >= self.data.len() as u64 {
            return Err(error!(
                Malformed,
                "{address:#x} is not in the strings at {:#x}", self.address
            ));
        }
        Ok(until_nul(&self.data[offset as usize..]))
    }
}

fn until_nul(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())])
}

/// Why the printing stops.
enum Stop {
    /// The records have ended, perhaps in the middle of one if the buffer filled up.
    End,
    Fault(Error),
}

impl From<scroll::Error> for Stop {
    fn from(_: scroll::Error) -> Self {
        Self::End
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

#[derive(Clone, Copy)]
enum Element {
    Byte,
    Short,
    Int,
    Float,
    String,
    Long,
    Pointer,
    Double,
}

impl Element {
    /// The tags of scalars count from 1 in this order, and those of vectors follow.
    const SCALARS: [Self; 8] = [
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Float,
        Self::String,
        Self::Long,
        Self::Pointer,
        Self::Double,
    ];
    const VECTORS: [Self; 6] = [
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
    ];

    /// Bytes and shorts are packed, but each counts for 4 bytes of room.
    fn room(self) -> usize {
        match self {
            Self::Byte | Self::Short | Self::Int | Self::Float => 4,
            Self::String | Self::Long | Self::Pointer | Self::Double => 8,
        }
    }
}

struct Printer<'p> {
    strings: PrintfStrings<'p>,
    buffer: &'p [u8],
    offset: usize,
    text: String,
    /// The number of bytes of text that may still be read or written.
    budget: usize,
}

impl<'p> Printer<'p> {
    fn read<T: scroll::ctx::TryFromCtx<'p, scroll::Endian, Error = scroll::Error>>(
        &mut self,
    ) -> Result<T, Stop> {
        Ok(self.buffer.gread_with(&mut self.offset, LE)?)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.budget {
            return Err(error!(
                Limit,
                "the text is past the limit of {MAX_PRINTF_TEXT_BYTES} bytes"
            ));
        }
        self.budget -= bytes;
        Ok(())
    }

    fn record(&mut self) -> Result<(), Stop> {
        let format = match self.read::<u64>()? {
            0 => return Ok(()),
            END_MARK => return Err(Stop::End),
            word if word & INLINE_STRING != 0 => self.inline_string(word as u32 as usize)?,
            address => self.strings.string(address)?,
        };
        self.spend(format.len())?;
        let mut rest = &*format;
        while let Some((literal, after)) = rest.split_once('%') {
            self.text.push_str(literal);
            rest = after;
            match Conversion::take(&mut rest)? {
                Some(conversion) => self.argument(&conversion)?,
                None => {
                    self.text.push('%');
                    rest = after.strip_prefix('%').unwrap_or(after);
                }
            }
        }
        self.text.push_str(rest);
        Ok(())
    }

    fn inline_string(&mut self, length: usize) -> Result<Cow<'p, str>, Stop> {
        let bytes = self.buffer[self.offset..].get(..length).ok_or(Stop::End)?;
        self.offset += length.next_multiple_of(4);
        Ok(until_nul(bytes))
    }

    fn argument(&mut self, conversion: &Conversion<'_>) -> Result<(), Stop> {
        let tag = self.read::<u32>()? as usize;
        let mut count = 1;
        let element = match tag {
            1..=8 => Element::SCALARS[tag - 1],
            9..=14 => {
                count = self.read::<u32>()? as usize;
                Element::VECTORS[tag - 9]
            }
            _ => return Err(error!(Malformed, "{tag} is no type of a printf argument").into()),
        };
        let end = self
            .offset
            .saturating_add(count.saturating_mul(element.room()));
        if end > self.buffer.len() {
            return Err(Stop::End);
        }
        for index in 0..count {
            let printed = self.text.len();
            if index > 0 {
                self.text.push(',');
            }
            let value = self.scalar(element)?;
            conversion.write(&value, &mut self.text);
            self.spend(self.text.len() - printed)?;
        }
        self.offset = end;
        Ok(())
    }

    fn scalar(&mut self, element: Element) -> Result<Scalar<'p>, Stop> {
        Ok(match element {
            Element::Byte => Scalar::Integer {
                value: self.read::<u8>()?.into(),
                bits: 8,
            },
            Element::Short => Scalar::Integer {
                value: self.read::<u16>()?.into(),
                bits: 16,
            },
            Element::Int => Scalar::Integer {
                value: self.read::<u32>()?.into(),
                bits: 32,
            },
            Element::Long => Scalar::Integer {
                value: self.read()?,
                bits: 64,
            },
            Element::Pointer => Scalar::Integer {
                value: self.read()?,
                bits: self.strings.class.bits(),
            },
            Element::Float => Scalar::Float(self.read::<f32>()?.into()),
            Element::Double => Scalar::Float(self.read()?),
            Element::String => {
                let address = self.read()?;
                let string = if address == 0 {
                    "(null)".into()
                } else {
                    self.strings.string(address)?
                };
                self.spend(string.len())?;
                Scalar::Text(string)
            }
        })
    }
}
