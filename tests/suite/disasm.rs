//! `zebin disasm` and `zebin asm`.

use crate::support::*;

fn disasm(arguments: &str) -> Output {
    Sandbox::new().zebin(&format!("disasm {arguments}"))
}

#[test]
fn disasm_shows_only_the_selected_code_with_offsets_and_relocations() {
    let listing = disasm("bin/pointers.dg2.26.27.bin -k dispatch")
        .expect(0, &["// kernel dispatch", "/* 03f0 */"])
        .stdout;
    assert!(!listing.contains("neighbour") && !listing.contains("illegal"));
    assert!(
        listing
            .lines()
            .any(|line| line.starts_with("/* 0118 */") && line.ends_with("// sym_addr_32 quiet")),
        "{listing}"
    );
    disasm("bin/pointers.dg2.26.27.bin -k say")
        .expect(0, &["// function say", "sym_addr_32_hi .str"]);
    disasm("bin/pointers.dg2.26.27.bin -k absent").expect(2, &["no kernel"]);
    for (name, _) in fixtures()
        .into_iter()
        .filter(|(name, _)| name.starts_with("vector") || name.contains("asm"))
    {
        assert!(
            !disasm(&format!("bin/{name}"))
                .expect(0, &["send"])
                .stdout
                .contains("illegal"),
            "{name}"
        );
    }
}

#[test]
fn source_lines_are_right_for_each_kernel_and_for_inlined_code() {
    let source = std::fs::read_to_string(root().join("fixtures/src/debug.cl")).unwrap();
    let boundary = source
        .lines()
        .position(|line| line.contains("void second"))
        .unwrap()
        + 1;
    for name in [
        "debug.bmg-g21.26.27.bin",
        "debug.skl.24.35.bin",
        "debug-image.bmg-g21.26.27.elf",
    ] {
        for kernel in ["first", "second"] {
            let listing = disasm(&format!("bin/{name} -k {kernel} --source --source-dir src"))
                .expect(0, &["// debug.cl:"])
                .stdout;
            for (number, text) in listing
                .lines()
                .filter_map(|line| line.strip_prefix("// debug.cl:")?.split_once("  "))
            {
                let number: usize = number.parse().unwrap();
                assert_eq!(
                    (number >= boundary, text),
                    (
                        kernel == "second",
                        source.lines().nth(number - 1).unwrap().trim()
                    ),
                    "{name}"
                );
            }
            assert_eq!(
                listing.contains("// square.h:") && listing.contains("(inlined at debug.cl:"),
                kernel == "first",
                "{name}: {listing}"
            );
        }
    }
    disasm("bin/vector.pvc.26.27.bin --source").expect(0, &["no source lines"]);
}

#[test]
fn identical_copies_print_once() {
    let once = disasm("bin/vector.pvc.26.27.bin").expect(0, &[]).stdout;
    let twice = disasm("bin/vector.pvc.26.27.bin bin/vector.pvc.26.27.bin")
        .expect(0, &["// the same as in bin/vector.pvc.26.27.bin"])
        .stdout;
    assert_eq!(
        once.matches("/* 0000 */").count(),
        twice.matches("/* 0000 */").count()
    );
}

#[test]
fn json_has_each_instruction_with_its_offset_and_source_line() {
    let json = disasm("bin/debug.bmg-g21.26.27.bin --source --source-dir src --json").json();
    let kernels = json["kernels"].as_array().unwrap();
    let load = kernels[0]["instructions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|line| line["offset"] == 0x130)
        .unwrap();
    assert_eq!((kernels.len(), &kernels[0]["name"]), (2, &"first".into()));
    assert_eq!(load["source"]["place"], "debug.cl:5");
    assert_eq!(
        load["text"],
        "send.ugm (32|M0) r12 r7 null:0 0x0 0x08200580 {I@1,$1} // load.ugm.d32.a64"
    );
    let failed = disasm("src/vector.cl --json").expect(2, &[]).json();
    assert_eq!(
        (
            &failed["kernels"],
            failed["errors"].as_array().unwrap().len()
        ),
        (&serde_json::json!([]), 1)
    );
}

#[test]
fn a_large_kernel_is_printed_whole_and_in_order() {
    let sandbox = Sandbox::new();
    let text: String = (0..20_000)
        .map(|number| format!("mov (1|M0) r1.0<1>:d {number}:d\n"))
        .collect();
    sandbox.write("big.asm", format!("top:\n{text}(W) jmpi top\n"));
    sandbox
        .zebin("asm big.asm -d ptl -o big.code")
        .expect(0, &[]);
    sandbox.shell("zebin disasm --raw -d ptl big.code | zebin asm - -d ptl -o again && cmp big.code again").expect(0, &[]);
    let json = sandbox.zebin("disasm --raw -d ptl big.code --json").json();
    assert_eq!(
        json["kernels"][0]["instructions"][20_000]["text"],
        "(W) jmpi L0"
    );
}

#[test]
fn bare_code_needs_its_device_and_bytes_that_are_no_code_are_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("junk", [0x7f; 21]);
    sandbox.zebin("disasm --raw junk").expect(2, &["--device"]);
    sandbox
        .zebin("disasm --raw -d dg2,pvc junk")
        .expect(2, &["exactly one --device"]);
    sandbox
        .zebin("disasm --raw -d pvc bin/vector.pvc.26.27.bin")
        .expect(2, &["it is a zebin"]);
    let listing = sandbox
        .zebin("disasm --raw -d pvc junk")
        .expect(2, &["at 0x0: it is no code for Xe-HPC"]);
    sandbox.write("junk.asm", listing.stdout);
    sandbox.zebin("asm junk.asm -d pvc -o again").expect(0, &[]);
    assert_eq!(sandbox.read("again"), [0x7f; 21]);
}

#[test]
fn a_module_for_an_unknown_device_is_not_guessed_at() {
    let sandbox = Sandbox::new();
    let mut module = fixture("vector.pvc.26.27.bin");
    let parsed = zebin::Module::parse(&module).unwrap();
    let mut edited = parsed.clone();
    let mut notes = parsed.notes().unwrap();
    notes.ip_version = Some(zebin::IpVersion::new(99, 1, 0));
    notes.product_family = None;
    notes.gfx_core = None;
    edited.set_notes(&notes);
    module = edited.to_bytes().unwrap();
    sandbox.write("future.bin", module);
    for command in [
        "disasm future.bin",
        "check --code future.bin",
        "unpack --asm future.bin -o d",
    ] {
        sandbox
            .zebin(command)
            .expect(2, &["the instruction set is unknown"]);
    }
    sandbox.write("a.asm", "nop");
    sandbox
        .zebin("asm a.asm -d 20.9.0 -o out")
        .expect(2, &["20.9.0"]);
}

#[test]
fn asm_says_where_the_text_is_wrong_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.asm", "nop\r\nmov (8|M0) r1.0<1>:d r2.0<1;1,0>:x\r\n");
    sandbox.write("symbol.asm", "mov (1|M0) r1.0<1>:ud %sym_addr_32(x):ud");
    sandbox.write("binary.asm", b"nop\n\xff");
    sandbox
        .zebin("asm bad.asm -d b580 -o out")
        .expect(2, &["bad.asm: line 2, column 34: expected a type"]);
    sandbox
        .zebin("asm symbol.asm -d b580 -o out")
        .expect(2, &["column 23: bare code cannot refer to a symbol"]);
    sandbox
        .zebin("asm binary.asm -d b580 -o out")
        .expect(2, &["line 2, column 1: expected text"]);
    assert!(!sandbox.path("out").exists());
}
