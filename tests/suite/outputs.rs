//! No command loses a file, or leaves a partial one.

use crate::support::*;

const STRIP: &str = "zebin strip bin/debug.bmg-g21.26.27.bin";

#[test]
fn standard_output_is_appended_to_and_gets_only_the_module() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!("{STRIP} -o stripped"))
        .expect(0, &[]);
    for name in ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"] {
        sandbox
            .write("log", "precious")
            .shell(&format!("{STRIP} -o {name} >>log"))
            .expect(0, &["saved"]);
        assert!(
            sandbox.read("log") == [b"precious".to_vec(), sandbox.read("stripped")].concat(),
            "{name}"
        );
    }
}

#[test]
fn a_dangling_link_is_followed_and_a_dash_is_no_folder() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(&format!(
            "ln -s target link; {STRIP} -o link; test -L link -a -s target"
        ))
        .expect(0, &[]);
    for command in ["extract", "unpack"] {
        sandbox
            .zebin(&format!("{command} bin/vector.dg2.26.27.bin -o -"))
            .expect(2, &["folder"]);
        assert!(!sandbox.path("-").exists());
    }
}

#[test]
fn a_signal_ends_a_command_that_is_blocked_on_a_pipe_and_leaves_no_folder() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (0..3000)
        .map(|index| format!("a_kernel_with_quite_a_long_name_{index}"))
        .collect();
    sandbox.write(
        "m",
        bytes_of(names.iter().fold(builder("dg2"), |builder, name| {
            builder.kernel(kernel(name), CODE)
        })),
    );
    sandbox.shell("mkfifo pipe").expect(0, &[]);
    for signal in ["TERM", "INT"] {
        for command in [
            "extract m --code -o out",
            "strip m -o -",
            "merge m -o /dev/stdout",
            "dump m --all",
        ] {
            // The first byte shows that the command is at work. Nobody reads the rest, so only the
            // signal can end it.
            let script = format!(
                "set -m; exec 3<>pipe; zebin {command} >pipe & read -r -n 1 -u 3; kill -{signal} $!; \
                 timeout 60 tail -s 0.02 --pid $! -f /dev/null || {{ kill -KILL $!; exit 9; }}; wait $! && exit 8; ls -A"
            );
            let output = sandbox.shell(&script).expect(0, &[]);
            assert_eq!(
                output.stdout, "bin\nfixtures\nm\npipe\nsrc\n",
                "{command} after {signal}"
            );
        }
    }
    sandbox.zebin("extract m --code -o out").expect(0, &[]);
}

#[test]
fn a_build_does_not_replace_a_header() {
    let sandbox = Sandbox::new();
    sandbox.script("tools/ocloc", "");
    sandbox
        .write("k.cl", "#include \"a.h\"\n")
        .write("a.h", "#include <b.h>\n")
        .write("include/b.h", "// mine\n");
    for header in ["a.h", "include/b.h"] {
        sandbox
            .zebin(&format!(
                "build k.cl -I include -d dg2 --ocloc-path tools -o {header}"
            ))
            .expect(2, &["left alone"]);
    }
}
