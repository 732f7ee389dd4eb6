//! Every operation: its mnemonic, its numbers, its form and what it supports.

use crate::Platform::{self, *};

/// Which operands an operation has, and so how its bits are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// It has no operands.
    Nullary,
    /// It has a destination and one source.
    Unary,
    /// It has a destination and two sources.
    Binary,
    /// It has a destination and three sources.
    Ternary,
    /// It has a destination and as many sources as its function takes.
    Math,
    /// It multiplies matrices.
    Systolic,
    /// It waits for tokens or a barrier.
    Sync,
    /// It waits for a notification register.
    Wait,
    /// It sends a message that two descriptors of 32 bits describe.
    Send,
    /// It sends a message that one long descriptor describes.
    GeneralSend,
    /// It goes to a label, or to where a register says.
    Jump,
    /// It has one label.
    OneTarget,
    /// It has two labels: where the thread goes, and where the lanes meet again.
    TwoTargets,
    /// It saves its place in the destination, and goes to a label or to where a register says.
    Call,
    /// It goes to the place that a call has saved.
    Return,
}

impl Form {
    /// Tells whether it can change where the thread or its lanes go next.
    pub const fn is_branch(self) -> bool {
        matches!(
            self,
            Self::Jump | Self::OneTarget | Self::TwoTargets | Self::Call | Self::Return
        )
    }

    /// Tells whether it sends a message.
    pub const fn is_send(self) -> bool {
        matches!(self, Self::Send | Self::GeneralSend)
    }

    /// Tells whether it has a destination.
    pub const fn has_destination(self) -> bool {
        match self {
            Self::Call => true,
            Self::Nullary | Self::Sync | Self::Wait => false,
            _ => !self.is_branch(),
        }
    }
}

bitflags::bitflags! {
    /// What an operation can be combined with.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Supports: u8 {
        const PREDICATE = 1;
        const CONDITION = 1 << 1;
        const MODIFIERS = 1 << 2;
        const SATURATE = 1 << 3;
        const BRANCH_HINT = 1 << 4;
        /// To negate a source is to invert its bits.
        const LOGIC = 1 << 5;
        const ARITHMETIC = Self::PREDICATE.bits()
            | Self::CONDITION.bits()
            | Self::MODIFIERS.bits()
            | Self::SATURATE.bits();
    }
}

/// An operation as one platform has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub opcode: Opcode,
    pub number: u8,
    pub form: Form,
    pub supports: Supports,
}

struct Row {
    form: Form,
    old_number: u8,
    xe_number: u8,
    first: Platform,
    last: Platform,
    supports: Supports,
}

/// Stands for the number in an encoding that lacks the operation.
const NONE: u8 = u8::MAX;
const NUMBERS: usize = 128;

macro_rules! opcodes {
    ($($variant:ident = $name:literal, $form:ident, $old:expr, $xe:expr,
       $first:ident..=$last:ident, [$($support:ident)|*];)*) => {
        named_enum! {
            /// The operation of an instruction.
            Opcode { $($variant = $name,)* }
        }

        const ROWS: &[Row] = &[$(Row {
            form: Form::$form,
            old_number: $old,
            xe_number: $xe,
            first: $first,
            last: $last,
            supports: Supports::empty()$(.union(Supports::$support))*,
        },)*];
    };
}

// The two numbers are those before Xe-LP and from Xe-LP on.
opcodes! {
    Illegal = "illegal", Nullary, 0x00, 0x00, Gen8..=Xe3p, [];
    Nop = "nop", Nullary, 0x7e, 0x60, Gen8..=Xe3p, [];
    Sync = "sync", Sync, NONE, 0x01, XeLp..=Xe3p, [];
    Wait = "wait", Wait, 0x30, NONE, Gen8..=Gen11, [];
    Jmpi = "jmpi", Jump, 0x20, 0x20, Gen8..=Xe3p, [PREDICATE];
    Brd = "brd", Jump, 0x21, 0x21, Gen8..=Xe2, [PREDICATE];
    If = "if", TwoTargets, 0x22, 0x22, Gen8..=Xe3p, [PREDICATE | BRANCH_HINT];
    Brc = "brc", TwoTargets, 0x23, 0x23, Gen8..=Xe2, [PREDICATE];
    Else = "else", TwoTargets, 0x24, 0x24, Gen8..=Xe3p, [BRANCH_HINT];
    Endif = "endif", OneTarget, 0x25, 0x25, Gen8..=Xe3p, [];
    While = "while", OneTarget, 0x27, 0x27, Gen8..=Xe3p, [PREDICATE];
    Break = "break", TwoTargets, 0x28, 0x28, Gen8..=Xe3p, [PREDICATE];
    Cont = "cont", TwoTargets, 0x29, 0x29, Gen8..=Xe3p, [PREDICATE];
    Halt = "halt", TwoTargets, 0x2a, 0x2a, Gen8..=Xe3p, [PREDICATE];
    Calla = "calla", Call, 0x2b, 0x2b, Gen8..=Xe3p, [PREDICATE];
    Call = "call", Call, 0x2c, 0x2c, Gen8..=Xe3p, [PREDICATE];
    Ret = "ret", Return, 0x2d, 0x2d, Gen8..=Xe3p, [PREDICATE];
    Goto = "goto", TwoTargets, 0x2e, 0x2e, Gen8..=Xe3p, [PREDICATE | BRANCH_HINT];
    Join = "join", OneTarget, 0x2f, 0x2f, Gen8..=Xe3p, [PREDICATE];
    Send = "send", Send, 0x31, 0x31, Gen8..=Xe3p, [PREDICATE];
    Sendc = "sendc", Send, 0x32, 0x32, Gen8..=Xe3p, [PREDICATE];
    Sends = "sends", Send, 0x33, NONE, Gen9..=Gen11, [PREDICATE];
    Sendsc = "sendsc", Send, 0x34, NONE, Gen9..=Gen11, [PREDICATE];
    Sendg = "sendg", GeneralSend, NONE, 0x33, Xe3p..=Xe3p, [PREDICATE];
    Sendgc = "sendgc", GeneralSend, NONE, 0x34, Xe3p..=Xe3p, [PREDICATE];
    Sendgx = "sendgx", GeneralSend, NONE, 0x35, Xe3p..=Xe3p, [PREDICATE];
    Sendgxc = "sendgxc", GeneralSend, NONE, 0x36, Xe3p..=Xe3p, [PREDICATE];
    Math = "math", Math, 0x38, 0x38, Gen8..=Xe3p, [PREDICATE | MODIFIERS | SATURATE];
    Mov = "mov", Unary, 0x01, 0x61, Gen8..=Xe3p, [ARITHMETIC];
    Not = "not", Unary, 0x04, 0x64, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS | LOGIC];
    Bfrev = "bfrev", Unary, 0x17, 0x77, Gen8..=Xe3p, [PREDICATE];
    Frc = "frc", Unary, 0x43, 0x43, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS];
    Rndu = "rndu", Unary, 0x44, 0x44, Gen8..=Xe3p, [ARITHMETIC];
    Rndd = "rndd", Unary, 0x45, 0x45, Gen8..=Xe3p, [ARITHMETIC];
    Rnde = "rnde", Unary, 0x46, 0x46, Gen8..=Xe3p, [ARITHMETIC];
    Rndz = "rndz", Unary, 0x47, 0x47, Gen8..=Xe3p, [ARITHMETIC];
    Lzd = "lzd", Unary, 0x4a, 0x4a, Gen8..=Xe3p, [ARITHMETIC];
    Fbh = "fbh", Unary, 0x4b, 0x4b, Gen8..=Xe3p, [PREDICATE];
    Fbl = "fbl", Unary, 0x4c, 0x4c, Gen8..=Xe3p, [PREDICATE];
    Cbit = "cbit", Unary, 0x4d, 0x4d, Gen8..=Xe3p, [PREDICATE];
    Sel = "sel", Binary, 0x02, 0x62, Gen8..=Xe3p, [ARITHMETIC];
    Movi = "movi", Binary, 0x03, 0x63, Gen8..=Xe3p, [PREDICATE | MODIFIERS | SATURATE];
    And = "and", Binary, 0x05, 0x65, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS | LOGIC];
    Or = "or", Binary, 0x06, 0x66, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS | LOGIC];
    Xor = "xor", Binary, 0x07, 0x67, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS | LOGIC];
    Shr = "shr", Binary, 0x08, 0x68, Gen8..=Xe3p, [ARITHMETIC];
    Shl = "shl", Binary, 0x09, 0x69, Gen8..=Xe3p, [ARITHMETIC];
    Smov = "smov", Binary, 0x0a, NONE, Gen8..=Gen11, [PREDICATE];
    Asr = "asr", Binary, 0x0c, 0x6c, Gen8..=Xe3p, [ARITHMETIC];
    Ror = "ror", Binary, 0x0e, 0x6e, Gen11..=Xe3p, [PREDICATE | CONDITION];
    Rol = "rol", Binary, 0x0f, 0x6f, Gen11..=Xe3p, [PREDICATE | CONDITION];
    Cmp = "cmp", Binary, 0x10, 0x70, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS];
    Cmpn = "cmpn", Binary, 0x11, 0x71, Gen8..=Xe3p, [PREDICATE | CONDITION | MODIFIERS];
    Bfi1 = "bfi1", Binary, 0x19, 0x79, Gen8..=Xe3p, [PREDICATE];
    Lfsr = "lfsr", Binary, NONE, 0x39, Xe3p..=Xe3p, [PREDICATE];
    Add = "add", Binary, 0x40, 0x40, Gen8..=Xe3p, [ARITHMETIC];
    Mul = "mul", Binary, 0x41, 0x41, Gen8..=Xe3p, [ARITHMETIC];
    Avg = "avg", Binary, 0x42, 0x42, Gen8..=Xe3p, [ARITHMETIC];
    Mac = "mac", Binary, 0x48, 0x48, Gen8..=Xe3, [ARITHMETIC];
    Mach = "mach", Binary, 0x49, 0x49, Gen8..=Xe3, [PREDICATE | MODIFIERS | SATURATE];
    Addc = "addc", Binary, 0x4e, 0x4e, Gen8..=Xe3p, [PREDICATE | CONDITION];
    Subb = "subb", Binary, 0x4f, 0x4f, Gen8..=Xe3p, [PREDICATE | CONDITION | SATURATE];
    Sad2 = "sad2", Binary, 0x50, NONE, Gen8..=Gen9, [ARITHMETIC];
    Sada2 = "sada2", Binary, 0x51, NONE, Gen8..=Gen9, [ARITHMETIC];
    Shfl = "shfl", Binary, NONE, 0x50, Xe3p..=Xe3p, [PREDICATE];
    Macl = "macl", Binary, NONE, 0x53, XeHpc..=Xe3, [PREDICATE | MODIFIERS];
    Srnd = "srnd", Binary, NONE, 0x54, XeHpc..=Xe3p, [SATURATE];
    Dp4 = "dp4", Binary, 0x54, NONE, Gen8..=Gen9, [ARITHMETIC];
    Dph = "dph", Binary, 0x55, NONE, Gen8..=Gen9, [ARITHMETIC];
    Dp3 = "dp3", Binary, 0x56, NONE, Gen8..=Gen9, [ARITHMETIC];
    Dp2 = "dp2", Binary, 0x57, NONE, Gen8..=Gen9, [ARITHMETIC];
    Line = "line", Binary, 0x59, NONE, Gen8..=Gen9, [ARITHMETIC];
    Pln = "pln", Binary, 0x5a, NONE, Gen8..=Gen9, [PREDICATE | CONDITION | SATURATE];
    Mullh = "mullh", Binary, NONE, 0x5f, Xe3p..=Xe3p, [PREDICATE | MODIFIERS];
    Csel = "csel", Ternary, 0x12, 0x72, Gen8..=Xe3p, [CONDITION | MODIFIERS | SATURATE];
    Bfe = "bfe", Ternary, 0x18, 0x78, Gen8..=Xe3p, [PREDICATE];
    Bfi2 = "bfi2", Ternary, 0x1a, 0x7a, Gen8..=Xe3p, [PREDICATE];
    Add3 = "add3", Ternary, NONE, 0x52, XeHp..=Xe3p, [ARITHMETIC];
    Dnscl = "dnscl", Ternary, NONE, 0x55, Xe3p..=Xe3p, [PREDICATE | SATURATE];
    Dp4a = "dp4a", Ternary, NONE, 0x58, XeLp..=Xe3p, [PREDICATE | CONDITION | SATURATE];
    Mad = "mad", Ternary, 0x5b, 0x5b, Gen8..=Xe3p, [ARITHMETIC];
    Lrp = "lrp", Ternary, 0x5c, NONE, Gen8..=Gen9, [ARITHMETIC];
    Madm = "madm", Ternary, 0x5d, 0x5d, Gen8..=Xe3p, [ARITHMETIC];
    Bfn = "bfn", Ternary, NONE, 0x6b, XeHp..=Xe3p, [PREDICATE | CONDITION];
    Dpas = "dpas", Systolic, NONE, 0x59, XeHp..=Xe3p, [PREDICATE];
    Dpasw = "dpasw", Systolic, NONE, 0x5a, XeHp..=XeHpg, [];
    Bdpas = "bdpas", Systolic, NONE, 0x5c, Xe3p..=Xe3p, [PREDICATE];
}

static BY_NUMBER: [[Option<Operation>; NUMBERS]; Platform::ALL.len()] = {
    let mut tables = [[None; NUMBERS]; Platform::ALL.len()];
    let mut platform = 0;
    while platform < tables.len() {
        let mut row = 0;
        while row < ROWS.len() {
            if let Some(operation) = Opcode::ALL[row].on(Platform::ALL[platform]) {
                tables[platform][operation.number as usize] = Some(operation);
            }
            row += 1;
        }
        platform += 1;
    }
    tables
};

impl Operation {
    #[inline]
    pub fn with_number(platform: Platform, number: u32) -> Option<Self> {
        BY_NUMBER[platform as usize][number as usize % NUMBERS]
    }
}

impl Opcode {
    /// Returns its form. `movi` has that of two sources, although it has only one up to Gen9.
    #[inline]
    pub const fn form(self) -> Form {
        ROWS[self as usize].form
    }

    /// Tells whether a platform has it.
    pub const fn exists_on(self, platform: Platform) -> bool {
        self.on(platform).is_some()
    }

    pub(crate) const fn is_logic(self) -> bool {
        ROWS[self as usize].supports.contains(Supports::LOGIC)
    }

    pub(crate) const fn on(self, platform: Platform) -> Option<Operation> {
        let row = &ROWS[self as usize];
        let is_gap = matches!((self, platform), (Self::Madm, XeLp));
        if is_gap || !platform.is_between(row.first, row.last) {
            return None;
        }
        let number = if platform.is_xe() {
            row.xe_number
        } else {
            row.old_number
        };
        let form = match (self, platform) {
            (Self::Movi, Gen8 | Gen9) => Form::Unary,
            _ => row.form,
        };
        Some(Operation {
            opcode: self,
            number,
            form,
            supports: row.supports.difference(self.lacks_on(platform)),
        })
    }

    /// Returns what the table grants it, but this platform does not.
    const fn lacks_on(self, platform: Platform) -> Supports {
        match (self, platform) {
            (_, Gen8 | Gen9 | Gen11) | (Self::Dpas, Xe3p) => Supports::empty(),
            (Self::Lzd, Xe2 | Xe3 | Xe3p) => Supports::SATURATE.union(Supports::MODIFIERS),
            (Self::Lzd | Self::Mach, _) | (Self::Srnd, Xe2) => Supports::SATURATE,
            (Self::Madm, _) => Supports::SATURATE.union(Supports::CONDITION),
            (Self::Dpas, _) => Supports::PREDICATE,
            _ => Supports::empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_operations_share_a_number() {
        for &platform in Platform::ALL {
            for operation in Opcode::ALL.iter().filter_map(|opcode| opcode.on(platform)) {
                let found = Operation::with_number(platform, operation.number.into());
                assert_eq!(found.unwrap().opcode, operation.opcode, "{platform}");
            }
        }
    }
}
