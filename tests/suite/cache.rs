//! The build cache beside the real compiler.

use crate::support::*;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SOURCE: &str =
    "#include \"near.h\"\n#include <far.h>\nkernel void k(global int *o) { o[0] = NEAR + FAR; }\n";

/// These hold facts about the machine, and no input of a compile.
const SYSTEM_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("work/k.cl", SOURCE)
        .write("work/near.h", "#define NEAR 1\n")
        .write("include/far.h", "#define FAR 2\n");
    sandbox.shell("mkdir scratch").expect(0, &[]);
    sandbox
}

/// Builds under strace, and returns each file that the compiler tried to read. There are none after
/// a cache hit.
fn traced_build(sandbox: &Sandbox, environment: &str) -> BTreeSet<PathBuf> {
    let build = format!(
        "zebin build work/k.cl -I include -d pvc -o out.bin --ocloc-path {}",
        ocloc_folder("current")
    );
    sandbox.shell(&format!("rm -f trace.*; TMPDIR=$PWD/scratch {environment} strace -ff -y -s 4096 -o trace -e trace=execve,open,openat {build}"));
    let mut read = BTreeSet::new();
    for name in sandbox.shell("ls trace.*").expect(0, &[]).stdout.lines() {
        let trace = sandbox.text(name);
        // Only what happens after the last program has started in a process is the compiler's
        // doing.
        let Some((_, compile)) = trace
            .rsplit_once("execve(")
            .filter(|(_, rest)| rest.lines().next().unwrap().contains("\"-file\""))
        else {
            continue;
        };
        read.extend(
            compile
                .lines()
                .filter(|line| line.contains("O_RDONLY") && !line.contains("O_DIRECTORY"))
                .map(opened_path),
        );
    }
    read
}

/// Reads a line such as `openat(AT_FDCWD</work>, "k.cl", O_RDONLY) = 3`.
fn opened_path(line: &str) -> PathBuf {
    let folder = line.split(['<', '>']).nth(1).unwrap();
    Path::new(folder).join(line.split('"').nth(1).unwrap())
}

#[test]
#[ignore = "needs ocloc and strace"]
fn the_key_covers_every_file_that_a_real_compile_opens() {
    let sandbox = project();
    let read = traced_build(&sandbox, "");
    assert!(read.iter().any(|path| path.ends_with("far.h")), "{read:?}");
    assert!(
        traced_build(&sandbox, "").is_empty(),
        "the second build is a hit"
    );
    let entry = sandbox
        .path("cache")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let entry = String::from_utf8_lossy(&std::fs::read(entry).unwrap()).into_owned();

    for path in read {
        if path.starts_with(sandbox.path("scratch"))
            || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
        {
            continue;
        }
        if !path.starts_with(sandbox.path("")) {
            assert!(
                entry.contains(path.to_str().unwrap()),
                "the entry has no stamp for {}",
                path.display()
            );
            continue;
        }
        let before = std::fs::read(&path).ok();
        std::fs::write(
            &path,
            [before.as_deref().unwrap_or_default(), b"\n"].concat(),
        )
        .unwrap();
        assert!(
            !traced_build(&sandbox, "").is_empty(),
            "a change to {} was a hit",
            path.display()
        );
        match before {
            Some(bytes) => std::fs::write(&path, bytes).unwrap(),
            None => std::fs::remove_file(&path).unwrap(),
        }
    }
}

#[test]
#[ignore = "needs ocloc and strace"]
fn a_variable_that_nobody_has_listed_is_a_part_of_the_key() {
    let sandbox = project();
    for environment in ["", "ONEAPI_PVC_SEND_WAR_WA=0", "A_SETTING_OF_NEXT_YEAR=1"] {
        assert!(
            !traced_build(&sandbox, environment).is_empty(),
            "{environment}"
        );
        assert!(
            traced_build(&sandbox, environment).is_empty(),
            "{environment}"
        );
    }
}

#[test]
#[ignore = "needs ocloc"]
fn a_header_is_seen_however_its_include_is_spelt() {
    let sandbox = Sandbox::new();
    for include in [
        "#\u{a0}include \"n.h\"",
        "#/**/include\\\n\"n.h\"",
        "%:include \"n.h\"",
        "#define H \"n.h\"\n#include H",
    ] {
        sandbox.write(
            "k.cl",
            format!("{include}\nkernel void k(global int *o) {{ o[0] = N; }}\n"),
        );
        sandbox
            .write("n.h", "#define N 1\n")
            .build("k.cl -d pvc -o one")
            .expect(0, &[]);
        sandbox
            .write("n.h", "#define N 2\n")
            .build("k.cl -d pvc -o two")
            .expect(0, &[]);
        assert!(sandbox.read("one") != sandbox.read("two"), "{include}");
    }
}
