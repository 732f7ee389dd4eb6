//! Our text and bytes beside those of Intel's `iga64`.

use crate::support::*;
use std::collections::{BTreeSet, HashSet};
use std::process::Command;
use zebin::Module;
use zebin::isa::text::{self, NoSymbols, Printer};
use zebin::isa::{Opcode, Platform, slots};

const COMPACTED: u128 = 1 << 29;
/// These bits select general registers, which make instructions that iga64 takes.
const ORDINARY_ON_XE: u128 = 0x0000_0004_0000_0004_0004_0000_0000_0000;
const ORDINARY_BEFORE_XE: u128 = 0x0200_0000_0000_0208_0000_0000;

/// Runs `iga64` for one platform.
pub struct Iga {
    platform: Platform,
    program: String,
    sandbox: Sandbox,
}

/// Drops comments and spaces.
fn bare(line: &str) -> String {
    let code = line.split("//").next().unwrap().split("/*").next().unwrap();
    code.split_whitespace().collect()
}

impl Iga {
    pub fn new(platform: Platform) -> Self {
        Self {
            platform,
            program: format!("{}/iga64", ocloc_folder("current")),
            sandbox: Sandbox::new(),
        }
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> std::process::Output {
        self.sandbox.write("input", input);
        let mut command = Command::new(&self.program);
        command.arg(format!("-p={}", self.platform.iga_name()));
        command.args(arguments).arg("input");
        command.current_dir(self.sandbox.path("")).output().unwrap()
    }

    /// Asserts that both tools print the same for some compiled code, and that both texts assemble
    /// to it.
    pub fn assert_agreement(&self, code: &[u8], place: &str) {
        let output = self.run(&["-d"], code);
        assert!(output.status.success(), "{place}");
        let theirs = String::from_utf8(output.stdout).unwrap();
        let ours = text::disassemble(self.platform, code);
        // iga64 puts a label after a last branch or send even if nothing leads there.
        let end_label = format!("L{}:", code.len());
        let count = |text: &str| text.lines().filter(|&line| line != end_label).count();
        assert_eq!(count(&ours), count(&theirs), "{place}");
        for (our_line, their_line) in ours.lines().zip(theirs.lines()) {
            assert_eq!(bare(our_line), bare(their_line), "{place}");
        }
        assert!(
            text::assemble(self.platform, &ours).unwrap().code == code,
            "{place}"
        );
        // iga64's text loses a bit that the compiler sets in some `while` before Xe-LP.
        if self.platform.is_xe() || !ours.contains(".flip") {
            assert!(
                text::assemble(self.platform, &theirs).unwrap().code == code,
                "{place}"
            );
        }
    }

    /// Returns the line of each instruction, or `None` for one that iga64 objects to.
    fn lines(&self, instructions: &[Vec<u8>]) -> Vec<Option<String>> {
        let output = self.run(&["-d", "-n", "--output-on-fail"], &instructions.concat());
        let text = String::from_utf8_lossy(&output.stdout);
        if text.lines().count() != instructions.len() {
            // It has crashed on one of them.
            let (first, second) = instructions.split_at(instructions.len() / 2);
            return match first {
                [] => vec![None],
                _ => [self.lines(first), self.lines(second)].concat(),
            };
        }
        let faults = numbers_in_errors(&output, "byte offset 0x", 16);
        let mut lines = Vec::new();
        let mut offset = 0;
        for (line, bytes) in text.lines().zip(instructions) {
            let is_sound = !faults.contains(&offset) && !line.contains('?') && !line.contains("::");
            lines.push(is_sound.then(|| line.to_string()));
            offset += bytes.len();
        }
        lines
    }

    /// Returns the bytes of each line, or `None` for one that iga64 refuses.
    fn bytes(&self, lines: &[&str]) -> Vec<Option<Vec<u8>>> {
        let output = self.run(&["-a", "-n", "-o", "output"], lines.join("\n").as_bytes());
        if output.status.success() {
            let code = self.sandbox.read("output");
            return slots(self.platform, &code)
                .map(|slot| Some(slot.bytes.into()))
                .collect();
        }
        let refused = numbers_in_errors(&output, "line ", 10);
        let is_refused = |index: usize| refused.contains(&(index + 1));
        if !(0..lines.len()).any(is_refused) {
            let (first, second) = lines.split_at(lines.len() / 2);
            return match first {
                [] => vec![None],
                _ => [self.bytes(first), self.bytes(second)].concat(),
            };
        }
        let kept = (0..lines.len()).filter(|&index| !is_refused(index));
        let kept: Vec<_> = kept.map(|index| lines[index]).collect();
        let mut assembled = if kept.is_empty() {
            Vec::new()
        } else {
            self.bytes(&kept)
        }
        .into_iter();
        let mut results = Vec::new();
        for index in 0..lines.len() {
            results.push(if is_refused(index) {
                None
            } else {
                assembled.next().flatten()
            });
        }
        results
    }

    /// Returns our line for an instruction, with numbers for labels as iga64's `-n` has them.
    fn our_line(&self, bytes: &[u8]) -> String {
        let mut slot = slots(self.platform, bytes).next().unwrap();
        slot.offset = 1 << 40;
        let mut printer = Printer::new(self.platform, &[]);
        printer
            .print(&slot, &slot.decode(), &NoSymbols)
            .text()
            .replace(" L0", " 0")
    }
}

fn numbers_in_errors(output: &std::process::Output, prefix: &str, radix: u32) -> HashSet<usize> {
    let text = String::from_utf8_lossy(&output.stderr);
    let errors = text.lines().filter(|line| line.contains("error"));
    let digits = errors.filter_map(|line| line.strip_prefix(prefix)?.split([':', '.']).next());
    digits
        .filter_map(|digits| usize::from_str_radix(digits, radix).ok())
        .collect()
}

/// Makes instructions of one opcode from random bits, without the bits that mean nothing.
fn generate(platform: Platform, number: u128, random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let mut instructions = Vec::new();
    for attempt in 0..40_000 {
        let mut word = random.u128(..);
        for _ in 0..random.usize(1..5) {
            word &= random.u128(..) | random.u128(..) & random.u128(..);
        }
        if attempt % 2 == 0 {
            word |= if platform.is_xe() {
                ORDINARY_ON_XE
            } else {
                ORDINARY_BEFORE_XE
            };
        }
        let is_compact = instructions.len() % 4 == 3 && attempt % 200 < 100;
        word = word & !(0x7f | COMPACTED) | number | if is_compact { COMPACTED } else { 0 };
        let bytes = word.to_le_bytes();
        let slot = slots(platform, &bytes).next().unwrap();
        if let Ok(decoded) = slot.decode() {
            let mut instruction = decoded.instruction;
            for source in &mut instruction.sources {
                if let zebin::isa::Place::Target(distance) = &mut source.place {
                    *distance = 0;
                }
            }
            instructions.push(instruction.encode().unwrap().as_bytes().to_vec());
        }
        if instructions.len() == 60 || slot.opcode().is_none() {
            break;
        }
    }
    instructions
}

/// Lines for the operations that iga64 takes with so few types that chance does not find them.
const RARE: [&str; 11] = [
    "macl (8|M0) r1.0<1>:d r2.0<1;1,0>:d r3.0<0;1,0>:d",
    "srnd (8|M0) r1.0<1>:bf8 r2.0<1;1,0>:hf r3.0<0;1,0>:hf",
    "call (8|M0) r5.0 0",
    "calla (8|M0) r5.0 r7.1",
    "ret (8|M0) r5.2",
    "bdpas.8x8 (16|M0) r8:f r16:f r32:bf8 r64.0:hf8 r300.16:ub r81.8:ub",
    "lrp (8|M0) r1.0<1>:f r2.0<2;1>:f r3.1<0;0>:f r4.0<1>:f",
    "mad (8|M0) r1.0<1>:f r2.0<2;1>:f r3.1<0;0>:f r4.0<1>:f",
    "csel (8|M0) (lt)f0.0 r1.0<1>:f r2.0<2;1>:f r3.1<0;0>:f r4.0<1>:f",
    "bfe (8|M0) r1.0<1>:d r2.0<2;1>:d r3.1<0;0>:d r4.0<1>:d",
    "bfi2 (8|M0) r1.0<1>:d r2.0<2;1>:d r3.1<0;0>:d r4.0<1>:d",
];

fn compare_generated(platform: Platform) {
    let iga = Iga::new(platform);
    let mut random = fastrand::Rng::with_seed(platform as u64);
    let mut batches: Vec<_> = (0..128)
        .map(|number| generate(platform, number, &mut random))
        .collect();
    let rare = RARE
        .iter()
        .filter_map(|line| text::assemble(platform, line).ok());
    batches.push(rare.map(|assembly| assembly.code).collect());
    let mut agreed = BTreeSet::new();
    for batch in batches.iter().filter(|batch| !batch.is_empty()) {
        let printed = iga.lines(batch);
        let their_lines: Vec<_> = printed.iter().flatten().map(String::as_str).collect();
        let originals = batch
            .iter()
            .zip(&printed)
            .filter(|(_, line)| line.is_some());
        // What counts is what iga64 itself turns into text and back without a change.
        for ((original, line), again) in originals.zip(iga.bytes(&their_lines)) {
            let Some(bytes) = again.filter(|again| again == original) else {
                continue;
            };
            let line = line.as_deref().unwrap();
            assert_eq!(bare(&iga.our_line(&bytes)), bare(line), "{platform}");
            assert_eq!(
                text::assemble(platform, line).unwrap().code,
                bytes,
                "{platform}: {line}"
            );
            agreed.extend(slots(platform, &bytes).next().unwrap().opcode());
        }
    }
    let all = Opcode::ALL
        .iter()
        .filter(|opcode| opcode.exists_on(platform));
    let untested: Vec<_> = all.filter(|opcode| !agreed.contains(opcode)).collect();
    assert!(untested.is_empty(), "{platform}: {untested:?}");
}

#[test]
#[ignore = "needs iga64"]
fn generated_instructions_of_every_opcode_agree() {
    for &platform in Platform::ALL {
        compare_generated(platform);
    }
}

/// Every table index lies within a window of six bits, so this meets every entry of every table.
#[test]
#[ignore = "needs iga64"]
fn every_entry_of_every_compaction_table_agrees() {
    for &platform in Platform::ALL {
        let iga = Iga::new(platform);
        let mut compared = 0;
        let mut instructions = BTreeSet::new();
        for number in 0..128u8 {
            let opcode = slots(platform, &[number]).next().unwrap().opcode();
            if !matches!(
                opcode,
                Some(Opcode::Mov | Opcode::Add | Opcode::Mad | Opcode::Dpas)
            ) {
                continue;
            }
            for start in 8..=58 {
                let words =
                    (0..64u64).map(|value| value << start | COMPACTED as u64 | u64::from(number));
                instructions.extend(words.map(|word| word.to_le_bytes().to_vec()));
            }
        }
        let instructions: Vec<_> = instructions.into_iter().collect();
        for chunk in instructions.chunks(500) {
            for (bytes, theirs) in chunk.iter().zip(iga.lines(chunk)) {
                let ours = iga.our_line(bytes);
                // An instruction that we leave as bytes must be one that iga64 cannot restore.
                let Some(theirs) = theirs else { continue };
                if ours.contains(".byte") || ours.contains(".flip") {
                    assert_ne!(
                        iga.bytes(&[&theirs])[0].as_ref(),
                        Some(bytes),
                        "{platform}: {theirs}"
                    );
                } else {
                    assert_eq!(bare(&ours), bare(&theirs), "{platform}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 400, "{platform}: {compared}");
    }
}

#[test]
#[ignore = "needs iga64"]
fn the_fixtures_agree_and_iga64_assembles_our_listings() {
    for (name, bytes) in modules() {
        let module = Module::parse(&bytes).unwrap();
        let decoded = module.decode().unwrap();
        for body in decoded.bodies() {
            let iga = Iga::new(body.platform().unwrap());
            iga.assert_agreement(body.whole_code(), &name);
        }
    }
    let sandbox = Sandbox::new();
    let listing = sandbox
        .zebin("disasm bin/debug.bmg-g21.26.27.bin -k first --source")
        .stdout;
    let iga = Iga::new(Platform::Xe2);
    assert!(
        iga.run(&["-a", "-o", "output"], listing.as_bytes())
            .status
            .success()
    );
    let ours = text::assemble(Platform::Xe2, &listing).unwrap().code;
    assert_eq!(
        (iga.sandbox.read("output"), ours.len()),
        (ours.clone(), 448)
    );
}
