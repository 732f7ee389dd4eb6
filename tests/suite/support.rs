//! Fixtures, the program, and Intel's tools.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use zebin::{Device, Module, ModuleBuilder, zeinfo};

pub const ZEBIN: &str = env!("CARGO_BIN_EXE_zebin");
pub const CODE: &[u8] = &[0x41; 64];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(root().join("fixtures/bin").join(name)).unwrap()
}

/// The name and bytes of every fixture that is a zebin or a fat archive.
pub fn fixtures() -> Vec<(String, Vec<u8>)> {
    let names = std::fs::read_dir(root().join("fixtures/bin"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut all: Vec<_> = names
        .filter(|name| !name.ends_with(".spv") && !name.ends_with("tokens"))
        .map(|name| (name.clone(), fixture(&name)))
        .collect();
    all.sort();
    assert!(all.len() > 40);
    all
}

pub fn modules() -> impl Iterator<Item = (String, Vec<u8>)> {
    fixtures()
        .into_iter()
        .filter(|(name, _)| !name.ends_with(".ar"))
}

pub fn device(name: &str) -> Device {
    Device::find(name).unwrap()
}

pub fn env<'a>() -> zeinfo::ExecutionEnv<'a> {
    zeinfo::ExecutionEnv {
        simd_size: 16,
        grf_count: 128,
        ..Default::default()
    }
}

pub fn kernel(name: &str) -> zeinfo::Kernel<'_> {
    zeinfo::Kernel {
        name,
        execution_env: env(),
        ..Default::default()
    }
}

pub fn builder<'a>(target: &str) -> ModuleBuilder<'a> {
    ModuleBuilder::new(device(target))
}

pub fn bytes_of(builder: ModuleBuilder<'_>) -> Vec<u8> {
    builder.build().unwrap().to_bytes().unwrap()
}

/// The module with one piece of its zeinfo text replaced, whether or not the result is sound.
pub fn with_text(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let module = Module::parse(bytes).unwrap();
    let text = str::from_utf8(module.zeinfo_text()).unwrap();
    assert!(text.contains(old), "the zeinfo lacks {old:?}");
    with_section(bytes, ".ze_info", text.replacen(old, new, 1).as_bytes())
}

/// Appends new contents for a section to a 64-bit file, and points its header at them.
pub fn with_section(bytes: &[u8], name: &str, data: &[u8]) -> Vec<u8> {
    let start = bytes.len().next_multiple_of(8);
    let mut edited = with_header_field(
        bytes,
        name,
        24,
        &[start as u64, data.len() as u64]
            .map(u64::to_le_bytes)
            .concat(),
    );
    edited.resize(start, 0);
    [&edited, data].concat()
}

/// Overwrites part of a section's header in a 64-bit file.
pub fn with_header_field(bytes: &[u8], name: &str, offset: usize, value: &[u8]) -> Vec<u8> {
    let index = Module::parse(bytes)
        .unwrap()
        .sections()
        .iter()
        .position(|section| section.name == name)
        .unwrap();
    patched(
        bytes,
        u64::from_le_bytes(bytes[40..48].try_into().unwrap()) as usize + 64 * index + offset,
        value,
    )
}

/// Overwrites part of a section's contents.
pub fn with_contents(bytes: &[u8], name: &str, offset: usize, value: &[u8]) -> Vec<u8> {
    let start = Module::parse(bytes)
        .unwrap()
        .sections()
        .iter()
        .find(|section| section.name == name)
        .unwrap()
        .offset;
    patched(bytes, start as usize + offset, value)
}

pub fn patched(bytes: &[u8], offset: usize, value: &[u8]) -> Vec<u8> {
    [&bytes[..offset], value, &bytes[offset + value.len()..]].concat()
}

/// Returns the member that holds the SPIR-V of `vector.cl` for all devices.
pub fn shared_ir() -> Vec<u8> {
    let fat = fixture("vector-generic-ir.fat.26.27.ar");
    zebin::Archive::parse(&fat)
        .unwrap()
        .members()
        .last()
        .unwrap()
        .data
        .into()
}

/// An `ar` archive without padding members.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let member = |(name, data): &(&str, &[u8])| {
        let header = format!(
            "{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n",
            format!("{name}/"),
            7,
            0,
            0,
            644,
            data.len()
        );
        [header.as_bytes(), data, &b"\n"[..data.len() % 2]].concat()
    };
    [
        b"!<arch>\n".to_vec(),
        members.iter().flat_map(member).collect(),
    ]
    .concat()
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit status, and that the output has each of these texts.
    #[track_caller]
    pub fn expect(self, status: i32, texts: &[&str]) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        for text in texts {
            assert!(
                self.stdout.contains(text) || self.stderr.contains(text),
                "no {text:?} in\n{}\n{}",
                self.stdout,
                self.stderr
            );
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// A folder to run the program in. It has the fixtures as `bin` and `src`, and its own cache.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for name in ["bin", "src"] {
            std::os::unix::fs::symlink(root().join("fixtures").join(name), sandbox.path(name))
                .unwrap();
        }
        std::os::unix::fs::symlink(root().join("fixtures"), sandbox.path("fixtures")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{name} lacks {old:?}");
        self.write(name, self.text(name).replacen(old, new, 1));
    }

    /// Written by a child process: a file that this one holds open while another test forks cannot
    /// be run.
    pub fn script(&self, name: &str, body: &str) {
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"))
            .shell(&format!("install -D script.txt '{name}'"))
            .expect(0, &[]);
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let path = format!(
            "{}:/usr/bin:/bin",
            Path::new(ZEBIN).parent().unwrap().display()
        );
        command
            .current_dir(self.0.path())
            .env("ZEBIN_CACHE_DIR", self.path("cache"))
            .env("PATH", path)
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the program with arguments split as a shell would.
    pub fn zebin(&self, arguments: &str) -> Output {
        Output::of(self.command(ZEBIN).args(shlex::split(arguments).unwrap()))
    }

    pub fn shell(&self, script: &str) -> Output {
        Output::of(self.command("bash").args(["-o", "pipefail", "-c", script]))
    }

    /// Runs `zebin build` with the real ocloc.
    pub fn build(&self, arguments: &str) -> Output {
        self.zebin(&format!(
            "build --ocloc-path {} {arguments}",
            ocloc_folder("current")
        ))
    }
}

/// Runs one of the scripts that fetch something, one at a time, and returns the folder that it
/// prints.
pub fn fetch(script: &str, arguments: &[&str]) -> String {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    Output::of(Command::new(root().join("tests/tools").join(script)).args(arguments))
        .expect(0, &[])
        .stdout
        .trim()
        .into()
}

pub fn ocloc_folder(release: &str) -> String {
    fetch("get-ocloc", &[release])
}

/// A module laid out as oneDNN's nGEN does: the section table first, shared name tails, a DWARF
/// section over the string table, only the gfx core note, and its own dialect of YAML.
pub fn ngen_module(short_string_table: bool) -> Vec<u8> {
    let names = b"\0.shstrtab\0.ze_info\0.note.intelgt.compat\0.debug_str\0.rel.text.gemm\0";
    let zeinfo = "version: 1.8\nkernels: \n  - name: \"gemm\"\n    execution_env: \n      grf_count: 128\n      simd_size: 16\n      required_work_group_size:\n        - 16\n        - 1\n        - 1\n \n    payload_arguments: \n      - arg_type: arg_bypointer\n        arg_index: 0\n        offset: 32\n        size: 8\n        addrmode: stateless\n        addrspace: global\n  \n\n\0\0";
    let note = [
        &[8u32, 4, 2].map(u32::to_le_bytes).concat()[..],
        b"IntelGT\0",
        &0xc07u32.to_le_bytes(),
    ]
    .concat();
    let parts: [(u32, u32, &[u8]); 4] = [
        (1, 3, names),
        (11, 0xff000011, zeinfo.as_bytes()),
        (56, 1, CODE),
        (20, 7, &note),
    ];
    let mut table = Vec::new();
    let mut body = Vec::new();
    let mut header = |name: u32, kind: u32, offset: usize, size: usize| {
        table.extend([name, kind].map(u32::to_le_bytes).concat());
        table.extend(
            [0, 0, offset as u64, size as u64, 0, 16, 0]
                .map(u64::to_le_bytes)
                .concat(),
        );
    };
    header(0, 0, 0, 0);
    let start = 64 + 7 * 64;
    for (name, kind, data) in parts {
        header(
            name,
            kind,
            start + body.len(),
            data.len()
                - if kind == 3 && short_string_table {
                    5
                } else {
                    0
                },
        );
        body.extend(data);
        body.resize(body.len().next_multiple_of(16), 0);
    }
    header(41, 1, start, names.len() - 5);
    table.resize(7 * 64, 0);
    let elf = [
        &b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\xcd\0\x01\0\0\0"[..],
        &[0, 0, 64u64].map(u64::to_le_bytes).concat(),
        &[0, 0, 64, 0, 0, 64, 6, 1u16].map(u16::to_le_bytes).concat(),
    ];
    [elf.concat(), table, body].concat()
}

pub fn member_names(bytes: &[u8]) -> Vec<String> {
    zebin::Archive::parse(bytes)
        .unwrap()
        .members()
        .map(|member| member.name.to_string())
        .collect()
}
