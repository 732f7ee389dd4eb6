use super::fingerprint::{CodePrint, ModulePrint};
use super::{Filter, Problem};
use crate::scan::{self, Input, Program, Progress};
use crate::{Result, Target};
use hashbrown::{HashMap, HashSet};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// What changed between two files, per device and kernel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// Whether anything differs.
    pub differs: bool,
    /// Whether spill or private memory grew, a SIMD width narrowed, or a kernel or device disappeared.
    pub regressed: bool,
    /// Every device of either side.
    pub devices: Vec<DeviceDiff>,
    /// The modules that could not be compared.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// The changes for one device.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DeviceDiff {
    /// Its name in the old file; `None` if it was added.
    pub old_device: Option<String>,
    /// Its name in the new file; `None` if it was removed.
    pub new_device: Option<String>,
    /// Whether the new file no longer runs where the old one did.
    pub device_lost: bool,
    /// Changed notes, options and data. Where modules differ among themselves, these list what only one side has.
    pub changes: Vec<Change>,
    /// The kernels and functions that were added, removed or changed; regressions first.
    pub kernels: Vec<KernelChange>,
    /// How many did not change.
    pub unchanged: u64,
}

/// One kernel or function that differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelChange {
    /// Its name as stored.
    pub name: String,
    /// Whether it is a function.
    pub is_function: bool,
    /// `added`, `removed` or `changed`.
    pub status: &'static str,
    /// Whether this is a regression.
    pub regressed: bool,
    /// What changed. The field `code` means other instructions of the same size.
    pub changes: Vec<Change>,
}

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its name in the JSON of `dump`, or in the zeinfo.
    pub field: String,
    /// The old value.
    pub old: String,
    /// The new value.
    pub new: String,
}

fn change(field: &str, old: impl ToString, new: impl ToString) -> Option<Change> {
    let (old, new) = (old.to_string(), new.to_string());
    (old != new).then(|| Change { field: field.into(), old, new })
}

/// One file's modules for one device.
#[derive(Default)]
struct Side {
    target: Target,
    properties: BTreeMap<&'static str, BTreeSet<String>>,
    code: Vec<CodePrint>,
}

fn prints(program: &Program, filter: &Filter) -> Vec<Result<ModulePrint, Problem>> {
    // An archive can hold one module under two names.
    let mut seen = HashSet::new();
    filter.each_module(program, |stored, module| {
        if program.modules.len() > 1 && !seen.insert(stored.digest()) {
            return Ok(None);
        }
        let mut print = ModulePrint::new(module)?;
        if filter.kernel.is_some() {
            let is_wanted = filter.names_in(&module.decode()?);
            print.code.retain(|code| is_wanted(&code.name));
        }
        Ok((filter.kernel.is_none() || !print.code.is_empty()).then_some(print))
    })
}

impl Diff {
    /// Compares two inputs. Debug information, intermediate code and file layout do not count.
    pub fn new(old: Input, new: Input, filter: &Filter, mut on_progress: impl FnMut(Progress)) -> Result<Self> {
        let (mut sides, mut problems) = ([BTreeMap::<_, Side>::new(), BTreeMap::new()], Vec::new());
        let refusals = scan::for_each(
            &[old, new],
            |program| prints(program, filter),
            |prints, progress| {
                on_progress(progress);
                for print in prints.into_iter().filter_map(|print| print.map_err(|problem| problems.push(problem)).ok())
                {
                    let side = sides[progress.input].entry((print.target.ip_version, print.target.name())).or_default();
                    side.target = print.target;
                    side.code.extend(print.code);
                    for (name, value) in print.properties {
                        side.properties.entry(name).or_default().insert(value);
                    }
                }
                Ok(())
            },
        )?;
        if let Some(refusal) = refusals.into_iter().next() {
            return Err(refusal);
        } else if sides.iter().all(BTreeMap::is_empty) && problems.is_empty() {
            return Err(error!(NotFound, "neither file has a module that matches"));
        }

        let [old, mut new] = sides;
        let is_one_to_one = old.len() == 1 && new.len() == 1;
        let old: Vec<_> = old.into_iter().map(|(key, side)| (side, new.remove(&key))).collect();
        let mut devices = Vec::new();
        for (old, same) in old {
            // An older compiler names only the family of a device that a newer one names exactly.
            let is_kin = |new: &Target| {
                (old.target.ip_version.is_none() || new.ip_version.is_none())
                    && new.devices().iter().any(|it| old.target.runs_on(it))
            };
            let kin = || new.extract_if(.., |_, new| is_one_to_one || is_kin(&new.target)).next().map(|(_, side)| side);
            let counterpart = same.or_else(kin);
            devices.push(compare(Some(old), counterpart));
        }
        devices.extend(new.into_values().map(|new| compare(None, Some(new))));
        Ok(Self {
            differs: devices.iter().any(DeviceDiff::differs),
            regressed: devices
                .iter()
                .any(|device| device.device_lost || device.kernels.iter().any(|kernel| kernel.regressed)),
            devices,
            problems,
        })
    }
}

impl DeviceDiff {
    /// Whether anything differs for this device.
    pub fn differs(&self) -> bool {
        self.old_device != self.new_device || !self.changes.is_empty() || !self.kernels.is_empty()
    }
}

fn compare(old: Option<Side>, new: Option<Side>) -> DeviceDiff {
    let name = |side: &Option<Side>| side.as_ref().map(|side| side.target.name().into());
    let mut diff =
        DeviceDiff { old_device: name(&old), new_device: name(&new), device_lost: new.is_none(), ..Default::default() };
    if let (Some(old), Some(new)) = (&old, &new) {
        let served = old.target.devices();
        let served = &served[..if old.target.ip_version.is_some() { 1 } else { served.len() }];
        diff.device_lost =
            diff.old_device != diff.new_device && !served.iter().any(|device| new.target.runs_on(device));
        for ((field, old), new) in old.properties.iter().zip(new.properties.values()) {
            let only = |side: &BTreeSet<String>, other| side.difference(other).cloned().collect::<Vec<_>>().join(" | ");
            diff.changes.extend(change(field, only(old, new), only(new, old)));
        }
    }

    // Names repeat across modules: pair the surest matches first.
    let [mut old, mut new] = [old, new].map(|side| side.unwrap_or_default().code);
    for (same_module, same_contents) in [(true, true), (true, false), (false, true), (false, false)] {
        let key = |code: &CodePrint| {
            (
                code.name.clone(),
                code.is_function,
                same_module.then_some(code.module),
                same_contents.then(|| code.digest()),
            )
        };
        let mut candidates = HashMap::<_, Vec<usize>>::new();
        for (index, code) in new.iter().enumerate().rev() {
            candidates.entry(key(code)).or_default().push(index);
        }
        let mut is_paired = vec![false; new.len()];
        old.retain(|code| {
            let Some(index) = candidates.get_mut(&key(code)).and_then(Vec::pop) else { return true };
            is_paired[index] = true;
            match changed(code, &new[index]) {
                kernel if kernel.changes.is_empty() => diff.unchanged += 1,
                kernel => diff.kernels.push(kernel),
            }
            false
        });
        let mut is_paired = is_paired.into_iter();
        new.retain(|_| is_paired.next() == Some(false));
    }
    let lone = |status, is_loss: bool| {
        move |code: CodePrint| KernelChange {
            regressed: is_loss && !code.is_function,
            name: code.name,
            is_function: code.is_function,
            status,
            changes: Vec::new(),
        }
    };
    diff.kernels.extend(old.into_iter().map(lone("removed", true)).chain(new.into_iter().map(lone("added", false))));
    diff.kernels.sort_by_key(|kernel| !kernel.regressed);
    diff
}

fn changed(old: &CodePrint, new: &CodePrint) -> KernelChange {
    let (before, after) = (&old.requirements, &new.requirements);
    let mut changes = Vec::new();
    if old.digest() != new.digest() || old.code_bytes != new.code_bytes {
        let hash = |field, old: u64, new: u64| {
            change(field, format_args!("#{:08x}", old as u32), format_args!("#{:08x}", new as u32))
        };
        let fields = [
            change("spill_bytes", before.spill_bytes, after.spill_bytes),
            change("grf", before.grf, after.grf),
            change("simd", before.simd, after.simd),
            change("slm_bytes", before.slm_bytes, after.slm_bytes),
            change("private_bytes", before.private_bytes, after.private_bytes),
            change("code_bytes", old.code_bytes, new.code_bytes).or_else(|| hash("code", old.code, new.code)),
            change("signature", &old.signature, &new.signature),
            change("needs_printf_buffer", before.needs_printf_buffer, after.needs_printf_buffer),
            change("payload_bytes", before.payload_bytes, after.payload_bytes)
                .or_else(|| hash("payload", old.layout, new.layout)),
        ];
        changes.extend(fields.into_iter().flatten());
        let [old, new] = [old, new]
            .map(|code| code.flags.lines().filter_map(|line| line.split_once(':')).collect::<BTreeMap<_, _>>());
        let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        changes.extend(
            keys.into_iter()
                .filter_map(|key| change(key, old.get(key).unwrap_or(&"none"), new.get(key).unwrap_or(&"none"))),
        );
    }
    let got_worse = after.spill_bytes > before.spill_bytes
        || after.private_bytes > before.private_bytes
        || after.simd < before.simd;
    KernelChange {
        name: new.name.clone(),
        is_function: new.is_function,
        status: "changed",
        regressed: got_worse && !new.is_function,
        changes,
    }
}
