//! Our verdicts beside those of all six real drivers, kernel creation included.

use crate::broken;
use crate::real_drivers::*;
use crate::support::*;
use zebin::zeinfo::{self, AddressMode, ArgType, MemoryType, MemoryUsage};
use zebin::{Api, Module, ModuleBuilder, Part, TargetMetadata};

/// IGC registers itself with this value in the metadata note.
const FROM_IGC: TargetMetadata = TargetMetadata(1 << 21);

fn all_fixtures() -> Vec<Case> {
    let mut cases = vec![
        Case::new("nGEN", ngen_module(false)),
        Case::new("old nGEN", ngen_module(true)),
    ];
    cases.push(Case::new("patch tokens", fixture("vector.patch-tokens")));
    cases.extend(
        fixtures()
            .into_iter()
            .map(|(name, bytes)| Case::new(name, bytes)),
    );
    cases
}

fn compare_fixtures(release: RealRelease, api: Api) {
    assert_agreement(
        release.devices.iter().map(|device| Simulation {
            release,
            api,
            device,
        }),
        &all_fixtures(),
    );
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_level_zero_26_27() {
    compare_fixtures(CURRENT, Api::LevelZero);
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_opencl_26_27() {
    compare_fixtures(CURRENT, Api::OpenCl);
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_level_zero_24_35() {
    compare_fixtures(LEGACY, Api::LevelZero);
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_opencl_24_35() {
    compare_fixtures(LEGACY, Api::OpenCl);
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_level_zero_22_43() {
    compare_fixtures(OLD, Api::LevelZero);
}

#[test]
#[ignore = "needs Intel's drivers"]
fn fixtures_on_opencl_22_43() {
    compare_fixtures(OLD, Api::OpenCl);
}

fn plain(device: &str) -> Vec<u8> {
    bytes_of(builder(device).kernel(kernel("k"), CODE))
}

/// Returns a module whose one kernel has these further lines in its execution environment.
fn with_environment(device: &str, lines: &str) -> Case {
    let text = format!("{}\n", lines.replace("; ", "\n      "));
    Case::new(
        lines,
        with_text(
            &plain(device),
            "simd_size:       16\n",
            &format!("simd_size: 16\n      {text}"),
        ),
    )
}

/// The builder refuses a faulty kernel, so the zeinfo is replaced afterwards.
fn with_kernel(sound: ModuleBuilder<'_>, kernel: zeinfo::Kernel<'_>) -> Vec<u8> {
    let mut info = sound.zeinfo.clone();
    info.kernels = vec![kernel];
    let mut module = sound
        .kernel(crate::support::kernel("k"), CODE)
        .build()
        .unwrap();
    module.set_zeinfo(&info).unwrap();
    module.to_bytes().unwrap()
}

fn with_scratch(device: &str, slot: i32, size: i32) -> Case {
    let buffer = zeinfo::MemoryBuffer {
        memory_type: MemoryType::Scratch,
        usage: MemoryUsage::SingleSpace,
        size,
        slot,
        ..Default::default()
    };
    let kernel = zeinfo::Kernel {
        per_thread_memory_buffers: vec![buffer],
        ..kernel("k")
    };
    Case::new(
        format!("{size} bytes in scratch slot {slot}"),
        with_kernel(builder(device), kernel),
    )
}

#[test]
#[ignore = "needs Intel's drivers"]
fn the_limits_of_the_hardware_are_the_same() {
    for target in [
        "skl", "icllp", "tgllp", "dg2", "pvc", "mtl-u", "arl-h", "bmg-g21", "lnl-m", "ptl-h",
        "wcl", "nvl-s", "nvl-u", "nvl-p", "cri",
    ] {
        let slm = device(target).family.slm_bytes;
        let mut cases = Vec::new();
        for lines in [
            format!("slm_size: {slm}"),
            format!("slm_size: {}", slm + 1),
            "simd_size: 8".into(),
            "simd_size: 1".into(),
        ] {
            cases.push(with_environment(target, &lines));
        }
        for size in [
            256 << 10,
            (256 << 10) + 1,
            2 << 20,
            (2 << 20) + 1,
            (16 << 20) + 1,
        ] {
            cases.push(with_scratch(target, size % 2, size));
        }
        cases.push(with_environment(
            target,
            "required_work_group_size: [ 8, 0, 1 ]",
        ));
        cases.push(with_environment(
            target,
            "required_work_group_size: [ 0, 0, 0 ]",
        ));
        assert_agreement(Simulation::all_of(target), &cases);
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn the_largest_required_work_group_is_the_same() {
    for target in [
        "skl", "tgllp", "dg2", "pvc", "mtl-u", "bmg-g21", "ptl-h", "nvl-p", "cri",
    ] {
        let mut cases = Vec::new();
        for [simd, registers] in [
            [1, 128],
            [8, 128],
            [16, 128],
            [16, 160],
            [16, 192],
            [16, 256],
            [32, 256],
            [16, 512],
        ] {
            let module = |items: usize| {
                with_environment(
                    target,
                    &format!(
                        "simd_size: {simd}; grf_count: {registers}; required_work_group_size: [ {items}, 1, 1 ]"
                    ),
                )
            };
            let has_error = |items: usize| {
                Module::parse(&module(items).bytes)
                    .unwrap()
                    .check()
                    .iter()
                    .any(|finding| finding.is_error())
            };
            let limit = (1..=2048)
                .collect::<Vec<_>>()
                .partition_point(|&items| !has_error(items));
            cases.extend([module(limit), module(limit + 1)]);
        }
        let release = if target == "skl" { LEGACY } else { CURRENT };
        assert_agreement(
            [Simulation {
                release,
                api: Api::LevelZero,
                device: target,
            }],
            &cases,
        );
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn ray_tracing_is_refused_where_the_device_lacks_it() {
    for target in ["tgllp", "wcl", "nvl-s", "cri"] {
        let built_for = if matches!(target, "wcl" | "nvl-s") {
            "ptl-h"
        } else {
            target
        };
        assert_agreement(
            Api::ALL.map(|api| Simulation {
                api,
                ..Simulation::of(target)
            }),
            &[with_environment(built_for, "has_rtcalls: true")],
        );
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn each_way_of_addressing_a_buffer_gets_the_same_verdict() {
    for target in ["tgllp", "dg2", "bmg-g21", "nvl-p", "cri"] {
        let mut cases = Vec::new();
        for mode in [
            AddressMode::Stateless,
            AddressMode::Stateful,
            AddressMode::Bindless,
        ] {
            for [has_entry, is_from_igc] in [[false, true], [true, true], [true, false]] {
                let field = zeinfo::PayloadArgument {
                    arg_type: ArgType::ByPointer,
                    offset: 32,
                    size: 8,
                    arg_index: 0,
                    addrmode: Some(mode),
                    ..Default::default()
                };
                let mut kernel = zeinfo::Kernel {
                    payload_arguments: vec![field],
                    ..kernel("k")
                };
                if has_entry && mode != AddressMode::Bindless {
                    kernel
                        .binding_table_indices
                        .push(zeinfo::BindingTableEntry::default());
                }
                let mut sound = builder(target);
                sound.notes.target_metadata = Some(if is_from_igc {
                    FROM_IGC
                } else {
                    TargetMetadata(0)
                });
                cases.push(Case::new(
                    format!("{mode:?}, entry {has_entry}, IGC {is_from_igc}"),
                    with_kernel(sound, kernel),
                ));
            }
        }
        assert_agreement(Simulation::all_of(target), &cases);
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn symbols_and_host_names_get_the_same_verdict() {
    use zebin::format::RelocationType;
    for target in ["skl", "tgllp", "bmg-g21"] {
        let say = zeinfo::Function {
            name: "say",
            execution_env: env(),
            ..Default::default()
        };
        let sound = builder(target)
            .kernel(kernel("k"), CODE)
            .function_code(CODE)
            .function(say, 0, 32)
            .variables(&[0; 8], 0);
        let sound = sound
            .printf_strings(b"x\0")
            .symbol("counter", Part::Variables, 0, 4)
            .symbol("text", Part::Strings, 0, 2);
        let mut cases = Vec::new();
        for name in ["counter", "'counter'", "absent", "say", "text", "k"] {
            let table = format!(
                "global_host_access_table:\n  - device_name: {name}\n    host_name: h\n..."
            );
            cases.push(Case::new(
                name,
                with_text(&bytes_of(sound.clone()), "...", &table),
            ));
        }
        for symbol in [
            "elsewhere",
            "__INTEL_PER_THREAD_OFF",
            "__INTEL_SURFACE_STATE_SIZE",
            "__SubDeviceID",
        ] {
            if target == "skl" && symbol == "__INTEL_SURFACE_STATE_SIZE" {
                continue;
            }
            let module = sound.clone().relocation(
                Part::Kernel("k"),
                12,
                RelocationType::ADDRESS_LOW,
                symbol,
                0,
            );
            cases.push(Case::new(symbol, bytes_of(module)));
        }
        cases.push(Case::new(
            "16 bits",
            bytes_of(sound.clone().relocation(
                Part::Kernel("k"),
                12,
                RelocationType::ADDRESS_16,
                "counter",
                0,
            )),
        ));
        cases.push(Case::new(
            "zeros",
            bytes_of(
                builder(target)
                    .kernel(kernel("k"), CODE)
                    .variables(&[0; 8], 64),
            ),
        ));
        assert_agreement(Simulation::all_of(target), &cases);
    }
    let importing = builder("cri").kernel(kernel("k"), CODE).relocation(
        Part::Kernel("k"),
        12,
        RelocationType::ADDRESS_LOW,
        "elsewhere",
        0,
    );
    assert_agreement(
        Simulation::all_of("cri"),
        &[Case::new("import", bytes_of(importing))],
    );
}

#[test]
#[ignore = "needs Intel's drivers"]
fn keys_and_values_are_known_to_the_same_releases() {
    for target in ["skl", "tgllp"] {
        let keys = [
            "has_printf_calls: true",
            "quantum_size: 1",
            "never_heard_of: 1",
            "slm_alloc_mode: 2",
            "grf_count: 0x80",
        ];
        let mut cases: Vec<_> = keys
            .iter()
            .map(|lines| with_environment(target, lines))
            .collect();
        for [argument, size] in [
            ["sync_buffer", "8"],
            ["assert_buffer", "8"],
            ["indirect_data_pointer", "8"],
            ["region_group_size", "12"],
            ["region_group_dimension", "4"],
            ["region_group_barrier_buffer", "8"],
            ["inline_sampler", "4"],
            ["image_srgb_channel_order", "4"],
        ] {
            let field = format!(
                "    payload_arguments:\n      - arg_type: {argument}\n        offset: 0\n        size: {size}\n..."
            );
            cases.push(Case::new(
                argument,
                with_text(&plain(target), "...", &field),
            ));
        }
        assert_agreement(Simulation::all_of(target), &cases);
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn the_cache_policy_of_xe3_gets_the_same_verdict() {
    let real = fixture("vector.ptl-h.26.27.bin");
    let mut cases = Vec::new();
    for policy in ["", "l1_cache_policy: uc\n", "l1_cache_policy: wb\n"] {
        for version in ["1.50", "1.73"] {
            let bytes = broken::with_notes(&with_text(&real, "...", policy), |notes| {
                notes.zeinfo_version = Some(version)
            });
            let mut module = Module::parse(&bytes).unwrap();
            module.remove_sections(|section| section.role.is_for_recompiling());
            let bare = module.to_bytes().unwrap();
            let shared = archive(&[("64.ptl", &bare), ("generic_ir", &shared_ir())]);
            for (form, bytes) in [
                ("with SPIR-V", bytes.clone()),
                ("without", bare),
                ("with shared SPIR-V", shared),
            ] {
                cases.push(Case::new(format!("{policy:?} {version} {form}"), bytes));
            }
        }
    }
    let mut stated = builder("ptl-h").kernel(kernel("k"), CODE);
    stated.notes.zeinfo_version = Some("1.50");
    cases.push(Case::new(
        "stated options",
        bytes_of(stated.section(
            ".misc.buildOptions",
            b"-cl-store-cache-default=7 -cl-load-cache-default=4",
        )),
    ));
    assert_agreement(
        ["ptl-h", "ptl-u"].into_iter().flat_map(Simulation::all_of),
        &cases,
    );
}

#[test]
#[ignore = "needs Intel's drivers"]
fn members_are_found_by_the_same_names() {
    for [built, names, targets] in [
        [
            "bmg-g21",
            "64.bmg 64.20.1.0 64.20.4 64.20.2.0x 64.lnl bmg 32.bmg",
            "bmg-g21 bmg-g31 lnl-m",
        ],
        [
            "ptl-h",
            "64.ptl 64.nvl 64.nvls 64.wcl 64.30.0.4",
            "ptl-h ptl-u wcl nvl-s nvl-u",
        ],
        ["nvl-p", "64.nvl 64.nvlp 64.35.10", "nvl-p"],
        ["mtl-u", "64.mtl 64.arl 64.12.70", "mtl-u arl-s mtl-h arl-h"],
        [
            "dg2",
            "64.dg2 64.dg2.8 64.12.5 64.12.55.8",
            "dg2 dg2-g11 dg2-g12",
        ],
        ["tgllp", "64.tgl 64.tgllp 64.12.0 64.12.0.0", "tgllp"],
        ["adl-p", "64.adlp 64.adl-p", "adl-p"],
        ["skl", "64.skl 64.9.0.9 64.9.0 64.gen9", "skl kbl"],
        ["icllp", "64.icl 64.icllp 64.11.0.0", "icllp"],
    ] {
        let module = plain(built);
        let with_strays =
            |name| archive(&[("NOTICE", b"hi"), (name, &module), ("pad_0", &[0; 99])]);
        let cases: Vec<_> = names
            .split(' ')
            .map(|name| Case::new(name, with_strays(name)))
            .collect();
        assert_agreement(targets.split(' ').flat_map(Simulation::all_of), &cases);
    }
}

#[test]
#[ignore = "needs ocloc and Intel's drivers"]
fn what_a_device_lacks_stops_a_recompile() {
    let sandbox = Sandbox::new();
    let mut cases = Vec::new();
    for source in [
        "kernel void k(global double *o) { o[0] = o[1]; }",
        "kernel void k(global float *o, double d) { o[0] = d; }",
        "kernel void k(global float *o, double unused) { o[0] = 1; }",
        "double dead(double a) { return a * a; } kernel void k(global float *o) { o[0] = 1; }",
        "__attribute__((noinline)) float f(float a) { return a * 0.1; } kernel void k(global float *o) { o[0] = f(o[1]); }",
        "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *o) { o[0] = get_sub_group_id(); }",
        "__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void k(global int *o) { o[0] = get_local_id(0); }",
    ] {
        sandbox
            .write("k.cl", source)
            .build("k.cl -d mtl-h -o k.bin")
            .expect(0, &[]);
        cases.push(Case::new(source, sandbox.read("k.bin")));
    }
    sandbox.write("k.cl", "kernel void k(global int *o) { local int a[20000]; a[get_local_id(0)] = o[0]; barrier(1); o[1] = a[o[2]]; }");
    sandbox.build("k.cl -d lnl-m -o k.bin").expect(0, &[]);
    cases.push(Case::new("80,000 bytes of SLM", sandbox.read("k.bin")));
    let simulations = ["tgllp", "dg2", "pvc", "arl-h", "ptl-h"]
        .into_iter()
        .flat_map(Simulation::all_of);
    assert_agreement(
        simulations.filter(|simulation| simulation.release == CURRENT),
        &cases,
    );
}
