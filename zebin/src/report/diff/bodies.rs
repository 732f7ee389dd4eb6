//! Pairs the kernels and functions of one device, and names what changed in each.

use super::fingerprint::{BodyPrint, Change};
use hashbrown::HashMap;
use serde::Serialize;
use std::collections::{BTreeSet, VecDeque};
use std::fmt;

/// One kernel or function that differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelChange {
    /// Its name as it is stored. The JSON also has its id and its demangled name.
    #[serde(flatten, serialize_with = "crate::code::serialize_name")]
    pub name: String,
    /// Whether it is a function.
    pub is_function: bool,
    /// Which of the two sides have it.
    pub status: ChangeStatus,
    /// Whether this is a regression.
    pub regressed: bool,
    /// What changed. The field `code` stands for other instructions of the same size.
    pub changes: Vec<Change>,
}

/// What has happened to a kernel or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeStatus {
    /// Both sides have it.
    Changed,
    /// Only the new side has it.
    Added,
    /// Only the old side has it.
    Removed,
}

impl fmt::Display for ChangeStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Removed => "removed",
        })
    }
}

#[derive(Default)]
pub(super) struct Compared {
    pub changes: Vec<KernelChange>,
    pub unchanged: u64,
}

/// What two bodies must share, besides their name, to be paired in one round.
#[derive(Clone, Copy)]
struct Round {
    same_module: bool,
    same_contents: bool,
}

/// Names repeat across modules, so the surest matches are paired first.
const ROUNDS: [Round; 4] = [
    Round {
        same_module: true,
        same_contents: true,
    },
    Round {
        same_module: true,
        same_contents: false,
    },
    Round {
        same_module: false,
        same_contents: true,
    },
    Round {
        same_module: false,
        same_contents: false,
    },
];

#[derive(PartialEq, Eq, Hash)]
struct PairingKey<'b> {
    name: &'b str,
    is_function: bool,
    module: Option<u64>,
    contents: Option<u64>,
}

impl Round {
    fn key(self, body: &BodyPrint) -> PairingKey<'_> {
        PairingKey {
            name: &body.name,
            is_function: body.is_function,
            module: self.same_module.then_some(body.module),
            contents: self.same_contents.then_some(body.digest),
        }
    }
}

pub(super) fn compare(old: Vec<BodyPrint>, new: Vec<BodyPrint>) -> Compared {
    let mut compared = Compared::default();
    let mut unpaired_old: Vec<_> = old.iter().collect();
    let mut is_paired = vec![false; new.len()];
    for round in ROUNDS {
        let mut candidates = HashMap::<_, VecDeque<usize>>::new();
        for index in (0..new.len()).filter(|&index| !is_paired[index]) {
            candidates
                .entry(round.key(&new[index]))
                .or_default()
                .push_back(index);
        }
        for body in std::mem::take(&mut unpaired_old) {
            let Some(index) = candidates
                .get_mut(&round.key(body))
                .and_then(VecDeque::pop_front)
            else {
                unpaired_old.push(body);
                continue;
            };
            is_paired[index] = true;
            if body.digest == new[index].digest {
                compared.unchanged += 1;
            } else {
                compared.changes.push(changed(body, &new[index]));
            }
        }
    }
    for body in unpaired_old {
        compared
            .changes
            .push(KernelChange::new(body, ChangeStatus::Removed, true));
    }
    for index in (0..new.len()).filter(|&index| !is_paired[index]) {
        compared
            .changes
            .push(KernelChange::new(&new[index], ChangeStatus::Added, false));
    }
    compared.changes.sort_by_key(|change| !change.regressed);
    compared
}

impl KernelChange {
    /// Only kernels regress, since the compiler inlines and drops functions as it likes.
    fn new(body: &BodyPrint, status: ChangeStatus, got_worse: bool) -> Self {
        let regressed = got_worse && !body.is_function;
        Self {
            name: body.name.clone(),
            is_function: body.is_function,
            status,
            regressed,
            changes: Vec::new(),
        }
    }
}

fn changed(old: &BodyPrint, new: &BodyPrint) -> KernelChange {
    let before = &old.requirements;
    let after = &new.requirements;
    let got_worse = after.spill_bytes > before.spill_bytes
        || after.private_bytes > before.private_bytes
        || after.simd < before.simd
        || new.invalid_reason.is_some() && old.invalid_reason.is_none();
    let fields = [
        Change::of(
            "invalid_kernel",
            or_none(old.invalid_reason.as_ref()),
            or_none(new.invalid_reason.as_ref()),
        ),
        Change::of("spill_bytes", before.spill_bytes, after.spill_bytes),
        Change::of("stack_bytes", before.stack_bytes, after.stack_bytes),
        Change::of("grf", before.grf, after.grf),
        Change::of("simd", before.simd, after.simd),
        Change::of("slm_bytes", before.slm_bytes, after.slm_bytes),
        Change::of("private_bytes", before.private_bytes, after.private_bytes),
        Change::of("code_bytes", old.code_bytes, new.code_bytes)
            .or_else(|| Change::of_digests("code", old.code, new.code)),
        Change::of("signature", &old.signature, &new.signature),
        Change::of(
            "needs_printf_buffer",
            before.needs_printf_buffer,
            after.needs_printf_buffer,
        ),
        Change::of("payload_bytes", before.payload_bytes, after.payload_bytes)
            .or_else(|| Change::of_digests("payload", old.layout, new.layout)),
    ];
    let mut change = KernelChange::new(new, ChangeStatus::Changed, got_worse);
    change.changes.extend(fields.into_iter().flatten());
    let keys: BTreeSet<_> = old.settings.keys().chain(new.settings.keys()).collect();
    for key in keys {
        change.changes.extend(Change::of(
            key,
            or_none(old.settings.get(key)),
            or_none(new.settings.get(key)),
        ));
    }
    change
}

fn or_none(value: Option<&String>) -> &str {
    value.map_or("none", String::as_str)
}
