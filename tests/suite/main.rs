//! End-to-end tests of the libraries and the program.
//!
//! Those that need Intel's tools or shipped libraries are ignored; `--include-ignored` fetches them.

mod support;

mod broken;
mod build;
mod containers;
mod corpus;
mod diff;
mod docs;
mod driver;
mod dump;
mod edit;
mod folder;
mod fuzz;
mod hostile;
mod real_tools;
mod rewrite;
mod runtime;
mod schema;
