//! `zebin build` and `zebin disasm` with Intel's real programs.

use crate::support::*;
use zebin::{Archive, Module};

#[test]
#[ignore = "needs ocloc"]
fn one_device_gives_oclocs_own_bytes_in_every_release() {
    let sandbox = Sandbox::new();
    for (release, device) in [
        ("current", "bmg-g21"),
        ("current", "dg2"),
        ("legacy", "skl"),
        ("old", "tgllp"),
    ] {
        let folder = ocloc_folder(release);
        sandbox.shell(&format!("{folder}/ocloc -file src/vector.cl -device {device} -options -cl-mad-enable --format zebin -output own -output_no_suffix && (mv own.bin own || true)")).expect(0, &[]);
        for _cold_then_cached in 0..2 {
            sandbox
                .zebin(&format!(
                    "build src/vector.cl -d {} --options -cl-mad-enable --ocloc-path {folder} -o ours",
                    device.to_uppercase()
                ))
                .expect(0, &[]);
            assert!(sandbox.read("ours") == sandbox.read("own"), "{release}");
        }
    }
    assert_eq!(sandbox.path("cache").read_dir().unwrap().count(), 4);
    sandbox
        .zebin(&format!(
            "build src/vector.cl -d bdw --ocloc-path {} -o ours",
            ocloc_folder("legacy")
        ))
        .expect(1, &["patch tokens"]);
    sandbox
        .build("src/vector.cl -d nonesuch -o ours")
        .expect(2, &["does not know this device"]);
    sandbox
        .zebin(&format!(
            "build src/vector.cl -d a770,a380 --ocloc-path {} -o ours",
            ocloc_folder("old")
        ))
        .expect(0, &[]);
    sandbox
        .zebin("check ours -d a770,a380")
        .expect(0, &["64.12.56.5"]);
    sandbox
        .build("--ocloc-help")
        .expect(0, &["-internal_options"]);
}

#[test]
#[ignore = "needs ocloc"]
fn headers_macros_and_odd_paths_work_and_a_changed_header_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.write("é dir/-k é.cl", "\u{feff}#include \"near.h\"\r\n#include <far.h>\r\nkernel void NAME(global T* o) { o[0] = FAR + sizeof(S); }\r\n");
    sandbox.write("other dir/far.h", "#define FAR 1\n#warning far\n");
    for name in ["first", "second"] {
        sandbox.write("é dir/near.h", format!("#define NAME {name}\n"));
        sandbox
            .build(
                "'é dir/-k é.cl' -d a770 -I 'other dir' -D 'T=unsigned int' -D 'S=\"a b\"' -o out",
            )
            .expect(0, &["far.h:2:2: warning: far"]);
        sandbox
            .zebin(&format!("check out -d a770 --expect-kernel {name}"))
            .expect(0, &[]);
    }
}

#[test]
#[ignore = "needs ocloc"]
fn errors_go_to_standard_error_once_with_the_files_name_and_every_failing_device() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/bad.cl", "kernel void k() {\n  int x = y;\n}\n");
    let output = sandbox
        .build("dir/bad.cl -d dg2,pvc,bmg-g21 -o out")
        .expect(1, &["dg2, pvc, bmg-g21"]);
    assert_eq!(
        (
            output.stderr.matches("dir/bad.cl:2:11: error").count(),
            output.stdout.as_str()
        ),
        (1, "")
    );
    sandbox.write("cut.spv", &fixture("vector.spv")[..402]);
    sandbox.build("cut.spv -d dg2 -o out").expect(1, &[]);
    assert!(!sandbox.path("out").exists());
}

#[test]
#[ignore = "needs ocloc and Intel's driver"]
fn several_devices_give_one_archive_that_loads_on_each_and_holds_the_spirv_once() {
    let sandbox = Sandbox::new();
    sandbox
        .build("bin/vector.spv -d bmg-g21,A770,xe-lpgplus,tgllp:rkl -o out")
        .expect(0, &[]);
    sandbox
        .build("bin/vector.spv -d tgllp:rkl,xe-lpgplus,a770,b580 -j1 --no-cache -o again")
        .expect(0, &[]);
    let bytes = sandbox.read("out");
    let members: Vec<_> = Archive::parse(&bytes).unwrap().members().cloned().collect();
    assert_eq!(
        members.iter().map(|it| &*it.name).collect::<Vec<_>>(),
        [
            "64.12.0.0",
            "64.12.1.0",
            "64.dg2",
            "64.12.74.4",
            "64.bmg",
            "generic_ir"
        ]
    );
    assert!(
        members
            .iter()
            .flat_map(|member| Module::parse(member.data))
            .all(|module| !module.has_ir())
    );
    sandbox.zebin("diff out again").expect(0, &[]);
    for device in [
        "tgllp", "rkl", "dg2-g10", "dg2-g11", "arl-h", "bmg-g21", "lnl-m",
    ] {
        sandbox.assert_loads(device, "out");
    }
    assert_eq!(sandbox.load("pvc", "out")["verdict"], "recompiled");
}

fn devices_and_registers(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let dump = sandbox.zebin(&format!("dump --json {file}")).json();
    let modules = dump["modules"].as_array().unwrap().iter();
    modules
        .map(|module| {
            format!(
                "{} {}",
                module["device"].as_str().unwrap(),
                module["kernels"][0]["grf"]
            )
        })
        .collect()
}

#[test]
#[ignore = "needs ocloc"]
fn a_build_does_what_ocloc_would() {
    let sandbox = Sandbox::new();
    sandbox.write("n.h", "#define N 1\n").write(
        "deep/k.cl",
        "#include \"n.h\"\nkernel void k(global int *o) { o[0] = N; }\n",
    );
    sandbox
        .build("deep/k.cl -d xe-hpg -o family.ar")
        .expect(0, &[]);
    assert_eq!(
        devices_and_registers(&sandbox, "family.ar"),
        ["dg2-g10 128", "dg2-g11 128", "dg2-g12 128"]
    );
    for spelling in ["dg2", "12.55.8", "acm-g10"] {
        sandbox.build(&format!("deep/k.cl -d a770,pvc -o out.ar -- -device_options {spelling} -cl-intel-256-GRF-per-thread")).expect(0, &[]);
        assert_eq!(
            devices_and_registers(&sandbox, "out.ar"),
            ["dg2-g10 256", "pvc 128"],
            "{spelling}"
        );
    }
    sandbox
        .build("deep/k.cl -d pvc -o out.bin -- -cpp_file")
        .expect(2, &["-cpp_file"]);

    let from_input = format!(
        "zebin build - -g -d B580 -o out.bin --ocloc-path {}",
        ocloc_folder("current")
    );
    sandbox
        .shell(&format!(
            "{from_input} <deep/k.cl && zebin dump --sections out.bin"
        ))
        .expect(0, &[".debug_info"]);
    sandbox
        .shell(&format!("echo oops | {from_input}"))
        .expect(1, &["B580"]);
}

#[test]
#[ignore = "needs ocloc"]
fn a_comment_in_the_source_is_no_difference() {
    let sandbox = Sandbox::new();
    for name in ["globals", "pointers"] {
        let flags = "-d dg2 --options -cl-std=CL2.0 --internal-options -cl-ext=+__cl_clang_function_pointers";
        let source = sandbox.text(&format!("src/{name}.cl"));
        sandbox
            .write("k.cl", &source)
            .build(&format!("k.cl {flags} -o old"))
            .expect(0, &[]);
        sandbox.write("k.cl", source + "// A comment.\ntypedef int unused;\n");
        sandbox
            .build(&format!("k.cl {flags} -o new"))
            .expect(0, &[]);
        sandbox.zebin("diff old new").expect(0, &["no differences"]);
    }
}
