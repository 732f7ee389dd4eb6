//! Examines a module's machine code against its zeinfo, its symbols and its relocations.

use crate::finding::{Code, FindingList, Findings};
use crate::format::{HOLDER, RelocationType};
use crate::model::START_KEYS;
use crate::{Body, BodyRelocation, Decoded, EntryPoint, Result};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::ops::Range;
use xe_isa::analysis::{self, Examination, FaultKind, Graph};
use xe_isa::{Instruction, Opcode, Platform};

impl Decoded<'_> {
    /// Decodes all code, and lists where it is broken or disagrees with the rest of the module.
    ///
    /// It fails if the notes do not tell the instruction set.
    pub fn check_code(&self) -> Result<FindingList> {
        let mut findings = Findings::default();
        let platform = self.platform()?;
        for body in self.all_bodies() {
            for problem in problems(body, platform) {
                let place = format_args!("{} {}", body.kind(), body.name());
                findings.add(problem.code, place, &problem);
            }
        }
        Ok(findings.list_all())
    }
}

/// One thing that is wrong with the code of a body.
pub(crate) struct Problem {
    pub code: Code,
    /// The offset in the body, if one instruction is to blame.
    pub offset: Option<usize>,
    pub message: alloc::string::String,
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(offset) = self.offset {
            write!(formatter, "at {offset:#x}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

struct Verifier<'d> {
    body: Body<'d>,
    graph: Graph<'d>,
    problems: Vec<Problem>,
}

/// A zeinfo key that says whether the code does something.
struct Declaration {
    key: &'static str,
    what: &'static str,
    is_declared: bool,
    first_use: Option<usize>,
}

pub(crate) fn problems(body: Body<'_>, platform: Platform) -> Vec<Problem> {
    let mut verifier = Verifier {
        body,
        graph: Graph::new(platform, body.whole_code()),
        problems: Vec::new(),
    };
    // A kernel without a section has a finding of its own.
    if body.section_index().is_some() {
        verifier.run();
    }
    verifier.problems
}

impl Verifier<'_> {
    fn add(&mut self, code: Code, offset: Option<usize>, message: impl Display) {
        self.problems.push(Problem {
            code,
            offset,
            message: alloc::format!("{message}"),
        });
    }

    fn run(&mut self) {
        let entries: Vec<_> = self.body.entry_points();
        let offsets: Vec<_> = entries.iter().map(|entry| entry.offset as usize).collect();
        let examination = analysis::examine(&self.graph, &offsets);
        if !self.add_faults(&examination) {
            return;
        }
        self.check_entry_points();
        self.check_relocations();
        if self.body.name() == HOLDER {
            // Its functions are bodies of their own, and have their own declarations.
            return;
        }
        // A function runs in its caller's thread and registers, whatever its own grf_count says.
        if !self.body.is_function() {
            if examination.end_of_thread.is_none() {
                self.add(Code::CodeEnd, None, "no instruction ends the thread");
            }
            self.check_registers(&examination);
        }
        self.check_declarations(&examination);
        for fault in analysis::missing_waits(&self.graph).unwrap_or_default() {
            self.add(Code::MissingWait, Some(fault.offset), fault.kind);
        }
    }

    /// Returns whether all of the code decodes. If it does not, nothing else is worth saying.
    fn add_faults(&mut self, examination: &Examination) -> bool {
        let mut faults = examination.faults.iter();
        let undecodable = faults.find(|fault| matches!(fault.kind, FaultKind::Undecodable(_)));
        if let Some(fault) = undecodable {
            let platform = self.graph.platform();
            let code = self.graph.code();
            let is_text = code
                .iter()
                .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
            if is_text {
                self.add(Code::InvalidCode, None, "it is text, and not machine code");
            } else {
                let message = format_args!("it is no code for {platform}: {}", fault.kind);
                self.add(Code::InvalidCode, Some(fault.offset), message);
            }
            return false;
        }
        for fault in &examination.faults {
            let code = match fault.kind {
                FaultKind::StrayBranch(_) => Code::BranchTarget,
                _ => Code::CodeEnd,
            };
            self.add(code, Some(fault.offset), fault.kind);
        }
        true
    }

    fn check_entry_points(&mut self) {
        for entry in self.body.entry_points() {
            let slot = self.graph.slot_at(entry.offset as usize);
            let key = START_KEYS.iter().find(|key| key.name == entry.name);
            let alignment = key.map_or(1, |key| key.alignment);
            let EntryPoint { name, offset, .. } = entry;
            if slot.is_none_or(|slot| slot.offset as u64 != offset) {
                let message = format_args!("{name} is {offset}, where no instruction starts");
                self.add(Code::EntryPoint, None, message);
            } else if !self.only_idles(offset - offset % alignment..offset) {
                let message =
                    format_args!("{name} is {offset}, which is no multiple of {alignment}");
                self.add(Code::EntryPoint, Some(offset as usize), message);
            }
        }
    }

    /// The hardware rounds an entry point down. nGEN counts on that, and puts `nop` before it.
    fn only_idles(&self, range: Range<u64>) -> bool {
        let code = &self.graph.code()[range.start as usize..range.end as usize];
        let starts_with_instruction = self
            .graph
            .slot_at(range.start as usize)
            .is_some_and(|slot| slot.offset as u64 == range.start);
        let mut slots = xe_isa::slots(self.graph.platform(), code);
        starts_with_instruction && slots.all(|slot| slot.opcode() == Some(Opcode::Nop))
    }

    fn check_relocations(&mut self) {
        // The relocations come in order, so one walk over the instructions serves them all.
        let mut slots = xe_isa::slots(self.graph.platform(), self.graph.code()).peekable();
        for relocation in self.body.relocations() {
            let offset = relocation.offset as usize;
            while slots.next_if(|slot| slot.end() <= offset).is_some() {}
            let slot = slots.peek();
            let fits = slot.is_some_and(|slot| {
                let decoded = slot.decode();
                decoded
                    .is_ok_and(|found| holds(&found.instruction, offset - slot.offset, relocation))
            });
            if !fits && relocation.kind != RelocationType::NONE {
                let BodyRelocation { kind, symbol, .. } = relocation;
                let message = format_args!(
                    "the relocation {kind} of {symbol} at {offset:#x} is on no immediate of its size"
                );
                self.add(
                    Code::RelocationTarget,
                    slot.map(|slot| slot.offset),
                    message,
                );
            }
        }
    }

    fn check_registers(&mut self, examination: &Examination) {
        let count = self.body.environment().grf_count;
        let highest = examination.highest_register;
        if let Some(used) = highest.filter(|used| i64::from(used.register) >= count.into()) {
            let message = format_args!("it uses r{}, but grf_count is {count}", used.register);
            self.add(Code::RegisterCount, Some(used.offset), message);
        }
    }

    fn check_declarations(&mut self, examination: &Examination) {
        let environment = self.body.environment();
        let declarations = [
            Declaration {
                key: "barrier_count",
                what: "barrier",
                is_declared: environment.barrier_count > 0,
                first_use: examination.barrier,
            },
            Declaration {
                key: "has_dpas",
                what: "dpas",
                is_declared: environment.has_dpas,
                first_use: examination.systolic,
            },
            Declaration {
                key: "has_global_atomics",
                what: "global atomic operation",
                is_declared: environment.has_global_atomics,
                // It is not known whether every compiler declares those of the data port.
                first_use: (examination.global_atomic).or(examination
                    .data_port_atomic
                    .filter(|_| environment.has_global_atomics)),
            },
            Declaration {
                key: "has_stack_calls",
                what: "stack call",
                is_declared: environment.has_stack_calls,
                first_use: examination.stack_call,
            },
        ];
        // What it calls may be in another section.
        let calls_out = environment.has_stack_calls || self.body.is_function();
        // Of all these, the zeinfo of a function states only its barriers.
        let count = if self.body.is_function() {
            1
        } else {
            declarations.len()
        };
        for declaration in declarations.into_iter().take(count) {
            let Declaration { key, what, .. } = declaration;
            if declaration.first_use.is_some() && !declaration.is_declared {
                let message = format_args!("it has a {what}, but the zeinfo lacks {key}");
                self.add(Code::UndeclaredUse, declaration.first_use, message);
            } else if declaration.first_use.is_none() && declaration.is_declared && !calls_out {
                let message = format_args!("the zeinfo has {key}, but the code has no {what}");
                self.add(Code::UnusedDeclaration, None, message);
            }
        }
    }
}

/// Tells whether a relocation at this byte of an instruction stays within an immediate.
fn holds(instruction: &Instruction, byte: usize, relocation: BodyRelocation<'_>) -> bool {
    let width = match relocation.kind {
        RelocationType::ADDRESS => 8,
        RelocationType::ADDRESS_16 => 2,
        _ => 4,
    };
    (0..3).any(|source| {
        let bytes = instruction.immediate_bytes(source);
        bytes.is_some_and(|bytes| {
            bytes.start <= byte
                && byte + width <= bytes.end
                && (byte - bytes.start).is_multiple_of(4)
        })
    })
}
