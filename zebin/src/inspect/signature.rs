//! Argument types: of kernels from the zeinfo, of functions from the SPIR-V or the mangled name.

use super::demangle;
use crate::limits::{MAX_ARGUMENTS, MAX_TYPE_DEPTH};
use crate::{Instruction, Kernel, Module};
use hashbrown::HashMap;
use serde::Serialize;
use zeinfo_schema::{AddressSpace, ArgInfo, ArgType, PayloadArgument};

/// The arguments of a kernel or function.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Signature {
    /// Where the types come from: `zeinfo`, `payload`, `spirv` or `name`. `None` if nothing has them.
    pub source: Option<&'static str>,
    /// The arguments in order.
    pub arguments: Vec<ArgumentReport>,
    /// A kernel's payload layout.
    pub payload: Vec<FieldReport>,
}

/// One argument.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ArgumentReport {
    /// Its name, or nothing.
    pub name: String,
    /// Its type with any qualifiers, such as `const float*`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// What a pointer points to: `global`, `constant`, `local`, `private` or `generic`.
    pub address_space: Option<String>,
}

/// One field of the cross-thread payload.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the zeinfo keys of the same name")]
pub struct FieldReport {
    pub offset: i32,
    pub size: i32,
    pub arg_type: ArgType,
    pub arg_index: Option<i32>,
    pub addrmode: Option<zeinfo_schema::AddressMode>,
}

/// `global const float* in`
impl std::fmt::Display for ArgumentReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let words = [self.address_space.as_deref().unwrap_or_default(), &self.type_name, &self.name];
        f.write_str(&words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}

fn declared(info: &ArgInfo<'_>) -> ArgumentReport {
    let base = info.type_name.rsplit_once(';').map_or(info.type_name, |(name, _)| name);
    let qualifiers = info.type_qualifiers.split(' ').chain([info.access_qualifier.trim_start_matches('_')]);
    let (after, before): (Vec<_>, Vec<_>) =
        qualifiers.filter(|word| !matches!(*word, "" | "NONE")).partition(|word| *word == "restrict");
    let space = info.address_qualifier.trim_start_matches('_');
    ArgumentReport {
        name: info.name.into(),
        type_name: [before, vec![base], after].concat().join(" "),
        address_space: (base.ends_with('*') && !matches!(space, "" | "NONE")).then(|| space.into()),
    }
}

/// Without `kernels_misc_info`, the payload still tells pointers from values.
fn inferred(field: &PayloadArgument<'_>) -> Option<ArgumentReport> {
    let (type_name, space) = match (field.arg_type, field.addrspace) {
        (ArgType::ByValue, _) => (format!("byte[{}]", field.size.saturating_add(field.source_offset.max(0))), None),
        (ArgType::ByPointer, Some(space @ (AddressSpace::Image | AddressSpace::Sampler))) => {
            (space.name().into(), None)
        }
        (ArgType::ByPointer, space) => ("void*".into(), space),
        _ => return None,
    };
    Some(ArgumentReport { name: String::new(), type_name, address_space: space.map(|space| space.name().into()) })
}

pub(super) fn of_kernel(kernel: Kernel<'_>) -> Signature {
    let fields = &kernel.info().payload_arguments;
    let field = |it: &PayloadArgument<'_>| FieldReport {
        offset: it.offset,
        size: it.size,
        arg_type: it.arg_type,
        arg_index: Some(it.arg_index).filter(|&index| index >= 0),
        addrmode: it.addrmode,
    };
    let payload = fields.iter().map(field).collect();
    if let Some(arguments) = kernel.signature() {
        return Signature { source: Some("zeinfo"), arguments: arguments.iter().map(declared).collect(), payload };
    }
    let known: std::collections::BTreeMap<_, _> =
        fields.iter().filter_map(|field| Some((field.arg_index, inferred(field)?))).collect();
    let unused = ArgumentReport { type_name: "?".into(), ..Default::default() };
    // A wild index must not make a list of its length.
    let count = (kernel.requirements().argument_count as usize).min(MAX_ARGUMENTS).min(16 * fields.len());
    Signature {
        source: Some("payload"),
        arguments: (0..count as i32).map(|index| known.get(&index).unwrap_or(&unused).clone()).collect(),
        payload,
    }
}

/// The numbers of the SPIR-V specification.
mod op {
    pub const NAME: u16 = 5;
    pub const VOID: u16 = 19;
    pub const BOOL: u16 = 20;
    pub const INT: u16 = 21;
    pub const FLOAT: u16 = 22;
    pub const VECTOR: u16 = 23;
    pub const IMAGE: u16 = 25;
    pub const SAMPLER: u16 = 26;
    pub const ARRAY: u16 = 28;
    pub const STRUCT: u16 = 30;
    pub const POINTER: u16 = 32;
    pub const LAST_TYPE: u16 = 38;
    pub const FUNCTION: u16 = 54;
    pub const PARAMETER: u16 = 55;
    pub const DECORATE: u16 = 71;
    pub const LINKAGE: u32 = 41;
}

/// The most that the specification allows a function.
const SPIRV_PARAMETERS: usize = 255;

/// The functions of a module's SPIR-V.
#[derive(Default)]
pub(super) struct FunctionTypes<'m> {
    ids: HashMap<&'m str, u32>,
    names: HashMap<u32, &'m str>,
    types: HashMap<u32, Instruction<'m>>,
    /// The type and id of each parameter, by function id.
    parameters: HashMap<u32, Vec<(u32, u32)>>,
}

/// The storage classes of SPIR-V, and the address spaces of mangled names.
fn address_space(storage_class: Option<u32>, llvm_number: Option<&str>) -> Option<String> {
    let spaces =
        [(7, "0", "private"), (5, "1", "global"), (0, "2", "constant"), (4, "3", "local"), (8, "4", "generic")];
    spaces
        .iter()
        .find(|space| Some(space.0) == storage_class || Some(space.1) == llvm_number)
        .map(|space| space.2.into())
}

impl<'m> FunctionTypes<'m> {
    pub fn new(module: &'m Module<'_>) -> Self {
        let (mut found, mut function) = (Self::default(), 0);
        for instruction in module.spirv().into_iter().flatten().flat_map(|spirv| spirv.instructions()) {
            let text = |word: usize| {
                std::ffi::CStr::from_bytes_until_nul(instruction.operands.get(4 * word..)?).ok()?.to_str().ok()
            };
            let (first, second) = (instruction.word(0).unwrap_or(0), instruction.word(1).unwrap_or(0));
            match instruction.opcode {
                op::NAME => found.names.extend(text(1).map(|name| (first, name))),
                op::DECORATE if second == op::LINKAGE => found.ids.extend(text(2).map(|name| (name, first))),
                op::VOID..=op::LAST_TYPE => drop(found.types.insert(first, instruction)),
                op::FUNCTION => {
                    function = second;
                    found.parameters.insert(function, Vec::new());
                    if let Some(name) = found.names.get(&function) {
                        found.ids.entry(name).or_insert(function);
                    }
                }
                op::PARAMETER => found.parameters.entry(function).or_default().push((first, second)),
                _ => {}
            }
        }
        found
    }

    fn name(&self, id: u32) -> &'m str {
        self.names.get(&id).map_or("", |name| &name[..name.floor_char_boundary(1024)])
    }

    fn type_name(&self, id: u32, depth: u32) -> String {
        let Some(definition) = self.types.get(&id).filter(|_| depth < MAX_TYPE_DEPTH) else { return "?".into() };
        let operand = |index| definition.word(index).unwrap_or(0);
        let inner = |index| self.type_name(operand(index), depth + 1);
        match (definition.opcode, operand(1)) {
            (op::VOID, _) => "void".into(),
            (op::BOOL, _) => "bool".into(),
            // OpenCL's SPIR-V has no signedness.
            (op::INT, 8) => "char".into(),
            (op::INT, 16) => "short".into(),
            (op::INT, 32) => "int".into(),
            (op::INT, 64) => "long".into(),
            (op::FLOAT, 16) => "half".into(),
            (op::FLOAT, 32) => "float".into(),
            (op::FLOAT, 64) => "double".into(),
            (op::VECTOR, _) => format!("{}{}", inner(1), operand(2)),
            (op::ARRAY, _) => inner(1) + "[]",
            (op::POINTER, _) => inner(2) + "*",
            (op::IMAGE, _) => "image".into(),
            (op::SAMPLER, _) => "sampler".into(),
            (op::STRUCT, _) => {
                Some(self.name(id)).filter(|name| !name.is_empty()).unwrap_or("struct").replacen('.', " ", 1)
            }
            _ => "?".into(),
        }
    }

    pub fn signature(&self, name: &str) -> Signature {
        let argument = |&(type_id, id): &(u32, u32)| {
            let storage_class =
                self.types.get(&type_id).filter(|it| it.opcode == op::POINTER).and_then(|pointer| pointer.word(1));
            ArgumentReport {
                name: self.name(id).into(),
                type_name: self.type_name(type_id, 0),
                address_space: address_space(storage_class, None),
            }
        };
        let from_spirv = self
            .ids
            .get(name)
            .and_then(|id| self.parameters.get(id))
            .map(|it| it.iter().take(SPIRV_PARAMETERS).map(argument).collect());
        let found = from_spirv.map(|it| ("spirv", it)).or_else(|| Some(("name", from_mangled(name)?)));
        found.map_or_else(Signature::default, |(source, arguments)| Signature {
            source: Some(source),
            arguments,
            payload: Vec::new(),
        })
    }
}

/// Splits the last parameter list of a demangled name. Address spaces appear there as `AS1`.
fn from_mangled(name: &str) -> Option<Vec<ArgumentReport>> {
    let demangled = demangle(name);
    let close = demangled.rfind(')').filter(|_| demangled != name)?;
    let (mut depth, mut end, mut types) = (0, close, Vec::new());
    for (at, c) in demangled[..close].char_indices().rev() {
        match c {
            ')' | '>' | ']' => depth += 1,
            '(' | ',' if depth == 0 => {
                types.push(demangled[at + 1..end].trim());
                end = at;
                if c == '(' {
                    break;
                }
            }
            '(' | '<' | '[' => depth -= 1,
            _ => {}
        }
    }
    let argument = |text: &str| {
        let qualifier = text.rfind(" AS").and_then(|at| Some((at, address_space(None, text.get(at + 3..at + 4))?)));
        let type_name =
            qualifier.as_ref().map_or_else(|| text.into(), |(at, _)| [&text[..*at], &text[at + 4..]].concat());
        ArgumentReport { name: String::new(), type_name, address_space: qualifier.map(|(_, space)| space) }
    };
    Some(types.into_iter().rev().filter(|text| !text.is_empty()).map(argument).collect())
}
