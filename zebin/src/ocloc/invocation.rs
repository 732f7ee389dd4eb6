//! One source with its options, ready to be compiled for any device.

use super::arguments::{Arguments, DeviceOptions};
use super::device_list::BuildTarget;
use super::headers::Headers;
use super::options::{self, Meaning};
use super::process::ScratchFolder;
use super::source::{Language, Source};
use crate::{Error, Result};
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// The stem of ocloc's output files.
pub(super) const OUTPUT_STEM: &str = "out";
/// ocloc reads options from the files that have the source's stem and one of these ends, without
/// being asked.
const OPTION_FILE_ENDS: [&str; 3] = [
    "_ocloc_options.txt",
    "_options.txt",
    "_internal_options.txt",
];
/// ocloc, clang and IGC read settings from these, without being asked. Relative ones are in the
/// folder where they run.
const SETTINGS_FILES: [&str; 5] = [
    "igdrcl.config",
    "neo.config",
    "modules.idx",
    "/tmp/IntelIGC/debugFlags/Options.txt",
    "/etc/ld.so.preload",
];

pub(super) struct Invocation<'s> {
    pub source: Cow<'s, [u8]>,
    pub language: Language,
    /// The folder that ocloc runs in, which is the first place where it looks for headers.
    pub folder: PathBuf,
    /// That folder as the user would name it.
    pub shown_folder: PathBuf,
    /// The source as ocloc gets it.
    file: PathBuf,
    /// The folder that holds a source from memory.
    scratch: Option<ScratchFolder>,
    pub arguments: Arguments,
}

impl<'s> Invocation<'s> {
    /// The paths in the arguments are relative to the working folder.
    pub fn new(source: &'s Source, arguments: Arguments) -> Result<Self> {
        let bytes = source.read()?;
        let language = Language::of(&bytes).map_err(|error| error.at(source.name().display()))?;
        options::refuse_unquoted_igc_options(&arguments.options)?;
        options::refuse_unquoted_igc_options(&arguments.internal_options)?;
        let folder = std::env::current_dir()
            .and_then(std::fs::canonicalize)
            .map_err(Error::io(".".as_ref()))?;
        let mut invocation = Self {
            source: bytes,
            language,
            folder,
            shown_folder: PathBuf::new(),
            file: PathBuf::new(),
            scratch: None,
            arguments,
        };
        match source {
            Source::File(path) if path.is_file() => invocation.place_beside(path)?,
            // A pipe can be read only once, and that has happened.
            _ => invocation.place_in_scratch_folder()?,
        }
        Ok(invocation)
    }

    fn place_in_scratch_folder(&mut self) -> Result<()> {
        let scratch = self.scratch.insert(ScratchFolder::new()?);
        self.file = scratch.path().join("source");
        std::fs::write(&self.file, &self.source).map_err(Error::io(&self.file))
    }

    /// ocloc finds headers only where it runs. The source's folder comes first, and the working
    /// folder after it.
    ///
    /// An `-I` would end up in the module, so one is added only if a single folder cannot serve.
    fn place_beside(&mut self, path: &Path) -> Result<()> {
        let working = self.folder.clone();
        let shown_folder = path.with_file_name("");
        let own = working
            .join(&shown_folder)
            .canonicalize()
            .map_err(Error::io(path))?;
        let headers = self.headers_from(&own, |folder| working.join(folder));
        let needs_working = headers
            .missing
            .iter()
            .any(|name| working.join(name).is_file())
            || !headers.is_complete;
        if needs_working && headers.is_complete && !self.uses_folder(&own, &working) {
            self.file = not_like_a_flag(path);
            return Ok(());
        }

        let relocate = |path: &Path| {
            if path.is_absolute() {
                path.into()
            } else {
                route(&own, &working).join(path)
            }
        };
        let arguments = &mut self.arguments;
        let per_device = arguments
            .device_options
            .iter_mut()
            .map(|entry| &mut entry.options);
        for options in per_device.chain([&mut arguments.options, &mut arguments.internal_options]) {
            *options = options::relocate_includes(options, relocate);
        }
        arguments.spec_constants = arguments.spec_constants.as_deref().map(relocate);
        if needs_working && own != working {
            options::append(
                &mut arguments.options,
                &options::include_option(&route(&own, &working)),
            );
        }
        self.file = not_like_a_flag(Path::new(path.file_name().unwrap_or_default()));
        self.folder = own;
        self.shown_folder = shown_folder;
        Ok(())
    }

    /// Tells whether any header is in the source's own folder, counting those that the working
    /// folder's headers name.
    fn uses_folder(&self, own: &Path, working: &Path) -> bool {
        let mut folders: Vec<_> = self
            .include_folders()
            .iter()
            .map(|folder| working.join(folder))
            .collect();
        folders.push(working.into());
        let headers = Headers::of(&self.source, own, &folders);
        headers.uses_run_folder || !headers.is_complete
    }

    fn all_options(&self) -> impl Iterator<Item = &String> {
        let per_device = self
            .arguments
            .device_options
            .iter()
            .map(|entry| &entry.options);
        [&self.arguments.options, &self.arguments.internal_options]
            .into_iter()
            .chain(per_device)
    }

    fn include_folders(&self) -> Vec<PathBuf> {
        self.all_options()
            .flat_map(|options| options::include_folders(options))
            .collect()
    }

    fn headers_from(&self, run_folder: &Path, locate: impl Fn(&Path) -> PathBuf) -> Headers {
        if self.language != Language::OpenClC {
            return Headers::none();
        }
        let folders: Vec<_> = self
            .include_folders()
            .iter()
            .map(|folder| locate(folder))
            .collect();
        Headers::of(&self.source, run_folder, &folders)
    }

    /// Reads the headers as they are now.
    pub fn headers(&self) -> Headers {
        self.headers_from(&self.folder, Path::to_owned)
    }

    /// Returns the source's path, unless it came from memory.
    pub fn source_file(&self) -> Option<PathBuf> {
        self.scratch.is_none().then(|| self.folder.join(&self.file))
    }

    /// Returns the files besides the source and its headers that the compile reads if they exist.
    pub fn side_files(&self) -> Vec<PathBuf> {
        let file = self.file.to_string_lossy();
        // ocloc cuts the whole path at its last dot.
        let stem = file.rsplit_once('.').map(|(stem, _)| stem);
        let option_files = stem
            .iter()
            .flat_map(|stem| OPTION_FILE_ENDS.map(|end| PathBuf::from(format!("{stem}{end}"))));
        let named = option_files
            .chain(SETTINGS_FILES.map(PathBuf::from))
            .chain(self.arguments.spec_constants.clone());
        named.map(|path| self.folder.join(path)).collect()
    }

    /// Tells whether we know every option and argument well enough to say that it reads no other
    /// file.
    pub fn understands_arguments(&self) -> bool {
        let mut options = self
            .all_options()
            .flat_map(|options| options::parse(options));
        let is_understood = |option: options::CompilerOption<'_>| match option.meaning {
            // The releases disagree about backslashes in a path.
            Meaning::IncludeFolder(_) => !option.written.contains('\\'),
            Meaning::Macro | Meaning::Code => true,
            Meaning::Unknown => false,
        };
        !self.arguments.has_unknown && options.all(is_understood)
    }

    /// Returns all arguments but the output folder.
    pub fn command_line(&self, target: &BuildTarget) -> Vec<OsString> {
        let mut words = vec!["-file".into(), self.file.clone().into()];
        words.extend(self.settings(target));
        words
    }

    /// Returns the arguments that say how to compile.
    pub fn settings(&self, target: &BuildTarget) -> Vec<OsString> {
        let mut options = self.arguments.options.clone();
        for DeviceOptions {
            devices,
            options: more,
        } in &self.arguments.device_options
        {
            if target
                .ip_version
                .is_some_and(|version| devices.contains(&version))
            {
                options::append(&mut options, more);
            }
        }
        let mut words = vec![
            "-device",
            &target.argument,
            "-output",
            OUTPUT_STEM,
            "-output_no_suffix",
            "--format",
            "zebin",
        ];
        match self.language {
            Language::SpirV => words.push("-spirv_input"),
            Language::Bitcode => words.push("-llvm_input"),
            Language::OpenClC => {}
        }
        if !options.is_empty() {
            words.extend(["-options", &options]);
        }
        if !self.arguments.internal_options.is_empty() {
            words.extend(["-internal_options", &self.arguments.internal_options]);
        }
        let mut words: Vec<OsString> = words.into_iter().map(OsString::from).collect();
        if let Some(file) = &self.arguments.spec_constants {
            words.extend(["-spec_const".into(), file.into()]);
        }
        words.extend(self.arguments.passed_on.iter().cloned());
        words
    }
}

fn not_like_a_flag(path: &Path) -> PathBuf {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(path)
    } else {
        path.into()
    }
}

/// Returns the relative way from one absolute folder to another, so that no machine's paths end up
/// in the module.
fn route(from: &Path, to: &Path) -> PathBuf {
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(first, second)| first == second)
        .count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
