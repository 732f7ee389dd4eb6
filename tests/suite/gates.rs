//! A gate passes only for what it has seen.

use crate::support::*;
use zebin::scan::{ContainerKind, Input};

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).unwrap()
}

fn sound() -> Vec<u8> {
    fixture("vector.dg2.26.27.bin")
}

/// Builds `lib.so`, whose section of device code has these bytes.
fn host_library(sandbox: &Sandbox, device_code: &[u8]) {
    sandbox.write("images", device_code);
    sandbox.write(
        "host.c",
        r#"__asm__(".section OFFLOAD_DEVICE_CODE,\"a\"\n.incbin \"images\"\n.text");"#,
    );
    sandbox
        .shell("cc -shared -fPIC host.c -o lib.so")
        .expect(0, &[]);
}

#[test]
fn a_member_is_checked_by_its_location() {
    let sandbox = Sandbox::new();
    let dump = sandbox
        .zebin("dump bin/vector.fat.26.27.ar -d pvc --json")
        .json();
    let location = dump["modules"][0]["location"].as_str().unwrap();
    sandbox
        .zebin(&format!("check {location} -d pvc"))
        .expect(0, &["native"]);
    sandbox
        .zebin(&format!("check {location} -d pvc --max-slm 0"))
        .expect(1, &["error[gate]"]);
    sandbox
        .zebin(&format!("check {location} -d b580"))
        .expect(1, &["recompiled"]);
}

#[test]
fn no_cut_of_a_compressed_image_passes() {
    let spilling = zstd(&fixture("spill.dg2.26.27.bin"));
    let sandbox = Sandbox::new();
    for first in [
        zstd(&sound()),
        sound(),
        [b"host", &sound()[..], &[7; 999]].concat(),
    ] {
        for length in [4, 5, 9, 12, 200, spilling.len() - 1] {
            sandbox.write("file", [&first, &spilling[..length]].concat());
            sandbox
                .zebin("check file --max-spill 0")
                .expect(1, &["breaks off"]);
        }
    }
}

#[test]
fn no_cut_of_a_host_library_or_a_static_one_passes() {
    let sandbox = Sandbox::new();
    host_library(
        &sandbox,
        &[sound(), vec![0; 4096], fixture("spill.dg2.26.27.bin")].concat(),
    );
    sandbox
        .shell("cc -c host.c && ar rc lib.a host.o")
        .expect(0, &[]);
    sandbox.write("folder/sound.bin", sound());
    for name in ["lib.so", "lib.a"] {
        let whole = sandbox.read(name);
        let spilling = Input::open(sandbox.path(name))
            .unwrap()
            .programs()
            .last()
            .unwrap()
            .location
            .offsets[0] as usize;
        for length in [2, 30, 100, spilling - 2000, whole.len() - 2] {
            let output = sandbox
                .write("folder/cut", &whole[..length])
                .zebin("check folder")
                .expect(1, &["folder/cut"]);
            assert!(!output.stderr.contains("none inside"), "{name} at {length}");
        }
    }
}

#[test]
fn what_is_not_opened_is_named_and_does_not_pass() {
    let sandbox = Sandbox::new();
    host_library(&sandbox, b"a compression of the future");
    let with_dictionary = zstd::bulk::Compressor::new(1)
        .unwrap()
        .compress(&sound())
        .unwrap();
    for (name, bytes, reason) in [
        ("k.gz", b"\x1f\x8b\x08\0".to_vec(), "gzip"),
        ("k.xz", b"\xfd7zXZ\0".to_vec(), "xz"),
        ("k.bz2", b"BZh41AY&SY".to_vec(), "bzip2"),
        ("k.whl", b"PK\x03\x04".to_vec(), "wheel"),
        ("k.a", b"!<thin>\n".to_vec(), "thin archive"),
        (
            "k.zst",
            patched(&with_dictionary, 4, &[with_dictionary[4] | 1]),
            "dictionary",
        ),
        ("nested", zstd(b"\x1f\x8b\x08\0"), "gzip"),
        ("k.bin", Vec::new(), "empty"),
        ("k.bin", vec![0; 9000], "all zeros"),
        (
            "k.bin",
            b"version https://git-lfs.example/spec/v1\n".to_vec(),
            "LFS",
        ),
        ("cut", sound()[..4].to_vec(), "first header"),
        (
            "cut",
            fixture("vector.fat.26.27.ar")[..15268].to_vec(),
            "ends in padding",
        ),
        ("old", fixture("vector.patch-tokens"), "patch tokens"),
        ("lib.so", sandbox.read("lib.so"), "not recognised"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("d/sound.bin", sound())
            .write("d/__init__.py", "")
            .zebin("check d --max-spill 0")
            .expect(0, &[]);
        sandbox.write(&format!("d/{name}"), bytes);
        for command in [
            "check d --max-spill 0",
            "check d -d dg2",
            "dump d",
            "diff d d",
            &format!("check d/{name}"),
        ] {
            let output = sandbox.zebin(command);
            let text = output.stdout + &output.stderr;
            assert!(
                output.status > 0 && text.contains(name) && text.contains(reason),
                "{command}: {text}"
            );
            assert!(
                !text.contains("none inside") && !text.contains("no differences"),
                "{command}: {text}"
            );
        }
        assert_eq!(sandbox.zebin("check d --json").json()["passed"], false);
        assert!(sandbox.zebin("diff d d --json").json()["differs"].is_null());
    }
}

#[test]
fn links_are_followed_and_each_file_counts_once() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/real.bin", sound())
        .write("elsewhere/spill.bin", fixture("spill.dg2.26.27.bin"));
    sandbox.shell("cd d; ln -s real.bin a; ln real.bin twin; ln -s ../elsewhere x; ln -s ../elsewhere y; ln -s . self; ln -s ../d ../elsewhere/back").expect(0, &[]);
    let files: Vec<_> = Input::open(sandbox.path("d"))
        .unwrap()
        .files()
        .map(std::path::Path::to_owned)
        .collect();
    assert_eq!(
        files,
        [sandbox.path("d/real.bin"), sandbox.path("d/x/spill.bin")]
    );
    sandbox
        .zebin("check d --max-spill 0")
        .expect(1, &["d/x/spill.bin"]);
    sandbox
        .shell("ln -s nowhere d/gone.bin; zebin check d")
        .expect(2, &["d/gone.bin: No such file"]);
}

#[test]
fn counts_are_true_past_the_listing_limit() {
    let names: Vec<_> = (0..150).map(|index| format!("k{index}")).collect();
    let mut module = builder("dg2");
    for name in &names {
        let mut spilling = kernel(name);
        spilling.execution_env.spill_size = 64;
        module = module.kernel(spilling, CODE);
    }
    let sandbox = Sandbox::new();
    sandbox
        .write("m", bytes_of(module))
        .zebin("check m --max-spill 0")
        .expect(1, &["150 errors", "50 more"]);
    assert_eq!(
        sandbox.zebin("check m --max-spill 0 --json").json()["totals"]["errors"],
        150
    );
}

#[test]
fn a_flag_takes_effect_or_is_refused() {
    let sandbox = Sandbox::new();
    for flags in [
        "--notes --top 1",
        "--modules --sort spill",
        "--all --kernels",
        "--hex 1 --top 1",
        "--hex 1 --notes",
    ] {
        sandbox
            .zebin(&format!("dump bin/vector.dg2.26.27.bin {flags}"))
            .expect(2, &["cannot be used with"]);
    }
    let text = sandbox
        .zebin("dump bin/vector.dg2.26.27.bin --zeinfo -k reduce")
        .expect(0, &[])
        .stdout;
    let zeinfo = zebin::zeinfo::ZeInfo::decode(text.as_bytes()).unwrap();
    assert_eq!(
        zeinfo
            .kernels
            .iter()
            .map(|kernel| kernel.name)
            .collect::<Vec<_>>(),
        ["reduce"]
    );
    let written = sandbox
        .zebin("extract bin/vector.dg2.26.27.bin --zeinfo -k reduce -o out")
        .stdout;
    assert_eq!(sandbox.text(written.trim()), text);
}

#[test]
fn a_large_file_gives_the_same_modules_read_or_mapped_and_survives_its_truncation() {
    let sandbox = Sandbox::new();
    let images = [
        fixture("vector.fat.26.27.ar"),
        zstd(&fixture("vector.fat.24.35.ar")),
        vec![1; 17 << 20],
        sound(),
    ];
    host_library(&sandbox, &images.concat());
    let input = Input::open(sandbox.path("lib.so")).unwrap();
    let modules: Vec<_> = input
        .programs()
        .flat_map(|program| program.modules)
        .collect();
    let in_memory = Input::from_bytes(sandbox.path("lib.so"), sandbox.read("lib.so"));
    let expected: Vec<_> = in_memory
        .programs()
        .flat_map(|program| program.modules)
        .collect();
    assert_eq!(modules.len(), 6);
    for (module, expected) in modules.iter().zip(&expected) {
        assert_eq!(
            (&module.location, &module.bytes),
            (&expected.location, &expected.bytes)
        );
        assert_eq!(
            module.bookmark().unwrap().load().unwrap().bytes,
            expected.bytes
        );
    }

    let bookmark = modules[3].bookmark().unwrap();
    sandbox.write("lib.so", "");
    assert_eq!(modules[5].bytes, expected[5].bytes);
    assert!(bookmark.load().unwrap_err().to_string().contains("changed"));
    assert!(input.programs().any(|program| program.damage.is_some()));
}

#[test]
fn a_location_knows_the_extent_of_each_container() {
    let sandbox = Sandbox::new();
    let archive = fixture("vector.fat.26.27.ar");
    let frame = zstd(&archive);
    host_library(&sandbox, &[&[0; 16][..], &frame].concat());
    let program = Input::open(sandbox.path("lib.so"))
        .unwrap()
        .programs()
        .next()
        .unwrap();
    let start = program.location.offsets[0];
    let end = start + frame.len() as u64;
    let containers: Vec<_> = program.modules[1]
        .location
        .containers()
        .map(|it| (it.kind.clone(), it.extent.clone()))
        .collect();
    let section = ContainerKind::HostSection("OFFLOAD_DEVICE_CODE".into());
    assert_eq!(
        containers,
        [
            (ContainerKind::Archive, 0..archive.len() as u64),
            (ContainerKind::Compressed, start..end),
            (section, start - 16..end)
        ]
    );
}

#[test]
fn the_files_of_a_tar_file_are_read_as_files() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.bin", sound())
        .write("b.bin", fixture("spill.dg2.26.27.bin"));
    sandbox
        .shell("gzip -k b.bin && tar cf both.tar a.bin b.bin && tar cf gz.tar a.bin b.bin.gz")
        .expect(0, &[]);
    sandbox
        .zebin("check both.tar")
        .expect(0, &["2 modules checked: ok"]);
    sandbox
        .zebin("check gz.tar")
        .expect(2, &["(b.bin.gz): it is a gzip file"]);
    let first_end = 512 + sound().len().next_multiple_of(512);
    for length in [first_end, first_end + 100, first_end + 512] {
        sandbox.write("cut.tar", &sandbox.read("both.tar")[..length]);
        sandbox.zebin("check cut.tar").expect(1, &["cut short"]);
    }
}

#[test]
fn gates_fail_only_past_their_ceiling() {
    let sandbox = Sandbox::new();
    for (gate, status) in [
        ("--max-slm 256", 0),
        ("--max-slm 255", 1),
        ("--expect-kernel add", 0),
        ("--expect-kernel ad", 1),
        ("--max-spill 0 --max-private 0", 0),
    ] {
        sandbox
            .zebin(&format!("check bin/vector.fat.26.27.ar {gate}"))
            .expect(status, &[]);
        sandbox
            .zebin(&format!(
                "check bin/vector.fat.26.27.ar --device pvc {gate}"
            ))
            .expect(status, &[]);
    }
    sandbox
        .zebin("check bin/spill.dg2.26.27.bin --max-spill 0")
        .expect(1, &["error[gate] kernel spills"]);
    sandbox
        .zebin("check bin/spill.dg2.26.27.bin --max-private 0")
        .expect(1, &["error[gate] kernel indexes"]);
}
