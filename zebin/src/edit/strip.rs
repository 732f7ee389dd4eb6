//! Drops debug data, intermediate code or devices from a file.

use super::Edited;
use crate::driver::Coverage;
use crate::format::{Format, Role};
use crate::write::archive::{self, NewMember};
use crate::{Archive, Device, Driver, Member, Module, Result, Verdict};
use std::borrow::Cow;
use std::cell::LazyCell;

/// What to drop from a zebin or a fat archive. The default drops nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Strip {
    /// Drop DWARF, vISA text, GTPin data and the compiler's metrics.
    pub debug: bool,
    /// Drop the intermediate code, from which the driver recompiles for other devices.
    pub ir: bool,
    /// If there are any, drop every member that no driver uses on these devices.
    pub keep_devices: Vec<Device>,
    /// The driver whose verdict on the kept devices must not get worse.
    pub driver: Driver,
}

impl Strip {
    /// Strips a zebin or a fat archive. It refuses to lose a device that is to be kept.
    pub fn apply(&self, input: &[u8]) -> Result<Edited> {
        let before = Coverage::of(input);
        for device in &self.keep_devices {
            let outcome = before.outcome(device, self.driver);
            if outcome.verdict == Verdict::Rejected {
                return Err(error!(
                    Refused,
                    "there is nothing to keep for {device}: {}", outcome.reason
                ));
            }
        }
        let bytes = match Format::of(input) {
            Format::Archive => self.strip_archive(input, &before)?,
            _ => self.strip_module(input)?.into_owned(),
        };
        let after = Coverage::of(&bytes);
        for device in &self.keep_devices {
            let old = before.outcome(device, self.driver);
            if after.verdict(device, self.driver) > old.verdict {
                let need = if self.ir {
                    "the SPIR-V"
                } else {
                    "a member that would be dropped"
                };
                return Err(error!(Refused, "{device} needs {need}: {}", old.reason));
            }
        }
        let devices = before.devices();
        let losses = before.table(&devices).losses_to(&after.table(&devices));
        Ok(Edited { bytes, losses })
    }

    fn strip_archive(&self, input: &[u8], coverage: &Coverage<'_>) -> Result<Vec<u8>> {
        let archive = Archive::parse(input)?;
        let used: Vec<_> = self
            .keep_devices
            .iter()
            .flat_map(|device| coverage.members_used_by(device))
            .collect();
        let is_kept = |member: &&Member<'_>| {
            self.keep_devices.is_empty() || used.iter().any(|used| used.offset == member.offset)
        };
        let mut members = Vec::new();
        for member in archive.members().filter(is_kept) {
            let data = match Format::of(member.data) {
                Format::OpenClIr | Format::SpirV if self.ir => continue,
                Format::Zebin => self
                    .strip_module(member.data)
                    .map_err(|error| error.at(&member.name))?,
                _ => member.data.into(),
            };
            members.push(NewMember {
                name: &member.name,
                data,
            });
        }
        if members.is_empty() {
            return Err(error!(
                Refused,
                "the archive has no machine code, so nothing would be left of it"
            ));
        }
        archive::write(&members)
    }

    fn strip_module<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let original = Module::parse(bytes)?;
        let mut module = original.clone();
        module.remove_sections(|section| match section.role {
            Role::Dwarf | Role::VisaText | Role::GtPin | Role::Metrics => self.debug,
            role => self.ir && role.is_for_recompiling(),
        });
        if !module.is_edited {
            return Ok(bytes.into());
        }
        let old_errors = LazyCell::new(|| original.error_codes());
        module.refuse_errors(Driver::default(), |code| old_errors.contains(&code))?;
        Ok(module.to_bytes()?.into())
    }
}
