//! `zebin check --code`.

use crate::support::*;
use zebin::Module;
use zebin::driver::Code;
use zebin::isa::Platform;
use zebin::zeinfo::ExecutionEnv;

const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";

pub struct Case {
    pub code: Code,
    text: &'static str,
    declare: fn(&mut ExecutionEnv<'_>),
}

const fn case(code: Code, text: &'static str, declare: fn(&mut ExecutionEnv<'_>)) -> Case {
    Case {
        code,
        text,
        declare,
    }
}

pub const CASES: &[Case] = &[
    case(Code::InvalidCode, ".inline_inst 0 0 0 0x7f\nEND", |_| {}),
    case(Code::CodeEnd, "(W&f0.0) jmpi out\nEND\nout: nop", |_| {}),
    case(Code::CodeEnd, "top: (W) jmpi top", |_| {}),
    case(Code::BranchTarget, "(W&f0.0) jmpi 24\nEND", |_| {}),
    case(
        Code::EntryPoint,
        "(W) mov (1|M0) r1.0<1>:d 0:w\nEND",
        |env| env.offset_to_skip_per_thread_data_load = 16,
    ),
    case(Code::EntryPoint, "END", |env| {
        env.offset_to_skip_per_thread_data_load = 64
    }),
    case(
        Code::RegisterCount,
        "mov (32|M0) r10.0<1>:d r127.0<1;1,0>:d\nEND",
        |_| {},
    ),
    case(
        Code::UndeclaredUse,
        "(W) send.gtwy (1|M0) null r2 null:0 0x0 0x02000004\nEND",
        |_| {},
    ),
    case(
        Code::UndeclaredUse,
        "dpas.8x8 (16|M0) r16:f r16:f r32:bf r64.0:bf\nEND",
        |_| {},
    ),
    case(
        Code::UndeclaredUse,
        "send.ugm (1|M0) null r6 r10:1 0x0 0x0400058C\nEND",
        |_| {},
    ),
    case(
        Code::UndeclaredUse,
        "calla (16|M0) r125.0 r4.0\nEND",
        |_| {},
    ),
    case(Code::UnusedDeclaration, "END", |env| env.has_dpas = true),
    case(
        Code::MissingWait,
        "send.ugm (16|M0) r127 r2 null:0 0x0 0x04100580 {$1}\nEND",
        |_| {},
    ),
];

fn codes(bytes: &[u8]) -> Vec<Code> {
    let module = Module::parse(bytes).unwrap();
    let findings = module.decode().unwrap().check_code().unwrap().listed;
    findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn each_fault_draws_its_finding_and_no_other() {
    for case in CASES {
        let text = case.text.replace("END", END);
        let code = zebin::assemble(Platform::Xe2, text.as_bytes()).unwrap();
        let mut kernel = kernel("k");
        (case.declare)(&mut kernel.execution_env);
        let module = bytes_of(builder("b580").kernel(kernel, &code));
        assert_eq!(codes(&module), [case.code], "{text}");
    }
}

#[test]
fn an_entry_point_may_be_rounded_down_into_instructions_that_do_nothing() {
    let code = zebin::assemble(Platform::Xe2, format!("nop\n{END}").as_bytes()).unwrap();
    let mut kernel = kernel("k");
    kernel.execution_env.offset_to_skip_per_thread_data_load = 16;
    assert_eq!(codes(&bytes_of(builder("b580").kernel(kernel, &code))), []);
}

#[test]
fn compiler_output_draws_no_finding() {
    for (name, bytes) in modules() {
        assert_eq!(codes(&bytes), [], "{name}");
    }
}

#[test]
fn a_relocation_beside_its_immediate_fails_only_with_code() {
    let sandbox = Sandbox::new();
    let module = fixture("globals.dg2.26.27.bin");
    sandbox.write(
        "moved.bin",
        with_contents(&module, ".rel.text.count", 0, &[72]),
    );
    sandbox.zebin("check moved.bin").expect(0, &[]);
    sandbox
        .zebin("check --code moved.bin")
        .expect(1, &["relocation-target", "at 0x48 is on no immediate"]);
}

#[test]
fn taking_a_wait_for_a_load_out_of_compiled_code_is_noticed() {
    let sandbox = Sandbox::new();
    sandbox
        .zebin("unpack --asm bin/debug.bmg-g21.26.27.bin -o d")
        .expect(0, &[]);
    sandbox.replace("d/first.asm", "{@2,$1.dst}", "{F@2}");
    sandbox
        .zebin("pack d -o out")
        .expect(0, &["r12 is used without a wait for `$1.dst`"]);
}
