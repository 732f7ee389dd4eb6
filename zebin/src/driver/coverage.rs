//! The driver's way from a file to a verdict.

use super::Verdict;
use super::candidate::{Candidate, Examined};
use super::matching::MemberPrefixes;
use super::recompile::{self, Obstacle, RecompileSource};
use crate::finding::{Code, Finding, Situation};
use crate::format::Format;
use crate::{Api, Archive, Device, Driver, Member, Release, Releases};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::fmt;

/// The verdict of a zebin or a fat archive for each device, API and driver release.
///
/// Making one is cheap. It examines a module when a question first leads to it, and only once.
pub struct Coverage<'a> {
    pub(super) shape: Shape,
    pub(super) candidates: Vec<Candidate<'a>>,
    /// The member that holds SPIR-V for all devices.
    pub(super) shared_ir: Option<usize>,
    /// For each candidate, what is known about its intermediate code.
    sources: Vec<OnceCell<Option<IrFacts>>>,
}

pub(super) enum Shape {
    Single,
    Archive,
    /// The file is an archive that cannot be read, for this reason.
    Damaged(String),
}

#[derive(Clone, Copy)]
struct IrFacts {
    has_way_for_doubles: bool,
}

/// The candidates that a device's driver looks at. Finding them is the slow part, and is the same
/// for every release.
pub(super) struct Lookup {
    pub device: Device,
    pub prefixes: MemberPrefixes,
    supported: Releases,
    /// For each prefix, the first member whose name starts with it.
    matches: Vec<Option<usize>>,
}

/// A verdict with the facts behind it, before any of them is put into words.
#[derive(Clone, Copy)]
pub(super) struct Decision<'c> {
    pub verdict: Verdict,
    pub cause: Cause<'c>,
    /// The candidate whose machine code the driver takes first.
    pub code: Option<usize>,
    /// The candidate whose intermediate code it compiles.
    pub ir: Option<usize>,
    /// Why that compile fails.
    pub obstacle: Option<Obstacle<'c>>,
}

#[derive(Clone, Copy)]
pub(super) enum Cause<'c> {
    Sound,
    UnsupportedDevice,
    NoMatchingCode,
    Finding(&'c Finding),
}

impl<'a> Coverage<'a> {
    /// Takes a zebin or a fat archive. Anything else is rejected everywhere.
    pub fn of(bytes: &'a [u8]) -> Self {
        if Format::of(bytes) != Format::Archive {
            return Self::new(Shape::Single, [Candidate::new(None, bytes)].into());
        }
        match Archive::parse(bytes) {
            Ok(archive) => {
                let members = archive
                    .members()
                    .map(|member| Candidate::new(Some(member.clone()), member.data));
                Self::new(Shape::Archive, members.collect())
            }
            Err(error) => Self::new(Shape::Damaged(error.to_string()), Vec::new()),
        }
    }

    fn new(shape: Shape, candidates: Vec<Candidate<'a>>) -> Self {
        let shared_ir = candidates
            .iter()
            .position(|candidate| candidate.name().starts_with(Member::GENERIC_IR));
        let sources = candidates.iter().map(|_| OnceCell::new()).collect();
        Self {
            shape,
            candidates,
            shared_ir,
            sources,
        }
    }

    /// Returns what a driver does with the file on a device. [`Coverage::outcome`] also says why.
    pub fn verdict(&self, device: &Device, driver: Driver) -> Verdict {
        self.decide(
            &self.look_up(device),
            driver.api,
            driver.release_for(device),
        )
        .verdict
    }

    /// Returns the devices worth asking about: those that were sold, and those that a module was
    /// built for.
    pub fn devices(&self) -> Vec<Device> {
        let mut devices: Vec<_> = Device::all()
            .iter()
            .copied()
            .filter(Device::is_production)
            .collect();
        let targets = self.candidates.iter().filter_map(Candidate::target);
        devices.extend(
            targets
                .filter_map(|target| target.ip_version)
                .map(Device::from_ip_version),
        );
        devices.sort();
        devices.dedup();
        devices
    }

    pub(super) fn look_up(&self, device: &Device) -> Lookup {
        let prefixes = MemberPrefixes::of(device);
        let first_match = |prefix: &String| match self.shape {
            Shape::Single => Some(0),
            _ => self
                .candidates
                .iter()
                .position(|candidate| candidate.name().starts_with(prefix)),
        };
        let matches = prefixes.all().iter().map(first_match).collect();
        Lookup {
            device: *device,
            prefixes,
            supported: Releases::supporting(device),
            matches,
        }
    }

    /// Returns the candidate whose machine code the release takes.
    pub(super) fn matching_code(&self, lookup: &Lookup, release: Release) -> Option<usize> {
        let mut seen = lookup
            .seen_by(release)
            .filter(|_| lookup.supported.contains(release));
        seen.find(|&index| self.candidates[index].has_code_for(&lookup.device, release))
    }

    pub(super) fn decide(&self, lookup: &Lookup, api: Api, release: Release) -> Decision<'_> {
        if !lookup.supported.contains(release) {
            return Decision::new(Verdict::Rejected, Cause::UnsupportedDevice, None);
        }
        let mut situation = Situation {
            device: Some(lookup.device),
            api,
            release,
            has_ir: false,
        };
        let Some(code) = self.matching_code(lookup, release) else {
            let ir = self.first_with_ir(lookup.seen_by(release));
            return self.recompile(
                Decision::new(Verdict::Rejected, Cause::NoMatchingCode, None),
                ir,
                &lookup.device,
                situation,
            );
        };
        let Some(examined) = self.examined(code) else {
            return Decision::new(Verdict::Native, Cause::Sound, Some(code));
        };
        let ir = self.first_with_ir([code].into_iter());
        situation.has_ir = ir.is_some();
        let findings = examined.findings.firsts_in(situation);
        let distrust = findings
            .clone()
            .find(|finding| finding.code == Code::Recompiled);
        // Level Zero decides on a recompile before it decodes the module, and OpenCL after.
        let comes_first = |error: &Finding| {
            distrust.is_none() || situation.loader() == Api::OpenCl && error.code.stops_decoding()
        };
        if let Some(error) = findings
            .clone()
            .find(|finding| finding.is_error() && comes_first(finding))
        {
            return Decision::new(Verdict::Rejected, Cause::Finding(error), Some(code));
        }
        match distrust {
            Some(finding) => self.recompile(
                Decision::new(Verdict::Rejected, Cause::Finding(finding), Some(code)),
                ir,
                &lookup.device,
                situation,
            ),
            None => Decision::new(Verdict::Native, Cause::Sound, Some(code)),
        }
    }

    /// Turns a rejection into a recompile, if there is intermediate code and nothing is known to
    /// stop it.
    fn recompile<'c>(
        &'c self,
        rejection: Decision<'c>,
        ir: Option<usize>,
        device: &Device,
        situation: Situation,
    ) -> Decision<'c> {
        let Some(source) = ir.and_then(|index| self.source(index)) else {
            return rejection;
        };
        let obstacle = source.obstacle(device, situation);
        let verdict = if obstacle.is_some() {
            Verdict::Rejected
        } else {
            Verdict::Recompiled
        };
        Decision {
            verdict,
            ir,
            obstacle,
            ..rejection
        }
    }

    /// Returns the first of these candidates that has intermediate code, or else the archive's
    /// shared code.
    pub(super) fn first_with_ir(&self, indices: impl Iterator<Item = usize>) -> Option<usize> {
        indices
            .chain(self.shared_ir)
            .find(|&index| self.ir_facts(index).is_some())
    }

    fn ir_facts(&self, index: usize) -> Option<IrFacts> {
        *self.sources[index].get_or_init(|| {
            let ir = self.candidates[index].ir()?;
            Some(IrFacts {
                has_way_for_doubles: recompile::has_way_for_doubles(&ir.options),
            })
        })
    }

    fn source(&self, index: usize) -> Option<RecompileSource<'_>> {
        // Shared SPIR-V has no native code of its own, so the first module speaks for it.
        let native = [index]
            .into_iter()
            .chain(0..self.candidates.len())
            .find_map(|index| self.examined(index));
        let mut findings = native.iter().flat_map(|native| native.findings.firsts());
        Some(RecompileSource {
            demands: self.candidates[index].demands(),
            has_way_for_doubles: self.ir_facts(index)?.has_way_for_doubles,
            slm_bytes: native.map_or(0, |native| native.slm_bytes),
            has_imports: findings.any(|finding| finding.code == Code::Unresolved),
        })
    }

    pub(super) fn shared_candidate(&self) -> Option<&Candidate<'a>> {
        self.shared_ir.map(|index| &self.candidates[index])
    }

    pub(super) fn examined(&self, index: usize) -> Option<&Examined> {
        self.candidates[index].examined(self.shared_candidate())
    }
}

impl Lookup {
    pub fn seen_by(&self, release: Release) -> impl Iterator<Item = usize> {
        let tried = self.prefixes.tried_by(release).len();
        self.matches[..tried].iter().copied().flatten()
    }

    pub fn supported(&self) -> Releases {
        self.supported
    }
}

impl<'c> Decision<'c> {
    fn new(verdict: Verdict, cause: Cause<'c>, code: Option<usize>) -> Self {
        Self {
            verdict,
            cause,
            code,
            ir: None,
            obstacle: None,
        }
    }
}

impl fmt::Debug for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members: Vec<_> = self.candidates.iter().map(Candidate::name).collect();
        f.debug_struct("Coverage")
            .field("members", &members)
            .finish_non_exhaustive()
    }
}
