//! Printing, assembling and analysing beside `iga64`, as whole processes on one core.

use crate::commands::zebin;
use crate::inputs::{self, Inputs};
use crate::measure::{ZEBIN, command, row};
use std::collections::HashSet;
use zebin::isa::Platform;
use zebin::scan::Input;

/// Each sample has at least this much code.
const SAMPLE_BYTES: usize = 2 << 20;

struct Sample {
    label: &'static str,
    library: String,
    device: &'static str,
}

/// Some modules of a library, which are all for one platform.
struct Selection {
    label: &'static str,
    library: String,
    arguments: &'static str,
    platform: Platform,
}

/// Returns whole kernels for one platform, with the largest first.
fn code_of(sample: &Sample, platform: Platform) -> Vec<u8> {
    let mut kernels = Vec::new();
    let input = Input::open(&sample.library).unwrap();
    for stored in input.programs().flat_map(|program| program.modules) {
        let module = stored.parse().unwrap();
        let decoded = module.decode().unwrap();
        let bodies = decoded
            .bodies()
            .filter(|body| body.platform() == Ok(platform));
        kernels.extend(bodies.map(|body| body.whole_code().to_vec()));
    }
    kernels.sort_by_key(|code| std::cmp::Reverse(code.len()));
    let mut code = Vec::new();
    for kernel in kernels {
        if code.len() < SAMPLE_BYTES {
            code.extend(kernel);
        }
    }
    code
}

fn on_one_core(words: Vec<String>) -> f64 {
    command(&[vec!["taskset".into(), "-c".into(), "0".into()], words].concat())
}

fn iga(inputs: &Inputs, platform: Platform, arguments: &str) -> f64 {
    let folder = &inputs.ocloc_folder;
    let line = format!("{folder}/iga64 -p={} {arguments}", platform.iga_name());
    on_one_core(shlex::split(&line).unwrap())
}

pub fn run(inputs: &Inputs) {
    let samples = [
        Sample {
            label: "Blender's largest kernel",
            library: inputs::blender(),
            device: "a770",
        },
        Sample {
            label: "2 MB of vLLM for Xe2",
            library: inputs::vllm(),
            device: "b580",
        },
        Sample {
            label: "2 MB of vLLM for Xe3p",
            library: inputs::vllm(),
            device: "cri",
        },
    ];
    for sample in &samples {
        let Sample { label, device, .. } = sample;
        let platform = zebin::Device::find(device).unwrap().family.platform;
        let code = code_of(sample, platform);
        std::fs::write("sample.asm", zebin::isa::text::disassemble(platform, &code)).unwrap();
        std::fs::write("sample.code", code).unwrap();
        let printing = iga(inputs, platform, "-d sample.code");
        let ours = on_one_core(zebin(&format!("disasm --raw -d {device} sample.code")));
        row(
            &format!("`disasm`, {label}"),
            "`iga64 -d`",
            ours,
            printing,
            25.0,
        );
        let printing = iga(inputs, platform, "-d sample.code -o /dev/null");
        let discarding = format!("exec {ZEBIN} disasm --raw -d {device} sample.code >/dev/null");
        let ours = on_one_core(vec!["sh".into(), "-c".into(), discarding]);
        row(
            "The same without output",
            "`iga64 -d`",
            ours,
            printing,
            25.0,
        );
        let assembling = iga(inputs, platform, "-a sample.asm -o sample.out");
        let ours = on_one_core(zebin(&format!("asm sample.asm -d {device} -o sample.out")));
        row(
            &format!("`asm`, {label}"),
            "`iga64 -a`",
            ours,
            assembling,
            8.0,
        );
    }
    stats(inputs);
}

/// `iga64` takes bare code, so it gets each distinct kernel of the selection in one file.
fn stats(inputs: &Inputs) {
    const LARGEST: &str = "-d a770 -k integrator_shade_surface_raytrace";
    let selections = [
        Selection {
            label: "Blender for DG2",
            library: inputs::blender(),
            arguments: "-d a770",
            platform: Platform::XeHpg,
        },
        Selection {
            label: "Blender's largest kernel",
            library: inputs::blender(),
            arguments: LARGEST,
            platform: Platform::XeHpg,
        },
        Selection {
            label: "vLLM's `_C` for Xe2",
            library: inputs::vllm() + "/vllm_xpu_kernels/_C.abi3.so",
            arguments: "-d b580",
            platform: Platform::Xe2,
        },
    ];
    for Selection {
        label,
        library,
        arguments,
        platform,
    } in selections
    {
        let _ = std::fs::remove_dir_all("modules");
        command(&zebin(&format!("extract {library} {arguments} -o modules")));
        std::fs::write("sample.code", distinct_code("modules")).unwrap();
        let printing = iga(inputs, platform, "-d sample.code");
        let table = on_one_core(zebin("stats modules --top 20"));
        row(
            &format!("`stats`, {label}"),
            "`iga64 -d`",
            table,
            printing,
            20.0,
        );
        let live = on_one_core(zebin("stats modules --top 20 --live"));
        row(
            &format!("`stats --live`, {label}"),
            "`iga64 -d`",
            live,
            printing,
            4.0,
        );
    }
}

fn distinct_code(folder: &str) -> Vec<u8> {
    let mut seen = HashSet::new();
    let mut code = Vec::new();
    let input = Input::open(folder).unwrap();
    for stored in input.programs().flat_map(|program| program.modules) {
        let module = stored.parse().unwrap();
        for body in module.decode().unwrap().bodies() {
            if seen.insert(body.whole_code().to_vec()) {
                code.extend(body.whole_code());
            }
        }
    }
    code
}
