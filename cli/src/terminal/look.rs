//! How text should look.

use super::{Safe, shorten};
use anstyle::{AnsiColor, Style};

/// The colours and the width of standard output. It is cheap to hand to the threads that render.
#[derive(Clone, Copy)]
pub struct Look {
    pub has_colour: bool,
    /// It is `None` if the output is no terminal, and then nothing is cut.
    pub width: Option<usize>,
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
