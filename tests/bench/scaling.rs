//! The work that has no peer, at one and at ten times the size.

use crate::commands::{remove_output, zebin};
use crate::inputs::Inputs;
use crate::measure::{best, best_with, execute, shell, time};
use zebin::format::RelocationType;
use zebin::runtime::{Addresses, Argument, Buffer, Launch, NdRange, Placement};
use zebin::{Device, Module, ModuleBuilder, Part};

/// So many copies of a real kernel, each with a relocation.
fn generate(count: usize, device: &str) -> Vec<u8> {
    let bytes = std::fs::read("small.bin").unwrap();
    let module = Module::parse(&bytes).unwrap();
    let decoded = module.decode().unwrap();
    let kernel = decoded.kernels().next().unwrap();
    let names = (0..count)
        .map(|index| format!("kernel_{index}"))
        .collect::<Vec<_>>();
    let filler = kernel.code().repeat(count);
    let mut builder = ModuleBuilder::new(Device::find(device).unwrap())
        .variables(&[], 8)
        .symbol("v", Part::Variables, 0, 8)
        .section(".debug_info", &filler);
    for name in &names {
        builder = builder.kernel(
            zebin::zeinfo::Kernel {
                name,
                ..kernel.info().clone()
            },
            kernel.code(),
        );
        builder = builder.relocation(Part::Kernel(name), 12, RelocationType::ADDRESS_LOW, "v", 0);
    }
    builder.build().unwrap().to_bytes().unwrap()
}

fn link_and_launch(bytes: &[u8]) -> [f64; 2] {
    let module = Module::parse(bytes).unwrap();
    let decoded = module.decode().unwrap();
    let mut memory = [0; 4096];
    let link = best(|| {
        let linker = decoded.linker().unwrap();
        let addresses = vec![1 << 20; linker.segments().len()];
        for index in 0..addresses.len() {
            linker
                .load(index, &Placement::new(&addresses), &mut memory)
                .unwrap();
        }
    });
    let buffer = Argument::Buffer(Buffer::default());
    let value = Argument::Value(&[0; 4]);
    let launch = Launch {
        range: NdRange::new([1024], [64]),
        arguments: &[buffer, buffer, value, value],
        addresses: Addresses::default(),
    };
    [
        link,
        best(|| {
            decoded
                .kernels()
                .map(|kernel| kernel.payload(&launch).unwrap().bytes.len())
                .sum::<usize>()
        }),
    ]
}

pub fn run(_: &Inputs) {
    let commands = [
        "diff a b --fail-on-regression",
        "merge a c -o merged",
        "strip a -o stripped",
        "extract a --code -o out",
        "dump a --json",
        "dump a --hex .debug_info",
        "dump a --all",
        "unpack a -o out",
    ];
    let [one, ten] = [1000, 10_000].map(|count| {
        for (file, kernels, device) in [
            ("a", count, "dg2"),
            ("b", count + 1, "dg2"),
            ("c", count, "mtl"),
        ] {
            std::fs::write(file, generate(kernels, device)).unwrap();
        }
        let measure = |arguments: &&str| {
            let seconds = best_with(remove_output, || execute(&zebin(arguments)));
            remove_output();
            let peak_kib: u64 = shell(&format!(
                "/usr/bin/time -f %M {} 2>&1 >/dev/null",
                zebin(arguments).join(" ")
            ))
            .parse()
            .unwrap();
            (seconds, format!(", {} MB", peak_kib >> 10))
        };
        commands
            .iter()
            .map(measure)
            .chain(
                link_and_launch(&std::fs::read("a").unwrap())
                    .map(|seconds| (seconds, String::new())),
            )
            .collect::<Vec<_>>()
    });
    println!("\n| Work | 1,000 kernels | 10,000 kernels | Growth |\n|---|--:|--:|--:|");
    let labels = commands
        .iter()
        .map(|command| format!("`{command}`"))
        .chain(["Link every segment".into(), "Build every payload".into()]);
    for (label, (one, ten)) in labels.zip(one.iter().zip(&ten)) {
        println!(
            "| {label} | {}{} | {}{} | {:.1}x |",
            time(one.0),
            one.1,
            time(ten.0),
            ten.1,
            ten.0 / one.0
        );
    }
}
