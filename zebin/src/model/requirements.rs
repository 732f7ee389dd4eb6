//! What a runtime must provide to launch a kernel.

use super::needs::Needs;
use super::{Function, Kernel};
use zeinfo_schema::{ExecutionEnv, MemoryType, PerThreadArgType, PerThreadArgument, Version};

/// Before this version, spill and private sizes are those of scratch slots 0 and 1.
const SIZES_IN_EXECUTION_ENV: Version = Version::new(1, 39);

const LOCAL_ID_BYTES: u32 = 2;

/// What a runtime must provide to launch a kernel, after following its calls.
///
/// The sizes are those that Intel's driver reports. [`Kernel::requirements`] returns it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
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
    /// With stack calls, the driver's `spill_bytes` are a fixed reservation for the call stack,
    /// whether anything spills or not. Then this has the same value, and otherwise it is 0.
    pub stack_bytes: u32,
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

fn unsigned(value: i32) -> u32 {
    value.max(0) as u32
}

/// Returns how many of x, y and z a per-thread argument has room for.
pub(crate) fn local_id_channels(
    argument: &PerThreadArgument<'_>,
    simd: u32,
    grf_bytes: u32,
) -> u32 {
    let channel = match argument.arg_type {
        PerThreadArgType::PackedLocalIds => LOCAL_ID_BYTES,
        _ => grf_bytes.max(if simd == 32 { 64 } else { 32 }),
    };
    unsigned(argument.size) / channel
}

impl Requirements {
    /// Returns what an execution environment says by itself.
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
    /// Returns what its own body needs, without the needs of what it calls.
    pub fn requirements(&self) -> Requirements {
        let env = &self.info().execution_env;
        Requirements::stated(env, Needs::of(env))
    }
}

impl Kernel<'_> {
    pub(crate) fn grf_bytes(&self) -> u32 {
        self.decoded.family.map_or(32, |family| family.grf_bytes)
    }

    /// Returns the argument that holds the local ids. The driver drops those of size 0.
    pub(crate) fn local_ids_argument(&self) -> Option<&PerThreadArgument<'_>> {
        self.info()
            .per_thread_payload_arguments
            .iter()
            .rfind(|argument| argument.size != 0)
    }

    /// Returns what a runtime must provide to launch it.
    pub fn requirements(&self) -> Requirements {
        let mut requirements = Requirements::stated(&self.info().execution_env, self.parts().needs);
        self.add_local_ids(&mut requirements);
        self.add_payload(&mut requirements);
        self.add_memory(&mut requirements);
        if self.info().execution_env.has_stack_calls {
            requirements.stack_bytes = requirements.spill_bytes;
        }
        requirements
    }

    fn add_local_ids(&self, requirements: &mut Requirements) {
        let Some(argument) = self.local_ids_argument() else {
            return;
        };
        let channels = local_id_channels(argument, requirements.simd, self.grf_bytes()).min(3);
        if argument.arg_type == PerThreadArgType::PackedLocalIds {
            requirements.simd = 1;
            requirements.per_thread_bytes = LOCAL_ID_BYTES * channels;
        } else {
            let channel_bytes = LOCAL_ID_BYTES * requirements.simd.min(32);
            requirements.per_thread_bytes =
                channels * channel_bytes.next_multiple_of(self.grf_bytes());
        }
    }

    fn add_payload(&self, requirements: &mut Requirements) {
        let mut last_index = -1;
        let mut end = 0;
        for argument in &self.info().payload_arguments {
            last_index = last_index.max(argument.arg_index);
            if argument.offset != -1 {
                end = end.max(argument.offset.saturating_add(argument.size));
            }
        }
        requirements.argument_count = unsigned(last_index.saturating_add(1));
        requirements.payload_bytes = unsigned(end).next_multiple_of(32);
    }

    fn add_memory(&self, requirements: &mut Requirements) {
        let has_scratch_surfaces = self
            .decoded
            .family
            .is_none_or(|family| family.has_scratch_surfaces());
        let least_scratch = if has_scratch_surfaces { 64 } else { 1024 };
        let mut slot_sizes = [0; 2];
        for buffer in &self.info().per_thread_memory_buffers {
            let size = unsigned(buffer.size);
            if buffer.memory_type == MemoryType::Global {
                let copies = if buffer.is_simt_thread {
                    requirements.simd
                } else {
                    1
                };
                requirements.private_buffer_bytes = size.saturating_mul(copies);
            } else if buffer.memory_type == MemoryType::Scratch && matches!(buffer.slot, 0 | 1) {
                slot_sizes[buffer.slot as usize] = size;
                requirements.scratch_bytes[buffer.slot as usize] =
                    size.max(least_scratch).next_power_of_two();
            }
        }
        if self.decoded.version() < SIZES_IN_EXECUTION_ENV {
            requirements.spill_bytes = slot_sizes[0];
            requirements.private_bytes = slot_sizes[1];
        }
        if !has_scratch_surfaces || requirements.private_bytes == 0 {
            requirements.private_bytes = requirements.private_buffer_bytes;
        }
    }

    /// Returns where the per-thread data starts, which is after the part of the payload that is not
    /// sent inline.
    pub(crate) fn per_thread_offset(&self) -> u32 {
        self.requirements()
            .payload_bytes
            .saturating_sub(unsigned(self.info().execution_env.inline_data_payload_size))
    }
}
