//! Each target walks all that it can reach, and asserts what must hold for any input.

use std::sync::LazyLock;
use zebin::edit::Strip;
use zebin::isa::{Platform, analysis, text};
use zebin::report::{Check, Diff, Dump, ModuleReport};
use zebin::runtime::{Addresses, Argument, Buffer, Launch, NdRange, Placement, PrintfStrings};
use zebin::scan::Input;
use zebin::zeinfo::{Index, ZeInfo};
use zebin::{Archive, Class, Device, Module, ModuleBuilder, Part, SpirV, Verdict, zeinfo};

/// One target.
pub type Target = fn(&[u8]);

/// Every target by name.
pub const ALL: [(&str, Target); 10] = [
    ("zeinfo", zeinfo),
    ("differential", differential),
    ("module", module),
    ("archive", archive),
    ("container", container),
    ("spirv", spirv),
    ("printf", printf),
    ("manifest", manifest),
    ("code", code),
    ("assembly", assembly),
];

/// Returns the reports of a file with all their optional parts.
fn reports(bytes: Vec<u8>) -> Vec<ModuleReport> {
    let mut dump = Dump::default();
    dump.detail.sections = true;
    dump.detail.symbols = true;
    dump.detail.relocations = true;
    dump.detail.notes = true;
    dump.detail.zeinfo = true;
    dump.detail.arguments = true;
    dump.overview(&[Input::from_bytes("fuzz", bytes)], |_| Ok(()))
        .unwrap()
        .modules
}

/// Emitted text decodes to the same value, and a lookup finds what a full decode does.
pub fn zeinfo(text: &[u8]) {
    let index = Index::new(text);
    let _ = (
        index.kernel("k"),
        index.kernel(""),
        index.decode_key("functions"),
    );
    let Ok(info) = ZeInfo::decode(text) else {
        return;
    };
    info.objections();
    let Ok(emitted) = info.emit() else { return };
    assert_eq!(
        ZeInfo::decode(emitted.as_bytes()).as_ref(),
        Ok(&info),
        "{emitted}"
    );
    for kernel in info
        .kernels
        .iter()
        .filter(|kernel| !kernel.name.is_empty() && !kernel.name.contains(['#', '\r', '\0']))
        .take(3)
    {
        let first = info.kernels.iter().find(|other| other.name == kernel.name);
        assert_eq!(
            Index::new(emitted.as_bytes())
                .kernel(kernel.name)
                .unwrap()
                .as_ref(),
            first,
            "{emitted}"
        );
    }
}

/// Whether a line avoids the places where the driver departs from YAML: escapes, comments without a
/// space before them, anything after the first value, `null`, and blanks other than the space.
fn is_plain(line: &str) -> bool {
    let content = line
        .split(" #")
        .next()
        .unwrap_or_default()
        .trim_matches(' ');
    let item = content
        .strip_prefix("- ")
        .unwrap_or(content)
        .trim_start_matches(' ');
    let value = item
        .split_once(": ")
        .map_or(item.strip_suffix(':').map_or(item, |_| ""), |(_, value)| {
            value
        })
        .trim_matches(' ');
    let is_quoted = |quote| {
        value
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
            .is_some_and(|inner| !inner.contains([quote, '\\']))
    };
    let is_word = value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !value.contains([':', '#', '\'', '"', '+'])
        && !value.eq_ignore_ascii_case("null");
    let is_number = value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.');
    line.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && (is_quoted('\'')
            || is_quoted('"')
            || is_word
            || is_number
            || value.starts_with('[')
            || matches!(line, "---" | "...")
            || content == "-")
}

/// Where our scanner and `serde_yaml` both accept a text, they agree.
pub fn differential(bytes: &[u8]) {
    let Some(text) = str::from_utf8(bytes)
        .ok()
        .filter(|text| text.lines().all(is_plain))
    else {
        return;
    };
    // YAML continues a value on deeper lines; the driver skips those.
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.split(" #").next().unwrap_or_default().trim_end())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    if lines.iter().any(|line| {
        !line.contains(':')
            && !line.trim_start().starts_with("- ")
            && !matches!(line.trim_start(), "-" | "---" | "...")
    }) || lines.windows(2).any(|pair| {
        !pair[1].contains(':') && indent(pair[1]) > indent(pair[0]) && !pair[0].ends_with(':')
    }) {
        return;
    }
    if let (Ok(mut ours), Ok(theirs)) = (
        ZeInfo::decode(bytes),
        zebin::folder::zeinfo_from_yaml(bytes),
    ) {
        ours.version.get_or_insert(zeinfo::Version::CURRENT);
        // The driver refuses an empty word, which is null to YAML, and one in capitals, which
        // `pack` lowers. A hint of any shape is kept as written.
        let is_mended = |word: &str| word.is_empty() || word.contains(char::is_uppercase);
        let has_mended_word = ours
            .objections()
            .iter()
            .any(|it| it.word.as_deref().is_some_and(is_mended));
        if !has_mended_word
            && ours
                .kernels
                .iter()
                .all(|kernel| kernel.user_attributes.unknown.entries().is_empty())
        {
            assert_eq!(ours, ZeInfo::decode(theirs.as_bytes()).unwrap(), "{text}");
        }
    }
}

/// A module rewrites to the same bytes, and everything that takes one ends without a panic.
pub fn module(bytes: &[u8]) {
    let Ok(module) = Module::parse(bytes) else {
        return;
    };
    assert!(module.to_bytes().unwrap() == bytes, "the rewrite differs");
    let has_errors = module.check().iter().any(|finding| finding.is_error());
    serde_json::to_vec(&reports(bytes.into())).unwrap();
    let mut strip = Strip::default();
    strip.debug = true;
    strip.ir = true;
    if let Ok(stripped) = strip.apply(bytes) {
        assert!(
            has_errors
                || !zebin::driver::check(&stripped.bytes)
                    .unwrap()
                    .iter()
                    .any(|finding| finding.is_error())
        );
    }
    let Ok(decoded) = module.decode() else { return };
    if let Ok(linker) = decoded.linker() {
        let addresses = vec![u64::MAX - 8; linker.segments().len()];
        let placement = Placement {
            segments: &addresses,
            imports: &|_| Some(1),
            work_partition: Some(2),
        };
        for (index, segment) in linker
            .segments()
            .iter()
            .enumerate()
            .filter(|(_, segment)| segment.size < 1 << 20)
        {
            let _ = linker.load(index, &placement, &mut vec![0; segment.size as usize]);
        }
    }
    for kernel in decoded.kernels() {
        let _ = module.decode_kernel(kernel.name());
        let argument = |index: u32| match kernel
            .info()
            .payload_arguments
            .iter()
            .find(|field| field.arg_index == index as i32)
        {
            Some(field) if field.arg_type == zeinfo::ArgType::ByValue => Argument::Value(&[1; 4]),
            Some(field) if field.addrmode == Some(zeinfo::AddressMode::Slm) => Argument::Local(64),
            _ => Argument::Buffer(Buffer::default()),
        };
        let arguments: Vec<_> = (0..kernel.requirements().argument_count.min(99))
            .map(argument)
            .collect();
        let addresses = Addresses {
            printf_buffer: 1,
            private_buffer: 1,
            ..Addresses::default()
        };
        let launch = Launch {
            range: NdRange::new([64], [64]),
            arguments: &arguments,
            addresses,
        };
        let _ = (
            kernel.payload(&launch),
            kernel.implicit_args(&launch),
            kernel.local_ids(&launch.range),
            kernel.local_id_table(&launch.range),
        );
    }
}

/// A merge loses no device on which the archive was native.
pub fn archive(bytes: &[u8]) {
    let Ok(_) = Archive::parse(bytes) else { return };
    let merged = zebin::edit::Merge::default()
        .apply(&[zebin::edit::MergeInput {
            label: "fuzz",
            bytes,
        }])
        .map(|merged| merged.bytes);
    for device in ["tgllp", "lnl-m", "skl"].map(|name| Device::find(name).unwrap()) {
        if let (Verdict::Native, Ok(merged)) = (zebin::select(bytes, device).verdict, &merged) {
            assert_eq!(zebin::select(merged, device).verdict, Verdict::Native);
        }
    }
}

/// Each location holds its module, and a file does not differ from itself.
pub fn container(bytes: &[u8]) {
    let input = Input::from_bytes("fuzz", bytes.to_vec());
    let mut check = Check::default();
    check.devices = vec![Device::find("bmg").unwrap()];
    check.run(std::slice::from_ref(&input), |_| {}).unwrap();
    for program in input.programs() {
        for stored in program
            .modules
            .iter()
            .filter(|stored| !stored.location.is_compressed())
        {
            assert!(bytes[stored.location.offsets[0] as usize..].starts_with(&stored.bytes));
        }
    }
    if bytes.len().is_multiple_of(8) {
        let report = Diff::default().run(&input, &input, |_| {});
        assert!(
            report
                .ok()
                .is_none_or(|report| report.differs != Some(true))
        );
    }
}

/// The triple and the signatures of functions.
pub fn spirv(bytes: &[u8]) {
    let _ = SpirV::parse(bytes).map(|spirv| (spirv.triple(), spirv.is_whole()));
    let execution_env = zeinfo::ExecutionEnv {
        simd_size: 16,
        grf_count: 128,
        ..Default::default()
    };
    let mut builder = ModuleBuilder::new(Device::find("20.1.0").unwrap())
        .function_code(&[1; 16])
        .section(".spv", bytes)
        .symbol("label", Part::Functions, 0, 0);
    for name in ["say", "fill", "_Z5firstPU3AS2f"] {
        builder = builder.function(
            zeinfo::Function {
                name,
                execution_env: execution_env.clone(),
                ..Default::default()
            },
            0,
            16,
        );
    }
    let report = reports(builder.build().unwrap().to_bytes().unwrap()).remove(0);
    assert!(
        report.functions[2]
            .signature
            .as_ref()
            .unwrap()
            .source
            .is_some(),
        "the mangled name is the fallback"
    );
}

/// The buffer doubles as the strings.
pub fn printf(bytes: &[u8]) {
    for class in [Class::Elf32, Class::Elf64] {
        let _ = PrintfStrings {
            data: bytes,
            address: 0x1000,
            class,
        }
        .decode(bytes);
    }
}

/// Whatever packs is a module that rewrites to the same bytes.
pub fn manifest(text: &[u8]) {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        zebin::folder::unpack(
            include_bytes!("../../../fixtures/bin/pointers.dg2.26.27.bin"),
            folder.path(),
        )
        .unwrap();
        folder
    });
    std::fs::write(FOLDER.path().join("manifest.yaml"), text).unwrap();
    if let Ok(packed) = zebin::folder::pack(FOLDER.path())
        && let Ok(module) = Module::parse(&packed.bytes)
    {
        assert!(module.to_bytes().unwrap() == packed.bytes);
    }
}

/// The first byte picks the platform. The rest can be examined, and prints and assembles back.
pub fn code(bytes: &[u8]) {
    let Some((&choice, code)) = bytes.split_first() else {
        return;
    };
    let platform = Platform::ALL[usize::from(choice) % Platform::ALL.len()];
    let graph = analysis::Graph::new(platform, code);
    analysis::examine(&graph, &[]);
    analysis::missing_waits(&graph);
    analysis::Loops::new(&graph).counts(&analysis::Counts::of_blocks(&graph));
    analysis::Mix::of(platform, code);
    let live = analysis::Liveness::new(&graph, 1).registers;
    assert_eq!(live.len(), zebin::isa::slots(platform, code).count());
    assert!(live.iter().all(|&registers| registers <= 512));
    let listing = text::disassemble(platform, code);
    assert!(text::assemble(platform, &listing).unwrap().code == code);
}

/// Whatever assembles also prints and assembles back.
pub fn assembly(text: &[u8]) {
    for platform in [Platform::Gen9, Platform::XeHpg, Platform::Xe3p] {
        if let Ok(assembled) = zebin::assemble(platform, text) {
            code(&[&[platform as u8], &assembled[..]].concat());
        }
    }
}
