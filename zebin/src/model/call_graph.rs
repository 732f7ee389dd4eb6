//! Works out what a kernel inherits from the functions that it can reach.

use super::needs::Needs;
use super::parts::KernelIndex;
use crate::format::{Binding, HOLDER, SymbolType, special_symbols};
use crate::{Module, Symbol};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;
use zeinfo_schema::ZeInfo;

/// The global functions by offset, to tell which of them holds a relocation of the holder's
/// section.
pub(crate) struct HolderFunctions(Vec<FunctionExtent>);

struct FunctionExtent {
    start: u64,
    size: u64,
    symbol: usize,
}

impl HolderFunctions {
    pub fn new(module: &Module<'_>) -> Self {
        let mut functions = Vec::new();
        for (index, symbol) in module.symbols().iter().enumerate() {
            if is_defined_function(symbol) && symbol.binding == Binding::GLOBAL && symbol.size != 0
            {
                functions.push(FunctionExtent {
                    start: symbol.value,
                    size: symbol.size,
                    symbol: index,
                });
            }
        }
        functions.sort_by_key(|function| function.start);
        Self(functions)
    }

    /// Returns the index of the symbol whose range has this offset.
    pub fn at(&self, offset: u64) -> Option<usize> {
        let after = self.0.partition_point(|function| function.start <= offset);
        let function = self.0[..after].last()?;
        (offset - function.start < function.size).then_some(function.symbol)
    }
}

fn is_defined_function(symbol: &Symbol<'_>) -> bool {
    symbol.kind == SymbolType::FUNC && symbol.section != 0
}

/// Any relocation in code that names a function is a call, even one that only takes its address.
struct Calls {
    /// For each function, the functions that call it.
    callers: Vec<Vec<usize>>,
    from_kernels: Vec<KernelCall>,
}

struct KernelCall {
    kernel: usize,
    function: usize,
}

/// Fills in the needs of each kernel, and returns the index of each function's symbol.
pub(super) fn follow(
    module: &Module<'_>,
    zeinfo: &ZeInfo<'_>,
    index: &mut KernelIndex<'_>,
) -> Vec<Option<usize>> {
    for (parts, kernel) in index.parts.iter_mut().zip(&zeinfo.kernels) {
        parts.needs = Needs::of_kernel(kernel);
    }
    mark_implicit_arguments(module, zeinfo, index);
    if zeinfo.functions.is_empty() {
        return Vec::new();
    }

    let by_name: HashMap<_, _> = zeinfo
        .functions
        .iter()
        .map(|function| function.name)
        .zip(0usize..)
        .collect();
    let function_of_symbol: Vec<_> = module
        .symbols()
        .iter()
        .map(|symbol| by_name.get(&*symbol.name).copied())
        .collect();
    let calls = find_calls(module, zeinfo, index, &function_of_symbol);
    let function_needs = spread_to_callers(zeinfo, &calls.callers);
    for KernelCall { kernel, function } in calls.from_kernels {
        let needs = &mut index.parts[kernel].needs;
        *needs = needs.with_callee(function_needs[function]);
    }
    // A call through a pointer can reach any function.
    if function_needs.iter().any(|needs| needs.printf) {
        for parts in &mut index.parts {
            parts.needs.printf |= parts.needs.indirect_calls;
        }
    }

    let mut symbols = vec![None; zeinfo.functions.len()];
    for (position, symbol) in module.symbols().iter().enumerate() {
        if let Some(function) = function_of_symbol[position].filter(|_| is_defined_function(symbol))
        {
            symbols[function].get_or_insert(position);
        }
    }
    symbols
}

/// A kernel with stack calls needs the implicit arguments if its code asks for their size.
fn mark_implicit_arguments(module: &Module<'_>, zeinfo: &ZeInfo<'_>, index: &mut KernelIndex<'_>) {
    if !zeinfo
        .kernels
        .iter()
        .any(|kernel| kernel.execution_env.has_stack_calls)
    {
        return;
    }
    for relocation in module.relocations() {
        if let Some(kernel) = index.of_section(relocation.section)
            && zeinfo.kernels[kernel].execution_env.has_stack_calls
            && module.symbol_name(relocation.symbol) == special_symbols::IMPLICIT_ARGS_SIZE
        {
            index.parts[kernel].needs.implicit_args = true;
        }
    }
}

fn find_calls(
    module: &Module<'_>,
    zeinfo: &ZeInfo<'_>,
    index: &KernelIndex<'_>,
    function_of_symbol: &[Option<usize>],
) -> Calls {
    let holder_functions = HolderFunctions::new(module);
    let mut calls = Calls {
        callers: vec![Vec::new(); zeinfo.functions.len()],
        from_kernels: Vec::new(),
    };
    for relocation in module.relocations() {
        let Some(&Some(function)) = function_of_symbol.get(relocation.symbol as usize) else {
            continue;
        };
        let section = module.sections().get(relocation.section);
        if section.and_then(|section| section.kernel()) == Some(HOLDER) {
            let caller = holder_functions
                .at(relocation.offset)
                .and_then(|symbol| function_of_symbol[symbol]);
            calls.callers[function].extend(caller);
        } else if let Some(kernel) = index.of_section(relocation.section) {
            calls.from_kernels.push(KernelCall { kernel, function });
        }
    }
    calls
}

/// A function is visited again only when its needs grow, which they can do only so often.
fn spread_to_callers(zeinfo: &ZeInfo<'_>, callers: &[Vec<usize>]) -> Vec<Needs> {
    let mut needs: Vec<_> = zeinfo
        .functions
        .iter()
        .map(|function| Needs::of(&function.execution_env))
        .collect();
    let mut pending: Vec<_> = (0..needs.len()).collect();
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            let grown = needs[caller].with_callee(needs[callee]);
            if grown != needs[caller] {
                needs[caller] = grown;
                pending.push(caller);
            }
        }
    }
    needs
}
