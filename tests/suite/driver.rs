//! Our verdicts, sizes and linking beside those of Intel's driver, on simulated devices.

use crate::real_drivers::*;
use crate::support::*;
use zebin::driver::{Code, Severity};
use zebin::format::{RelocationType, Role};
use zebin::runtime::{Placement, SegmentKind};
use zebin::{Module, Part, Verdict, zeinfo};

#[test]
#[ignore = "needs Intel's drivers"]
fn the_driver_refuses_each_error_and_takes_each_warning() {
    for (index, (code, bytes)) in crate::broken::cases().into_iter().enumerate() {
        let simulation = crate::broken::simulation_of(code);
        let answer = simulation.load(&[&bytes]).remove(0);
        let verdict = simulation.verdict_in(&answer, &bytes);
        let is_right = match code {
            Code::Recompiled => verdict == Verdict::Recompiled,
            // Whether the library is there is up to the user's machine, and it is not on this one.
            Code::RequiredLibrary => answer["verdict"] == "crashed",
            _ => (verdict == Verdict::Native) == (code.severity() == Severity::Warning),
        };
        assert!(is_right, "case {index}, {code:?}: {answer}");
        if code != Code::RequiredLibrary {
            let ours = zebin::driver::Coverage::of(&bytes)
                .verdict(&device(simulation.device), simulation.driver());
            assert_eq!(ours, verdict, "case {index}, {code:?}: {answer}");
        }
    }
}

/// Returns the module with each kind of slip on one line of its zeinfo.
fn slips(bytes: &[u8], lines: &[&str], index: usize, key: &str) -> [Case; 4] {
    [
        String::new(),
        key.into(),
        format!("{key}:"),
        format!("{key}: 0"),
    ]
    .map(|slip| {
        let text = [&lines[..index], &[&slip], &lines[index + 1..], &[""]]
            .concat()
            .join("\n");
        Case::new(
            format!("line {} as {slip:?}", index + 1),
            with_section(bytes, ".ze_info", text.as_bytes()),
        )
    })
}

#[test]
#[ignore = "needs Intel's drivers"]
fn a_slip_on_any_line_of_the_zeinfo_gets_the_same_verdict() {
    let mut seen = std::collections::HashSet::new();
    for [name, target] in [
        ["pointers", "dg2"],
        ["globals", "bmg-g21"],
        ["spill", "dg2"],
    ] {
        let bytes = fixture(&format!("{name}.{target}.26.27.bin"));
        let text = String::from_utf8(Module::parse(&bytes).unwrap().zeinfo_text().into()).unwrap();
        let lines: Vec<_> = text.lines().collect();
        let mut item = "";
        let mut cases = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if line.contains("- ") || line.ends_with(':') {
                item = line;
            }
            // Without an index, the driver writes before the start of an array, and anything may
            // follow.
            if line.contains("arg_index") {
                continue;
            }
            if let Some((key, _)) = line.split_once(':')
                && seen.insert(format!("{item}{key}"))
            {
                cases.extend(slips(&bytes, &lines, index, key));
            }
        }
        let simulation = Simulation::of(target);
        let answers =
            simulation.load(&cases.iter().map(|case| &case.bytes[..]).collect::<Vec<_>>());
        for (case, answer) in cases.iter().zip(answers) {
            let ours = zebin::select(&case.bytes, device(target)).verdict;
            assert_eq!(
                ours,
                simulation.verdict_in(&answer, &case.bytes),
                "{name}, {}: {answer}",
                case.label
            );
        }
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn unusual_yaml_gets_the_same_verdict() {
    for [name, target] in [
        ["vector.dg2.26.27.bin", "dg2"],
        ["vector.skl.24.35.bin", "skl"],
    ] {
        let vector = fixture(name);
        let text = String::from_utf8(Module::parse(&vector).unwrap().zeinfo_text().into()).unwrap();
        let dialects = crate::dialects::DIALECTS
            .iter()
            .filter(|(old, _)| text.contains(old));
        let cases: Vec<_> = dialects
            .map(|(old, new)| Case::new(format!("{new:?}"), with_text(&vector, old, new)))
            .collect();
        assert!(cases.len() >= 10);
        assert_agreement(
            Simulation::all_of(target)
                .into_iter()
                .filter(|simulation| simulation.api == zebin::Api::LevelZero),
            &cases,
        );
    }
}

/// A module with every kind of part, made from nothing.
pub fn scratch_module(target: &str, iab_version: Option<u32>) -> Vec<u8> {
    let mut main = kernel("main");
    (
        main.execution_env.has_stack_calls,
        main.execution_env.has_indirect_calls,
    ) = (true, true);
    let say = zeinfo::Function {
        name: "say",
        execution_env: zeinfo::ExecutionEnv {
            has_printf_calls: true,
            ..env()
        },
        ..Default::default()
    };
    let mut module = builder(target)
        .iab_version(iab_version)
        .kernel(main, CODE)
        .function_code(CODE)
        .function(say, 16, 32);
    module
        .zeinfo
        .global_host_access_table
        .push(zeinfo::HostAccess {
            device_name: "zeros",
            host_name: "host_zeros",
            ..Default::default()
        });
    let in_main = Part::Kernel("main");
    bytes_of(
        (module
            .constants(&[7; 16], 0)
            .variables(&[0; 16], 64)
            .printf_strings(b"x=%d\n\0"))
        .symbol("table", Part::Constants, 8, 8)
        .symbol("zeros", Part::Variables, 16, 64)
        .symbol("format", Part::Strings, 0, 6)
        .relocation(
            in_main,
            4,
            RelocationType::ADDRESS_LOW,
            "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0",
            0,
        )
        .relocation(in_main, 12, RelocationType::ADDRESS_LOW, "say", 0)
        .relocation(in_main, 28, RelocationType::ADDRESS_HIGH, "say", 0)
        .relocation(in_main, 40, RelocationType::ADDRESS, "zeros", 12)
        .relocation(Part::Functions, 24, RelocationType::ADDRESS, "format", 0)
        .relocation(Part::Variables, 0, RelocationType::ADDRESS, "table", 0),
    )
}

#[test]
#[ignore = "needs Intel's driver"]
fn a_module_from_the_writer_loads_in_each_iab_layout() {
    let sandbox = Sandbox::new();
    for (target, iab_version) in ["dg2", "bmg-g21"]
        .into_iter()
        .flat_map(|target| [None, Some(0), Some(1), Some(2)].map(|iab| (target, iab)))
    {
        let loaded = sandbox
            .write("new.bin", scratch_module(target, iab_version))
            .assert_loads(target, "new.bin");
        assert_eq!(loaded["kernels"][0]["name"], "main");
    }
}

#[test]
#[ignore = "needs Intel's driver"]
fn linking_gives_the_bytes_of_the_drivers_relocated_image() {
    let sandbox = Sandbox::new();
    let fixtures = [
        "pointers.dg2",
        "globals.dg2",
        "printf.dg2",
        "pointers.bmg-g21",
        "globals.bmg-g21",
    ]
    .map(|name| fixture(&format!("{name}.26.27.bin")));
    let mut changed_segments = 0;
    for bytes in fixtures.into_iter().chain([scratch_module("pvc", Some(1))]) {
        let module = Module::parse(&bytes).unwrap();
        let image = sandbox
            .write("case.bin", &bytes)
            .loaded_image(module.target().own_device().unwrap(), "case.bin");
        let decoded = module.decode().unwrap();
        let image = Module::parse(&image).unwrap();
        let linker = decoded.linker().unwrap();
        let section_of = |kind, name| {
            image
                .sections()
                .iter()
                .position(|it| {
                    if kind == SegmentKind::Code {
                        it.kernel() == Some(name)
                    } else {
                        it.name == name
                    }
                })
                .unwrap()
        };
        let indices: Vec<_> = linker
            .segments()
            .iter()
            .map(|segment| section_of(segment.kind, segment.name))
            .collect();
        let addresses: Vec<_> = indices
            .iter()
            .map(|&index| image.sections()[index].address)
            .collect();
        for (segment, &index) in indices.iter().enumerate() {
            let mut ours = vec![0xee; linker.segments()[segment].size as usize];
            linker
                .load(segment, &Placement::new(&addresses), &mut ours)
                .unwrap();
            let section = &image.sections()[index];
            let original = &module.sections()[index].data;
            let mut theirs = section.data.to_vec();
            for relocation in module
                .relocations()
                .filter(|relocation| relocation.section == index)
            {
                let field = relocation.offset as usize
                    ..relocation.offset as usize
                        + if relocation.kind == RelocationType::ADDRESS {
                            8
                        } else {
                            4
                        };
                if module.symbols()[relocation.symbol as usize].section == 0 {
                    // The image has zero for the special symbols; `runtime/` tests their values.
                    theirs[field.clone()].copy_from_slice(&ours[field]);
                } else if section.role != Role::Code {
                    // The image overwrites data, where the driver's linker adds to it.
                    let word =
                        |bytes: &[u8]| u64::from_le_bytes(bytes[field.clone()].try_into().unwrap());
                    let sum = word(&theirs) + word(original);
                    theirs[field].copy_from_slice(&sum.to_le_bytes());
                }
            }
            theirs.resize(ours.len(), 0);
            assert!(ours == theirs, "{}", section.name);
            changed_segments += usize::from(!ours.starts_with(original));
        }
    }
    assert!(changed_segments >= 10, "{changed_segments}");
}
