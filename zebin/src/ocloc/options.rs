//! The compiler's option strings: how they split into words, and which words we understand.

use super::includes::Includes;
use crate::Result;
use std::path::{Path, PathBuf};

/// An option that starts with one of these only changes the code, unless it mentions a file.
const CODE_OPTION_STARTS: [&str; 6] = [
    "-cl-",
    "-ze-",
    "-O",
    "-W",
    "-vc-codegen",
    "-library-compilation",
];
const CODE_OPTIONS: [&str; 4] = ["-g", "-w", "-gline-tables-only", "-doubleGRF"];
/// Each of these takes a part of a kernel's name as its value.
const KERNEL_NAME_OPTIONS: [&str; 2] = ["-large-grf-kernel", "-regular-grf-kernel"];
const SIGNS_OF_A_FILE: [&str; 5] = ["dump", "file", "path", "/", "\\"];

/// One option, with its value if it takes one.
pub(super) struct CompilerOption<'o> {
    /// The option exactly as it was written.
    pub written: &'o str,
    pub meaning: Meaning,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    IncludeFolder(PathBuf),
    Macro,
    /// It only changes the generated code.
    Code,
    /// It might read or write a file.
    Unknown,
}

/// Splits an option string as the front end does, and says what each option means.
pub(super) fn parse(options: &str) -> Vec<CompilerOption<'_>> {
    let mut parsed = Vec::new();
    let mut rest = options.trim_start();
    while !rest.is_empty() {
        let start = rest;
        let word = take_word(&mut rest);
        let meaning = meaning_of(&word, &mut rest);
        parsed.push(CompilerOption {
            written: start[..start.len() - rest.len()].trim_end(),
            meaning,
        });
    }
    parsed
}

/// A word ends at a space outside double quotes, and a backslash escapes the next character.
fn take_word(rest: &mut &str) -> String {
    let mut word = String::new();
    let mut is_quoted = false;
    let mut characters = rest.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' => word.extend(characters.next()),
            _ if character.is_whitespace() && !is_quoted => break,
            _ => word.push(character),
        }
    }
    *rest = characters.as_str().trim_start();
    word
}

fn take_value(attached: &str, rest: &mut &str) -> String {
    if attached.is_empty() {
        take_word(rest)
    } else {
        attached.into()
    }
}

fn meaning_of(word: &str, rest: &mut &str) -> Meaning {
    if let Some(attached) = word.strip_prefix("-I") {
        return Meaning::IncludeFolder(take_value(attached, rest).into());
    }
    if let Some(attached) = word.strip_prefix("-D").or_else(|| word.strip_prefix("-U")) {
        let includes = Includes::of(take_value(attached, rest).as_bytes());
        let is_plain = includes.names.is_empty() && includes.is_complete && !includes.reads_clock;
        return if is_plain {
            Meaning::Macro
        } else {
            Meaning::Unknown
        };
    }
    let lowercase = word.to_ascii_lowercase();
    let is_known = CODE_OPTIONS.contains(&word)
        || CODE_OPTION_STARTS
            .iter()
            .any(|start| word.starts_with(start));
    // These three hand their values on to other parts of the compiler.
    let passes_options_on = ["-Wp,", "-Wl,", "-Wa,"]
        .iter()
        .any(|start| word.starts_with(start));
    if !is_known || passes_options_on || SIGNS_OF_A_FILE.iter().any(|sign| lowercase.contains(sign))
    {
        return Meaning::Unknown;
    }
    if KERNEL_NAME_OPTIONS.iter().any(|end| word.ends_with(end)) {
        let value = take_word(rest);
        let is_name = value
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_');
        return if is_name {
            Meaning::Code
        } else {
            Meaning::Unknown
        };
    }
    Meaning::Code
}

pub(super) fn quote(word: &str) -> String {
    let escaped = word.replace('\\', "\\\\").replace('"', "\\\"");
    if word.contains(char::is_whitespace) {
        format!("\"{escaped}\"")
    } else {
        escaped
    }
}

pub(super) fn append(options: &mut String, more: &str) {
    if !options.is_empty() && !more.is_empty() {
        options.push(' ');
    }
    options.push_str(more);
}

pub(super) fn include_option(folder: &Path) -> String {
    format!("-I {}", quote(&folder.to_string_lossy()))
}

/// Returns the folders that the `-I` options name, as they are written.
pub(super) fn include_folders(options: &str) -> Vec<PathBuf> {
    let folder_of = |option: CompilerOption<'_>| match option.meaning {
        Meaning::IncludeFolder(folder) => Some(folder),
        _ => None,
    };
    parse(options).into_iter().filter_map(folder_of).collect()
}

/// Passes each `-I` folder through `relocate`. The string stays as it is if none changes, since the
/// module records it.
pub(super) fn relocate_includes(options: &str, relocate: impl Fn(&Path) -> PathBuf) -> String {
    if include_folders(options)
        .iter()
        .all(|folder| relocate(folder) == *folder)
    {
        return options.into();
    }
    let mut relocated = String::new();
    for option in parse(options) {
        match option.meaning {
            Meaning::IncludeFolder(folder) => {
                append(&mut relocated, &include_option(&relocate(&folder)))
            }
            _ => append(&mut relocated, option.written),
        }
    }
    relocated
}

/// Without the quotes, release 24.35 loops forever and 26.27 builds without the setting.
pub(super) fn refuse_unquoted_igc_options(options: &str) -> Result<()> {
    let is_quoted = |value: &str| {
        value
            .trim_start()
            .strip_prefix('\'')
            .is_some_and(|rest| rest.contains('\''))
    };
    if options.split("-igc_opts").skip(1).all(is_quoted) {
        return Ok(());
    }
    Err(error!(
        InvalidInput,
        "-igc_opts needs its value in single quotes, as in \"-igc_opts 'Name=1'\""
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_option_comes_with_its_value() {
        let options = parse(
            r#" -I "a b" -Ic -D N=1 -cl-mad-enable -ze-opt-large-grf-kernel shade -include x.h -cl-dump"#,
        );
        let written: Vec<_> = options.iter().map(|option| option.written).collect();
        assert_eq!(
            written,
            [
                r#"-I "a b""#,
                "-Ic",
                "-D N=1",
                "-cl-mad-enable",
                "-ze-opt-large-grf-kernel shade",
                "-include",
                "x.h",
                "-cl-dump"
            ]
        );
        assert_eq!(options[0].meaning, Meaning::IncludeFolder("a b".into()));
        assert_eq!(options[4].meaning, Meaning::Code);
        assert!(
            options[5..]
                .iter()
                .all(|option| option.meaning == Meaning::Unknown)
        );
    }

    #[test]
    fn a_macro_that_asks_for_a_file_or_the_time_is_not_understood() {
        for option in [
            "-DHAS=__has_include(<a.h>)",
            "-DWHEN=__TIME__",
            "-Wp,-include,a.h",
        ] {
            assert_eq!(parse(option)[0].meaning, Meaning::Unknown, "{option}");
        }
    }
}
