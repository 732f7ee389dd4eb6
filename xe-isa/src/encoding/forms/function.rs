//! The fields that narrow an operation down.

use crate::encoding::codec::{Choices, Codec, Pass, code_of};
use crate::encoding::layout::{XE_FUNCTIONS, choices};
use crate::{
    Conversion, Function, Instruction, LfsrWidth, MathFunction, Opcode, Platform, Rounding,
    SyncFunction, Unit,
};

const SHUFFLE_BY_INDEX: u32 = 6;

fn math_functions(platform: Platform) -> Choices<MathFunction> {
    use MathFunction::{
        Cosine as Cos, Exponential as Exp, Inverse as Inv, InverseMacro as Invm,
        InverseSquareRoot as Rsqt, InverseSquareRootMacro as Rsqtm, Logarithm as Log, Sine as Sin,
        SquareRoot as Sqt, *,
    };
    match platform {
        Platform::Gen8 | Platform::Gen9 | Platform::Gen11 => choices![
            _ Inv Log Exp Sqt Rsqt Sin Cos _ Divide Power
            IntegerDivide IntegerQuotient IntegerRemainder Invm Rsqtm
        ],
        Platform::XeLp | Platform::XeHp => choices![
            _ Inv Log Exp Sqt Rsqt Sin Cos _ _ _
            IntegerDivide IntegerQuotient IntegerRemainder Invm Rsqtm
        ],
        Platform::Xe3p => choices![_ Inv Log Exp Sqt Rsqt Sin Cos _ Tanh Sigmoid _ _ _ Invm Rsqtm],
        _ => choices![_ Inv Log Exp Sqt Rsqt Sin Cos _ _ _ _ _ _ Invm Rsqtm],
    }
}

fn sync_functions(platform: Platform) -> Choices<SyncFunction> {
    use SyncFunction::*;
    match platform {
        Platform::XeHpc => choices![Nop _ AllReads AllWrites _ _ _ _ _ _ _ _ _ Fence Barrier Host],
        _ if platform >= Platform::Xe2 => {
            choices![Nop _ AllReads AllWrites _ _ _ _ _ _ _ _ Flush Fence Barrier Host]
        }
        _ => choices![Nop _ AllReads AllWrites _ _ _ _ _ _ _ _ _ _ Barrier Host],
    }
}

/// Returns the unit that each number stands for.
pub(crate) fn units(platform: Platform) -> Choices<Unit> {
    use Unit::*;
    match platform {
        Platform::Xe3p => choices![
            Null _ Sampler Gateway _ RenderCache ReturnBuffer BindlessDispatch RayTracing _
            DataPort0 _ _ TypedMemory SharedLocalMemory GlobalMemory
        ],
        Platform::Xe2 | Platform::Xe3 => choices![
            Null LowBandwidthMemory Sampler Gateway DataPort2 RenderCache ReturnBuffer
            BindlessDispatch RayTracing _ DataPort0 PixelInterpolator DataPort1
            TypedMemory SharedLocalMemory GlobalMemory
        ],
        Platform::XeHpg | Platform::XeHpc => choices![
            Null LowBandwidthMemory Sampler Gateway DataPort2 RenderCache ReturnBuffer
            BindlessDispatch RayTracing ConstantCache DataPort0 PixelInterpolator DataPort1
            TypedMemory SharedLocalMemory GlobalMemory
        ],
        _ => choices![
            Null _ Sampler Gateway DataPort2 RenderCache ReturnBuffer ThreadSpawner
            MotionEstimation ConstantCache DataPort0 PixelInterpolator DataPort1 Refinement
        ],
    }
}

const LFSR_WIDTHS: Choices<LfsrWidth> = {
    use LfsrWidth::*;
    choices![One Two Four]
};

const ROUNDINGS: Choices<Rounding> = {
    use Rounding::*;
    choices![Stochastic NearestEven]
};

const CONVERSIONS: Choices<Conversion> = {
    use Conversion::*;
    choices![_ _ _ _ HalfToE2m1 BfloatToE2m1 FloatToE2m1 _ HalfToInt4 BfloatToInt4 FloatToInt4]
};

// A wanted function of another kind is replaced by a default here, and refused in the end.
impl<P: Pass> Codec<'_, P> {
    #[inline(always)]
    pub fn math_function(&mut self, wanted: &Instruction) -> MathFunction {
        let wanted = match wanted.function {
            Function::Math(function) => function,
            _ => MathFunction::Inverse,
        };
        let functions = math_functions(self.platform);
        self.choice("function", P::LAYOUT.header.condition, functions, wanted)
    }

    #[inline(always)]
    pub fn sync_function(&mut self, wanted: &Instruction) -> SyncFunction {
        let wanted = match wanted.function {
            Function::Sync(function) => function,
            _ => SyncFunction::Nop,
        };
        let functions = sync_functions(self.platform);
        self.choice("function", P::LAYOUT.header.condition, functions, wanted)
    }

    #[inline(always)]
    pub fn unit(&mut self, wanted: &Instruction) -> Unit {
        let wanted = match wanted.function {
            Function::Unit(unit) => unit,
            _ => Unit::Null,
        };
        let units = units(self.platform);
        self.choice("unit", P::LAYOUT.header.condition, units, wanted)
    }

    #[inline(always)]
    pub fn truth_table(&mut self, wanted: &Instruction) -> Function {
        let wanted = match wanted.function {
            Function::Boolean(table) => table.into(),
            _ => 0,
        };
        Function::Boolean(self.number("function", XE_FUNCTIONS.truth_table, wanted) as u8)
    }

    /// Transfers the function of `shfl` or `lfsr`.
    #[inline(always)]
    pub fn bit_function(&mut self, wanted: &Instruction, found: &mut Instruction) {
        if found.opcode == Opcode::Shfl {
            self.required("function", XE_FUNCTIONS.shuffle, SHUFFLE_BY_INDEX);
            found.function = Function::Shuffle;
            return;
        }
        let wanted = match wanted.function {
            Function::Lfsr(width) => width,
            _ => LfsrWidth::One,
        };
        let width = self.choice("function", XE_FUNCTIONS.lfsr_width, LFSR_WIDTHS, wanted);
        found.function = Function::Lfsr(width);
    }

    #[inline(always)]
    pub fn downscale(&mut self, wanted: &Instruction) -> Function {
        let mut code = 0;
        let mut wanted_mode = 0;
        let mut wanted_rounding = Rounding::Stochastic;
        if let Function::Downscale {
            conversion,
            mode,
            rounding,
        } = wanted.function
        {
            code = code_of(CONVERSIONS, conversion).unwrap_or(0);
            wanted_mode = mode.into();
            wanted_rounding = rounding;
        }
        let fields = &XE_FUNCTIONS;
        let code = self.scattered("function", &fields.downscale_conversion, code.into());
        let conversion = CONVERSIONS.get(code as usize).copied().flatten();
        if conversion.is_none() {
            self.fail("function", || "a conversion, such as hftoint4".into());
        }
        let field = fields.downscale_rounding;
        Function::Downscale {
            conversion: conversion.unwrap_or(Conversion::HalfToInt4),
            mode: self.number("mode", fields.downscale_mode, wanted_mode) as u8,
            rounding: self.choice("rounding", field, ROUNDINGS, wanted_rounding),
        }
    }
}
