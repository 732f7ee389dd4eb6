//! The layouts of the implicit argument buffer.

use super::word;
use crate::driver::scratch_module;
use crate::support::*;
use zebin::Module;
use zebin::runtime::*;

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
        for &(offset, size, value) in common.iter().chain(tail) {
            assert_eq!(word(&buffer, offset, size), value, "offset {offset}");
        }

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
