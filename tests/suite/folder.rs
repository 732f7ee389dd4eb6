//! `zebin unpack` and `zebin pack`.

use crate::support::*;
use zebin::Module;

fn unpacked(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .zebin(&format!("unpack bin/{name} -o d"))
        .expect(0, &[]);
    sandbox
}

#[track_caller]
fn packed(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.zebin("pack d -o out").expect(0, &[]);
    sandbox.zebin("dump out --json --all").json()["modules"][0].take()
}

#[test]
fn an_untouched_folder_packs_to_the_same_bytes_for_every_producer() {
    let vector = fixture("vector.dg2.26.27.bin");
    let others = [
        ngen_module(false),
        ngen_module(true),
        [&vector[..], b"tail"].concat(),
        archive(&[("64.dg2", &vector), ("64.dg2", &vector), ("odd", b"x")]),
    ];
    let broken = crate::broken::cases()
        .into_iter()
        .map(|case| case.1)
        .filter(|bytes| Module::parse(bytes).is_ok());
    for (index, bytes) in fixtures()
        .into_iter()
        .map(|it| it.1)
        .chain(others)
        .chain(broken)
        .enumerate()
    {
        let folder = tempfile::tempdir().unwrap();
        zebin::folder::unpack(&bytes, folder.path())
            .unwrap_or_else(|error| panic!("{index}: {error}"));
        assert!(
            zebin::folder::pack(folder.path())
                .unwrap_or_else(|error| panic!("{index}: {error}"))
                .bytes
                == bytes,
            "{index}"
        );
    }
}

#[test]
fn a_stored_folder_of_each_format_still_packs_to_its_module() {
    for name in ["version-1", "version-2"] {
        let folder = root().join("fixtures/folders").join(name);
        let packed = zebin::folder::pack(&folder).unwrap();
        assert!(
            packed.bytes == std::fs::read(folder.with_extension("bin")).unwrap(),
            "{name}"
        );
    }
    let sandbox = unpacked("vector.dg2.26.27.bin");
    sandbox.replace(
        "d/manifest.yaml",
        "format_version: 2",
        "format_version: 3\nfuture: true",
    );
    sandbox
        .zebin("pack d -o out")
        .expect(2, &["format_version is 3"]);
}

#[test]
fn the_digests_of_a_stored_folder_still_tell_its_metadata_from_its_program() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("cp -r fixtures/folders/version-2 d")
        .expect(0, &[]);
    sandbox.replace(
        "d/zeinfo.yaml",
        "      simd_size:",
        "      slm_size: 64\n      simd_size:",
    );
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["the SPIR-V stays"]);
    assert!(has_spirv(&sandbox));
}

fn has_spirv(sandbox: &Sandbox) -> bool {
    Module::parse(&sandbox.read("out")).unwrap().has_ir()
}

fn flip_byte(sandbox: &Sandbox, file: &str, offset: usize) {
    let bytes = sandbox.read(file);
    sandbox.write(file, patched(&bytes, offset, &[bytes[offset] ^ 1]));
}

fn rename(sandbox: &Sandbox, old: &str, new: &str) {
    sandbox
        .shell(&format!(
            "cd d; sed -i -E 's/([ .]){old}$/\\1{new}/' manifest.yaml zeinfo.yaml"
        ))
        .expect(0, &[]);
}

#[test]
fn spirv_that_no_longer_describes_the_module_is_left_out() {
    let edits: [fn(&Sandbox); 5] = [
        |sandbox| flip_byte(sandbox, "d/count.code", 40),
        |sandbox| flip_byte(sandbox, "d/data.const.bin", 0),
        |sandbox| rename(sandbox, "count", "tally"),
        |sandbox| rename(sandbox, "primes", "odds"),
        |sandbox| sandbox.replace("d/manifest.yaml", "symbol: zeros", "symbol: primes"),
    ];
    for edit in edits {
        let sandbox = unpacked("globals.dg2.26.27.bin");
        edit(&sandbox);
        sandbox.zebin("pack d -o out").expect(
            0,
            &[
                "the SPIR-V is left out",
                "recompilation is lost",
                "with OpenCL",
            ],
        );
        assert!(!has_spirv(&sandbox));
        // SPIR-V that the user has replaced is theirs to vouch for.
        sandbox
            .write("d/module.spv", fixture("vector.spv"))
            .zebin("pack d -o out")
            .expect(0, &[]);
        assert!(has_spirv(&sandbox));
    }
}

#[test]
fn an_edit_to_one_member_takes_the_shared_spirv_out() {
    let sandbox = unpacked("vector-generic-ir.fat.26.27.ar");
    let code = sandbox.shell("ls d/*/add.code | head -n 1").stdout;
    flip_byte(&sandbox, code.trim(), 40);
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["member generic_ir is left out"]);
    sandbox
        .zebin("check out -d ptl-h")
        .expect(1, &["ptl-h: rejected"]);
}

#[test]
fn a_folder_in_format_1_loses_its_spirv_when_a_kernel_is_renamed() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("cp -r fixtures/folders/version-1 d")
        .expect(0, &[]);
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["cannot tell whether its code was edited"]);
    rename(&sandbox, "count", "tally");
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["the SPIR-V is left out"]);
    assert!(!has_spirv(&sandbox));
}

#[test]
fn the_releases_that_an_edit_loses_are_named() {
    let sandbox = unpacked("vector.dg2.26.27.bin");
    sandbox.replace(
        "d/zeinfo.yaml",
        "      simd_size:",
        "      has_printf_calls: true\n      simd_size:",
    );
    sandbox.zebin("pack d -o out").expect(
        0,
        &["lost on dg2-g10", "24.45 to 25.31: native -> rejected"],
    );
}

/// Makes every kind of edit at once.
/// Returns 64 bytes that end a thread.
fn least_code(target: &str) -> Vec<u8> {
    let text = "nop\nnop\nnop\n(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";
    zebin::assemble(device(target).family.platform, text.as_bytes()).unwrap()
}

fn edited() -> Sandbox {
    let sandbox = unpacked("pointers.dg2.26.27.bin");
    let zeinfo = sandbox.text("d/zeinfo.yaml");
    let neighbour = &zeinfo[zeinfo.find("  - name:            neighbour").unwrap()
        ..zeinfo.find("  - name:            Intel_Symbol").unwrap()];
    sandbox.replace(
        "d/zeinfo.yaml",
        neighbour,
        "  - {name: added, execution_env: {simd_size: 16, grf_count: 128}}\n",
    );
    sandbox.replace(
        "d/zeinfo.yaml",
        "      simd_size:",
        "      slm_size: 2048\n      simd_size:",
    );
    sandbox.replace(
        "d/manifest.yaml",
        "sections:\n",
        "sections:\n- {name: .text.added, file: added.code}\n",
    );
    sandbox.replace("d/manifest.yaml", "iab_version: 1", "iab_version: 2");
    let code = least_code("dg2");
    let dispatch = [&sandbox.read("d/dispatch.code")[..1024], &code].concat();
    sandbox
        .write("d/added.code", code)
        .write("d/dispatch.code", dispatch);
    sandbox
}

#[test]
fn the_layout_symbols_and_indices_follow_an_edit() {
    let sandbox = edited();
    let module = packed(&sandbox);
    let dispatch = &module["kernels"][0];
    let added = &module["kernels"][1];
    assert_eq!(
        serde_json::json!([
            dispatch["slm_bytes"],
            dispatch["code_bytes"],
            dispatch["needs_printf_buffer"],
            added["code_bytes"],
            module["iab_version"]
        ]),
        serde_json::json!([2048, 1088, true, 64, 2])
    );
    assert!(!module.to_string().contains("neighbour"));
    assert_eq!(
        (
            &module["relocations"][0]["section"],
            &module["relocations"][0]["symbol"]
        ),
        (&".text.dispatch".into(), &"quiet".into())
    );
    assert_eq!(module["sections"][2]["size"], 1088 + 128);
    sandbox.zebin("check out").expect(0, &["ok"]);
}

#[test]
#[ignore = "needs Intel's driver"]
fn edited_modules_and_archives_load_in_the_driver() {
    let sandbox = edited();
    packed(&sandbox);
    let loaded = sandbox.assert_loads("dg2", "out");
    assert_eq!(
        (&loaded["kernels"][0]["slm"], &loaded["kernels"][1]["name"]),
        (&2048.into(), &"added".into())
    );
    for (name, zeinfo) in [
        ("vector.fat.26.27.ar", "d/64.dg2/zeinfo.yaml"),
        ("vector.dg2.22.43.bin", "d/zeinfo.yaml"),
        ("vector-gtpin.dg2.26.27.bin", "d/zeinfo.yaml"),
    ] {
        let sandbox = unpacked(name);
        sandbox.replace(zeinfo, "slm_size:        256", "slm_size: 10240");
        packed(&sandbox);
        assert_eq!(
            sandbox.assert_loads("dg2", "out")["kernels"][1]["slm"],
            10240
        );
    }
}

#[test]
fn a_zeinfo_in_any_yaml_packs_to_the_same_module() {
    let sandbox = unpacked("images.dg2.26.27.bin");
    let clean = sandbox.text("d/zeinfo.yaml");
    let sorted: serde_json::Value = serde_yaml::from_str(&clean).unwrap();
    let anchored = clean
        .replacen(
            "        addrmode:        bindless\n",
            "        <<: &shared {addrmode: bindless, size: 99}\n",
            1,
        )
        .replacen(
            "        addrmode:        bindless\n",
            "        <<: *shared\n",
            1,
        );
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        serde_yaml::to_string(&sorted).unwrap(),
        sorted.to_string(),
        format!("%YAML 1.2\n{}", clean.replace("'1.73'", "1.73 # comment")),
        clean.replacen(
            "    payload_arguments:",
            "    debug_env: {}\n    binding_table_indices: []\n    payload_arguments:",
            1,
        ),
        anchored,
        clean.replace("bindless", "BINDLESS"),
    ] {
        assert_ne!(text, clean);
        sandbox
            .write("d/zeinfo.yaml", &text)
            .zebin("pack d -o out")
            .expect(0, &[]);
        assert!(
            sandbox.read("out") == fixture("images.dg2.26.27.bin"),
            "{text}"
        );
    }
    sandbox.write(
        "d/manifest.yaml",
        format!(
            "\u{feff}{}",
            sandbox
                .text("d/manifest.yaml")
                .replace('\n', "\r\n")
                .replace("dg2-g10", "DG2-G10")
        ),
    );
    packed(&sandbox);
    assert!(sandbox.read("out") == fixture("images.dg2.26.27.bin"));
}

#[test]
fn a_mistake_gets_its_file_line_and_the_nearest_known_name() {
    for (file, old, new, status, expected) in [
        (
            "zeinfo.yaml",
            "grf_count",
            "grf_cuont",
            2,
            "did you mean `grf_count`?",
        ),
        (
            "zeinfo.yaml",
            "global_id_offset",
            "global_id_ofset",
            2,
            "did you mean `global_id_offset`?",
        ),
        (
            "zeinfo.yaml",
            "grf_count:       128",
            "grf_count: many",
            2,
            "expected a 32-bit integer",
        ),
        ("zeinfo.yaml", "      grf_count", "\tgrf_count", 2, "tabs"),
        (
            "zeinfo.yaml",
            "version: ",
            "version:\u{a0}",
            2,
            "no-break space",
        ),
        (
            "manifest.yaml",
            "iab_version",
            "iab_verison",
            2,
            "did you mean `iab_version`?",
        ),
        (
            "manifest.yaml",
            "section: .text.add",
            "section: .text.ad",
            2,
            "did you mean `.text.add`?",
        ),
        (
            "zeinfo.yaml",
            "simd_size:       ",
            "simd_size: 7",
            1,
            "simd_size is 7",
        ),
    ] {
        let sandbox = unpacked("vector.dg2.26.27.bin");
        let path = format!("d/{file}");
        let line = sandbox
            .text(&path)
            .lines()
            .position(|line| line.contains(old))
            .unwrap()
            + 1;
        let place = if status == 1 || old.starts_with("section") {
            "d".into()
        } else {
            format!("{file}: line {line}:")
        };
        sandbox.replace(&path, old, new);
        sandbox
            .zebin("pack d -o out")
            .expect(status, &[expected, &place]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn an_emptied_zeinfo_or_a_relocation_without_its_symbol_is_refused() {
    let sandbox = unpacked("pointers.dg2.26.27.bin");
    sandbox.replace("d/manifest.yaml", "    symbol: quiet\n", "");
    sandbox
        .zebin("pack d -o out")
        .expect(2, &["needs a `symbol`"]);
    sandbox
        .write("d/zeinfo.yaml", "\n")
        .zebin("pack d -o out")
        .expect(2, &["empty"]);
}

#[test]
fn a_half_renamed_kernel_is_refused_and_a_renamed_one_keeps_its_relocations() {
    let sandbox = unpacked("pointers.dg2.26.27.bin");
    sandbox.write(
        "d/zeinfo.yaml",
        sandbox.text("d/zeinfo.yaml").replace(" dispatch", " go"),
    );
    sandbox.replace("d/manifest.yaml", "name: .text.dispatch", "name: .text.go");
    sandbox
        .zebin("pack d -o out")
        .expect(2, &["no section \".text.dispatch\""]);
    sandbox.write(
        "d/manifest.yaml",
        sandbox
            .text("d/manifest.yaml")
            .replace(".text.dispatch", ".text.go"),
    );
    assert_eq!(packed(&sandbox)["relocations"][0]["section"], ".text.go");
}

#[test]
fn an_edit_keeps_an_absent_note_absent_and_a_newer_compilers_keys() {
    let sandbox = Sandbox::new();
    let newer = with_text(
        &fixture("vector.dg2.22.43.bin"),
        "      grf_count:",
        "      future_key: 5\n      grf_count:",
    );
    sandbox
        .write("newer", newer)
        .zebin("unpack newer -o d")
        .expect(0, &[]);
    sandbox.replace("d/zeinfo.yaml", "slm_size:        256", "slm_size: 512");
    sandbox.replace("d/manifest.yaml", "  iab_version: null\n", "");
    let module = packed(&sandbox);
    assert_eq!(
        (
            &module["iab_version"],
            &module["zeinfo"]["kernels"][0]["execution_env"]["future_key"]
        ),
        (&serde_json::Value::Null, &"5".into())
    );
}

#[test]
fn a_hand_written_manifest_of_three_lines_is_enough() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "d/manifest.yaml",
            "device: B580\nsections:\n- {name: .text.k, file: k.code}\n",
        )
        .write("d/k.code", least_code("b580"));
    sandbox.write(
        "d/zeinfo.yaml",
        "kernels:\n- name: k\n  execution_env: {simd_size: 16, grf_count: 128}\n",
    );
    packed(&sandbox);
    sandbox
        .write(
            "built",
            bytes_of(builder("b580").kernel(kernel("k"), &least_code("b580"))),
        )
        .zebin("diff built out")
        .expect(0, &[]);
}

#[test]
fn a_member_that_its_device_would_not_find_is_refused() {
    let sandbox = unpacked("vector.fat.26.27.ar");
    sandbox.replace("d/manifest.yaml", "name: 64.dg2", "name: dg2");
    sandbox
        .zebin("pack d -o out")
        .expect(1, &["would not find member dg2"]);
}

#[test]
fn a_member_that_is_replaced_as_a_whole_takes_the_shared_spirv_out() {
    let sandbox = unpacked("vector-generic-ir.fat.26.27.ar");
    sandbox
        .shell("rm -r d/64.bmg && zebin unpack bin/spill.bmg-g21.26.27.bin -o d/64.bmg")
        .expect(0, &[]);
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["member generic_ir is left out"]);
}
