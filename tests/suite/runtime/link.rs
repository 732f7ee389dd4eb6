//! Linking and loading segments.

use super::word;
use crate::driver::scratch_module;
use crate::support::*;
use zebin::format::RelocationType;
use zebin::runtime::*;
use zebin::{Module, Part, zeinfo};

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
    let linker = decoded.linker().unwrap();
    let mut memory = [0xee; 192];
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
