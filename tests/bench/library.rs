//! The Rust library beside Intel's decoder, a plain copy, and serde_yaml.

use crate::inputs::{Inputs, MODULES, ROOT};
use crate::measure::{best, row, shell};
use std::hint::black_box;
use std::io::Write;
use zebin::{Device, Module, ModuleBuilder, zeinfo};

/// ELF, all of the zeinfo with the signatures, the call graph, and each kernel's requirements.
pub fn decode(bytes: &[u8]) {
    let module = Module::parse(bytes).unwrap();
    for kernel in module.decode().unwrap().kernels() {
        black_box((kernel.requirements(), kernel.code()));
    }
}

pub fn run(inputs: &Inputs) {
    shell(&format!(
        "cc -std=gnu17 -O2 -o ocloc_invoke {ROOT}/tests/bench/ocloc_invoke.c -ldl"
    ));
    for (label, file) in MODULES {
        let bytes = std::fs::read(file).unwrap();
        let module = Module::parse(&bytes).unwrap();
        let decoded = module.decode().unwrap();
        let intel = shell(&format!(
            "{} ./ocloc_invoke {file} | tail -n1",
            inputs.loader.join(" ")
        ))
        .parse()
        .unwrap();
        let ours = best(|| decode(&bytes));
        let is_small = decoded.kernels().count() <= 2;
        let rate = module.zeinfo_text().len() as f64 / ours / 1e9;
        row(
            &format!("Decode, {label} ({rate:.2} GB/s of zeinfo)"),
            "`oclocInvoke` validate",
            ours,
            intel,
            if is_small { 5.0 } else { 8.0 },
        );
        if !is_small {
            let name = decoded.kernels().last().unwrap().name();
            let one = best(|| {
                Module::parse(&bytes)
                    .unwrap()
                    .decode_kernel(name)
                    .unwrap()
                    .kernel(name)
                    .unwrap()
                    .requirements()
            });
            row(
                &format!("Last kernel by name, {label}"),
                "the same",
                one,
                intel,
                50.0,
            );
            let info = decoded.zeinfo();
            row(
                &format!("Emit zeinfo, {label}"),
                "serde_yaml",
                best(|| info.emit().unwrap()),
                best(|| serde_yaml::to_string(info).unwrap()),
                15.0,
            );
        }
    }

    let code = vec![0x41; 100 << 20];
    let names = (0..100)
        .map(|index| format!("kernel_{index}"))
        .collect::<Vec<_>>();
    let mut sink = vec![1; 101 << 20];
    let ours = best(|| {
        let mut builder = ModuleBuilder::new(Device::find("12.55.8").unwrap());
        for (name, code) in names.iter().zip(code.chunks(1 << 20)) {
            let execution_env = zeinfo::ExecutionEnv {
                simd_size: 16,
                grf_count: 128,
                ..Default::default()
            };
            builder = builder.kernel(
                zeinfo::Kernel {
                    name,
                    execution_env,
                    ..Default::default()
                },
                code,
            );
        }
        builder
            .build()
            .unwrap()
            .write_to(black_box(&mut sink[..]))
            .unwrap();
    });
    row(
        "Build, check and write 100 MB",
        "copying it",
        ours,
        best(|| black_box(&mut sink[..]).write_all(&code).unwrap()),
        0.77,
    );
}
