//! The rules for the compatibility notes.

use crate::finding::{Code, Findings};
use crate::format::{EM_INTELGT, NoteType};
use crate::runtime::IabLayout;
use crate::{Device, Module, Note, Notes, Result, Target};
use zeinfo_schema::Version;

const PLACE: &str = "section .note.intelgt.compat";

/// Returns the notes if the driver can use them. Otherwise the module matches no device.
pub(crate) fn usable<'m>(module: &'m Module<'_>) -> Result<Notes<'m>> {
    if module.header().machine != EM_INTELGT {
        return Ok(Notes::default());
    }
    let notes = module.notes()?;
    if let Some(text) = notes.zeinfo_version
        && Version::parse(text).is_none_or(|version| version.major != 1)
    {
        return Err(error!(Malformed, "the version note says {text:?}"));
    }
    Ok(notes)
}

pub(super) fn check(module: &Module<'_>, findings: &mut Findings) {
    let notes = match usable(module) {
        Ok(notes) => notes,
        Err(error) => return findings.add(Code::Notes, PLACE, error),
    };
    for note in module.raw_notes().unwrap_or_default() {
        if let Some(problem) = reason_to_ignore(&note) {
            findings.add(
                Code::IgnoredNote,
                PLACE,
                format_args!("note {} {problem}", note.kind),
            );
        }
    }
    check_target(&module.target(), findings);
    if let Some(Err(error)) = notes.iab_version.map(IabLayout::new) {
        findings.add(Code::UnknownIabVersion, PLACE, error);
    }
}

fn reason_to_ignore(note: &Note<'_>) -> Option<&'static str> {
    if !note.is_intel() {
        Some("has an owner other than `IntelGT`")
    } else if note.kind == NoteType::ZEINFO_VERSION {
        note.text().is_none().then_some("is no terminated text")
    } else if note.kind.name().is_none() {
        Some("has an unknown type")
    } else {
        (note.data.len() != size_of::<u32>()).then_some("does not hold 4 bytes")
    }
}

fn check_target(target: &Target, findings: &mut Findings) {
    if !target.is_named() {
        return findings.add(
            Code::NoTarget,
            PLACE,
            "no note names a device, so the module loads on none",
        );
    }
    if !target.devices().is_empty() {
        return;
    }
    // An unknown number may belong to a newer GPU, but two known ones that disagree fit none.
    let families = || Device::all().iter().map(|device| device.family);
    let knows_family =
        families().any(|family| Some(family.product_family) == target.product_family);
    let knows_core = families().any(|family| Some(family.core.number()) == target.gfx_core);
    let code = if knows_family && knows_core {
        Code::NoTarget
    } else {
        Code::Implausible
    };
    findings.add(
        code,
        PLACE,
        "no known device has this product family, gfx core and stepping",
    );
}
