//! Formatting the printf buffer.

use crate::support::*;
use zebin::Class;
use zebin::runtime::*;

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
