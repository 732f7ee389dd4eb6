use super::call_graph::Needs;
use super::{Function, Kernel};
use zeinfo_schema::{ExecutionEnv, MemoryType, PerThreadArgType, PerThreadArgument, Version};

/// Before this version, spill and private sizes are those of scratch slots 0 and 1.
const SIZES_IN_EXECUTION_ENV: Version = Version::new(1, 39);

/// What a runtime must provide to launch a kernel, after following its calls.
///
/// The sizes are those that Intel's driver reports. [`Kernel::requirements`] hands it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[repr(C)]
pub struct Requirements {
    /// Work items per thread.
    pub simd: u32,
    /// Registers per thread.
    pub grf: u32,
    /// Shared local memory per work group, without that of arguments.
    pub slm_bytes: u32,
    /// Private memory per thread.
    pub private_bytes: u32,
    /// Spilled registers per thread.
    pub spill_bytes: u32,
    /// Scratch space to allocate per thread, for slots 0 and 1.
    pub scratch_bytes: [u32; 2],
    /// Memory to allocate per thread behind the `private_base_stateless` argument.
    pub private_buffer_bytes: u32,
    /// Hardware barriers.
    pub barriers: u32,
    /// Explicit arguments.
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

fn unsigned(value: i32) -> u32 {
    value.max(0) as u32
}

/// How many of x, y and z a per-thread argument has room for.
pub(crate) fn local_id_channels(argument: &PerThreadArgument<'_>, simd: u32, grf_bytes: u32) -> u32 {
    let channel = match argument.arg_type {
        PerThreadArgType::PackedLocalIds => 2,
        _ => grf_bytes.max(if simd == 32 { 64 } else { 32 }),
    };
    unsigned(argument.size) / channel
}

impl Requirements {
    /// What an execution environment says by itself.
    fn stated(env: &ExecutionEnv<'_>, needs: Needs) -> Self {
        Self {
            simd: unsigned(env.simd_size),
            grf: unsigned(env.grf_count),
            slm_bytes: unsigned(env.slm_size),
            private_bytes: unsigned(env.private_size),
            spill_bytes: unsigned(env.spill_size),
            barriers: needs.barriers.into(),
            needs_printf_buffer: needs.printf,
            needs_assert_buffer: needs.assert,
            needs_sync_buffer: needs.sync,
            needs_ray_tracing: needs.ray_tracing,
            needs_implicit_args: needs.implicit_args,
            ..Self::default()
        }
    }
}

impl Function<'_> {
    /// What its own body needs, without that of its callees.
    pub fn requirements(&self) -> Requirements {
        let env = &self.info().execution_env;
        Requirements::stated(env, Needs::of(env))
    }
}

impl Kernel<'_> {
    pub(crate) fn grf_bytes(&self) -> u32 {
        self.decoded.family.map_or(32, |family| family.grf_bytes)
    }

    /// The argument that holds the local ids. The driver drops those of size 0.
    pub(crate) fn local_ids_argument(&self) -> Option<&PerThreadArgument<'_>> {
        self.info().per_thread_payload_arguments.iter().rfind(|argument| argument.size != 0)
    }

    /// What a runtime must provide to launch it.
    pub fn requirements(&self) -> Requirements {
        let (info, needs) = (self.info(), self.entry().needs);
        let env = &info.execution_env;
        let mut found = Requirements::stated(env, needs);

        if let Some(ids) = self.local_ids_argument() {
            let channels = local_id_channels(ids, found.simd, self.grf_bytes()).min(3);
            if ids.arg_type == PerThreadArgType::PackedLocalIds {
                (found.simd, found.per_thread_bytes) = (1, 2 * channels);
            } else {
                found.per_thread_bytes = channels * (2 * found.simd.min(32)).next_multiple_of(self.grf_bytes());
            }
        }

        let (mut last_index, mut end) = (-1, 0);
        for argument in &info.payload_arguments {
            last_index = last_index.max(argument.arg_index);
            end = end.max(if argument.offset == -1 { 0 } else { argument.offset.saturating_add(argument.size) });
        }
        found.argument_count = unsigned(last_index.saturating_add(1));
        found.payload_bytes = unsigned(end).next_multiple_of(32);

        let has_scratch_surfaces = self.decoded.family.is_none_or(|family| family.has_scratch_surfaces());
        let mut slots = [0; 2];
        for buffer in &info.per_thread_memory_buffers {
            let size = unsigned(buffer.size);
            match (buffer.memory_type, buffer.slot) {
                (MemoryType::Global, _) => {
                    found.private_buffer_bytes =
                        size.saturating_mul(if buffer.is_simt_thread { found.simd } else { 1 });
                }
                (MemoryType::Scratch, slot @ (0 | 1)) => {
                    slots[slot as usize] = size;
                    found.scratch_bytes[slot as usize] =
                        size.max(if has_scratch_surfaces { 64 } else { 1024 }).next_power_of_two();
                }
                _ => {}
            }
        }
        let [spill, private] = if self.decoded.version() < SIZES_IN_EXECUTION_ENV {
            slots
        } else {
            [found.spill_bytes, found.private_bytes]
        };
        found.spill_bytes = spill;
        found.private_bytes = if has_scratch_surfaces && private > 0 { private } else { found.private_buffer_bytes };
        found
    }

    /// Where the per-thread data starts: after the part of the payload that is not sent inline.
    pub(crate) fn per_thread_offset(&self) -> u32 {
        self.requirements().payload_bytes.saturating_sub(unsigned(self.info().execution_env.inline_data_payload_size))
    }
}
