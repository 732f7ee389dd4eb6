use super::assemble::Files;
use super::manifest::*;
use super::yaml;
use crate::check::select::choose;
use crate::format::Format;
use crate::limits::MAX_UNPACKED_BYTES;
use crate::write::archive;
use crate::{Archive, Device, Error, ErrorKind, Module, Result, Verdict};
use hashbrown::{HashMap, HashSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use zeinfo_schema::ZeInfo;

/// The result of [`pack`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Packed {
    /// The zebin or fat archive.
    pub bytes: Vec<u8>,
    /// What `check` warns of, and the code that was left out because the zeinfo no longer lists it.
    pub warnings: Vec<String>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
}

/// Packs a folder that [`unpack`](super::unpack) or a person wrote. It reads nothing outside the folder.
///
/// It refuses a result that the driver would not load, unless the original had the same fault.
pub fn pack(folder: &Path) -> Result<Packed> {
    let folder =
        if folder.is_file() && folder.ends_with(MANIFEST_FILE) { folder.with_file_name(".") } else { folder.into() };
    let root = folder.canonicalize().map_err(Error::io(&folder))?;
    let (mut budget, mut inputs) = (2 * MAX_UNPACKED_BYTES, Vec::new());
    let mut reader = Reader { shown: folder, root, budget: &mut budget, inputs: &mut inputs };
    let manifest = reader.manifest()?;
    let packed = if manifest.members.is_empty() { reader.module(manifest) } else { reader.archive(&manifest) }?;
    Ok(Packed { inputs, ..packed })
}

/// Reads the files of one folder.
struct Reader<'b> {
    /// The folder as the user named it.
    shown: PathBuf,
    root: PathBuf,
    /// The bytes that may still be read, counting a file each time that it is named.
    budget: &'b mut usize,
    inputs: &'b mut Vec<PathBuf>,
}

impl Reader<'_> {
    fn resolve(&self, name: &str) -> Result<PathBuf> {
        let is_downward =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let path = self.root.join(name);
        let is_plain = Path::new(name).components().count() == 1 && !path.is_symlink();
        let real = if is_plain || !is_downward {
            path
        } else {
            path.canonicalize().map_err(Error::io(&self.shown.join(name)))?
        };
        if !is_downward || !real.starts_with(&self.root) {
            return Err(error!(
                InvalidInput,
                "{}: {name:?} leads outside the folder",
                self.shown.join(MANIFEST_FILE).display()
            ));
        }
        Ok(real)
    }

    fn spend(&mut self, name: &str, bytes: u64) -> Result<()> {
        let left = usize::try_from(bytes)
            .ok()
            .filter(|&bytes| bytes <= MAX_UNPACKED_BYTES)
            .and_then(|bytes| self.budget.checked_sub(bytes));
        *self.budget = left.ok_or_else(|| {
            error!(
                Limit,
                "{}: past the limit of {MAX_UNPACKED_BYTES} bytes a file, and twice that in all",
                self.shown.join(name).display()
            )
        })?;
        Ok(())
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let (path, shown) = (self.resolve(name)?, self.shown.join(name));
        let file = path.metadata().map_err(Error::io(&shown))?;
        if !file.is_file() {
            return Err(error!(InvalidInput, "{} is no regular file", shown.display()));
        }
        self.spend(name, file.len())?;
        std::fs::read(self.inputs.push_mut(path)).map_err(Error::io(&shown))
    }

    fn manifest(&mut self) -> Result<Manifest> {
        yaml::read_manifest(&self.read(MANIFEST_FILE)?)
            .map_err(|error| error.at(self.shown.join(MANIFEST_FILE).display()))
    }

    fn layout(&mut self, original: Option<&Original>) -> Result<Vec<u8>> {
        let Some(name) = original.and_then(|original| original.layout.as_deref()) else { return Ok(Vec::new()) };
        let (compressed, mut layout) = (self.read(name)?, Vec::new());
        let decoder = zstd::Decoder::with_buffer(&compressed[..])?;
        decoder
            .take(MAX_UNPACKED_BYTES as u64 + 1)
            .read_to_end(&mut layout)
            .map_err(Error::io(&self.shown.join(name)))?;
        self.spend(name, layout.len() as u64).map(|()| layout)
    }

    fn module(&mut self, mut manifest: Manifest) -> Result<Packed> {
        let shown = self.shown.join(MANIFEST_FILE);
        if manifest.device.is_none() && manifest.original.is_none() && manifest.notes == NotesEntry::default() {
            return Err(error!(InvalidInput, "{}: it needs a `device`", shown.display()));
        }
        let original = manifest.original.clone().unwrap_or_default();
        let (mut contents, mut warnings) = (HashMap::new(), Vec::new());
        if let Some(name) = manifest.complete(self.root.join(ZEINFO_FILE).exists()) {
            let stored = self.read(&name)?;
            let text = match [&stored[..], &yaml::with_plain_line_ends(&stored)]
                .into_iter()
                .find(|text| digest(text) == original.zeinfo_digest)
            {
                Some(untouched) => untouched.to_vec(),
                None => {
                    let in_file = |error: Error| error.at(self.shown.join(&name).display());
                    let text = yaml::to_driver_subset(&stored, &original.unknown).map_err(in_file)?;
                    let mut zeinfo = ZeInfo::decode(text.as_bytes()).map_err(|error| in_file(error.into()))?;
                    let kernels: HashSet<_> = zeinfo.kernels.iter().map(|kernel| kernel.name).collect();
                    zeinfo.kernels_misc_info.retain(|info| kernels.contains(info.name));
                    zeinfo.kernels_cost_info.retain(|info| kernels.contains(info.name));
                    warnings.extend(
                        manifest
                            .follow(&zeinfo)
                            .iter()
                            .map(|kernel| format!("the code of {kernel} is left out: {name} does not list it")),
                    );
                    zeinfo.emit().map_err(|error| in_file(error.into()))?.into_bytes()
                }
            };
            contents.insert(name, text);
        }
        for name in manifest.sections.iter().flat_map(|section| section.file.iter().chain(&section.overflow_file)) {
            match contents.get(name) {
                Some(again) => self.spend(name, again.len() as u64)?,
                None => drop(contents.insert(name.clone(), self.read(name)?)),
            }
        }
        let layout = self.layout(manifest.original.as_ref())?;
        let files: Files<'_> = contents.iter().map(|(name, data)| (name.as_str(), data.as_slice())).collect();
        let module = manifest.assemble(&files, &layout).map_err(|error| error.at(shown.display()))?;
        let plan = module.plan().map_err(|error| error.at(shown.display()))?;
        if plan.length() > MAX_UNPACKED_BYTES as u64 {
            return Err(error!(
                Limit,
                "{}: the module is past the limit of {MAX_UNPACKED_BYTES} bytes",
                shown.display()
            ));
        }
        let findings = module.check();
        if let Some(error) =
            findings.iter().find(|it| it.is_error() && !original.errors.iter().any(|code| code == it.code.name()))
        {
            return Err(error
                .to_error(ErrorKind::Refused)
                .at(format_args!("{}: the driver would not load it", self.shown.display())));
        }
        warnings.extend(findings.iter().map(ToString::to_string));
        Ok(Packed { bytes: plan.to_bytes()?, warnings, inputs: Vec::new() })
    }

    fn archive(&mut self, manifest: &Manifest) -> Result<Packed> {
        let shown = self.shown.join(MANIFEST_FILE);
        if !manifest.sections.is_empty()
            || !manifest.symbols.is_empty()
            || manifest.device.is_some()
            || manifest.notes != NotesEntry::default()
        {
            return Err(error!(
                InvalidInput,
                "{}: an archive has only `members`; the rest goes in each member's manifest",
                shown.display()
            ));
        }
        let (mut contents, mut warnings) = (Vec::new(), Vec::new());
        for member in &manifest.members {
            contents.push(match (&member.folder, &member.file) {
                (Some(folder), None) => {
                    let mut reader = Reader {
                        shown: self.shown.join(folder),
                        root: self.resolve(folder)?,
                        budget: self.budget,
                        inputs: self.inputs,
                    };
                    let packed = reader.manifest().and_then(|manifest| reader.module(manifest))?;
                    warnings.extend(packed.warnings.iter().map(|warning| format!("{}: {warning}", member.name)));
                    packed.bytes
                }
                (None, Some(file)) => self.read(file)?,
                _ => {
                    return Err(error!(
                        InvalidInput,
                        "{}: member {} needs either a `folder` or a `file`",
                        shown.display(),
                        member.name
                    ));
                }
            });
        }
        let members: Vec<_> = manifest
            .members
            .iter()
            .zip(&contents)
            .map(|(member, bytes)| (member.name.as_str(), bytes.as_slice()))
            .collect();
        let bytes = repack_archive(&members, &self.layout(manifest.original.as_ref())?)
            .map_err(|error| error.at(shown.display()))?;
        let were_hidden = manifest.original.as_ref().map_or(&[][..], |original| &original.hidden_members);
        match hidden_members(&bytes, &members).into_iter().find(|name| !were_hidden.contains(name)) {
            Some(name) => Err(error!(
                Refused,
                "{}: the driver would not find member {name} on the device that it is for; name it 64.IP_VERSION",
                shown.display()
            )),
            None => Ok(Packed { bytes, warnings, inputs: Vec::new() }),
        }
    }
}

/// Fills the original's layout if the names and sizes still fit it, and else writes a new archive.
pub(super) fn repack_archive(members: &[(&str, &[u8])], layout: &[u8]) -> Result<Vec<u8>> {
    let fits = |(slot, (name, data)): (&crate::Member<'_>, &(&str, &[u8]))| {
        slot.name == *name && slot.data.len() == data.len()
    };
    let Some(original) = Archive::parse(layout)
        .ok()
        .filter(|it| it.members().count() == members.len() && it.members().zip(members).all(fits))
    else {
        return archive::write(members);
    };
    let mut bytes = layout.to_vec();
    original
        .members()
        .zip(members)
        .for_each(|(slot, (_, data))| bytes[slot.offset..][..data.len()].copy_from_slice(data));
    Ok(bytes)
}

/// The members whose own device loads nothing natively from the archive.
pub(super) fn hidden_members(archive: &[u8], members: &[(&str, &[u8])]) -> Vec<String> {
    let mut is_served = HashMap::new();
    let mut is_hidden = |data: &[u8]| {
        let device = Module::parse(data).ok().and_then(|module| Device::known(module.target().ip_version?));
        device.is_some_and(|device| {
            !*is_served.entry(device.ip_version).or_insert_with(|| choose(archive, &device).verdict == Verdict::Native)
        })
    };
    members
        .iter()
        .filter(|(_, data)| Format::of(data) == Format::Zebin && is_hidden(data))
        .map(|(name, _)| (*name).into())
        .collect()
}
