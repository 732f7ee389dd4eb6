//! A hex view with a colour for each class of byte, and repeated rows folded away.

use super::put;
use crate::terminal::Look;
use anstyle::AnsiColor;

const ROW: usize = 16;

/// The class of a byte: an index into the colours, and its character.
fn classify(byte: u8) -> (usize, char) {
    match byte {
        0 => (0, '⋄'),
        b'!'..=b'~' => (1, byte.into()),
        b' ' => (2, ' '),
        b'\t' | b'\n' | b'\x0c' | b'\r' => (2, '_'),
        1..=0x7f => (3, '•'),
        _ => (4, '×'),
    }
}

pub fn view(bytes: &[u8], look: Look, out: &mut String) {
    let colours = [AnsiColor::BrightBlack, AnsiColor::Cyan, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Yellow]
        .map(|it| look.colour(it).to_string());
    let reset = format!("{:#}", look.bold());
    let digit = |nibble: usize| char::from(b"0123456789abcdef"[nibble & 0xf]);
    let (mut previous, mut is_folded) = (&[][..], false);
    for (index, row) in bytes.chunks(ROW).enumerate() {
        if std::mem::replace(&mut previous, row) == row {
            if !std::mem::replace(&mut is_folded, true) {
                out.push_str("*\n");
            }
            continue;
        }
        is_folded = false;
        out.extend((0..8).rev().map(|place| digit((index * ROW) >> (4 * place))));
        for is_text in [false, true] {
            out.push_str(if is_text { "  │" } else { " " });
            let mut current = None;
            for column in 0..if is_text { row.len() } else { ROW } {
                if !is_text {
                    out.push_str(if column == ROW / 2 { "  " } else { " " });
                }
                let Some(&byte) = row.get(column) else {
                    out.push_str("  ");
                    continue;
                };
                let (class, character) = classify(byte);
                if !reset.is_empty() && current.replace(class) != Some(class) {
                    out.push_str(&colours[class]);
                }
                if is_text {
                    out.push(character)
                } else {
                    out.extend([digit(usize::from(byte) >> 4), digit(byte.into())])
                }
            }
            out.push_str(&reset);
        }
        out.push_str("│\n");
    }
    put!(out, "{:08x}", bytes.len());
}
