//! Every file that a compile could read. The front end writes no dependency list, so this reads
//! the text, and takes each directive as live and each place on the search path as a candidate.

use super::command_line::{Invocation, split_options};
use crate::format::Format;
use crate::limits::MAX_SOURCE_BYTES;
use hashbrown::HashSet;
use memchr::memmem;
use std::path::{Path, PathBuf};

const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/include", "/usr/include"];
/// Text that makes the result depend on the clock, or hides a directive from this reading.
const UNPROVABLE: [&str; 5] = ["__DATE__", "__TIME__", "__TIMESTAMP__", "??=", "??/"];

/// A regular file of a sane size: a name from a source or from DWARF may lead to a pipe or a device.
pub(super) fn read_source(path: &Path) -> Option<Vec<u8>> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)
        .and_then(|_| std::fs::read(path).ok())
}

/// Hashes the source and all candidates for its headers. `None` if something else could decide the result.
pub(super) fn hash_sources(invocation: &Invocation, hasher: &mut blake3::Hasher) -> Option<()> {
    let search_path = search_path(invocation)?;
    let source = invocation.folder.join(&invocation.file_name);
    // ocloc reads options from these files unasked.
    let stem = source.file_stem()?.to_string_lossy();
    if ["options", "internal_options"].iter().any(|name| source.with_file_name(format!("{stem}_{name}.txt")).exists()) {
        return None;
    }
    let (mut pending, mut seen) = (vec![source], HashSet::new());
    while let Some(path) = pending.pop() {
        hasher.update(blake3::hash(path.as_os_str().as_encoded_bytes()).as_bytes());
        if !path.exists() || path.is_dir() {
            hasher.update(&[0; 32]);
            continue;
        }
        let text = read_source(&path)?;
        hasher.update(blake3::hash(&text).as_bytes());
        let folder = path.parent()?.canonicalize().ok()?;
        if invocation.format == Format::Other && seen.insert(folder.join(path.file_name()?)) {
            for name in included_names(&text)? {
                pending.extend([&folder].into_iter().chain(&search_path).map(|folder| folder.join(&name)));
            }
        }
    }
    Some(())
}

/// `None` if an option might read or write a file.
fn search_path(invocation: &Invocation) -> Option<Vec<PathBuf>> {
    let mut folders = vec![invocation.folder.clone()];
    let options = [&invocation.options, &invocation.internal_options];
    let mut words = options.iter().flat_map(|options| split_options(options));
    while let Some((word, written)) = words.next() {
        let mut value =
            |flag: &str| if word == flag { Some(words.next()?.0) } else { Some(word[flag.len()..].to_owned()) };
        match word.get(..2)? {
            "-I" if !written.contains('\\') => folders.push(invocation.folder.join(value("-I")?)),
            flag @ ("-D" | "-U") => value(flag)
                .filter(|it| included_names(it.as_bytes()).is_some_and(|names| names.is_empty()))
                .map(drop)?,
            _ if ["dump", "file", "path", "/", "\\"].iter().any(|part| word.to_ascii_lowercase().contains(part)) => {
                return None;
            }
            _ if ["-cl-", "-ze-", "-O", "-W", "-vc-codegen", "-library-compilation"]
                .iter()
                .any(|start| word.starts_with(start)) => {}
            _ if matches!(&*word, "-g" | "-w" | "-gline-tables-only") => {}
            _ => return None,
        }
    }
    let is_plain = |word: &str| {
        ["-exclude_ir", "-32", "-64", "-spirv_input", "-llvm_input", "-revision_id"].contains(&word)
            || word.parse::<u32>().is_ok()
    };
    invocation
        .extra
        .iter()
        .all(|word| word.to_str().is_some_and(is_plain))
        .then(|| folders.into_iter().chain(SYSTEM_FOLDERS.map(PathBuf::from)).collect())
}

/// The names after `#include` and its relatives. `None` if a macro or a comment stands in for one.
fn included_names(text: &[u8]) -> Option<Vec<String>> {
    let mut pieces = text.split(|&byte| byte == b'\\');
    let mut joined = pieces.next()?.to_vec();
    for piece in pieces {
        let blanks = piece.iter().take_while(|byte| b" \t".contains(byte)).count();
        match [&b"\r\n"[..], b"\n", b"\r"].iter().find_map(|newline| piece[blanks..].strip_prefix(*newline)) {
            Some(continued) => joined.extend(continued),
            None => joined.extend([b"\\", piece].concat()),
        }
    }
    if UNPROVABLE.iter().any(|word| memmem::find(&joined, word.as_bytes()).is_some()) {
        return None;
    }
    let mut names = Vec::new();
    for at in ["include", "import", "embed"].iter().flat_map(|word| memmem::find_iter(&joined, word)) {
        let before =
            &joined[..joined[..at].iter().rposition(|byte| !b" \t\x0b\x0c".contains(byte)).map_or(0, |last| last + 1)];
        if !["#", "%:", "*/", "__has_"].iter().any(|start| before.ends_with(start.as_bytes())) {
            continue;
        }
        let rest = &joined[at..];
        let rest = &rest[rest.iter().position(|byte| !byte.is_ascii_lowercase() && *byte != b'_')?..];
        let (open, rest) = rest[rest.iter().position(|byte| !b" \t(".contains(byte))?..].split_first()?;
        let close = [(b'"', b'"'), (b'<', b'>')].iter().find(|pair| pair.0 == *open)?.1;
        names.push(
            str::from_utf8(&rest[..memchr::memchr(close, rest)?])
                .ok()
                .filter(|name| !name.contains(['\\', '\n']))?
                .to_owned(),
        );
    }
    Some(names)
}
