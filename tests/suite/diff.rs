//! `zebin diff`.

use crate::support::*;
use zebin::zeinfo::ExecutionEnv;

fn module(kernels: &[(&str, i32)]) -> Vec<u8> {
    let mut builder = builder("dg2");
    for &(name, spill_size) in kernels {
        builder = builder.kernel(
            zebin::zeinfo::Kernel { execution_env: ExecutionEnv { spill_size, ..env() }, ..kernel(name) },
            CODE,
        );
    }
    bytes_of(builder)
}

#[test]
fn each_change_is_named_and_only_some_are_regressions() {
    let (sandbox, old) = (Sandbox::new(), module(&[("a", 64), ("b", 0)]));
    let key = |line: &str| with_text(&old, "simd_size:       16", line);
    let other_device = fixture("vector.pvc.26.27.bin");
    sandbox.write("old", &old);
    for (new, text, regressed) in [
        (module(&[("a", 128), ("b", 0)]), "a: spill_bytes 64 -> 128", true),
        (module(&[("a", 0), ("b", 0)]), "a: spill_bytes 64 -> 0", false),
        (module(&[("a", 64)]), "b: removed", true),
        (module(&[("a", 64), ("b", 0), ("c", 0)]), "c: added", false),
        (key("simd_size: 8"), "simd 16 -> 8", true),
        (key("simd_size: 32"), "simd 16 -> 32", false),
        (key("simd_size: 16\n      private_size: 4"), "private_bytes 0 -> 4", true),
        (key("simd_size: 16\n      has_dpas: true"), "has_dpas none -> true", false),
        (with_contents(&old, ".text.b", 5, &[0]), "b: code differs", false),
        (bytes_of(builder("dg2").iab_version(Some(2))), "iab_version 1 -> 2", true),
        (archive(&[("64.dg2", &old), ("64.pvc", &other_device)]), "pvc: device added", false),
        (other_device.clone(), "dg2-g10 -> pvc", true),
    ] {
        sandbox.write("new", new).zebin("diff old new").expect(1, &[text]);
        assert_eq!(
            sandbox.zebin("diff old new --json --fail-on-regression").expect(regressed.into(), &[]).json()["regressed"],
            regressed
        );
    }
    sandbox
        .zebin("diff bin/vector.fat.26.27.ar bin/vector.pvc.26.27.bin --fail-on-regression")
        .expect(1, &["bmg-g21: device removed"]);
    sandbox.zebin("diff old bin/vector.spv").expect(2, &["SPIR-V"]);
}

#[test]
fn debug_information_layout_and_the_compilers_stamp_do_not_count() {
    let sandbox = Sandbox::new();
    sandbox.zebin("strip bin/debug.bmg-g21.26.27.bin --debug --ir -o stripped").expect(0, &[]);
    sandbox.zebin("diff bin/debug.bmg-g21.26.27.bin stripped").expect(0, &["no differences"]);
    sandbox.zebin("diff bin/globals.dg2.26.27.bin bin/globals.dg2.26.27.bin").expect(0, &[]);
    let bytes = fixture("vector.bmg-g21.26.27.bin");
    let end = zebin::Module::parse(&bytes).unwrap().decode().unwrap().kernel("add").unwrap().code().len();
    sandbox
        .write("stamped", with_contents(&bytes, ".text.add", end - 52, b"hash"))
        .zebin("diff bin/vector.bmg-g21.26.27.bin stamped")
        .expect(0, &[]);
}

#[test]
fn a_kernel_whose_name_repeats_is_paired_within_its_own_module() {
    let library = |modules: &[&[(&str, i32)]]| {
        [b"host".to_vec(), modules.iter().flat_map(|kernels| module(kernels)).collect()].concat()
    };
    let sandbox = Sandbox::new();
    sandbox.write("old", library(&[&[("k", 0), ("x", 0)], &[("k", 64), ("y", 0)]]));
    sandbox
        .write("new", library(&[&[("k", 64), ("y", 0)], &[("k", 0), ("x", 0)]]))
        .zebin("diff old new")
        .expect(0, &[]);
    sandbox.write("new", library(&[&[("k", 64), ("y", 0)], &[("k", 32), ("x", 0)]]));
    sandbox.zebin("diff old new --fail-on-regression").expect(1, &["k: spill_bytes 0 -> 32", "3 unchanged"]);
}

#[test]
fn a_compiler_upgrade_is_a_few_lines() {
    let output = Sandbox::new()
        .zebin("diff bin/vector.dg2.22.43.bin bin/vector.dg2.26.27.bin")
        .expect(1, &["zeinfo_version 1.20 -> 1.73", "2 changed"]);
    assert!(output.stdout.lines().count() < 12, "{}", output.stdout);
}
