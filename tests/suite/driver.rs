//! Our verdicts, sizes and linking beside those of Intel's driver, on simulated devices.

use crate::support::*;
use zebin::check::{Code, Severity};
use zebin::format::{RelocationType, Role};
use zebin::runtime::{Placement, SegmentKind};
use zebin::{Module, Part, Verdict, zeinfo};

const DEVICES: [&str; 14] = [
    "tgllp", "adl-p", "dg2-g10", "dg2-g11", "12.55.0", "pvc", "mtl-u", "mtl-h", "arl-h", "bmg-g21", "bmg-g31", "lnl-m",
    "ptl-h", "nvl-s",
];

/// Both must agree on the verdict, and on each kernel's sizes. Returns the disagreements.
fn compare(sandbox: &Sandbox, label: &str, bytes: &[u8], target: &str) -> Option<String> {
    let (loaded, ours) =
        (sandbox.write("case.bin", bytes).load(target, "case.bin"), zebin::select(bytes, device(target)));
    if loaded["verdict"] != ours.verdict.to_string() {
        return Some(format!("{label} on {target}: we say {} ({}), the driver {loaded}", ours.verdict, ours.reason));
    }
    let module = Module::parse(ours.bytes).ok().filter(|_| ours.verdict == Verdict::Native)?;
    let decoded = module.decode().unwrap();
    let mut reported = loaded["kernels"].as_array().unwrap().iter().filter(|kernel| kernel["status"].is_null());
    reported.find_map(|theirs| {
        let needs = decoded.kernel(theirs["name"].as_str()?).ok()?.requirements();
        let ours = [needs.argument_count, needs.simd, needs.slm_bytes, needs.private_bytes, needs.spill_bytes];
        let agrees =
            ["args", "simd", "slm", "private", "spill"].iter().zip(ours).all(|(key, value)| theirs[key] == value);
        (!agrees).then(|| format!("{label} on {target}: we say {ours:?}, the driver {theirs}"))
    })
}

#[track_caller]
fn assert_agreement(disagreements: impl Iterator<Item = String>) {
    let lines: Vec<_> = disagreements.collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

#[test]
#[ignore = "needs Intel's driver"]
fn fixtures_load_on_their_own_device_with_the_sizes_that_we_report() {
    let sandbox = Sandbox::new();
    assert_agreement(modules().filter_map(|(name, bytes)| {
        let own =
            Module::parse(&bytes).unwrap().target().devices().into_iter().find(|it| DEVICES.contains(&&*it.name()))?;
        compare(&sandbox, &name, &bytes, &own.name())
    }));
}

#[test]
#[ignore = "needs Intel's driver"]
fn verdicts_agree_across_devices() {
    let (sandbox, mut files) =
        (Sandbox::new(), vec![("nGEN".to_owned(), ngen_module(false)), ("old nGEN".into(), ngen_module(true))]);
    let without_ir = |bytes: &[u8]| zebin::edit::Strip { ir: true, ..Default::default() }.apply(bytes).unwrap().bytes;
    for (name, bytes) in
        fixtures().into_iter().filter(|(name, _)| name.starts_with("vector") && !name.contains("gtpin"))
    {
        // Recompiling takes the driver long, so most files go without their SPIR-V.
        let keeps_ir = name.contains("fat.26") || name == "vector.bmg-g21.26.27.bin";
        files.push((name, if keeps_ir { bytes } else { without_ir(&bytes) }));
    }
    assert_agreement(
        files
            .iter()
            .flat_map(|(name, bytes)| DEVICES.iter().filter_map(|target| compare(&sandbox, name, bytes, target))),
    );
}

#[test]
#[ignore = "needs Intel's driver"]
fn members_are_found_by_the_same_names() {
    let (sandbox, mut disagreements) = (Sandbox::new(), Vec::new());
    for (built, names, targets) in [
        (
            "bmg-g21",
            &["64.bmg", "64.20.1.0", "64.20.4", "64.20.2.0x", "64.lnl", "bmg", "32.bmg"][..],
            &["bmg-g21", "bmg-g31", "lnl-m"][..],
        ),
        (
            "ptl-h",
            &["64.ptl", "64.nvl", "64.nvls", "64.wcl", "64.30.0.4"],
            &["ptl-h", "ptl-u", "wcl", "nvl-s", "nvl-u"],
        ),
        ("mtl-u", &["64.mtl", "64.arl", "64.12.70"], &["mtl-u", "mtl-h", "arl-h"]),
        ("dg2", &["64.dg2", "64.dg2.8", "64.12.5"], &["dg2-g10", "dg2-g11", "dg2-g12"]),
        ("tgllp", &["64.tgl", "64.tgllp", "64.12.0"], &["tgllp"]),
        ("adl-p", &["64.adlp", "64.adl-p"], &["adl-p"]),
    ] {
        let module = bytes_of(builder(built).kernel(kernel("k"), CODE));
        for name in names {
            disagreements.extend(
                targets.iter().filter_map(|target| compare(&sandbox, name, &archive(&[(name, &module)]), target)),
            );
        }
    }
    assert_agreement(disagreements.into_iter());
}

#[test]
#[ignore = "needs Intel's driver"]
fn the_driver_refuses_each_error_and_takes_each_warning() {
    let sandbox = Sandbox::new();
    assert_agreement(crate::broken::cases().into_iter().enumerate().filter_map(|(index, (code, bytes))| {
        let target = crate::broken::device_of(code);
        let loaded = sandbox.write("case.bin", &bytes).load(target, "case.bin");
        let is_usable = loaded["kernels"].as_array()?.iter().all(|kernel| kernel["status"].is_null());
        // A relocation out of range leaves a module that loads, but of which no kernel can ever be created.
        let is_refused =
            loaded["verdict"] != "native" && code != Code::Recompiled || code == Code::RelocationRange && !is_usable;
        let verdict_differs = code != Code::RelocationRange
            && loaded["verdict"] != zebin::select(&bytes, device(target)).verdict.to_string();
        (is_refused != (code.severity() == Severity::Error) || verdict_differs)
            .then(|| format!("case {index}, {code:?}: {loaded}"))
    }));
}

#[test]
#[ignore = "needs Intel's driver"]
fn a_slip_on_any_line_of_the_zeinfo_gets_the_same_verdict() {
    let (sandbox, mut seen, mut disagreements) = (Sandbox::new(), std::collections::HashSet::new(), Vec::new());
    for (name, target) in [("pointers", "dg2"), ("globals", "bmg-g21"), ("spill", "dg2")] {
        let bytes = fixture(&format!("{name}.{target}.26.27.bin"));
        let text = String::from_utf8(Module::parse(&bytes).unwrap().zeinfo_text().into()).unwrap();
        let (lines, mut item) = (text.lines().collect::<Vec<_>>(), "");
        for (index, line) in lines.iter().enumerate() {
            item = if line.contains("- ") || line.ends_with(':') { line } else { item };
            let Some((key, _)) = line.split_once(':').filter(|(key, _)| seen.insert(format!("{item}{key}"))) else {
                continue;
            };
            for slip in [String::new(), key.into(), format!("{key}:"), format!("{key}: 0")] {
                let text = [&lines[..index], &[&slip], &lines[index + 1..], &[""]].concat().join("\n");
                let broken = with_section(&bytes, ".ze_info", text.as_bytes());
                let loaded = sandbox.write("case.bin", &broken).load(target, "case.bin");
                if (loaded["verdict"] == "native")
                    != (zebin::select(&broken, device(target)).verdict == Verdict::Native)
                {
                    disagreements.push(format!("{name}, line {} as {slip:?}: {loaded}", index + 1));
                }
            }
        }
    }
    assert_agreement(disagreements.into_iter());
}

#[test]
#[ignore = "needs Intel's driver"]
fn unusual_yaml_and_limits_get_the_same_verdict() {
    let (sandbox, vector) = (Sandbox::new(), fixture("vector.dg2.26.27.bin"));
    let mut cases: Vec<_> = crate::schema::DIALECTS
        .iter()
        .map(|(old, new)| (format!("{new:?}"), with_text(&vector, old, new), "dg2"))
        .collect();
    for target in DEVICES {
        for extra in [0, 1] {
            let sound = bytes_of(builder(target).kernel(kernel("k"), CODE));
            let slm = format!("slm_size: {}\n      simd_size:", device(target).family.slm_bytes + extra);
            cases.push((slm.clone(), with_text(&sound, "simd_size:", &slm), target));
        }
    }
    for (old, new) in [("...", "l1_cache_policy: uc\n"), ("...", "l1_cache_policy: wb\n"), ("'1.73'", "'1.50'")] {
        cases.push((new.into(), with_text(&fixture("vector.ptl-h.26.27.bin"), old, new), "ptl-h"));
    }
    for target in ["ptl-h", "nvl-s", "bmg-g21"] {
        let mut old = builder(target).kernel(kernel("k"), CODE);
        old.zeinfo.version = Some(zeinfo::Version::new(1, 50));
        cases.push(("version 1.50".into(), bytes_of(old.clone()), target));
        old.notes.zeinfo_version = Some("1.50");
        let options = b"-cl-store-cache-default=7 -cl-load-cache-default=4";
        cases.push(("stated options".into(), bytes_of(old.clone().section(".misc.buildOptions", options)), target));
        old.zeinfo.l1_cache_policy = Some(zeinfo::CachePolicy::Uc);
        cases.push(("stated policy".into(), bytes_of(old), target));
    }
    assert_agreement(cases.iter().filter_map(|(label, bytes, target)| compare(&sandbox, label, bytes, target)));
}

/// A module with every kind of part, made from nothing.
pub fn scratch_module(target: &str, iab_version: Option<u32>) -> Vec<u8> {
    let mut main = kernel("main");
    (main.execution_env.has_stack_calls, main.execution_env.has_indirect_calls) = (true, true);
    let say = zeinfo::Function {
        name: "say",
        execution_env: zeinfo::ExecutionEnv { has_printf_calls: true, ..env() },
        ..Default::default()
    };
    let mut module =
        builder(target).iab_version(iab_version).kernel(main, CODE).function_code(CODE).function(say, 16, 32);
    module.zeinfo.global_host_access_table.push(zeinfo::HostAccess {
        device_name: "zeros",
        host_name: "host_zeros",
        ..Default::default()
    });
    let in_main = Part::Kernel("main");
    bytes_of(
        (module.constants(&[7; 16], 0).variables(&[0; 16], 64).printf_strings(b"x=%d\n\0"))
            .symbol("table", Part::Constants, 8, 8)
            .symbol("zeros", Part::Variables, 16, 64)
            .symbol("format", Part::Strings, 0, 6)
            .relocation(in_main, 4, RelocationType::ADDRESS_LOW, "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0", 0)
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
    for (target, iab_version) in
        ["dg2", "bmg-g21"].into_iter().flat_map(|target| [None, Some(0), Some(1), Some(2)].map(|iab| (target, iab)))
    {
        let loaded = sandbox.write("new.bin", scratch_module(target, iab_version)).assert_loads(target, "new.bin");
        assert_eq!(loaded["kernels"][0]["name"], "main");
    }
}

#[test]
#[ignore = "needs Intel's driver"]
fn linking_gives_the_bytes_of_the_drivers_relocated_image() {
    let sandbox = Sandbox::new();
    let fixtures = ["pointers.dg2", "globals.dg2", "printf.dg2", "pointers.bmg-g21", "globals.bmg-g21"]
        .map(|name| fixture(&format!("{name}.26.27.bin")));
    let mut changed_segments = 0;
    for bytes in fixtures.into_iter().chain([scratch_module("pvc", Some(1))]) {
        let module = Module::parse(&bytes).unwrap();
        sandbox.write("case.bin", &bytes).assert_loads(&module.target().name(), "case.bin");
        let (image, decoded) = (sandbox.read("image.elf"), module.decode().unwrap());
        let (image, linker) = (Module::parse(&image).unwrap(), decoded.linker().unwrap());
        let section_of = |kind, name| {
            image
                .sections()
                .iter()
                .position(|it| if kind == SegmentKind::Code { it.kernel() == Some(name) } else { it.name == name })
                .unwrap()
        };
        let indices: Vec<_> = linker.segments().iter().map(|segment| section_of(segment.kind, segment.name)).collect();
        let addresses: Vec<_> = indices.iter().map(|&index| image.sections()[index].address).collect();
        for (segment, &index) in indices.iter().enumerate() {
            let mut ours = vec![0xee; linker.segments()[segment].size as usize];
            linker.load(segment, &Placement::new(&addresses), &mut ours).unwrap();
            let (section, original) = (&image.sections()[index], &module.sections()[index].data);
            let mut theirs = section.data.to_vec();
            for (_, relocation) in module.relocations().filter(|(target, _)| *target == index) {
                let field = relocation.offset as usize
                    ..relocation.offset as usize + if relocation.kind == RelocationType::ADDRESS { 8 } else { 4 };
                if module.symbols()[relocation.symbol as usize].section == 0 {
                    // The image has zero for the special symbols; `runtime.rs` tests their values.
                    theirs[field.clone()].copy_from_slice(&ours[field]);
                } else if section.role != Role::Code {
                    // The image overwrites data, where the driver's linker adds to it.
                    let word = |bytes: &[u8]| u64::from_le_bytes(bytes[field.clone()].try_into().unwrap());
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
