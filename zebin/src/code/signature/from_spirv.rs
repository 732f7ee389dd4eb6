//! Reads the parameters of functions from a module's SPIR-V.

use super::ArgumentReport;
use crate::Module;
use crate::limits::MAX_TYPE_DEPTH;
use crate::spirv::Operation;
use ::spirv::{Decoration, FPEncoding, Op, StorageClass};
use hashbrown::HashMap;

/// The specification allows a function no more.
const MAX_PARAMETERS: usize = 255;
const MAX_NAME_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct FunctionTypes<'m> {
    function_ids: HashMap<&'m str, u32>,
    names: HashMap<u32, &'m str>,
    types: HashMap<u32, Operation<'m>>,
    /// The parameters of each function, by its id.
    parameters: HashMap<u32, Vec<Parameter>>,
    current_function: u32,
}

struct Parameter {
    type_id: u32,
    id: u32,
}

impl<'m> FunctionTypes<'m> {
    pub fn new(module: &'m Module<'_>) -> Self {
        let mut types = Self::default();
        if let Some(Ok(spirv)) = module.spirv() {
            for operation in spirv.operations() {
                types.read(operation);
            }
        }
        types
    }

    fn read(&mut self, operation: Operation<'m>) {
        let first = operation.word(0);
        let second = operation.word(1);
        match operation.op {
            Some(Op::Name) => {
                if let Some(name) = operation.text(1) {
                    self.names.insert(first, name);
                }
            }
            Some(Op::Decorate) if second == Decoration::LinkageAttributes as u32 => {
                if let Some(name) = operation.text(2) {
                    self.function_ids.insert(name, first);
                }
            }
            Some(Op::Function) => {
                self.current_function = second;
                self.parameters.insert(second, Vec::new());
                if let Some(name) = self.names.get(&second) {
                    self.function_ids.entry(name).or_insert(second);
                }
            }
            Some(Op::FunctionParameter) => {
                self.parameters
                    .entry(self.current_function)
                    .or_default()
                    .push(Parameter {
                        type_id: first,
                        id: second,
                    });
            }
            Some(op) if (Op::TypeVoid..=Op::TypePipe).contains(&op) => {
                self.types.insert(first, operation);
            }
            _ => {}
        }
    }

    pub fn arguments(&self, function: &str) -> Option<Vec<ArgumentReport>> {
        let parameters = self.parameters.get(self.function_ids.get(function)?)?;
        Some(
            parameters
                .iter()
                .take(MAX_PARAMETERS)
                .map(|parameter| self.argument(parameter))
                .collect(),
        )
    }

    fn argument(&self, parameter: &Parameter) -> ArgumentReport {
        let pointer = self
            .types
            .get(&parameter.type_id)
            .filter(|definition| definition.op == Some(Op::TypePointer));
        ArgumentReport {
            name: self.name(parameter.id).into(),
            type_name: self.type_name(parameter.type_id, 0),
            address_space: pointer
                .and_then(|pointer| address_space(pointer.word(1)))
                .map(String::from),
        }
    }

    fn name(&self, id: u32) -> &'m str {
        self.names
            .get(&id)
            .map_or("", |name| &name[..name.floor_char_boundary(MAX_NAME_BYTES)])
    }

    fn type_name(&self, id: u32, depth: u32) -> String {
        let Some(definition) = self.types.get(&id).filter(|_| depth < MAX_TYPE_DEPTH) else {
            return "?".into();
        };
        let inner = |operand| self.type_name(definition.word(operand), depth + 1);
        match definition.op {
            Some(Op::TypeVector) => format!("{}{}", inner(1), definition.word(2)),
            Some(Op::TypeArray) => inner(1) + "[]",
            Some(Op::TypePointer) => inner(2) + "*",
            Some(Op::TypeStruct) if self.name(id).is_empty() => "struct".into(),
            // The compiler names a struct as in `struct.Point`.
            Some(Op::TypeStruct) => self.name(id).replacen('.', " ", 1),
            // A third operand names an encoding other than that of IEEE 754.
            Some(Op::TypeFloat) if definition.words() > 2 => {
                encoding_name(definition.word(2)).into()
            }
            op => op
                .and_then(|op| plain_type_name(op, definition.word(1)))
                .unwrap_or("?")
                .into(),
        }
    }
}

fn encoding_name(encoding: u32) -> &'static str {
    match FPEncoding::from_u32(encoding) {
        Some(FPEncoding::BFloat16KHR) => "bfloat16",
        Some(FPEncoding::Float8E4M3EXT) => "float8_e4m3",
        Some(FPEncoding::Float8E5M2EXT) => "float8_e5m2",
        _ => "?",
    }
}

/// OpenCL's SPIR-V has no signedness.
fn plain_type_name(op: Op, bits: u32) -> Option<&'static str> {
    match (op, bits) {
        (Op::TypeVoid, _) => Some("void"),
        (Op::TypeBool, _) => Some("bool"),
        (Op::TypeInt, 8) => Some("char"),
        (Op::TypeInt, 16) => Some("short"),
        (Op::TypeInt, 32) => Some("int"),
        (Op::TypeInt, 64) => Some("long"),
        (Op::TypeFloat, 16) => Some("half"),
        (Op::TypeFloat, 32) => Some("float"),
        (Op::TypeFloat, 64) => Some("double"),
        (Op::TypeImage, _) => Some("image"),
        (Op::TypeSampler, _) => Some("sampler"),
        _ => None,
    }
}

fn address_space(storage_class: u32) -> Option<&'static str> {
    match StorageClass::from_u32(storage_class)? {
        StorageClass::Function => Some("private"),
        StorageClass::CrossWorkgroup => Some("global"),
        StorageClass::UniformConstant => Some("constant"),
        StorageClass::Workgroup => Some("local"),
        StorageClass::Generic => Some("generic"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::SpirV;

    #[test]
    fn a_float_of_16_bits_goes_by_its_encoding() {
        let float = Op::TypeFloat as u32;
        let header = [::spirv::MAGIC_NUMBER, 0x10000, 0, 3, 0];
        let capability = [2 << 16 | Op::Capability as u32, 0];
        let half = [3 << 16 | float, 1, 16];
        let bfloat = [4 << 16 | float, 2, 16, FPEncoding::BFloat16KHR as u32];
        let words = [&header[..], &capability, &half, &bfloat].concat();
        let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        let mut types = FunctionTypes::default();
        for operation in SpirV::parse(&bytes).unwrap().operations() {
            types.read(operation);
        }
        assert_eq!(types.type_name(1, 0), "half");
        assert_eq!(types.type_name(2, 0), "bfloat16");
    }
}
