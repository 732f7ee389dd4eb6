//! Tables. `comfy-table` draws them on a terminal, and plain columns serve a pipe, where a list can
//! be very long.

use super::put;
use crate::terminal::{Look, Safe, shorten};
use comfy_table::{CellAlignment, ContentArrangement, presets};
use std::fmt::{Display, Write};

const GAP: usize = 2;
/// In a pipe, a longer cell than this does not widen its column.
const WIDEST_PLAIN_COLUMN: usize = 48;
const NARROWEST_LAST_COLUMN: usize = 12;

#[derive(Clone, Copy)]
pub struct Column {
    heading: &'static str,
    alignment: CellAlignment,
}

pub const fn left(heading: &'static str) -> Column {
    Column {
        heading,
        alignment: CellAlignment::Left,
    }
}

pub const fn right(heading: &'static str) -> Column {
    Column {
        heading,
        alignment: CellAlignment::Right,
    }
}

/// Takes its cells row by row. The last column holds the name, and gives way on a narrow terminal.
pub struct Table {
    columns: Vec<Column>,
    /// The text of all cells, end to end. The headings come first.
    cells: String,
    /// Where each cell starts, and where the last one ends.
    bounds: Vec<usize>,
    /// Whether the last column has names of kernels, which are worth a line of their own.
    has_names: bool,
}

/// A column that is drawn.
struct Shown {
    index: usize,
    width: usize,
}

impl Table {
    pub fn new(columns: &[Column]) -> Self {
        let mut table = Self {
            columns: columns.into(),
            cells: String::new(),
            bounds: vec![0],
            has_names: false,
        };
        for column in columns {
            table.text(column.heading);
        }
        table
    }

    pub fn text(&mut self, text: &str) {
        self.cells.push_str(&Safe(text).text());
        self.bounds.push(self.cells.len());
    }

    pub fn name(&mut self, name: &str) {
        self.has_names = true;
        self.text(name);
    }

    pub fn number(&mut self, number: impl itoa::Integer) {
        self.cells.push_str(itoa::Buffer::new().format(number));
        self.bounds.push(self.cells.len());
    }

    /// Adds a value that holds no text from a file.
    pub fn value(&mut self, value: impl Display) {
        let _ = write!(self.cells, "{value}");
        self.bounds.push(self.cells.len());
    }

    /// The headings count as a row.
    fn row_count(&self) -> usize {
        (self.bounds.len() - 1) / self.columns.len()
    }

    pub fn is_empty(&self) -> bool {
        self.row_count() == 1
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        let index = row * self.columns.len() + column;
        &self.cells[self.bounds[index]..self.bounds[index + 1]]
    }

    /// Returns the columns before the last that are not empty in every row.
    fn leading_columns(&self, widest: usize) -> Vec<Shown> {
        let mut shown = Vec::new();
        for index in 0..self.columns.len() - 1 {
            let longest = (1..self.row_count())
                .map(|row| self.cell(row, index).len())
                .max()
                .unwrap_or(0);
            if longest > 0 {
                shown.push(Shown {
                    index,
                    width: longest.min(widest).max(self.columns[index].heading.len()),
                });
            }
        }
        shown
    }

    pub fn render(&self, indent: usize, look: Look, out: &mut String) {
        let drawn = match look.width {
            Some(width) => self.draw_for_terminal(width.saturating_sub(indent), look),
            None => self.draw_plain(),
        };
        let margin = " ".repeat(indent);
        let dim = look.dim();
        let (headings, rows) = drawn.split_once('\n').unwrap_or((&drawn, ""));
        put!(out, "{margin}{dim}{headings}{dim:#}");
        out.reserve(rows.len() + indent * self.row_count());
        for row in rows.lines() {
            out.extend([&margin, row, "\n"]);
        }
    }

    fn draw_for_terminal(&self, width: usize, look: Look) -> String {
        let mut shown = self.leading_columns(width / 3);
        let taken: usize = shown.iter().map(|column| column.width + GAP).sum();
        let last = self.columns.len() - 1;
        let room = width.saturating_sub(taken);
        let fits = |row| self.cell(row, last).chars().count() <= room;
        if !self.has_names || (0..self.row_count()).all(fits) {
            shown.push(Shown {
                index: last,
                width: room.max(NARROWEST_LAST_COLUMN),
            });
            return self.draw_columns(&shown);
        }
        self.draw_names_below(shown, width, look)
    }

    /// Gives each name a line of its own, along with the cells that do not fit above it.
    fn draw_names_below(&self, mut shown: Vec<Shown>, width: usize, look: Look) -> String {
        let total = |shown: &[Shown]| shown.iter().map(|column| column.width + GAP).sum::<usize>();
        let mut moved = Vec::new();
        while shown.len() > 1 && total(&shown) > width + GAP {
            moved.extend(shown.pop().map(|column| column.index));
        }
        let look = Look {
            width: Some(width),
            ..look
        };
        let mut text = String::new();
        for (row, cells) in self.draw_columns(&shown).lines().enumerate() {
            put!(text, "{cells}");
            if row > 0 {
                let mut line = " ".repeat(GAP);
                for &column in moved.iter().rev() {
                    line.extend([self.cell(row, column), "  "]);
                }
                let name = self.cell(row, self.columns.len() - 1);
                put!(text, "{line}{}", look.fit_name(name, line.chars().count()));
            }
        }
        text
    }

    fn draw_columns(&self, shown: &[Shown]) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        for row in 0..self.row_count() {
            table.add_row(
                shown
                    .iter()
                    .map(|column| shorten(self.cell(row, column.index), column.width)),
            );
        }
        for (drawn, column) in table.column_iter_mut().zip(shown) {
            drawn.set_padding((0, GAP as u16));
            drawn.set_cell_alignment(self.columns[column.index].alignment);
        }
        table.trim_fmt()
    }

    /// This is 14 times as fast as `comfy-table`.
    fn draw_plain(&self) -> String {
        let shown = self.leading_columns(WIDEST_PLAIN_COLUMN);
        let spaces = " ".repeat(WIDEST_PLAIN_COLUMN);
        let gap = &spaces[..GAP];
        let mut text = String::with_capacity(2 * self.cells.len());
        for row in 0..self.row_count() {
            for column in &shown {
                let cell = self.cell(row, column.index);
                let padding = &spaces[..column.width.saturating_sub(cell.chars().count())];
                match self.columns[column.index].alignment {
                    CellAlignment::Right => text.extend([padding, cell, gap]),
                    _ => text.extend([cell, padding, gap]),
                }
            }
            text.push_str(self.cell(row, self.columns.len() - 1));
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}

/// Draws a table whose cells are prose, and so are wrapped instead of shortened.
pub fn draw_wrapped(mut table: comfy_table::Table, look: Look) -> String {
    table.load_style(presets::NOTHING);
    if let Some(width) = look.width {
        table.set_content_arrangement(ContentArrangement::Dynamic);
        table.set_width(width as u16);
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 1));
    }
    table.trim_fmt()
}
