//! How text should look.

use super::{Safe, shorten};
use anstyle::{AnsiColor, Style};
use zebin::code::Names;

/// The colours and the width of standard output. It is cheap to hand to the threads that render.
#[derive(Clone, Copy)]
pub struct Look {
    pub has_colour: bool,
    /// It is `None` if the output is no terminal, and then nothing is cut.
    pub width: Option<usize>,
    /// Whether C++ names are shown whole.
    pub has_full_names: bool,
}

impl Look {
    fn style(self, style: Style) -> Style {
        if self.has_colour { style } else { Style::new() }
    }

    pub fn bold(self) -> Style {
        self.style(Style::new().bold())
    }

    pub fn dim(self) -> Style {
        self.style(Style::new().dimmed())
    }

    pub fn colour(self, colour: AnsiColor) -> Style {
        self.style(colour.on_default())
    }

    /// Returns the names to show for some kernels that appear together.
    pub fn names<'n>(self, stored: impl IntoIterator<Item = &'n str>) -> Names<'n> {
        if self.has_full_names {
            Names::whole(stored)
        } else {
            Names::new(stored)
        }
    }

    /// Is like [`fit`](Self::fit), but leaves a name whole if that was asked for.
    pub fn fit_name(self, name: &str, taken: usize) -> String {
        let width = self.width.filter(|_| !self.has_full_names);
        Self { width, ..self }.fit(name, taken)
    }

    /// Makes text from a file safe, and short enough for a line on which `taken` columns are in
    /// use.
    pub fn fit(self, text: &str, taken: usize) -> String {
        let safe = Safe(text).text();
        match self.width {
            Some(width) => shorten(&safe, width.saturating_sub(taken)).into(),
            None => safe.into(),
        }
    }
}
