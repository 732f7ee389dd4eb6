//! From a fat binary to a linked kernel and its payload, as a runtime would do it.
//!
//!     cargo run --example launch -- fixtures/bin/vector.fat.26.27.ar b580
//!
//! The addresses are made up, and nothing runs on a GPU.

use zebin::runtime::{Addresses, Argument, Buffer, Launch, NdRange, Placement};
use zebin::{Device, Module, Verdict};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, file, device] = &arguments[..] else {
        return Err("usage: launch FILE DEVICE".into());
    };
    let bytes = std::fs::read(file)?;
    let selection = zebin::select(&bytes, Device::find(device)?);
    if selection.verdict != Verdict::Native {
        return Err(format!("{}: {}", selection.verdict, selection.reason).into());
    }
    let module = Module::parse(selection.bytes)?;
    let decoded = module.decode()?;

    let linker = decoded.linker()?;
    let addresses: Vec<u64> = (1..)
        .map(|index| index << 32)
        .take(linker.segments().len())
        .collect();
    for (index, segment) in linker.segments().iter().enumerate() {
        let mut memory = vec![0; usize::try_from(segment.size)?];
        linker.load(index, &Placement::new(&addresses), &mut memory)?;
        println!(
            "linked {} at {:#x}, {} bytes",
            segment.name,
            addresses[index],
            memory.len()
        );
    }

    let kernel = decoded.kernel("add")?;
    let buffer = |address| {
        Argument::Buffer(Buffer {
            address,
            ..Buffer::default()
        })
    };
    let count = 1024i32.to_le_bytes();
    let arguments = [
        buffer(0xa000),
        buffer(0xb000),
        buffer(0xc000),
        Argument::Value(&count),
    ];
    let launch = Launch {
        range: NdRange::new([1024], [64]),
        arguments: &arguments,
        addresses: Addresses::default(),
    };
    let payload = kernel.payload(&launch)?;
    println!(
        "add: SIMD{}, payload {:02x?}",
        kernel.requirements().simd,
        payload.bytes
    );
    Ok(())
}
