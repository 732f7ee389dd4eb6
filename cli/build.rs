//! Links the unwinder statically. Loading libgcc_s is a tenth of the time that a small file takes.

fn main() {
    let target = ["OS", "ENV"]
        .map(|part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default());
    if target == ["linux", "gnu"] {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
