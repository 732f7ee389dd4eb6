//! Turns any names into file names that are safe on every system.

use hashbrown::HashMap;

const STEM_CHARACTERS: usize = 80;
/// Windows keeps these names, with or without a number, for its devices.
const RESERVED: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Hands out file names that are short, and unique in any letter case.
#[derive(Debug, Default)]
pub(crate) struct FileNames {
    uses: HashMap<String, usize>,
}

impl FileNames {
    /// Returns a file name that has not been handed out yet. The extension includes its dot.
    pub fn make(&mut self, name: &str, extension: &str) -> String {
        let stem = safe_stem(name);
        let uses = self
            .uses
            .entry(format!("{stem}{extension}").to_ascii_lowercase())
            .or_default();
        *uses += 1;
        // No stem holds a `+`, so a numbered name cannot meet another.
        if *uses == 1 {
            format!("{stem}{extension}")
        } else {
            format!("{stem}+{uses}{extension}")
        }
    }
}

fn safe_stem(name: &str) -> String {
    let is_safe =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '.' | '-');
    let characters = name
        .trim_start_matches(['.', '-'])
        .chars()
        .take(STEM_CHARACTERS);
    let stem: String = characters
        .map(|character| if is_safe(character) { character } else { '_' })
        .collect();
    let stem = stem.trim_end_matches('.');
    let first_part = stem
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_reserved = RESERVED
        .contains(&first_part.trim_end_matches(|character: char| character.is_ascii_digit()));
    if stem.is_empty() || is_reserved {
        format!("_{stem}")
    } else {
        stem.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_unique_in_any_case() {
        let mut names = FileNames::default();
        let made = ["../etc/passwd", "Add", "add", "COM1", "", "-rf"]
            .map(|name| names.make(name, ".code"));
        assert_eq!(
            made,
            [
                "_etc_passwd.code",
                "Add.code",
                "add+2.code",
                "_COM1.code",
                "_.code",
                "rf.code"
            ]
        );
    }
}
