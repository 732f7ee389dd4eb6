//! Packs a folder into a zebin or a fat archive.

use super::files::{Folder, ReadSoFar};
use super::manifest::{MANIFEST_FILE, Manifest, MemberEntry, NotesEntry, Original, digest};
use super::pack_module::{self, PackedModule, UNKNOWN_EDIT_WARNING};
use super::staleness::ProgramEdit;
use super::{archive, native_devices};
use crate::driver::CoverageChange;
use crate::write::archive::NewMember;
use crate::{Member, Result};
use std::path::{Path, PathBuf};

/// The result of [`pack`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Packed {
    /// The zebin or fat archive.
    pub bytes: Vec<u8>,
    /// What a check warns of, and what was left out and why.
    pub warnings: Vec<String>,
    /// The verdicts that the edit has made worse.
    pub losses: Vec<CoverageChange>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
}

/// Packs a folder that [`unpack`](super::unpack) or a person wrote. It reads nothing outside the
/// folder.
///
/// It refuses a result that the driver would not load, unless the original had the same fault.
pub fn pack(folder: &Path) -> Result<Packed> {
    let is_manifest = folder.is_file() && folder.ends_with(MANIFEST_FILE);
    let path = if is_manifest {
        folder.with_file_name(".")
    } else {
        folder.into()
    };
    let mut so_far = ReadSoFar::default();
    let mut folder = Folder::open(path, &mut so_far)?;
    let manifest = folder.manifest()?;
    let original = manifest.original.clone().unwrap_or_default();
    let packed = if manifest.members.is_empty() {
        pack_module::pack(&mut folder, manifest)?
    } else {
        pack_archive(&mut folder, &manifest, &original)?
    };

    let mut losses = Vec::new();
    if digest(&packed.bytes) != original.digest {
        losses = native_devices::losses(
            &original.native_on,
            packed.with_old_ir.as_deref(),
            &packed.bytes,
        )
        .map_err(|error| folder.in_manifest(error))?;
    }
    Ok(Packed {
        bytes: packed.bytes,
        warnings: packed.warnings,
        losses,
        inputs: so_far.paths,
    })
}

fn pack_archive(
    folder: &mut Folder<'_>,
    manifest: &Manifest,
    original: &Original,
) -> Result<PackedModule> {
    let describes_module = !manifest.sections.is_empty()
        || !manifest.symbols.is_empty()
        || manifest.device.is_some()
        || manifest.notes != NotesEntry::default();
    if describes_module {
        return Err(folder.in_manifest(error!(
            InvalidInput,
            "an archive has only `members`; the rest goes in each member's manifest"
        )));
    }
    let mut parts = Vec::new();
    let mut warnings = Vec::new();
    for entry in &manifest.members {
        let part = pack_member(folder, entry)?;
        warnings.extend(
            part.warnings
                .iter()
                .map(|warning| format!("{}: {warning}", entry.name)),
        );
        parts.push(part);
    }
    let mut members = Vec::new();
    let mut members_with_old_ir = Vec::new();
    for (entry, part) in manifest.members.iter().zip(&parts) {
        members.push(NewMember {
            name: &entry.name,
            data: part.bytes.as_slice().into(),
        });
        members_with_old_ir.push(NewMember {
            name: &entry.name,
            data: part.with_old_ir.as_ref().unwrap_or(&part.bytes).into(),
        });
    }

    let edit = [ProgramEdit::Changed, ProgramEdit::Unknown]
        .into_iter()
        .find(|&edit| parts.iter().any(|part| part.edit == edit));
    let edit = match edit {
        _ if has_new_program(&members, original) => ProgramEdit::Changed,
        Some(edit) => edit,
        None => ProgramEdit::Unchanged,
    };
    match members
        .iter()
        .position(|member| is_original_shared_ir(member, original))
    {
        Some(index) if edit == ProgramEdit::Changed => {
            members.remove(index);
            warnings.push(format!(
                "member {} is left out: its SPIR-V describes the program as it was before the edit",
                Member::GENERIC_IR
            ));
        }
        Some(_) if edit == ProgramEdit::Unknown => warnings.push(UNKNOWN_EDIT_WARNING.into()),
        _ => {}
    }

    let layout = folder.layout(original)?;
    let repack = |members: &[NewMember<'_>]| {
        archive::repack(members, &layout).map_err(|error| folder.in_manifest(error))
    };
    let bytes = repack(&members)?;
    let with_old_ir = if edit == ProgramEdit::Changed {
        Some(repack(&members_with_old_ir)?)
    } else {
        None
    };
    let is_untouched = digest(&bytes) == original.digest;
    let mut hidden = archive::hidden_members(&bytes, &members).into_iter();
    if let Some(name) = hidden.find(|name| !is_untouched && !original.hidden_members.contains(name))
    {
        let error = error!(
            Refused,
            "the driver would not find member {name} on the device that it is for; name it \
             64.IP_VERSION"
        );
        return Err(folder.in_manifest(error));
    }
    Ok(PackedModule {
        bytes,
        with_old_ir,
        edit,
        warnings,
    })
}

/// A member can also be replaced as a whole, and then its own manifest tells of no edit.
fn has_new_program(members: &[NewMember<'_>], original: &Original) -> bool {
    let recorded = &original.member_programs;
    !recorded.is_empty()
        && archive::member_programs(members)
            .iter()
            .any(|program| !recorded.contains(program))
}

/// Shared SPIR-V that the user has added or replaced is taken to describe the edited program.
fn is_original_shared_ir(member: &NewMember<'_>, original: &Original) -> bool {
    let is_format_1 = original.digest.is_empty();
    member.name == Member::GENERIC_IR && (is_format_1 || original.ir_digest == digest(&member.data))
}

fn pack_member(folder: &mut Folder<'_>, entry: &MemberEntry) -> Result<PackedModule> {
    match (&entry.folder, &entry.file) {
        (Some(name), None) => {
            let mut folder = folder.below(name)?;
            let manifest = folder.manifest()?;
            pack_module::pack(&mut folder, manifest)
        }
        (None, Some(file)) => Ok(PackedModule {
            bytes: folder.read(file)?,
            with_old_ir: None,
            edit: ProgramEdit::Unchanged,
            warnings: Vec::new(),
        }),
        _ => Err(folder.in_manifest(error!(
            InvalidInput,
            "member {} needs either a `folder` or a `file`", entry.name
        ))),
    }
}
