//! The analyses beside what Intel's compiler and `iga64` say about the same code.

use crate::iga::Iga;
use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};
use zebin::Module;
use zebin::isa::analysis::{Counts, Direction, Extent, Flow, Graph};
use zebin::isa::message::Message;
use zebin::isa::{Form, Instruction, Opcode, Platform, RegisterFile, Unit, slots};

/// One device of each instruction set, with a release of ocloc that builds for it.
const COMPILERS: [[&str; 2]; 10] = [
    ["skl", "legacy"],
    ["icllp", "legacy"],
    ["tgllp", "current"],
    ["dg2-g10", "current"],
    ["mtl-h", "current"],
    ["pvc", "current"],
    ["bmg-g21", "current"],
    ["ptl-h", "current"],
    ["nvl-p", "current"],
    ["cri", "current"],
];

/// What the compiler's own listing of a kernel says.
#[derive(Default)]
struct Dump {
    instructions: u32,
    spill_stores: u32,
    spill_loads: u32,
    /// For each branch, by its index, the indices of the instructions that can follow it.
    successors: BTreeMap<usize, BTreeSet<usize>>,
}

impl Dump {
    fn parse(listing: &str) -> Self {
        let mut dump = Self::default();
        let mut starts = BTreeMap::new();
        let mut branches = BTreeMap::new();
        let mut following = "";
        let mut index = 0;
        for line in listing.lines() {
            if let Some(count) = line.strip_prefix("//.instCount ") {
                dump.instructions = count.parse().unwrap();
            } else if let Some((block, rest)) =
                line.split_once(':').filter(|_| line.contains("Succs:{"))
            {
                starts.insert(block.split_whitespace().nth(1).unwrap(), index);
                following = rest.split(['{', '}']).nth(3).unwrap();
            } else if line.starts_with([' ', '(']) {
                let (instruction, comment) = line.split_once("//").unwrap_or((line, ""));
                dump.spill_stores +=
                    u32::from(comment.contains("spill to") || comment.contains("space spill:"));
                dump.spill_loads +=
                    u32::from(comment.contains("fill from") || comment.contains("space fill:"));
                let mut mnemonics = instruction.split([' ', '.']);
                if mnemonics
                    .any(|word| ["jmpi", "goto", "if", "else", "while", "break"].contains(&word))
                {
                    branches.insert(index, following);
                }
                index += 1;
            }
        }
        for (branch, blocks) in branches {
            let firsts = blocks.split(", ").map(|block| starts[block]);
            dump.successors.insert(branch, firsts.collect());
        }
        dump
    }
}

fn our_successors(graph: &Graph<'_>) -> BTreeMap<usize, BTreeSet<usize>> {
    let offsets: Vec<_> = slots(graph.platform(), graph.code())
        .map(|slot| slot.offset)
        .collect();
    let index = |offset| offsets.binary_search(&offset).unwrap();
    let mut successors = BTreeMap::new();
    for block in graph.blocks() {
        if matches!(block.flow, Flow::Jump { .. } | Flow::Break { .. }) {
            let firsts = block
                .successors()
                .map(|next| index(graph.blocks()[next].start));
            successors.insert(index(block.last), firsts.collect());
        }
    }
    successors
}

#[test]
#[ignore = "needs ocloc"]
fn counts_and_successors_equal_those_of_the_compiler() {
    for [name, release] in COMPILERS {
        let sandbox = Sandbox::new();
        let ocloc = ocloc_folder(release);
        for source in ["spill", "loops"] {
            let file = root().join(format!("fixtures/src/{source}.cl"));
            let mut command = sandbox.command(format!("{ocloc}/ocloc"));
            command.args(["-device", name, "-file"]).arg(file);
            command.env("IGC_ShaderDumpEnable", "1");
            command.env("IGC_DumpToCustomDir", sandbox.path("dumps"));
            Output::of(&mut command).expect(0, &[]);
        }
        let platform = device(name).family.platform;
        let mut total = Counts::default();
        let mut branches = 0;
        for entry in sandbox.path("dumps").read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_none_or(|extension| extension != "asm") {
                continue;
            }
            let dump = Dump::parse(&std::fs::read_to_string(&path).unwrap());
            let code = std::fs::read(path.with_extension("dat")).unwrap();
            let graph = Graph::new(platform, &code);
            let counts: Counts = Counts::of_blocks(&graph).into_iter().sum();
            assert_eq!(counts.instructions, dump.instructions, "{name}");
            assert_eq!(counts.spill_stores, dump.spill_stores, "{name}");
            assert_eq!(counts.spill_loads, dump.spill_loads, "{name}");
            assert_eq!(our_successors(&graph), dump.successors, "{name}");
            total += counts;
            branches += dump.successors.len();
        }
        assert!(total.spill_stores > 0 && branches > 8, "{name}");
    }
}

/// The bytes of each general register, as bits.
type Footprint = BTreeMap<u32, u64>;

/// Adds a list such as `r1:3,r5[0-3,8]`.
fn add_listed(list: &str, platform: Platform, footprint: &mut Footprint) {
    let whole = u64::MAX >> (64 - platform.register_bytes());
    let number = |text: &str| text.parse::<u32>().unwrap();
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        number(first)..=number(last)
    };
    let mut rest = list;
    while !rest.is_empty() {
        let (registers, after) = rest.split_at(rest.find(['[', ',']).unwrap_or(rest.len()));
        let mut mask = whole;
        rest = after;
        if let Some((bytes, after)) = after
            .strip_prefix('[')
            .and_then(|text| text.split_once(']'))
        {
            let bytes = bytes.split(',').flat_map(range);
            mask = bytes.fold(0, |mask, byte| mask | 1 << byte);
            rest = after;
        }
        rest = rest.trim_start_matches(',');
        let Some(registers) = registers.strip_prefix('r') else {
            continue;
        };
        let (first, count) = registers.split_once(':').unwrap_or((registers, "1"));
        for register in number(first)..number(first) + number(count) {
            *footprint.entry(register).or_default() |= mask;
        }
    }
}

/// Returns what is read and what is written, or nothing where iga64 is known to be unreliable.
fn our_footprints(instruction: &Instruction) -> Option<[Footprint; 2]> {
    let form = instruction.opcode.form();
    let mut footprints = [Footprint::new(), Footprint::new()];
    let mut is_comparable =
        !form.is_branch() && form != Form::Sync && instruction.opcode != Opcode::Mullh;
    instruction.for_each_access(|access| {
        is_comparable &= access.extent == Extent::Exact;
        let footprint = &mut footprints[usize::from(access.direction == Direction::Write)];
        for register in access
            .registers()
            .filter(|_| access.file == RegisterFile::General)
        {
            *footprint.entry(register).or_default() |= access.bytes_of(register);
        }
    });
    for footprint in &mut footprints {
        footprint.retain(|_, bytes| *bytes != 0);
    }
    is_comparable.then_some(footprints)
}

/// Returns how many instructions it has compared.
fn compare_footprints(iga: &Iga, platform: Platform, code: &[u8]) -> usize {
    let output = iga.run(&["-d", "-Xprint-deps"], code);
    let mut slots = slots(platform, code);
    let mut theirs = [Footprint::new(), Footprint::new()];
    let mut compared = 0;
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        if let Some(lists) = line.strip_prefix("// ") {
            for (role, list) in lists.split(", ").filter_map(|list| list.split_once(":{")) {
                let footprint = &mut theirs[usize::from(role.starts_with('d'))];
                add_listed(list.trim_end_matches('}'), platform, footprint);
            }
        } else if line.starts_with([' ', '(']) {
            let instruction = slots.next().unwrap().decode().unwrap().instruction;
            let theirs = std::mem::take(&mut theirs);
            let Some(ours) = our_footprints(&instruction) else {
                continue;
            };
            let is_exact = match instruction.message() {
                // iga64 is wrong about the data of a block, and has no rule for an image.
                Some(Message::Memory(memory)) if memory.is_block() => continue,
                Some(Message::Memory(memory)) => memory.unit != Unit::TypedMemory,
                message => message.is_none(),
            };
            if instruction.opcode.form() == Form::GeneralSend {
                // Here it is iga64 that counts all registers that are sent.
                assert!(
                    ours[0].keys().all(|read| theirs[0].contains_key(read)),
                    "{line}"
                );
                assert!(!is_exact || ours[1] == theirs[1], "{line}");
            } else if is_exact {
                assert_eq!(ours, theirs, "{platform}: {line}");
            } else {
                // Of the other messages we count all registers that travel.
                let covers = |side: usize| {
                    theirs[side]
                        .keys()
                        .all(|used| ours[side].contains_key(used))
                };
                assert!(covers(0) && covers(1), "{platform}: {line}");
            }
            compared += 1;
        }
    }
    compared
}

#[test]
#[ignore = "needs iga64"]
fn register_footprints_equal_those_of_iga64() {
    let mut compared = 0;
    for (_, bytes) in modules() {
        let module = Module::parse(&bytes).unwrap();
        for body in module.decode().unwrap().bodies() {
            let platform = body.platform().unwrap();
            compared += compare_footprints(&Iga::new(platform), platform, body.whole_code());
        }
    }
    assert!(compared > 10_000);
}
