//! Bad input, limits, and keeping the user's data.

use crate::support::*;

/// Runs under a memory cap, and a ceiling on processor time that only runaway work reaches.
fn capped(sandbox: &Sandbox, arguments: &str) -> Output {
    sandbox.shell(&format!(
        "ulimit -v 1000000 -t 60; zebin {arguments} >/dev/null"
    ))
}

fn elf_with_sections(count: u16, section: [u64; 8], data: &[u8]) -> Vec<u8> {
    let mut bytes = patched(
        &fixture("empty.bmg-g21.26.27.bin")[..64],
        40,
        &(64 + data.len() as u64).to_le_bytes(),
    );
    bytes[60..64].copy_from_slice(&[count.to_le_bytes(), [1, 0]].concat());
    [
        bytes,
        data.into(),
        section.map(u64::to_le_bytes).concat().repeat(count.into()),
    ]
    .concat()
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    let module = fixture("vector.dg2.26.27.bin");
    let frame = |blocks: usize| {
        [
            &b"\x28\xb5\x2f\xfd\xa0"[..],
            &((blocks as u32) << 17).to_le_bytes(),
            &b"\x02\0\x10\0".repeat(blocks - 1),
            b"\x03\0\x10\0",
        ]
        .concat()
    };
    let many_kernels = with_text(
        &module,
        "kernels:\n",
        &format!("kernels:\n{}", "  - name: k\n".repeat(50_000)),
    );
    let nested = |wrap: fn(&[u8]) -> Vec<u8>| (0..20).fold(module.clone(), |inner, _| wrap(&inner));
    for (name, bytes) in [
        ("a large image", frame(16_000)),
        ("many images", frame(2000).repeat(100)),
        (
            "nested frames",
            nested(|inner| zstd::bulk::compress(inner, 1).unwrap()),
        ),
        ("nested archives", nested(|inner| archive(&[("a", inner)]))),
        (
            "overlapping sections",
            elf_with_sections(30_000, [1 << 32, 0, 0, 64, 1 << 20, 0, 0, 0], &[0; 1 << 20]),
        ),
        (
            "shared names",
            elf_with_sections(30_000, [1 << 32, 0, 0, 64, 0, 0, 0, 0], &[b'n'; 1 << 20]),
        ),
        (
            "repeated kernels",
            with_text(
                &module,
                "kernels:\n",
                &format!("kernels:\n{}", "  - name: reduce\n".repeat(50_000)),
            ),
        ),
        (
            "a million members",
            zstd::bulk::compress(&archive(&vec![("64.a", &b""[..]); 1_000_000]), 1).unwrap(),
        ),
        (
            "many modules",
            zstd::bulk::compress(&module.repeat(10_000), 1).unwrap(),
        ),
        (
            "many kernels",
            zstd::bulk::compress(&many_kernels.repeat(200), 1).unwrap(),
        ),
        ("damaged modules", module[..64].repeat(100_000)),
    ] {
        sandbox.write("file", bytes);
        // `check` does not walk the code, so it can judge repeated kernels.
        for command in [
            "dump file --all",
            if name == "repeated kernels" {
                "diff file file"
            } else {
                "check file"
            },
        ] {
            let output = capped(&sandbox, command);
            assert!(
                output.status == 2 && output.stderr.contains("limit"),
                "{name}: {output:?}"
            );
        }
    }
}

#[test]
fn files_full_of_magics_and_deeply_nested_names_are_worked_through() {
    let sandbox = Sandbox::new();
    for magic in [
        &b"\x7fELF"[..],
        b"!<arch>\n",
        b"\x28\xb5\x2f\xfd",
        b"\x03\x02\x23\x07",
        b"CCOB",
    ] {
        let bytes = [
            &magic.repeat(100_000)[..],
            &[0; 64],
            &fixture("vector.dg2.26.27.bin"),
        ]
        .concat();
        assert_eq!(
            sandbox
                .write("file", bytes)
                .zebin("dump file --json")
                .json()["modules"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
    }
    let doubling: String = (0..36)
        .map(|level| {
            format!(
                "N1aIS{0}_S{0}_EE",
                char::from_digit(level, 36).unwrap().to_ascii_uppercase()
            )
        })
        .collect();
    for name in [
        format!("_Z1f{}i", "P".repeat(100_000)),
        format!("_Z1f{}i{}", "1aI".repeat(30_000), "E".repeat(30_000)),
        format!("_Z1f1aIiE{doubling}"),
    ] {
        sandbox.write("file", bytes_of(builder("dg2").kernel(kernel(&name), CODE)));
        capped(&sandbox, "dump file --all").expect(0, &[]);
    }
}

#[test]
fn a_kernel_with_very_many_fields_and_buffers_is_worked_through() {
    let buffers =
        "      - type: slm\n        usage: single_space\n        size: 8\n".repeat(200_000);
    let fields = "      - arg_type: private_base_stateless\n        offset: 512\n        size: 8\n"
        .repeat(200_000);
    let keys = format!("per_thread_memory_buffers:\n{buffers}    payload_arguments:\n{fields}");
    let sandbox = Sandbox::new();
    sandbox.write(
        "file",
        with_text(
            &fixture("vector.dg2.26.27.bin"),
            "payload_arguments:\n",
            &keys,
        ),
    );
    // The driver knows no buffer of this type.
    capped(&sandbox, "check file").expect(1, &[]);
}

#[test]
fn yaml_bombs_are_refused() {
    let sandbox = Sandbox::new();
    let aliases = |name: &str| format!("[{}]", format!("*{name},").repeat(3000));
    let zeinfo_bomb = format!(
        "kernels_misc_info:\n- &k\n  args_info:\n  - &a {{name: {}}}\n{}{}",
        "n".repeat(1 << 16),
        "  - *a\n".repeat(300),
        "- *k\n".repeat(300)
    );
    for (manifest, zeinfo) in [
        (format!("sections: {}", "[".repeat(1 << 20)), String::new()),
        (
            format!(
                "symbols: [&s {{name: {}}}]\nsections: {}",
                "n".repeat(1 << 20),
                aliases("s")
            ),
            String::new(),
        ),
        (
            "device: dg2".into(),
            format!("kernels: {}", "{a: ".repeat(1 << 18)),
        ),
        ("device: dg2".into(), zeinfo_bomb),
        (
            "device: dg2\nsections: [{name: .bss.global, size: 99999999999}]".into(),
            "kernels: []".into(),
        ),
    ] {
        let output = capped(
            sandbox
                .write("d/manifest.yaml", manifest)
                .write("d/zeinfo.yaml", zeinfo),
            "pack d -o out",
        );
        assert!(
            output.status > 0 && output.stderr.contains("limit"),
            "{output:?}"
        );
    }
}

#[test]
fn names_stay_text_in_a_terminal_and_in_paths() {
    let sandbox = Sandbox::new();
    let names = [
        "\x1b]0;title\x07\u{9b}2J",
        "../../escape",
        "/etc/escape",
        "-rf",
        "K",
        "k",
    ];
    let module = bytes_of(
        names
            .iter()
            .fold(builder("dg2"), |builder, name| {
                builder.kernel(kernel(name), CODE)
            })
            .section(".misc.buildOptions", b"\x1b[2J"),
    );
    sandbox.write(
        "m",
        archive(&[
            (
                "64.\x1b[31m",
                &with_text(&module, "grf_count:       128", "grf_count: 9999"),
            ),
            ("..", &module),
        ]),
    );
    for command in [
        "dump m --all",
        "dump m --kernels",
        "check m",
        "check m -d dg2",
        "diff m bin/vector.dg2.26.27.bin",
        "extract m --code -o in/a",
        "unpack m -o in/b",
        "pack in/b -o out",
    ] {
        let output = sandbox.zebin(command);
        assert!(
            output.status < 2
                && !(output.stdout + &output.stderr).contains(['\x1b', '\x07', '\u{9b}']),
            "{command}"
        );
    }
    assert_eq!(
        sandbox
            .shell("ls -A in; find in -name '*.code' | sort -fu | wc -l")
            .stdout,
        "a\nb\n24\n"
    );
}

#[test]
fn a_manifest_reads_nothing_outside_its_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .write("secret", "secret")
        .write("d/x", "")
        .shell("ln -s ../secret d/link && ln -s .. d/up && mkfifo d/pipe")
        .expect(0, &[]);
    for (file, reason) in [
        ("../secret", "outside"),
        (sandbox.path("secret").to_str().unwrap(), "outside"),
        ("link", "outside"),
        ("up/secret", "outside"),
        ("pipe", "no regular file"),
    ] {
        sandbox
            .write(
                "d/manifest.yaml",
                format!("device: dg2\nsections: [{{name: .misc.x, file: '{file}'}}]"),
            )
            .zebin("pack d -o out")
            .expect(2, &[reason]);
    }
    sandbox
        .write("d/manifest.yaml", "members: [{name: a, folder: up}]")
        .zebin("pack d -o out")
        .expect(2, &["outside"]);
}

#[test]
fn old_data_survives_a_failed_write_an_output_equal_to_the_input_and_a_folder_in_use() {
    let sandbox = Sandbox::new();
    let module = fixture("debug.bmg-g21.26.27.bin");
    sandbox
        .write("m", &module)
        .write("mine/file", "mine")
        .write("out", "old")
        .zebin("unpack m -o d")
        .expect(0, &[]);
    // The first limit fails the write like a full disk; the second kills the process in the middle
    // of it.
    sandbox
        .shell("trap '' XFSZ; ulimit -f 1; zebin strip m -o out")
        .expect(2, &["nothing was changed"]);
    assert_ne!(
        sandbox
            .shell("ulimit -f 1 -c 0; zebin merge m -o out")
            .status,
        0
    );
    sandbox
        .shell("trap '' XFSZ; ulimit -f 1; zebin unpack m -o new")
        .expect(2, &["was not written"]);
    for command in [
        "strip m -o m",
        "merge m -o ./m",
        "pack d -o d/zeinfo.yaml",
        "unpack m -o mine",
        "build m -d dg2 -o m",
    ] {
        sandbox.zebin(command).expect(2, &["left alone"]);
    }
    assert!(
        sandbox.read("m") == module
            && sandbox.text("out") == "old"
            && sandbox.text("mine/file") == "mine"
            && !sandbox.path("new").exists()
    );
}
