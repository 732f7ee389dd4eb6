//! Published libraries. They are large, so CI leaves these tests out.

use crate::support::*;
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
            let text = module.zeinfo_text();
            assert!(
                text.is_empty() || ZeInfo::decode(text).unwrap().emit().unwrap().as_bytes() == text,
                "{}",
                stored.location
            );
            let folder = tempfile::tempdir().unwrap();
            zebin::folder::unpack(&stored.bytes, folder.path()).unwrap();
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
