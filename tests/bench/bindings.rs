//! C beside Rust, and Python beside pyelftools with PyYAML.

use crate::inputs::{Inputs, MODULES, ROOT};
use crate::measure::{best, row, shell};
use zebin::report::Stats;
use zebin::scan::Input;

pub fn run(_: &Inputs) {
    shell(&format!(
        "{ROOT}/bindings/c/install prefix; cc -O2 -o decode {ROOT}/tests/bench/decode.c -Iprefix/include prefix/lib/libzebin.a -lpthread -ldl -lm"
    ));
    shell(&format!(
        "python3 -m venv venv; venv/bin/pip install -q pyelftools pyyaml {ROOT}/bindings/python"
    ));
    for (label, file) in MODULES {
        let bytes = std::fs::read(file).unwrap();
        let through_c = shell(&format!("./decode {file}")).parse().unwrap();
        row(
            &format!("C: decode, {label}"),
            "the Rust call",
            through_c,
            best(|| crate::library::decode(&bytes)),
            0.91,
        );
        let times: Vec<f64> = shell(&format!(
            "venv/bin/python {ROOT}/tests/bench/spills.py {file}"
        ))
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
        row(
            &format!("Python: spill sizes, {label}"),
            "pyelftools, PyYAML in C",
            times[0],
            times[1],
            20.0,
        );
        let script = format!("venv/bin/python {ROOT}/tests/bench/stats.py {file}");
        let through_python = shell(&script).parse().unwrap();
        let in_rust = best(|| Stats::default().run(&[Input::open(file).unwrap()], |_| {}));
        row(
            &format!("Python: `stats`, {label}"),
            "the Rust call",
            through_python,
            in_rust,
            0.5,
        );
    }
}
