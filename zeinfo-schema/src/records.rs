//! Every key of zeinfo 1.73, with the removed and driver-only ones. `record!` explains the
//! notation.

use crate::enums::*;
use crate::value::MapOrList;
use crate::version::Version;
use alloc::vec::Vec;

record! {
    /// A whole `.ze_info` section.
    ZeInfo => once {
        /// Without it the driver assumes its own version.
        version: Option<Version>,
        /// The kernels, and the holder entry if the module has one.
        kernels: Vec<Kernel<'a>>,
        /// Functions that are exported or have their address taken.
        functions: Vec<Function<'a>> => never_bare,
        /// The names by which the host knows global variables.
        global_host_access_table: Vec<HostAccess<'a>> => never_bare,
        /// Library modules that Level Zero links in.
        required_libs: Vec<&'a str>,
        /// Argument names and types. The driver reads the text from here on only on demand.
        kernels_misc_info: Vec<KernelMiscInfo<'a>>,
        /// The compiler's cost model.
        kernels_cost_info: Vec<KernelCostInfo<'a>> => unsupported,
        /// The cache policy that the code assumes.
        l1_cache_policy: Option<CachePolicy>,
    }
}

record! {
    /// One entry of `kernels`.
    Kernel => once {
        /// The code is in the section `.text.NAME`.
        name: &'a str => required,
        /// Attributes from the source.
        user_attributes: UserAttributes<'a>,
        /// What the code needs in order to run.
        execution_env: ExecutionEnv<'a> => required,
        /// The layout of the data that all threads share.
        payload_arguments: Vec<PayloadArgument<'a>> => never_bare,
        /// The layout of the data that each thread gets.
        per_thread_payload_arguments: Vec<PerThreadArgument<'a>> => never_bare,
        /// Which binding table entry serves which argument.
        binding_table_indices: Vec<BindingTableEntry<'a>> => never_bare,
        /// Scratch and private memory.
        per_thread_memory_buffers: Vec<MemoryBuffer<'a>> => never_bare,
        /// Samplers that the source defines.
        inline_samplers: Vec<InlineSampler<'a>>,
        /// Whether the code touches memory that is no argument.
        experimental_properties: MapOrList<ExperimentalProperties<'a>>,
        /// Only in older files: IGC leaves it empty, which means that the key is absent.
        debug_env: DebugEnv<'a>,
    }
}

record! {
    /// Attributes of a kernel in its source.
    UserAttributes {
        /// The required sub-group size.
        intel_reqd_sub_group_size: i32,
        /// The required order of work items.
        intel_reqd_workgroup_walk_order: Option<[i32; 3]>,
        /// Why the kernel cannot be used.
        invalid_kernel: &'a str,
        /// The required work-group size.
        reqd_work_group_size: Option<[i32; 3]>,
        /// The vector type that the kernel is tuned for.
        vec_type_hint: &'a str,
        /// The likely work-group size.
        work_group_size_hint: Option<[i32; 3]>,
        /// The required number of thread groups dispatched together.
        intel_reqd_thread_group_dispatch_size: i32,
    }
}

record! {
    /// What one kernel or function body needs. Flags are not inherited from callees.
    ExecutionEnv {
        /// Removed in 1.6; the driver ignores it.
        actual_kernel_start_offset: Option<i32>,
        /// The number of hardware barriers that it uses.
        barrier_count: i32,
        /// The code must not be preempted in mid-thread.
        disable_mid_thread_preemption: bool,
        /// The number of registers that each thread has.
        grf_count: i32 => required,
        /// Buffers may be larger than 4 GiB.
        has_4gb_buffers: bool,
        /// The code enqueues kernels.
        has_device_enqueue: Option<bool> => unsupported,
        /// The code uses the matrix engine.
        has_dpas: bool,
        /// The code fences image accesses.
        has_fence_for_image_access: bool,
        /// The code uses atomics on global memory.
        has_global_atomics: bool,
        /// The code uses both scratch slots.
        has_multi_scratch_spaces: bool,
        /// The code writes through no stateless pointer.
        has_no_stateless_write: bool,
        /// The code calls functions through a stack.
        has_stack_calls: bool,
        /// This body calls `printf`.
        has_printf_calls: bool,
        /// This body may assert.
        require_assert_buffer: bool,
        /// This body uses a global barrier.
        require_sync_buffer: bool,
        /// This body calls through a function pointer.
        has_indirect_calls: bool,
        /// Execution units must not be fused.
        require_disable_eufusion: bool,
        /// Accesses through pointers that were loaded from memory.
        indirect_stateless_count: i32,
        /// Removed before 1.0; the driver ignores it.
        hw_preemption_mode: Option<i32>,
        /// Bytes of the cross-thread data that travel in the dispatch command.
        inline_data_payload_size: i32,
        /// The entry point when the hardware generates local ids.
        offset_to_skip_per_thread_data_load: i32,
        /// The entry point past the setting of the fixed-function id.
        offset_to_skip_set_ffid_gp: i32,
        /// The required sub-group size.
        required_sub_group_size: i32,
        /// The required work-group size.
        required_work_group_size: Option<[i32; 3]>,
        /// Work items per thread: 1, 8, 16 or 32.
        simd_size: i32 => required,
        /// Bytes of shared local memory, without that of arguments.
        slm_size: i32,
        /// 0: the compiler fixed the offsets of SLM arguments; 1: the runtime adds `slm_size`.
        slm_alloc_mode: i32,
        /// Bytes of private memory per thread.
        private_size: i32,
        /// Bytes of spilled registers per thread.
        spill_size: i32,
        /// Sub-groups must make progress independently.
        subgroup_independent_forward_progress: bool,
        /// The preferred scheduling of threads.
        thread_scheduling_mode: Option<ThreadSchedulingMode>,
        /// The order of work items; absent means `[0, 1, 2]`.
        work_group_walk_order_dimensions: Option<[i32; 3]>,
        /// Threads per execution unit. Versions 1.24 to 1.34 write it even when it is 0.
        eu_thread_count: Option<i32>,
        /// The code samples images.
        has_sample: bool,
        /// This body traces rays.
        has_rtcalls: bool,
        /// The size of a dispatch quantum.
        quantum_size: Option<i32> => unsupported,
        /// The order within a dispatch quantum.
        quantum_walk_order: Option<i32> => unsupported,
        /// The dimension along which quanta are cut.
        quantum_partition_dimension: Option<i32> => unsupported,
        /// The hardware generates local ids.
        generate_local_id: Option<bool> => unsupported,
        /// Some stores override the L1 cache policy.
        has_lsc_stores_with_non_default_l1_cache_controls: bool,
        /// The name that `require_iab` first had.
        implicit_arg_buffer_used_by_code: Option<bool> => unsupported,
        /// The code reads the implicit arguments buffer.
        require_iab: bool,
        /// The code reads bindless images.
        has_bindless_image_read: bool,
    }
}

record! {
    /// One field of the cross-thread payload.
    PayloadArgument {
        /// What the field holds.
        arg_type: ArgType => required,
        /// Its byte offset, or -1 for no field.
        offset: i32 = -1 => required,
        /// Its size in bytes.
        size: i32 => required,
        /// The kernel argument that it belongs to, or -1.
        arg_index: i32 = -1,
        /// How a pointer is addressed.
        addrmode: Option<AddressMode>,
        /// What a pointer points to.
        addrspace: Option<AddressSpace>,
        /// Whether that is read or written.
        access_type: Option<AccessType>,
        /// The slot of a sampler, or -1.
        sampler_index: i32 = -1,
        /// Where this piece starts within an argument passed by value, or -1.
        source_offset: i32 = -1,
        /// The alignment of an SLM argument; absent means 16 to the driver.
        slm_alignment: Option<i32>,
        /// The shape of an image.
        image_type: Option<ImageType>,
        /// A 3D image may be treated as an array of 2D ones.
        image_transformable: bool,
        /// The kind of a sampler.
        sampler_type: Option<SamplerType>,
        /// The pointer is an OpenCL pipe.
        is_pipe: bool,
        /// The value is used as a pointer.
        is_ptr: bool,
        /// The binding table entry of `const_base` or `global_base`, or -1.
        bti_value: i32 = -1,
    }
}

record! {
    /// One field of the per-thread payload.
    PerThreadArgument {
        /// What the field holds.
        arg_type: PerThreadArgType => required,
        /// Its byte offset.
        offset: i32 = -1 => required,
        /// Its size in bytes.
        size: i32 = -1 => required,
    }
}

record! {
    /// One entry of the binding table.
    BindingTableEntry {
        /// The entry's index.
        bti_value: i32 => required,
        /// The pointer or image argument that it serves.
        arg_index: i32 => required,
    }
}

record! {
    /// Memory that the runtime allocates for each thread.
    MemoryBuffer {
        /// Where it lives.
        memory_type as "type": MemoryType => required,
        /// What it is for.
        usage: MemoryUsage => required,
        /// Its size in bytes.
        size: i32 => required,
        /// The scratch slot, 0 or 1.
        slot: i32,
        /// The size counts one work item, not one thread.
        is_simt_thread: bool,
    }
}

record! {
    /// A sampler that the source defines.
    InlineSampler {
        /// Its slot.
        sampler_index: i32 = -1 => required,
        /// How it treats coordinates outside the image.
        addrmode: SamplerAddressMode => required,
        /// How it interpolates.
        filtermode: SamplerFilterMode => required,
        /// Coordinates run from 0 to 1.
        normalized: bool,
    }
}

record! {
    /// Whether a kernel touches memory that is no argument: 0 no, 1 yes, -1 unknown.
    ExperimentalProperties {
        /// Whether it loads from such memory.
        has_non_kernel_arg_load: i32 = -1,
        /// Whether it stores to such memory.
        has_non_kernel_arg_store: i32 = -1,
        /// Whether it uses atomics on such memory.
        has_non_kernel_arg_atomic: i32 = -1,
    }
}

record! {
    /// The surface of the debugger's system routine.
    DebugEnv {
        /// Its binding table entry, or -1. The driver acts only on 0.
        sip_surface_bti: i32 = -1,
        /// Its offset, or -1.
        sip_surface_offset: i32 = -1,
    }
}

record! {
    /// One entry of `functions`.
    Function {
        /// The name of its symbol.
        name: &'a str => required,
        /// What the body needs.
        execution_env: ExecutionEnv<'a> => required,
    }
}

record! {
    /// The two names of a global variable.
    HostAccess {
        /// The name of its symbol.
        device_name: &'a str => required,
        /// The name that host code uses.
        host_name: &'a str => required,
    }
}

record! {
    /// The signature of one kernel.
    KernelMiscInfo {
        /// The kernel's name.
        name: &'a str => required,
        /// Its arguments.
        args_info: Vec<ArgInfo<'a>>,
    }
}

record! {
    /// One argument as the source declares it.
    ArgInfo {
        /// Its position.
        index: i32 => required,
        /// Its name.
        name: &'a str,
        /// Its address space, such as `__global`.
        address_qualifier: &'a str => required,
        /// Its access, such as `__read_only`, or `NONE`.
        access_qualifier: &'a str => required,
        /// Its type and size, such as `int*;8`.
        type_name: &'a str => required,
        /// Its qualifiers, such as `restrict const`, or `NONE`.
        type_qualifiers: &'a str => required,
    }
}

record! {
    /// The cost model of one kernel.
    KernelCostInfo {
        /// The kernel's name.
        name: &'a str => required,
        /// The argument values that loop counts depend on.
        kcm_args_sym: Vec<CostArgument<'a>>,
        /// The trip count of each loop.
        kcm_loop_count_exps: Vec<LoopCount<'a>> => required,
        /// The cost of the kernel, then of each loop.
        kcm_loop_costs as "Kcm_loop_costs": Vec<LoopCost<'a>> => required,
    }
}

record! {
    /// An argument value in the cost model.
    CostArgument {
        /// The argument's position.
        arg_no as "argNo": i32 => required,
        /// Where the value starts.
        byte_offset as "byteOffset": i32 => required,
        /// The value's size.
        size_in_bytes as "sizeInBytes": i32 => required,
        /// The value lies behind the argument, which is a pointer.
        is_indirect as "isInDirect": bool => required,
    }
}

record! {
    /// A trip count: `factor` times an argument value, plus `constant`.
    LoopCount {
        /// The multiplier.
        factor: f32 => required,
        /// The index into `kcm_args_sym`.
        argsym_index: i32 => required,
        /// The addend.
        constant as "C": f32 => required,
    }
}

record! {
    /// The cost of one pass through a loop.
    LoopCost {
        /// The estimated number of cycles.
        cycle: i32 => required,
        /// The number of bytes that it loads.
        bytes_loaded: i32 => required,
        /// The number of bytes that it stores.
        bytes_stored: i32 => required,
        /// The number of loops directly inside it.
        num_loops: i32 => required,
    }
}
