//! What a kernel inherits from the functions that it can reach.

use super::Decoded;
use super::resolve::IMPLICIT_ARGS_SYMBOL;
use crate::format::{Binding, HOLDER, SymbolType};
use crate::{Module, Symbol};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;
use zeinfo_schema::{ArgType, ExecutionEnv};

/// The needs of one body, and then of everything that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub printf: bool,
    pub assert: bool,
    pub sync: bool,
    pub ray_tracing: bool,
    pub indirect_calls: bool,
    pub barriers: u8,
    /// Not inherited.
    pub implicit_args: bool,
}

impl Needs {
    pub(super) fn of(env: &ExecutionEnv<'_>) -> Self {
        Self {
            printf: env.has_printf_calls,
            assert: env.require_assert_buffer,
            sync: env.require_sync_buffer,
            ray_tracing: env.has_rtcalls,
            indirect_calls: env.has_indirect_calls,
            barriers: env.barrier_count.clamp(0, u8::MAX.into()) as u8,
            implicit_args: env.require_iab,
        }
    }

    /// Returns whether anything changed.
    fn inherit(&mut self, callee: Self) -> bool {
        let before = *self;
        self.printf |= callee.printf;
        self.assert |= callee.assert;
        self.sync |= callee.sync;
        self.ray_tracing |= callee.ray_tracing;
        self.indirect_calls |= callee.indirect_calls;
        self.barriers = self.barriers.max(callee.barriers);
        *self != before
    }
}

/// The global functions of the holder's section, to tell which of them holds a relocation.
pub(super) struct Callers<'m>(Vec<(&'m Symbol<'m>, usize)>);

impl<'m> Callers<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let is_function = |symbol: &Symbol<'_>| symbol.kind == SymbolType::FUNC && symbol.binding == Binding::GLOBAL;
        let mut functions: Vec<_> = module
            .symbols()
            .iter()
            .zip(0..)
            .filter(|(it, _)| is_function(it) && it.section != 0 && it.size != 0)
            .collect();
        functions.sort_by_key(|(symbol, _)| symbol.value);
        Self(functions)
    }

    /// The index of the symbol whose range has this offset.
    pub fn at(&self, offset: u64) -> Option<usize> {
        let (symbol, index) = self.0[..self.0.partition_point(|(symbol, _)| symbol.value <= offset)].last()?;
        (offset - symbol.value < symbol.size).then_some(*index)
    }
}

/// Fills in each entry's needs, and finds each function's symbol.
pub(super) fn follow(decoded: &mut Decoded<'_>) {
    let Decoded { module, zeinfo, entries, entry_of_section, function_symbols, .. } = decoded;
    for (entry, kernel) in entries.iter_mut().zip(&zeinfo.kernels) {
        entry.needs = Needs::of(&kernel.execution_env);
        for argument in &kernel.payload_arguments {
            match argument.arg_type {
                ArgType::PrintfBuffer => entry.needs.printf = true,
                ArgType::AssertBuffer => entry.needs.assert = true,
                ArgType::SyncBuffer => entry.needs.sync = true,
                ArgType::RtGlobalBuffer => entry.needs.ray_tracing = true,
                ArgType::ImplicitArgBuffer => entry.needs.implicit_args = true,
                _ => {}
            }
        }
    }

    let by_name: HashMap<_, _> =
        zeinfo.functions.iter().zip(0usize..).map(|(function, index)| (function.name, index)).collect();
    let named_symbols = if by_name.is_empty() { &[] } else { module.symbols() };
    let function_of_symbol: Vec<_> = named_symbols.iter().map(|symbol| by_name.get(&*symbol.name).copied()).collect();
    *function_symbols = vec![None; zeinfo.functions.len()];
    for (index, (symbol, function)) in named_symbols.iter().zip(&function_of_symbol).enumerate().rev() {
        if let (Some(function), SymbolType::FUNC, 1..) = (function, symbol.kind, symbol.section) {
            function_symbols[*function] = Some(index);
        }
    }

    // Any relocation in code that names a function is an edge, even one that only takes its address.
    let holder_functions = Callers::new(module);
    let mut callers = vec![Vec::new(); zeinfo.functions.len()];
    let mut kernel_calls = Vec::new();
    for (section, relocation) in module.relocations() {
        let callee = function_of_symbol.get(relocation.symbol as usize).copied().flatten();
        let entry = entry_of_section.get(section).copied().flatten().map(|entry| entry as usize);
        if let Some(entry) = entry
            && zeinfo.kernels[entry].execution_env.has_stack_calls
            && module
                .symbols()
                .get(relocation.symbol as usize)
                .is_some_and(|symbol| symbol.name == IMPLICIT_ARGS_SYMBOL)
        {
            entries[entry].needs.implicit_args = true;
        }
        let Some(callee) = callee else { continue };
        if module.sections().get(section).and_then(|section| section.kernel()) == Some(HOLDER) {
            callers[callee]
                .extend(holder_functions.at(relocation.offset).and_then(|symbol| function_of_symbol[symbol]));
        } else {
            kernel_calls.extend(entry.map(|entry| (entry, callee)));
        }
    }

    // A function is visited again only when its needs grow, which they can do only so often.
    let mut needs: Vec<_> = zeinfo.functions.iter().map(|function| Needs::of(&function.execution_env)).collect();
    let mut pending: Vec<_> = (0..needs.len()).collect();
    while let Some(callee) = pending.pop() {
        let inherited = needs[callee];
        pending.extend(callers[callee].iter().filter(|&&caller| needs[caller].inherit(inherited)));
    }
    for (entry, callee) in kernel_calls {
        entries[entry].needs.inherit(needs[callee]);
    }
    if needs.iter().any(|function| function.printf) {
        entries.iter_mut().for_each(|entry| entry.needs.printf |= entry.needs.indirect_calls);
    }
}
