//! What `strip`, `merge` and `build` do to the verdicts.

use crate::real_drivers::*;
use crate::support::*;
use crate::verdicts::module;
use zebin::Verdict;
use zebin::driver::Coverage;

#[test]
fn strip_keeps_all_that_any_driver_uses_on_a_kept_device() {
    let sandbox = Sandbox::new();
    let bindless = with_section(&fixture("vector.dg2.26.27.bin"), ".spv", b"");
    sandbox.write(
        "fat",
        archive(&[
            ("64.dg2", &bindless),
            ("64.pvc", &fixture("vector.pvc.26.27.bin")),
            ("generic_ir", &shared_ir()),
        ]),
    );
    sandbox
        .zebin("strip fat --keep-device a770 -o out")
        .expect(0, &["lost on pvc: native -> recompiled"]);
    assert_eq!(member_names(&sandbox.read("out")), ["64.dg2", "generic_ir"]);
    sandbox
        .zebin("strip fat --keep-device a770 --ir -o out")
        .expect(
            0,
            &["with OpenCL, releases 24.22 to 26.27: recompiled -> rejected"],
        );
    sandbox
        .zebin("strip fat --keep-device a770 --ir --api opencl -o out")
        .expect(1, &["needs the SPIR-V"]);
    sandbox
        .zebin("strip bin/vector.dg2.26.27.bin --ir -o out")
        .expect(0, &["lost on dg2-g10 with OpenCL"]);

    sandbox
        .zebin("strip fat --keep-device b580 -o out")
        .expect(0, &[]);
    sandbox
        .zebin("check out -d b580")
        .expect(1, &["recompiled from member generic_ir"]);
    sandbox
        .zebin("check out")
        .expect(0, &["warning[no-native-code]"]);
    sandbox
        .zebin("check out --max-spill 0")
        .expect(2, &["no native code to hold to the gates"]);
}

#[test]
fn strip_never_worsens_a_kept_device_under_any_driver() {
    for (name, bytes) in fixtures()
        .into_iter()
        .filter(|(name, _)| name.ends_with(".ar"))
    {
        let before = Coverage::of(&bytes);
        for device in before.devices() {
            let mut strip = zebin::edit::Strip::default();
            strip.keep_devices = vec![device];
            match strip.apply(&bytes) {
                Ok(stripped) => assert_eq!(
                    before
                        .table(&[device])
                        .losses_to(&Coverage::of(&stripped.bytes).table(&[device])),
                    [],
                    "{name}"
                ),
                Err(_) => assert_eq!(
                    zebin::select(&bytes, device).verdict,
                    Verdict::Rejected,
                    "{name} on {device}"
                ),
            }
        }
    }
}

#[test]
fn merge_shares_the_spirv_only_if_every_module_has_the_same() {
    let sandbox = Sandbox::new();
    let with_spirv = |device| {
        bytes_of(
            builder(device)
                .kernel(kernel("k"), CODE)
                .section(".spv", &fixture("vector.spv")),
        )
    };
    sandbox
        .write("a", with_spirv("pvc"))
        .write("b", with_spirv("tgllp"))
        .write("c", module("tgllp", &["k"]));
    assert_eq!(sandbox.zebin("merge a b -o out").expect(0, &[]).stderr, "");
    sandbox
        .zebin("check out -d b580")
        .expect(1, &["recompiled from member generic_ir"]);
    sandbox
        .zebin("merge a c -o out")
        .expect(0, &["recompilation is lost"]);

    sandbox.write(
        "edited",
        with_section(&fixture("vector.dg2.26.27.bin"), ".spv", b""),
    );
    sandbox
        .zebin("merge bin/vector-generic-ir.fat.26.27.ar edited -o out")
        .expect(0, &["recompilation is lost"]);
    sandbox
        .zebin("check out -d a770 --api opencl")
        .expect(1, &["rejected"]);
}

#[test]
fn merge_names_the_releases_that_it_loses_and_serves_the_one_that_is_asked_for() {
    let sandbox = Sandbox::new();
    let inputs = "bin/vector-no-ir.bmg-g21.26.27.bin bin/vector.pvc.26.27.bin";
    sandbox.zebin(&format!("merge {inputs} -o out")).expect(
        0,
        &["lost on lnl-m with releases 24.48 to 25.40: native -> rejected"],
    );
    sandbox
        .zebin(&format!("merge {inputs} --driver 25.05 -o out"))
        .expect(0, &[]);
    sandbox
        .zebin("check out -d lnl-m,b580 --driver 25.05")
        .expect(0, &[]);
    sandbox
        .zebin("merge bin/printf.bmg-g21.26.27.bin --driver 25.05 -o out")
        .expect(1, &["has_printf_calls"]);
}

#[test]
#[ignore = "needs ocloc and Intel's drivers"]
fn a_build_loads_on_arrow_lake_s_and_with_the_release_that_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox
        .build("src/vector.cl -d arl-s,b580 -o out")
        .expect(0, &[]);
    for device in ["arl-s", "mtl-u", "mtl-h", "lnl-m"] {
        sandbox.assert_loads(device, "out");
    }
    sandbox
        .zebin("check out -d arl-s,mtl-u --driver 24.35")
        .expect(0, &[]);
    sandbox
        .build("src/printf.cl -d b580 --driver 25.05 -o out")
        .expect(1, &["has_printf_calls"]);
    sandbox
        .build("src/vector.cl -d a770 --api opencl -o out")
        .expect(1, &["would be recompiled on a770"]);
    sandbox
        .zebin("merge bin/vector.dg2.26.27.bin -o one")
        .expect(0, &[]);
    assert_agreement(
        ["pvc", "tgllp"].into_iter().flat_map(Simulation::all_of),
        &[Case::new("merged", sandbox.read("one"))],
    );
}

#[test]
fn a_build_fails_if_the_compiler_drops_a_kernel() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "ocloc",
        "[ \"$1\" = ids ] && exit; for out; do :; done; cp printf.dg2.26.27.bin $out/out.bin",
    );
    sandbox
        .zebin("build bin/vector.spv -d dg2 --ocloc-path . -o out")
        .expect(1, &["missing from the output: add, reduce"]);
}
