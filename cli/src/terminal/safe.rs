//! Makes text from a file safe for a terminal.

use std::borrow::Cow;
use std::fmt;

/// Shows control and direction characters as escapes, so that a name cannot drive the terminal.
pub struct Safe<'t>(pub &'t str);

impl<'t> Safe<'t> {
    pub fn text(&self) -> Cow<'t, str> {
        // The test does not stop early, so that it vectorises.
        let is_printable = self
            .0
            .bytes()
            .fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
        if is_printable {
            return self.0.into();
        }
        let mut text = String::new();
        for character in self.0.chars() {
            if can_drive_terminal(character) {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        text.into()
    }
}

fn can_drive_terminal(character: char) -> bool {
    let changes_direction = matches!(character, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    changes_direction || character.is_control() && character != '\t'
}

impl fmt::Display for Safe<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_drive_a_terminal_is_escaped() {
        assert_eq!(
            Safe("é\t\u{1b}[2J\n\u{202e}").text(),
            "é\t\\u{1b}[2J\\n\\u{202e}"
        );
    }
}
