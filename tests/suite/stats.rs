//! `zebin stats`, the call stack, and the names that people read.

use crate::support::*;
use serde_json::Value;
use zebin::code::kernel_id;
use zebin::isa::Platform;
use zebin::zeinfo::ExecutionEnv;

const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";
const SPILL: &str = "(W) send.ugm (1|M0) null r126 r12:1 a0.2 0x4200D504 {$1}";
const FILL: &str = "(W) send.ugm (1|M0) r12 r126 null:0 a0.2 0x4210D500 {$2}";

/// Returns a module for Battlemage whose kernels all have the same code.
fn module(names: &[&str], text: &str, declare: impl Fn(&mut ExecutionEnv<'_>)) -> Vec<u8> {
    let code = zebin::assemble(Platform::Xe2, format!("{text}\n{END}").as_bytes()).unwrap();
    let mut builder = builder("b580");
    for name in names {
        let mut kernel = kernel(name);
        declare(&mut kernel.execution_env);
        builder = builder.kernel(kernel, &code);
    }
    bytes_of(builder)
}

fn stats(sandbox: &Sandbox, arguments: &str) -> Value {
    let output = sandbox.zebin(&format!("stats --json {arguments}"));
    output.expect(0, &[]).json()["kernels"].clone()
}

#[test]
fn spills_count_for_each_loop_that_they_are_in() {
    let text =
        format!("{SPILL}\nouter: {FILL}\ninner: {SPILL}\n(f0.0) jmpi inner\n(f0.1) jmpi outer");
    let sandbox = Sandbox::new();
    sandbox.write("m.bin", module(&["k"], &text, |_| {}));
    let kernel = &stats(&sandbox, "m.bin")[0];
    let spills =
        |part: &Value| ["instructions", "spill_stores", "spill_loads"].map(|key| part[key].clone());
    assert_eq!(spills(kernel), [6, 2, 1]);
    assert_eq!(spills(&kernel["loops"][0]), [4, 1, 1]);
    assert_eq!(spills(&kernel["loops"][1]), [2, 1, 0]);
    assert_eq!(kernel["loops"][1]["parent"], 0);
    assert_eq!(kernel["spills_in_loops"], 2);
    let marks = [
        "// loop 2, depth 2",
        "// end of loop 1",
        "// spill: store",
        "// fill: load",
        "live */",
    ];
    sandbox.zebin("disasm m.bin --live").expect(0, &marks);
    let graph = ["L16 -> L32;", "L32 -> L32;", "subgraph cluster_2"];
    sandbox.zebin("stats m.bin --dot").expect(0, &graph);
}

#[test]
fn spills_are_found_in_exactly_the_compiled_kernels_that_declare_some() {
    let sandbox = Sandbox::new();
    let mut spilling = 0;
    for (name, _) in
        modules().filter(|(name, _)| name.contains(".26.27") || name.contains(".24.35"))
    {
        let output = sandbox.zebin(&format!("stats --json bin/{}", name));
        let kernels = output.json()["kernels"].clone();
        for kernel in kernels
            .as_array()
            .unwrap()
            .iter()
            .filter(|kernel| kernel["stack_bytes"] == 0)
        {
            assert_eq!(
                kernel["spill_stores"] != 0,
                kernel["spill_bytes"] != 0,
                "{name}"
            );
            spilling += u32::from(kernel["spill_stores"] != 0);
        }
    }
    assert!(spilling >= 3);
}

#[test]
fn occupancy_follows_the_group_size_and_the_device_that_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("m.bin", module(&["k"], "nop", |env| env.slm_size = 30_000));
    let residency =
        |arguments: &str| stats(&sandbox, &format!("m.bin {arguments}"))[0]["residency"].clone();
    assert_eq!(residency("--group-size 64")["groups"], 5);
    assert_eq!(residency("--group-size 64")["limit"], "slm");
    assert_eq!(residency("--group-size 64 -d lnl-m")["groups"], 4);
    assert_eq!(residency("--group-size 2048")["groups"], 0);
    assert_eq!(residency("")["limit"], "none");
    sandbox
        .zebin("stats m.bin --group-size 0")
        .expect(2, &["at least one item"]);

    let require = |env: &mut ExecutionEnv<'_>| {
        env.grf_count = 256;
        env.required_work_group_size = Some([16, 2, 1]);
    };
    sandbox.write("m.bin", module(&["k"], "nop", require));
    assert_eq!(residency("--group-size 64")["group_size"], 32);
    assert_eq!(residency("")["limit"], "registers");
    assert_eq!(stats(&sandbox, "m.bin")[0]["occupancy"], 0.5);
}

#[test]
fn bytes_that_are_no_code_give_an_error_and_no_figures() {
    let sandbox = Sandbox::new();
    sandbox.write("m.bin", module(&["k"], ".inline_inst 0 0 0 0x7f", |_| {}));
    for arguments in ["", "--top 1"] {
        let output = sandbox.zebin(&format!("stats m.bin {arguments}"));
        assert_eq!(
            output.expect(2, &["kernel k", "no code for Xe2"]).stdout,
            ""
        );
    }
}

#[test]
fn a_call_stack_is_named_as_such_and_ranks_by_its_real_spills() {
    let sandbox = Sandbox::new();
    let with_stack = |env: &mut ExecutionEnv<'_>| {
        env.has_stack_calls = true;
        env.spill_size = 131_072;
    };
    sandbox.write("a.bin", module(&["caller"], SPILL, with_stack));
    sandbox.write(
        "b.bin",
        module(&["spiller"], SPILL, |env| env.spill_size = 640),
    );
    let top = sandbox
        .zebin("dump a.bin b.bin --top 1")
        .expect(0, &["spiller"]);
    assert!(!top.stdout.contains("caller"));
    let kernel = &sandbox.zebin("dump a.bin --json").json()["modules"][0]["kernels"][0];
    let sizes = ["spill_bytes", "stack_bytes", "real_spill_bytes"].map(|key| kernel[key].clone());
    assert_eq!(sizes, [131_072, 131_072, 64]);
    let gate = ["131072 bytes of call stack", "spill stores in its code: 1"];
    sandbox.zebin("check a.bin --max-spill 0").expect(1, &gate);
    sandbox.write("plain.bin", module(&["caller"], SPILL, |_| {}));
    sandbox
        .zebin("diff plain.bin a.bin")
        .expect(1, &["stack_bytes 0 -> 131072"]);
}

#[test]
fn identical_copies_count_and_list_once_and_rows_name_their_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bin", module(&["shared", "own"], "nop", |_| {}));
    sandbox.write("b.bin", module(&["shared", "other"], "nop", |_| {}));
    sandbox.write("c.bin", module(&["shared"], "nop\nnop", |_| {}));
    let kernels = stats(&sandbox, "a.bin b.bin c.bin -k shared");
    assert_eq!(kernels.as_array().unwrap().len(), 2);
    assert_eq!(kernels[0]["copies"], 2);
    for command in ["stats", "dump --kernels"] {
        let table = sandbox
            .zebin(&format!("{command} a.bin b.bin"))
            .expect(0, &["b.bin"]);
        assert_eq!(table.stdout.matches("shared").count(), 1, "{command}");
    }
}

#[test]
fn every_command_shows_short_names_and_takes_ids() {
    let name = |size| {
        format!(
            "_ZTSN7library7kernels7ForwardINS_5ShapeILb1EEENS_12float_e4m3_tENS_16TileOfTheKernelsILi8ELi{size}EEEEE"
        )
    };
    let names = [name(128), name(256)];
    let names = names.each_ref().map(String::as_str);
    let sandbox = Sandbox::new();
    sandbox.write("a.bin", module(&names, "nop", |env| env.slm_size = 64));
    sandbox.write("b.bin", module(&names, "nop\nnop", |_| {}));
    let id = kernel_id(names[1]);
    for command in [
        "dump",
        "dump --args",
        "stats",
        "disasm",
        "check --max-slm 0",
        "diff b.bin",
    ] {
        let short = sandbox.zebin(&format!("{command} a.bin")).stdout;
        assert!(
            short.contains("Forward<…256…>") && short.contains(&id),
            "{short}"
        );
        assert!(
            !short.contains("library") && !short.contains("_ZTS"),
            "{short}"
        );
        let whole = sandbox
            .zebin(&format!("{command} a.bin --full-names"))
            .stdout;
        assert!(
            whole.contains("library::kernels::Forward<library::Shape<true>"),
            "{whole}"
        );
    }
    let kernels = stats(&sandbox, &format!("a.bin -k {}", id.to_uppercase()));
    assert_eq!(kernels.as_array().unwrap().len(), 1);
    assert_eq!(kernels[0]["id"], *id);
    assert_eq!(stats(&sandbox, &format!("a.bin -k Forward[{id}]")), kernels);
    assert_eq!(stats(&sandbox, "a.bin -k Forward<…256…>"), kernels);
    assert!(
        kernels[0]["demangled"]
            .as_str()
            .unwrap()
            .ends_with("<8, 256> >")
    );
}

#[test]
#[ignore = "needs ocloc"]
fn a_verbose_build_ends_with_a_line_for_each_kernel_and_device() {
    let sandbox = Sandbox::new();
    let source = root().join("fixtures/src/loops.cl");
    let arguments = format!("{} -d a770,b580 -o out.ar", source.display());
    assert_eq!(sandbox.build(&arguments).expect(0, &[]).stderr, "");
    let lines = [
        "dg2-g10: histogram: SIMD ",
        "bmg-g21: histogram: SIMD ",
        "0 B spill, 0 B private, 1,024 B SLM",
    ];
    sandbox.build(&format!("{arguments} -v")).expect(0, &lines);
}
