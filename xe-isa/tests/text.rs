//! Text and bytes turn into each other without loss, and bad text gets a useful error.

use xe_isa::text::{assemble, disassemble};
use xe_isa::{Instruction, Platform, slots};

/// Makes words of which many are instructions: sparse bits under a known opcode.
fn likely_code(platform: Platform, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut code = Vec::new();
    while code.len() < 4096 {
        let mut word = random.u128(..);
        for _ in 0..random.usize(..4) {
            word &= random.u128(..) | 0x2000_007f;
        }
        let bytes = word.to_le_bytes();
        let slot = slots(platform, &bytes).next().unwrap();
        if slot.opcode().is_some() {
            code.extend(slot.bytes);
        }
    }
    code
}

#[test]
fn any_bytes_print_and_assemble_back() {
    let mut random = fastrand::Rng::with_seed(14);
    for &platform in Platform::ALL {
        let mut decoded = 0;
        for round in 0..120 {
            let mut code = likely_code(platform, &mut random);
            if round % 8 == 0 {
                random.fill(&mut code);
            }
            code.truncate(code.len() - round % 16);
            decoded += slots(platform, &code)
                .filter(|slot| slot.decode().is_ok())
                .count();
            let text = disassemble(platform, &code);
            let assembled = assemble(platform, &text).unwrap_or_else(|error| {
                panic!(
                    "{platform}: {error}\n{}",
                    text.lines().nth(error.line - 1).unwrap()
                )
            });
            for (old, new) in slots(platform, &code).zip(slots(platform, &assembled.code)) {
                assert_eq!(
                    old.bytes,
                    new.bytes,
                    "{platform}: {}",
                    disassemble(platform, old.bytes)
                );
            }
            assert_eq!(assembled.code.len(), code.len());
        }
        assert!(
            decoded > 5000,
            "{platform}: only {decoded} were instructions"
        );
    }
}

#[test]
fn damaged_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(15);
    let mut refused = 0;
    for &platform in Platform::ALL {
        let text = disassemble(platform, &likely_code(platform, &mut random));
        for line in text.lines().cycle().take(3000) {
            let mut characters: Vec<_> = line.chars().collect();
            let place = random.usize(..characters.len());
            characters[place] = random
                .choice(
                    "0179-.:;,<>()[]{}$@%\"\\é\u{a0} r*/"
                        .chars()
                        .collect::<Vec<_>>(),
                )
                .unwrap();
            characters.truncate(random.usize(place + 1..place + 200));
            let damaged: String = characters.into_iter().collect();
            refused += usize::from(assemble(platform, &damaged).is_err());
        }
    }
    assert!(refused > 10_000);
}

#[test]
fn errors_give_the_place_and_what_was_expected() {
    let cases = [
        (
            "nop\n  mvo (8|M0) r1:d r2:d",
            "line 2, column 3: expected a mnemonic such as `mov`, found `mvo`",
        ),
        (
            "mov r1:d r2:d",
            "line 1, column 5: expected the lanes, such as `(16|M0)`, found `r1`",
        ),
        (
            "mov (3|M0) r1:d r2:d",
            "line 1, column 1: the number of lanes of the instruction cannot be encoded: expected one of 1, 2, 4, 8, 16, 32",
        ),
        (
            "mov (8|M0) r256:d r2:d",
            "line 1, column 12: the register number of the destination cannot be encoded: expected at most 255",
        ),
        (
            "mov (8|M0) r1:d r2",
            "line 1, column 17: the type of source 0 cannot be encoded: expected one, such as `:ud`",
        ),
        (
            "mov (8|M0) r1:d r2<1>:d",
            "line 1, column 19: expected a region such as `<1;1,0>`",
        ),
        (
            "mov (8|M0) r1:w 40000:w",
            "line 1, column 17: expected a number that `:w` can hold",
        ),
        (
            "add (8|M0) r1:d r2:d",
            "line 1, column 21: expected a register, found the end of the line",
        ),
        (
            "fbl (8|M0) r1:ud -r2:ud",
            "line 1, column 18: source 0 of `fbl` cannot have a modifier",
        ),
        (
            "mov (8|M0) r1:d 99999:d {Compacted}",
            "line 1, column 25: this instruction has no compact form: remove `Compacted`",
        ),
        (
            "mov (8|M0) r1:d r2:d {EOT}",
            "line 1, column 22: `mov` cannot have `EOT` here",
        ),
        (
            "(W) jmpi nowhere",
            "line 1, column 10: the label nowhere is not defined",
        ),
        (
            "top:\ntop:",
            "line 2, column 1: the label top is defined twice",
        ),
        (
            "sendg.ugm (1|M0) r1 r2:1 null:0 0x0",
            "line 1, column 1: Xe2 has no `sendg`",
        ),
        ("nop /* open", "line 1, column 5: this comment has no `*/`"),
    ];
    for (text, message) in cases {
        assert_eq!(
            assemble(Platform::Xe2, text).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn text_as_editors_save_it_gives_the_same_code() {
    let clean =
        "top:\n(W&~f0.1) add (16|M0) r1.0<1>:f -r2.0<1;1,0>:f 0.5:f {F@1} // sum\n(W) jmpi top\n";
    let expected = assemble(Platform::Xe3, clean).unwrap().code;
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.trim_end().into(),
    ];
    for variant in variants {
        assert_eq!(
            assemble(Platform::Xe3, &variant).unwrap().code,
            expected,
            "{variant:?}"
        );
    }
}

#[test]
fn references_labels_and_alignment_tell_where_they_are() {
    let text = r#"
        mov (16|M0) r1:d 1:w {Compacted}
        .align 64
        "an entry":
        mov (1|M0) r2.0:ud %low(".str"-4, 0x7):ud
        .pad"#;
    let assembly = assemble(Platform::Xe2, text).unwrap();
    assert_eq!(assembly.code.len(), 256);
    assert_eq!(assembly.labels[0].name, "an entry");
    assert_eq!(assembly.labels[0].offset, 64);
    let placed = &assembly.references[0];
    assert_eq!(placed.reference.symbol, ".str");
    assert_eq!(placed.reference.addend, -4);
    assert_eq!(placed.offset, 76);
    assert_eq!(assembly.code[76], 7);
}

#[test]
fn every_platform_can_fill_half_an_instruction() {
    for &platform in Platform::ALL {
        let code = assemble(platform, ".zero 8\n.align 32").unwrap().code;
        let fillers: Vec<_> = slots(platform, &code[8..])
            .map(|slot| slot.decode().unwrap().instruction.size())
            .collect();
        assert_eq!(fillers, [8, 16], "{platform}");
    }
}

#[test]
fn messages_have_names() {
    let cases = [
        (
            Platform::Xe2,
            "send.ugm (16|M0) null r28 r8:4 0x10000 0x040E3584",
            "store.ugm.d32x4.a64.wb.wb + 0x10",
        ),
        (
            Platform::Xe2,
            "send.ugm (1|M0) r7 r2 null:0 0x89800000:a0.2 0x4210D500",
            "load.ugm.d32x16t.a32.ss - 0xed00",
        ),
        (
            Platform::XeHpc,
            "send.ugm (1|M0) r4 r8 null:0 0x0 0x02080283",
            "load_block2d.ugm.d16v.a64.ca.ca",
        ),
        (
            Platform::XeHpg,
            "send.ugm (8|M0) null r2 r13:1 0x0 0x04000593",
            "atomic_fadd.ugm.d32.a64",
        ),
        (
            Platform::XeHpc,
            "send.slm (1|M0) r2 r0 null:0 0x0 0x0210001F",
            "fence.slm.none.group",
        ),
        (
            Platform::XeHpc,
            "send.dc0 (8|M0) null r0 r2:1 0x0 0x020F1002",
            "store.scratch, 64 bytes at 0x40",
        ),
        (
            Platform::Xe3p,
            "sendg.ugm (1|M0) r8 r2:1 null:0 s0.56 0xD700",
            "load.ugm.d32x32t.a32.surf[s0.56]",
        ),
        (
            Platform::Xe3p,
            "sendg.gtwy (1|M0) null r105:1 null:0 0x5",
            "named barrier",
        ),
        (
            Platform::Gen9,
            "sends (16|M0) r33:w r6 r49 0x102 0x028D8100",
            "sample_lz.bti[0] with sampler 1",
        ),
        (
            Platform::Gen11,
            "sends (16|M0) null:w r14 r10 0x8C 0x04025EFE",
            "store_quad.dc1.slm",
        ),
    ];
    for (platform, text, expected) in cases {
        let code = assemble(platform, text).unwrap().code;
        let send = slots(platform, &code)
            .next()
            .unwrap()
            .decode()
            .unwrap()
            .instruction;
        assert_eq!(send.message().unwrap().to_string(), expected);
    }
}

#[test]
fn an_instruction_fits_two_cache_lines() {
    assert!(size_of::<Instruction>() <= 128);
}
