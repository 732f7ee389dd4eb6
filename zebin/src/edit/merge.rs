//! Joins zebins and fat archives into one archive.

use super::Edited;
use super::naming::{Placed, name_members};
use crate::driver::{Code, Coverage, CoverageTable, Ir};
use crate::format::Format;
use crate::limits::MAX_MERGED_MODULES;
use crate::write::archive::{self, NewMember};
use crate::write::shared_ir;
use crate::{
    Api, Archive, Device, Driver, IpVersion, Member, Module, Result, SpirV, Target, Verdict,
};
use std::borrow::Cow;

/// A module keeps at most this many of the names that it had before.
const MOST_OLD_NAMES: usize = 4;

/// One zebin or fat archive to merge.
#[derive(Clone, Copy, Debug)]
pub struct MergeInput<'a> {
    /// The name that messages call it by.
    pub label: &'a str,
    /// Its bytes.
    pub bytes: &'a [u8],
}

/// How to merge. The default serves the newest driver of each device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merge {
    /// A further driver that must load every module, and find it under its name.
    pub driver: Driver,
}

/// The different modules of all inputs, and what they have to recompile from.
#[derive(Default)]
struct Gathered<'a> {
    modules: Vec<Placed<'a>>,
    shared_ir: Option<SharedIr<'a>>,
    /// For each module of each input, the intermediate code that stood behind it.
    sources: Vec<Option<Ir<'a>>>,
}

struct SharedIr<'a> {
    label: String,
    bytes: &'a [u8],
}

impl Merge {
    /// Joins the inputs into a fat archive that loads natively on every device on which any of them
    /// does.
    ///
    /// Identical modules collapse, and different ones for one device are an error.
    pub fn apply(&self, inputs: &[MergeInput<'_>]) -> Result<Edited> {
        self.join(inputs, SharedIrRule::WhenAllAgree)
    }

    pub(crate) fn join(&self, inputs: &[MergeInput<'_>], rule: SharedIrRule<'_>) -> Result<Edited> {
        let coverages: Vec<_> = inputs
            .iter()
            .map(|input| Coverage::of(input.bytes))
            .collect();
        let mut gathered = Gathered::default();
        for (input, coverage) in inputs.iter().zip(&coverages) {
            gathered.add_input(input, coverage, self.driver)?;
        }
        if gathered.modules.is_empty() {
            return Err(error!(InvalidInput, "there is no zebin to merge"));
        }
        gathered.modules.sort_by_key(Placed::order);

        let names = name_members(&gathered.modules, self.driver.release);
        let mut members: Vec<_> = Vec::new();
        for named in &names {
            members.push(NewMember {
                name: &named.name,
                data: gathered.modules[named.module].bytes.into(),
            });
        }
        let shared = match rule {
            SharedIrRule::WhenAllAgree => gathered.ir_to_share()?,
            SharedIrRule::Exactly(given) => given.map(Cow::from),
        };
        members.extend(shared.map(|data| NewMember {
            name: Member::GENERIC_IR,
            data,
        }));
        let bytes = archive::write(&members)?;

        let after = Coverage::of(&bytes);
        let devices = after.devices();
        let mut before = CoverageTable::default();
        for coverage in &coverages {
            before.take_better(&coverage.table(&devices));
        }
        let losses = before.losses_to(&after.table(&devices));
        for loss in losses.iter().filter(|loss| loss.old == Verdict::Native) {
            let is_asked_for = |device: &&Device| {
                loss.affects(device, self.driver) || loss.affects(device, Driver::default())
            };
            if let Some(device) = loss.devices.iter().find(is_asked_for) {
                return Err(error!(
                    Refused,
                    "no member names let {device} find its module"
                ));
            }
        }
        Ok(Edited { bytes, losses })
    }
}

/// Which intermediate code an archive holds for the devices that have no member.
#[derive(Clone, Copy)]
pub(crate) enum SharedIrRule<'a> {
    WhenAllAgree,
    #[cfg_attr(
        not(feature = "ocloc"),
        expect(dead_code, reason = "only a build decides this itself")
    )]
    Exactly(Option<&'a [u8]>),
}

impl<'a> Gathered<'a> {
    fn add_input(
        &mut self,
        input: &MergeInput<'a>,
        coverage: &'a Coverage<'_>,
        driver: Driver,
    ) -> Result<()> {
        if Format::of(input.bytes) != Format::Archive {
            return self.add_module(
                Placed::read(input.label.into(), None, input.bytes)?,
                coverage,
                driver,
            );
        }
        let archive = Archive::parse(input.bytes).map_err(|error| error.at(input.label))?;
        for member in archive.members() {
            let label = format!("{} ({})", input.label, member.name);
            if Format::of(member.data) == Format::OpenClIr {
                self.add_shared_ir(SharedIr {
                    label,
                    bytes: member.data,
                })?;
            } else {
                self.add_module(
                    Placed::read(label, Some(&member.name), member.data)?,
                    coverage,
                    driver,
                )?;
            }
        }
        Ok(())
    }

    fn add_shared_ir(&mut self, new: SharedIr<'a>) -> Result<()> {
        match &self.shared_ir {
            Some(first) if first.bytes != new.bytes => {
                return Err(error!(
                    InvalidInput,
                    "{} and {} hold different SPIR-V", first.label, new.label
                ));
            }
            Some(_) => {}
            None => self.shared_ir = Some(new),
        }
        Ok(())
    }

    fn add_module(
        &mut self,
        mut new: Placed<'a>,
        coverage: &'a Coverage<'_>,
        driver: Driver,
    ) -> Result<()> {
        let source = coverage.ir_behind(new.bytes);
        let has_ir = source.is_some();
        new.had_ir = has_ir;
        self.sources.push(source);
        if let Some(same) = self
            .modules
            .iter_mut()
            .find(|old| old.target == new.target && old.bytes == new.bytes)
        {
            for name in new.old_names {
                if !same.old_names.contains(&name) && same.old_names.len() < MOST_OLD_NAMES {
                    same.old_names.push(name);
                }
            }
            return Ok(());
        }
        // A module alone does not know of its archive's SPIR-V.
        let is_tolerated = |code| has_ir && matches!(code, Code::Bindless | Code::CachePolicy);
        Module::parse(new.bytes)?
            .refuse_errors(driver, is_tolerated)
            .map_err(|error| error.at(&new.label))?;
        let is_rival = |old: &&Placed<'_>| {
            old.class == new.class && old.bytes != new.bytes && are_rivals(&old.target, &new.target)
        };
        if let Some(rival) = self.modules.iter().find(is_rival) {
            return Err(error!(
                InvalidInput,
                "{} and {} are different modules for {}", rival.label, new.label, new.target
            ));
        }
        if self.modules.len() == MAX_MERGED_MODULES {
            return Err(error!(
                Limit,
                "{} is past the limit of {MAX_MERGED_MODULES} modules in a merge", new.label
            ));
        }
        self.modules.push(new);
        Ok(())
    }

    fn ir_to_share(&self) -> Result<Option<Cow<'a, [u8]>>> {
        if let Some(shared) = &self.shared_ir {
            return Ok((!self.would_replace_a_module()).then_some(shared.bytes.into()));
        }
        let Some(Some(first)) = self.sources.first() else {
            return Ok(None);
        };
        // The shared member has no place for specialisation constants that every release reads.
        let is_same = |source: &Option<Ir<'_>>| {
            source
                .as_ref()
                .is_some_and(|ir| ir.bytes == first.bytes && !ir.has_spec_constants)
        };
        if !self.sources.iter().all(is_same) || SpirV::parse(first.bytes).is_err() {
            return Ok(None);
        }
        Ok(Some(shared_ir::write(first.bytes, &first.options)?.into()))
    }

    /// Tells whether a driver would compile the shared SPIR-V in place of a module that did not
    /// come with it. That module may be another program, or an edited one.
    fn would_replace_a_module(&self) -> bool {
        let is_distrusted = |placed: &Placed<'_>| {
            let findings = Module::parse(placed.bytes)
                .map(|module| module.check_for(Driver::new(Api::OpenCl, None)));
            findings.is_ok_and(|findings| {
                findings
                    .listed
                    .iter()
                    .any(|finding| finding.code == Code::Bindless)
            })
        };
        self.modules
            .iter()
            .any(|placed| !placed.had_ir && is_distrusted(placed))
    }
}

impl<'a> Placed<'a> {
    fn read(label: String, name: Option<&str>, bytes: &'a [u8]) -> Result<Self> {
        let module = Module::parse(bytes).map_err(|error| error.at(&label))?;
        let mut target = module.target();
        // Release 22.43 notes only the family, so there a member's name tells the device.
        if target.ip_version.is_none() {
            let named = name.and_then(|name| IpVersion::parse(name.split_once('.')?.1));
            target.ip_version =
                named.filter(|&version| target.names_family_of(&Device::from_ip_version(version)));
        }
        let old_names = name.into_iter().map(String::from).collect();
        Ok(Self {
            label,
            bytes,
            target,
            class: module.header().class,
            old_names,
            had_ir: false,
        })
    }
}

/// A build for a device goes before a compatible one, but nothing ranks a build for a whole family.
fn are_rivals(first: &Target, second: &Target) -> bool {
    if first.ip_version.is_some() && second.ip_version.is_some() {
        return first.ip_version == second.ip_version;
    }
    let second_devices = second.devices();
    first == second
        || first
            .devices()
            .iter()
            .any(|device| second_devices.contains(device))
}
