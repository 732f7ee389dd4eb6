//! Reads a kernel's signature from the zeinfo.

use super::{ArgumentReport, FieldReport, Signature, SignatureSource};
use crate::Kernel;
use crate::limits::MAX_ARGUMENTS;
use std::collections::BTreeMap;
use zeinfo_schema::{AddressSpace, ArgInfo, ArgType, PayloadArgument};

/// A wild index must not make a list of its length, so there are at most this many arguments for
/// each field.
const ARGUMENTS_PER_FIELD: usize = 16;

pub(super) fn signature(kernel: Kernel<'_>) -> Signature {
    let mut signature = match kernel.signature() {
        Some(declarations) => Signature::new(
            SignatureSource::ZeInfo,
            declarations.iter().map(declared).collect(),
        ),
        None => Signature::new(SignatureSource::Payload, inferred_arguments(kernel)),
    };
    for field in &kernel.info().payload_arguments {
        signature.payload.push(FieldReport {
            offset: field.offset,
            size: field.size,
            arg_type: field.arg_type,
            arg_index: (field.arg_index >= 0).then_some(field.arg_index),
            addrmode: field.addrmode,
        });
    }
    signature
}

fn is_given(word: &&str) -> bool {
    !matches!(*word, "" | "NONE")
}

fn declared(info: &ArgInfo<'_>) -> ArgumentReport {
    // The type's size follows a semicolon.
    let base = info
        .type_name
        .rsplit_once(';')
        .map_or(info.type_name, |(name, _)| name);
    let access = info.access_qualifier.trim_start_matches('_');
    let qualifiers = info
        .type_qualifiers
        .split(' ')
        .chain([access])
        .filter(is_given);
    let mut words: Vec<_> = qualifiers
        .clone()
        .filter(|&word| word != "restrict")
        .collect();
    words.push(base);
    words.extend(qualifiers.filter(|&word| word == "restrict"));
    let space = Some(info.address_qualifier.trim_start_matches('_'))
        .filter(|space| is_given(space) && base.ends_with('*'));
    ArgumentReport {
        name: info.name.into(),
        type_name: words.join(" "),
        address_space: space.map(String::from),
    }
}

/// Without `kernels_misc_info`, the payload still tells pointers from values.
fn inferred_arguments(kernel: Kernel<'_>) -> Vec<ArgumentReport> {
    let fields = &kernel.info().payload_arguments;
    let mut known = BTreeMap::new();
    for field in fields {
        if let Some(argument) = inferred(field) {
            known.insert(field.arg_index, argument);
        }
    }
    let stated = kernel.requirements().argument_count as usize;
    let count = stated
        .min(MAX_ARGUMENTS)
        .min(ARGUMENTS_PER_FIELD * fields.len());
    let unused = of_type("?".into());
    (0..count as i32)
        .map(|index| known.get(&index).unwrap_or(&unused).clone())
        .collect()
}

fn inferred(field: &PayloadArgument<'_>) -> Option<ArgumentReport> {
    match (field.arg_type, field.addrspace) {
        (ArgType::ByValue, _) => Some(of_type(format!(
            "byte[{}]",
            field.size.saturating_add(field.source_offset.max(0))
        ))),
        (ArgType::ByPointer, Some(space @ (AddressSpace::Image | AddressSpace::Sampler))) => {
            Some(of_type(space.name().into()))
        }
        (ArgType::ByPointer, space) => Some(ArgumentReport {
            address_space: space.map(|space| space.name().into()),
            ..of_type("void*".into())
        }),
        _ => None,
    }
}

fn of_type(type_name: String) -> ArgumentReport {
    ArgumentReport {
        type_name,
        ..ArgumentReport::default()
    }
}
