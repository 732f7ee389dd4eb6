//! What each command prints: in a pipe, on a terminal of 80 columns, as JSON, and when it fails.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test snapshots::` writes the files in
//! `snapshots/` anew.

use crate::support::*;

const LONG_NAME: &str = "_ZTSZZN4vllm9attention6launchIN4sycl3_V16detail9half_impl4halfELi128ELi16EEEvRNS3_5queueEENKUlRNS3_7handlerEE_clESA_E6Kernel";

fn workplace() -> Sandbox {
    let sandbox = Sandbox::new();
    let long = bytes_of(builder("dg2").kernel(kernel(LONG_NAME), CODE));
    sandbox.write("long.bin", &long);
    sandbox.write(
        "lib.so",
        [
            b"host".to_vec(),
            fixture("vector-generic-ir.fat.26.27.ar").repeat(4),
            fixture("spill.dg2.26.27.bin"),
            long,
        ]
        .concat(),
    );
    sandbox.write("cut.bin", &fixture("vector.pvc.26.27.bin")[..500]);
    sandbox.write(
        "slip.bin",
        with_text(
            &fixture("vector.pvc.26.27.bin"),
            "grf_count:       128",
            "grf_count: many",
        ),
    );
    sandbox
}

/// Runs the commands in one folder, and keeps a transcript of both streams and each exit status.
fn transcript(commands: &[&str], wrap: impl Fn(&str) -> String) -> String {
    let sandbox = workplace();
    let mut text = String::new();
    for command in commands {
        let output = sandbox.shell(&format!("exec 2>&1; {}", wrap(command)));
        text += &format!(
            "$ {command}\n{}[status {}]\n\n",
            output.stdout.replace("\r\n", "\n"),
            output.status
        );
    }
    text
}

fn assert_piped(name: &str, commands: &[&str]) {
    insta::assert_snapshot!(name, transcript(commands, str::to_owned), "");
}

/// Standard error goes to a file first, since progress is shown on a terminal only once a job has
/// taken a while.
fn assert_piped_and_on_terminal(name: &str, commands: &[&str]) {
    assert_piped(name, commands);
    let on_terminal = |command: &str| {
        format!(
            "NO_COLOR=1 script -qec 'stty cols 80 rows 24; {command} 2>errors' /dev/null; status=$?; cat errors; exit $status"
        )
    };
    insta::assert_snapshot!(
        format!("{name}_at_80_columns"),
        transcript(commands, on_terminal),
        ""
    );
}

#[test]
fn dump() {
    assert_piped_and_on_terminal(
        "dump",
        &[
            "zebin dump bin/vector.fat.26.27.ar",
            "zebin dump bin/doubles-stub.dg2.26.27.bin bin/empty.bmg-g21.26.27.bin",
            "zebin dump long.bin --args",
            "zebin dump bin/library.bmg-g21.26.27.bin --args",
            "zebin dump bin/globals.dg2.26.27.bin --sections --symbols --relocations --notes",
            "zebin dump bin/vector.pvc.26.27.bin --zeinfo --kernel reduce",
            "zebin dump bin/globals.dg2.26.27.bin --hex note.intelgt.compat",
            "zebin dump lib.so",
            "zebin dump lib.so --sort name --top 3",
        ],
    );
}

#[test]
fn check() {
    assert_piped_and_on_terminal(
        "check",
        &[
            "zebin check bin/vector.fat.26.27.ar",
            "zebin check bin/vector.fat.26.27.ar -d a770,b580,lnl-m",
            "zebin check bin/pointers.dg2.26.27.bin -d a770 --driver 25.18",
            "zebin check bin/library.bmg-g21.26.27.bin --api opencl",
            "zebin check bin/doubles-stub.dg2.26.27.bin --expect-kernel absent",
            "zebin check lib.so -d b580 --max-spill 0",
            "zebin check cut.bin slip.bin",
        ],
    );
}

#[test]
fn diff() {
    assert_piped_and_on_terminal(
        "diff",
        &[
            "zebin diff bin/vector.dg2.22.43.bin bin/vector.dg2.26.27.bin",
            "zebin diff bin/vector.fat.26.27.ar bin/vector.pvc.26.27.bin",
            "zebin diff bin/globals.dg2.26.27.bin long.bin",
            "zebin diff long.bin long.bin",
        ],
    );
}

#[test]
fn devices() {
    assert_piped_and_on_terminal(
        "devices",
        &[
            "zebin devices xe2",
            "zebin devices B580",
            "zebin devices arrow-lake",
        ],
    );
}

#[test]
fn commands_that_write() {
    assert_piped_and_on_terminal(
        "writing",
        &[
            "zebin strip bin/debug.bmg-g21.26.27.bin -o stripped.bin",
            "zebin strip bin/vector.dg2.26.27.bin --ir -o bare.bin",
            "zebin merge bin/vector.dg2.26.27.bin bin/spill.bmg-g21.26.27.bin -o merged.ar",
            "zebin extract bin/vector.fat.26.27.ar --code -d pvc -o code",
            "zebin unpack bin/globals.dg2.26.27.bin -o folder && cat folder/manifest.yaml",
            "printf x >>folder/data.const.bin; zebin pack folder -o packed.bin",
        ],
    );
}

#[test]
fn json() {
    assert_piped(
        "json",
        &[
            "zebin dump bin/vector.pvc.26.27.bin cut.bin --json",
            "zebin dump long.bin --json --all",
            "zebin check bin/pointers.dg2.26.27.bin -d a770 --max-spill 0 --json",
            "zebin diff bin/vector.dg2.22.43.bin bin/vector.dg2.26.27.bin -d a770 --json",
            "zebin diff bin/vector.pvc.26.27.bin cut.bin -k add --json",
            "zebin devices lnl-m --json",
        ],
    );
}

#[test]
fn errors() {
    assert_piped(
        "errors",
        &[
            "zebin dump absent",
            "zebin dump cut.bin slip.bin",
            "zebin dump bin/vector.spv bin/vector.patch-tokens src/vector.cl",
            "zebin dump lib.so@0x5",
            "zebin dump lib.so -k redcue",
            "zebin dump long.bin -d pvc",
            "zebin dump long.bin --hex absent",
            "zebin dump long.bin --notes --top 1",
            "zebin check long.bin -d b850",
            "zebin check long.bin --driver 19.1",
            "zebin diff long.bin bin/vector.spv",
            "zebin unpack lib.so -o folder",
            "zebin pack src -o out",
            "zebin strip long.bin -o long.bin",
            "zebin strip bin/vector.fat.26.27.ar --keep-device skl -o out",
            "zebin merge bin/vector.dg2.26.27.bin long.bin -o out",
            "zebin extract long.bin --spirv -o out",
            "zebin build absent.cl -d dg2 -o out",
        ],
    );
}

#[test]
fn help() {
    let commands = [
        "", "dump", "check", "diff", "stats", "disasm", "asm", "extract", "build", "unpack",
        "pack", "merge", "strip", "devices",
    ];
    let commands =
        commands.map(|command| format!("COLUMNS=80 env -u ZEBIN_CACHE_DIR zebin {command} --help"));
    assert_piped("help", &commands.each_ref().map(String::as_str));
}

#[test]
fn stats() {
    let commands = [
        "zebin stats bin/spill.bmg-g21.26.27.bin -k spills",
        "zebin stats bin/debug.bmg-g21.26.27.bin -k first --source-dir src --group-size 48",
        "zebin stats bin/spill.dg2.26.27.bin bin/images.skl.24.35.bin --live",
        "zebin stats bin/vector.pvc.26.27.bin -k add --json",
        "zebin stats bin/spill.bmg-g21.26.27.bin -k indexes --dot | cut -c-100",
    ];
    assert_piped_and_on_terminal("stats", &commands);
}

#[test]
fn machine_code() {
    let commands = [
        "zebin disasm bin/debug.bmg-g21.26.27.bin -k first --source --source-dir src",
        "zebin disasm bin/vector.cri.26.27.bin -k add --color always | head -n 12",
        "zebin disasm bin/printf.skl.24.35.bin --json | head -n 8",
        "zebin unpack --asm bin/pointers.dg2.26.27.bin -o d && cat d/Intel_Symbol_Table_Void_Program.asm",
        "sed -i '/EOT/d' d/neighbour.asm && zebin pack d -o out.bin",
    ];
    assert_piped("code", &commands);
}

#[test]
#[ignore = "needs ocloc"]
fn commands_that_need_intels_tools() {
    let commands = [
        "zebin build src/vector.cl -d a770,pvc -o out.ar",
        "echo 'kernel void k() { oops; }' | zebin build - -d b580 -o out.bin",
    ];
    let with_tools = |command: &str| format!("PATH=$PATH:{}; {command}", ocloc_folder("current"));
    insta::assert_snapshot!("tools", transcript(&commands, with_tools), "");
}
