//! A hex view with a colour for each class of byte, and with repeated rows folded away.

use super::{count, put};
use crate::terminal::{Look, Safe};
use anstyle::AnsiColor;
use zebin::Section;
use zebin::scan::Location;

const ROW_BYTES: usize = 16;
const OFFSET_DIGITS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteClass {
    Zero,
    Printable,
    Space,
    Control,
    NotAscii,
}

impl ByteClass {
    /// The colours are in the order of the classes.
    const COLOURS: [AnsiColor; 5] = [
        AnsiColor::BrightBlack,
        AnsiColor::Cyan,
        AnsiColor::Green,
        AnsiColor::Magenta,
        AnsiColor::Yellow,
    ];

    fn of(byte: u8) -> Self {
        match byte {
            0 => Self::Zero,
            b'!'..=b'~' => Self::Printable,
            _ if byte.is_ascii_whitespace() => Self::Space,
            1..=0x7f => Self::Control,
            _ => Self::NotAscii,
        }
    }
}

fn character(byte: u8) -> char {
    match ByteClass::of(byte) {
        ByteClass::Zero => '⋄',
        ByteClass::Space if byte != b' ' => '_',
        ByteClass::Printable | ByteClass::Space => byte.into(),
        ByteClass::Control => '•',
        ByteClass::NotAscii => '×',
    }
}

pub fn section(location: &Location, section: &Section<'_>, look: Look) -> String {
    let bold = look.bold();
    let colours = ByteClass::COLOURS.map(|colour| look.colour(colour).to_string());
    let mut view = View {
        text: String::new(),
        colours,
        reset: format!("{bold:#}"),
        class: None,
    };
    let noun = if section.zero_fill == 0 {
        "byte"
    } else {
        "zero-filled byte"
    };
    put!(
        view.text,
        "{bold}{}: {}{bold:#}, {}",
        Safe(&location.with_member()),
        Safe(&section.name),
        count(section.size(), noun)
    );

    let mut previous = &[][..];
    let mut is_folded = false;
    for (index, row) in section.data.chunks(ROW_BYTES).enumerate() {
        if row != previous {
            view.row(index * ROW_BYTES, row);
        } else if !is_folded {
            view.text.push_str("*\n");
        }
        is_folded = row == previous;
        previous = row;
    }
    put!(view.text, "{:0OFFSET_DIGITS$x}", section.data.len());
    view.text
}

/// It writes digits itself, since the formatting machinery would take most of the time.
struct View {
    text: String,
    colours: [String; 5],
    reset: String,
    /// The class whose colour is in force.
    class: Option<ByteClass>,
}

impl View {
    fn row(&mut self, offset: usize, bytes: &[u8]) {
        self.digits(offset, OFFSET_DIGITS);
        self.text.push(' ');
        for column in 0..ROW_BYTES {
            self.text
                .push_str(if column == ROW_BYTES / 2 { "  " } else { " " });
            match bytes.get(column) {
                Some(&byte) => {
                    self.colour_for(byte);
                    self.digits(byte.into(), 2);
                }
                None => self.text.push_str("  "),
            }
        }
        self.end_colour();
        self.text.push_str("  │");
        for &byte in bytes {
            self.colour_for(byte);
            self.text.push(character(byte));
        }
        self.end_colour();
        self.text.push_str("│\n");
    }

    fn digits(&mut self, number: usize, count: usize) {
        for place in (0..count).rev() {
            self.text
                .push(b"0123456789abcdef"[(number >> (4 * place)) & 0xf].into());
        }
    }

    fn colour_for(&mut self, byte: u8) {
        let class = ByteClass::of(byte);
        if !self.reset.is_empty() && self.class != Some(class) {
            self.text.push_str(&self.colours[class as usize]);
            self.class = Some(class);
        }
    }

    fn end_colour(&mut self) {
        self.text.push_str(&self.reset);
        self.class = None;
    }
}
