//! What follows the dot in a mnemonic.

/// Narrows down the operation of an [`Instruction`](crate::Instruction).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Function {
    /// The opcode says it all.
    None,
    /// The function of `math`.
    Math(MathFunction),
    /// What `sync` waits for.
    Sync(SyncFunction),
    /// The truth table of `bfn`. Source 0 is the lowest bit of its index.
    Boolean(u8),
    /// The shape of a `dpas`.
    Systolic {
        /// The stages of the array.
        depth: u8,
        /// The rows of the result.
        repeat: u8,
    },
    /// The unit that a message goes to.
    Unit(Unit),
    /// `.b`: the branch control bit, which a backward `goto` sets.
    Branch,
    /// `shfl.idx4`
    Shuffle,
    /// The width of the shift registers of `lfsr`.
    Lfsr(LfsrWidth),
    /// The conversion of `dnscl`.
    Downscale {
        /// The types that it converts between.
        conversion: Conversion,
        /// Where the results go in the destination, from 0 to 3.
        mode: u8,
        /// How it rounds.
        rounding: Rounding,
    },
}

named_enum! {
    /// The function of a `math` instruction.
    MathFunction {
        Inverse = "inv",
        Logarithm = "log",
        Exponential = "exp",
        SquareRoot = "sqt",
        InverseSquareRoot = "rsqt",
        Sine = "sin",
        Cosine = "cos",
        Tanh = "tanh",
        Sigmoid = "sigm",
        Divide = "fdiv",
        Power = "pow",
        IntegerDivide = "idiv",
        IntegerQuotient = "iqot",
        IntegerRemainder = "irem",
        InverseMacro = "invm",
        InverseSquareRootMacro = "rsqtm",
    }
}

impl MathFunction {
    /// Tells whether it takes two sources.
    pub const fn is_binary(self) -> bool {
        use MathFunction::*;
        matches!(
            self,
            Divide | Power | IntegerDivide | IntegerQuotient | IntegerRemainder | InverseMacro
        )
    }

    /// Tells whether it is a step of an exact division or root, which uses hidden accumulators.
    pub const fn is_macro(self) -> bool {
        matches!(self, Self::InverseMacro | Self::InverseSquareRootMacro)
    }
}

named_enum! {
    /// What a `sync` instruction waits for.
    SyncFunction {
        Nop = "nop",
        AllReads = "allrd",
        AllWrites = "allwr",
        Flush = "flush",
        Fence = "fence",
        Barrier = "bar",
        Host = "host",
    }
}

impl SyncFunction {
    /// Tells whether its operand is a set of tokens.
    pub const fn takes_tokens(self) -> bool {
        matches!(self, Self::AllReads | Self::AllWrites)
    }
}

named_enum! {
    /// A part of the GPU that takes messages. Intel calls it a shared function.
    Unit {
        Null = "null",
        LowBandwidthMemory = "ugml",
        Sampler = "smpl",
        Gateway = "gtwy",
        DataPort2 = "dc2",
        RenderCache = "rc",
        ReturnBuffer = "urb",
        ThreadSpawner = "ts",
        BindlessDispatch = "btd",
        MotionEstimation = "vme",
        RayTracing = "rta",
        ConstantCache = "dcro",
        DataPort0 = "dc0",
        PixelInterpolator = "pixi",
        DataPort1 = "dc1",
        Refinement = "cre",
        TypedMemory = "tgm",
        SharedLocalMemory = "slm",
        GlobalMemory = "ugm",
    }
}

named_enum! {
    /// How `lfsr` divides a double word into shift registers.
    LfsrWidth {
        One = "b32",
        Two = "b16v2",
        Four = "b8v4",
    }
}

named_enum! {
    /// The types that `dnscl` converts between.
    Conversion {
        HalfToE2m1 = "hftoe2m1",
        BfloatToE2m1 = "bftoe2m1",
        FloatToE2m1 = "ftoe2m1",
        HalfToInt4 = "hftoint4",
        BfloatToInt4 = "bftoint4",
        FloatToInt4 = "ftoint4",
    }
}

named_enum! {
    /// How `dnscl` rounds.
    Rounding {
        Stochastic = "srnd",
        NearestEven = "rne",
    }
}
