//! What `check` says for the device, API and release that the user names.

use crate::support::*;
use zebin::Api;
use zebin::driver::Coverage;

const ONE: &str = "_ZTSN2ns3OneIfEE";

pub fn module(device: &str, kernels: &[&str]) -> Vec<u8> {
    bytes_of(kernels.iter().fold(builder(device), |module, name| {
        module.kernel(kernel(name), CODE)
    }))
}

fn library(programs: &[&[u8]]) -> Vec<u8> {
    [&b"host"[..], &programs.concat()].concat()
}

#[test]
fn the_api_decides_the_verdict_and_the_status() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("check bin/vector.dg2.26.27.bin -d a770")
        .expect(0, &["the OpenCL driver differs: recompiled"]);
    sandbox
        .zebin("check bin/vector.dg2.26.27.bin -d a770 --api OpenCL")
        .expect(
            1,
            &["dg2-g10: recompiled", "Level Zero driver differs: native"],
        );
    sandbox
        .zebin("check bin/library.bmg-g21.26.27.bin --api opencl")
        .expect(1, &["error[unresolved]"]);
    let json = sandbox
        .zebin("check bin/library.bmg-g21.26.27.bin -d b580 --api opencl --json")
        .expect(1, &[])
        .json();
    let verdict = &json["programs"][0]["verdicts"][0];
    assert_eq!(
        [
            &verdict["verdict"],
            &verdict["opencl_verdict"],
            &verdict["level_zero_verdict"]
        ],
        ["rejected", "rejected", "native"]
    );
    sandbox
        .zebin("check bin/vector.dg2.26.27.bin --api vulkan")
        .expect(2, &["level-zero and opencl"]);
}

#[test]
fn the_release_decides_the_verdict_and_the_others_are_named() {
    let sandbox = Sandbox::new();
    let note = "rejected on bmg-g21 by releases 24.45 to 25.31: the driver does not know the key has_printf_calls";
    sandbox
        .zebin("check bin/printf.bmg-g21.26.27.bin")
        .expect(0, &[note]);
    sandbox
        .zebin("check bin/printf.bmg-g21.26.27.bin -d b580")
        .expect(0, &[note]);
    for [release, status] in [
        ["24.39", "0"],
        ["24.45", "1"],
        ["25.18.33578.6", "1"],
        ["25.18.33578.77", "0"],
        ["25.31", "1"],
        ["25.35.35096.9", "0"],
    ] {
        let output = sandbox.zebin(&format!(
            "check bin/printf.bmg-g21.26.27.bin -d b580 --driver {release}"
        ));
        assert!(
            !output
                .expect(status.parse().unwrap(), &[])
                .stdout
                .contains("by release"),
            "{release}"
        );
    }
    sandbox
        .zebin("check bin/vector.ptl-h.26.27.bin --driver 24.35")
        .expect(1, &["24.35 does not support ptl-h"]);
    sandbox
        .zebin("check bin/vector.skl.24.35.bin -d skl --driver 26.27")
        .expect(1, &["needs releases up to 24.35"]);
    sandbox
        .zebin("check bin/vector.skl.24.35.bin --driver 21.40")
        .expect(2, &["older than 22.43"]);
}

#[test]
fn a_recent_key_counts_even_with_its_default_value() {
    let bytes = with_text(
        &module("b580", &["has_printf_calls"]),
        "simd_size:",
        "require_iab: false\n      simd_size:",
    );
    let others = Coverage::of(&bytes).other_releases(&device("b580"), Api::LevelZero);
    assert_eq!(
        others
            .iter()
            .map(|other| other.releases.to_string())
            .collect::<Vec<_>>(),
        ["24.45 to 25.18"]
    );
}

#[test]
fn a_recompile_is_rejected_or_else_unproven() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("check bin/doubles.pvc.26.27.bin -d a380")
        .expect(1, &["rejected", "no doubles, which kernel precise uses"]);
    sandbox
        .zebin("check bin/doubles.pvc.26.27.bin -d b580")
        .expect(1, &["recompiled", "unproven", "--try-compile"]);
    sandbox
        .zebin("check bin/images.dg2.26.27.bin -d pvc")
        .expect(1, &["rejected", "no images"]);
    sandbox
        .zebin("check bin/pointers.dg2.26.27.bin -d pvc")
        .expect(1, &["at risk from function pointers"]);
    sandbox
        .zebin("check bin/doubles-stub.dg2.26.27.bin -d tgllp")
        .expect(1, &["recompiled", "become stubs"]);
}

#[test]
#[ignore = "needs ocloc"]
fn a_trial_compile_settles_a_recompile_through_the_cache() {
    let sandbox = Sandbox::new();
    let try_compile = |arguments: &str| {
        sandbox.zebin(&format!(
            "check {arguments} --try-compile --ocloc-path {}",
            ocloc_folder("current")
        ))
    };
    for _cold_then_cached in 0..2 {
        let output = try_compile("bin/doubles.pvc.26.27.bin -d b580")
            .expect(1, &["recompiled", "a trial compile succeeded"]);
        assert!(!output.stdout.contains("unproven"));
        assert_eq!(sandbox.path("cache").read_dir().unwrap().count(), 1);
    }
    try_compile("bin/doubles.pvc.26.27.bin -d a380")
        .expect(1, &["rejected", "Double type is not supported"]);
    let assembly = r#"kernel void k(global int *o) { int x; __asm__ volatile("nonsense %0" : "=rw"(x)); o[0] = x; }"#;
    sandbox.write("k.cl", assembly).shell(&format!(
        "{}/ocloc -file k.cl -device pvc -spv_only -output k -output_no_suffix",
        ocloc_folder("current")
    ));
    sandbox.write(
        "k.bin",
        bytes_of(
            builder("pvc")
                .kernel(kernel("k"), CODE)
                .section(".spv", &sandbox.read("k.spv")),
        ),
    );
    sandbox
        .zebin("check k.bin -d b580")
        .expect(1, &["recompiled", "at risk from inline assembly"]);
    assert_eq!(
        try_compile("k.bin -d b580 --json").json()["programs"][0]["verdicts"][0]["verdict"],
        "rejected"
    );
    assert_eq!(sandbox.load("bmg-g21", "k.bin")["verdict"], "rejected");

    let options = b"-cl-mad-enable -igc_opts 'ShaderDumpEnable=1,DumpToCurrentDir=1'";
    sandbox.write(
        "k.bin",
        bytes_of(
            builder("pvc")
                .section(".spv", &fixture("vector.spv"))
                .section(".misc.buildOptions", options),
        ),
    );
    try_compile("k.bin -d b580").expect(1, &["succeeded (without the options -igc_opts"]);
    try_compile("k.bin -d skl").expect(2, &["does not know this device"]);
}

#[test]
fn a_stub_is_shown_warned_of_and_no_expected_kernel() {
    let sandbox = Sandbox::new();
    let stub = "bin/doubles-stub.dg2.26.27.bin";
    let kernels = &sandbox.zebin(&format!("dump {stub} --json")).json()["modules"][0]["kernels"];
    assert_eq!(kernels[0]["invalid_kernel"], "uses-fp64-math");
    assert_eq!(
        kernels[1].get("invalid_kernel"),
        Some(&serde_json::Value::Null)
    );
    sandbox.zebin(&format!("dump {stub}")).expect(
        0,
        &["invalid kernel precise can never launch: uses-fp64-math"],
    );
    sandbox
        .zebin(&format!("check {stub} --expect-kernel rough"))
        .expect(0, &["warning[invalid-kernel] kernel precise"]);
    sandbox
        .zebin(&format!("check {stub} --expect-kernel precise"))
        .expect(1, &["precise for dg2-g10 is a stub"]);
}

#[test]
fn a_library_has_totals_for_each_file_and_each_warning_once() {
    let sandbox = Sandbox::new();
    let odd = |device| {
        with_text(
            &module(device, &["k"]),
            "grf_count:       128",
            "grf_count: 9999",
        )
    };
    let fat = archive(&[("64.dg2", &odd("dg2")), ("64.pvc", &odd("pvc"))]);
    sandbox
        .write("libs/a.so", library(&[&fat, &fat]))
        .write("libs/b.so", library(&[&fixture("vector.dg2.26.27.bin")]));
    let output = sandbox.zebin("check libs -d pvc,dg2").expect(
        1,
        &[
            "libs/a.so: pvc (12.60.7): 2 programs: 2 native, 0 recompiled, 0 rejected",
            "libs/b.so: pvc (12.60.7): 1 program: 0 native, 1 recompiled, 0 rejected",
            "\npvc (12.60.7): 3 programs: 2 native, 1 recompiled, 0 rejected",
            "libs/a.so (4 modules for dg2-g10, pvc): warning[implausible]",
            "4 warnings",
        ],
    );
    assert_eq!(output.stdout.matches("warning[").count(), 1);
    assert_eq!(
        sandbox.zebin("check libs -d pvc --json").json()["files"][1]["verdicts"]["pvc"]["recompiled"],
        1
    );
}

#[test]
fn a_stray_member_does_not_split_an_archive() {
    let sandbox = Sandbox::new();
    let battlemage = fixture("vector.bmg-g21.26.27.bin");
    for name in ["64.20.1.0", "20.1.0"] {
        sandbox.write(
            "fat",
            archive(&[(name, &battlemage), ("NOTICE", b"hi"), ("pad_1", &[0; 64])]),
        );
        let json = sandbox
            .zebin("check fat -d lnl-m --json")
            .expect(1, &[])
            .json();
        assert_eq!(json["programs"].as_array().unwrap().len(), 1);
        assert_eq!(json["programs"][0]["verdicts"][0]["verdict"], "rejected");
        sandbox.zebin("strip fat --ir -o stripped").expect(0, &[]);
        assert_eq!(member_names(&sandbox.read("stripped")), [name, "NOTICE"]);
    }
}

#[test]
fn a_whole_name_anywhere_in_the_input_rules_out_the_longer_ones() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lib",
        library(&[
            &module("dg2", &["add_bias", ONE]),
            &module("pvc", &["add", "ns_add", "sub"]),
        ]),
    );
    let selected = |patterns: &str| {
        let json = sandbox
            .zebin(&format!("dump lib --json {patterns}"))
            .expect(0, &[])
            .json();
        let kernels = json["modules"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|module| module["kernels"].as_array().unwrap());
        kernels
            .map(|kernel| kernel["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(selected("-k add"), "add");
    assert_eq!(selected("-k add -d dg2"), "add_bias");
    assert_eq!(selected("-k ad"), "add_bias add ns_add");
    assert_eq!(
        selected("-k sub -k 'typeinfo name for ns::One<float>'"),
        format!("{ONE} sub")
    );
    sandbox
        .zebin("dump lib -k sub -k add_baís")
        .expect(2, &["no kernel matches", "add_bias"]);
}

#[test]
fn an_expected_kernel_takes_any_spelling_but_no_piece_of_a_word() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lib",
        library(&[
            &module("dg2", &["add_bias", ONE]),
            &module("pvc", &["add", ONE]),
        ]),
    );
    for pattern in [
        ONE,
        "typeinfo name for ns::One<float>",
        "One<float>",
        "add*",
    ] {
        sandbox
            .zebin(&format!("check lib --expect-kernel '{pattern}'"))
            .expect(0, &[]);
    }
    sandbox
        .zebin("check lib --expect-kernel add")
        .expect(1, &["no kernel add for dg2-g10", "1 error"]);
    sandbox
        .zebin("check lib --expect-kernel add_bia")
        .expect(1, &["the nearest names are add_bias"]);
}

#[test]
fn devices_are_listed_by_code_name_and_a_miss_suggests() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("devices Arrow Lake")
        .expect(0, &["arl-s", "the same build as mtl-u", "arl-h"]);
    sandbox
        .zebin("check bin/vector.pvc.26.27.bin -d 'Arrow Lake'")
        .expect(1, &["arl-s: recompiled", "arl-h: recompiled"]);
    sandbox
        .zebin("devices batlemage")
        .expect(2, &["the nearest names are Battlemage"]);
}

#[test]
fn verdicts_name_the_member_the_reason_and_the_other_driver() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("check bin/vector.fat.26.27.ar --device A770,b580")
        .expect(
            0,
            &[
                "dg2-g10: native from member 64.dg2",
                "OpenCL driver differs",
            ],
        );
    sandbox
        .zebin("check bin/vector.fat.26.27.ar --device lnl-m")
        .expect(
            1,
            &["rejected", "64.20.1.0 would load under the name 64.bmg"],
        );
    sandbox
        .zebin("check bin/vector.pvc.26.27.bin --device dg2")
        .expect(1, &["recompiled: it was built for pvc"]);
    sandbox
        .zebin("check bin/vector.pvc.26.27.bin --device nonesuch")
        .expect(2, &["unknown device"]);
    sandbox.zebin("check bin/vector.spv").expect(2, &["SPIR-V"]);
}
