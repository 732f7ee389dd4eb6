//! One decoded instruction.

use crate::{Form, Function, Opcode, Operand, Place, Platform};

/// The size of an instruction that is not compacted.
pub const FULL_BYTES: usize = 16;
/// The size of a compacted instruction.
pub const COMPACT_BYTES: usize = 8;

/// One instruction. [`Slot::decode`](crate::Slot::decode) returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    /// The platform that it is for.
    pub platform: Platform,
    /// Its operation.
    pub opcode: Opcode,
    /// What narrows the operation down.
    pub function: Function,
    /// The number of lanes that it works on.
    pub lanes: u8,
    /// The channel of the thread that its first lane stands for.
    pub first_channel: u8,
    /// `(W)`: whether it also runs in lanes that control flow has switched off.
    pub ignores_mask: bool,
    /// How the flag selects its lanes.
    pub predicate: Option<Predicate>,
    /// The comparison whose outcome it writes to the flag, or that `sel` selects by.
    pub condition: Option<Condition>,
    /// The word of the flag registers that those two use: 3 is `f1.1`.
    pub flag: u8,
    /// The words in its braces.
    pub options: Options,
    /// The earlier instruction in a pipe that it waits for.
    pub distance: Option<Distance>,
    /// The token that it sets or waits for.
    pub token: Option<Token>,
    /// Its destination.
    pub destination: Operand,
    /// Its sources. A send has its payloads, its extended descriptor or the two registers that
    /// stand for it, and its descriptor, each in a place of its own.
    pub sources: [Operand; 5],
    /// The upper half of its immediate of 64 bits, or of its long descriptor.
    pub upper_half: u32,
}

/// Selects lanes by a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// How the bits of the flag are combined.
    pub mode: PredicateMode,
    /// Whether the outcome is inverted.
    pub inverted: bool,
}

named_enum! {
    /// How a [`Predicate`] combines the bits of its flag.
    PredicateMode {
        PerLane = "",
        Any = "any",
        All = "all",
        AnyVertical = "anyv",
        AllVertical = "allv",
        Any2 = "any2h",
        All2 = "all2h",
        Any4 = "any4h",
        All4 = "all4h",
        Any8 = "any8h",
        All8 = "all8h",
        Any16 = "any16h",
        All16 = "all16h",
        Any32 = "any32h",
        All32 = "all32h",
    }
}

named_enum! {
    /// What an instruction records in a flag.
    Condition {
        Equal = "eq",
        NotEqual = "ne",
        Greater = "gt",
        GreaterOrEqual = "ge",
        Less = "lt",
        LessOrEqual = "le",
        Overflow = "ov",
        Unordered = "un",
        EarlyOut = "eo",
    }
}

bitflags::bitflags! {
    /// The words in the braces of an [`Instruction`], in the order in which they are printed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Options: u16 {
        /// It also writes the accumulator.
        const AccWrEn = 1;
        /// The next instruction of the thread follows at once.
        const Atomic = 1 << 1;
        /// It stops for the debugger.
        const Breakpoint = 1 << 2;
        /// It takes 8 bytes.
        const Compacted = 1 << 3;
        /// It ends the thread.
        const EOT = 1 << 4;
        /// The hardware does not check that its destination is free.
        const NoDDChk = 1 << 5;
        /// The hardware does not mark its destination as free.
        const NoDDClr = 1 << 6;
        /// The thread is not preempted here.
        const NoPreempt = 1 << 7;
        /// The hardware does not mark its payload as in use.
        const NoSrcDepSet = 1 << 8;
        /// Another thread runs next.
        const Switch = 1 << 9;
        /// Fused execution units send it one after the other.
        const Serialize = 1 << 10;
        /// The address register holds the offset of a surface state.
        const ExBSO = 1 << 11;
        /// The message is for coarse pixel shading.
        const CPS = 1 << 12;
        /// The result is forwarded to the next `dpas`.
        const Fwd = 1 << 13;
        /// The accumulator is not tracked.
        const NoAccSBSet = 1 << 14;
    }
}

/// A wait for an instruction that finishes in order, as in `F@2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distance {
    /// The pipe whose instructions are counted.
    pub pipe: Pipe,
    /// How far back the instruction is: 1 is the last one.
    pub count: u8,
}

impl Distance {
    /// The largest count.
    pub const LONGEST: u8 = 7;
}

named_enum! {
    /// The pipe that a [`Distance`] counts in.
    Pipe {
        Inferred = "",
        All = "A",
        Float = "F",
        Integer = "I",
        Long = "L",
        Math = "M",
        Scalar = "S",
    }
}

/// Tracks an instruction that finishes out of order, as in `$3.dst`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its number.
    pub id: u8,
    /// What the instruction does with it.
    pub action: TokenAction,
}

named_enum! {
    /// What an instruction does with a [`Token`].
    TokenAction {
        Set = "",
        AwaitReads = "src",
        AwaitWrites = "dst",
        Increment = "inc",
    }
}

impl Instruction {
    /// The source that is a send's extended descriptor, or the first of its two scalars.
    pub const EXTENDED_DESCRIPTOR: usize = 2;
    /// The source that is a send's descriptor.
    pub const DESCRIPTOR: usize = 4;

    /// Returns an instruction for one lane that has no operands yet.
    pub const fn new(platform: Platform, opcode: Opcode) -> Self {
        Self {
            platform,
            opcode,
            function: Function::None,
            lanes: 1,
            first_channel: 0,
            ignores_mask: false,
            predicate: None,
            condition: None,
            flag: 0,
            options: Options::empty(),
            distance: None,
            token: None,
            destination: Operand::ABSENT,
            sources: [Operand::ABSENT; 5],
            upper_half: 0,
        }
    }

    /// Returns the number of bytes that it takes.
    pub const fn size(&self) -> usize {
        if self.options.contains(Options::Compacted) {
            COMPACT_BYTES
        } else {
            FULL_BYTES
        }
    }

    /// Returns the bits of a source, if it is an immediate.
    pub fn immediate(&self, source: usize) -> Option<u64> {
        let operand = self.sources.get(source)?;
        let Place::Immediate(lower_half) = operand.place else {
            return None;
        };
        // No instruction has a long immediate beside another one.
        Some(u64::from(self.upper_half) << 32 | u64::from(lower_half))
    }

    /// Tells whether its operands are extended by hidden accumulators.
    pub(crate) const fn is_macro(&self) -> bool {
        match self.function {
            Function::Math(function) => function.is_macro(),
            _ => matches!(self.opcode, Opcode::Madm),
        }
    }

    /// Tells whether its text states its lanes, as in `(16|M0)`.
    pub(crate) const fn states_lanes(&self) -> bool {
        let form = self.opcode.form();
        !matches!(form, Form::Nullary | Form::Sync | Form::Wait)
            && !matches!(self.opcode, Opcode::Jmpi)
    }
}
