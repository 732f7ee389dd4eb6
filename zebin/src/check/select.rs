//! Which module the driver takes for a device, and what it then does.

use super::{Code, Finding, notes};
use crate::format::{FileType, Format};
use crate::{Archive, Decoded, Device, Member, Module};
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::fmt;
use zeinfo_schema::AddressMode;

/// What the driver does with a binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[repr(C)]
pub enum Verdict {
    /// It loads the machine code as it is.
    Native,
    /// It compiles the embedded intermediate code again, silently and slowly.
    Recompiled,
    /// It fails, or aborts the process.
    Rejected,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["native", "recompiled", "rejected"][*self as usize])
    }
}

/// The driver's choice for one device. [`select`] hands it out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection<'a> {
    /// What the Level Zero driver does.
    pub verdict: Verdict,
    /// What the OpenCL driver does. It does not load bindless kernels as they are.
    pub opencl_verdict: Verdict,
    /// The bytes that the driver takes: a zebin if the verdict is native. Empty if it takes nothing.
    pub bytes: &'a [u8],
    /// The member of a fat archive that those are.
    pub member: Option<Member<'a>>,
    /// Why.
    pub reason: String,
}

/// What the driver sees in a file before it decodes anything.
pub(crate) enum Offer {
    Code,
    /// Intermediate code only, for this reason.
    Ir(String),
    Nothing(String),
}

fn offer(bytes: &[u8], device: &Device) -> Offer {
    let module = match Format::of(bytes) {
        Format::SpirV | Format::Bitcode => return Offer::Nothing(Format::of(bytes).refusal().to_string()),
        Format::OpenClIr | Format::PatchTokens => {
            let has_ir = Module::parse_elf(bytes).is_ok_and(|elf| elf.has_ir());
            return if has_ir { Offer::Ir } else { Offer::Nothing }(format!(
                "it holds {}, not a zebin",
                Format::of(bytes)
            ));
        }
        _ => Module::parse(bytes),
    };
    match module {
        Ok(module) => offer_of(&module, device),
        Err(error) => Offer::Nothing(error.to_string()),
    }
}

pub(crate) fn offer_of(module: &Module<'_>, device: &Device) -> Offer {
    let (target, file_type) = (module.target(), module.header().file_type);
    let mismatch = match notes::usable(module) {
        _ if !matches!(file_type, FileType::REL | FileType::ZEBIN_EXE) => {
            return Offer::Nothing(format!("the driver does not load e_type {file_type}"));
        }
        Ok(_) if target.runs_on(device) => return Offer::Code,
        Ok(_) if target.is_named() => format!("it was built for {target}"),
        Ok(_) => "no note names a device".into(),
        Err(error) => error.to_string(),
    };
    if module.has_ir() { Offer::Ir(mismatch) } else { Offer::Nothing(mismatch + ", and has no SPIR-V") }
}

/// The prefixes by which a 64-bit driver looks for members, in order. It sees only the first match of each.
pub(crate) fn member_prefixes(device: &Device) -> Vec<String> {
    let (ip, own) = (device.ip_version, device.family.abbreviation);
    // It also tries the builds that run on the family's alphabetically first product, by their own first acronym.
    // So Lunar Lake finds `64.bmg`, and Meteor Lake `64.arl`.
    let products = Device::all().iter().filter(|it| it.products().next().is_some());
    let named = products.flat_map(|it| it.acronyms().map(move |acronym| (acronym, it.ip_version)));
    let first = named.filter(|(acronym, _)| acronym.strip_prefix(own).is_some_and(|rest| rest.starts_with('-'))).min();
    let compatible = Device::all().iter().filter(|it| first.is_some_and(|(_, first)| it.also_runs_on.contains(&first)));
    let mut prefixes = Vec::new();
    for family in [own].into_iter().chain(compatible.filter_map(|it| it.acronyms().min()?.split('-').next())) {
        let release = format!("{}.{}", ip.architecture(), ip.release());
        for name in [ip.to_string(), format!("{family}.{}", ip.revision()), release, family.into()]
            .map(|name| format!("64.{name}"))
        {
            if !prefixes.contains(&name) {
                prefixes.push(name);
            }
        }
    }
    prefixes
}

/// The members that the driver looks at, in order.
pub(crate) fn candidates<'m, T>(
    members: &'m [T],
    name: impl Fn(&T) -> &str,
    device: &Device,
) -> impl Iterator<Item = &'m T> {
    member_prefixes(device)
        .into_iter()
        .filter_map(move |prefix| members.iter().find(|member| name(member).starts_with(&prefix)))
}

/// Tells what Intel's driver does with a zebin or fat archive on a device.
pub fn select<'a>(bytes: &'a [u8], device: Device) -> Selection<'a> {
    let mut selection = choose(bytes, &device);
    if let (Verdict::Native, Ok(module)) = (selection.verdict, Module::parse(selection.bytes)) {
        let (findings, decoded) = module.check_and_decode();
        selection.judge(bytes, &findings, decoded.as_ref());
    }
    selection
}

impl<'a> Selection<'a> {
    fn new(verdict: Verdict, bytes: &'a [u8], member: Option<&Member<'a>>, reason: String) -> Self {
        Self { verdict, opencl_verdict: verdict, bytes, member: member.cloned(), reason }
    }

    /// Completes a choice with what checking the chosen module of `program` found.
    pub(crate) fn judge(&mut self, program: &[u8], findings: &[Finding], decoded: Option<&Decoded<'_>>) {
        let is_shared_ir = |member: &Member<'_>| member.name.starts_with(Member::GENERIC_IR);
        let without_native_code = || {
            let has_ir = decoded.is_some_and(|decoded| decoded.module.has_ir())
                || Archive::parse(program).is_ok_and(|archive| archive.members().any(is_shared_ir));
            if has_ir { Verdict::Recompiled } else { Verdict::Rejected }
        };
        let distrust = findings.iter().find(|finding| matches!(finding.code, Code::Recompiled | Code::CachePolicy));
        let mut fields = decoded.iter().flat_map(|it| &it.zeinfo.kernels).flat_map(|it| &it.payload_arguments);
        if let Some(finding) = distrust.or(findings.iter().find(|it| it.is_error() && it.code != Code::Gate)) {
            self.verdict = if distrust.is_some() { without_native_code() } else { Verdict::Rejected };
            (self.opencl_verdict, self.reason) = (self.verdict, finding.to_string());
        } else if fields.any(|field| field.addrmode == Some(AddressMode::Bindless)) {
            self.opencl_verdict = without_native_code();
        }
    }
}

/// The driver's choice by names and notes alone. A native one can still fail to decode.
pub(crate) fn choose<'a>(bytes: &'a [u8], device: &Device) -> Selection<'a> {
    let native_reason =
        |bytes| format!("built for {}", Module::parse(bytes).map(|module| module.target()).unwrap_or_default());
    if Format::of(bytes) != Format::Archive {
        return match offer(bytes, device) {
            Offer::Code => Selection::new(Verdict::Native, bytes, None, native_reason(bytes)),
            Offer::Ir(reason) => Selection::new(Verdict::Recompiled, bytes, None, reason),
            Offer::Nothing(reason) => Selection::new(Verdict::Rejected, &[], None, reason),
        };
    }
    let members: Vec<_> = match Archive::parse(bytes) {
        Ok(archive) => archive.members().cloned().collect(),
        Err(error) => return Selection::new(Verdict::Rejected, &[], None, error.to_string()),
    };
    let (mut source, mut reason) = (None, None);
    for member in candidates(&members, |member| &member.name, device) {
        match offer(member.data, device) {
            Offer::Code => {
                return Selection::new(Verdict::Native, member.data, Some(member), native_reason(member.data));
            }
            Offer::Ir(why) if source.is_none() => (source, reason) = (Some(member), Some(why)),
            Offer::Ir(why) | Offer::Nothing(why) => reason = reason.or(Some(format!("member {}: {why}", member.name))),
        }
    }
    let mut reason = reason.unwrap_or_else(|| "no member has a name that the driver looks for".into());
    if let Some(hidden) = members.iter().find(|member| matches!(offer(member.data, device), Offer::Code)) {
        let family =
            Module::parse(hidden.data).ok().and_then(|module| module.target().family()).unwrap_or(device.family);
        let names = [format!("64.{}", family.abbreviation), format!("64.{}", device.ip_version)];
        let is_free = member_prefixes(device).contains(&names[0])
            && !members.iter().any(|member| member.name.starts_with(&names[0]));
        reason += &format!(
            "; member {} would load under the name {} (`zebin merge` renames it)",
            hidden.name,
            names[usize::from(!is_free)]
        );
    }
    let shared = members.iter().find(|member| member.name.starts_with(Member::GENERIC_IR));
    match source.or(shared.filter(|shared| {
        matches!(offer(shared.data, device), Offer::Ir(_)) || Format::of(shared.data) == Format::SpirV
    })) {
        Some(member) => Selection::new(Verdict::Recompiled, member.data, Some(member), reason),
        None => Selection::new(Verdict::Rejected, &[], None, reason),
    }
}
