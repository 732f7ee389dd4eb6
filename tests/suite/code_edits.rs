//! Edits to code in unpacked folders, as text and as bytes.

use crate::support::*;
use zebin::format::Role;
use zebin::isa::{Opcode, slots};
use zebin::{Body, Module};

const NOP: [u8; 16] = 0x60u128.to_le_bytes();

fn unpacked(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .zebin(&format!("unpack {arguments} -o d"))
        .expect(0, &[]);
    sandbox
}

/// Puts a `nop` before every instruction of every text in the folder.
fn spread(sandbox: &Sandbox) {
    for entry in sandbox.path("d").read_dir().unwrap() {
        let name = format!("d/{}", entry.unwrap().file_name().display());
        if !name.ends_with(".asm") {
            continue;
        }
        let mut text = String::new();
        for line in sandbox.text(&name).lines() {
            let is_instruction = !line.ends_with(':') && !line.trim_start().starts_with('.');
            text += if is_instruction { "nop\n" } else { "" };
            text += &format!("{line}\n");
        }
        sandbox.write(&name, text);
    }
}

/// Describes a body in terms that adding `nop` must not change: each place is the number of other
/// instructions before it.
fn outline(body: Body<'_>) -> Vec<String> {
    let code = slots(body.platform().unwrap(), body.whole_code());
    let kept: Vec<_> = code
        .filter(|slot| slot.opcode() != Some(Opcode::Nop))
        .collect();
    let is_filler = |slot: &&zebin::isa::Slot<'_>| {
        slot.opcode() == Some(Opcode::Sync) && slot.bytes[1..3] == [0, 0]
    };
    let kept: Vec<_> = kept.iter().filter(|slot| !is_filler(slot)).collect();
    let rank = |offset: u64| kept.partition_point(|slot| slot.end() as u64 <= offset);
    let mut outline = vec![format!("{} has {}", body.name(), kept.len())];
    for slot in &kept {
        let instruction = slot.decode().unwrap().instruction;
        let targets = (0..2).filter_map(|source| instruction.target(source, slot.offset));
        outline.extend(targets.map(|target| format!("branch to {}", rank(target as u64))));
    }
    outline.extend(
        body.relocations()
            .map(|found| format!("{found} at {}", rank(found.offset))),
    );
    let entries = body.entry_points().into_iter();
    outline.extend(entries.map(|entry| format!("{} at {}", entry.name, rank(entry.offset))));
    outline
}

fn outlines(bytes: &[u8]) -> Vec<Vec<String>> {
    let module = Module::parse(bytes).unwrap();
    module.decode().unwrap().bodies().map(outline).collect()
}

/// Returns the source line of each instruction but `nop`.
fn source_lines(sandbox: &Sandbox, file: &str) -> Vec<serde_json::Value> {
    let json = sandbox
        .zebin(&format!("disasm {file} --source --json"))
        .json();
    let kernels = json["kernels"].as_array().unwrap().iter();
    let lines = kernels.flat_map(|kernel| kernel["instructions"].as_array().unwrap());
    let kept = lines.filter(|line| !line["text"].as_str().unwrap().contains("nop"));
    kept.map(|line| line["source"].clone()).collect()
}

#[test]
fn untouched_text_packs_to_the_same_bytes() {
    for (name, bytes) in fixtures()
        .into_iter()
        .filter(|(name, _)| name.ends_with(".bin") || name.ends_with(".ar"))
    {
        let folder = tempfile::tempdir().unwrap();
        let warnings = zebin::folder::unpack_as_text(&bytes, folder.path()).unwrap();
        assert_eq!(warnings, [""; 0], "{name}");
        assert!(
            zebin::folder::pack(folder.path()).unwrap().bytes == bytes,
            "{name}"
        );
    }
}

#[test]
fn branches_relocations_functions_and_entry_points_follow_added_instructions() {
    for (name, bytes) in modules().filter(|(name, _)| name.ends_with(".bin")) {
        let sandbox = unpacked(&format!("--asm bin/{name}"));
        spread(&sandbox);
        sandbox.zebin("pack d -o out").expect(0, &[]);
        assert_eq!(outlines(&sandbox.read("out")), outlines(&bytes), "{name}");
        sandbox.zebin("check --code out").expect(0, &[]);
    }
}

#[test]
fn source_lines_and_inlined_calls_follow_added_instructions() {
    for name in ["bin/debug.bmg-g21.26.27.bin", "bin/debug.skl.24.35.bin"] {
        let sandbox = unpacked(&format!("--asm {name}"));
        spread(&sandbox);
        let packed = sandbox.zebin("pack d -o out").expect(0, &[]);
        assert!(!packed.stderr.contains("DWARF"), "{packed:?}");
        let lines = source_lines(&sandbox, "out");
        assert_eq!(lines, source_lines(&sandbox, name));
        assert!(
            lines
                .iter()
                .any(|line| line["inlined_at"][0] == "debug.cl:5")
        );
    }
}

#[test]
fn debug_data_that_cannot_follow_goes_for_that_kernel_alone() {
    let name = "bin/debug.bmg-g21.26.27.bin";
    let sandbox = unpacked(&format!("--asm {name}"));
    let text = sandbox.text("d/first.asm");
    let lines = text.lines().filter(|line| !line.contains(".was"));
    sandbox.write(
        "d/first.asm",
        lines
            .collect::<Vec<_>>()
            .join("\n")
            .replace("_entry:", "_entry: nop"),
    );
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["the source lines and variables of first are left out"]);
    sandbox
        .zebin("disasm out -k first --source")
        .expect(0, &["no source lines"]);
    assert_eq!(
        source_lines(&sandbox, "out -k second"),
        source_lines(&sandbox, &format!("{name} -k second"))
    );
}

#[test]
fn a_fault_in_edited_text_is_refused_with_its_line() {
    let cases = [
        (
            "_entry:",
            "_entry: mov (8|M0) r200.0<1>:d 0:d",
            1,
            "it uses r200, but grf_count is 128",
        ),
        (
            "_entry:",
            "_entry: mov (8|M0) r2.0<1>:d",
            2,
            "expected a register",
        ),
        (
            "_entry:",
            "_entry: mov (1|M0) r2.0<1>:ud %sym_addr_32(countr):ud",
            2,
            "did you mean `counter`",
        ),
    ];
    for (old, new, status, message) in cases {
        let sandbox = unpacked("--asm bin/globals.dg2.26.27.bin");
        let line = 1 + sandbox
            .text("d/count.asm")
            .lines()
            .position(|line| line == old)
            .unwrap();
        sandbox.replace("d/count.asm", old, new);
        sandbox.zebin("pack d -o out").expect(
            status,
            &[&format!("d/count.asm: line {line}, column"), message],
        );
        assert!(!sandbox.path("out").exists());
    }
    for label in ["_entry", "offset_to_skip_per_thread_data_load"] {
        let sandbox = unpacked("--asm bin/globals.dg2.26.27.bin");
        sandbox.replace("d/count.asm", &format!("{label}:"), "");
        sandbox
            .zebin("pack d -o out")
            .expect(2, &[&format!("it needs the label {label}")]);
    }
}

#[test]
fn binary_code_that_no_longer_fits_is_refused() {
    for device in ["b580", "pvc", "tgllp"] {
        let sandbox = unpacked("bin/vector.dg2.26.27.bin");
        sandbox.replace(
            "d/manifest.yaml",
            "device: dg2-g10",
            &format!("device: {device}"),
        );
        sandbox
            .zebin("pack d -o out")
            .expect(1, &["its code is for Xe-HPG"]);
    }
    let sandbox = unpacked("bin/vector.dg2.26.27.bin");
    sandbox.write(
        "d/add.code",
        "(W) mov (16|M0) r127.0<1>:ud 0x0:ud\n".repeat(32),
    );
    sandbox.zebin("pack d -o out").expect(1, &["invalid-code"]);

    // After this move, each relocation is still on an immediate, but on the wrong one.
    let sandbox = unpacked("bin/debug.bmg-g21.26.27.bin");
    sandbox.write(
        "d/first.code",
        [&NOP[..], &sandbox.read("d/first.code")].concat(),
    );
    sandbox
        .zebin("pack d -o out")
        .expect(1, &["its instructions have moved", "as text"]);

    let sandbox = unpacked("bin/vector.dg2.26.27.bin");
    sandbox.replace("d/zeinfo.yaml", "barrier_count:   1", "barrier_count:   0");
    sandbox
        .zebin("pack d -o out")
        .expect(1, &["the zeinfo lacks barrier_count"]);
}

#[test]
fn the_same_instruction_set_on_another_device_packs() {
    let sandbox = unpacked("bin/vector.dg2.26.27.bin");
    sandbox.replace("d/manifest.yaml", "device: dg2-g10", "device: mtl-h");
    sandbox.zebin("pack d -o out").expect(0, &[]);
}

#[test]
fn a_hand_written_module_gets_its_symbols_and_relocations_from_the_text() {
    let sandbox = Sandbox::new();
    let manifest = "device: b580\nsections:\n- {name: .text.k, file: k.asm}\n- {name: .data.global, file: data}\n\
                    symbols:\n- {name: table, type: object, binding: global, section: .data.global, size: 8}\n";
    sandbox
        .write("d/manifest.yaml", manifest)
        .write("d/data", [0; 8]);
    sandbox.write(
        "d/zeinfo.yaml",
        "kernels:\n- name: k\n  execution_env: {simd_size: 16, grf_count: 128}\n",
    );
    let text = "nop\n.align 64\noffset_to_skip_per_thread_data_load:\n_entry:\n\
                (W) mov (1|M0) r2.0<1>:ud %sym_addr_32(table):ud\n\
                (W) mov (1|M0) r2.1<1>:ud %sym_addr_32_hi(table+4):ud\n\
                (W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}\n";
    sandbox.write("d/k.asm", text);
    sandbox.zebin("pack d -o out").expect(0, &[]);
    let expected = [
        "k has 3",
        "sym_addr_32 table at 0",
        "sym_addr_32_hi table+4 at 1",
        "offset_to_skip_per_thread_data_load at 0",
        "_entry at 0",
    ];
    assert_eq!(outlines(&sandbox.read("out")), [expected]);
    sandbox
        .zebin("dump --zeinfo out")
        .expect(0, &["offset_to_skip_per_thread_data_load: 64"]);
}

/// Returns each relocated field of a loaded image with the address that it should hold.
fn patched_fields(image: &[u8], module: &[u8]) -> Vec<(String, u32, u32)> {
    let image = Module::parse(image).unwrap();
    let module = Module::parse(module).unwrap();
    let mut fields = Vec::new();
    for relocation in module.relocations() {
        let name = &module.symbols()[relocation.symbol as usize].name;
        let symbol = image
            .symbols()
            .iter()
            .find(|symbol| symbol.name == *name)
            .unwrap();
        let section = image
            .find_section(&module.sections()[relocation.section].name)
            .unwrap();
        if section.role != Role::Code || symbol.section == 0 {
            continue;
        }
        let stored = section.data[relocation.offset as usize..]
            .first_chunk()
            .unwrap();
        let is_high = relocation.kind == zebin::format::RelocationType::ADDRESS_HIGH;
        let expected = symbol.value >> if is_high { 32 } else { 0 };
        fields.push((
            name.to_string(),
            u32::from_le_bytes(*stored),
            expected as u32,
        ));
    }
    fields
}

#[test]
#[ignore = "needs Intel's driver"]
fn the_driver_links_edited_text_rightly() {
    for (name, device_name) in [
        ("pointers.bmg-g21.26.27.bin", "bmg-g21"),
        ("pointers.dg2.26.27.bin", "dg2-g10"),
    ] {
        let sandbox = unpacked(&format!("--asm bin/{name}"));
        spread(&sandbox);
        sandbox.zebin("pack d -o out").expect(0, &[]);
        let image = sandbox.loaded_image(device(device_name), "out");
        let fields = patched_fields(&image, &sandbox.read("out"));
        assert!(
            fields.iter().any(|field| field.0 == "say")
                && fields.iter().any(|field| field.0.starts_with(".str"))
        );
        for (symbol, stored, expected) in fields {
            assert_eq!(stored, expected, "{name}: {symbol}");
        }

        // The driver has changed nothing but those immediates.
        let original = sandbox.loaded_image(device(device_name), &format!("bin/{name}"));
        let mnemonics = |image: &[u8]| -> Vec<_> {
            let image = Module::parse(image).unwrap();
            let code = image.find_section(".text.dispatch").unwrap();
            let opcodes = slots(device(device_name).family.platform, &code.data)
                .filter_map(|slot| slot.opcode());
            opcodes
                .filter(|opcode| !matches!(opcode, Opcode::Nop | Opcode::Illegal | Opcode::Sync))
                .collect()
        };
        assert_eq!(mnemonics(&image), mnemonics(&original));
    }
}
