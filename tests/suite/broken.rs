//! One broken file for each code of `check`. `driver.rs` has Intel's driver judge the same files.

use crate::real_drivers::*;
use crate::support::*;
use zebin::driver::{Code, Severity};
use zebin::{Api, Module, Notes};

/// Returns the driver and the device that the cases of a code are meant for.
pub fn simulation_of(code: Code) -> Simulation {
    match code {
        Code::CachePolicy | Code::Recompiled => Simulation::of("ptl-h"),
        Code::StatefulBuffer => Simulation::of("cri"),
        Code::RayTracing => Simulation::of("tgllp"),
        Code::Bindless => Simulation {
            api: Api::OpenCl,
            ..Simulation::of("dg2")
        },
        Code::Unresolved => Simulation {
            api: Api::OpenCl,
            ..Simulation::of("bmg-g21")
        },
        Code::DriverRelease | Code::IgnoredKey => Simulation {
            release: OLD,
            ..Simulation::of("tgllp")
        },
        _ => Simulation::of("dg2"),
    }
}

fn flags_of(code: Code) -> String {
    let simulation = simulation_of(code);
    format!(
        "--api '{}' --driver {}",
        simulation.api, simulation.release.number
    )
}

pub fn with_notes(bytes: &[u8], change: impl Fn(&mut Notes<'_>)) -> Vec<u8> {
    let original = Module::parse(bytes).unwrap();
    let mut notes = original.notes().unwrap();
    change(&mut notes);
    let mut module = original.clone();
    module.set_notes(&notes);
    module.to_bytes().unwrap()
}

pub fn cases() -> Vec<(Code, Vec<u8>)> {
    let [vector, pointers, globals, images] = ["vector", "pointers", "globals", "images"]
        .map(|name| fixture(&format!("{name}.dg2.26.27.bin")));
    let text = |old, new| with_text(&vector, old, new);
    let key = |line: &str| {
        with_text(
            &vector,
            "      grf_count:",
            &format!("      {line}\n      grf_count:"),
        )
    };
    let kernel_key = |lines: &str| {
        with_text(
            &vector,
            "    payload_arguments:",
            &format!("{lines}\n    payload_arguments:"),
        )
    };
    let field = |lines: &str| {
        with_text(
            &vector,
            "    per_thread_payload_arguments:",
            &format!(
                "      - arg_type: {}\n    per_thread_payload_arguments:",
                lines.replace(", ", "\n        ")
            ),
        )
    };
    let notes = |bytes: &[u8], change: fn(&mut Notes<'_>)| with_notes(bytes, change);
    let tiger_lake_key = |line: &str| {
        with_text(
            &fixture("vector.tgllp.22.43.bin"),
            "      grf_count:",
            &format!("      {line}\n      grf_count:"),
        )
    };
    let top_key = |lines: &str| {
        with_text(
            &globals,
            "kernels_misc_info:",
            &format!("{lines}\nkernels_misc_info:"),
        )
    };
    let symbol = |bytes: &[u8], name: &str| {
        24 * Module::parse(bytes)
            .unwrap()
            .symbols()
            .iter()
            .position(|symbol| symbol.name == name)
            .unwrap()
    };
    let retyped = |name, kind: u32| with_header_field(&pointers, name, 4, &kind.to_le_bytes());
    let buffer = |kind: &str, rest: &str| {
        kernel_key(&format!(
            "    per_thread_memory_buffers:\n      - type: {kind}\n        usage: {}",
            rest.replace(", ", "\n        ")
        ))
    };
    vec![
        (Code::Malformed, vector[..vector.len() - 9].to_vec()),
        (
            Code::Malformed,
            with_header_field(&vector, ".text.add", 32, &[0xff; 4]),
        ),
        (Code::Malformed, patched(&vector, 62, &[0, 0])),
        (
            Code::FileType,
            patched(&vector, 16, &0xff11u16.to_le_bytes()),
        ),
        (Code::Section, retyped(".misc.buildOptions", 1)),
        (Code::Section, retyped(".misc.buildOptions", 0x6fff_fff6)),
        (
            Code::DuplicateSection,
            retyped(".misc.buildOptions", 0xff00_0009),
        ),
        (
            Code::EntrySize,
            with_header_field(&vector, ".symtab", 56, &[16]),
        ),
        (
            Code::EntrySize,
            with_header_field(&pointers, ".rel.text.dispatch", 56, &[24]),
        ),
        (
            Code::Notes,
            with_contents(&vector, ".note.intelgt.compat", 4, &[0xff, 1]),
        ),
        (
            Code::Notes,
            notes(&vector, |notes| notes.zeinfo_version = Some("2.0")),
        ),
        (
            Code::NoTarget,
            notes(&vector, |notes| *notes = Notes::default()),
        ),
        (Code::ZeInfoSyntax, kernel_key("    debug_env: {}")),
        (Code::ZeInfoSyntax, kernel_key("    binding_table_indices:")),
        (Code::ZeInfoSyntax, kernel_key("    name: again")),
        (Code::ZeInfoSyntax, key("has_dpas: 1")),
        (Code::ZeInfoSyntax, key("slm_size: '4'")),
        (Code::ZeInfoSyntax, key("slm_size: 4294967296")),
        (
            Code::ZeInfoSyntax,
            key("required_work_group_size: [ 1, 2 ]"),
        ),
        (Code::ZeInfoSyntax, text("---", "\u{feff}---")),
        (Code::ZeInfoVersion, text("'1.73'", "'2.0'")),
        (Code::UnknownKey, key("grf_cuont: 128")),
        (Code::UnknownKey, key("quantum_size: 0")),
        (
            Code::UnknownValue,
            field("region_group_size, offset: 0, size: 12"),
        ),
        (Code::UnknownValue, key("thread_scheduling_mode: lottery")),
        (
            Code::KernelName,
            text("name:            add", "name: kernels_misc_info_add"),
        ),
        (
            Code::MissingCode,
            text("name:            add", "name: absent"),
        ),
        (Code::Simd, text("simd_size:       ", "simd_size: 7")),
        (
            Code::Simd,
            with_text(
                &pointers,
                "has_printf_calls: true\n      simd_size:       8",
                "simd_size: 0",
            ),
        ),
        (Code::MissingData, retyped(".data.const.string", 8)),
        (Code::MissingData, field("const_base, offset: 512, size: 8")),
        (
            Code::MissingData,
            field("global_base, offset: 512, size: 8"),
        ),
        (
            Code::Section,
            with_header_field(&vector, ".strtab", 32, &[0; 8]),
        ),
        (Code::ZeInfoSyntax, text("    args_info:", "    args_info")),
        (
            Code::ZeInfoSyntax,
            text("kernels_misc_info:\n", "kernels_misc_info:\n  - name:\n"),
        ),
        (
            Code::ZeInfoSyntax,
            text("    args_info:\n", "    args_info:\n      - type_name:\n"),
        ),
        (
            Code::ZeInfoSyntax,
            with_text(&pointers, "functions:\n", "functions:\n  - name:\n"),
        ),
        (
            Code::ZeInfoSyntax,
            text("    execution_env:", "    debug_env:\n    execution_env:"),
        ),
        (
            Code::ArgumentSize,
            field("assert_buffer, offset: 512, size: 0"),
        ),
        (Code::LocalIds, text("        size:            192\n", "")),
        (
            Code::Implausible,
            with_text(&pointers, "functions:\n", "functions:\n  - name: bare\n"),
        ),
        (Code::SlmMode, key("slm_alloc_mode: 2")),
        (Code::SlmSize, key("slm_size: 65537")),
        (
            Code::LocalIds,
            text(
                "local_id\n        offset:          0",
                "local_id\n        offset: 32",
            ),
        ),
        (Code::LocalIds, text("size:            192", "size: 512")),
        (
            Code::ArgumentSize,
            field("work_dimensions, offset: 512, size: 8"),
        ),
        (
            Code::ArgumentKind,
            field("arg_bypointer, offset: 512, size: 8, arg_index: 4"),
        ),
        (
            Code::ArgumentKind,
            field("arg_byvalue, offset: 512, size: 4, arg_index: 3"),
        ),
        (
            Code::ArgumentKind,
            field("arg_byvalue, offset: 512, size: 4, arg_index: 0"),
        ),
        (
            Code::ArgumentKind,
            field(
                "arg_bypointer, offset: 512, size: 8, arg_index: 4, addrmode: stateless, addrspace: image",
            ),
        ),
        (Code::ArgumentKind, text("        arg_index:       3\n", "")),
        (
            Code::ArgumentSize,
            field("printf_buffer, offset: 512, size: 3"),
        ),
        (
            Code::Implausible,
            with_header_field(&pointers, ".rel.text.neighbour", 44, &[255]),
        ),
        (
            Code::MixedAddressing,
            field("arg_bypointer, offset: 0, size: 0, arg_index: 4, addrmode: stateful"),
        ),
        (
            Code::BindingTable,
            kernel_key("    binding_table_indices:\n      - bti_value: 0\n        arg_index: 3"),
        ),
        (
            Code::Sampler,
            kernel_key("    inline_samplers:\n      - addrmode: none\n        filtermode: linear"),
        ),
        (
            Code::Sampler,
            with_text(
                &images,
                "    per_thread_payload_arguments:",
                "      - arg_type: inline_sampler\n        offset: 512\n        size: 4\n        sampler_index: 9\n    per_thread_payload_arguments:",
            ),
        ),
        (
            Code::MemoryBuffer,
            buffer("scratch", "single_space, size: 0"),
        ),
        (
            Code::MemoryBuffer,
            buffer("scratch", "single_space, size: 64, slot: 2"),
        ),
        (
            Code::MemoryBuffer,
            buffer("global", "spill_fill_space, size: 64"),
        ),
        (
            Code::SymbolRange,
            with_contents(
                &globals,
                ".symtab",
                symbol(&globals, "counter") + 8,
                &[0, 0, 1],
            ),
        ),
        (
            Code::OrphanCode,
            with_text(&pointers, "name:            neighbour", "name: dispatch"),
        ),
        (
            Code::OrphanCode,
            with_contents(
                &pointers,
                ".symtab",
                symbol(&pointers, "neighbour") + 4,
                &[0x12],
            ),
        ),
        (
            Code::RelocationType,
            with_contents(&pointers, ".rel.text.dispatch", 8, &[5]),
        ),
        (
            Code::RelocationRange,
            with_contents(&pointers, ".rel.text.dispatch", 2, &[1]),
        ),
        (
            Code::MissingFunction,
            with_text(&pointers, "name:            quiet", "name: other"),
        ),
        (
            Code::IabVersion,
            notes(&pointers, |notes| notes.iab_version = Some(3)),
        ),
        (
            Code::CachePolicy,
            notes(
                &bytes_of(builder("ptl-h").kernel(kernel("k"), CODE)),
                |notes| notes.zeinfo_version = Some("1.60"),
            ),
        ),
        (
            Code::ScratchSize,
            buffer("scratch", "single_space, size: 262145"),
        ),
        (
            Code::GroupSize,
            key("required_work_group_size: [ 1025, 1, 1 ]"),
        ),
        (Code::RayTracing, tiger_lake_key("has_rtcalls: true")),
        (
            Code::HostAccess,
            top_key("global_host_access_table:\n  - device_name: absent\n    host_name: h"),
        ),
        (
            Code::StatefulBuffer,
            with_text(
                &fixture("vector.cri.26.27.bin"),
                "stateless\n",
                "bindless\n",
            ),
        ),
        (Code::Bindless, with_section(&vector, ".spv", b"")),
        (Code::Unresolved, fixture("library.bmg-g21.26.27.bin")),
        (
            Code::DriverRelease,
            bytes_of(
                builder("tgllp")
                    .kernel(kernel("k"), CODE)
                    .variables(&[0; 8], 8),
            ),
        ),
        (Code::IgnoredKey, tiger_lake_key("grf_cuont: 128")),
        (Code::InvalidKernel, fixture("doubles-stub.dg2.26.27.bin")),
        (
            Code::MissingKernel,
            with_section(&globals, ".spv", &fixture("vector.spv")),
        ),
        (Code::RequiredLibrary, top_key("required_libs:\n  - absent")),
        (
            Code::Recompiled,
            notes(&fixture("vector.ptl-h.26.27.bin"), |notes| {
                notes.zeinfo_version = Some("1.60")
            }),
        ),
        (
            Code::Recompiled,
            with_text(
                &fixture("vector.ptl-h.26.27.bin"),
                "...",
                "l1_cache_policy: uc\n",
            ),
        ),
        (
            Code::SymbolOverrun,
            with_contents(
                &globals,
                ".symtab",
                symbol(&globals, "counter") + 8,
                &[0, 16],
            ),
        ),
        (Code::LostKeys, kernel_key("    debug_env:")),
        (
            Code::Import,
            with_contents(&pointers, ".symtab", symbol(&pointers, ".str") + 6, &[0, 0]),
        ),
        (Code::IgnoredSection, retyped(".misc.buildOptions", 7)),
        (
            Code::IgnoredNote,
            with_contents(&vector, ".note.intelgt.compat", 13, b"N"),
        ),
        (
            Code::UnusedCode,
            with_section(&fixture("vector.dg2.22.43.bin"), ".ze_info", b""),
        ),
        (
            Code::DuplicateKernel,
            text(
                "kernels_misc_info:",
                "  - name: add\n    execution_env:\n      simd_size: 8\n      grf_count: 128\nkernels_misc_info:",
            ),
        ),
        (Code::NewerVersion, text("'1.73'", "'1.100'")),
        (
            Code::UnknownIabVersion,
            notes(&vector, |notes| notes.iab_version = Some(3)),
        ),
        (
            Code::LateZeInfo,
            text("    args_info:", "    args_info: {}"),
        ),
        (
            Code::Implausible,
            text("grf_count:       128", "grf_count: 9999"),
        ),
        (Code::Overlap, field("work_dimensions, offset: 0, size: 4")),
        (
            Code::ArgumentIndex,
            field("arg_byvalue, offset: 512, size: 4, arg_index: 70000"),
        ),
        (
            Code::NewerDriver,
            field("scratch_pointer, offset: 512, size: 8"),
        ),
    ]
}

#[test]
fn each_broken_file_draws_its_code_and_a_warning_comes_without_errors() {
    for (index, (code, bytes)) in cases().into_iter().enumerate() {
        let findings = match Module::parse(&bytes) {
            Ok(module) => module.check_for(simulation_of(code).driver()).listed,
            Err(_) => zebin::driver::check(&bytes).unwrap(),
        };
        assert!(
            findings.iter().any(|finding| finding.code == code),
            "case {index}, {code:?}: {findings:#?}"
        );
        assert_eq!(
            findings[0].code.severity(),
            code.severity(),
            "case {index}: {findings:#?}"
        );
    }
}

#[test]
fn every_code_has_a_case() {
    let covered: Vec<_> = cases()
        .into_iter()
        .map(|case| case.0)
        .chain(crate::code_check::CASES.iter().map(|case| case.code))
        .chain([
            Code::Gate,
            Code::RoundTrip,
            Code::NoNativeCode,
            Code::RelocationTarget,
        ])
        .collect();
    assert_eq!(Code::ALL.iter().find(|code| !covered.contains(code)), None);
}

#[test]
fn compiler_output_draws_no_finding_but_its_imports() {
    for (name, bytes) in
        modules().filter(|(name, _)| !name.starts_with("debug-image") && !name.contains("stub"))
    {
        let findings = zebin::driver::check(&bytes).unwrap();
        assert!(
            findings.iter().all(|finding| finding.code == Code::Import),
            "{name}: {findings:#?}"
        );
    }
}

#[test]
fn the_program_exits_1_on_an_error_and_0_on_a_warning() {
    let sandbox = Sandbox::new();
    for (code, bytes) in cases() {
        let status = i32::from(code.severity() == Severity::Error);
        sandbox
            .write("case.bin", bytes)
            .zebin(&format!("check case.bin {}", flags_of(code)))
            .expect(status, &[code.name(), code.advice()]);
        let command = format!(
            "check case.bin --device {} {} --json",
            simulation_of(code).device,
            flags_of(code)
        );
        let is_native = status == 0 && code != Code::Recompiled;
        assert_eq!(
            sandbox
                .zebin(&command)
                .expect(i32::from(!is_native), &[])
                .json()["passed"],
            is_native
        );
    }
}
