//! The values that calls return. They are C's own, so that the library's can grow without changing
//! the ABI.

use zebin::runtime;

/// What the driver does with a file. The better verdict sorts first.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Verdict {
    /// It loads the machine code as it is.
    Native,
    /// It compiles the embedded intermediate code again, silently and slowly.
    Recompiled,
    /// It refuses the module or one of its kernels, or aborts the process.
    Rejected,
}

impl From<zebin::Verdict> for Verdict {
    fn from(value: zebin::Verdict) -> Self {
        match value {
            zebin::Verdict::Native => Self::Native,
            zebin::Verdict::Recompiled => Self::Recompiled,
            zebin::Verdict::Rejected => Self::Rejected,
        }
    }
}

/// What a runtime must provide to launch a kernel, after following its calls.
///
/// The sizes are those that Intel's driver reports.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Requirements {
    /// The number of work items in a thread.
    pub simd: u32,
    /// The number of registers that each thread has.
    pub grf: u32,
    /// The shared local memory of a work group, without that of arguments.
    pub slm_bytes: u32,
    /// The private memory of a thread.
    pub private_bytes: u32,
    /// The memory in which a thread keeps what does not fit its registers.
    pub spill_bytes: u32,
    /// The scratch space to allocate for each thread, in slots 0 and 1.
    pub scratch_bytes: [u32; 2],
    /// The memory to allocate for each thread behind the `private_base_stateless` argument.
    pub private_buffer_bytes: u32,
    /// The number of hardware barriers.
    pub barriers: u32,
    /// The number of arguments that the source declares.
    pub argument_count: u32,
    /// The size of the cross-thread payload.
    pub payload_bytes: u32,
    /// The size of each thread's local ids.
    pub per_thread_bytes: u32,
    /// It can reach `printf`, even if only through a function pointer.
    pub needs_printf_buffer: bool,
    /// It can reach an assertion.
    pub needs_assert_buffer: bool,
    /// It can reach a global barrier.
    pub needs_sync_buffer: bool,
    /// It can reach ray tracing.
    pub needs_ray_tracing: bool,
    /// It reads the implicit arguments buffer.
    pub needs_implicit_args: bool,
}

impl From<zebin::Requirements> for Requirements {
    fn from(value: zebin::Requirements) -> Self {
        Self {
            simd: value.simd,
            grf: value.grf,
            slm_bytes: value.slm_bytes,
            private_bytes: value.private_bytes,
            spill_bytes: value.spill_bytes,
            scratch_bytes: value.scratch_bytes,
            private_buffer_bytes: value.private_buffer_bytes,
            barriers: value.barriers,
            argument_count: value.argument_count,
            payload_bytes: value.payload_bytes,
            per_thread_bytes: value.per_thread_bytes,
            needs_printf_buffer: value.needs_printf_buffer,
            needs_assert_buffer: value.needs_assert_buffer,
            needs_sync_buffer: value.needs_sync_buffer,
            needs_ray_tracing: value.needs_ray_tracing,
            needs_implicit_args: value.needs_implicit_args,
        }
    }
}

/// What a `ZebinSegment` holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum SegmentKind {
    /// One kernel, or the exported functions.
    Code,
    /// The constants.
    Constants,
    /// The variables.
    Variables,
    /// The printf strings. They stay on the host, so their address is a host pointer.
    Strings,
}

impl From<runtime::SegmentKind> for SegmentKind {
    fn from(value: runtime::SegmentKind) -> Self {
        match value {
            runtime::SegmentKind::Code => Self::Code,
            runtime::SegmentKind::Constants => Self::Constants,
            runtime::SegmentKind::Variables => Self::Variables,
            runtime::SegmentKind::Strings => Self::Strings,
        }
    }
}

/// Where a global variable or an exported function is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Global {
    /// The index of its segment.
    pub segment: usize,
    /// Its offset there.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
}

impl From<runtime::Global> for Global {
    fn from(value: runtime::Global) -> Self {
        Self {
            segment: value.segment,
            offset: value.offset,
            size: value.size,
        }
    }
}
