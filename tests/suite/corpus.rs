//! Published libraries. They are large, so CI leaves these tests out.

use crate::iga::Iga;
use crate::support::*;
use std::collections::{HashMap, HashSet};
use zebin::scan::Input;
use zebin::zeinfo::ZeInfo;

#[test]
#[ignore = "downloads 1.5 GB of wheels"]
fn shipped_libraries_have_the_published_counts_and_no_errors() {
    for (package, library, modules, kernels) in [
        (&["onemkl-sycl-dft==2026.2.0"][..], "", 20, 26 - 6),
        (
            &["vllm-xpu-kernels==0.1.16.2"],
            "",
            2034 + 12,
            20_988 - 1380,
        ),
        (
            &["bpy==4.2.0"],
            "/bpy/lib/libcycles_kernel_oneapi_aot.so",
            138,
            174 - 36,
        ),
        (
            &["bpy==4.5.0"],
            "/bpy/lib/libcycles_kernel_oneapi_aot.so",
            268,
            372 - 104,
        ),
        (
            &["bpy==5.3.1", "3.13"],
            "/bpy/lib/libcycles_kernel_oneapi_aot.so",
            480,
            618 - 138,
        ),
    ] {
        let mut found = (0, 0);
        for stored in Input::open(fetch("get-corpus", package) + library)
            .unwrap()
            .programs()
            .flat_map(|program| program.modules)
        {
            let module = stored.parse().unwrap();
            found = (
                found.0 + 1,
                found.1 + module.decode().unwrap().kernels().count(),
            );
            assert!(
                module.check().iter().all(|finding| !finding.is_error()),
                "{}",
                stored.location
            );
            let findings = module.decode().unwrap().check_code().unwrap().listed;
            assert_eq!(findings, [], "{}", stored.location);
            let text = module.zeinfo_text();
            assert!(
                text.is_empty() || ZeInfo::decode(text).unwrap().emit().unwrap().as_bytes() == text,
                "{}",
                stored.location
            );
            let folder = tempfile::tempdir().unwrap();
            let warnings = zebin::folder::unpack_as_text(&stored.bytes, folder.path()).unwrap();
            assert_eq!(warnings, [""; 0], "{}", stored.location);
            assert!(
                zebin::folder::pack(folder.path()).unwrap().bytes == *stored.bytes,
                "{}",
                stored.location
            );
        }
        assert_eq!(found, (modules, kernels), "{package:?}");
    }
}

#[test]
#[ignore = "downloads 1.5 GB of wheels, and needs iga64"]
fn every_distinct_shipped_kernel_agrees_with_iga64() {
    let packages = [
        &["onemkl-sycl-dft==2026.2.0"][..],
        &["vllm-xpu-kernels==0.1.16.2"],
        &["bpy==5.3.1", "3.13"],
    ];
    let mut tools = HashMap::new();
    let mut seen = HashSet::new();
    for package in packages {
        let input = Input::open(fetch("get-corpus", package)).unwrap();
        for stored in input.programs().flat_map(|program| program.modules) {
            let module = stored.parse().unwrap();
            for body in module.decode().unwrap().bodies() {
                let platform = body.platform().unwrap();
                if seen.insert((platform, body.whole_code().to_vec())) {
                    let iga = tools.entry(platform).or_insert_with(|| Iga::new(platform));
                    iga.assert_agreement(body.whole_code(), &stored.location.to_string());
                }
            }
        }
    }
    assert!(seen.len() > 10_000);
}

#[test]
#[ignore = "downloads 1.5 GB of wheels"]
fn spills_are_found_in_exactly_the_shipped_kernels_that_declare_some() {
    let packages = [&["vllm-xpu-kernels==0.1.16.2"][..], &["bpy==5.3.1", "3.13"]];
    let inputs = packages.map(|package| Input::open(fetch("get-corpus", package)).unwrap());
    let mut stats = zebin::report::Stats::default();
    stats.depth = zebin::report::Depth::Counts;
    let kernels = stats.run(&inputs, |_| {}).unwrap().kernels;
    assert!(kernels.len() > 13_000);
    for kernel in kernels
        .iter()
        .filter(|kernel| kernel.requirements.stack_bytes == 0)
    {
        let spills = kernel.code.counts.spills() > 0;
        assert_eq!(
            spills,
            kernel.requirements.spill_bytes > 0,
            "{}",
            kernel.location
        );
    }
}

#[test]
#[ignore = "downloads 300 MB of wheels"]
fn libraries_without_zebins_say_what_they_hold() {
    for (package, holds) in [
        ("onemkl-sycl-dft==2024.0.0", "18 images in patch tokens"),
        ("onemkl-sycl-blas==2026.2.0", "SPIR-V images"),
        ("oneccl==2022.2.0", "SPIR-V images"),
        ("auto-round-lib==0.17.0", "297 SPIR-V images"),
    ] {
        Sandbox::new()
            .zebin(&format!("dump {}", fetch("get-corpus", &[package])))
            .expect(2, &[holds]);
    }
}
