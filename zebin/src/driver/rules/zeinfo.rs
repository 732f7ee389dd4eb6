//! The rules for the zeinfo as a whole: its syntax, version and keys.

use super::cache_policy;
use crate::finding::{Code, Findings, Scope};
use crate::format::Role;
use crate::release::history;
use crate::{Decoded, Module};
use memchr::memmem;
use zeinfo_schema::quirks::{self, DriverParts, HidingKey};
use zeinfo_schema::{ArgType, Objection, Version, ZeInfo};

const PLACE: &str = "section .ze_info";
/// The driver cuts the text at this key, and takes no kernel from what follows.
const CUT: &str = "kernels_misc_info";

/// Decodes the part of the text that the driver reads at load time, and judges the rest too.
pub(super) fn decode_as_driver<'m>(
    module: &'m Module<'_>,
    findings: &mut Findings,
) -> Option<Decoded<'m>> {
    let text = module.zeinfo_text();
    let DriverParts {
        at_load: early,
        on_demand: late,
    } = quirks::split_as_driver(text);
    if let Some(name) = kernel_name_at_cut(text, early) {
        findings.add(
            Code::KernelName,
            format_args!("kernel {name}"),
            "the driver cuts the zeinfo in the middle of this name",
        );
        return None;
    }
    let info = match ZeInfo::decode(early) {
        Ok(info) => info,
        Err(error) => {
            findings.add(Code::ZeInfoSyntax, PLACE, error);
            return None;
        }
    };
    check_hidden_keys(early, findings);
    let late_info = decode_late_part(text, late, findings);
    cache_policy::check(
        module,
        info.l1_cache_policy.or(late_info.l1_cache_policy),
        findings,
    );
    check_version(&info, findings);
    check_unknown(&info, findings);
    check_recent_text(early, findings);
    let decoded = Decoded::new(module, info);
    check_unused_code(&decoded, findings);
    Some(decoded)
}

fn kernel_name_at_cut<'t>(text: &'t [u8], early: &[u8]) -> Option<&'t str> {
    let last_line = early.rsplit(|&byte| byte == b'\n').next()?;
    if early.len() == text.len() || last_line.trim_ascii().is_empty() {
        return None;
    }
    let whole = ZeInfo::decode(text).ok()?;
    whole
        .kernels
        .iter()
        .map(|kernel| kernel.name)
        .find(|name| name.contains(CUT))
}

fn check_hidden_keys(early: &[u8], findings: &mut Findings) {
    if let Some(HidingKey {
        line,
        hides_required_key,
    }) = quirks::key_that_hides_others(early)
    {
        let code = if hides_required_key {
            Code::ZeInfoSyntax
        } else {
            Code::LostKeys
        };
        let message = "after this empty key, the driver silently drops the rest of the kernel";
        findings.add(code, format_args!("zeinfo line {line}"), message);
    }
}

/// Returns what stands after the cut, or nothing if that part is damaged.
fn decode_late_part<'t>(text: &[u8], late: &'t [u8], findings: &mut Findings) -> ZeInfo<'t> {
    match ZeInfo::decode(late) {
        Ok(info) => {
            let has_lists = !info.kernels.is_empty() || !info.functions.is_empty();
            if has_lists || info.version.is_some() || !info.global_host_access_table.is_empty() {
                findings.add(
                    Code::LateZeInfo,
                    PLACE,
                    "the driver does not see the keys after kernels_misc_info",
                );
            }
            return info;
        }
        Err(_) if let Some(line) = quirks::line_that_aborts(late) => {
            let line = line_at(text, text.len() - late.len()) + line - 1;
            findings.add(
                Code::ZeInfoSyntax,
                format_args!("zeinfo line {line}"),
                "the driver aborts: expected `key: value`",
            );
        }
        // The whole text gives the right line number.
        Err(error) => findings.add(
            Code::LateZeInfo,
            PLACE,
            ZeInfo::decode(text).err().unwrap_or(error),
        ),
    }
    ZeInfo::default()
}

fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset]).count()
}

fn check_version(info: &ZeInfo<'_>, findings: &mut Findings) {
    match info.version {
        Some(version) if version.major != 1 => {
            findings.add(
                Code::ZeInfoVersion,
                PLACE,
                format_args!("the version is {version}"),
            );
        }
        Some(version) if version > Version::CURRENT => {
            let message = format_args!("version {version} is newer than {}", Version::CURRENT);
            findings.add(Code::NewerVersion, PLACE, message);
        }
        None if !info.kernels.is_empty() => {
            findings.add(Code::Implausible, PLACE, "it has no version")
        }
        _ => {}
    }
}

/// Reports the keys and values that the newest driver does not know.
fn check_unknown(info: &ZeInfo<'_>, findings: &mut Findings) {
    // The driver refuses `usage:` without a value, but needs the key only in a global buffer, which
    // is checked later.
    let mut buffers = info
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.per_thread_memory_buffers);
    let has_empty_usage = buffers.any(|buffer| buffer.unknown.word("usage") == Some(""));
    for Objection { path, word, .. } in info.objections() {
        if path.starts_with(CUT) {
            continue;
        }
        match word.as_deref() {
            None => {
                let strict = history::REFUSES_UNKNOWN_KEYS;
                findings.add_in(
                    Scope::of(strict),
                    Code::UnknownKey,
                    &path,
                    "the driver does not know this key",
                );
                findings.add_in(
                    Scope::of(!strict),
                    Code::IgnoredKey,
                    &path,
                    "the driver skips this key",
                );
            }
            Some("") if path.ends_with(".usage") && !has_empty_usage => {
                findings.add(Code::Implausible, &path, "the value is missing");
            }
            Some("") => findings.add(Code::UnknownValue, &path, "the value is missing"),
            // The rules for arguments say which releases know this one.
            Some(word)
                if ArgType::from_name(word)
                    .and_then(history::knowing_argument)
                    .is_some() => {}
            Some(word) => findings.add(
                Code::UnknownValue,
                &path,
                format_args!("the driver does not know {word}"),
            ),
        }
    }
}

/// Reports what older releases do not know. It looks at the text, since a key with its default
/// value decodes to nothing.
fn check_recent_text(text: &[u8], findings: &mut Findings) {
    for key in history::RECENT_KEYS {
        if let Some(offset) =
            memmem::find_iter(text, key.name).find(|&offset| is_key_at(text, offset, key.name))
        {
            let scope = Scope::of(history::REFUSES_UNKNOWN_KEYS & !key.known_to);
            let place = format_args!("zeinfo line {}", line_at(text, offset));
            findings.add_in(
                scope,
                Code::DriverRelease,
                place,
                format_args!("the driver does not know the key {}", key.name),
            );
        }
    }
    if let Some(offset) = memmem::find_iter(text, " 0x").find(|&offset| is_value_at(text, offset)) {
        let place = format_args!("zeinfo line {}", line_at(text, offset));
        let message = "the driver does not read hexadecimal numbers";
        findings.add_in(
            Scope::of(!history::READS_HEX_NUMBERS),
            Code::DriverRelease,
            place,
            message,
        );
    }
}

fn line_before(text: &[u8], offset: usize) -> &[u8] {
    // Keys are short, so a look at a few bytes keeps the work linear on a text without line ends.
    const LOOK_BACK: usize = 256;
    let before = &text[offset.saturating_sub(LOOK_BACK)..offset];
    before
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or(before)
        .trim_ascii()
}

fn is_key_at(text: &[u8], offset: usize, key: &str) -> bool {
    let ends_in_colon = text[offset + key.len()..]
        .trim_ascii_start()
        .starts_with(b":");
    ends_in_colon && matches!(line_before(text, offset), b"" | b"-")
}

fn is_value_at(text: &[u8], offset: usize) -> bool {
    let before = line_before(text, offset);
    let is_in_text = before.iter().any(|byte| b"#'\"".contains(byte));
    !is_in_text && before.last().is_some_and(|byte| b":[,".contains(byte))
}

/// Tells whether a string that was decoded from the text stands in quotes there.
pub(super) fn is_quoted(text: &[u8], value: &str) -> bool {
    let offset = value.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    matches!(text.get(offset.wrapping_sub(1)), Some(b'\'' | b'"'))
}

fn check_unused_code(decoded: &Decoded<'_>, findings: &mut Findings) {
    let module = decoded.module();
    let reason = if module.zeinfo_text().is_empty() {
        "the module has no .ze_info"
    } else {
        "the zeinfo does not list its kernel"
    };
    for (index, section) in module.sections().iter().enumerate() {
        if section.role == Role::Code
            && decoded.entry_of_section(index).is_none()
            && section.name != ".text"
        {
            let place = format_args!("section {}", section.name);
            findings.add(
                Code::UnusedCode,
                place,
                format_args!("this code cannot be run: {reason}"),
            );
        }
    }
}
