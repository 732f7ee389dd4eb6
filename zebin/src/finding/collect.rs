//! Collects findings, and keeps true counts of those that are too many to list.

use super::{Code, Finding, Scope, Severity, Situation};
use crate::limits::MAX_FINDINGS_PER_CODE;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Display;

/// The findings of one module for one driver.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FindingList {
    /// The findings, errors first. Each code is listed only up to a limit.
    #[cfg_attr(feature = "serde", serde(rename = "findings"))]
    pub listed: Vec<Finding>,
    /// For each code that went past the limit, the number of findings that are not listed.
    pub unlisted: BTreeMap<Code, u64>,
}

impl FindingList {
    #[cfg(feature = "inspect")]
    pub(crate) fn of(finding: Finding) -> Self {
        Self {
            listed: [finding].into(),
            unlisted: BTreeMap::new(),
        }
    }

    /// Adds the findings of the codes that the list does not have yet.
    #[cfg(feature = "inspect")]
    pub(crate) fn add_new(&mut self, mut other: Self) {
        let is_new = |code: Code| self.listed.iter().all(|finding| finding.code != code);
        other.listed.retain(|finding| is_new(finding.code));
        other.unlisted.retain(|&code, _| is_new(code));
        self.listed.extend(other.listed);
        self.listed.sort_by_key(|finding| !finding.is_error());
        self.unlisted.extend(other.unlisted);
    }

    /// Counts the findings of this severity, listed or not.
    pub fn count(&self, severity: Severity) -> u64 {
        let listed = self
            .listed
            .iter()
            .filter(|finding| finding.code.severity() == severity);
        let unlisted = self
            .unlisted
            .iter()
            .filter(|(code, _)| code.severity() == severity);
        listed.count() as u64 + unlisted.map(|(_, count)| count).sum::<u64>()
    }
}

/// The findings of one module for all drivers, each with its scope.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    groups: Vec<Group>,
}

/// The findings that share a code and a scope. There is at least one.
#[derive(Clone, Debug)]
struct Group {
    code: Code,
    scope: Scope,
    listed: Vec<Finding>,
    unlisted: u64,
}

impl Findings {
    /// Adds a finding that holds for every driver.
    pub fn add(&mut self, code: Code, place: impl Display, message: impl Display) {
        self.add_in(Scope::ALWAYS, code, place, message);
    }

    #[cold]
    pub fn add_in(&mut self, scope: Scope, code: Code, place: impl Display, message: impl Display) {
        let group = match self
            .groups
            .iter()
            .position(|group| group.code == code && group.scope == scope)
        {
            Some(index) => &mut self.groups[index],
            None => self.groups.push_mut(Group {
                code,
                scope,
                listed: Vec::new(),
                unlisted: 0,
            }),
        };
        if group.listed.len() < MAX_FINDINGS_PER_CODE {
            group.listed.push(Finding::new(code, place, message));
        } else {
            group.unlisted += 1;
        }
    }

    /// Limits the findings of a code to a scope. The linker, which knows no releases, needs this.
    pub fn narrow(&mut self, code: Code, scope: Scope) {
        for group in self.groups.iter_mut().filter(|group| group.code == code) {
            group.scope = scope;
        }
    }

    /// Returns the first finding of each kind, whatever its scope.
    pub fn firsts(&self) -> impl Iterator<Item = &Finding> {
        self.groups.iter().map(|group| &group.listed[0])
    }

    /// Returns the first finding of each kind that holds in the situation.
    pub fn firsts_in(&self, situation: Situation) -> impl Iterator<Item = &Finding> + Clone {
        self.groups_in(situation).map(|group| &group.listed[0])
    }

    pub fn list(&self, situation: Situation) -> FindingList {
        Self::list_of(self.groups_in(situation))
    }

    /// Lists the findings whatever their scope.
    pub fn list_all(&self) -> FindingList {
        Self::list_of(self.groups.iter())
    }

    fn list_of<'g>(groups: impl Iterator<Item = &'g Group>) -> FindingList {
        let mut list = FindingList::default();
        for group in groups {
            list.listed.extend_from_slice(&group.listed);
            if group.unlisted > 0 {
                *list.unlisted.entry(group.code).or_default() += group.unlisted;
            }
        }
        list.listed.sort_by_key(|finding| !finding.is_error());
        list
    }

    fn groups_in(&self, situation: Situation) -> impl Iterator<Item = &Group> + Clone {
        self.groups
            .iter()
            .filter(move |group| group.scope.includes(&situation))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Api, Release};

    #[test]
    fn counts_stay_true_past_the_limit_and_within_a_scope() {
        let mut findings = Findings::default();
        findings.add_in(
            Scope::ALWAYS.through(Api::OpenCl),
            Code::Unresolved,
            "symbol",
            "it is undefined",
        );
        findings.add(Code::Overlap, "kernel", "two fields overlap");
        for _ in 0..150 {
            findings.add(Code::Simd, "kernel", "simd_size is 7");
        }
        let situation = Situation {
            device: None,
            api: Api::LevelZero,
            release: Release::NEWEST,
            has_ir: false,
        };
        let list = findings.list(situation);
        assert_eq!(list.listed.len(), MAX_FINDINGS_PER_CODE + 1);
        assert_eq!(list.listed[0].code, Code::Simd);
        assert_eq!(
            [list.count(Severity::Error), list.count(Severity::Warning)],
            [150, 1]
        );
        assert_eq!(
            findings
                .list(Situation {
                    api: Api::OpenCl,
                    ..situation
                })
                .count(Severity::Error),
            151
        );
    }
}
