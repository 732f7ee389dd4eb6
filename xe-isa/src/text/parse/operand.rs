//! Reads the registers and regions of operands.

use super::cursor::{Cursor, Parsed};
use crate::text::names::register_named;
use crate::{Modifier, Operand, Place, Region, Register};

/// Which of the ways to write a region an operand has.
#[derive(Clone, Copy, PartialEq)]
pub enum RegionSyntax {
    /// The operation implies the region, so any is skipped.
    Implied,
    Destination,
    /// The last of three sources.
    Stride,
    /// The first two of three sources.
    Strides,
    Rows,
}

impl RegionSyntax {
    /// Returns the region for an operand that states none.
    fn default(self, is_scalar: bool) -> Region {
        let stride = u8::from(!is_scalar);
        match self {
            Self::Implied => Region::Implied,
            Self::Destination => Region::Stride(1),
            Self::Stride => Region::Stride(stride),
            Self::Strides => Region::Strides {
                vertical: 4 * stride,
                horizontal: stride,
            },
            Self::Rows => Region::one_per_row(stride),
        }
    }

    /// Returns how to write a region, if this one is not written so.
    fn objection(self, region: Region) -> Option<&'static str> {
        match (self, region) {
            (Self::Implied, _)
            | (Self::Destination | Self::Stride, Region::Stride(_))
            | (Self::Strides, Region::Strides { .. })
            | (Self::Rows, Region::Rows { .. } | Region::AddressedRows { .. }) => None,
            (Self::Destination | Self::Stride, _) => Some("a stride such as `<1>`"),
            (Self::Strides, _) => Some("two strides such as `<1;0>`"),
            (Self::Rows, _) => Some("a region such as `<1;1,0>`"),
        }
    }
}

impl Cursor<'_> {
    #[inline(always)]
    pub fn register(&mut self) -> Parsed<Register> {
        self.keyword("a register", register_named)
    }

    /// Tells whether the next word names a register.
    pub fn is_at_register(&self) -> bool {
        let mut ahead = self.clone();
        ahead.eat_text("r[") || register_named(ahead.word()).is_some()
    }

    /// Reads a register with its modifier, its region and its type, if it has them.
    #[inline(always)]
    pub fn register_operand(&mut self, syntax: RegionSyntax, lanes: u8) -> Parsed<Operand> {
        let modifier = self.modifier();
        let mut names_element = false;
        let place = if self.eat_text("r[") {
            self.indirect()?
        } else {
            let register = self.register()?;
            names_element = self.eat(b'.');
            if !names_element {
                Place::Direct {
                    register,
                    element: 0,
                }
            } else if self.peek().is_ascii_digit() {
                let element = self.small("the number of an element")?;
                Place::Direct { register, element }
            } else {
                self.extended(register)?
            }
        };
        let region = if self.peek() == b'<' {
            self.region(syntax)?
        } else {
            let is_scalar = names_element && matches!(place, Place::Direct { .. });
            syntax.default(is_scalar || lanes == 1)
        };
        let mut data_type = None;
        if self.peek() == b':' {
            data_type = Some(self.data_type()?);
        }
        Ok(Operand {
            place,
            region,
            data_type,
            modifier,
        })
    }

    #[inline(always)]
    fn modifier(&mut self) -> Modifier {
        if self.peek().is_ascii_lowercase() {
            return Modifier::Plain;
        }
        if self.eat_text("(sat)") {
            return Modifier::Saturated;
        }
        let is_negated = self.eat(b'-') || self.eat(b'~');
        match (is_negated, self.eat_text("(abs)")) {
            (false, false) => Modifier::Plain,
            (false, true) => Modifier::Absolute,
            (true, false) => Modifier::Negated,
            (true, true) => Modifier::NegatedAbsolute,
        }
    }

    fn indirect(&mut self) -> Parsed<Place> {
        if !self.eat_text("a0.") {
            return Err(self.expected("a word of the address register, such as `a0.0`"));
        }
        let word = self.small("the number of a word")?;
        let mut offset = 0;
        if self.eat_mark(b',')? || self.peek() != b']' {
            offset = self.signed("an offset in bytes")?;
        }
        self.expect(b']')?;
        Ok(Place::Indirect { word, offset })
    }

    fn extended(&mut self, register: Register) -> Parsed<Place> {
        let what = "the number of an element, `mme0` to `mme7`, or `nomme`";
        let accumulator = self.keyword(what, |word| match word.strip_prefix("mme") {
            Some(digit) => digit.parse().ok().filter(|&number| number < 8).map(Some),
            None => (word == "nomme").then_some(None),
        })?;
        Ok(Place::Extended {
            register,
            accumulator,
        })
    }

    #[inline(always)]
    fn region(&mut self, syntax: RegionSyntax) -> Parsed<Region> {
        let start = self.position;
        self.position += 1;
        let first = self.small("a stride")?;
        let region = if self.eat_mark(b';')? {
            let second = self.small("a width or a stride")?;
            if self.eat_mark(b',')? {
                Region::Rows {
                    vertical: first,
                    width: second,
                    horizontal: self.small("a stride")?,
                }
            } else {
                Region::Strides {
                    vertical: first,
                    horizontal: second,
                }
            }
        } else if self.eat(b',') {
            Region::AddressedRows {
                width: first,
                horizontal: self.small("a stride")?,
            }
        } else {
            Region::Stride(first)
        };
        self.expect(b'>')?;
        match syntax.objection(region) {
            Some(form) => Err(super::cursor::failure(
                start,
                alloc::format!("expected {form}"),
            )),
            None if syntax == RegionSyntax::Implied => Ok(Region::Implied),
            None => Ok(region),
        }
    }

    /// Reads the destination or a payload of a send.
    pub fn payload(&mut self) -> Parsed<Operand> {
        let mut gathering_byte = None;
        let mut register = Register::NULL;
        if self.eat_text("r[s0.") {
            gathering_byte = Some(self.small("the number of a byte")?);
            self.expect(b']')?;
        } else {
            register = self.register()?;
            self.eat_text(".0");
        }
        if self.peek() == b'<' {
            self.region(RegionSyntax::Implied)?;
        }
        let mut length = None;
        let mut data_type = None;
        let mut ahead = self.clone();
        if ahead.eat(b':') && ahead.peek().is_ascii_digit() {
            self.position += 1;
            length = Some(self.small("a number of registers")?);
        } else if self.peek() == b':' {
            data_type = Some(self.data_type()?);
        }
        let place = match gathering_byte {
            Some(byte) => Place::Gathered { byte, length },
            None => Place::Payload { register, length },
        };
        Ok(Operand {
            data_type,
            ..Operand::bare(place)
        })
    }
}
