//! `zebin build` with scripts in place of ocloc. `real_tools.rs` has the real one.

use crate::support::*;

/// A stand-in that logs its arguments, then runs `body` with `$out` as the file to write.
fn with_ocloc(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let log = sandbox.path("log");
    sandbox.script(
        "my tools/ocloc",
        &format!(
            "[ \"$1\" = ids ] && exit\necho \"$@\" >>'{}'\nfor out; do :; done; out=$out/out.bin\n{body}",
            log.display()
        ),
    );
    sandbox.write("k.cl", "kernel void k() {}");
    sandbox
}

const BUILD: &str = "build k.cl -d dg2 -o out --ocloc-path 'my tools'";
const SUCCEED: &str = "cp bin/vector.dg2.26.27.bin \"$out\"";

#[test]
fn the_ocloc_path_wins_then_the_programs_folder_then_path() {
    let sandbox = with_ocloc(SUCCEED);
    sandbox.script("on-path/ocloc", "");
    sandbox.script("own/ocloc", "");
    sandbox.shell(&format!("cp {ZEBIN} own/")).expect(0, &[]);
    let dry_run = |program: &str, flags: &str| {
        sandbox.shell(&format!(
            "PATH=$PWD/on-path {program} build k.cl -d 0x56a0 --dry-run {flags}"
        ))
    };
    dry_run("own/zebin", "--ocloc-path 'my tools'")
        .expect(0, &["my tools/ocloc' -file k.cl -device 12.55.8"]);
    dry_run("own/zebin", "--ocloc-path 'my tools/ocloc'").expect(0, &["my tools/ocloc"]);
    dry_run("own/zebin", "").expect(0, &["own/ocloc"]);
    dry_run(ZEBIN, "").expect(0, &["on-path/ocloc"]);
    dry_run("own/zebin", "--ocloc-path ''").expect(2, &["empty"]);
    dry_run("own/zebin", "--ocloc-path src").expect(2, &["no ocloc in the ocloc path: src"]);
    sandbox
        .shell(&format!("PATH=/nowhere {ZEBIN} build k.cl -d dg2 -o out"))
        .expect(2, &["/nowhere", "intel-ocloc"]);
    assert!(!sandbox.path("log").exists());
}

#[test]
fn anything_but_a_sound_zebin_with_status_0_fails_and_keeps_the_old_output() {
    for (body, reason) in [
        ("exit 0", "no output"),
        ("cp bin/vector.patch-tokens \"$out\"", "patch tokens"),
        (
            "head -c 500 bin/vector.dg2.26.27.bin >\"$out\"",
            "past the end",
        ),
        ("cp bin/vector.pvc.26.27.bin \"$out\"", "built for pvc"),
        (
            &format!("{SUCCEED}; printf '\\2' | dd of=\"$out\" bs=1 seek=16 conv=notrunc"),
            "file-type",
        ),
        (&format!("{SUCCEED}; exit 3"), "exit status: 3"),
        (&format!("{SUCCEED}; kill -SEGV $$"), "SIGSEGV"),
    ] {
        let sandbox = with_ocloc(body);
        sandbox
            .write("out", "old")
            .zebin(BUILD)
            .expect(1, &[reason]);
        assert_eq!(sandbox.text("out"), "old");
    }
}

#[test]
fn known_traps_are_refused_before_ocloc_starts() {
    let sandbox = with_ocloc(SUCCEED);
    for flags in [
        "--options '-igc_opts X=1'",
        "--internal-options \"-igc_opts 'X=1\"",
        "-- -options '-igc_opts X=1'",
    ] {
        sandbox
            .zebin(&format!("{BUILD} {flags}"))
            .expect(2, &["single quotes"]);
    }
    let shader = [0x0723_0203, 0x1_0000, 0, 9, 0, 0x2_0011, 1u32]
        .map(u32::to_le_bytes)
        .concat();
    sandbox
        .write("k.cl", shader)
        .zebin(BUILD)
        .expect(2, &["Vulkan"]);
    sandbox
        .write("k.cl", b"\xff\xfek\0")
        .zebin(BUILD)
        .expect(2, &["UTF-16"]);
    assert!(!sandbox.path("log").exists());
}

#[test]
fn a_timeout_or_an_interrupt_ends_the_children_and_leaves_nothing() {
    let sandbox = with_ocloc("sleep 600 & echo $! >pid; wait");
    let build = format!("mkdir -p tmp; rm -f pid; TMPDIR=$PWD/tmp zebin {BUILD}");
    for (script, message) in [
        (format!("{build} --timeout 1"), "timed out"),
        (
            format!("{build} & until [ -s pid ]; do sleep 0.05; done; kill -TERM $!; wait $!"),
            "interrupted",
        ),
    ] {
        sandbox.shell(&script).expect(2, &[message]);
        assert_eq!(sandbox.shell("ls -A tmp; ls out; for i in $(seq 100); do grep -qs '^State:.[RS]' /proc/$(cat pid)/status || exit 0; sleep 0.05; done; echo alive").stdout, "");
    }
}

#[test]
fn the_cache_hits_only_while_everything_is_unchanged() {
    let sandbox = with_ocloc(&format!("{SUCCEED}; echo '1:1:2: warning: careful'"));
    sandbox
        .write("k.cl", "#include \"a.h\"\n")
        .write("inc/a.h", "# inc\\\nlude <b.h>\n")
        .write("inc/b.h", "1");
    let compiles = |flags: &str| {
        sandbox
            .write("log", "")
            .zebin(&format!("{BUILD} -I inc {flags}"))
            .expect(0, &["k.cl:1:2: warning: careful"]);
        assert!(sandbox.read("out") == fixture("vector.dg2.26.27.bin"));
        !sandbox.read("log").is_empty()
    };
    assert_eq!(
        [
            compiles(""),
            compiles(""),
            compiles("--no-cache"),
            compiles("-D X")
        ],
        [true, false, true, true]
    );
    for change in [
        "echo 2 >inc/b.h",
        "cp inc/a.h a.h",
        "echo >>'my tools/ocloc'",
        "for f in cache/*; do echo >>$f; done",
        "truncate -s 9 cache/*",
    ] {
        sandbox
            .shell(&format!("{change}; sleep 0.02"))
            .expect(0, &[]);
        assert_eq!([compiles(""), compiles("")], [true, false], "{change}");
    }
    for (file, unprovable) in [
        ("k.cl", "#include HEADER\n"),
        ("k.cl", "__TIME__"),
        ("k_options.txt", "-g"),
    ] {
        sandbox.write("k.cl", "k").write(file, unprovable);
        assert_eq!([compiles(""), compiles("")], [true, true], "{unprovable}");
    }
}
