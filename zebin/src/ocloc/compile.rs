//! Compiles one source for one device, through the cache, and makes sure that the result is what
//! was asked for.

use super::cache::{self, Entry, Inputs, Key, Stamps};
use super::device_list::BuildTarget;
use super::invocation::{Invocation, OUTPUT_STEM};
use super::process::{Finished, ScratchFolder};
use super::source::Language;
use super::{Tools, default_cache_dir};
use crate::format::Format;
use crate::{Device, Error, Module, Result, SpirV};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

/// ocloc's exit statuses are its negative error codes, cut to a byte.
const COMPILE_ERROR: u8 = 245;
const UNKNOWN_DEVICE: u8 = 223;
const MISSING_INPUT: u8 = 225;
const BAD_COMMAND_LINE: u8 = 226;

/// ocloc writes files with these extensions beside every module. They hold nothing that the module
/// lacks.
const USUAL_EXTENSIONS: [&str; 5] = ["", "bin", "spv", "gen", "dbg"];

/// An ocloc, and the cache in front of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiler {
    /// Where ocloc is.
    pub tools: Tools,
    /// The cache folder, or `None` to use no cache.
    pub cache_dir: Option<PathBuf>,
}

/// The default searches for ocloc, and has its cache in the user's cache folder.
impl Default for Compiler {
    fn default() -> Self {
        Self {
            tools: Tools::default(),
            cache_dir: default_cache_dir(),
        }
    }
}

/// What one device's compile came to.
pub(super) struct Compiled {
    pub log: String,
    pub module: Result<Vec<u8>>,
    pub is_cached: bool,
}

/// What the compiles of one source share.
pub(super) struct Session<'s> {
    tools: &'s Tools,
    ocloc: PathBuf,
    pub invocation: Invocation<'s>,
    cache: Option<OpenCache<'s>>,
}

struct OpenCache<'s> {
    folder: &'s Path,
    inputs: Inputs,
    /// The files that start ocloc now, whatever wrappers and search paths lead to them.
    launcher: Stamps,
}

impl<'s> Session<'s> {
    /// Starts without the cache, and runs nothing.
    pub fn new(tools: &'s Tools, invocation: Invocation<'s>) -> Result<Self> {
        Ok(Self {
            tools,
            ocloc: tools.find_ocloc()?,
            invocation,
            cache: None,
        })
    }

    /// Turns the cache on, if a hit can be proven right.
    pub fn use_cache(&mut self, folder: Option<&'s Path>) {
        self.cache = folder.and_then(|folder| self.open_cache(folder));
    }

    fn open_cache(&self, folder: &'s Path) -> Option<OpenCache<'s>> {
        let inputs = Inputs::read(&self.invocation)?;
        let traces = ScratchFolder::new().ok()?;
        let mut command = self.ids_command("tgllp");
        cache::trace_loader(&mut command, traces.path());
        self.tools.run(&mut command).ok()?;
        Some(OpenCache {
            folder,
            inputs,
            launcher: Stamps::from_trace(&command, traces.path())?,
        })
    }

    pub fn ids_command(&self, name: &str) -> Command {
        let mut command = Command::new(&self.ocloc);
        command
            .args(["ids", name])
            .current_dir(&self.invocation.folder);
        command
    }

    pub fn command(&self, target: &BuildTarget, output: &Path) -> Command {
        let mut command = Command::new(&self.ocloc);
        command
            .args(self.invocation.command_line(target))
            .arg("-out_dir")
            .arg(output);
        command
            .current_dir(&self.invocation.folder)
            .env("PWD", &self.invocation.folder);
        // ocloc's own cache serves stale code after a header changes.
        command.env("NEO_CACHE_PERSISTENT", "0");
        command
    }

    /// An error here ends the whole build. The one inside [`Compiled`] is only this device's
    /// failure.
    pub fn compile(&self, target: &BuildTarget) -> Result<Compiled> {
        let Some(cache) = &self.cache else {
            return self.run_ocloc(target, None);
        };
        let key = cache.inputs.key(&self.invocation, target, &cache.launcher);
        match key.and_then(|key| cache::load(cache.folder, key)) {
            Some(hit) => Ok(Compiled {
                log: hit.log,
                module: Ok(hit.module),
                is_cached: true,
            }),
            None => self.run_ocloc(target, key),
        }
    }

    fn run_ocloc(&self, target: &BuildTarget, key: Option<Key>) -> Result<Compiled> {
        let output = ScratchFolder::new()?;
        let traces = ScratchFolder::new()?;
        let mut command = self.command(target, output.path());
        if key.is_some() {
            cache::trace_loader(&mut command, traces.path());
        }
        let started = SystemTime::now();
        let finished = self
            .tools
            .run(&mut command)
            .map_err(|error| error.at(&target.shown))?;
        let log = finished.log();
        let module = if finished.status.success() {
            self.read_back(target, output.path())
                .map_err(|error| error!(Refused, "ocloc reported success, but {error}"))
        } else {
            Err(self.failure(&finished, target))
        };
        if let (Ok(module), Some(cache), Some(key)) = (&module, &self.cache, key) {
            // A file that changed during the compile would be stored under the wrong key.
            let compiler = Stamps::from_trace(&command, traces.path())
                .filter(|stamps| stamps.are_older_than(started));
            if let Some(compiler) =
                compiler.filter(|_| Inputs::read(&self.invocation) == Some(cache.inputs))
            {
                cache::store(
                    cache.folder,
                    key,
                    &Entry {
                        compiler,
                        log: &log,
                        module,
                    },
                );
            }
        }
        Ok(Compiled {
            log,
            module,
            is_cached: false,
        })
    }

    fn failure(&self, finished: &Finished, target: &BuildTarget) -> Error {
        match finished.status.code().map(|code| code as u8) {
            Some(COMPILE_ERROR) => error!(Refused, "the compiler reported errors"),
            Some(UNKNOWN_DEVICE) => {
                let hint = Device::find(&target.argument)
                    .err()
                    .map(|error| format!(": {error}"))
                    .unwrap_or_default();
                error!(
                    NotFound,
                    "{} does not know this device{hint}",
                    self.ocloc.display()
                )
            }
            Some(MISSING_INPUT | BAD_COMMAND_LINE) => error!(
                InvalidInput,
                "ocloc refused its command line ({})", finished.status
            ),
            _ => error!(Refused, "ocloc failed ({})", finished.status),
        }
    }

    /// Status 0 proves nothing: ocloc returns it with no output, with patch tokens, or with kernels
    /// missing.
    fn read_back(&self, target: &BuildTarget, folder: &Path) -> Result<Vec<u8>> {
        refuse_other_outputs(folder)?;
        let read = |extension: &str| fs::read(folder.join(OUTPUT_STEM).with_extension(extension));
        // Release 22.43 leaves out the extension.
        let bytes = read("bin")
            .or_else(|_| read(""))
            .map_err(|_| error!(Refused, "there is no output"))?;
        if Format::of(&bytes) == Format::PatchTokens {
            return Err(error!(
                Refused,
                "wrote patch tokens, as this release does for this device; 22.43 writes a zebin"
            ));
        }
        let module = Module::parse(&bytes)?;
        self.refuse_other_device(&module, target)?;
        match self.invocation.language {
            Language::SpirV => refuse_missing_kernels(&module, &self.invocation.source)?,
            _ => refuse_missing_kernels(&module, &read("spv").unwrap_or_default())?,
        }
        Ok(bytes)
    }

    fn refuse_other_device(&self, module: &Module<'_>, target: &BuildTarget) -> Result<()> {
        let Some(asked) = target.device() else {
            return Ok(());
        };
        let built = module.target();
        let is_right = match built.ip_version {
            None => built.names_family_of(&asked),
            // Older releases number some steppings otherwise, and the user can ask for another.
            Some(version) => {
                let is_other_stepping_fine = asked.is_compatible_with(version)
                    || self.invocation.arguments.has("-revision_id");
                version == asked.ip_version
                    || version.is_same_model(asked.ip_version) && is_other_stepping_fine
            }
        };
        if is_right {
            Ok(())
        } else {
            Err(error!(Refused, "it built for {built}, not for {asked}"))
        }
    }
}

fn refuse_other_outputs(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(Error::io(folder))?.flatten() {
        let name = PathBuf::from(entry.file_name());
        let extension = name.extension().unwrap_or_default();
        if !USUAL_EXTENSIONS.iter().any(|usual| extension == *usual) {
            return Err(error!(
                Refused,
                "it also wrote {}, which a build would lose",
                name.display()
            ));
        }
    }
    Ok(())
}

fn refuse_missing_kernels(module: &Module<'_>, spirv: &[u8]) -> Result<()> {
    let Ok(spirv) = SpirV::parse(spirv) else {
        return Ok(());
    };
    if !spirv.is_whole() {
        return Err(error!(Refused, "the SPIR-V is truncated"));
    }
    let decoded = module.decode()?;
    let entry_points = spirv.entry_points();
    let missing: Vec<_> = entry_points
        .iter()
        .map(|entry| entry.name)
        .filter(|name| decoded.kernel(name).is_err())
        .collect();
    if !missing.is_empty() {
        return Err(error!(
            Refused,
            "these kernels are missing from the output: {}",
            missing.join(", ")
        ));
    }
    Ok(())
}
