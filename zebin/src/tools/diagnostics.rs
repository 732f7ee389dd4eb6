//! Turns what ocloc prints into a compiler's messages.

use std::path::Path;

const CHATTER: [&str; 5] =
    ["Build succeeded", "Build failed with error code", "Command was:", "Compilation from IR", "Auto-detected target"];
const INCLUDED_FROM: &str = "In file included from ";

/// Splits a log into messages, each with its lines of context, and names files as the user would.
///
/// The front end calls the source by a number, and its headers relative to the source's folder.
pub(super) fn messages(log: &str, source: &Path) -> Vec<String> {
    let (mut messages, mut continues) = (Vec::<String>::new(), false);
    for line in
        log.lines().filter(|line| !line.trim().is_empty() && !CHATTER.iter().any(|start| line.starts_with(start)))
    {
        let (prefix, rest) = line.strip_prefix(INCLUDED_FROM).map_or(("", line), |rest| (INCLUDED_FROM, rest));
        let is_headline = [": error", ": warning", ": fatal error"].iter().any(|it| line.contains(it))
            || ["error", "warning"].iter().any(|it| line.to_ascii_lowercase().starts_with(it));
        let has_position = |after: &str| after.split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        let is_placed = is_headline || !prefix.is_empty() || line.contains(": note");
        let line = match rest.split_once(':').filter(|(_, after)| is_placed && has_position(after)) {
            Some((file, after)) if file.parse::<u32>().is_ok() => format!("{prefix}{}:{after}", source.display()),
            Some((file, after)) if !file.starts_with('<') => {
                format!("{prefix}{}:{after}", source.with_file_name("").join(file.trim_start_matches("./")).display())
            }
            _ => line.into(),
        };
        match messages.last_mut() {
            Some(message) if continues || !is_headline && prefix.is_empty() => message.extend(["\n", &line]),
            _ => messages.push(line),
        }
        continues = !prefix.is_empty();
    }
    messages
}
