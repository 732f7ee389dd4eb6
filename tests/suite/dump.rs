//! `zebin dump`.

use crate::support::*;
use serde_json::json;

#[test]
fn the_default_view_is_one_screen() {
    let expected = "\
bin/pointers.dg2.26.27.bin
  device    dg2-g10 (12.55.8), Alchemist
  producer  IGC, 64-bit, 11.2 KiB
  format    zeinfo 1.73, IAB layout 1
  options   -cl-std=CL3.0
  SPIR-V    spirv64-unknown-opencl, 2.1 KiB

  SIMD  GRF  CODE  SLM  PRIVATE  SPILL   STACK  USES               KERNEL
     8  128  1024    0    32896      0  131072  printf-buf,fn-ptr  dispatch
    32  128   592    0        0      0                             neighbour

  SIMD  GRF  CODE  SLM  PRIVATE  SPILL  USES    FUNCTION
     8  128   312    0        0      0          quiet
     8  128   928    0        0      0  printf  say
  Sizes are in bytes: SLM per work group, private and spill per thread.
  The driver reports a call stack as spill. Beside one, SPILL is from the code.
";
    assert_eq!(
        Sandbox::new()
            .zebin("dump bin/pointers.dg2.26.27.bin")
            .expect(0, &[])
            .stdout,
        expected
    );
}

#[test]
fn json_has_every_module_in_file_order_with_null_for_what_is_absent() {
    let json = Sandbox::new()
        .zebin("dump bin/vector.fat.26.27.ar bin/vector.dg2.22.43.bin bin/pointers.dg2.26.27.bin --json")
        .json();
    let column = |key: &str| {
        json["modules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|module| module[key].clone())
            .collect::<serde_json::Value>()
    };
    assert_eq!(
        column("ip_version"),
        json!(["12.55.8", "12.60.7", "20.1.0", null, "12.55.8"])
    );
    assert_eq!(column("iab_version"), json!([1, 1, 1, null, 1]));
    assert_eq!(column("zeinfo_version")[3], "1.20");
    let kernel = &column("kernels")[4][0];
    let function = &column("functions")[4][1];
    let keys = [
        "name",
        "simd",
        "grf",
        "code_bytes",
        "slm_bytes",
        "has_printf_calls",
        "has_indirect_calls",
        "needs_printf_buffer",
    ];
    assert_eq!(
        json!(keys.map(|key| &kernel[key])),
        json!(["dispatch", 8, 128, 1024, 0, false, true, true])
    );
    assert_eq!(
        json!(keys.map(|key| &function[key])),
        json!(["say", 8, 128, 928, 0, true, false, true])
    );
}

#[test]
fn every_fixture_dumps_in_full() {
    let sandbox = Sandbox::new();
    for (name, _) in fixtures() {
        sandbox.zebin(&format!("dump bin/{name} --all")).expect(
            0,
            &["Sections", "Symbols", "Relocations", "Notes", "zeinfo"],
        );
        assert!(
            sandbox
                .zebin(&format!("dump bin/{name} --all --json"))
                .json()["modules"][0]["sections"]
                .is_array()
        );
    }
    sandbox
        .zebin("dump bin/vector-32bit.tgllp.26.27.bin")
        .expect(0, &["32-bit", "spirv32-unknown-opencl"]);
    sandbox
        .write("ngen.bin", ngen_module(false))
        .zebin("dump ngen.bin --args")
        .expect(0, &["nGEN", "gemm(global void*)"]);
}

#[test]
fn functions_get_their_types_from_spirv_or_their_name_or_say_why_not() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("dump bin/library.bmg-g21.26.27.bin --args")
        .expect(
            0,
            &[
                "calls(global float* out, local int* scratch)",
                "fill(global float* out, local int* scratch, int count)",
            ],
        );
    sandbox
        .zebin("strip bin/library.bmg-g21.26.27.bin --ir -o bare.bin")
        .expect(0, &[]);
    sandbox.zebin("dump bare.bin --args").expect(
        0,
        &["first(constant float*)", "fill: argument types unknown"],
    );
}

#[test]
fn a_pattern_selects_by_whole_name_then_by_part_or_wildcard() {
    let sandbox = Sandbox::new();
    let names = ["add", "add2", "_ZTSN2ns4GemmIfEE"];
    sandbox.write(
        "m.bin",
        bytes_of(names.iter().fold(builder("dg2"), |builder, name| {
            builder.kernel(kernel(name), CODE)
        })),
    );
    for (pattern, count) in [
        ("add", 1),
        ("ad", 2),
        ("*2", 1),
        ("ns::Gemm<float>", 1),
        ("Gemm", 1),
    ] {
        assert_eq!(
            sandbox
                .zebin(&format!("dump m.bin --json --kernel '{pattern}'"))
                .json()["modules"][0]["kernels"]
                .as_array()
                .unwrap()
                .len(),
            count,
            "{pattern}"
        );
    }
    sandbox
        .zebin("dump m.bin --kernel absent")
        .expect(2, &["no kernel matches"]);
}

#[test]
fn names_fit_a_terminal_and_are_whole_on_request() {
    let sandbox = Sandbox::new();
    let name = format!("_ZTSN2ns4GemmI{}EE", "N2ns5InnerIfEE".repeat(40));
    sandbox.write(
        "m.bin",
        bytes_of(builder("dg2").kernel(kernel(&name), CODE)),
    );
    let piped = sandbox.zebin("dump m.bin --full-names").stdout;
    assert!(piped.matches("ns::Inner<float>").count() == 40 && !piped.contains('\x1b'));
    let on_terminal = |prefix: &str| {
        sandbox
            .shell(&format!(
                "TERM=xterm script -qec 'stty cols 80 rows 24; {prefix} zebin dump m.bin' /dev/null"
            ))
            .expect(0, &["Gemm<…float…>"])
            .stdout
    };
    assert!(
        on_terminal("NO_COLOR=1")
            .lines()
            .all(|line| line.chars().count() <= 80 && !line.contains('\x1b'))
    );
    assert!(on_terminal("env -u NO_COLOR").contains('\x1b'));
}

#[test]
fn a_lambda_is_shortened_to_the_function_that_holds_it() {
    let sandbox = Sandbox::new();
    let name = "_ZTSZ33integrator_shade_surface_raytracePfiEUlN4sycl7nd_itemILi1EEEE_";
    sandbox.write("m.bin", bytes_of(builder("dg2").kernel(kernel(name), CODE)));
    sandbox
        .shell("script -qec 'stty cols 80; zebin dump m.bin' /dev/null")
        .expect(0, &["_shade_surface_raytrace"]);
}

#[test]
fn hex_folds_repeated_rows() {
    let expected = "\
m.bin: .text.k, 192 bytes
00000000  41 41 41 41 41 41 41 41  41 41 41 41 41 41 41 41  │AAAAAAAAAAAAAAAA│
*
00000040  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  │⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄⋄│
*
000000c0
";
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .write("m.bin", bytes_of(builder("dg2").kernel(kernel("k"), CODE)))
            .zebin("dump m.bin --hex .text.k")
            .stdout,
        expected
    );
    sandbox
        .zebin("dump m.bin --hex .absent")
        .expect(2, &["no section"]);
}

#[test]
fn it_reads_standard_input_and_ends_quietly_on_a_closed_pipe() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("cat bin/vector.pvc.26.27.bin | zebin dump -")
        .expect(0, &["reduce"]);
    assert_eq!(
        sandbox
            .shell("zebin dump bin --hex .spv | head -n1")
            .expect(0, &[])
            .stderr,
        ""
    );
    sandbox
        .shell("zebin dump bin/vector.pvc.26.27.bin >/dev/full")
        .expect(2, &["No space"]);
    sandbox
        .zebin("dump absent bin/vector.pvc.26.27.bin")
        .expect(2, &["absent", "reduce"]);
}

#[test]
fn completions_and_the_manual_page_cover_the_commands() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("completions bash")
        .expect(0, &["--fail-on-regression"]);
    sandbox
        .zebin("man")
        .expect(0, &[".TH zebin", "ZEBIN UNPACK"]);
}
