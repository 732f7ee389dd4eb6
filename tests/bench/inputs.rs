//! The modules, libraries and peer programs of the benchmarks. The run's working directory holds
//! them.

use crate::measure::{ZEBIN, shell};
use std::path::Path;
use zebin::scan::Input;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub struct Inputs {
    pub ocloc_folder: String,
    /// The loader command that starts a program on the C library that ocloc was built for.
    pub loader: Vec<String>,
    /// The real ocloc, without the shell script around it, whose start would count against it.
    pub ocloc: Vec<String>,
}

/// Each module with its label. Nothing was tuned on the two shipped ones.
pub const MODULES: [(&str, &str); 4] = [
    ("1,000 kernels", "large.bin"),
    ("2 kernels", "small.bin"),
    ("vLLM module", "vllm.bin"),
    ("Blender module", "blender.bin"),
];

pub fn corpus(package: &str) -> String {
    shell(&format!("{ROOT}/tests/tools/get-corpus {package}"))
}

pub fn vllm() -> String {
    corpus("vllm-xpu-kernels==0.1.16.2")
}

pub fn blender() -> String {
    corpus("bpy==5.3.1 3.13") + "/bpy/lib/libcycles_kernel_oneapi_aot.so"
}

impl Inputs {
    pub fn new() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::env::set_current_dir(&folder))
            .unwrap();
        let ocloc_folder = shell(&format!("{ROOT}/tests/tools/get-ocloc current"));
        let wrapper = shlex::split(
            std::fs::read_to_string(format!("{ocloc_folder}/ocloc"))
                .unwrap()
                .lines()
                .nth(1)
                .unwrap(),
        )
        .unwrap();
        let inputs = Self {
            ocloc_folder,
            loader: wrapper[1..4].into(),
            ocloc: wrapper[1..5].into(),
        };
        if !Path::new("blender.bin").exists() {
            inputs.compile("large.bin", 1000);
            inputs.compile("small.bin", 2);
            inputs.pick("vllm.bin", &vllm());
            inputs.pick("blender.bin", &blender());
        }
        inputs
    }

    pub fn ocloc(&self, arguments: &str) -> Vec<String> {
        [self.ocloc.clone(), shlex::split(arguments).unwrap()].concat()
    }

    /// For DG2, since `ocloc validate` refuses many good modules for later devices.
    fn compile(&self, name: &str, kernels: usize) {
        let kernel = |index| {
            format!(
                "kernel void kernel_{index}(global const float* a, global float* b, float scale, int count) {{\n    int i = get_global_id(0);\n    if (i < count) b[i] = a[i] * scale + {index};\n}}\n"
            )
        };
        std::fs::write(
            format!("{name}.cl"),
            (0..kernels).map(kernel).collect::<String>(),
        )
        .unwrap();
        shell(&format!(
            "{ZEBIN} build {name}.cl -d dg2 -o {name} --no-cache --ocloc-path {}",
            self.ocloc_folder
        ));
    }

    /// The module with the most zeinfo, of those that Intel's validator takes.
    fn pick(&self, name: &str, library: &str) {
        let mut modules: Vec<_> = Input::open(library)
            .unwrap()
            .programs()
            .flat_map(|program| program.modules)
            .collect();
        modules.sort_by_cached_key(|stored| stored.parse().unwrap().zeinfo_text().len());
        let validate = self.ocloc(&format!("validate -file {name}"));
        let is_taken = |stored: &zebin::scan::Stored| {
            std::fs::write(name, &stored.bytes).unwrap();
            std::process::Command::new(&validate[0])
                .args(&validate[1..])
                .output()
                .unwrap()
                .status
                .success()
        };
        assert!(modules.iter().rev().any(is_taken));
    }
}
