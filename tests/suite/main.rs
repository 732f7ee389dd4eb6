//! End-to-end tests of the libraries and the program.
//!
//! Those that need Intel's tools or shipped libraries are ignored; `--include-ignored` fetches
//! them.

mod support;

mod architecture;
mod broken;
mod build;
mod cache;
mod code_check;
mod code_edits;
mod containers;
mod corpus;
#[path = "../../zeinfo-schema/tests/dialects/mod.rs"]
mod dialects;
mod diff;
mod disasm;
mod docs;
mod driver;
mod dump;
mod edit;
mod folder;
mod fuzz;
mod gates;
mod hostile;
mod iga;
mod kept_coverage;
mod oracles;
mod outputs;
mod real_drivers;
mod real_tools;
mod rewrite;
mod runtime;
mod six_drivers;
mod snapshots;
mod stats;
mod verdicts;
