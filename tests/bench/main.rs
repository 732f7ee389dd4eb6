//! Runs each peer beside zebin, and prints the ratios: `cargo bench -p zebin-cli [-- GROUP...]`.
//!
//! The inputs are generated or fetched on the first run, and kept.

mod bindings;
mod code;
mod commands;
mod inputs;
mod library;
mod measure;
mod scaling;

type Group = fn(&inputs::Inputs);

fn main() {
    let groups: [(&str, Group); 7] = [
        ("library", library::run),
        ("commands", commands::on_modules),
        ("code", code::run),
        ("corpus", commands::on_libraries),
        ("build", commands::build),
        ("bindings", bindings::run),
        ("scaling", scaling::run),
    ];
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let inputs = inputs::Inputs::new();
    println!("| Work | Beside | zebin | Peer | Ratio | Goal |\n|---|---|--:|--:|--:|--:|");
    for (_, run) in groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        run(&inputs);
    }
}
