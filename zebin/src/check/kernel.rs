//! Each kernel's code, execution environment and memory.

use super::arguments::{Arguments, Memory};
use crate::finding::{Code, Findings};
use crate::format::Role;
use crate::runtime::local_id_channels;
use crate::{Decoded, Kernel};
use core::fmt;
use zeinfo_schema::{ExecutionEnv, MemoryType, MemoryUsage, PerThreadArgType};

/// Where one kernel's findings go.
pub(super) struct Report<'r> {
    place: fmt::Arguments<'r>,
    findings: &'r mut Findings,
}

impl Report<'_> {
    pub fn add(&mut self, code: Code, message: impl fmt::Display) {
        self.findings.add(code, self.place, message);
    }
}

pub(super) fn check_all(decoded: &Decoded<'_>, findings: &mut Findings) {
    let mut arguments = Arguments::default();
    let has_any =
        |roles: [Role; 2]| decoded.module.sections().iter().any(|it| roles.contains(&it.role) && it.size() > 0);
    let [constants, variables] =
        [[Role::Constants, Role::ZeroConstants], [Role::Variables, Role::ZeroVariables]].map(has_any);
    for kernel in decoded.entries() {
        let name = kernel.name();
        let report = &mut Report { place: format_args!("kernel {name}"), findings };
        if name.is_empty() {
            report.add(Code::KernelName, format_args!("kernels[{}] has no name", kernel.index));
        } else if kernel.section().is_none_or(|section| section.size() == 0) {
            report.add(Code::MissingCode, format_args!("section .text.{name} is missing or empty"));
        }
        if kernel.entry().first != kernel.index {
            report.add(Code::DuplicateKernel, "an earlier kernel has the same name");
        }
        check_environment(&kernel.info().execution_env, report);
        check_local_ids(kernel, report);
        check_memory(kernel, report);
        let private = kernel.info().per_thread_memory_buffers.iter().any(|it| it.memory_type == MemoryType::Global);
        arguments.check(kernel.info(), Memory { constants, variables, private }, report);
    }
    for function in decoded.functions() {
        let name = function.name();
        let (env, report) =
            (&function.info().execution_env, &mut Report { place: format_args!("function {name}"), findings });
        if *env == ExecutionEnv::default() {
            report.add(Code::Implausible, "it has no execution_env");
        } else {
            check_simd(env, report);
        }
    }
}

fn check_simd(env: &ExecutionEnv<'_>, report: &mut Report<'_>) {
    if !matches!(env.simd_size, 1 | 8 | 16 | 32) {
        report.add(Code::Simd, format_args!("simd_size is {}", env.simd_size));
    }
}

fn check_environment(env: &ExecutionEnv<'_>, report: &mut Report<'_>) {
    check_simd(env, report);
    if !matches!(env.slm_alloc_mode, 0 | 1) {
        report.add(Code::SlmMode, format_args!("the driver aborts on slm_alloc_mode {}", env.slm_alloc_mode));
    }
    for (key, value, plausible) in [
        ("grf_count", env.grf_count, 1..=512),
        ("barrier_count", env.barrier_count, 0..=32),
        ("spill_size", env.spill_size, 0..=i32::MAX),
        ("private_size", env.private_size, 0..=i32::MAX),
        ("inline_data_payload_size", env.inline_data_payload_size, 0..=256),
    ] {
        if !plausible.contains(&value) {
            report.add(Code::Implausible, format_args!("{key} is {value}"));
        }
    }
    if let Some(size) = env.required_work_group_size.filter(|size| size.iter().any(|items| !(0..=2048).contains(items)))
    {
        report.add(Code::Implausible, format_args!("required_work_group_size is {size:?}"));
    }
}

fn check_local_ids(kernel: Kernel<'_>, report: &mut Report<'_>) {
    let info = kernel.info();
    for ids in info
        .per_thread_payload_arguments
        .iter()
        .filter(|ids| ids.size != 0 && ids.arg_type != PerThreadArgType::Unknown)
    {
        let (name, grf_bytes) = (ids.arg_type.name(), kernel.grf_bytes());
        let channels = local_id_channels(ids, info.execution_env.simd_size as u32, grf_bytes);
        if ids.offset != 0 {
            report.add(Code::LocalIds, format_args!("{name} has offset {}", ids.offset));
        } else if !(1..=3).contains(&channels) && kernel.decoded.family.is_some() {
            report.add(
                Code::LocalIds,
                format_args!("{} bytes of {name} make {channels} channels with {grf_bytes}-byte registers", ids.size),
            );
        }
    }
}

fn check_memory(kernel: Kernel<'_>, report: &mut Report<'_>) {
    let (info, env) = (kernel.info(), &kernel.info().execution_env);
    if let Some(family) = kernel.decoded.family.filter(|family| env.slm_size as u32 > family.slm_bytes) {
        report.add(
            Code::SlmSize,
            format_args!("slm_size is {}, but {} has {} bytes", env.slm_size, family.name, family.slm_bytes),
        );
    }
    let mut taken = [false; 2];
    for buffer in &info.per_thread_memory_buffers {
        let total = i64::from(buffer.size) * i64::from(if buffer.is_simt_thread { env.simd_size } else { 1 });
        if !(1..i32::MAX).contains(&buffer.size) || total > u32::MAX.into() {
            report.add(Code::MemoryBuffer, format_args!("a per-thread buffer has size {}", buffer.size));
        } else if buffer.memory_type == MemoryType::Global && buffer.usage != MemoryUsage::PrivateSpace {
            report.add(Code::MemoryBuffer, format_args!("a global buffer has usage {}", buffer.usage.name()));
        } else if buffer.memory_type == MemoryType::Scratch
            && taken.get_mut(buffer.slot as usize).is_none_or(|taken| core::mem::replace(taken, true))
        {
            report.add(Code::MemoryBuffer, format_args!("scratch slot {} is taken or does not exist", buffer.slot));
        }
    }
}
