//! Turns what ocloc prints into a compiler's messages.

use std::path::Path;

const CHATTER: [&str; 5] = [
    "Build succeeded",
    "Build failed with error code",
    "Command was:",
    "Compilation from IR",
    "Auto-detected target",
];
const INCLUDED_FROM: &str = "In file included from ";

/// The names that the user knows the compiler's files by.
#[derive(Clone, Copy)]
pub(super) struct FileNaming<'p> {
    /// The front end calls the source by a number.
    pub source: &'p Path,
    /// It names headers relative to the folder that it runs in.
    pub run_folder: &'p Path,
}

/// Splits a log into messages, each with its lines of context.
pub(super) fn messages(log: &str, naming: FileNaming<'_>) -> Vec<String> {
    let mut messages: Vec<String> = Vec::new();
    let mut follows_inclusion = false;
    for line in log.lines() {
        if line.trim().is_empty() || CHATTER.iter().any(|start| line.starts_with(start)) {
            continue;
        }
        let is_inclusion = line.starts_with(INCLUDED_FROM);
        let starts_message = is_inclusion || is_headline(line);
        let has_place = starts_message || line.contains(": note");
        let renamed = with_users_file_name(line, naming)
            .filter(|_| has_place)
            .unwrap_or_else(|| line.into());
        match messages.last_mut() {
            Some(message) if follows_inclusion || !starts_message => {
                message.extend(["\n", &renamed])
            }
            _ => messages.push(renamed),
        }
        follows_inclusion = is_inclusion;
    }
    messages
}

fn is_headline(line: &str) -> bool {
    let lowercase = line.to_ascii_lowercase();
    let has_severity = [": error", ": warning", ": fatal error"]
        .iter()
        .any(|severity| line.contains(severity));
    has_severity || lowercase.starts_with("error") || lowercase.starts_with("warning")
}

/// Returns `None` unless the line starts with `FILE:LINE:`.
fn with_users_file_name(line: &str, naming: FileNaming<'_>) -> Option<String> {
    let prefix = if line.starts_with(INCLUDED_FROM) {
        INCLUDED_FROM
    } else {
        ""
    };
    let (file, rest) = line[prefix.len()..].split_once(':')?;
    let (line_number, _) = rest.split_once(':')?;
    if line_number.parse::<u32>().is_err() || file.starts_with('<') {
        return None;
    }
    let path = if file.parse::<u32>().is_ok() {
        naming.source.into()
    } else {
        naming.run_folder.join(file.trim_start_matches("./"))
    };
    Some(format!("{prefix}{}:{rest}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_keep_their_context_and_name_the_users_files() {
        let log = "In file included from 1:1:\n./a.h:2:3: warning: odd\n  int x;\n\n1:4:1: error: \
                   bad\nBuild failed with error code: -11\n";
        let naming = FileNaming {
            source: "src/k.cl".as_ref(),
            run_folder: "src".as_ref(),
        };
        assert_eq!(
            messages(log, naming),
            [
                "In file included from src/k.cl:1:\nsrc/a.h:2:3: warning: odd\n  int x;",
                "src/k.cl:4:1: error: bad"
            ]
        );
    }
}
