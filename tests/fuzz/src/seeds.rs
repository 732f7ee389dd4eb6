//! Valid inputs for each target, made from the fixtures.

use std::path::Path;
use zebin::Module;

/// The inputs from which a target's mutations start.
pub fn of(target: &str, fixtures: &Path) -> Vec<Vec<u8>> {
    let read = |name: &str| std::fs::read(fixtures.join(name)).unwrap();
    let modules = [
        "pointers.dg2.26.27.bin",
        "globals.dg2.26.27.bin",
        "images.tgllp.22.43.bin",
        "vector-32bit.tgllp.26.27.bin",
        "library.bmg-g21.26.27.bin",
        "empty.bmg-g21.26.27.bin",
        "debug.bmg-g21.26.27.bin",
    ]
    .map(read);
    let parts = |part: fn(&Module<'_>) -> Vec<u8>| {
        modules
            .iter()
            .map(|bytes| part(&Module::parse(bytes).unwrap()))
            .collect::<Vec<_>>()
    };
    let archive = read("vector-generic-ir.fat.26.27.ar");
    match target {
        "zeinfo" | "differential" => {
            let unusual = "version: 1.8\r\nkernels: \n  -\n    name: \"k\" # c\n    new:\n      - a: [ 1, 2 ]\n        b: 'x'\n    execution_env:\n      simd_size: 0x10\n      required_work_group_size:\n        - 1\n        - 2\n        - 3\n    experimental_properties:\n      - has_non_kernel_arg_load: 1\nrequired_libs:\n  - m\n";
            [
                parts(|module| module.zeinfo_text().into()),
                vec![unusual.into()],
            ]
            .concat()
        }
        "code" | "assembly" => {
            let mut seeds = Vec::new();
            for bytes in &modules {
                let module = Module::parse(bytes).unwrap();
                for body in module.decode().unwrap().bodies() {
                    let platform = body.platform().unwrap();
                    seeds.push(match target {
                        "code" => [&[platform as u8], body.code()].concat(),
                        _ => zebin::isa::text::disassemble(platform, body.code()).into(),
                    });
                }
            }
            seeds
        }
        "module" => modules.into(),
        "archive" => vec![archive, read("vector.fat.24.35.ar")],
        "container" => {
            let packed = zstd::bulk::compress(&archive, 1).unwrap();
            vec![
                [
                    b"host code".as_slice(),
                    &modules[5],
                    &packed,
                    &read("vector.spv"),
                ]
                .concat(),
                [b"\0".as_slice(), &archive].concat(),
                read("vector.patch-tokens"),
            ]
        }
        "spirv" => parts(|module| module.spirv().unwrap().unwrap().bytes().into()),
        "printf" => {
            let format = b"%-5d %#v2hhx %.3a %g %s\n\0\0\0\0";
            let words: [u32; 14] = [
                3,
                7,
                9,
                2,
                0x0201,
                0,
                4,
                0x3fc0_0000,
                8,
                0,
                0x4008_0000,
                5,
                0x1000,
                0,
            ];
            let body = [
                &(1u64 << 63 | format.len() as u64).to_le_bytes(),
                &format[..],
                &words.map(u32::to_le_bytes).concat(),
            ]
            .concat();
            vec![[&(body.len() as u32 + 4).to_le_bytes(), &body[..]].concat()]
        }
        _ => {
            let unpacked = |bytes: &Vec<u8>| {
                let folder = tempfile::tempdir().unwrap();
                zebin::folder::unpack(bytes, folder.path()).unwrap();
                std::fs::read(folder.path().join("manifest.yaml")).unwrap()
            };
            vec![unpacked(&modules[0]), b"device: dg2\nsections:\n  - {name: .text.dispatch, file: dispatch.code}\n  - {name: .text.neighbour, file: neighbour.code}\n".into()]
        }
    }
}
