//! The data that a launch sends with a kernel.

use super::word;
use crate::support::*;
use zebin::runtime::*;
use zebin::{Module, zeinfo};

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
    let neighbour = decoded.kernel("neighbour").unwrap();
    let dispatch = decoded.kernel("dispatch").unwrap();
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
        let arg_type = zeinfo::ArgType::ByPointer;
        let addrmode = Some(zeinfo::AddressMode::Slm);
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
