use super::describe::describe;
use super::manifest::*;
use super::pack::{hidden_members, repack_archive};
use super::yaml;
use crate::format::{Format, Role};
use crate::output::{self, FileNames};
use crate::{Archive, Error, Module, Result, parallel};
use std::fs;
use std::ops::Range;
use std::path::Path;

/// Writes a zebin, or a fat archive with a folder per member, into a new or empty folder.
pub fn unpack(bytes: &[u8], folder: &Path) -> Result<()> {
    if Format::of(bytes) == Format::Archive {
        let archive = Archive::parse(bytes)?;
        output::write_folder(folder, |folder| unpack_archive(bytes, &archive, folder))
    } else {
        let module = Module::parse(bytes)?;
        output::write_folder(folder, |folder| unpack_module(&module, folder))
    }
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    fs::write(folder.join(name), bytes).map_err(Error::io(name.as_ref()))
}

/// The file with zeros in place of its payloads.
fn hollow(bytes: &[u8], payloads: impl Iterator<Item = Range<usize>>) -> Vec<u8> {
    let mut layout = bytes.to_vec();
    payloads.for_each(|range| layout[range].fill(0));
    layout
}

fn write_manifest(folder: &Path, mut manifest: Manifest, layout: &[u8]) -> Result<()> {
    if !layout.is_empty() {
        manifest.original.get_or_insert_default().layout = Some(LAYOUT_FILE.into());
        write(folder, LAYOUT_FILE, &zstd::bulk::compress(layout, 1)?)?;
    }
    write(folder, MANIFEST_FILE, yaml::write_manifest(&manifest)?.as_bytes())
}

fn unpack_module(module: &Module<'_>, folder: &Path) -> Result<()> {
    let (manifest, payloads) = describe(module);
    let files = payloads.iter().map(|(name, data)| (name.as_str(), *data)).collect();
    let packs_back = |layout: &[u8]| {
        manifest.clone().assemble(&files, layout).is_ok_and(|it| it.plan().is_ok_and(|plan| plan.gives(module.source)))
    };
    let mut layout = Vec::new();
    if !packs_back(&[]) {
        let range =
            |section: &crate::Section<'_>| section.offset as usize..section.offset as usize + section.data.len();
        let (tables, others): (Vec<_>, Vec<_>) = module
            .sections()
            .iter()
            .filter(|it| !it.data.is_empty())
            .partition(|it| matches!(it.role, Role::Names | Role::Symbols));
        layout = hollow(module.source, others.into_iter().map(range));
        // nGEN lays a DWARF section over its string table.
        tables.into_iter().for_each(|table| layout[range(table)].copy_from_slice(&table.data));
        if !packs_back(&layout) {
            return Err(error!(
                Malformed,
                "its sections overlap its headers or tables in a way that a manifest cannot record"
            ));
        }
    }
    let write_all = |chunk: &[(String, &[u8])]| chunk.iter().try_for_each(|(name, data)| write(folder, name, data));
    parallel::map_in_order(payloads.chunks(64), None, |_| 0, write_all, |written| written)?;
    write_manifest(folder, manifest, &layout)
}

fn unpack_archive(bytes: &[u8], archive: &Archive<'_>, folder: &Path) -> Result<()> {
    let mut names = FileNames::default();
    for reserved in [MANIFEST_FILE, LAYOUT_FILE] {
        names.make(reserved, "");
    }
    let mut members = Vec::new();
    for member in archive.members() {
        let mut entry = MemberEntry { name: member.name.to_string(), ..Default::default() };
        match Module::parse(member.data) {
            Ok(module) => {
                let path = folder.join(entry.folder.insert(names.make(&member.name, "")));
                fs::create_dir(&path).map_err(Error::io(&path))?;
                unpack_module(&module, &path).map_err(|error| error.at(&member.name))?;
            }
            Err(_) => write(folder, entry.file.insert(names.make(&member.name, ".bin")), member.data)?,
        }
        members.push(entry);
    }
    let contents: Vec<_> = archive.members().map(|member| (&*member.name, member.data)).collect();
    let layout = match repack_archive(&contents, &[]) {
        Ok(packed) if packed == bytes => Vec::new(),
        _ => hollow(bytes, archive.members().map(|member| member.offset..member.offset + member.data.len())),
    };
    let original = Original { hidden_members: hidden_members(bytes, &contents), ..Default::default() };
    let original = Some(original).filter(|original| !original.hidden_members.is_empty());
    write_manifest(
        folder,
        Manifest { format_version: Some(FORMAT_VERSION), members, original, ..Default::default() },
        &layout,
    )
}
