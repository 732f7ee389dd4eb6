//! Text from a file, made safe for a terminal and short enough for it.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// Shows control and direction characters as escapes, so that a name cannot drive the terminal.
pub struct Safe<'t>(pub &'t str);

impl<'t> Safe<'t> {
    pub fn text(&self) -> Cow<'t, str> {
        let is_printable = self.0.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
        if is_printable {
            return self.0.into();
        }
        let mut text = String::new();
        for c in self.0.chars() {
            let is_unsafe = c.is_control() && c != '\t'
                || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            let _ = if is_unsafe { write!(text, "{}", c.escape_default()) } else { text.write_char(c) };
        }
        text.into()
    }
}

impl fmt::Display for Safe<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

/// Shortens a name: first its innermost template arguments and parameters, then the scopes that say
/// nothing, then its middle.
pub fn fit(name: &str, width: usize) -> Cow<'_, str> {
    if name.chars().count() <= width {
        return name.into();
    }
    let mut shortest = String::new();
    for kept_depth in [3, 2, 1, 0] {
        shortest.clear();
        let mut depth = 0usize;
        for c in name.chars() {
            depth = depth.saturating_sub(usize::from(matches!(c, '>' | ')')));
            if depth <= kept_depth {
                shortest.push(c);
                shortest.extend((depth == kept_depth && matches!(c, '<' | '(')).then_some('…'));
            }
            depth += usize::from(matches!(c, '<' | '('));
        }
        if shortest.chars().count() <= width {
            return shortest.into();
        }
    }
    let is_named = |scope: &&str| !scope.starts_with("{lambda") && !scope.starts_with("operator(");
    let shortest = shortest.split("::").filter(is_named).collect::<Vec<_>>().join("::").replace("(…)", "");
    let (length, head) = (shortest.chars().count(), width / 4);
    if length <= width {
        return shortest.into();
    }
    let tail = shortest.chars().skip(length - width.saturating_sub(head + 1));
    shortest.chars().take(head).chain(['…']).chain(tail).collect::<String>().into()
}
