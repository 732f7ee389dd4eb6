//! `zebin merge` and `zebin strip`.

use crate::support::*;
use zebin::edit::{Merge, MergeInput, Strip};
use zebin::format::Role;
use zebin::{Device, Module, Verdict, select};

#[test]
fn any_merge_is_native_wherever_an_input_is_and_prefers_the_exact_build() {
    let mut random = fastrand::Rng::with_seed(3);
    let all: Vec<_> = Device::all()
        .iter()
        .filter(|it| Device::known(it.ip_version) == Some(**it))
        .map(|it| {
            (
                *it,
                bytes_of(zebin::ModuleBuilder::new(*it).kernel(kernel("k"), CODE)),
            )
        })
        .collect();
    for round in 0..40 {
        let start = random.usize(..all.len());
        let chosen: Vec<_> = if round == 0 {
            all.iter().collect()
        } else {
            all.iter()
                .skip(start)
                .take(12)
                .filter(|_| random.bool())
                .chain([&all[start]])
                .collect()
        };
        let merged = Merge::default()
            .apply(
                &chosen
                    .iter()
                    .map(|(_, bytes)| MergeInput {
                        label: "input",
                        bytes,
                    })
                    .collect::<Vec<_>>(),
            )
            .unwrap()
            .bytes;
        for device in Device::all().iter().filter(|device| {
            chosen
                .iter()
                .any(|(built, _)| device.runs_builds_for().contains(&built.ip_version))
        }) {
            let selection = select(&merged, *device);
            assert_eq!(
                selection.verdict,
                Verdict::Native,
                "{device} in {:?}",
                member_names(&merged)
            );
            assert!(
                chosen
                    .iter()
                    .all(|(built, bytes)| built != device || selection.bytes == bytes),
                "{device}"
            );
        }
    }
}

#[test]
fn merge_names_members_for_the_driver_collapses_duplicates_and_refuses_rivals() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("merge bin/vector.fat.26.27.ar bin/vector.pvc.26.27.bin bin/vector.tgllp.22.43.bin -o out")
        .expect(0, &[]);
    assert_eq!(
        member_names(&sandbox.read("out")),
        ["64.tgllp", "64.dg2", "64.12.60.7", "64.bmg"]
    );
    sandbox
        .zebin("merge bin/vector.dg2.26.27.bin bin/spill.dg2.26.27.bin -o rivals")
        .expect(2, &["vector.dg2.26.27.bin and bin/spill.dg2.26.27.bin"]);
    sandbox
        .zebin("merge bin/printf.tgllp.22.43.bin bin/vector.tgllp.26.27.bin -o rivals")
        .expect(2, &["different modules"]);
    sandbox
        .zebin("merge bin/debug-image.bmg-g21.26.27.elf -o rivals")
        .expect(1, &["file-type"]);
    assert!(!sandbox.path("rivals").exists());
}

#[test]
fn strip_keeps_the_code_and_what_each_relocation_means() {
    let meaning = |module: &Module<'_>| {
        let in_use = module
            .relocations()
            .filter(|relocation| module.sections()[relocation.section].role != Role::Dwarf);
        let describe = |it: zebin::Relocation| {
            let symbol = &module.symbols()[it.symbol as usize];
            format!(
                "{} {} {} {}",
                module.sections()[it.section].name,
                it.offset,
                symbol.name,
                module.sections()[usize::from(symbol.section)].name
            )
        };
        (
            in_use.map(describe).collect::<Vec<_>>(),
            module.notes().unwrap().iab_version,
            module
                .decode()
                .unwrap()
                .kernels()
                .map(|it| it.code().to_vec())
                .collect::<Vec<_>>(),
        )
    };
    for (name, bytes) in modules()
        .filter(|(name, _)| !name.starts_with("debug-image"))
        .chain([("nGEN".into(), ngen_module(true))])
    {
        let mut strip = Strip::default();
        strip.debug = true;
        strip.ir = true;
        let stripped = strip.apply(&bytes).unwrap().bytes;
        let after = Module::parse(&stripped).unwrap();
        assert!(
            meaning(&Module::parse(&bytes).unwrap()) == meaning(&after),
            "{name}"
        );
        assert!(
            after.sections().iter().all(|it| !it.name.contains("debug")
                && !matches!(it.role, Role::SpirV | Role::GtPin | Role::VisaText)),
            "{name}"
        );
    }
}

#[test]
fn strip_reports_savings_and_lost_recompilation() {
    let sandbox = Sandbox::new();
    assert!(
        !sandbox
            .zebin("strip bin/debug.bmg-g21.26.27.bin --debug -o out")
            .expect(0, &["saved"])
            .stdout
            .contains("recompilation")
    );
    sandbox
        .zebin("strip bin/vector.pvc.26.27.bin --ir -o out")
        .expect(0, &["recompilation is lost"]);
    sandbox
        .zebin("strip bin/vector-generic-ir.fat.26.27.ar --keep-device b580 --ir -o out")
        .expect(0, &["recompilation is lost"]);
    assert_eq!(member_names(&sandbox.read("out")), ["64.bmg"]);
    sandbox
        .zebin("strip bin/vector-generic-ir.fat.26.27.ar --keep-device tgllp,pvc -o out")
        .expect(0, &[]);
    assert_eq!(
        member_names(&sandbox.read("out")),
        ["64.12.0.0", "generic_ir"]
    );
    sandbox
        .zebin("strip bin/vector.fat.26.27.ar --keep-device ptl -o out")
        .expect(1, &["nothing to keep"]);
}

#[test]
#[ignore = "needs Intel's driver"]
fn merged_and_stripped_files_load_in_the_driver() {
    let sandbox = Sandbox::new();
    sandbox.zebin("merge bin/debug.bmg-g21.26.27.bin bin/pointers.dg2.26.27.bin bin/vector.ptl-h.26.27.bin bin/vector-32bit.tgllp.26.27.bin -o merged").expect(0, &[]);
    sandbox
        .zebin("strip merged --debug --ir -o stripped")
        .expect(0, &[]);
    for device in [
        "bmg-g21", "bmg-g31", "lnl-m", "dg2-g10", "dg2-g11", "dg2-g12", "ptl-h", "ptl-u", "wcl",
        "nvl-s", "nvl-u", "tgllp",
    ] {
        sandbox.assert_loads(device, "merged");
        sandbox.assert_loads(device, "stripped");
    }
}
