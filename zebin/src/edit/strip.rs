use super::lost_recompilation;
use crate::check::select::choose;
use crate::format::{Format, Role};
use crate::write::archive;
use crate::{Archive, Device, Module, Result, Verdict};
use std::borrow::Cow;

/// What to drop from a zebin or a fat archive.
#[derive(Clone, Debug, Default)]
pub struct Strip {
    /// DWARF, vISA text, GTPin data and the compiler's metrics.
    pub debug: bool,
    /// The intermediate code, from which the driver recompiles for other devices.
    pub ir: bool,
    /// If any are given, every member that none of these devices would load.
    pub keep_devices: Vec<Device>,
}

/// The result of [`Strip::apply`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stripped {
    /// The new file.
    pub bytes: Vec<u8>,
    /// The known devices that recompiled the old file and reject the new one.
    pub lost_recompilation: Vec<Device>,
}

impl Strip {
    /// Strips a zebin or a fat archive.
    pub fn apply(&self, input: &[u8]) -> Result<Stripped> {
        let mut kept = Vec::new();
        for device in &self.keep_devices {
            let choice = choose(input, device);
            match choice.verdict {
                Verdict::Rejected => {
                    return Err(error!(Refused, "there is nothing to keep for {device}: {}", choice.reason));
                }
                Verdict::Recompiled if self.ir => {
                    return Err(error!(Refused, "{device} needs the SPIR-V: {}", choice.reason));
                }
                _ => kept.extend(choice.member),
            }
        }
        let bytes = if Format::of(input) == Format::Archive {
            let archive = Archive::parse(input)?;
            let mut members = Vec::new();
            for member in
                archive.members().filter(|member| kept.is_empty() || kept.iter().any(|it| it.offset == member.offset))
            {
                match Format::of(member.data) {
                    Format::OpenClIr | Format::SpirV if self.ir => {}
                    Format::OpenClIr | Format::SpirV => members.push((&*member.name, member.data.into())),
                    _ => {
                        members.push((&member.name, self.module(member.data).map_err(|error| error.at(&member.name))?))
                    }
                }
            }
            archive::write(&members.iter().map(|(name, data)| (*name, &**data)).collect::<Vec<_>>())?
        } else {
            self.module(input)?.into_owned()
        };

        let may_lose = self.ir || !kept.is_empty();
        let lost_recompilation = if may_lose { lost_recompilation(input, &bytes).collect() } else { Vec::new() };
        Ok(Stripped { bytes, lost_recompilation })
    }

    fn module<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let original = Module::parse(bytes)?;
        let mut module = original.clone();
        module.remove_sections(|section| match section.role {
            Role::Dwarf | Role::VisaText | Role::GtPin | Role::Metrics => self.debug,
            Role::SpirV | Role::Pisa | Role::SpecConstantIds | Role::SpecConstantValues => self.ir,
            _ => false,
        });
        let old_errors = std::cell::LazyCell::new(|| original.error_codes());
        module.refuse_errors(|code| old_errors.contains(&code))?;
        Ok(if module.is_edited { module.to_bytes()?.into() } else { bytes.into() })
    }
}
