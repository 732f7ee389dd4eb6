//! The library's modules import each other in one direction only.

use crate::support::root;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The top-level modules from the lowest to the highest. Each may use only those before it.
const LAYERS: [&str; 25] = [
    "error", "limits", "suggest", "parallel", "format", "device", "release", "finding", "spirv",
    "read", "model", "assembly", "verify", "runtime", "driver", "write", "output", "edit", "debug",
    "folder", "scan", "ocloc", "code", "report", "lib",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.into()],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

/// Returns the module behind each name at the crate's root.
fn homes(lib: &str) -> BTreeMap<&str, &str> {
    let mut homes: BTreeMap<_, _> = LAYERS.iter().map(|&layer| (layer, layer)).collect();
    for export in lib
        .split("\npub use ")
        .skip(1)
        .map(|rest| rest.split(';').next().unwrap())
    {
        let mut names = words(export).filter(|&word| word != "self");
        let home = names.next().unwrap();
        homes.extend(
            names
                .filter(|_| LAYERS.contains(&home))
                .map(|name| (name, home)),
        );
    }
    homes
}

/// Returns the first name after each `crate::`, or the first names of a group in braces.
fn names_from_root(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        match rest.strip_prefix('{') {
            Some(group) => names.extend(
                group
                    .split('}')
                    .next()
                    .unwrap()
                    .split(',')
                    .filter_map(|item| words(item).next()),
            ),
            None => names.extend(words(rest).next()),
        }
    }
    names
}

#[test]
fn no_module_uses_one_above_it() {
    let folder = root().join("zebin/src");
    let lib = std::fs::read_to_string(folder.join("lib.rs")).unwrap();
    let homes = homes(&lib);
    let rank = |module: &str| {
        LAYERS
            .iter()
            .position(|&layer| layer == module)
            .unwrap_or_else(|| panic!("{module} has no layer"))
    };
    let mut faults = Vec::new();
    for path in sources(&folder) {
        let module = words(path.strip_prefix(&folder).unwrap().to_str().unwrap())
            .next()
            .unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let before_tests = text.split("#[cfg(test)]").next().unwrap();
        let code: Vec<_> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        for name in names_from_root(&code.join("\n"))
            .into_iter()
            .filter(|&name| name != "zeinfo")
        {
            if rank(homes.get(name).unwrap_or(&name)) > rank(module) {
                faults.push(format!("{} uses {name}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_message_of_the_library_names_a_flag_of_the_program() {
    let help =
        std::fs::read_to_string(root().join("tests/suite/snapshots/suite__snapshots__help.snap"))
            .unwrap();
    let flags: Vec<_> = help
        .split([' ', '\n', ','])
        .filter(|word| word.starts_with("--") && word.len() > 4)
        .collect();
    assert!(flags.contains(&"--max-spill"));
    for path in sources(&root().join("zebin/src")) {
        let text = std::fs::read_to_string(&path).unwrap();
        // A string that is only a flag is an argument for another program.
        for flag in flags
            .iter()
            .filter(|flag| text.contains(&format!(" {flag}")) || text.contains(&format!("`{flag}")))
        {
            assert_eq!(*flag, "", "{}", path.display());
        }
    }
}
