//! The reader and the writer.

use crate::support::*;
use zebin::format::{RelocationType, Role};
use zebin::{Class, Device, ErrorKind, Module, Part, zeinfo};

#[test]
fn every_producers_file_rewrites_to_the_same_bytes_at_any_alignment() {
    for (name, bytes) in modules().chain([false, true].map(|old| ("nGEN".into(), ngen_module(old))))
    {
        let shifted = [&[0][..], &bytes, b"trailing bytes"].concat();
        assert!(
            Module::parse(&shifted[1..]).unwrap().to_bytes().unwrap() == shifted[1..],
            "{name}"
        );
    }
}

#[test]
fn ngen_names_are_read_past_a_short_string_table() {
    let bytes = ngen_module(true);
    let module = Module::parse(&bytes).unwrap();
    assert_eq!(
        module.decode().unwrap().kernel("gemm").unwrap().code(),
        CODE
    );
    assert_eq!(
        (module.target().name(), module.check()),
        ("dg2/mtl/arl".into(), vec![])
    );
}

#[test]
fn an_edit_never_adds_or_changes_note_8() {
    for (name, expected) in [
        ("vector.skl.24.35.bin", None),
        ("vector.dg2.26.27.bin", Some(1)),
    ] {
        let bytes = fixture(name);
        let original = Module::parse(&bytes).unwrap();
        let mut module = original.clone();
        let mut info = original.decode().unwrap().zeinfo().clone();
        info.kernels[0].execution_env.slm_size = 1024;
        module.set_zeinfo(&info).unwrap();
        let rewritten = module.to_bytes().unwrap();
        let rewritten = Module::parse(&rewritten).unwrap();
        assert_eq!(rewritten.notes().unwrap().iab_version, expected);
        assert_eq!(
            rewritten
                .decode()
                .unwrap()
                .kernel("add")
                .unwrap()
                .requirements()
                .slm_bytes,
            1024
        );
    }
}

#[test]
fn the_builder_fills_in_the_notes_and_borrows_its_payloads() {
    let ids = [7u32.to_le_bytes(), 9u32.to_le_bytes()].concat();
    let values = [1u64.to_le_bytes(), 2u64.to_le_bytes()].concat();
    let module = builder("B580")
        .kernel(kernel("k"), CODE)
        .section(".misc.specConstantsIds", &ids)
        .section(".misc.specConstantsValues", &values)
        .build()
        .unwrap();
    let notes = module.notes().unwrap();
    assert_eq!(
        (
            notes.product_family,
            notes.gfx_core,
            notes.zeinfo_version,
            notes.iab_version
        ),
        (Some(1274), Some(3081), Some("1.73"), Some(1))
    );
    assert!(std::ptr::eq(
        &*module.section(Role::Code).unwrap().data,
        CODE
    ));
    let bytes = module.to_bytes().unwrap();
    let read = Module::parse(&bytes).unwrap();
    assert_eq!(
        *read.section(Role::Code).unwrap().data,
        [CODE, &[0; 128]].concat()
    );
    assert_eq!(
        read.spec_constants()
            .map(|constant| (constant.id, constant.value))
            .collect::<Vec<_>>(),
        [(7, 1), (9, 2)]
    );
}

#[test]
fn the_builder_refuses_what_the_driver_would() {
    let wide = zeinfo::Kernel {
        execution_env: zeinfo::ExecutionEnv {
            simd_size: 64,
            ..env()
        },
        ..kernel("k")
    };
    for (builder, reason) in [
        (builder("dg2").kernel(wide, CODE), "simd_size is 64"),
        (builder("dg2").kernel(kernel("k"), &[]), "missing or empty"),
        (
            builder("dg2")
                .kernel(kernel("k"), CODE)
                .kernel(kernel("k"), CODE),
            "added twice",
        ),
        (
            builder("dg2").kernel(kernel("my_kernels_misc_info"), CODE),
            "cuts the zeinfo",
        ),
        (builder("dg2").kernel(kernel("a\0b"), CODE), "NUL"),
        (
            builder("dg2")
                .variables(&[0; 4], 0)
                .symbol("v", Part::Variables, 2, 4),
            "do not fit",
        ),
        (
            builder("dg2").symbol("v", Part::Constants, 0, 4),
            "was not added",
        ),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn other_formats_are_refused_by_name() {
    for (bytes, name) in [
        (fixture("vector.patch-tokens"), "patch tokens"),
        (b"CTNI....".into(), "patch tokens"),
        (fixture("vector.spv"), "SPIR-V"),
        (b"BC\xc0\xde".into(), "LLVM bitcode"),
    ] {
        let error = Module::parse(&bytes).unwrap_err();
        assert!(
            error.kind() == ErrorKind::NotZebin && error.to_string().contains(name),
            "{error}"
        );
        Sandbox::new()
            .write("file", bytes)
            .zebin("dump file")
            .expect(2, &[name]);
    }
}

#[test]
fn generated_modules_survive_write_read_unpack_and_pack() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "k",
        "K",
        "_Z3foo",
        "a/b",
        "../",
        "-rf",
        " ",
        "é",
        "$",
        "#1",
        "@2",
        "con",
        ".",
        "\"",
        ":",
        "null",
        &"x".repeat(1200),
    ];
    for _ in 0..60 {
        let name = |index| {
            (0..random.usize(1..4))
                .map(|_| *random.choice(&pieces).unwrap())
                .collect::<String>()
                + &"i".repeat(index)
        };
        let mut names: Vec<String> = (0..6).map(name).collect();
        names.sort();
        names.dedup();
        names.truncate(random.usize(0..6));
        let code: Vec<u8> = (0..512).map(|_| random.u8(1..)).collect();
        let mut builder = zebin::ModuleBuilder::new(*random.choice(Device::all()).unwrap())
            .iab_version(random.choice([None, Some(0), Some(2)]).unwrap());
        builder.header.class = if random.bool() {
            Class::Elf32
        } else {
            Class::Elf64
        };
        builder = builder
            .variables(&code[..random.usize(8..64)], random.u64(0..100))
            .symbol("v", Part::Variables, 0, 8);
        for name in &names {
            let mut info = kernel(name);
            (
                info.execution_env.spill_size,
                info.execution_env.has_printf_calls,
            ) = (random.i32(0..9000), random.bool());
            builder = builder.kernel(info, &code[..16 * random.usize(1..32)]);
            builder = builder.relocation(
                Part::Kernel(name),
                4,
                RelocationType::ADDRESS_LOW,
                random.choice(["v", "import"]).unwrap(),
                random.i64(-1..2),
            );
        }
        let expected = builder.zeinfo.clone();
        let bytes = bytes_of(builder);
        let module = Module::parse(&bytes).unwrap();
        assert_eq!(module.decode().unwrap().zeinfo(), &expected);
        assert_eq!(module.relocations().count(), names.len());
        let folder = tempfile::tempdir().unwrap();
        zebin::folder::unpack(&bytes, folder.path()).unwrap();
        assert!(
            zebin::folder::pack(folder.path()).unwrap().bytes == bytes,
            "{names:?}"
        );
    }
}

#[test]
fn emitted_zeinfo_equals_the_compilers_and_serde_yaml_reads_the_same() {
    for (name, bytes) in modules().filter(|(name, _)| !name.starts_with("empty")) {
        let module = Module::parse(&bytes).unwrap();
        let info = zebin::zeinfo::ZeInfo::decode(module.zeinfo_text()).unwrap();
        assert_eq!(
            info.emit().unwrap().as_bytes(),
            module.zeinfo_text(),
            "{name}"
        );
        assert_eq!(
            serde_json::to_value(&info).unwrap(),
            serde_yaml::from_slice::<serde_json::Value>(module.zeinfo_text()).unwrap(),
            "{name}"
        );
    }
}
