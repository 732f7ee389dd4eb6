//! Devices, requirements, linking, launch data and printf.

use crate::driver::scratch_module;
use crate::support::*;
use zebin::format::RelocationType;
use zebin::runtime::*;
use zebin::{Class, Device, Module, Part, zeinfo};

#[test]
fn devices_are_found_by_any_name_in_any_case() {
    for (names, ip_version) in [
        (
            &[
                "DG2",
                "acm-g10",
                "0x56A0",
                "56a0",
                "8086:56a0",
                "a770",
                "Arc A770",
                "ACM_G10",
            ][..],
            "12.55.8",
        ),
        (
            &["b580", "BMG", "0xe20b", "Intel(R) Arc(TM) B580 Graphics"],
            "20.1.0",
        ),
        (
            &["Max 1550", "pvc", "0x0bd5", "Data Center GPU Max 1100"],
            "12.60.7",
        ),
        (&["Lunar Lake", "lnl", "lnl-m"], "20.4.4"),
        (&["40.1.2"], "40.1.2"),
    ] {
        names
            .iter()
            .for_each(|name| assert_eq!(device(name).ip_version.to_string(), ip_version, "{name}"));
    }
    assert!(
        Device::find("UHD Graphics")
            .unwrap_err()
            .to_string()
            .contains("several")
    );
    assert!(Device::find("").is_err() && Device::find("a7").is_err());
    Sandbox::new()
        .zebin("devices max 1550")
        .expect(0, &["pvc", "12.60.7", "runs builds for"]);
}

#[test]
fn a_device_that_the_table_lacks_still_reads() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "new.bin",
        bytes_of(builder("40.1.2").kernel(kernel("k"), CODE)),
    );
    assert_eq!(
        sandbox.zebin("dump new.bin --json").json()["modules"][0]["ip_version"],
        "40.1.2"
    );
    sandbox
        .zebin("check new.bin --device 40.1.2")
        .expect(0, &["native"]);
}

#[test]
fn only_the_kernel_with_a_function_pointer_needs_the_printf_buffer() {
    for name in ["pointers.dg2.26.27.bin", "pointers.bmg-g21.26.27.bin"] {
        let bytes = fixture(name);
        let module = Module::parse(&bytes).unwrap();
        for (kernel, expected) in [("dispatch", true), ("neighbour", false)] {
            let needs = module
                .decode()
                .unwrap()
                .kernel(kernel)
                .unwrap()
                .requirements();
            assert_eq!(
                (needs.needs_printf_buffer, needs.needs_implicit_args),
                (expected, expected)
            );
            assert_eq!(
                module
                    .decode_kernel(kernel)
                    .unwrap()
                    .kernel(kernel)
                    .unwrap()
                    .requirements(),
                needs
            );
        }
    }
}

#[test]
fn needs_travel_along_a_long_chain_of_calls_that_ends_in_a_cycle() {
    let names: Vec<_> = (0..20_000).map(|index| format!("f{index}")).collect();
    let code = vec![1; 16 * names.len()];
    let mut builder = builder("dg2")
        .kernel(kernel("caller"), CODE)
        .kernel(kernel("idle"), CODE)
        .function_code(&code);
    for (index, name) in names.iter().enumerate() {
        let is_last = index + 1 == names.len();
        let execution_env = zeinfo::ExecutionEnv {
            require_assert_buffer: is_last,
            barrier_count: 3 * i32::from(is_last),
            ..env()
        };
        builder = builder.function(
            zeinfo::Function {
                name,
                execution_env,
                ..Default::default()
            },
            16 * index as u64,
            16,
        );
        builder = builder.relocation(
            Part::Functions,
            16 * index as u64,
            RelocationType::ADDRESS_LOW,
            names.get(index + 1).unwrap_or(&names[5]),
            0,
        );
    }
    let module = builder
        .relocation(
            Part::Kernel("caller"),
            0,
            RelocationType::ADDRESS_LOW,
            "f0",
            0,
        )
        .build()
        .unwrap();
    let needs: Vec<_> = module
        .decode()
        .unwrap()
        .kernels()
        .map(|it| it.requirements())
        .map(|it| (it.needs_assert_buffer, it.barriers))
        .collect();
    assert_eq!(needs, [(true, 3), (false, 0)]);
}

fn word(bytes: &[u8], offset: usize, size: usize) -> u64 {
    bytes[offset..offset + size]
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[test]
fn each_iab_layout_has_its_own_size_and_fields() {
    let addresses = Addresses {
        printf_buffer: 0xa1,
        scratch: 0xa2,
        sync_buffer: 0xa3,
        assert_buffer: 0xa4,
        local_id_table: 0xa5,
        ..Default::default()
    };
    let launch = Launch {
        range: NdRange {
            global_offset: [5, 6, 0],
            ..NdRange::new([64, 6], [16, 2])
        },
        arguments: &[],
        addresses,
    };
    for (note, head, reserved, tail) in [
        (None, [112, 0, 2, 16], 128, &[(112, 8, 0)][..]),
        (
            Some(1),
            [140, 1, 2, 16],
            192,
            &[(112, 8, 0xa2), (120, 8, 0xa3), (128, 4, 16), (132, 4, 2)],
        ),
        (
            Some(2),
            [156, 2, 2, 0],
            160,
            &[(112, 8, 0xa3), (120, 4, 16), (128, 4, 1)],
        ),
    ] {
        let bytes = scratch_module("pvc", note);
        let module = Module::parse(&bytes).unwrap();
        let decoded = module.decode().unwrap();
        let buffer = decoded
            .kernel("main")
            .unwrap()
            .implicit_args(&launch)
            .unwrap();
        assert_eq!((&buffer[..4], buffer.len()), (&head[..], reserved));
        let common = [
            (4, 4, 16),
            (16, 8, 64),
            (24, 8, 6),
            (40, 8, 0xa1),
            (56, 8, 6),
            (72, 8, 0xa5),
            (80, 4, 4),
            (84, 4, 3),
            (104, 8, 0xa4),
        ];
        common
            .iter()
            .chain(tail)
            .for_each(|&(offset, size, value)| {
                assert_eq!(word(&buffer, offset, size), value, "offset {offset}")
            });

        let mut code = [0; 192];
        decoded
            .linker()
            .unwrap()
            .load(0, &Placement::new(&[0; 5]), &mut code)
            .unwrap();
        assert_eq!(word(&code, 4, 4), reserved as u64);
    }
    let unknown = builder("pvc")
        .iab_version(Some(3))
        .kernel(kernel("k"), CODE)
        .build()
        .unwrap();
    assert!(
        unknown
            .decode()
            .unwrap()
            .kernel("k")
            .unwrap()
            .implicit_args(&launch)
            .unwrap_err()
            .to_string()
            .contains("layout 3")
    );
}

#[test]
fn linking_writes_imports_and_special_symbols_and_finds_globals() {
    let mut info = kernel("k");
    info.execution_env.inline_data_payload_size = 32;
    info.payload_arguments.push(zeinfo::PayloadArgument {
        arg_type: zeinfo::ArgType::LocalSize,
        offset: 80,
        size: 12,
        ..Default::default()
    });
    let mut builder = builder("pvc")
        .kernel(info, CODE)
        .variables(&[3, 0, 0, 0, 0, 0, 0, 0], 8);
    for (offset, symbol) in (0..).step_by(4).zip([
        "__INTEL_PER_THREAD_OFF",
        "__INTEL_SURFACE_STATE_SIZE",
        "__SubDeviceID",
        "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0",
        "import",
    ]) {
        builder = builder.relocation(
            Part::Kernel("k"),
            offset,
            RelocationType::ADDRESS_LOW,
            symbol,
            0,
        );
    }
    let module = builder
        .relocation(Part::Variables, 0, RelocationType::ADDRESS, "import", 4)
        .build()
        .unwrap();
    let decoded = module.decode().unwrap();
    let (linker, mut memory) = (decoded.linker().unwrap(), [0xee; 192]);
    assert_eq!(linker.imports(), ["import"]);
    assert!(
        linker
            .load(0, &Placement::new(&[0, 0]), &mut memory)
            .unwrap_err()
            .to_string()
            .contains("import")
    );
    let placement = Placement {
        segments: &[0, 0],
        imports: &|_| Some(0x7_0000_0100),
        work_partition: Some(9),
    };
    assert!(linker.load(0, &placement, &mut memory[..100]).is_err());
    linker.load(0, &placement, &mut memory).unwrap();
    assert_eq!(
        [0, 4, 8, 12, 16].map(|offset| word(&memory, offset, 4)),
        [64, 64, 9, 0x4141_4141, 0x100]
    );
    linker.load(1, &placement, &mut memory).unwrap();
    assert_eq!(
        [0, 8].map(|offset| word(&memory, offset, 8)),
        [0x7_0000_0107, 0]
    );

    let bytes = scratch_module("pvc", None);
    let module = Module::parse(&bytes).unwrap();
    let decoded = module.decode().unwrap();
    let linker = decoded.linker().unwrap();
    let global = linker.global("host_zeros").unwrap();
    assert_eq!(
        (global, linker.segments()[global.segment].size),
        (linker.global("zeros").unwrap(), 80)
    );
    assert_eq!((global.offset, global.size), (16, 64));
}

#[test]
fn the_payload_has_each_value_where_the_zeinfo_says() {
    let bytes = fixture("pointers.dg2.26.27.bin");
    let module = Module::parse(&bytes).unwrap();
    let decoded = module.decode().unwrap();
    let buffer = Argument::Buffer(Buffer {
        address: 0x1122_3344_5566,
        handle: 0x40,
        surface_offset: 8,
        size: 0,
    });
    let range = NdRange {
        global_offset: [7, 0, 0],
        ..NdRange::new([128], [32])
    };
    let launch = Launch {
        range,
        arguments: &[buffer],
        addresses: Addresses::default(),
    };
    let (neighbour, dispatch) = (
        decoded.kernel("neighbour").unwrap(),
        decoded.kernel("dispatch").unwrap(),
    );
    let payload = neighbour.payload(&launch).unwrap().bytes;
    assert_eq!(
        [(0, 4), (12, 4), (16, 4), (24, 8), (32, 4), (36, 4)]
            .map(|(at, size)| word(&payload, at, size)),
        [7, 32, 1, 0x1122_3344_5566, 8, 0x40]
    );
    assert_eq!(payload.len(), 64);

    let addresses = Addresses {
        printf_buffer: 1,
        private_buffer: 2,
        ..Default::default()
    };
    for (kernel, launch, reason) in [
        (
            neighbour,
            Launch {
                arguments: &[],
                ..launch
            },
            "takes 1 arguments",
        ),
        (
            neighbour,
            Launch {
                arguments: &[Argument::Local(4)],
                ..launch
            },
            "wrong kind",
        ),
        (
            neighbour,
            Launch {
                range: NdRange::new([100], [32]),
                ..launch
            },
            "whole number of groups",
        ),
        (
            neighbour,
            Launch {
                range: NdRange {
                    global_offset: [1 << 32, 0, 0],
                    ..range
                },
                ..launch
            },
            "does not fit",
        ),
        (
            dispatch,
            Launch {
                arguments: &[Argument::Value(&[0; 4])],
                ..launch
            },
            "printf_buffer",
        ),
        (
            dispatch,
            Launch {
                arguments: &[Argument::Value(&[0; 8])],
                addresses,
                range,
            },
            "has 8 bytes",
        ),
    ] {
        let error = kernel.payload(&launch).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    let ids = neighbour.local_ids(&NdRange::new([8, 8], [8, 8])).unwrap();
    assert_eq!(
        (
            ids.len(),
            [192 + 2 * 11, 192 + 64 + 2 * 11].map(|at| word(&ids, at, 2))
        ),
        (384, [3, 5])
    );
}

#[test]
fn local_arguments_are_laid_out_in_order_with_their_alignment() {
    for (mode, expected) in [(0, [0, 16]), (1, [256, 272])] {
        let mut info = kernel("k");
        (
            info.execution_env.slm_size,
            info.execution_env.slm_alloc_mode,
        ) = (256, mode);
        let (arg_type, addrmode) = (zeinfo::ArgType::ByPointer, Some(zeinfo::AddressMode::Slm));
        info.payload_arguments = [1, 0]
            .map(|arg_index| zeinfo::PayloadArgument {
                arg_type,
                addrmode,
                arg_index,
                offset: 4 * arg_index,
                size: 4,
                ..Default::default()
            })
            .into();
        let module = builder("dg2").kernel(info, CODE).build().unwrap();
        let launch = Launch {
            range: NdRange::new([1], [1]),
            arguments: &[Argument::Local(10), Argument::Local(4)],
            addresses: Addresses::default(),
        };
        let payload = module
            .decode()
            .unwrap()
            .kernel("k")
            .unwrap()
            .payload(&launch)
            .unwrap();
        assert_eq!(
            (
                [0, 4].map(|at| word(&payload.bytes, at, 4)),
                payload.slm_bytes
            ),
            (expected, 276)
        );
    }
}

fn printed(format: &str, words: &[u32]) -> zebin::Result<String> {
    let strings = format!("text\0{format}\0");
    let record = [&[0x1005, 0][..], words].concat();
    let buffer: Vec<u8> = [4 + 4 * record.len() as u32]
        .iter()
        .chain(&record)
        .flat_map(|word| word.to_le_bytes())
        .collect();
    PrintfStrings {
        data: strings.as_bytes(),
        address: 0x1000,
        class: Class::Elf64,
    }
    .decode(&buffer)
}

#[test]
fn printf_formats_numbers_as_the_c_library_does() {
    let mut cases = Vec::new();
    for flags in ["", "-9", "+09", "#", " .3", "#12.0", ".10"] {
        for value in [0, 1, -1, 255, i32::MIN] {
            cases.extend("dioxXu".chars().map(|letter| {
                (
                    format!("%{flags}{letter}"),
                    value.to_string(),
                    vec![3, value as u32],
                )
            }));
        }
        for value in [
            0.0,
            -0.0,
            1.5,
            0.1,
            -123456.789,
            1e-5,
            1e20,
            2.5,
            0.999999999,
            f64::INFINITY,
        ] {
            let words = vec![8, value.to_bits() as u32, (value.to_bits() >> 32) as u32];
            let literal = if value.is_finite() {
                format!("{value:e}")
            } else {
                "1.0/0".into()
            };
            cases.extend(
                "feEgGaA"
                    .chars()
                    .map(|letter| (format!("%{flags}{letter}"), literal.clone(), words.clone())),
            );
        }
    }
    let calls: String = cases
        .iter()
        .map(|(format, value, _)| format!("printf(\"{format}\\n\", {value});"))
        .collect();
    let sandbox = Sandbox::new();
    let expected = sandbox
        .write(
            "p.c",
            format!("#include <stdio.h>\nint main(void) {{ {calls} }}"),
        )
        .shell("cc -w p.c && ./a.out")
        .expect(0, &[])
        .stdout;
    assert_eq!(expected.lines().count(), cases.len());
    for ((format, value, words), expected) in cases.iter().zip(expected.lines()) {
        assert_eq!(
            printed(format, words).unwrap(),
            expected,
            "{format} of {value}"
        );
    }
}

#[test]
fn printf_handles_vectors_strings_and_a_full_buffer() {
    assert_eq!(
        printed(
            "%v2hhx|%v3hd|%.1v2hlf 100%%",
            &[
                9,
                2,
                0x01ff,
                0,
                10,
                3,
                0x0002_ffff,
                3,
                0,
                13,
                2,
                0x3fc0_0000,
                0x4000_0000
            ]
        )
        .unwrap(),
        "ff,1|-1,2,3|1.5,2.0 100%"
    );
    assert_eq!(
        printed(
            "%6s|%.2s|%c|%p|%ld",
            &[
                5,
                0x1000,
                0,
                5,
                0x1000,
                0,
                1,
                65,
                7,
                0x10,
                1,
                6,
                u32::MAX,
                u32::MAX
            ]
        )
        .unwrap(),
        "  text|te|A|0x100000010|-1"
    );
    assert_eq!(printed("%d ", &[3, 1, 0x1005, 0, 3]).unwrap(), "1 ");
    assert_eq!(
        printed(
            "a",
            &[
                4,
                1 << 31,
                u32::from_le_bytes(*b"bc\0\0"),
                u32::MAX,
                0,
                0x1005,
                0
            ]
        )
        .unwrap(),
        "abc"
    );
    assert!(
        printed("%d", &[99, 0]).is_err()
            && printed("%s", &[5, 1, 0]).is_err()
            && printed("%99999d", &[3, 0]).is_err()
    );
}
