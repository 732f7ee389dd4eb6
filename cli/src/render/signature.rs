//! The arguments of a kernel or function, and what a launch of a kernel needs.

use super::put;
use super::table::{Table, left, right};
use crate::terminal::{Look, Safe};
use zebin::Requirements;
use zebin::code::{Names, Signature};
use zebin::report::CodeReport;

pub(super) fn of_function(function: &CodeReport, names: &Names<'_>, look: Look, out: &mut String) {
    if let Some(signature) = &function.signature {
        declaration(
            "function",
            names.short(&function.name),
            signature,
            look,
            out,
        );
    }
}

pub(super) fn of_kernel(kernel: &CodeReport, names: &Names<'_>, look: Look, out: &mut String) {
    let Some(signature) = &kernel.signature else {
        return;
    };
    declaration("kernel", names.short(&kernel.name), signature, look, out);
    let needs = &kernel.requirements;
    put!(
        out,
        "    payload {} B, local ids {} B per thread, scratch {} + {} B per thread",
        needs.payload_bytes,
        needs.per_thread_bytes,
        needs.scratch_bytes[0],
        needs.scratch_bytes[1]
    );
    put!(
        out,
        "    barriers: {}; buffers: {}",
        needs.barriers,
        buffers(needs)
    );
    if !signature.payload.is_empty() {
        payload(signature).render(4, look, out);
    }
    put!(out);
}

fn declaration(kind: &str, name: &str, signature: &Signature, look: Look, out: &mut String) {
    let name = look.fit_name(without_parameters(name), "  function ( )".len());
    if signature.source.is_none() {
        return put!(
            out,
            "  {kind} {name}: argument types unknown; there is neither SPIR-V for it nor a \
             mangled name"
        );
    }
    let one_line = format!("  {kind} {name}({})", Safe(&signature.to_string()));
    if look
        .width
        .is_none_or(|width| one_line.chars().count() <= width)
    {
        return put!(out, "{one_line}");
    }
    let arguments: Vec<_> = signature
        .arguments
        .iter()
        .map(|argument| Safe(&argument.to_string()).to_string())
        .collect();
    put!(
        out,
        "  {kind} {name}(\n      {})",
        arguments.join(",\n      ")
    );
}

/// A demangled function already ends in its parameters.
fn without_parameters(name: &str) -> &str {
    match name.rsplit_once('(') {
        Some((before, _)) if name.ends_with(')') && !before.ends_with(' ') => before,
        _ => name,
    }
}

fn buffers(needs: &Requirements) -> String {
    let names = [
        needs.needs_printf_buffer.then_some("printf"),
        needs.needs_assert_buffer.then_some("assert"),
        needs.needs_sync_buffer.then_some("sync"),
        needs.needs_ray_tracing.then_some("ray tracing"),
        needs.needs_implicit_args.then_some("implicit arguments"),
    ];
    let needed: Vec<_> = names.into_iter().flatten().collect();
    if needed.is_empty() {
        "none".into()
    } else {
        needed.join(", ")
    }
}

fn payload(signature: &Signature) -> Table {
    let mut table = Table::new(&[
        right("OFFSET"),
        right("BYTES"),
        left("FIELD"),
        left("ADDRESSING"),
        left("ARGUMENT"),
    ]);
    for field in &signature.payload {
        table.number(field.offset);
        table.number(field.size);
        table.text(field.arg_type.name());
        table.text(field.addrmode.map_or("", |mode| mode.name()));
        let Some(index) = field.arg_index else {
            table.text("");
            continue;
        };
        let name = signature
            .arguments
            .get(index as usize)
            .map_or("", |argument| &argument.name);
        table.text(&format!("{index} {name}"));
    }
    table
}
