//! The rules for each kernel's code, execution environment and memory.

use super::Reporter;
use super::addressing::Addressing;
use super::arguments::{ArgumentChecker, Memory};
use crate::device::Core;
use crate::finding::{Code, Findings, Scope};
use crate::format::{HOLDER, Role};
use crate::model::local_id_channels;
use crate::release::history;
use crate::{Api, Decoded, Family, Kernel, Module};
use core::ops::RangeInclusive;
use zeinfo_schema::{ExecutionEnv, MemoryType, MemoryUsage, PerThreadArgType};

const SCRATCH_SLOTS: usize = 2;

pub(super) fn check_all(decoded: &Decoded<'_>, findings: &mut Findings) {
    let module = decoded.module();
    let has_constants = has_data(module, [Role::Constants, Role::ZeroConstants]);
    let has_variables = has_data(module, [Role::Variables, Role::ZeroVariables]);
    // The driver holds only IGC's code to stateless addressing.
    let must_be_stateless = decoded
        .family
        .is_some_and(|family| family.core == Core::Xe3p)
        && is_from_igc(module);
    let mut arguments = ArgumentChecker::default();
    let mut has_bindless = false;
    for kernel in decoded.entries() {
        let name = kernel.name();
        let reporter = &mut Reporter {
            place: format_args!("kernel {name}"),
            findings,
        };
        check_identity(kernel, reporter);
        check_environment(&kernel.info().execution_env, reporter);
        check_local_ids(kernel, reporter);
        check_buffers(kernel, reporter);
        if let Some(family) = decoded.family {
            check_hardware_limits(kernel, family, reporter);
        }
        let buffers = &kernel.info().per_thread_memory_buffers;
        let has_private = buffers
            .iter()
            .any(|buffer| buffer.memory_type == MemoryType::Global);
        let kinds = arguments.check(
            kernel.info(),
            Memory {
                has_constants,
                has_variables,
                has_private,
            },
            reporter,
        );
        let addressing = Addressing::of(kernel.info(), kinds);
        addressing.check(must_be_stateless, reporter);
        has_bindless |= addressing.is_bindless();
    }
    if has_bindless {
        let opencl = Scope::of(history::OPENCL_RECOMPILES_BINDLESS).through(Api::OpenCl);
        findings.add_in(
            opencl.with_ir(),
            Code::Recompiled,
            "kernels",
            "OpenCL compiles bindless kernels again",
        );
        findings.add_in(
            opencl.without_ir(),
            Code::Bindless,
            "kernels",
            "OpenCL refuses bindless kernels that have no SPIR-V",
        );
    }
    for function in decoded.functions() {
        let name = function.name();
        let reporter = &mut Reporter {
            place: format_args!("function {name}"),
            findings,
        };
        let environment = &function.info().execution_env;
        if *environment == ExecutionEnv::default() {
            reporter.add(Code::Implausible, "it has no execution_env");
        } else {
            check_simd(environment, reporter);
        }
    }
}

fn has_data(module: &Module<'_>, roles: [Role; 2]) -> bool {
    module
        .sections()
        .iter()
        .any(|section| roles.contains(&section.role) && section.size() > 0)
}

/// Without the metadata note, the driver assumes IGC.
fn is_from_igc(module: &Module<'_>) -> bool {
    let metadata = module.notes().ok().and_then(|notes| notes.target_metadata);
    metadata.is_none_or(|metadata| metadata.generator() == Some("IGC"))
}

fn check_identity(kernel: Kernel<'_>, reporter: &mut Reporter<'_>) {
    let name = kernel.name();
    if name.is_empty() {
        reporter.add(
            Code::KernelName,
            format_args!("kernels[{}] has no name", kernel.index),
        );
    } else if kernel.section().is_none_or(|section| section.size() == 0) {
        reporter.add(
            Code::MissingCode,
            format_args!("section .text.{name} is missing or empty"),
        );
    }
    if kernel.parts().first != kernel.index {
        reporter.add(Code::DuplicateKernel, "an earlier kernel has the same name");
    }
    if let Some(reason) = kernel.invalid_reason() {
        reporter.add(
            Code::InvalidKernel,
            format_args!("it is a stub that can never launch ({reason})"),
        );
    }
}

fn check_simd(environment: &ExecutionEnv<'_>, reporter: &mut Reporter<'_>) {
    if !matches!(environment.simd_size, 1 | 8 | 16 | 32) {
        reporter.add(
            Code::Simd,
            format_args!("simd_size is {}", environment.simd_size),
        );
    }
}

fn check_plausible(
    key: &str,
    value: i32,
    plausible: RangeInclusive<i32>,
    reporter: &mut Reporter<'_>,
) {
    if !plausible.contains(&value) {
        reporter.add(Code::Implausible, format_args!("{key} is {value}"));
    }
}

fn check_environment(environment: &ExecutionEnv<'_>, reporter: &mut Reporter<'_>) {
    check_simd(environment, reporter);
    let mode = environment.slm_alloc_mode;
    if !matches!(mode, 0 | 1) {
        let scope = Scope::of(history::READS_SLM_MODE);
        reporter.add_in(
            scope,
            Code::SlmMode,
            format_args!("the driver aborts on slm_alloc_mode {mode}"),
        );
    }
    check_plausible("grf_count", environment.grf_count, 1..=512, reporter);
    check_plausible("barrier_count", environment.barrier_count, 0..=32, reporter);
    check_plausible("spill_size", environment.spill_size, 0..=i32::MAX, reporter);
    check_plausible(
        "private_size",
        environment.private_size,
        0..=i32::MAX,
        reporter,
    );
    check_plausible(
        "inline_data_payload_size",
        environment.inline_data_payload_size,
        0..=256,
        reporter,
    );
    for items in environment.required_work_group_size.into_iter().flatten() {
        check_plausible(
            "a dimension of required_work_group_size",
            items,
            0..=2048,
            reporter,
        );
    }
}

fn check_local_ids(kernel: Kernel<'_>, reporter: &mut Reporter<'_>) {
    let info = kernel.info();
    let register_bytes = kernel.grf_bytes();
    for ids in &info.per_thread_payload_arguments {
        if ids.size == 0 || ids.arg_type == PerThreadArgType::Unknown {
            continue;
        }
        let name = ids.arg_type.name();
        let channels = local_id_channels(ids, info.execution_env.simd_size as u32, register_bytes);
        if ids.offset != 0 {
            reporter.add(
                Code::LocalIds,
                format_args!("{name} has offset {}", ids.offset),
            );
        } else if !(1..=3).contains(&channels) && kernel.decoded.family.is_some() {
            let size = ids.size;
            let message = format_args!(
                "{size} bytes of {name} make {channels} channels with {register_bytes}-byte \
                 registers"
            );
            reporter.add(Code::LocalIds, message);
        }
    }
}

fn check_buffers(kernel: Kernel<'_>, reporter: &mut Reporter<'_>) {
    let info = kernel.info();
    let mut is_taken = [false; SCRATCH_SLOTS];
    for buffer in &info.per_thread_memory_buffers {
        let copies = if buffer.is_simt_thread {
            info.execution_env.simd_size
        } else {
            1
        };
        let total = i64::from(buffer.size) * i64::from(copies);
        if !(1..i32::MAX).contains(&buffer.size) || total > u32::MAX.into() {
            reporter.add(
                Code::MemoryBuffer,
                format_args!("a per-thread buffer has size {}", buffer.size),
            );
        } else if buffer.memory_type == MemoryType::Global
            && buffer.usage != MemoryUsage::PrivateSpace
        {
            reporter.add(
                Code::MemoryBuffer,
                format_args!("a global buffer has usage {}", buffer.usage.name()),
            );
        } else if buffer.memory_type == MemoryType::Scratch {
            match is_taken.get_mut(buffer.slot as usize) {
                Some(slot_is_taken @ false) => *slot_is_taken = true,
                _ => reporter.add(
                    Code::MemoryBuffer,
                    format_args!("scratch slot {} is taken or does not exist", buffer.slot),
                ),
            }
        }
    }
}

/// But for the SLM, these faults let the module load, and show only when the kernel is created.
fn check_hardware_limits(kernel: Kernel<'_>, family: &Family, reporter: &mut Reporter<'_>) {
    let slm_size = kernel.info().execution_env.slm_size;
    if slm_size as u32 > family.slm_bytes {
        reporter.add(
            Code::SlmSize,
            format_args!(
                "slm_size is {slm_size}, but {} has {} bytes",
                family.name, family.slm_bytes
            ),
        );
    }
    if kernel.name() == HOLDER {
        return;
    }
    let needs = kernel.requirements();
    let scratch = needs.scratch_bytes[0].max(needs.scratch_bytes[1]);
    let limit = family.max_scratch_bytes();
    if scratch > limit {
        let message = format_args!(
            "it needs {scratch} bytes of scratch a thread, but {} has {limit}",
            family.name
        );
        reporter.add_in(
            Scope::of(history::CHECKS_SCRATCH_SIZE),
            Code::ScratchSize,
            message,
        );
    }
    if needs.simd != 1 && needs.simd < family.min_simd() {
        let message = format_args!(
            "OpenCL creates no kernel of SIMD{} on {}",
            needs.simd, family.name
        );
        reporter.add_in(Scope::ALWAYS.through(Api::OpenCl), Code::Simd, message);
    }
    if needs.needs_ray_tracing {
        let scope = Scope::of(history::CHECKS_RAY_TRACING)
            .through(Api::LevelZero)
            .without_ray_tracing();
        reporter.add_in(
            scope,
            Code::RayTracing,
            "it traces rays, which the device cannot do",
        );
    }
    if let Some(size) = kernel.info().execution_env.required_work_group_size {
        check_group_size(
            size,
            family.max_group_size_for(needs.simd, needs.grf),
            reporter,
        );
    }
}

/// Level Zero sets the required size when it creates the kernel. OpenCL waits for the launch.
fn check_group_size(size: [i32; 3], limit: u32, reporter: &mut Reporter<'_>) {
    // The driver keeps each dimension in 16 bits.
    let [x, y, z] = size.map(|items| u64::from(items as u16));
    let scope = Scope::ALWAYS.through(Api::LevelZero);
    if x > 0 && y * z == 0 {
        reporter.add_in(
            scope,
            Code::GroupSize,
            format_args!("the driver aborts on required_work_group_size {size:?}"),
        );
    } else if x * y * z > limit.into() {
        let message = format_args!(
            "it requires a work group of {} items, but can have only {limit}",
            x * y * z
        );
        reporter.add_in(scope, Code::GroupSize, message);
    }
}
