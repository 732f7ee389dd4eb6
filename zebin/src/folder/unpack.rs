//! Writes a module or an archive into a folder.

use super::describe::{Description, PayloadFile, describe};
use super::manifest::{
    FORMAT_VERSION, LAYOUT_FILE, MANIFEST_FILE, Manifest, MemberEntry, Original, digest,
};
use super::{archive, native_devices, to_text, yaml};
use crate::format::{Format, Role};
use crate::output::{self, FileNames};
use crate::write::archive::NewMember;
use crate::{Archive, Error, Member, Module, Result, Section, parallel};
use std::fs;
use std::ops::Range;
use std::path::Path;

/// Each thread writes this many files at a time.
const FILES_PER_JOB: usize = 64;

/// How code is written.
#[derive(Clone, Copy, PartialEq)]
enum CodeForm {
    Binary,
    Text,
}

struct Unpacker {
    form: CodeForm,
    warnings: Vec<String>,
}

/// Writes a zebin, or a fat archive with a folder for each member, into a new or empty folder.
pub fn unpack(bytes: &[u8], folder: &Path) -> Result<()> {
    Unpacker::run(CodeForm::Binary, bytes, folder)?;
    Ok(())
}

/// Does the same, with the code as assembly text in which instructions can be added and removed.
///
/// It returns a warning for each kernel whose code has to stay binary.
pub fn unpack_as_text(bytes: &[u8], folder: &Path) -> Result<Vec<String>> {
    Unpacker::run(CodeForm::Text, bytes, folder)
}

impl Unpacker {
    fn run(form: CodeForm, bytes: &[u8], folder: &Path) -> Result<Vec<String>> {
        let mut unpacker = Self {
            form,
            warnings: Vec::new(),
        };
        if Format::of(bytes) == Format::Archive {
            let archive = Archive::parse(bytes)?;
            output::write_folder(folder, |folder| {
                let manifest = unpack_archive(bytes, &archive, folder, &mut unpacker)?;
                write_manifest(folder, manifest, Some(bytes))
            })?;
        } else {
            let module = Module::parse(bytes)?;
            output::write_folder(folder, |folder| {
                let manifest = unpack_module(&module, folder, &mut unpacker)?;
                write_manifest(folder, manifest, Some(bytes))
            })?;
        }
        Ok(unpacker.warnings)
    }
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    fs::write(folder.join(name), bytes).map_err(Error::io(name.as_ref()))
}

/// `program` is what the driver would be given. A member of an archive has none of its own.
fn write_manifest(folder: &Path, mut manifest: Manifest, program: Option<&[u8]>) -> Result<()> {
    if let Some(program) = program {
        manifest.original.get_or_insert_default().native_on = native_devices::record(program);
    }
    write(
        folder,
        MANIFEST_FILE,
        yaml::write_manifest(&manifest)?.as_bytes(),
    )
}

fn write_layout(folder: &Path, manifest: &mut Manifest, layout: &[u8]) -> Result<()> {
    manifest.original.get_or_insert_default().layout = Some(LAYOUT_FILE.into());
    write(folder, LAYOUT_FILE, &zstd::bulk::compress(layout, 1)?)
}

/// Writes the payloads, and returns the manifest.
fn unpack_module(module: &Module<'_>, folder: &Path, unpacker: &mut Unpacker) -> Result<Manifest> {
    let mut description = describe(module);
    if !packs_back(&description, &[], module) {
        let layout = without_payloads(module);
        if !packs_back(&description, &layout, module) {
            return Err(error!(
                Malformed,
                "its sections overlap its headers or tables in a way that a manifest cannot record"
            ));
        }
        write_layout(folder, &mut description.manifest, &layout)?;
    }
    if unpacker.form == CodeForm::Text {
        unpacker
            .warnings
            .extend(to_text::convert(&mut description, module)?);
    }
    let Description {
        manifest, files, ..
    } = description;
    parallel::map_in_order(
        files.chunks(FILES_PER_JOB),
        None,
        |_| 0,
        |files| write_files(folder, files),
        |outcome| outcome,
    )?;
    Ok(manifest)
}

fn write_files(folder: &Path, files: &[PayloadFile<'_>]) -> Result<()> {
    for file in files {
        write(folder, &file.name, &file.bytes)?;
    }
    Ok(())
}

fn packs_back(description: &Description<'_>, layout: &[u8], original: &Module<'_>) -> bool {
    let files = description.files.iter();
    let payloads = files
        .map(|file| (file.name.as_str(), &*file.bytes))
        .collect();
    let Ok(module) = description.manifest.clone().assemble(&payloads, layout) else {
        return false;
    };
    module.plan().is_ok_and(|plan| plan.gives(original.source))
}

/// Returns the module's file with zeros in place of its payloads.
fn without_payloads(module: &Module<'_>) -> Vec<u8> {
    let mut layout = module.source.to_vec();
    let stored = module
        .sections()
        .iter()
        .filter(|section| !section.data.is_empty());
    for section in stored.clone() {
        layout[extent(section)].fill(0);
    }
    // The tables come last, since nGEN lays a DWARF section over its string table.
    for table in stored.filter(|section| matches!(section.role, Role::Names | Role::Symbols)) {
        layout[extent(table)].copy_from_slice(&table.data);
    }
    layout
}

fn extent(section: &Section<'_>) -> Range<usize> {
    section.offset as usize..section.offset as usize + section.data.len()
}

/// Writes the members, and returns the manifest.
fn unpack_archive(
    bytes: &[u8],
    archive: &Archive<'_>,
    folder: &Path,
    unpacker: &mut Unpacker,
) -> Result<Manifest> {
    let mut names = FileNames::default();
    names.make(MANIFEST_FILE, "");
    names.make(LAYOUT_FILE, "");
    let mut entries = Vec::new();
    for member in archive.members() {
        entries.push(
            unpack_member(member, folder, &mut names, unpacker)
                .map_err(|error| error.at(&member.name))?,
        );
    }

    let members: Vec<_> = archive
        .members()
        .map(|member| NewMember {
            name: &member.name,
            data: member.data.into(),
        })
        .collect();
    let shared_ir = archive
        .members()
        .find(|member| member.name == Member::GENERIC_IR);
    let original = Original {
        digest: digest(bytes),
        ir_digest: shared_ir
            .map(|member| digest(member.data))
            .unwrap_or_default(),
        member_programs: if shared_ir.is_some() {
            archive::member_programs(&members)
        } else {
            Vec::new()
        },
        hidden_members: archive::hidden_members(bytes, &members),
        ..Original::default()
    };
    let mut manifest = Manifest {
        format_version: Some(FORMAT_VERSION),
        members: entries,
        original: Some(original),
        ..Manifest::default()
    };
    if !archive::repack(&members, &[]).is_ok_and(|packed| packed == bytes) {
        let mut layout = bytes.to_vec();
        for member in archive.members() {
            layout[member.offset..][..member.data.len()].fill(0);
        }
        write_layout(folder, &mut manifest, &layout)?;
    }
    Ok(manifest)
}

fn unpack_member(
    member: &Member<'_>,
    folder: &Path,
    names: &mut FileNames,
    unpacker: &mut Unpacker,
) -> Result<MemberEntry> {
    let entry = MemberEntry {
        name: member.name.to_string(),
        ..MemberEntry::default()
    };
    let Ok(module) = Module::parse(member.data) else {
        let file = names.make(&member.name, ".bin");
        write(folder, &file, member.data)?;
        return Ok(MemberEntry {
            file: Some(file),
            ..entry
        });
    };
    let name = names.make(&member.name, "");
    let path = folder.join(&name);
    fs::create_dir(&path).map_err(Error::io(&path))?;
    write_manifest(&path, unpack_module(&module, &path, unpacker)?, None)?;
    Ok(MemberEntry {
        folder: Some(name),
        ..entry
    })
}
