//! Shortens C++ names so that the telling parts remain.

use std::borrow::Cow;

/// No name keeps more levels of brackets than this once it has to be shortened.
const MOST_KEPT_DEPTH: usize = 3;

/// Drops the innermost template arguments and parameters first, then the scopes that say nothing,
/// and then the middle.
pub fn shorten(name: &str, width: usize) -> Cow<'_, str> {
    let fits = |text: &str| text.chars().count() <= width;
    if fits(name) {
        return name.into();
    }
    // Such a name has only the arguments left that tell it from others.
    if name.contains("<…") {
        return without_middle(name, width).into();
    }
    for depth in (0..=MOST_KEPT_DEPTH).rev() {
        let shortened = without_brackets_below(name, depth);
        if fits(&shortened) {
            return shortened.into();
        }
    }
    let shortened = without_unnamed_scopes(&without_brackets_below(name, 0));
    if fits(&shortened) {
        shortened.into()
    } else {
        without_middle(&shortened, width).into()
    }
}

fn without_brackets_below(name: &str, kept_depth: usize) -> String {
    let mut text = String::new();
    let mut depth = 0usize;
    for character in name.chars() {
        let opens = matches!(character, '<' | '(');
        if matches!(character, '>' | ')') {
            depth = depth.saturating_sub(1);
        }
        if depth <= kept_depth {
            text.push(character);
        }
        if opens && depth == kept_depth {
            text.push('…');
        }
        depth += usize::from(opens);
    }
    text
}

fn without_unnamed_scopes(name: &str) -> String {
    let is_named = |scope: &&str| !scope.starts_with("{lambda") && !scope.starts_with("operator(");
    let scopes: Vec<_> = name.split("::").filter(is_named).collect();
    scopes.join("::").replace("(…)", "")
}

/// The end of a name tells more than its start, so it gets more of the room.
fn without_middle(name: &str, width: usize) -> String {
    let head = width / 4;
    let tail = width.saturating_sub(head + 1);
    let mut text: String = name.chars().take(head).collect();
    text.push('…');
    text.extend(name.chars().skip(name.chars().count() - tail));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "ns::launch<pair<int, char>>(queue&)::{lambda(handler&)#1}::Kernel";

    #[test]
    fn the_least_telling_parts_go_first() {
        assert_eq!(shorten(NAME, 80), NAME);
        assert_eq!(
            shorten(NAME, 60),
            "ns::launch<pair<…>>(queue&)::{lambda(handler&)#1}::Kernel"
        );
        assert_eq!(shorten(NAME, 45), "ns::launch<…>(…)::{lambda(…)#1}::Kernel");
        assert_eq!(shorten(NAME, 30), "ns::launch<…>::Kernel");
        assert_eq!(shorten(NAME, 12), "ns:…::Kernel");
    }

    #[test]
    fn the_result_always_fits() {
        for width in 1..80 {
            assert!(shorten(NAME, width).chars().count() <= width);
        }
    }
}
