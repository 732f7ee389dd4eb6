//! Sets of driver releases.

use super::Release;
use super::history::LENIENT_PATCH;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;
use core::ops::{BitAnd, BitOr, Not};

/// A set of driver releases. It is shown as in "24.45 to 25.31".
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Releases(u64);

/// Releases that follow one another without a gap.
pub(crate) struct Run {
    pub first: Release,
    pub last: Release,
}

impl Releases {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Every known release.
    pub const ALL: Self = Self::between(Release::OLDEST, Release::NEWEST);

    /// Returns the releases from `first` to `last`, both included.
    pub const fn between(first: Release, last: Release) -> Self {
        let regular = Self(((2 << last.index) - 1) & !((1 << first.index) - 1));
        if regular.contains(LENIENT_PATCH.release) {
            Self(regular.0 | Self::only(Release::LENIENT).0)
        } else {
            regular
        }
    }

    /// Returns the set with just this release.
    pub const fn only(release: Release) -> Self {
        Self(1 << release.index)
    }

    pub(super) const fn without(self, release: Release) -> Self {
        Self(self.0 & !Self::only(release).0)
    }

    /// Tells whether the release is in the set.
    pub const fn contains(self, release: Release) -> bool {
        self.0 & Self::only(release).0 != 0
    }

    /// Tells whether the set has no release.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Returns each release of the set.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Release> {
        let all = (0..=Release::LENIENT.index).map(|index| Release { index });
        all.filter(move |&release| self.contains(release))
    }

    /// Returns the set without the long-term builds, which people do not count as a release of
    /// their own.
    pub(crate) fn regular(self) -> Self {
        self.without(Release::LENIENT)
    }

    pub(crate) fn newest(self) -> Option<Release> {
        self.regular().iter().next_back()
    }

    pub(crate) fn runs(self) -> Vec<Run> {
        let shown = if self.regular().is_empty() {
            self
        } else {
            self.regular()
        };
        let mut runs: Vec<Run> = Vec::new();
        for release in shown.iter() {
            match runs.last_mut() {
                Some(run) if run.last.index + 1 == release.index => run.last = release,
                _ => runs.push(Run {
                    first: release,
                    last: release,
                }),
            }
        }
        runs
    }

    /// Describes the set with its noun, as in "release 22.43" or "releases 24.45 to 25.31".
    pub fn described(self) -> String {
        let noun = if self.regular().iter().count() > 1 {
            "releases"
        } else {
            "release"
        };
        format!("{noun} {self}")
    }
}

impl BitOr for Releases {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Releases {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Releases {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0) & Self::ALL
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = *self;
        if first == last {
            write!(f, "{first}")
        } else if first == Release::OLDEST && last != Release::NEWEST {
            write!(f, "up to {last}")
        } else {
            write!(f, "{first} to {last}")
        }
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs: Vec<_> = self.runs().iter().map(ToString::to_string).collect();
        f.write_str(&runs.join(" and "))
    }
}

impl fmt::Debug for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// In JSON, the set is the list of its releases.
#[cfg(feature = "serde")]
impl serde::Serialize for Releases {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(first: &str, last: &str) -> Releases {
        Releases::between(first.parse().unwrap(), last.parse().unwrap())
    }

    #[test]
    fn a_set_is_shown_as_its_runs() {
        assert_eq!(
            between("24.45", "25.31").described(),
            "releases 24.45 to 25.31"
        );
        assert_eq!(between("22.43", "22.43").described(), "release 22.43");
        assert_eq!(
            (!between("24.45", "25.31")).to_string(),
            "up to 24.39 and 25.35 to 26.27"
        );
    }

    #[test]
    fn a_range_around_25_18_has_its_long_term_builds() {
        let lenient = "25.18.33578.77".parse().unwrap();
        assert!(between("25.18", "25.18").contains(lenient));
        assert!(!between("25.22", "26.27").contains(lenient));
    }
}
