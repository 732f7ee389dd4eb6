//! Plain columns for lists of any length. `comfy-table` wraps text, but takes 14 times as long.

use crate::terminal::{Look, Safe, fit};
use std::fmt::{Display, Write};

/// The last column holds the name, and gives way on a narrow terminal.
pub struct Table {
    /// A heading that starts with `>` is that of a right-aligned column.
    headings: Vec<&'static str>,
    cells: String,
    ends: Vec<usize>,
}

impl Table {
    pub fn new(headings: &[&'static str]) -> Self {
        let mut table = Self { headings: headings.into(), cells: String::new(), ends: Vec::new() };
        for heading in headings {
            table.text(heading.trim_start_matches('>'));
        }
        table
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.cells.push_str(&Safe(text).text());
        self.ends.push(self.cells.len());
        self
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// For values that hold no text from a file.
    pub fn value(&mut self, value: impl Display) -> &mut Self {
        let _ = write!(self.cells, "{value}");
        self.text("")
    }

    fn cell(&self, index: usize) -> &str {
        &self.cells[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }

    /// Leaves out any column that is empty in every row.
    pub fn render(&self, indent: usize, look: Look, out: &mut String) {
        // One very long cell must not widen every row.
        let widest = look.width.map_or(48, |width| width / 3);
        let columns = self.headings.len();
        let width = |column: usize| {
            let longest =
                (column + columns..self.ends.len()).step_by(columns).map(|index| self.cell(index).len()).max();
            longest.filter(|&longest| longest > 0).map_or(0, |longest| longest.min(widest).max(self.cell(column).len()))
        };
        let widths: Vec<_> = (0..columns - 1).map(width).collect();
        let room = look.width.map(|total| {
            total.saturating_sub(indent + widths.iter().filter(|&&it| it > 0).map(|it| it + 2).sum::<usize>()).max(12)
        });
        let spaces = " ".repeat(widest + indent + 16);
        out.reserve(2 * self.cells.len());
        for row in (0..self.ends.len()).step_by(columns) {
            let style = if row == 0 { look.dim() } else { anstyle::Style::new() };
            out.push_str(&spaces[..indent]);
            if !style.is_plain() {
                let _ = write!(out, "{style}");
            }
            for (column, &width) in widths.iter().enumerate().filter(|(_, width)| **width > 0) {
                let cell = self.cell(row + column);
                let cell = if look.width.is_some() { fit(cell, width) } else { cell.into() };
                let padding =
                    &spaces[..width.saturating_sub(if cell.is_ascii() { cell.len() } else { cell.chars().count() })];
                out.extend(if self.headings[column].starts_with('>') {
                    [padding, &cell, "  "]
                } else {
                    [&cell, padding, "  "]
                });
            }
            let name = self.cell(row + columns - 1);
            out.push_str(&room.map_or(name.into(), |room| fit(name, room)));
            out.truncate(out.trim_end_matches(' ').len());
            if !style.is_plain() {
                let _ = write!(out, "{style:#}");
            }
            out.push('\n');
        }
    }
}
