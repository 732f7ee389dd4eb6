//! What the kernels of a SPIR-V module need from a device.

use super::{Operation, SpirV};
use ::spirv::{Capability, ExecutionMode, Op};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};

/// The features that are known to make a compile fail on some devices, and the capability that
/// declares each.
const RISKS: [Risk; 6] = [
    Risk {
        capability: Capability::AsmINTEL,
        feature: "inline assembly",
    },
    Risk {
        capability: Capability::VectorComputeINTEL,
        feature: "explicit SIMD code",
    },
    Risk {
        capability: Capability::CooperativeMatrixKHR,
        feature: "matrix operations",
    },
    Risk {
        capability: Capability::SubgroupMatrixMultiplyAccumulateINTEL,
        feature: "matrix operations",
    },
    Risk {
        capability: Capability::Subgroup2DBlockIOINTEL,
        feature: "2D block access",
    },
    Risk {
        capability: Capability::FunctionPointersINTEL,
        feature: "function pointers",
    },
];

struct Risk {
    capability: Capability,
    feature: &'static str,
}

/// A number that a kernel asks for.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub kernel: String,
    pub value: u32,
}

/// The needs of a module. Code that no kernel reaches does not count, since the compiler drops it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demands {
    /// A kernel that computes with doubles.
    pub doubles: Option<String>,
    /// A kernel that takes an image.
    pub images: Option<String>,
    /// The narrowest sub-group that a kernel requires, apart from explicit SIMD.
    pub sub_group_size: Option<Requirement>,
    /// The largest work group that a kernel requires.
    pub group_size: Option<Requirement>,
    /// Whether it breaks off within an instruction.
    pub is_truncated: bool,
    /// Whether it was compiled for 32-bit pointers.
    pub has_32_bit_pointers: bool,
    /// The features that some devices lack, and that only a compile can settle.
    pub risks: Vec<&'static str>,
}

/// What one function does by itself.
#[derive(Default)]
struct FunctionFacts {
    callees: Vec<u32>,
    uses_doubles: bool,
    takes_image: bool,
}

/// Follows the instructions in order. SPIR-V declares each type before its use.
#[derive(Default)]
struct DemandReader {
    double_types: HashSet<u32>,
    double_parameters: HashSet<u32>,
    image_types: HashSet<u32>,
    functions: HashMap<u32, FunctionFacts>,
    current: Option<u32>,
}

impl Demands {
    pub fn of(spirv: &SpirV<'_>) -> Self {
        let entry_points = spirv.entry_points();
        let names: HashMap<_, _> = entry_points
            .iter()
            .map(|entry| (entry.function, entry.name))
            .collect();
        let has_32_bit_pointers = spirv.triple().starts_with("spirv32");
        let mut demands = Self {
            has_32_bit_pointers,
            is_truncated: !spirv.is_whole(),
            ..Self::default()
        };
        let mut reader = DemandReader::default();
        for operation in spirv.operations() {
            if operation.op != Some(Op::ExecutionMode) {
                reader.read(operation);
            } else if let Some(kernel) = names.get(&operation.word(0)) {
                demands.read_execution_mode(kernel, operation);
            }
        }
        for entry in entry_points {
            let reached = reader.take_reached(entry.function);
            if demands.doubles.is_none() && reached.uses_doubles {
                demands.doubles = Some(entry.name.to_string());
            }
            if demands.images.is_none() && reached.takes_image {
                demands.images = Some(entry.name.to_string());
            }
        }
        demands.risks = RISKS
            .iter()
            .filter(|risk| spirv.has_capability(risk.capability))
            .map(|risk| risk.feature)
            .collect();
        demands.risks.dedup();
        demands
    }

    fn read_execution_mode(&mut self, kernel: &str, operation: Operation<'_>) {
        let requirement = |value| {
            Some(Requirement {
                kernel: kernel.to_string(),
                value,
            })
        };
        match ExecutionMode::from_u32(operation.word(1)) {
            Some(ExecutionMode::SubgroupSize) => {
                let size = operation.word(2);
                if size > 1
                    && self
                        .sub_group_size
                        .as_ref()
                        .is_none_or(|narrowest| size < narrowest.value)
                {
                    self.sub_group_size = requirement(size);
                }
            }
            Some(ExecutionMode::LocalSize) => {
                let size = operation
                    .word(2)
                    .saturating_mul(operation.word(3))
                    .saturating_mul(operation.word(4));
                if self
                    .group_size
                    .as_ref()
                    .is_none_or(|largest| size > largest.value)
                {
                    self.group_size = requirement(size);
                }
            }
            _ => {}
        }
    }
}

impl DemandReader {
    fn read(&mut self, operation: Operation<'_>) {
        let first = operation.word(0);
        match operation.op {
            Some(Op::TypeFloat) if operation.word(1) == 64 => {
                self.double_types.insert(first);
            }
            Some(Op::TypeVector) if self.double_types.contains(&operation.word(1)) => {
                self.double_types.insert(first);
            }
            Some(Op::TypeImage) => {
                self.image_types.insert(first);
            }
            Some(Op::Function) => self.current = Some(operation.word(1)),
            Some(op) => self.read_in_function(op, operation),
            None => {}
        }
    }

    fn read_in_function(&mut self, op: Op, operation: Operation<'_>) {
        let Some(current) = self.current else {
            return;
        };
        let result_type = operation.word(0);
        let gives_double = self.double_types.contains(&result_type);
        match op {
            Op::FunctionCall => self.function(current).callees.push(operation.word(2)),
            Op::FunctionParameter if gives_double => {
                self.double_parameters.insert(operation.word(1));
            }
            Op::FunctionParameter if self.image_types.contains(&result_type) => {
                self.function(current).takes_image = true
            }
            Op::FConvert | Op::ConvertFToS | Op::ConvertFToU
                if self.double_parameters.contains(&operation.word(2)) =>
            {
                self.function(current).uses_doubles = true;
            }
            _ if gives_double && computes(op) => self.function(current).uses_doubles = true,
            _ => {}
        }
    }

    fn function(&mut self, id: u32) -> &mut FunctionFacts {
        self.functions.entry(id).or_default()
    }

    /// Sums up the functions that a kernel reaches and no earlier kernel did, so each is visited
    /// once.
    fn take_reached(&mut self, kernel: u32) -> FunctionFacts {
        let mut reached = FunctionFacts::default();
        let mut pending = Vec::from([kernel]);
        while let Some(id) = pending.pop() {
            if let Some(function) = self.functions.remove(&id) {
                reached.uses_doubles |= function.uses_doubles;
                reached.takes_image |= function.takes_image;
                pending.extend(function.callees);
            }
        }
        reached
    }
}

/// Tells whether an instruction with a floating-point result needs hardware for it. Even a load
/// does.
fn computes(op: Op) -> bool {
    use Op::*;
    let is_arithmetic = matches!(
        op,
        FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate | Dot | ExtInst
    );
    is_arithmetic
        || matches!(
            op,
            Load | FConvert | ConvertSToF | ConvertUToF | AtomicFAddEXT
        )
}
