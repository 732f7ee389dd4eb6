//! Packs the folder of one module.

use super::assemble::Payloads;
use super::code_edits::{Before, CodeEdits};
use super::files::Folder;
use super::from_text::follow_starts;
use super::manifest::{Manifest, NotesEntry, Original, ZEINFO_FILE, digest};
use super::staleness::{self, ProgramEdit};
use super::yaml;
use crate::driver::{Code, Finding};
use crate::format::Role;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::{ErrorKind, Module, Result, debug};
use hashbrown::{HashMap, HashSet};
use zeinfo_schema::ZeInfo;

/// A manifest in format 1 cannot list these among the original's errors, since the release that
/// wrote it had none of them.
const CODES_SINCE_FORMAT_2: [Code; 8] = [
    Code::ScratchSize,
    Code::GroupSize,
    Code::RayTracing,
    Code::HostAccess,
    Code::StatefulBuffer,
    Code::Bindless,
    Code::Unresolved,
    Code::DriverRelease,
];

pub(super) const UNKNOWN_EDIT_WARNING: &str = "this folder is in format 1, which cannot tell whether its code was edited; if it was, take \
     its SPIR-V out of the manifest, or a driver that recompiles will run the old code";

pub(super) struct PackedModule {
    pub bytes: Vec<u8>,
    /// If stale intermediate code was left out, this is the module with it.
    pub with_old_ir: Option<Vec<u8>>,
    pub edit: ProgramEdit,
    pub warnings: Vec<String>,
}

struct Packer<'p, 'r> {
    folder: &'p mut Folder<'r>,
    manifest: Manifest,
    original: Original,
    contents: HashMap<String, Vec<u8>>,
    warnings: Vec<String>,
}

pub(super) fn pack(folder: &mut Folder<'_>, manifest: Manifest) -> Result<PackedModule> {
    if manifest.device.is_none()
        && manifest.original.is_none()
        && manifest.notes == NotesEntry::default()
    {
        return Err(folder.in_manifest(error!(InvalidInput, "it needs a `device`")));
    }
    let original = manifest.original.clone().unwrap_or_default();
    let mut packer = Packer {
        folder,
        manifest,
        original,
        contents: HashMap::new(),
        warnings: Vec::new(),
    };
    packer.read_zeinfo()?;
    packer.read_payloads()?;
    packer.finish()
}

impl Packer<'_, '_> {
    fn read_zeinfo(&mut self) -> Result<()> {
        if self.manifest.original.is_none() && self.folder.has(ZEINFO_FILE) {
            self.manifest.add_section_once(Role::ZeInfo);
        }
        let Some(section) = self
            .manifest
            .sections
            .iter_mut()
            .find(|section| section.role() == Role::ZeInfo)
        else {
            return Ok(());
        };
        let name = section
            .file
            .get_or_insert_with(|| ZEINFO_FILE.into())
            .clone();
        let mut text = self.folder.read(&name)?;
        if digest(&text) != self.original.zeinfo_digest {
            text = yaml::with_plain_line_ends(&text);
        }
        if digest(&text) != self.original.zeinfo_digest {
            text = self
                .apply_edited_zeinfo(&name, &text)
                .map_err(|error| self.folder.in_file(&name, error))?;
        }
        self.contents.insert(name, text);
        Ok(())
    }

    /// Makes the manifest follow it, and returns it as IGC would write it.
    fn apply_edited_zeinfo(&mut self, name: &str, yaml: &[u8]) -> Result<Vec<u8>> {
        let text = yaml::to_driver_subset(yaml, &self.original.unknown)?;
        let mut zeinfo = ZeInfo::decode(text.as_bytes())?;
        let kernels: HashSet<_> = zeinfo.kernels.iter().map(|kernel| kernel.name).collect();
        zeinfo.retain_kernels(|name| kernels.contains(name));
        for kernel in self.manifest.follow(&zeinfo) {
            self.warnings.push(format!(
                "the code of {kernel} is left out: {name} does not list it"
            ));
        }
        Ok(zeinfo.emit()?.into_bytes())
    }

    fn read_payloads(&mut self) -> Result<()> {
        for section in &self.manifest.sections {
            for name in section.file.iter().chain(&section.overflow_file) {
                if let Some(again) = self.contents.get(name) {
                    self.folder.count(name, again.len() as u64)?;
                } else {
                    self.contents.insert(name.clone(), self.folder.read(name)?);
                }
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<PackedModule> {
        let Self {
            folder,
            mut manifest,
            original,
            contents,
            mut warnings,
        } = self;
        let is_hand_written = manifest.original.is_none();
        let layout = folder.layout(&original)?;
        let before = Before::new(&manifest).map_err(|error| folder.in_manifest(error))?;
        let in_manifest = |error| folder.in_manifest(error);
        let texts = manifest
            .assemble_texts(&folder.shown, &contents)
            .map_err(in_manifest)?;
        manifest.follow_texts(&texts).map_err(in_manifest)?;
        let mut payloads: Payloads<'_> = contents
            .iter()
            .map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
            .collect();
        payloads.extend(texts.iter().map(|text| (&*text.file, &*text.assembly.code)));
        let mut module = manifest.assemble(&payloads, &layout).map_err(in_manifest)?;
        if let Some(zeinfo) = follow_starts(module.zeinfo_text(), &texts).map_err(in_manifest)? {
            module.set_data(Role::ZeInfo, zeinfo);
        }
        let mut bytes = write(&module).map_err(|error| folder.in_manifest(error))?;

        let is_untouched = digest(&bytes) == original.digest;
        let mut code_verdict = Ok(Vec::new());
        if !is_untouched {
            let edits = CodeEdits::new(&module, &before, &texts);
            code_verdict = edits.verify(&module);
            let moves = edits.moves();
            if !moves.is_empty() && module.section(Role::Dwarf).is_some() {
                warnings.extend(debug::follow(&mut module, &moves));
                bytes = write(&module).map_err(|error| folder.in_manifest(error))?;
            }
        }
        let is_zeinfo_edited = digest(module.zeinfo_text()) != original.zeinfo_digest;
        let edit = if is_untouched || is_hand_written {
            ProgramEdit::Unchanged
        } else {
            ProgramEdit::of(&module, &original, is_zeinfo_edited)
        };
        let mut with_old_ir = None;
        if !is_untouched && !is_hand_written && staleness::has_original_ir(&module, &original) {
            match edit {
                ProgramEdit::Changed => {
                    module.remove_sections(|section| section.role.is_for_recompiling());
                    with_old_ir = Some(bytes);
                    bytes = write(&module).map_err(|error| folder.in_manifest(error))?;
                    warnings.push(
                        "the SPIR-V is left out: it describes the kernels, code and data as they \
                         were before the edit"
                            .into(),
                    );
                }
                ProgramEdit::Unknown => warnings.push(UNKNOWN_EDIT_WARNING.into()),
                ProgramEdit::Unchanged if is_zeinfo_edited => {
                    warnings.push(
                        "the SPIR-V stays, since the program is the same; a driver that \
                         recompiles it makes a zeinfo of its own"
                            .into(),
                    );
                }
                ProgramEdit::Unchanged => {}
            }
        }

        let findings = module.check();
        let may_predate_code = original.digest.is_empty() && !is_zeinfo_edited;
        let was_there = |finding: &Finding| {
            is_untouched
                || original
                    .errors
                    .iter()
                    .any(|code| code == finding.code.name())
                || may_predate_code && CODES_SINCE_FORMAT_2.contains(&finding.code)
        };
        if let Some(finding) = findings
            .iter()
            .find(|finding| finding.is_error() && !was_there(finding))
        {
            return Err(finding
                .to_error(ErrorKind::Refused)
                .at("the driver would not load it")
                .in_file(folder.shown.display()));
        }
        warnings.extend(findings.iter().map(ToString::to_string));
        warnings.extend(code_verdict.map_err(|error| error.in_file(folder.shown.display()))?);
        Ok(PackedModule {
            bytes,
            with_old_ir,
            edit,
            warnings,
        })
    }
}

fn write(module: &Module<'_>) -> Result<Vec<u8>> {
    let plan = module.plan()?;
    if plan.length() > MAX_UNPACKED_BYTES as u64 {
        return Err(error!(
            Limit,
            "the module is past the limit of {MAX_UNPACKED_BYTES} bytes"
        ));
    }
    plan.to_bytes()
}
