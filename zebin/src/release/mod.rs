//! The releases and APIs of Intel's driver, and what each of them knows.

pub(crate) mod history;
mod set;

pub use set::Releases;

use crate::{Device, Error, Result};
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;
use history::{LENIENT_PATCH, RELEASES};

/// An interface of Intel's driver. The two load files by slightly different rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Api {
    /// Level Zero, which SYCL uses unless it is told otherwise.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "level-zero"))]
    LevelZero,
    /// OpenCL.
    #[cfg_attr(feature = "serde", serde(rename = "opencl"))]
    OpenCl,
}

impl Api {
    /// Both APIs.
    pub const ALL: [Self; 2] = [Self::LevelZero, Self::OpenCl];

    /// Returns the API that this one is not.
    pub fn other(self) -> Self {
        match self {
            Self::LevelZero => Self::OpenCl,
            Self::OpenCl => Self::LevelZero,
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LevelZero => "Level Zero",
            Self::OpenCl => "OpenCL",
        })
    }
}

/// Reads `level-zero` or `opencl`, in any letter case and with any separator.
impl FromStr for Api {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text
            .to_ascii_lowercase()
            .replace(['-', '_', ' '], "")
            .as_str()
        {
            "levelzero" => Ok(Self::LevelZero),
            "opencl" => Ok(Self::OpenCl),
            _ => Err(error!(
                InvalidInput,
                "{text:?} is no API; the two are level-zero and opencl"
            )),
        }
    }
}

/// One release of Intel's driver, such as 24.35. Parse a version to get it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Release {
    /// Its row in the table of releases, which is also its bit in [`Releases`].
    index: u8,
}

impl Release {
    /// The oldest release whose rules are known.
    pub const OLDEST: Self = Self { index: 0 };

    /// The newest release whose rules are known. Later ones are judged like it.
    pub const NEWEST: Self = Self {
        index: RELEASES.len() as u8 - 1,
    };

    /// The long-term builds of 25.18 that accept unknown keys. They have no row of their own in the
    /// table.
    const LENIENT: Self = Self {
        index: RELEASES.len() as u8,
    };

    /// Returns the row for this year and week. In a constant, a release without a row stops the
    /// build.
    const fn of(year: u32, week: u32) -> Self {
        let mut index = 0;
        while RELEASES[index].year != year || RELEASES[index].week != week {
            index += 1;
        }
        Self { index: index as u8 }
    }

    /// Returns the newest release that supports the device.
    pub fn newest_for(device: &Device) -> Self {
        Releases::supporting(device)
            .newest()
            .unwrap_or(Self::NEWEST)
    }

    /// Returns the newest release that is not newer than the version, or `None` if all of them are.
    fn at_or_before(numbers: &[u32]) -> Option<Self> {
        let (index, rest) = match *numbers {
            // Level Zero reports 1.MINOR.BUILD, and then the patch.
            [1, _, build, ref rest @ ..] => {
                (RELEASES.iter().rposition(|row| row.build <= build)?, rest)
            }
            [year, week, ref rest @ ..] => {
                let index = RELEASES
                    .iter()
                    .rposition(|row| [row.year, row.week] <= [year, week])?;
                (index, rest.get(1..).unwrap_or_default())
            }
            _ => return None,
        };
        let release = Self { index: index as u8 };
        let is_lenient = release == LENIENT_PATCH.release
            && numbers.get(2) == Some(&RELEASES[index].build)
            && rest
                .first()
                .is_some_and(|patch| LENIENT_PATCH.patches.contains(patch));
        Some(if is_lenient { Self::LENIENT } else { release })
    }
}

/// Reads `24.35`, a whole version as `clinfo` prints it, or Level Zero's `1.3.30872`.
///
/// A version between two known releases means the earlier one.
impl FromStr for Release {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_digit = |character: char| character.is_ascii_digit();
        let from_first_digit = text.trim_start_matches(|character| !is_digit(character));
        let version = from_first_digit
            .split(|character| !is_digit(character) && !".+".contains(character))
            .next();
        let parts = version.unwrap_or_default().split(['.', '+']);
        let numbers: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
        let is_linux_version = matches!(numbers[..], [17..=99, 1..=53, ..] | [1, _, (1..), ..]);
        if !is_linux_version {
            return Err(error!(
                InvalidInput,
                "{text:?} is no release of Intel's compute runtime; give one such as 24.35 or \
                 24.35.30872.22"
            ));
        }
        Self::at_or_before(&numbers).ok_or_else(|| {
            error!(
                NotFound,
                "release {text:?} is older than {}, the first whose rules zebin knows",
                Self::OLDEST
            )
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match RELEASES.get(usize::from(self.index)) {
            Some(row) => write!(f, "{}.{:02}", row.year, row.week),
            None => {
                let build = RELEASES[usize::from(LENIENT_PATCH.release.index)].build;
                write!(
                    f,
                    "{}.{build}.{}",
                    LENIENT_PATCH.release,
                    LENIENT_PATCH.patches.start()
                )
            }
        }
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Release {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The driver that a question is about. The default is the newest Level Zero that supports each
/// device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Driver {
    /// The API through which the file is loaded.
    pub api: Api,
    /// The release, or `None` for the newest one that supports the device.
    pub release: Option<Release>,
}

impl Driver {
    /// Names a driver by its API and release.
    pub fn new(api: Api, release: Option<Release>) -> Self {
        Self { api, release }
    }

    /// Returns the release that applies to this device.
    pub fn release_for(&self, device: &Device) -> Release {
        self.release.unwrap_or_else(|| Release::newest_for(device))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    #[test]
    fn versions_are_read_as_tools_print_them() {
        for [typed, release] in [
            ["24.35", "24.35"],
            ["24.35.30872.22", "24.35"],
            ["  Driver Version     24.35.030872\r\n", "24.35"],
            ["23.43.27642.40-1ubuntu3", "23.43"],
            ["1.3.30872", "24.35"],
            ["[1.6.33578+15]", "25.18"],
            ["25.18.33578.77", "25.18.33578.76"],
            ["1.6.33578+76", "25.18.33578.76"],
            ["25.5", "25.05"],
            ["24.44", "24.39"],
            ["27.01", "26.27"],
        ] {
            assert_eq!(
                typed.parse::<Release>().unwrap().to_string(),
                release,
                "{typed}"
            );
        }
    }

    #[test]
    fn other_numbers_are_refused() {
        for typed in [
            "",
            "24",
            "latest",
            "32.0.101.6790",
            "1.0.0",
            "24.99",
            "22.14.22890",
            "1.3.22890",
        ] {
            assert!(typed.parse::<Release>().is_err(), "{typed}");
        }
    }

    #[test]
    fn the_default_release_is_the_newest_that_supports_the_device() {
        for [device, release] in [
            ["skl", "24.35"],
            ["icllp", "24.35"],
            ["tgllp", "26.27"],
            ["99.0.0", "26.27"],
        ] {
            assert_eq!(
                Release::newest_for(&Device::find(device).unwrap()).to_string(),
                release
            );
        }
    }
}
