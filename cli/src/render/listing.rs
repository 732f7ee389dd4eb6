//! An assembly listing. All that is added to iga64's text is in comments, so the listing assembles
//! again.

use super::put;
use crate::terminal::{Look, Safe};
use anstyle::AnsiColor;
use std::fmt::Write;
use zebin::code::{ListingLine, SourceLine, demangle};
use zebin::report::LocatedListing;

pub fn listing(located: &LocatedListing, wants_source: bool, look: Look) -> String {
    let listing = &located.listing;
    let mut text = String::new();
    let bold = look.bold();
    let kind = if listing.is_function {
        "function"
    } else {
        "kernel"
    };
    put!(
        text,
        "{bold}// {kind} {}{bold:#}",
        look.fit(&demangle(&listing.name), "// function ".len())
    );
    put!(
        text,
        "// {}, {} bytes",
        Safe(&located.location.with_member()),
        listing.code_bytes
    );
    if wants_source && !listing.has_source() {
        put!(
            text,
            "// no source lines: the module has no DWARF for it; that takes `zebin build -g`, and \
             an ocloc newer than 22.43"
        );
    }
    for line in listing.lines() {
        if let Some(source) = line.source {
            source_line(source, look, &mut text);
        }
        instruction(&line, look, &mut text);
    }
    put!(text);
    text
}

fn source_line(source: &SourceLine, look: Look, out: &mut String) {
    let mut comment = source.place.clone();
    for call in &source.inlined_at {
        comment += &format!(" (inlined at {call})");
    }
    if let Some(text) = &source.text {
        comment += &format!("  {text}");
    }
    let green = look.colour(AnsiColor::Green);
    put!(out, "{green}// {}{green:#}", Safe(&comment));
}

fn instruction(line: &ListingLine<'_>, look: Look, out: &mut String) {
    if let Some(offset) = line.offset {
        let _ = write!(out, "/* {offset:04x} */");
    }
    out.push_str(line.text);
    let cyan = look.colour(AnsiColor::Cyan);
    for relocation in &line.relocations {
        let _ = write!(out, "  {cyan}// {}{cyan:#}", Safe(relocation));
    }
    out.push('\n');
}
