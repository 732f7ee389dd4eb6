//! Reads what follows the dot in a mnemonic.

use super::cursor::{Cursor, Parsed, failure};
use crate::{
    Conversion, Form, Function, LfsrWidth, MathFunction, Opcode, Platform, Rounding, SyncFunction,
    Unit,
};

const DEEPEST_FORMULA: u32 = 32;

impl Cursor<'_> {
    #[inline]
    pub fn function(&mut self, platform: Platform, opcode: Opcode) -> Parsed<Function> {
        let form = opcode.form();
        if form.is_branch() && self.eat_text(".b") {
            return Ok(Function::Branch);
        }
        let has_function = matches!(form, Form::Math | Form::Sync | Form::Systolic)
            || (form.is_send() && platform.is_xe())
            || matches!(
                opcode,
                Opcode::Bfn | Opcode::Shfl | Opcode::Lfsr | Opcode::Dnscl
            );
        if !has_function {
            return Ok(Function::None);
        }
        if !self.eat(b'.') {
            return Err(self.expected("`.` and a function"));
        }
        self.named_function(opcode)
    }

    fn named_function(&mut self, opcode: Opcode) -> Parsed<Function> {
        Ok(match opcode {
            Opcode::Math => {
                Function::Math(self.keyword("a function such as `inv`", MathFunction::from_name)?)
            }
            Opcode::Sync => {
                Function::Sync(self.keyword("a function such as `nop`", SyncFunction::from_name)?)
            }
            Opcode::Lfsr => {
                Function::Lfsr(self.keyword("a width such as `b32`", LfsrWidth::from_name)?)
            }
            Opcode::Shfl => self.keyword("`idx4`", |word| {
                (word == "idx4").then_some(Function::Shuffle)
            })?,
            Opcode::Bfn => Function::Boolean(self.formula_term(0)?),
            Opcode::Dnscl => self.downscale()?,
            _ if opcode.form() == Form::Systolic => self.keyword("a shape such as `8x8`", shape)?,
            _ => Function::Unit(self.keyword("a unit such as `ugm`", Unit::from_name)?),
        })
    }

    fn downscale(&mut self) -> Parsed<Function> {
        let conversion = self.keyword("a conversion such as `hftoint4`", Conversion::from_name)?;
        self.expect(b'.')?;
        let mode_number = |word: &str| word.strip_prefix("mode")?.parse().ok();
        let mode = self.keyword("`mode0` to `mode3`", mode_number)?;
        self.expect(b'.')?;
        Ok(Function::Downscale {
            conversion,
            mode,
            rounding: self.keyword("`srnd` or `rne`", Rounding::from_name)?,
        })
    }

    /// Returns the truth table of a formula, in which `&` binds closest, then `^`, then `|`.
    fn formula(&mut self, depth: u32) -> Parsed<u8> {
        let mut table = self.exclusive_or(depth)?;
        while self.eat_mark(b'|')? {
            table |= self.exclusive_or(depth)?;
        }
        Ok(table)
    }

    fn exclusive_or(&mut self, depth: u32) -> Parsed<u8> {
        let mut table = self.conjunction(depth)?;
        while self.eat_mark(b'^')? {
            table ^= self.conjunction(depth)?;
        }
        Ok(table)
    }

    fn conjunction(&mut self, depth: u32) -> Parsed<u8> {
        let mut table = self.formula_term(depth)?;
        while self.eat_mark(b'&')? {
            table &= self.formula_term(depth)?;
        }
        Ok(table)
    }

    fn formula_term(&mut self, depth: u32) -> Parsed<u8> {
        if depth > DEEPEST_FORMULA {
            return Err(failure(self.position, "this formula is nested too deeply"));
        }
        if self.eat_mark(b'~')? {
            return Ok(!self.formula_term(depth + 1)?);
        }
        if self.eat(b'(') {
            let table = self.formula(depth + 1)?;
            self.expect(b')')?;
            return Ok(table);
        }
        self.keyword("`s0`, `s1`, `s2` or a truth table", |word| match word {
            "s0" => Some(0xaa),
            "s1" => Some(0xcc),
            "s2" => Some(0xf0),
            "zeros" => Some(0),
            "ones" => Some(0xff),
            _ => super::cursor::parse_unsigned(word)?.try_into().ok(),
        })
    }
}

fn shape(word: &str) -> Option<Function> {
    let (depth, repeat) = word.split_once('x')?;
    Some(Function::Systolic {
        depth: depth.parse().ok()?,
        repeat: repeat.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::formula::FORMULAS;

    #[test]
    fn each_printed_formula_has_its_truth_table() {
        for (table, formula) in FORMULAS.iter().enumerate() {
            let found = Cursor::new(formula).formula(0).ok();
            assert_eq!(found, Some(table as u8), "{formula}");
        }
    }
}
