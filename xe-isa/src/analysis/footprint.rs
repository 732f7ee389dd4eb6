//! The registers that an instruction reads and writes.

use crate::message::{Message, PayloadUse};
use crate::{
    DataType, Form, Function, Instruction, Opcode, Operand, Options, Place, Region, Register,
    RegisterFile,
};
use core::ops::Range;

/// A call saves where it returns to, and its mask, in two double words.
const RETURN_BYTES: u32 = 8;
const FLAG_WORD_BYTES: u32 = 2;

/// Whether an [`Access`] reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It reads.
    Read,
    /// It writes.
    Write,
}

/// How much is known about the bytes of an [`Access`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// They are all known.
    Exact,
    /// The first register is known, but the number of registers is not.
    AtLeast,
    /// Other registers say where they are, so none is known.
    Indirect,
}

/// Bytes of one register file that an instruction uses. [`Instruction::for_each_access`] hands
/// them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Whether it reads or writes.
    pub direction: Direction,
    /// The kind of register.
    pub file: RegisterFile,
    /// How much is known.
    pub extent: Extent,
    register_bytes: u32,
    start: u32,
    pattern: Pattern,
}

/// Rows of evenly spaced runs. All distances are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pattern {
    run: u32,
    runs_per_row: u32,
    run_distance: u32,
    rows: u32,
    row_distance: u32,
}

impl Pattern {
    const fn solid(bytes: u32) -> Self {
        Self {
            run: bytes,
            runs_per_row: 1,
            run_distance: 0,
            rows: 1,
            row_distance: 0,
        }
    }

    fn of_lanes(region: Region, lanes: u8, size: u32) -> Self {
        let count = u32::from(lanes);
        let stride = match region {
            Region::Implied => Some(1),
            _ => region.even_stride(lanes),
        };
        let width = match (stride, region) {
            (Some(0), _) => return Self::solid(size),
            (Some(1), _) => return Self::solid(size * count),
            (Some(_), _) => count,
            (None, Region::Rows { width, .. }) => count.min(width.into()),
            (None, _) => 1,
        };
        Self {
            run: size,
            runs_per_row: width,
            run_distance: size * u32::from(stride.unwrap_or(region.horizontal())),
            rows: count / width,
            row_distance: size * u32::from(region.vertical()),
        }
    }

    fn of_payload(bytes: u32, used: Option<PayloadUse>) -> Self {
        match used.filter(|used| used.parts * used.bytes < bytes) {
            Some(used) => Self {
                rows: used.parts,
                row_distance: bytes / used.parts,
                ..Self::solid(used.bytes)
            },
            None => Self::solid(bytes),
        }
    }

    fn span(self) -> u32 {
        (self.rows - 1) * self.row_distance + (self.runs_per_row - 1) * self.run_distance + self.run
    }
}

impl Access {
    /// Returns the numbers of the registers from the first that it uses to the last.
    #[inline]
    pub fn registers(&self) -> Range<u32> {
        let span = self.pattern.span();
        if span == 0 {
            return 0..0;
        }
        let shift = self.register_bytes.trailing_zeros();
        (self.start >> shift)..((self.start + span - 1) >> shift) + 1
    }

    /// Returns a bit for each byte that it uses of one register.
    #[inline]
    pub fn bytes_of(&self, register: u32) -> u64 {
        let low = register * self.register_bytes;
        let high = low + self.register_bytes;
        let pattern = &self.pattern;
        let mut mask = 0;
        for row in 0..pattern.rows {
            for run in 0..pattern.runs_per_row {
                let start = self.start + row * pattern.row_distance + run * pattern.run_distance;
                let first = start.max(low);
                let end = (start + pattern.run).min(high);
                if first < end {
                    mask |= u64::MAX >> (u64::BITS - (end - first)) << (first - low);
                }
            }
        }
        mask
    }

    /// Tells whether the two are known to share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        let ours = self.registers();
        let theirs = other.registers();
        let mut shared = ours.start.max(theirs.start)..ours.end.min(theirs.end);
        self.file == other.file
            && shared.any(|register| self.bytes_of(register) & other.bytes_of(register) != 0)
    }
}

/// Works out the accesses of one instruction.
struct Footprint<'i, Visit> {
    instruction: &'i Instruction,
    visit: Visit,
}

impl Instruction {
    /// Hands out what it reads, and then what it writes, the flag and the implied accumulator
    /// included. `null` is left out.
    #[inline]
    pub fn for_each_access(&self, visit: impl FnMut(Access)) {
        let mut footprint = Footprint {
            instruction: self,
            visit,
        };
        if self.predicate.is_some() {
            footprint.flag(Direction::Read);
        }
        footprint.operands();
        if self.condition.is_some() && !matches!(self.opcode, Opcode::Sel | Opcode::Csel) {
            footprint.flag(Direction::Write);
        }
    }
}

impl<Visit: FnMut(Access)> Footprint<'_, Visit> {
    #[inline]
    fn operands(&mut self) {
        use Opcode::{Addc, Mac, Mach, Macl, Sada2, Subb};
        let instruction = self.instruction;
        match instruction.opcode.form() {
            Form::Send | Form::GeneralSend => return self.payloads(),
            Form::Systolic => return self.matrices(),
            _ => {}
        }
        for source in &instruction.sources[..3] {
            self.operand(Direction::Read, source);
        }
        if matches!(instruction.opcode, Mac | Mach | Macl | Sada2) {
            self.accumulator(Direction::Read);
        }
        if let Place::Indirect { word, .. } = instruction.destination.place {
            self.address_words(word, 1);
        }
        self.operand(Direction::Write, &instruction.destination);
        let writes_accumulator = matches!(instruction.opcode, Addc | Subb | Mach | Macl);
        if writes_accumulator || instruction.options.contains(Options::AccWrEn) {
            self.accumulator(Direction::Write);
        }
    }

    fn access(&self, direction: Direction, register: Register, byte: u32) -> Access {
        let register_bytes = match register.file {
            RegisterFile::Flag => 2 * FLAG_WORD_BYTES,
            _ => self.instruction.platform.register_bytes(),
        };
        Access {
            direction,
            file: register.file,
            extent: Extent::Exact,
            register_bytes,
            start: u32::from(register.number) * register_bytes + byte,
            pattern: Pattern::solid(0),
        }
    }

    #[inline]
    fn emit(&mut self, access: Access, pattern: Pattern) {
        if access.file != RegisterFile::Null {
            (self.visit)(Access { pattern, ..access });
        }
    }

    fn unknown(&mut self, direction: Direction) {
        let mut access = self.access(direction, Register::general(0), 0);
        access.extent = Extent::Indirect;
        self.emit(access, Pattern::solid(0));
    }

    /// Returns an access that starts where an operand does.
    #[inline]
    fn start_of(&self, direction: Direction, operand: &Operand) -> Option<Access> {
        let register = operand.register()?;
        let data_type = operand.data_type.unwrap_or(DataType::D);
        let element_bits = register
            .file
            .element_bits(self.instruction.platform, data_type);
        let byte = u32::from(operand.element()) * element_bits / 8;
        Some(self.access(direction, register, byte))
    }

    #[inline]
    fn operand(&mut self, direction: Direction, operand: &Operand) {
        let instruction = self.instruction;
        if let Place::Indirect { word, .. } = operand.place {
            if direction == Direction::Read {
                let rows = match operand.region {
                    Region::AddressedRows { width, .. } => instruction.lanes.div_ceil(width),
                    _ => 1,
                };
                self.address_words(word, rows);
            }
            return self.unknown(direction);
        }
        let Some(access) = self.start_of(direction, operand) else {
            return;
        };
        let size = operand
            .data_type
            .map_or(4, |found| found.bits().div_ceil(8));
        let pattern = match (instruction.opcode.form(), direction) {
            (Form::Call, Direction::Write) | (Form::Return, _) => Pattern::solid(RETURN_BYTES),
            (Form::Call | Form::Jump | Form::TwoTargets | Form::Sync, _) => Pattern::solid(size),
            _ => Pattern::of_lanes(operand.region, instruction.lanes, size),
        };
        self.emit(access, pattern);
        if direction == Direction::Write && instruction.opcode == Opcode::Mullh {
            // The high halves go to the registers after those of the low halves.
            let distance = pattern.span().next_multiple_of(access.register_bytes);
            let start = access.start + distance;
            self.emit(Access { start, ..access }, pattern);
        }
    }

    fn flag(&mut self, direction: Direction) {
        let instruction = self.instruction;
        let start = u32::from(instruction.flag) * FLAG_WORD_BYTES
            + u32::from(instruction.first_channel) / 8;
        let access = self.access(direction, Register::first_of(RegisterFile::Flag), start);
        self.emit(access, Pattern::solid(instruction.lanes.div_ceil(8).into()));
    }

    fn accumulator(&mut self, direction: Direction) {
        let instruction = self.instruction;
        let accumulator = Register::first_of(RegisterFile::Accumulator);
        let bits = instruction.destination.data_type.map_or(32, DataType::bits);
        let bytes = u32::from(instruction.lanes) * bits / 8;
        self.emit(
            self.access(direction, accumulator, 0),
            Pattern::solid(bytes),
        );
    }

    fn address_words(&mut self, first: u8, count: u8) {
        let address = Register::first_of(RegisterFile::Address);
        let access = self.access(Direction::Read, address, 2 * u32::from(first));
        self.emit(access, Pattern::solid(2 * u32::from(count)));
    }

    fn matrices(&mut self) {
        let instruction = self.instruction;
        let Function::Systolic { depth, repeat } = instruction.function else {
            return;
        };
        let [addend, left, right, scales @ ..] = &instruction.sources;
        let bits = |operand: &Operand| operand.data_type.map_or(32, DataType::bits);
        let lanes = u32::from(instruction.lanes);
        let repeat = u32::from(repeat);
        let products = u32::from(depth) * (32 / bits(left).max(bits(right))).clamp(1, 8);
        // Each of two fused threads brings half of the last matrix.
        let own_rows = match instruction.opcode {
            Opcode::Dpasw => repeat.div_ceil(2),
            _ => repeat,
        };
        self.elements(Direction::Read, addend, repeat * lanes);
        self.elements(Direction::Read, left, lanes * products);
        self.elements(Direction::Read, right, own_rows * products);
        self.elements(Direction::Read, &scales[0], lanes);
        self.elements(Direction::Read, &scales[1], repeat);
        self.elements(Direction::Write, &instruction.destination, repeat * lanes);
    }

    fn elements(&mut self, direction: Direction, operand: &Operand, count: u32) {
        if let Some(access) = self.start_of(direction, operand) {
            let bits = operand.data_type.map_or(32, DataType::bits);
            self.emit(access, Pattern::solid((count * bits).div_ceil(8)));
        }
    }

    fn payloads(&mut self) {
        let instruction = self.instruction;
        let Some(lengths) = instruction.payload_lengths() else {
            return;
        };
        let memory = match instruction.message() {
            Some(Message::Memory(memory)) => Some(memory),
            _ => None,
        };
        let lanes = instruction.lanes;
        let addresses = memory.and_then(|memory| memory.address_use(lanes));
        let data = memory.and_then(|memory| memory.data_use(lanes, false));
        let answer = memory.and_then(|memory| memory.data_use(lanes, true));
        self.payload(
            Direction::Read,
            &instruction.sources[0],
            lengths.sources[0],
            addresses,
        );
        self.payload(
            Direction::Read,
            &instruction.sources[1],
            lengths.sources[1],
            data,
        );
        for descriptor in &instruction.sources[Instruction::EXTENDED_DESCRIPTOR..] {
            let element = u32::from(descriptor.element());
            if descriptor.register().map(|found| found.file) == Some(RegisterFile::Scalar) {
                self.scalar_bytes(element, 8);
            } else if descriptor.is_present() && !descriptor.is_immediate() {
                self.address_words(2 * descriptor.element(), 2);
            }
        }
        self.payload(
            Direction::Write,
            &instruction.destination,
            lengths.destination,
            answer,
        );
    }

    fn payload(
        &mut self,
        direction: Direction,
        operand: &Operand,
        length: Option<u8>,
        used: Option<PayloadUse>,
    ) {
        if let Place::Gathered { byte, .. } = operand.place {
            self.scalar_bytes(byte.into(), length.unwrap_or(1).into());
            return self.unknown(direction);
        }
        let Some(mut access) = self.start_of(direction, operand) else {
            return;
        };
        if length.is_none() {
            access.extent = Extent::AtLeast;
        }
        let bytes = u32::from(length.unwrap_or(1)) * access.register_bytes;
        self.emit(access, Pattern::of_payload(bytes, used));
    }

    fn scalar_bytes(&mut self, first: u32, count: u32) {
        let scalar = Register::first_of(RegisterFile::Scalar);
        let access = self.access(Direction::Read, scalar, first);
        self.emit(access, Pattern::solid(count));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Platform;
    use crate::testing::instruction;

    /// Lists the general registers, each with its bytes.
    fn used(platform: Platform, text: &str, direction: Direction) -> Vec<(u32, u64)> {
        let mut found = Vec::new();
        instruction(platform, text).for_each_access(|access| {
            if access.direction == direction && access.file == RegisterFile::General {
                found.extend(access.registers().map(|r| (r, access.bytes_of(r))));
            }
        });
        found
    }

    #[test]
    fn regions_pick_their_bytes() {
        let text = "add (4|M0) r1.1<2>:w r2.7<2;2,1>:d r4.3<0;1,0>:ub";
        let reads = used(Platform::XeLp, text, Direction::Read);
        assert_eq!(reads, [(2, 0xf000_0000), (3, 0xfff), (4, 0x8)]);
        assert_eq!(used(Platform::XeLp, text, Direction::Write), [(1, 0xcccc)]);
    }

    #[test]
    fn a_long_descriptor_implies_the_length_of_the_answer() {
        let text = "sendg.ugm (1|M0) r8 r2:1 null:0 s0.56 0xD700 {$6}";
        let writes = used(Platform::Xe3p, text, Direction::Write);
        assert_eq!(writes, [(8, u64::MAX), (9, u64::MAX)]);
    }

    #[test]
    fn mullh_also_writes_the_next_register() {
        let text = "mullh (1|M0) r8.0<1>:d r25.0<0;1,0>:ud r6.14<0;1,0>:ud";
        let writes = used(Platform::Xe3p, text, Direction::Write);
        assert_eq!(writes, [(8, 0xf), (9, 0xf)]);
    }
}
