//! The JSON of `disasm`. It is written in pieces, since a library's listing has gigabytes.

use serde::Serialize;
use zebin::BodyRelocation;
use zebin::code::{ListingLine, LoopMark, SourceLine};
use zebin::report::ListingPart;

const START: &str = "{\"kernels\":[\n";

#[derive(Serialize)]
struct Instruction<'l> {
    offset: usize,
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    relocations: &'l [BodyRelocation<'l>],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    loops: Vec<LoopMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    live_registers: Option<u16>,
    source: Option<&'l SourceLine>,
}

/// Returns what stands before the listing that has so many before it.
pub fn before_listing(earlier: usize) -> &'static str {
    if earlier == 0 { START } else { ",\n" }
}

pub fn end(listings: usize, errors: &[zebin::Error]) -> String {
    let start = if listings == 0 { START } else { "\n" };
    format!("{start}],\"errors\":{}}}\n", serde_json::json!(errors))
}

pub fn part(part: &ListingPart<'_>) -> Vec<u8> {
    let mut out = Vec::new();
    if part.is_first() {
        write(part.heading(), &mut out);
        // The heading's object stays open for the instructions.
        out.pop();
        out.extend(b",\"instructions\":[");
    }
    part.for_each_line(|line| {
        out.extend(if line.offset == 0 { &b"\n"[..] } else { b",\n" });
        write(&Instruction::new(&line), &mut out);
    });
    if part.is_last() {
        out.extend(b"]}");
    }
    out
}

fn write(value: &impl Serialize, out: &mut Vec<u8>) {
    // Plain data goes into memory without fail.
    let _ = serde_json::to_writer(out, value);
}

impl<'l> Instruction<'l> {
    fn new(line: &ListingLine<'l>) -> Self {
        let named = line.entry_points.iter().map(|entry| entry.name.to_string());
        let numbered = line.has_label.then(|| format!("L{}", line.offset));
        let words: Vec<_> = line.line.text().split_ascii_whitespace().collect();
        Self {
            offset: line.offset,
            text: words.join(" "),
            labels: named.chain(numbered).collect(),
            relocations: line.relocations,
            loops: line.loop_marks().collect(),
            live_registers: line.live_registers,
            source: line.current_source,
        }
    }
}
