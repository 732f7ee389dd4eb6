//! A field of an instruction: where its bits are.

/// The 128 bits of an instruction. A compacted one uses the lower half.
pub type Word = u128;

/// Neighbouring bits of a word.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: u8,
    width: u8,
}

impl Run {
    const EMPTY: Self = Self { start: 0, width: 0 };

    #[inline(always)]
    const fn ones(self) -> u64 {
        (1 << self.width) - 1
    }

    #[inline(always)]
    const fn read(self, word: Word) -> u64 {
        (word >> self.start) as u64 & self.ones()
    }

    #[inline(always)]
    const fn place(self, value: u64) -> Word {
        ((value & self.ones()) as Word) << self.start
    }
}

/// A number of up to 32 bits, stored in at most two runs of bits.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    low: Run,
    high: Run,
    /// The lowest bits of the number are zero and not stored.
    unstored: u8,
    /// The bits of the number that are stored inverted.
    inverted: u8,
}

/// A field that a format lacks. It reads as zero, and holds nothing else.
pub const ABSENT: Field = Field {
    low: Run::EMPTY,
    high: Run::EMPTY,
    unstored: 0,
    inverted: 0,
};

/// A flag that a format lacks because it is always set.
pub const ALWAYS: Field = ABSENT.inverted();

/// Returns the field from bit `last` down to bit `first`.
pub const fn bits(last: u8, first: u8) -> Field {
    let low = Run {
        start: first,
        width: last - first + 1,
    };
    Field { low, ..ABSENT }
}

pub const fn bit(position: u8) -> Field {
    bits(position, position)
}

impl Field {
    /// Returns the field whose upper bits are this one and whose lower bits are another.
    pub const fn above(self, lower: Self) -> Self {
        Self {
            high: self.low,
            ..lower
        }
    }

    /// Returns the field for a number that is a multiple of this power of two.
    pub const fn times(self, factor: u32) -> Self {
        Self {
            unstored: factor.trailing_zeros() as u8,
            ..self
        }
    }

    /// Returns the flag that is true when this bit is clear.
    pub const fn inverted(self) -> Self {
        Self {
            inverted: 1,
            ..self
        }
    }

    #[inline(always)]
    pub const fn exists(self) -> bool {
        self.low.width != 0
    }

    /// Returns the number of bits in its value.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        (self.unstored + self.low.width + self.high.width) as u32
    }

    pub const fn step(self) -> u32 {
        1 << self.unstored
    }

    /// Returns the bytes of a field that is one run of whole bytes.
    pub const fn bytes(self) -> core::ops::Range<usize> {
        self.low.start as usize / 8..(self.low.start as usize + self.low.width as usize) / 8
    }

    #[inline(always)]
    pub const fn mask(self) -> Word {
        self.low.place(u64::MAX) | self.high.place(u64::MAX)
    }

    #[inline(always)]
    pub const fn read(self, word: Word) -> u32 {
        let stored = self.high.read(word) << self.low.width | self.low.read(word);
        (stored << self.unstored) as u32 ^ self.inverted as u32
    }

    /// Returns a word that holds nothing but this value. Bits that do not fit are dropped.
    #[inline(always)]
    pub const fn place(self, value: u32) -> Word {
        let stored = (value ^ self.inverted as u32) as u64 >> self.unstored;
        self.low.place(stored) | self.high.place(stored >> self.low.width)
    }

    #[inline(always)]
    pub const fn holds(self, value: u32) -> bool {
        self.read(self.place(value)) == value
    }
}

/// One part of a number that is scattered over a word.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub field: Field,
    /// The bit of the number at which the field starts.
    pub at: u32,
}

pub const fn piece(field: Field, at: u32) -> Piece {
    Piece { field, at }
}

/// Reads the lowest `width` bits of a number as a signed one.
#[inline(always)]
pub const fn sign_extend(value: u32, width: u32) -> i32 {
    if width == 0 {
        return 0;
    }
    let unused = u32::BITS - width;
    (value << unused).cast_signed() >> unused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_field_joins_its_runs() {
        let field = bits(55, 51).above(bit(33));
        assert_eq!(field.place(0b11), 1 << 51 | 1 << 33);
        assert_eq!(field.read(Word::MAX), 63);
        assert!(!field.holds(64));
    }

    #[test]
    fn a_scaled_field_holds_only_multiples() {
        let field = bits(103, 99).times(2);
        assert!(field.holds(62));
        assert!(!field.holds(3));
    }

    #[test]
    fn a_missing_field_holds_one_value() {
        assert!(ABSENT.holds(0) && !ABSENT.holds(1));
        assert!(ALWAYS.holds(1) && !ALWAYS.holds(0));
    }
}
