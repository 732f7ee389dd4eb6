//! The zeinfo as a whole: its syntax, version and keys.

use crate::finding::{Code, Findings};
use crate::format::Role;
use crate::{Decoded, Module};
use zeinfo_schema::{Version, ZeInfo, split_as_driver};

const PLACE: &str = "section .ze_info";

/// Decodes the part of the text that the driver reads at load time, and judges the rest too.
pub(super) fn decode_as_driver<'m>(module: &'m Module<'_>, findings: &mut Findings) -> Option<Decoded<'m>> {
    let text = module.zeinfo_text();
    let (early, late) = split_as_driver(text);
    let late_info = ZeInfo::decode(late);
    let is_cut_in_a_line = !late.is_empty()
        && !early.trim_ascii_end().is_empty()
        && !early.rsplit(|&byte| byte == b'\n').next()?.trim_ascii().is_empty();
    if is_cut_in_a_line
        && let Ok(whole) = ZeInfo::decode(text)
        && let Some(kernel) = whole.kernels.iter().find(|kernel| kernel.name.contains("kernels_misc_info"))
    {
        findings.add(
            Code::KernelName,
            format_args!("kernel {}", kernel.name),
            "the driver cuts the zeinfo in the middle of this name",
        );
        return None;
    }
    let info = ZeInfo::decode(early).inspect_err(|error| findings.add(Code::ZeInfoSyntax, PLACE, error)).ok()?;

    let late_policy = late_info.as_ref().ok().and_then(|late| late.l1_cache_policy);
    super::cache_policy::check(module, info.l1_cache_policy.or(late_policy), findings);
    if let Some((line, hides_required_key)) = zeinfo_schema::line_that_hides_keys(early) {
        findings.add(
            if hides_required_key { Code::ZeInfoSyntax } else { Code::LostKeys },
            format_args!("zeinfo line {line}"),
            "after this empty key, the driver silently drops the rest of the kernel",
        );
    }
    match late_info {
        Ok(late)
            if late.version.is_some()
                || !late.kernels.is_empty()
                || !late.functions.is_empty()
                || !late.global_host_access_table.is_empty() =>
        {
            findings.add(Code::LateZeInfo, PLACE, "the driver does not see the keys after kernels_misc_info");
        }
        Ok(_) => {}
        Err(_) if let Some(line) = zeinfo_schema::line_that_aborts(late) => findings.add(
            Code::ZeInfoSyntax,
            format_args!("zeinfo line {}", line + memchr::memchr_iter(b'\n', early).count()),
            "the driver aborts: expected `key: value`",
        ),
        // The whole text gives the right line number.
        Err(error) => findings.add(Code::LateZeInfo, PLACE, ZeInfo::decode(text).err().unwrap_or(error)),
    }
    match info.version {
        Some(version) if version.major != 1 => {
            findings.add(Code::ZeInfoVersion, PLACE, format_args!("the version is {version}"))
        }
        Some(version) if version > Version::CURRENT => {
            findings.add(
                Code::NewerVersion,
                PLACE,
                format_args!("version {version} is newer than {}", Version::CURRENT),
            );
        }
        None if !info.kernels.is_empty() => findings.add(Code::Implausible, PLACE, "it has no version"),
        _ => {}
    }
    // The driver refuses `usage:` without a value, but needs the key only in a global buffer, which is checked later.
    let mut buffers = info.kernels.iter().flat_map(|kernel| &kernel.per_thread_memory_buffers);
    let has_empty_usage = buffers.any(|buffer| buffer.unknown.word("usage") == Some(""));
    for objection in info.objections().into_iter().filter(|objection| !objection.path.starts_with("kernels_misc_info"))
    {
        match objection.word.as_deref() {
            None => findings.add(Code::UnknownKey, &objection.path, "the driver does not know this key"),
            Some("") if objection.path.ends_with(".usage") && !has_empty_usage => {
                findings.add(Code::Implausible, &objection.path, "the value is missing")
            }
            Some("") => findings.add(Code::UnknownValue, &objection.path, "the value is missing"),
            Some(word) => {
                findings.add(Code::UnknownValue, &objection.path, format_args!("the driver does not know {word}"))
            }
        }
    }

    let decoded = Decoded::new(module, info);
    for (section, entry) in module.sections().iter().zip(&decoded.entry_of_section) {
        if section.role == Role::Code && entry.is_none() && section.name != ".text" {
            let reason =
                if text.is_empty() { "the module has no .ze_info" } else { "the zeinfo does not list its kernel" };
            findings.add(
                Code::UnusedCode,
                format_args!("section {}", section.name),
                format_args!("this code cannot be run: {reason}"),
            );
        }
    }
    Some(decoded)
}
