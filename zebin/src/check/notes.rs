//! The compatibility notes.

use crate::finding::{Code, Findings};
use crate::format::{EM_INTELGT, NoteType};
use crate::runtime::IabLayout;
use crate::{Module, Notes, Result};
use zeinfo_schema::Version;

const PLACE: &str = "section .note.intelgt.compat";

/// Notes that the driver cannot use match no device.
pub(super) fn usable<'m>(module: &'m Module<'_>) -> Result<Notes<'m>> {
    match module.notes() {
        _ if module.header().machine != EM_INTELGT => Ok(Notes::default()),
        Ok(Notes { zeinfo_version: Some(text), .. })
            if Version::parse(text).is_none_or(|version| version.major != 1) =>
        {
            Err(error!(Malformed, "the version note says {text:?}"))
        }
        notes => notes,
    }
}

pub(super) fn check(module: &Module<'_>, findings: &mut Findings) {
    let notes = match usable(module) {
        Ok(notes) => notes,
        Err(error) => return findings.add(Code::Notes, PLACE, error),
    };
    for note in module.raw_notes().unwrap_or_default() {
        let problem = match note.kind {
            _ if !note.is_intel() => "has an owner other than `IntelGT`",
            NoteType::ZEINFO_VERSION if note.text().is_none() => "is no terminated text",
            NoteType::ZEINFO_VERSION => continue,
            kind if kind.name().is_none() => "has an unknown type",
            _ if note.data.len() != 4 => "does not hold 4 bytes",
            _ => continue,
        };
        findings.add(Code::IgnoredNote, PLACE, format_args!("note {} {problem}", note.kind));
    }

    let target = module.target();
    if !target.is_named() {
        findings.add(Code::NoTarget, PLACE, "no note names a device, so the module loads on none");
    } else if target.ip_version.is_none() && target.devices().is_empty() {
        let both_known = [(target.product_family, None), (None, target.gfx_core)].map(|(product_family, gfx_core)| {
            crate::Target { product_family, gfx_core, ..Default::default() }.family().is_some()
        });
        let code = if both_known == [true; 2] { Code::NoTarget } else { Code::Implausible };
        findings.add(code, PLACE, "no known device has this product family, gfx core and stepping");
    }
    if let Some(Err(error)) = notes.iab_version.map(IabLayout::new) {
        findings.add(Code::UnknownIabVersion, PLACE, error);
    }
}
