//! Best-of-many timing, and the rows of the table.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const ZEBIN: &str = env!("CARGO_BIN_EXE_zebin");

/// The best time in seconds, over at least five runs and about a second. `reset` is not timed.
pub fn best_with<T>(mut reset: impl FnMut(), mut work: impl FnMut() -> T) -> f64 {
    let started = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || started.elapsed() < Duration::from_secs(1) {
        reset();
        let start = Instant::now();
        drop(std::hint::black_box(work()));
        times.push(start.elapsed().as_secs_f64());
    }
    times.into_iter().fold(f64::MAX, f64::min)
}

pub fn best<T>(work: impl FnMut() -> T) -> f64 {
    best_with(|| {}, work)
}

/// Runs a command to its end. Its output goes to a pipe, since `grep` stops early on `/dev/null`.
pub fn execute(words: &[impl AsRef<str>]) {
    let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
    let mut child = Command::new(words[0])
        .args(&words[1..])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::io::copy(
        &mut std::io::BufReader::with_capacity(1 << 16, child.stdout.take().unwrap()),
        &mut std::io::sink(),
    )
    .unwrap();
    assert!(child.wait().unwrap().success(), "{words:?} failed");
}

pub fn command(words: &[impl AsRef<str>]) -> f64 {
    best(|| execute(words))
}

/// The output of a shell script that must succeed.
pub fn shell(script: &str) -> String {
    let output = Command::new("bash").args(["-ec", script]).output().unwrap();
    assert!(
        output.status.success(),
        "{script}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim().into()
}

pub fn time(seconds: f64) -> String {
    if seconds < 1e-3 {
        format!("{:.1} µs", seconds * 1e6)
    } else {
        format!("{:.2} ms", seconds * 1e3)
    }
}

pub fn row(work: &str, beside: &str, ours: f64, peer: f64, goal: f64) {
    let mark = if peer / ours < goal { " (short)" } else { "" };
    println!(
        "| {work} | {beside} | {} | {} | {:.2}x{mark} | {goal}x |",
        time(ours),
        time(peer),
        peer / ours
    );
}
