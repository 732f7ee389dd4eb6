//! The program beside the tools that it replaces, as whole processes.

use crate::inputs::{self, Inputs, MODULES, ROOT};
use crate::measure::{ZEBIN, best_with, command, execute, row, shell};

pub fn zebin(arguments: &str) -> Vec<String> {
    [vec![ZEBIN.into()], shlex::split(arguments).unwrap()].concat()
}

pub fn remove_output() {
    let _ = std::fs::remove_dir_all("out");
}

pub fn on_modules(inputs: &Inputs) {
    for (label, file) in MODULES {
        let is_large = file == "large.bin";
        let validate = command(&inputs.ocloc(&format!("validate -file {file}")));
        row(
            &format!("`check`, {label}"),
            "`ocloc validate`",
            command(&zebin(&format!("check {file}"))),
            validate,
            if is_large { 5.0 } else { 2.0 },
        );
        row(
            &format!("`dump`, {label}"),
            "`readelf -aW`",
            command(&zebin(&format!("dump {file}"))),
            command(&["readelf", "-aW", file]),
            2.0,
        );
        // ocloc leaves out the kernels of the vLLM module, whose names are too long for a file.
        if file == "vllm.bin" {
            continue;
        }
        let sequence = |commands: [Vec<String>; 2]| {
            best_with(remove_output, || {
                for words in &commands {
                    execute(words);
                }
            })
        };
        let ours = sequence([
            zebin(&format!("unpack {file} -o out")),
            zebin("pack out -o out/again"),
        ]);
        let theirs = sequence([
            inputs.ocloc(&format!(
                "disasm -file {file} -dump out -skip-asm-translation"
            )),
            inputs.ocloc("asm -file again -dump out"),
        ]);
        row(
            &format!("`unpack`, `pack`, {label}"),
            "`ocloc disasm`, `asm`",
            ours,
            theirs,
            if is_large { 5.0 } else { 2.0 },
        );

        let theirs = best_with(remove_output, || {
            execute(&inputs.ocloc(&format!("disasm -file {file} -dump out")))
        });
        let disasm = |more: &str| command(&zebin(&format!("disasm {file} {more}")));
        if is_large {
            row(
                "`disasm`, one kernel of 1,000",
                "`ocloc disasm`",
                disasm("-k kernel_500"),
                theirs,
                20.0,
            );
        }
        row(
            &format!("`disasm`, all, {label}"),
            "`ocloc disasm`",
            disasm(""),
            theirs,
            2.0,
        );
    }
}

pub fn on_libraries(_: &Inputs) {
    let files = shell(&format!(
        "find {} -name '*.so' | xargs grep -laF IntelGT",
        inputs::vllm()
    ))
    .replace('\n', " ");
    let grep = command(&shlex::split(&format!("grep -caF IntelGT {files}")).unwrap());
    row(
        "`dump`, all vLLM libraries",
        "`grep -caF IntelGT`",
        command(&zebin(&format!("dump {files}"))),
        grep,
        2.0,
    );

    let library = inputs::blender();
    let mut frames = Vec::<u8>::new();
    let bytes = std::fs::read(&library).unwrap();
    // Every frame, as zebin unpacks them all: half of them hold SPIR-V.
    let mut rest = &bytes[..];
    while let Some(start) = rest
        .windows(4)
        .position(|window| window == zstd::zstd_safe::MAGICNUMBER.to_le_bytes())
    {
        let length = zstd::zstd_safe::find_frame_compressed_size(&rest[start..]).unwrap_or(0);
        frames.extend(&rest[start..start + length]);
        rest = &rest[start + length.max(1)..];
    }
    std::fs::write("frames.zst", frames).unwrap();
    row(
        "`dump`, Blender 5.3.1",
        "`zstd -d`, no output",
        command(&zebin(&format!("dump {library}"))),
        command(&["zstd", "-dq", "-o", "/dev/null", "frames.zst"]),
        1.5,
    );
}

pub fn build(inputs: &Inputs) {
    let devices = "dg2-g10,pvc,bmg-g21,ptl-h";
    for source in ["vector.cl", "spill.cl"] {
        let path = format!("{ROOT}/fixtures/src/{source}");
        let theirs = command(&inputs.ocloc(&format!("-file {path} -device {devices} -o built")));
        let build = zebin(&format!(
            "build {path} -d {devices} -o built --cache-dir out --ocloc-path {}",
            inputs.ocloc_folder
        ));
        row(
            &format!("`build`, four devices, {source}"),
            "`ocloc`",
            best_with(remove_output, || execute(&build)),
            theirs,
            1.5,
        );
        row(
            &format!("`build` again, {source}"),
            "`ocloc`",
            command(&build),
            theirs,
            10.0,
        );
    }
}
