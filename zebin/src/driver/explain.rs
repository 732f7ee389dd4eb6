//! Puts a driver's decision into words.

use super::candidate::Candidate;
use super::coverage::{Cause, Decision, Lookup, Shape};
use super::{Coverage, Verdict, recompile};
use crate::release::history;
use crate::{Api, Device, Driver, Member, Release, Releases};
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

/// What one driver does with a file on one device, and why. [`Coverage::outcome`] returns it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// What the driver does.
    pub verdict: Verdict,
    /// The bytes that it takes: a module, or what it compiles again. They are empty if it takes
    /// nothing.
    pub bytes: &'a [u8],
    /// The member of a fat archive that has those bytes.
    pub member: Option<Member<'a>>,
    /// Why it does that.
    pub reason: String,
    /// The start of the reason, without what is expected of a recompile.
    #[cfg_attr(
        not(feature = "ocloc"),
        expect(dead_code, reason = "only a trial compile needs it")
    )]
    pub(crate) cause: String,
}

/// Releases that do not take a file natively, all for one reason. [`Coverage::other_releases`]
/// returns them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct OtherReleases {
    /// The releases.
    pub releases: Releases,
    /// What they do instead.
    pub verdict: Verdict,
    /// Why they do that. It names no place, so it is the same for all programs with that cause.
    pub reason: String,
}

impl<'a> Coverage<'a> {
    /// Returns what a driver does with the file on a device, with the member that it takes and the
    /// reason.
    pub fn outcome(&self, device: &Device, driver: Driver) -> Outcome<'a> {
        let lookup = self.look_up(device);
        let release = driver.release_for(device);
        let decision = self.decide(&lookup, driver.api, release);
        let cause = self.cause_in_words(&decision, &lookup, release);
        let mut reason = cause.clone();
        if let Some(obstacle) = decision.obstacle {
            reason += &format!("; its SPIR-V cannot serve, since {obstacle}");
        } else if let Some(source) = decision.ir.map(|index| &self.candidates[index]) {
            let options = source.ir().map(|ir| ir.options).unwrap_or_default();
            reason += &format!(
                "; {}",
                recompile::caveat(source.demands(), &options, device)
            );
        }
        let taken = decision
            .code
            .or(decision.ir)
            .map(|index| &self.candidates[index]);
        Outcome {
            verdict: decision.verdict,
            bytes: taken.map_or(&[], |taken| taken.bytes),
            member: taken.and_then(|taken| taken.member.clone()),
            reason,
            cause,
        }
    }

    /// Returns the releases that support the device but would not take the file natively, grouped
    /// by their reason.
    pub fn other_releases(&self, device: &Device, api: Api) -> Vec<OtherReleases> {
        let lookup = self.look_up(device);
        let mut groups: Vec<OtherReleases> = Vec::new();
        for release in lookup.supported().iter() {
            let decision = self.decide(&lookup, api, release);
            if decision.verdict == Verdict::Native {
                continue;
            }
            let reason = match decision.cause {
                Cause::Finding(finding) => &finding.message,
                _ => self.reason_for_no_code(&lookup, release),
            };
            let only = Releases::only(release);
            match groups
                .iter_mut()
                .find(|group| group.verdict == decision.verdict && group.reason == reason)
            {
                Some(group) => group.releases = group.releases | only,
                None => groups.push(OtherReleases {
                    releases: only,
                    verdict: decision.verdict,
                    reason: reason.into(),
                }),
            }
        }
        groups
    }

    fn reason_for_no_code(&self, lookup: &Lookup, release: Release) -> &'static str {
        if self.hidden_code(&lookup.device, release).is_some() {
            "the driver does not look for the member's name"
        } else if !history::READS_IP_VERSION_NOTE.contains(release) {
            "the driver needs a note with the product family or the gfx core"
        } else {
            "the driver does not take a build for another device"
        }
    }

    fn cause_in_words(&self, decision: &Decision<'_>, lookup: &Lookup, release: Release) -> String {
        match decision.cause {
            Cause::Finding(finding) => finding.to_string(),
            Cause::UnsupportedDevice => unsupported(&lookup.device, release),
            Cause::Sound => match decision
                .code
                .and_then(|index| self.candidates[index].target())
            {
                Some(target) => format!("built for {target}"),
                None => "it holds patch tokens, which zebin cannot examine".into(),
            },
            Cause::NoMatchingCode => match &self.shape {
                Shape::Damaged(reason) => reason.clone(),
                Shape::Single => self.candidates[0].mismatch(),
                Shape::Archive => self.mismatch_of_archive(decision, lookup, release),
            },
        }
    }

    fn mismatch_of_archive(
        &self,
        decision: &Decision<'_>,
        lookup: &Lookup,
        release: Release,
    ) -> String {
        let compiled = lookup
            .seen_by(release)
            .find(|&index| Some(index) == decision.ir);
        let mut reason = match (compiled, lookup.seen_by(release).next()) {
            (Some(index), _) => self.candidates[index].mismatch(),
            (None, Some(index)) => format!(
                "member {}: {}",
                self.candidates[index].name(),
                self.candidates[index].mismatch()
            ),
            (None, None) => "no member has a name that the driver looks for".into(),
        };
        if let Some(hidden) = self.hidden_code(&lookup.device, release) {
            let name = self.better_name(hidden, lookup, release);
            reason += &format!(
                "; member {} would load under the name {name} (`zebin merge` renames it)",
                hidden.name()
            );
        }
        reason
    }

    /// Returns a member that the device could load, if the driver only looked at it.
    fn hidden_code(&self, device: &Device, release: Release) -> Option<&Candidate<'a>> {
        self.candidates
            .iter()
            .find(|candidate| candidate.has_code_for(device, release))
    }

    fn better_name(&self, hidden: &Candidate<'_>, lookup: &Lookup, release: Release) -> String {
        let family = hidden
            .target()
            .and_then(|target| target.family())
            .unwrap_or(lookup.device.family);
        let family_name = format!("64.{}", family.abbreviation);
        let is_tried = lookup.prefixes.tried_by(release).contains(&family_name);
        let is_taken = self
            .candidates
            .iter()
            .any(|candidate| candidate.name().starts_with(&family_name));
        if is_tried && !is_taken {
            family_name
        } else {
            format!("64.{}", lookup.device.ip_version)
        }
    }
}

pub(super) fn unsupported(device: &Device, release: Release) -> String {
    format!(
        "release {release} does not support {device}, which needs {}",
        Releases::supporting(device).described()
    )
}
