//! `zebin diff`.

use crate::support::*;
use std::collections::BTreeMap;
use zebin::Part;
use zebin::driver::{Coverage, CoverageTable};
use zebin::format::RelocationType;
use zebin::report::Diff;
use zebin::runtime::Placement;
use zebin::scan::Input;
use zebin::zeinfo::ExecutionEnv;

fn module(kernels: &[(&str, i32)]) -> Vec<u8> {
    let mut builder = builder("dg2");
    for &(name, spill_size) in kernels {
        builder = builder.kernel(
            zebin::zeinfo::Kernel {
                execution_env: ExecutionEnv {
                    spill_size,
                    ..env()
                },
                ..kernel(name)
            },
            CODE,
        );
    }
    bytes_of(builder)
}

#[test]
fn each_change_is_named_and_only_some_are_regressions() {
    let sandbox = Sandbox::new();
    let old = module(&[("a", 64), ("b", 0)]);
    let key = |line: &str| with_text(&old, "simd_size:       16", line);
    let other_device = fixture("vector.pvc.26.27.bin");
    sandbox.write("old", &old);
    for (new, text, regressed) in [
        (
            module(&[("a", 128), ("b", 0)]),
            "a: spill_bytes 64 -> 128",
            true,
        ),
        (
            module(&[("a", 0), ("b", 0)]),
            "a: spill_bytes 64 -> 0",
            false,
        ),
        (module(&[("a", 64)]), "b: removed", true),
        (module(&[("a", 64), ("b", 0), ("c", 0)]), "c: added", false),
        (key("simd_size: 8"), "simd 16 -> 8", true),
        (key("simd_size: 32"), "simd 16 -> 32", false),
        (
            key("simd_size: 16\n      private_size: 4"),
            "private_bytes 0 -> 4",
            true,
        ),
        (
            key("simd_size: 16\n      has_dpas: true"),
            "has_dpas none -> true",
            false,
        ),
        (
            with_contents(&old, ".text.b", 5, &[0]),
            "b: code differs",
            false,
        ),
        (
            bytes_of(builder("dg2").iab_version(Some(2))),
            "iab_version 1 -> 2",
            true,
        ),
        (
            archive(&[("64.dg2", &old), ("64.pvc", &other_device)]),
            "pvc: device added",
            false,
        ),
        (other_device.clone(), "dg2-g10 -> pvc", true),
    ] {
        sandbox
            .write("new", new)
            .zebin("diff old new")
            .expect(1, &[text]);
        assert_eq!(
            sandbox
                .zebin("diff old new --json --fail-on-regression")
                .expect(regressed.into(), &[])
                .json()["regressed"],
            regressed
        );
    }
    sandbox
        .zebin("diff bin/vector.fat.26.27.ar bin/vector.pvc.26.27.bin --fail-on-regression")
        .expect(1, &["bmg-g21: device removed"]);
    sandbox
        .zebin("diff old bin/vector.spv")
        .expect(2, &["SPIR-V"]);
}

#[test]
fn debug_information_layout_and_the_compilers_stamp_do_not_count() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("strip bin/debug.bmg-g21.26.27.bin --debug -o stripped")
        .expect(0, &[]);
    sandbox
        .zebin("diff bin/debug.bmg-g21.26.27.bin stripped")
        .expect(0, &["no differences that count"]);
    sandbox
        .zebin("diff bin/globals.dg2.26.27.bin bin/globals.dg2.26.27.bin")
        .expect(0, &["no differences\n"]);
    let bytes = fixture("vector.bmg-g21.26.27.bin");
    let end = zebin::Module::parse(&bytes)
        .unwrap()
        .decode()
        .unwrap()
        .kernel("add")
        .unwrap()
        .code()
        .len();
    sandbox
        .write(
            "stamped",
            with_contents(&bytes, ".text.add", end - 52, b"hash"),
        )
        .zebin("diff bin/vector.bmg-g21.26.27.bin stamped")
        .expect(0, &[]);
}

#[test]
fn a_kernel_whose_name_repeats_is_paired_within_its_own_module() {
    let library = |modules: &[&[(&str, i32)]]| {
        [
            b"host".to_vec(),
            modules.iter().flat_map(|kernels| module(kernels)).collect(),
        ]
        .concat()
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "old",
        library(&[&[("k", 0), ("x", 0)], &[("k", 64), ("y", 0)]]),
    );
    sandbox
        .write(
            "new",
            library(&[&[("k", 64), ("y", 0)], &[("k", 0), ("x", 0)]]),
        )
        .zebin("diff old new")
        .expect(0, &[]);
    sandbox.write(
        "new",
        library(&[&[("k", 64), ("y", 0)], &[("k", 32), ("x", 0)]]),
    );
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(1, &["k: spill_bytes 0 -> 32", "3 unchanged"]);
}

#[test]
fn a_compiler_upgrade_is_a_few_lines() {
    let output = Sandbox::new()
        .zebin("diff bin/vector.dg2.22.43.bin bin/vector.dg2.26.27.bin")
        .expect(1, &["zeinfo_version 1.20 -> 1.73", "2 changed"]);
    assert!(output.stdout.lines().count() < 18, "{}", output.stdout);
}

#[test]
fn a_worse_verdict_is_a_regression_for_the_chosen_driver() {
    let sandbox = Sandbox::new();
    let bare = bytes_of(builder("bmg-g21").kernel(kernel("k"), CODE));
    sandbox
        .write("old", archive(&[("64.bmg", &bare)]))
        .write("new", archive(&[("64.20.1.0", &bare)]));
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(1, &["lnl-m", "native -> rejected"]);
    sandbox
        .zebin("diff new old --fail-on-regression")
        .expect(0, &["rejected -> native"]);
    sandbox.zebin("diff old new -d bmg-g21").expect(0, &[]);

    sandbox.write("old", &bare).write(
        "new",
        with_text(
            &bare,
            "simd_size:       16",
            "simd_size: 16\n      has_printf_calls: true",
        ),
    );
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(0, &["to 25.31: native -> rejected"]);
    sandbox
        .zebin("diff old new --fail-on-regression --driver 25.18")
        .expect(1, &[]);
}

#[test]
fn a_new_stub_is_a_regression() {
    let sandbox = Sandbox::new();
    let old = module(&[("k", 0)]);
    let stub = with_text(
        &old,
        "    execution_env:",
        "    user_attributes:\n      invalid_kernel: uses-fp64-math\n    execution_env:",
    );
    sandbox.write("old", old).write("new", stub);
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(1, &["k: invalid_kernel none -> uses-fp64-math"]);
    sandbox
        .zebin("diff new old --fail-on-regression")
        .expect(0, &[]);
}

#[test]
fn a_pointer_in_data_and_the_name_of_a_global_count() {
    let with_pointer = |second: &'static str, target: &'static str| {
        let module = builder("dg2")
            .kernel(kernel("k"), CODE)
            .variables(&[0; 24], 0);
        let module =
            module
                .symbol("a", Part::Variables, 8, 8)
                .symbol(second, Part::Variables, 16, 8);
        bytes_of(module.relocation(Part::Variables, 0, RelocationType::ADDRESS, target, 0))
    };
    let sandbox = Sandbox::new();
    sandbox.write("old", with_pointer("b", "a"));
    sandbox
        .write("new", with_pointer("b", "b"))
        .zebin("diff old new")
        .expect(1, &["pointers", "to a+0", "to b+0"]);
    sandbox
        .write("new", with_pointer("c", "a"))
        .zebin("diff old new")
        .expect(1, &["globals b of 8 bytes", "-> c of 8 bytes"]);
}

/// Returns all that a runtime gets from a module: its verdicts, and each linked segment by its
/// name.
fn as_loaded(bytes: &[u8]) -> Option<(CoverageTable, BTreeMap<String, Vec<u8>>)> {
    let module = zebin::Module::parse(bytes).ok()?;
    let decoded = module.decode().ok()?;
    let linker = decoded.linker().ok()?;
    let address = |name: &str| {
        name.bytes().fold(1u64, |sum, byte| {
            sum.wrapping_mul(31).wrapping_add(byte.into())
        }) << 12
    };
    let addresses: Vec<_> = linker
        .segments()
        .iter()
        .map(|segment| address(segment.name))
        .collect();
    let placement = Placement {
        segments: &addresses,
        imports: &|name| Some(address(name)),
        work_partition: None,
    };
    let mut images = BTreeMap::new();
    for (index, segment) in linker.segments().iter().enumerate() {
        let mut memory = vec![0; Some(segment.size).filter(|&size| size < 1 << 20)? as usize];
        linker.load(index, &placement, &mut memory).ok()?;
        memory.truncate(
            memory
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1),
        );
        images.insert(segment.name.into(), memory);
    }
    Some((
        Coverage::of(bytes).table(&["dg2", "bmg-g21", "lnl-m"].map(device)),
        images,
    ))
}

#[test]
fn files_that_load_or_link_differently_always_differ() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut compared = 0;
    for old in [
        crate::driver::scratch_module("dg2", Some(1)),
        crate::driver::scratch_module("bmg-g21", None),
    ] {
        let loaded = as_loaded(&old).unwrap();
        for _ in 0..1500 {
            let offset = random.usize(..old.len());
            let new = patched(&old, offset, &[old[offset] ^ (1 << random.u8(..8))]);
            if as_loaded(&new).is_none_or(|new| new == loaded) {
                continue;
            }
            let report = Diff::default().run(
                &Input::from_bytes("old", old.clone()),
                &Input::from_bytes("new", new),
                |_| {},
            );
            assert_ne!(
                report.unwrap().differs,
                Some(false),
                "a bit of byte {offset} went unseen"
            );
            compared += 1;
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn files_that_swap_their_modules_differ() {
    let sandbox = Sandbox::new();
    let alchemist = fixture("vector.dg2.26.27.bin");
    let spilling = fixture("spill.dg2.26.27.bin");
    sandbox.write("old/1", &alchemist).write("old/2", &spilling);
    sandbox.write("new/1", &spilling).write("new/2", &alchemist);
    sandbox
        .zebin("diff old new")
        .expect(1, &["1: it holds other modules"]);
    let battlemage = fixture("vector.bmg-g21.26.27.bin");
    sandbox
        .write("old/2", &battlemage)
        .write("new/1", &battlemage);
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(1, &["native -> recompiled"]);
}

#[test]
fn spirv_that_is_cut_short_is_a_regression() {
    let old = fixture("vector.bmg-g21.26.27.bin");
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "new",
            with_section(&old, ".spv", &fixture("vector.spv")[..100]),
        )
        .write("old", old);
    sandbox
        .zebin("check new -d pvc")
        .expect(1, &["rejected", "cut short"]);
    sandbox
        .zebin("diff old new --fail-on-regression")
        .expect(1, &["recompiled -> rejected"]);
}
