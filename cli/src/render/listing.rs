//! An assembly listing. All that is added to the instructions is in comments and labels, so the
//! listing of one kernel assembles again.

use super::put;
use crate::terminal::{Look, Safe};
use anstyle::{AnsiColor, Style};
use std::fmt::Write;
use zebin::code::{ListingLine, SourceLine, SourceState, demangle, is_mangled, kernel_id};
use zebin::isa::text::{SpanKind, quote};
use zebin::report::{Heading, ListingPart};

/// The text of an instruction is about this many times as long as its code.
const TEXT_PER_BYTE: usize = 10;

pub fn part(part: &ListingPart<'_>, look: Look) -> String {
    let mut text = String::with_capacity(TEXT_PER_BYTE * part.code_bytes());
    if part.is_first() {
        heading(part.heading(), look, &mut text);
    }
    part.for_each_line(|line| instruction(&line, look, &mut text));
    if part.ends_in_label() {
        label(part.heading().code_bytes, look, &mut text);
    }
    if part.is_last() {
        put!(text);
    }
    text
}

fn heading(heading: &Heading, look: Look, out: &mut String) {
    if let Some(name) = &heading.name {
        let bold = look.bold();
        let kind = if heading.is_function {
            "function"
        } else {
            "kernel"
        };
        let mut shown = heading.short_name.clone();
        if look.has_full_names {
            shown = demangle(name).into();
        }
        if is_mangled(name) {
            shown += &format!(" [{}]", kernel_id(name));
        }
        let shown = look.fit_name(&shown, "// function ".len());
        put!(out, "{bold}// {kind} {shown}{bold:#}");
    }
    let location = heading.location.with_member();
    let Heading {
        device, code_bytes, ..
    } = heading;
    put!(out, "// {}, {device}, {code_bytes} bytes", Safe(&location));
    if let Some(first) = &heading.copy_of {
        put!(out, "// the same as in {}", Safe(&first.with_member()));
    }
    if let Some(reason) = heading.source.as_ref().and_then(why_no_source) {
        put!(out, "// no source lines: {reason}");
    }
}

pub fn why_no_source(state: &SourceState) -> Option<String> {
    match state {
        SourceState::NoDwarf => {
            Some("the module has no DWARF; that takes -g, and an ocloc newer than 22.43".into())
        }
        SourceState::NoLines => Some("the module's DWARF has none for it".into()),
        SourceState::Unreadable(why) => Some(format!("the module's DWARF cannot be read: {why}")),
        _ => None,
    }
}

fn source_line(source: &SourceLine, look: Look, out: &mut String) {
    let mut comment = source.place.clone();
    if let Some(header) = &source.through {
        comment += &format!(" (in {header})");
    }
    for call in &source.inlined_at {
        comment += &format!(" (inlined at {call})");
    }
    if let Some(text) = &source.text {
        comment += &format!("  {text}");
    }
    let green = look.colour(AnsiColor::Green);
    put!(out, "{green}// {}{green:#}", Safe(&comment));
}

fn label(offset: usize, look: Look, out: &mut String) {
    let style = style(SpanKind::Label, look);
    put!(out, "{style}L{offset}:{style:#}");
}

fn style(kind: SpanKind, look: Look) -> Style {
    match kind {
        SpanKind::Mnemonic => look.bold(),
        SpanKind::Flag => look.colour(AnsiColor::Red),
        SpanKind::Immediate => look.colour(AnsiColor::Magenta),
        SpanKind::Label => look.colour(AnsiColor::Yellow),
        SpanKind::Options => look.colour(AnsiColor::Blue),
        SpanKind::Comment | SpanKind::Reference => look.colour(AnsiColor::Cyan),
        SpanKind::Lanes | SpanKind::Shape => look.dim(),
        _ => Style::new(),
    }
}

fn instruction(line: &ListingLine<'_>, look: Look, out: &mut String) {
    for entry in line.entry_points {
        let bold = look.bold();
        let name = quote(entry.name);
        // iga64 takes no names in quotes, and nothing may look like the label of a branch.
        let comment = if name.starts_with(['"', 'L']) {
            "// "
        } else {
            ""
        };
        put!(out, "{bold}{comment}{name}:{bold:#}");
    }
    for mark in line.loop_marks().filter(|mark| !mark.is_end) {
        let style = style(SpanKind::Label, look);
        put!(
            out,
            "{style}// loop {}, depth {}{style:#}",
            mark.number,
            mark.depth
        );
    }
    if line.has_label {
        label(line.offset, look, out);
    }
    if let Some(source) = line.source {
        source_line(source, look, out);
    }
    out.push_str("/* ");
    offset(line.offset, out);
    if let Some(live) = line.live_registers {
        let _ = write!(out, " {live:3} live");
    }
    out.push_str(" */ ");
    if look.has_colour {
        for span in line.line.spans() {
            let style = style(span.kind, look);
            let _ = write!(out, "{style}{}{style:#}", span.text);
        }
    } else {
        out.push_str(line.line.text());
    }
    let cyan = style(SpanKind::Reference, look);
    for relocation in line.relocations {
        let _ = write!(out, " {cyan}// {}{cyan:#}", Safe(&relocation.to_string()));
    }
    out.push('\n');
    for mark in line.loop_marks().rev().filter(|mark| mark.is_end) {
        let style = style(SpanKind::Label, look);
        put!(out, "{style}// end of loop {}{style:#}", mark.number);
    }
}

/// Writes `01f0`. The formatting machinery would take as long as the whole instruction.
fn offset(offset: usize, out: &mut String) {
    let digits = (usize::BITS - offset.leading_zeros()).div_ceil(4);
    for position in (0..digits.max(4)).rev() {
        let digit = b"0123456789abcdef"[(offset >> (4 * position)) % 16];
        out.push(char::from(digit & 0x7f));
    }
}
