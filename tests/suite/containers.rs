//! Zebins inside other files, and `zebin extract`.

use crate::support::*;
use serde_json::Value;

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).unwrap()
}

fn words(values: &[u64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

fn bundle(image: &[u8]) -> Vec<u8> {
    [
        &b"__CLANG_OFFLOAD_BUNDLE__"[..],
        &words(&[1, 71, image.len() as u64, 15]),
        b"sycl-spir64_gen",
        image,
    ]
    .concat()
}

fn offload_binary(image: &[u8]) -> Vec<u8> {
    [
        &b"\x10\xff\x10\xad\x01\0\0\0"[..],
        &words(&[
            72 + image.len() as u64,
            32,
            40,
            1,
            0,
            0,
            72,
            image.len() as u64,
        ]),
        image,
    ]
    .concat()
}

/// A host library with a fat archive, a compressed one, SPIR-V and a bare zebin, among stray
/// magics.
fn host_library(sandbox: &Sandbox) {
    let pad = |mut image: Vec<u8>| {
        image.resize(image.len().next_multiple_of(16), 0);
        image
    };
    let images = [
        fixture("vector.fat.26.27.ar"),
        zstd(&fixture("vector.fat.24.35.ar")),
        fixture("vector.spv"),
        zstd(&fixture("empty.bmg-g21.26.27.bin")),
    ];
    sandbox.write("images", images.map(pad).concat());
    let source = r#"const char magics[] = "!<arch>\n CTNI CCOB \x28\xb5\x2f\xfd \x7f" "ELF \x03\x02\x23\x07";
        __asm__(".section OFFLOAD_DEVICE_CODE,\"a\"\n.incbin \"images\"\n.section .rodata\n.byte 1\n.incbin \"bin/spill.dg2.26.27.bin\"\n.text");"#;
    sandbox
        .write("host.c", source)
        .shell("cc -c -fPIC host.c && cc -shared host.o -o libhost.so && ar rc libhost.a host.o")
        .expect(0, &[]);
}

fn modules(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    sandbox
        .zebin(&format!("dump --json {arguments}"))
        .expect(0, &[])
        .json()["modules"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn host_libraries_objects_and_static_libraries_give_every_module_at_a_location_that_is_accepted() {
    let sandbox = Sandbox::new();
    host_library(&sandbox);
    for file in ["libhost.so", "host.o", "libhost.a"] {
        let found = modules(&sandbox, file);
        assert_eq!(
            (
                found.len(),
                found
                    .iter()
                    .filter(|module| module["compressed"] == true)
                    .count()
            ),
            (7, 3),
            "{file}"
        );
        for module in found {
            assert_eq!(
                modules(&sandbox, module["location"].as_str().unwrap()),
                [module]
            );
        }
    }
    assert_eq!(modules(&sandbox, "libhost.so --device A770").len(), 2);
    sandbox
        .zebin("check libhost.so --device b580")
        .expect(1, &["4 programs: 2 native, 1 recompiled, 1 rejected"]);
    sandbox
        .zebin("dump libhost.so@0x5")
        .expect(2, &["no module or archive starts there"]);
    sandbox
        .zebin("unpack libhost.so -o out")
        .expect(2, &["FILE@OFFSET"]);
}

#[test]
fn every_wrapper_gives_the_module_exactly_as_stored() {
    let module = fixture("vector.pvc.26.27.bin");
    let plain = bundle(&module);
    let size = module.len() as u64;
    let compressed_bundle = |method: u8, body: Vec<u8>| {
        [
            &b"CCOB\x02\0"[..],
            &[method, 0],
            &(24 + body.len() as u32).to_le_bytes(),
            &(plain.len() as u32).to_le_bytes(),
            &[9; 8],
            &body,
        ]
        .concat()
    };
    let syclbin = [
        &b"IBYS\x01\0\0\0\x01\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0"[..],
        &words(&[0, size, 0, 0, 0, 0, 0, 1, 0, 0, 0, size]),
        &module,
    ]
    .concat();
    let mut openmp = patched(&module[..64], 16, &[3]);
    openmp[40..48].fill(0);
    for (name, bytes) in [
        (
            "PE",
            [&b"MZ"[..], &[0; 126], b"PE\0\0\x64\x86", &[0; 377], &module].concat(),
        ),
        ("offload binary", offload_binary(&module)),
        ("SYCLBIN", offload_binary(&syclbin)),
        ("OpenMP wrapper", [openmp, module.clone()].concat()),
        ("bundle", plain.clone()),
        ("zstd bundle", compressed_bundle(1, zstd(&plain))),
        (
            "zlib bundle",
            compressed_bundle(0, miniz_oxide::deflate::compress_to_vec_zlib(&plain, 6)),
        ),
        ("streamed zstd", zstd::encode_all(&module[..], 1).unwrap()),
        ("SYCL cache", [words(&[1, size]), module.clone()].concat()),
    ] {
        let sandbox = Sandbox::new();
        let written = sandbox
            .write("wrapped", bytes)
            .zebin("extract wrapped -o out")
            .expect(0, &[])
            .stdout;
        assert!(sandbox.read(written.trim()) == module, "{name}");
    }
}

#[test]
fn a_cache_folder_is_searched_whatever_its_files_are_called() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/a/b/1.l0_cache", fixture("vector.pvc.26.27.bin"))
        .write("c/k.spv", fixture("spill.dg2.26.27.bin"));
    sandbox
        .write("c/config.file", "x")
        .write("c/2.ocloc_cache", fixture("vector.spv"))
        .shell("mkfifo c/pipe && ln -s .. c/loop")
        .expect(0, &[]);
    assert_eq!(
        modules(&sandbox, "c")
            .iter()
            .map(|module| module["file"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["c/a/b/1.l0_cache", "c/k.spv"]
    );
}

#[test]
fn a_damaged_module_is_reported_and_hides_nothing() {
    let good = fixture("vector.pvc.26.27.bin");
    let bad_table = patched(&good, 62, &[99]);
    let packed = zstd(&good);
    let bad_frame = patched(&packed, packed.len() / 2, &[0xff; 64]);
    for bytes in [
        archive(&[("64.a", &bad_table), ("64.b", &good), ("64.b", &good)]),
        archive(&[("64.a", b"lost header"), ("64.b", &good), ("64.b", &good)]),
        [b"host", &good[..], &bad_table, &good].concat(),
        [b"host", &good[..], &bad_frame, &good].concat(),
        archive(&[("64.a", &good), ("64.b", &good), ("64.c", &good)])
            .split_last_chunk::<100>()
            .unwrap()
            .0
            .into(),
    ] {
        let sandbox = Sandbox::new();
        let json = sandbox
            .write("file", bytes)
            .zebin("dump file --json")
            .expect(2, &["error: file"])
            .json();
        assert_eq!(json["modules"].as_array().unwrap().len(), 2, "{json}");
        sandbox.zebin("check file").expect(1, &["malformed"]);
    }
}

#[test]
fn a_file_without_zebins_says_what_it_holds() {
    let sandbox = Sandbox::new();
    let spirv = fixture("vector.spv");
    sandbox.write(
        "lib",
        [
            b"host".to_vec(),
            spirv.repeat(1000),
            zstd(&spirv),
            fixture("vector.patch-tokens"),
        ]
        .concat(),
    );
    sandbox.zebin("dump lib").expect(
        2,
        &[
            "1,001 SPIR-V images: compiled at run time",
            "1 image in patch tokens",
        ],
    );
    sandbox
        .zebin("dump src/vector.cl")
        .expect(2, &["not a zebin"]);
}

#[test]
fn a_large_library_opens_with_a_summary_and_can_list_its_kernels() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lib",
        [
            b"host".to_vec(),
            fixture("vector.fat.26.27.ar").repeat(3),
            fixture("spill.dg2.26.27.bin"),
        ]
        .concat(),
    );
    sandbox.zebin("dump lib").expect(
        0,
        &[
            "10 modules, 8 kernels without 12 identical copies",
            "Where the bytes go",
            "duplicates",
            "Kernels that spill most",
            "spills",
        ],
    );
    let top = sandbox
        .zebin("dump lib --sort private --top 1")
        .expect(0, &["indexes"])
        .stdout;
    assert!(!top.contains("reduce"));
    assert_eq!(
        sandbox
            .zebin("dump lib --kernels")
            .stdout
            .matches(" reduce")
            .count(),
        3
    );
    assert_eq!(modules(&sandbox, "lib --top 1").len(), 10);
}

#[test]
fn the_summary_counts_the_spirv_that_an_archive_shares() {
    let sandbox = Sandbox::new();
    let archive = fixture("vector-generic-ir.fat.26.27.ar");
    let members: Vec<_> = zebin::Archive::parse(&archive)
        .unwrap()
        .members()
        .map(|it| it.data.len())
        .collect();
    let unpacked = format!(
        "{:.1} KiB unpacked",
        9.0 * members.iter().sum::<usize>() as f64 / 1024.0
    );
    sandbox.write("lib", [b"host".to_vec(), archive.repeat(9)].concat());
    sandbox
        .zebin("dump lib")
        .expect(0, &[&unpacked, "\n  shared "]);
}

#[test]
fn a_module_past_2_gib_is_found() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("truncate -s 2200M big && cat bin/vector.pvc.26.27.bin >>big")
        .expect(0, &[]);
    sandbox
        .shell("ulimit -d 300000; zebin dump big")
        .expect(0, &["big@0x89800000", "reduce"]);
}

#[test]
fn extract_writes_one_part_and_leaves_other_files_alone() {
    let sandbox = Sandbox::new();
    let bytes = fixture("vector.pvc.26.27.bin");
    let module = zebin::Module::parse(&bytes).unwrap();
    let code = module
        .decode()
        .unwrap()
        .kernel("add")
        .unwrap()
        .code()
        .to_vec();
    for (flags, expected) in [
        ("--code -k add", &code[..]),
        ("--spirv", module.spirv().unwrap().unwrap().bytes()),
        ("--zeinfo", module.zeinfo_text()),
    ] {
        let command = format!("extract bin/vector.fat.26.27.ar -d pvc -o out {flags}");
        let written = sandbox.zebin(&command).expect(0, &[]).stdout;
        assert!(sandbox.read(written.trim()) == expected, "{flags}");
        sandbox.zebin(&command).expect(0, &[]);
        sandbox
            .write(written.trim(), "mine")
            .zebin(&command)
            .expect(2, &["left alone"]);
        assert_eq!(sandbox.text(written.trim()), "mine");
    }
}
