//! Reads one instruction.

use super::cursor::{Cursor, Parsed, failure};
use crate::error::Part;
use crate::text::Reference;
use crate::{
    Condition, Distance, Form, Instruction, Opcode, Options, Pipe, Place, Platform, Predicate,
    PredicateMode, Token, TokenAction,
};
use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;

/// In the old encoding, this bit of the extended descriptor is the one that ends the thread.
const OLD_END_OF_THREAD: u32 = 1 << 5;

/// An instruction as it is written.
pub struct Statement<'text> {
    pub instruction: Instruction,
    pub positions: Positions,
    /// The labels that its first two sources name.
    pub labels: [Option<Cow<'text, str>>; 2],
    pub references: Vec<SourceReference<'text>>,
}

pub struct SourceReference<'text> {
    pub source: usize,
    pub reference: Reference<'text>,
}

/// Where the parts of an instruction start in the text.
#[derive(Clone, Copy)]
pub struct Positions {
    pub whole: usize,
    pub destination: usize,
    pub sources: [usize; 5],
    options: usize,
}

impl Positions {
    pub fn of(&self, part: Part) -> usize {
        match part {
            Part::Whole => self.whole,
            Part::Destination => self.destination,
            Part::Source(source) => self.sources[usize::from(source)],
            Part::Options => self.options,
        }
    }
}

impl<'text> Statement<'text> {
    #[inline]
    pub fn new(platform: Platform, position: usize) -> Self {
        Self {
            instruction: Instruction::new(platform, Opcode::Illegal),
            positions: Positions {
                whole: position,
                destination: position,
                sources: [position; 5],
                options: position,
            },
            labels: [None, None],
            references: Vec::new(),
        }
    }

    #[inline]
    pub fn read(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        if cursor.eat(b'(') {
            self.predicate(cursor)?;
        }
        let form = self.mnemonic(cursor)?;
        self.lanes_and_condition(cursor)?;
        self.operands(cursor, form)?;
        if cursor.eat_mark(b'{')? {
            self.positions.options = cursor.position - 1;
            self.options(cursor)?;
        }
        if form == Form::Send && !self.instruction.platform.is_xe() {
            self.join_both_ends_of_thread();
        }
        Ok(())
    }

    fn predicate(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        self.instruction.ignores_mask = cursor.eat_mark(b'W')?;
        if !self.instruction.ignores_mask || cursor.eat_mark(b'&')? {
            let inverted = cursor.eat_mark(b'~')?;
            self.instruction.flag = flag(cursor)?;
            let mut mode = PredicateMode::PerLane;
            if cursor.eat(b'.') {
                mode = cursor.keyword("a mode such as `any`", PredicateMode::from_name)?;
            }
            self.instruction.predicate = Some(Predicate { mode, inverted });
        }
        cursor.expect(b')')?;
        cursor.skip_blanks()
    }

    #[inline]
    fn mnemonic(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Form> {
        let start = cursor.position;
        let platform = self.instruction.platform;
        let opcode = cursor.keyword("a mnemonic such as `mov`", Opcode::from_name)?;
        let operation = opcode.on(platform);
        let operation =
            operation.ok_or_else(|| failure(start, format!("{platform} has no `{opcode}`")))?;
        self.instruction.opcode = opcode;
        self.instruction.function = cursor.function(platform, opcode)?;
        Ok(operation.form)
    }

    #[inline]
    fn lanes_and_condition(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        let instruction = &mut self.instruction;
        let mut ahead = cursor.clone();
        if ahead.eat_mark(b'(')? && ahead.peek().is_ascii_digit() {
            *cursor = ahead;
            instruction.lanes = cursor.small("a number of lanes")?;
            if cursor.eat_mark(b'|')? {
                cursor.expect(b'M')?;
                instruction.first_channel = cursor.small("the number of a channel")?;
            }
            cursor.expect(b')')?;
        } else if instruction.states_lanes() {
            cursor.skip_blanks()?;
            return Err(cursor.expected("the lanes, such as `(16|M0)`"));
        }
        cursor.skip_blanks()?;
        let mut ahead = cursor.clone();
        if !ahead.eat(b'(') || ahead.eat_text("sat") || !instruction.states_lanes() {
            return Ok(());
        }
        *cursor = ahead;
        let condition = cursor.keyword("a condition such as `lt`", Condition::from_name)?;
        instruction.condition = Some(condition);
        cursor.expect(b')')?;
        cursor.skip_blanks()?;
        let start = cursor.position;
        let flag = flag(cursor)?;
        if instruction.predicate.is_some() && flag != instruction.flag {
            return Err(failure(start, "expected the same flag as in the predicate"));
        }
        instruction.flag = flag;
        Ok(())
    }

    fn options(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        if cursor.eat_mark(b'}')? {
            return Ok(());
        }
        loop {
            cursor.skip_blanks()?;
            self.option(cursor)?;
            if !cursor.eat_mark(b',')? {
                return cursor.expect(b'}');
            }
        }
    }

    #[inline(always)]
    fn option(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        let instruction = &mut self.instruction;
        let start = cursor.position;
        if cursor.eat(b'$') {
            let id = cursor.small("the number of a token")?;
            let mut action = TokenAction::Set;
            if cursor.eat(b'.') {
                action = cursor.keyword("`src`, `dst` or `inc`", TokenAction::from_name)?;
            }
            return match instruction.token.replace(Token { id, action }) {
                Some(_) => Err(failure(start, "an instruction has only one token")),
                None => Ok(()),
            };
        }
        let word = cursor.word();
        if cursor.eat(b'@') {
            let pipe = Pipe::from_name(word);
            let pipe = pipe.ok_or_else(|| cursor.expected_at(start, "a pipe such as `F`"))?;
            let count = cursor.small("a distance")?;
            return match instruction.distance.replace(Distance { pipe, count }) {
                Some(_) => Err(failure(start, "an instruction has only one distance")),
                None => Ok(()),
            };
        }
        // Nothing is compacted unless it says so.
        if word != "NoCompact" {
            let what = "an option such as `Compacted`, `F@1` or `$0.dst`";
            let option = Options::from_name(word);
            instruction.options |= option.ok_or_else(|| cursor.expected_at(start, what))?;
        }
        Ok(())
    }

    /// Lets the text end the thread through either the option or the bit.
    fn join_both_ends_of_thread(&mut self) {
        let instruction = &mut self.instruction;
        let extended = &mut instruction.sources[Instruction::EXTENDED_DESCRIPTOR];
        if let Place::Immediate(bits) = &mut extended.place
            && (*bits & OLD_END_OF_THREAD != 0 || instruction.options.contains(Options::EOT))
        {
            *bits |= OLD_END_OF_THREAD;
            instruction.options |= Options::EOT;
        }
    }
}

fn flag(cursor: &mut Cursor<'_>) -> Parsed<u8> {
    let start = cursor.position;
    let what = "a flag such as `f0.1`";
    if !cursor.eat(b'f') {
        return Err(cursor.expected(what));
    }
    let register: u8 = cursor.small(what)?;
    cursor.expect(b'.')?;
    let word: u8 = cursor.small(what)?;
    if register > 3 || word > 1 {
        return Err(failure(start, "expected a flag from `f0.0` to `f3.1`"));
    }
    Ok(2 * register + word)
}
