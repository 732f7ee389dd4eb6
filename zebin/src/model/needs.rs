//! The buffers and barriers that a body needs, which callers inherit.

use zeinfo_schema::{self as zeinfo, ArgType, ExecutionEnv};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub printf: bool,
    pub assert: bool,
    pub sync: bool,
    pub ray_tracing: bool,
    pub indirect_calls: bool,
    pub barriers: u8,
    /// This one alone is not inherited.
    pub implicit_args: bool,
}

impl Needs {
    pub(super) fn of(environment: &ExecutionEnv<'_>) -> Self {
        Self {
            printf: environment.has_printf_calls,
            assert: environment.require_assert_buffer,
            sync: environment.require_sync_buffer,
            ray_tracing: environment.has_rtcalls,
            indirect_calls: environment.has_indirect_calls,
            barriers: environment.barrier_count.clamp(0, u8::MAX.into()) as u8,
            implicit_args: environment.require_iab,
        }
    }

    /// A kernel also needs each buffer that its payload has a field for.
    pub(super) fn of_kernel(kernel: &zeinfo::Kernel<'_>) -> Self {
        let mut needs = Self::of(&kernel.execution_env);
        for argument in &kernel.payload_arguments {
            match argument.arg_type {
                ArgType::PrintfBuffer => needs.printf = true,
                ArgType::AssertBuffer => needs.assert = true,
                ArgType::SyncBuffer => needs.sync = true,
                ArgType::RtGlobalBuffer => needs.ray_tracing = true,
                ArgType::ImplicitArgBuffer => needs.implicit_args = true,
                _ => {}
            }
        }
        needs
    }

    pub(super) fn with_callee(self, callee: Self) -> Self {
        Self {
            printf: self.printf || callee.printf,
            assert: self.assert || callee.assert,
            sync: self.sync || callee.sync,
            ray_tracing: self.ray_tracing || callee.ray_tracing,
            indirect_calls: self.indirect_calls || callee.indirect_calls,
            barriers: self.barriers.max(callee.barriers),
            implicit_args: self.implicit_args,
        }
    }
}
