//! Turns text into code.

mod cursor;
mod directive;
mod function;
mod immediate;
mod operand;
mod operand_list;
mod statement;

pub use directive::padded_size;

use super::Reference;
use crate::{AssemblyError, Encoded, Opcode, Place, Platform};
use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;
use cursor::{Cursor, Parsed, failure};
use hashbrown::HashMap;
use statement::Statement;

/// The most code that one text may make.
pub const MAX_CODE_BYTES: usize = 256 << 20;

/// What [`assemble`] makes of a text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assembly<'text> {
    /// The code.
    pub code: Vec<u8>,
    /// The labels in order.
    pub labels: Vec<Label<'text>>,
    /// The immediates that stand for symbols, in order.
    pub references: Vec<PlacedReference<'text>>,
    /// What the `.was` directives say, in order.
    pub origins: Vec<Origin>,
    statements: Vec<Written>,
}

/// A name for a place in the code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label<'text> {
    /// The name.
    pub name: Cow<'text, str>,
    /// The place.
    pub offset: usize,
}

/// A [`Reference`] in assembled code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedReference<'text> {
    /// What it stands for.
    pub reference: Reference<'text>,
    /// The offset of the immediate in the code.
    pub offset: usize,
    /// The byte of the text at which it is written.
    pub position: usize,
}

/// Ties a place in the code to the offset that it had before an edit, so that tables which hold
/// offsets can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The earlier offset.
    pub was: u64,
    /// The present one.
    pub offset: usize,
}

/// Where the bytes from an offset on are written in the text.
#[derive(Clone, Copy, Debug)]
struct Written {
    offset: usize,
    position: usize,
}

impl Assembly<'_> {
    /// Returns the byte of the text at which the statement starts that made a byte of the code.
    pub fn position_of(&self, offset: usize) -> Option<usize> {
        let following = self
            .statements
            .partition_point(|written| written.offset <= offset);
        Some(self.statements[..following].last()?.position)
    }
}

/// Assembles a text. It compacts those instructions that say `{Compacted}`, and no others.
pub fn assemble(platform: Platform, text: &str) -> Result<Assembly<'_>, AssemblyError> {
    // A comment would run on through all lines that end in this way.
    let is_alone = |&at: &usize| !matches!(text.as_bytes().get(at + 1), None | Some(b'\n' | b'\r'));
    if let Some(position) = memchr::memchr_iter(b'\r', text.as_bytes()).find(is_alone) {
        let message = "expected a line feed after the carriage return";
        return Err(AssemblyError::at(text, position, message));
    }
    let mut assembler = Assembler {
        platform,
        cursor: Cursor::new(text),
        assembly: Assembly::default(),
        offsets_by_label: HashMap::new(),
        branches: Vec::new(),
        last_instruction: None,
    };
    match assembler.run() {
        Ok(()) => Ok(assembler.assembly),
        Err(failure) => Err(AssemblyError::at(text, failure.position, failure.message)),
    }
}

struct Assembler<'text> {
    platform: Platform,
    cursor: Cursor<'text>,
    assembly: Assembly<'text>,
    offsets_by_label: HashMap<Cow<'text, str>, usize>,
    /// The instructions that wait for their labels. Their bytes are zero until then.
    branches: Vec<Branch<'text>>,
    /// The offset of the instruction that the code ends in.
    last_instruction: Option<usize>,
}

struct Branch<'text> {
    offset: usize,
    statement: Statement<'text>,
}

impl<'text> Assembler<'text> {
    fn run(&mut self) -> Parsed<()> {
        while !self.cursor.is_at_end() {
            self.cursor.skip_blanks()?;
            let position = self.cursor.position;
            match self.cursor.peek() {
                b'\n' | b';' => self.cursor.position += 1,
                b'.' => self.directive()?,
                _ if self.is_at_label() => self.label()?,
                _ => self.instruction()?,
            }
            if self.assembly.code.len() > MAX_CODE_BYTES {
                let limit = MAX_CODE_BYTES >> 20;
                return Err(failure(
                    position,
                    format!("the code passes the limit of {limit} MiB"),
                ));
            }
        }
        for branch in core::mem::take(&mut self.branches) {
            self.finish_branch(branch)?;
        }
        Ok(())
    }

    #[inline]
    fn is_at_label(&self) -> bool {
        let mut ahead = self.cursor.clone();
        ahead.peek() == b'"' || (!ahead.word().is_empty() && ahead.peek() == b':')
    }

    fn label(&mut self) -> Parsed<()> {
        let position = self.cursor.position;
        let name = self.cursor.name("a label")?;
        self.cursor.expect(b':')?;
        let offset = self.assembly.code.len();
        if self.offsets_by_label.insert(name.clone(), offset).is_some() {
            let message = format!("the label {} is defined twice", super::quote(&name));
            return Err(failure(position, message));
        }
        self.assembly.labels.push(Label { name, offset });
        Ok(())
    }

    fn start_statement(&mut self) -> usize {
        let offset = self.assembly.code.len();
        let position = self.cursor.position;
        self.assembly.statements.push(Written { offset, position });
        offset
    }

    fn end_statement(&mut self) -> Parsed<()> {
        self.cursor.skip_blanks()?;
        let mut ahead = self.cursor.clone();
        if matches!(ahead.peek(), b'\n' | b';') || ahead.eat_text(".flip") {
            return Ok(());
        }
        Err(self.cursor.expected("the end of the line"))
    }

    #[inline]
    fn instruction(&mut self) -> Parsed<()> {
        let offset = self.start_statement();
        let mut statement = Statement::new(self.platform, self.cursor.position);
        statement.read(&mut self.cursor)?;
        self.end_statement()?;
        self.last_instruction = Some(offset);
        if !statement.references.is_empty() {
            self.place_references(&mut statement, offset)?;
        }
        if statement.labels.iter().any(Option::is_some) {
            let end = offset + statement.instruction.size();
            self.assembly.code.resize(end, 0);
            self.branches.push(Branch { offset, statement });
        } else {
            let encoded = encode(&statement)?;
            self.assembly.code.extend_from_slice(encoded.as_bytes());
        }
        Ok(())
    }

    fn place_references(&mut self, statement: &mut Statement<'text>, start: usize) -> Parsed<()> {
        for written in statement.references.drain(..) {
            let position = statement.positions.sources[written.source];
            let Some(field) = statement.instruction.immediate_offset(written.source) else {
                let message = "a loader cannot fill in this immediate: it must start at a whole \
                               byte, in an instruction that is not compacted";
                return Err(failure(position, message));
            };
            self.assembly.references.push(PlacedReference {
                reference: written.reference,
                offset: start + field,
                position,
            });
        }
        Ok(())
    }

    fn finish_branch(&mut self, branch: Branch<'text>) -> Parsed<()> {
        let mut statement = branch.statement;
        let origin = match statement.instruction.opcode {
            Opcode::Calla => 0,
            _ => branch.offset,
        };
        for (source, label) in statement.labels.iter().enumerate() {
            let Some(label) = label else { continue };
            let target = self.offsets_by_label.get(label).ok_or_else(|| {
                let message = format!("the label {} is not defined", super::quote(label));
                failure(statement.positions.sources[source], message)
            })?;
            // The limit on the code keeps both within 32 bits.
            let distance = *target as i32 - origin as i32;
            statement.instruction.sources[source].place = Place::Target(distance);
        }
        let encoded = encode(&statement)?;
        // The bytes may hold flipped bits by now.
        invert(&mut self.assembly.code[branch.offset..], encoded.as_bytes());
        Ok(())
    }
}

#[inline]
fn encode(statement: &Statement<'_>) -> Parsed<Encoded> {
    let encoded = statement.instruction.encode();
    encoded.map_err(|error| failure(statement.positions.of(error.part), error.message))
}

fn invert(bytes: &mut [u8], bits: &[u8]) {
    for (byte, bits) in bytes.iter_mut().zip(bits) {
        *byte ^= bits;
    }
}
