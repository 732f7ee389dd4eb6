//! Intel's six real drivers on simulated GPUs, and the comparison of their verdicts with ours.

use crate::support::*;
use serde_json::Value;
use std::process::Command;
use zebin::driver::{Code, Coverage};
use zebin::{Api, Device, Driver, Module, Verdict};

/// Level Zero gives this status for each kernel of a module that still waits for a link.
const UNLINKED: &str = "0x78000018";

/// A release that `tests/tools/get-ocloc` can fetch.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct RealRelease {
    pub flavour: &'static str,
    pub number: &'static str,
    /// The devices that it can simulate.
    pub devices: &'static [&'static str],
}

pub const CURRENT: RealRelease = RealRelease {
    flavour: "current",
    number: "26.27",
    devices: &[
        "tgllp",
        "rkl",
        "adl-s",
        "adl-p",
        "adl-n",
        "dg1",
        "dg2-g10-a0",
        "dg2-g10",
        "dg2-g11",
        "dg2-g12",
        "pvc",
        "pvc-vg",
        "mtl-u",
        "arl-s",
        "mtl-h",
        "arl-h",
        "bmg-g21",
        "bmg-g31",
        "lnl-m",
        "ptl-h",
        "ptl-u",
        "wcl",
        "nvl-s",
        "nvl-u",
        "nvl-p",
        "cri",
    ],
};
pub const LEGACY: RealRelease = RealRelease {
    flavour: "legacy",
    number: "24.35",
    devices: &["skl", "kbl", "cfl", "icllp"],
};
pub const OLD: RealRelease = RealRelease {
    flavour: "old",
    number: "22.43",
    devices: &["skl", "icllp", "tgllp", "dg1", "dg2", "pvc"],
};

/// One driver on one simulated GPU.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    pub release: RealRelease,
    pub api: Api,
    pub device: &'static str,
}

/// A file to compare on.
pub struct Case {
    pub label: String,
    pub bytes: Vec<u8>,
}

impl Case {
    pub fn new(label: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self {
            label: label.into(),
            bytes,
        }
    }
}

impl Simulation {
    /// Returns the newest Level Zero on this device.
    pub fn of(device: &'static str) -> Self {
        Self {
            release: CURRENT,
            api: Api::LevelZero,
            device,
        }
    }

    /// Returns every real driver that can simulate the device.
    pub fn all_of(device: &'static str) -> Vec<Self> {
        let can_simulate = |release: &RealRelease| {
            release
                .devices
                .iter()
                .any(|known| crate::support::device(known) == crate::support::device(device))
        };
        let releases = [CURRENT, LEGACY, OLD].into_iter().filter(can_simulate);
        releases
            .flat_map(|release| {
                Api::ALL.map(|api| Self {
                    release,
                    api,
                    device,
                })
            })
            .collect()
    }

    pub fn driver(&self) -> Driver {
        Driver::new(self.api, Some(self.release.number.parse().unwrap()))
    }

    pub fn command(&self, options: &[&str]) -> Command {
        ocloc_folder(self.release.flavour);
        let mut command = Command::new(root().join("tests/tools/runtime-load"));
        command
            .args(["--driver", self.release.flavour])
            .args(options);
        if self.api == Api::OpenCl {
            command.arg("--opencl");
        }
        match self.device {
            "arl-s" => command.args(["--pci-id", "0x7d67", "6", "arl"]),
            name if self.release == CURRENT => command.arg(device(name).ip_version.to_string()),
            name => command.arg(name),
        };
        command
    }

    /// Returns what the driver makes of each file. A failure of the harness fails the test.
    pub fn load(&self, files: &[&[u8]]) -> Vec<Value> {
        let sandbox = Sandbox::new();
        let mut command = self.command(&[]);
        for (index, bytes) in files.iter().enumerate() {
            command.arg(
                sandbox
                    .write(&index.to_string(), bytes)
                    .path(&index.to_string()),
            );
        }
        let output = Output::of(&mut command).expect(0, &[]);
        let answers: Vec<Value> = output
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert_eq!(answers.len(), files.len(), "{output:#?}");
        answers
    }

    /// Returns a line for each case on which the driver disagrees with us, about the verdict or a
    /// kernel's sizes.
    pub fn disagreements(&self, cases: &[Case]) -> Vec<String> {
        let cases: Vec<_> = cases
            .iter()
            .filter(|case| !self.cannot_simulate(&case.bytes))
            .collect();
        let answers = self.load(&cases.iter().map(|case| &case.bytes[..]).collect::<Vec<_>>());
        let mut lines = Vec::new();
        for (case, answer) in cases.iter().zip(answers) {
            if let Err(ours) = self.compare(&case.bytes, &answer) {
                let Self {
                    release,
                    api,
                    device,
                } = self;
                lines.push(format!(
                    "{} on {device}, {api} {}: we say {ours}, the driver {answer}",
                    case.label, release.number
                ));
            }
        }
        lines
    }

    /// The simulated Crescent Island aborts whenever it has to upload constants or variables.
    fn cannot_simulate(&self, bytes: &[u8]) -> bool {
        let has_data = |module: Module<'_>| {
            module.sections().iter().any(|section| {
                section.name.starts_with(".data.") || section.name.starts_with(".bss.")
            })
        };
        self.device == "cri" && Module::parse(bytes).is_ok_and(has_data)
    }

    fn compare(&self, bytes: &[u8], answer: &Value) -> Result<(), String> {
        let ours = Coverage::of(bytes).outcome(&device(self.device), self.driver());
        // The compiler of 22.43 crashes on some function calls. We call such a recompile unproven,
        // which it is.
        let has_calls = Module::parse(bytes).is_ok_and(|module| {
            module
                .decode()
                .is_ok_and(|decoded| decoded.functions().next().is_some())
        });
        let compiler_crashed = self.release == OLD
            && answer["verdict"] == "crashed"
            && ours.verdict == Verdict::Recompiled;
        if self.verdict_in(answer, ours.bytes) != ours.verdict && !(compiler_crashed && has_calls) {
            return Err(format!("{} ({})", ours.verdict, ours.reason));
        }
        match Module::parse(ours.bytes) {
            Ok(module)
                if ours.verdict == Verdict::Native
                    && self.release == CURRENT
                    && self.api == Api::LevelZero =>
            {
                compare_sizes(&module, answer)
            }
            _ => Ok(()),
        }
    }

    /// A kernel that cannot be created counts as a rejection, unless it only waits for an import of
    /// `module`.
    pub fn verdict_in(&self, answer: &Value, module: &[u8]) -> Verdict {
        let has_imports = || {
            zebin::driver::check(module)
                .is_ok_and(|findings| findings.iter().any(|finding| finding.code == Code::Import))
        };
        // On these simulated devices, Level Zero 22.43 creates no kernel of any module.
        let creates_kernels =
            self.release != OLD || self.api == Api::OpenCl || !matches!(self.device, "dg2" | "pvc");
        let mut failures = answer["kernels"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|kernel| kernel["status"].as_str());
        match answer["verdict"].as_str().unwrap() {
            _ if failures.any(|status| {
                if status == UNLINKED {
                    !has_imports()
                } else {
                    creates_kernels
                }
            }) =>
            {
                Verdict::Rejected
            }
            "native" => Verdict::Native,
            "recompiled" => Verdict::Recompiled,
            "rejected" | "crashed" => Verdict::Rejected,
            other => panic!("the harness says {other}"),
        }
    }
}

fn compare_sizes(module: &Module<'_>, answer: &Value) -> Result<(), String> {
    let decoded = module.decode().unwrap();
    for theirs in answer["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|kernel| kernel["status"].is_null())
    {
        let Ok(kernel) = decoded.kernel(theirs["name"].as_str().unwrap()) else {
            continue;
        };
        let needs = kernel.requirements();
        let ours = [
            needs.argument_count,
            needs.simd,
            needs.slm_bytes,
            needs.private_bytes,
            needs.spill_bytes,
        ];
        if ["args", "simd", "slm", "private", "spill"]
            .iter()
            .zip(ours)
            .any(|(key, value)| theirs[key] != value)
        {
            return Err(format!("{ours:?}"));
        }
    }
    Ok(())
}

#[track_caller]
pub fn assert_agreement(simulations: impl IntoIterator<Item = Simulation>, cases: &[Case]) {
    let lines: Vec<_> = simulations
        .into_iter()
        .flat_map(|simulation| simulation.disagreements(cases))
        .collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

impl Sandbox {
    /// Returns what the newest Level Zero makes of a file.
    pub fn load(&self, device: &'static str, file: &str) -> Value {
        Simulation::of(device).load(&[&self.read(file)]).remove(0)
    }

    #[track_caller]
    pub fn assert_loads(&self, device: &'static str, file: &str) -> Value {
        let loaded = self.load(device, file);
        assert_eq!(loaded["verdict"], "native", "{file} on {device}: {loaded}");
        assert!(
            loaded["kernels"]
                .as_array()
                .unwrap()
                .iter()
                .all(|kernel| kernel["status"].is_null()),
            "{loaded}"
        );
        loaded
    }

    /// Returns the relocated image that the newest Level Zero hands to debuggers.
    pub fn loaded_image(&self, device: Device, file: &str) -> Vec<u8> {
        let name = CURRENT
            .devices
            .iter()
            .find(|name| crate::support::device(name) == device)
            .unwrap();
        let mut command = Simulation::of(name).command(&["--image", "image.elf"]);
        Output::of(command.current_dir(self.path("")).arg(file)).expect(0, &["native"]);
        self.read("image.elf")
    }
}

#[test]
#[ignore = "needs Intel's drivers"]
fn a_failure_of_the_harness_is_no_verdict() {
    let vector = root().join("fixtures/bin/vector.dg2.26.27.bin");
    let unknown = Simulation {
        release: LEGACY,
        api: Api::LevelZero,
        device: "dg2",
    };
    for output in [
        Output::of(unknown.command(&[]).arg(vector)),
        Output::of(Simulation::of("dg2").command(&[]).arg("/absent")),
    ] {
        assert_eq!(output.expect(2, &["runtime-load:"]).stdout, "");
    }
}
