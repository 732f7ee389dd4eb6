use super::cache::{self, Entry, Stamps};
use super::command_line::{Invocation, OUTPUTS};
use super::process::scratch_folder;
use super::{Tools, default_cache_dir, device_list, diagnostics, includes};
use crate::format::Format;
use crate::write::generic_ir::generic_ir;
use crate::{Error, ErrorKind, IpVersion, Module, Result, SpirV, edit, parallel};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

const OP_ENTRY_POINT: u16 = 15;

/// One build of a source for one or more devices.
#[derive(Clone, Debug)]
pub struct Build {
    /// OpenCL C, SPIR-V or LLVM bitcode, told apart by content.
    pub source: PathBuf,
    /// Names as for [`Device::find`](crate::Device::find), families, ranges such as `dg2:bmg`, or comma-separated lists.
    pub devices: Vec<String>,
    /// ocloc's `-options`.
    pub options: String,
    /// ocloc's `-internal_options`.
    pub internal_options: String,
    /// Folders to search for headers, after the source's own.
    pub include_dirs: Vec<PathBuf>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Further arguments for ocloc.
    pub ocloc_arguments: Vec<OsString>,
    /// How many devices compile at once; one per core if `None`.
    pub jobs: Option<usize>,
    /// The cache folder; `None` turns the cache off.
    pub cache_dir: Option<PathBuf>,
    /// Where ocloc is.
    pub tools: Tools,
}

/// What happens during [`Build::run`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'e> {
    /// So many devices are done, successfully or not.
    Progress {
        /// Devices done.
        done: usize,
        /// Of those, cache hits.
        cached: usize,
        /// Devices in all.
        total: usize,
    },
    /// A compiler message. Each is reported once, after the last device is done.
    Message {
        /// Its lines.
        text: &'e str,
        /// The devices that drew it; empty if all did.
        devices: &'e [&'e str],
    },
}

/// What one device's compile came to.
struct Compiled {
    log: String,
    module: Result<Vec<u8>>,
    is_cached: bool,
}

/// What the compiles of one build share.
struct Job<'b> {
    build: &'b Build,
    ocloc: PathBuf,
    invocation: Invocation,
    source: Vec<u8>,
    devices: Vec<String>,
    /// The SPIR-V goes into the archive once, instead of into each module.
    shares_ir: bool,
}

impl Tools {
    /// ocloc's own help text.
    pub fn ocloc_help(&self) -> Result<String> {
        let ocloc = self.find("ocloc")?;
        let finished = self.run(Command::new(&ocloc).args(["compile", "--help"]))?;
        match finished.status.success() {
            true => Ok(finished.stdout),
            false => Err(error!(
                Io,
                "{} failed ({}): {}",
                ocloc.display(),
                finished.status,
                (finished.stdout + &finished.stderr).trim()
            )),
        }
    }
}

impl Build {
    /// A build with no device yet, and the cache in the user's cache folder.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            devices: Vec::new(),
            options: String::new(),
            internal_options: String::new(),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            ocloc_arguments: Vec::new(),
            jobs: None,
            cache_dir: default_cache_dir(),
            tools: Tools::default(),
        }
    }

    fn prepare(&self, may_run_ocloc: bool) -> Result<Job<'_>> {
        let source = std::fs::read(&self.source).map_err(Error::io(&self.source))?;
        let mut invocation = Invocation::new(self, &source)?;
        let ocloc = self.tools.find("ocloc")?;
        let ids = |name: &str| {
            let finished =
                may_run_ocloc.then(|| self.tools.run(Command::new(&ocloc).args(["ids", name]))).transpose()?;
            Ok(finished
                .map(|finished| finished.stdout.lines().filter_map(|line| IpVersion::parse(line.trim())).collect()))
        };
        let devices = device_list::expand(&self.devices, &ids)?;
        let shares_ir = devices.len() > 1
            && invocation.format == Format::SpirV
            && !invocation.extra.iter().any(|it| it == "-exclude_ir" || it == "-spec_const");
        invocation.extra.extend(shares_ir.then(|| "-exclude_ir".into()));
        Ok(Job { build: self, ocloc, invocation, source, devices, shares_ir })
    }

    /// The shell commands that [`Build::run`] amounts to. Nothing is run, so families come from our own table.
    pub fn commands(&self) -> Result<Vec<String>> {
        let job = self.prepare(false)?;
        let quote = |word: &OsStr| {
            shlex::try_quote(&word.to_string_lossy()).map(String::from).map_err(|error| error!(InvalidInput, "{error}"))
        };
        let command = |device: &String| {
            let command = job.command(device, &std::env::temp_dir().join(format!("zebin-{device}")));
            let words =
                [command.get_program()].into_iter().chain(command.get_args()).map(quote).collect::<Result<Vec<_>>>()?;
            Ok(format!("cd {} && {}", quote(job.invocation.folder.as_os_str())?, words.join(" ")))
        };
        job.devices.iter().map(command).collect()
    }

    /// Compiles, checks each result, and returns a zebin for one device or a fat archive for several.
    ///
    /// A failed compile is an error of kind [`ErrorKind::Refused`] that names every failing device.
    pub fn run(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Vec<u8>> {
        let job = self.prepare(true)?;
        let cache = self.cache_dir.as_deref().filter(|_| !cache::environment_interferes());
        let cache = cache.and_then(|folder| Some((folder, job.launcher()?)));
        let (mut results, total) = (Vec::<Compiled>::new(), job.devices.len());
        on_event(Event::Progress { done: 0, cached: 0, total });
        let compile =
            |device: &String| job.compile(device, cache.as_ref().map(|(folder, launcher)| (*folder, launcher)));
        parallel::map_in_order(
            job.devices.iter(),
            self.jobs.map(|jobs| jobs.min(total)),
            |_| 0,
            compile,
            |compiled| {
                results.push(compiled?);
                on_event(Event::Progress {
                    done: results.len(),
                    cached: results.iter().filter(|it| it.is_cached).count(),
                    total,
                });
                Ok(())
            },
        )?;

        let messages = results.iter().zip(&job.devices).flat_map(|(it, device)| {
            diagnostics::messages(&it.log, &self.source).into_iter().map(move |text| (text, device))
        });
        for (text, devices) in group(messages) {
            on_event(Event::Message { text: &text, devices: if devices.len() == total { &[] } else { &devices } });
        }
        let failures = || {
            results
                .iter()
                .zip(&job.devices)
                .filter_map(|(compiled, device)| Some((compiled.module.as_ref().err()?, device)))
        };
        if let Some((first, _)) = failures().next() {
            let reasons = group(failures().map(|(error, device)| (error.to_string(), device)));
            let reasons: Vec<_> =
                reasons.iter().map(|(reason, devices)| format!("{}: {reason}", devices.join(", "))).collect();
            return Err(Error::new(
                first.kind(),
                format!("{} failed to build for {}", self.source.display(), reasons.join("; for ")),
            ));
        }
        let mut modules: Vec<_> = results.into_iter().flat_map(|compiled| compiled.module).collect();
        if total == 1 {
            return Ok(modules.remove(0));
        }
        let shared_ir = job.shares_ir.then(|| generic_ir(&job.source, &job.invocation.options)).transpose()?;
        for (device, module) in job.devices.iter().zip(&mut modules) {
            // Release 22.43 notes only the family; the member's name must tell the device.
            if let (None, Ok(device)) = (Module::parse(module)?.target().ip_version, crate::Device::find(device)) {
                *module = crate::write::archive::write(&[(&format!("64.{}", device.ip_version), module)])?;
            }
        }
        let inputs = job.devices.iter().map(String::as_str).zip(modules.iter().map(Vec::as_slice));
        edit::merge(&inputs.chain(shared_ir.as_deref().map(|ir| ("the source", ir))).collect::<Vec<_>>())
    }
}

/// Each text once, in order of first appearance, with the devices that it came from.
fn group<'d>(items: impl Iterator<Item = (String, &'d String)>) -> Vec<(String, Vec<&'d str>)> {
    let (mut groups, mut index_of) = (Vec::<(String, Vec<&str>)>::new(), hashbrown::HashMap::new());
    for (text, device) in items {
        let index = *index_of.entry(text.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((text, Vec::new()));
        }
        if groups[index].1.last() != Some(&device.as_str()) {
            groups[index].1.push(device);
        }
    }
    groups
}

impl Job<'_> {
    fn command(&self, device: &str, output: &Path) -> Command {
        let mut command = Command::new(&self.ocloc);
        command
            .args(self.invocation.arguments(device))
            .arg("-out_dir")
            .arg(output)
            .current_dir(&self.invocation.folder);
        // ocloc's own cache serves stale code after a header changes.
        command.env("NEO_CACHE_PERSISTENT", "0");
        command
    }

    /// The files that start ocloc now, whatever wrappers and search paths lead to them.
    fn launcher(&self) -> Option<Stamps> {
        let (scratch, mut command) = (scratch_folder().ok()?, Command::new(&self.ocloc));
        cache::trace_loader(command.args(["ids", "tgllp"]).current_dir(&self.invocation.folder), scratch.path());
        self.build.tools.run(&mut command).ok()?;
        Stamps::from_trace(&command, scratch.path())
    }

    fn key(&self, device: &str, launcher: &Stamps) -> Option<blake3::Hash> {
        let mut hasher = blake3::Hasher::new_derive_key(concat!("zebin build cache ", env!("CARGO_PKG_VERSION")));
        let loader_settings = ["LD_LIBRARY_PATH", "LD_PRELOAD"].map(|name| std::env::var_os(name).unwrap_or_default());
        for word in self.invocation.arguments(device).iter().chain(&loader_settings) {
            hasher.update(word.as_encoded_bytes()).update(&[0]);
        }
        launcher.hash(&mut hasher)?;
        includes::hash_sources(&self.invocation, &mut hasher)?;
        Some(hasher.finalize())
    }

    /// The outer error ends the whole build; one inside [`Compiled`] is this device's failure.
    fn compile(&self, device: &str, cache: Option<(&Path, &Stamps)>) -> Result<Compiled> {
        let key = || cache.and_then(|(folder, launcher)| Some((folder, self.key(device, launcher)?)));
        let slot = key();
        if let Some((log, module)) = slot.and_then(|(folder, key)| cache::load(folder, key)) {
            return Ok(Compiled { log, module: Ok(module), is_cached: true });
        }

        let (scratch, started) = (scratch_folder()?, SystemTime::now());
        let mut command = self.command(device, &std::path::absolute(scratch.path())?);
        if slot.is_some() {
            cache::trace_loader(&mut command, scratch.path());
        }
        let finished = self.build.tools.run(&mut command).map_err(|error| error.at(device))?;
        let log = finished.stdout + &finished.stderr;
        // On Windows, ocloc's negative statuses are not cut to a byte.
        let module = match finished.status.code().map(|code| code as u8) {
            _ if finished.status.success() => self.read_back(scratch.path()),
            Some(245) => Err(error!(Refused, "the compiler reported errors")),
            Some(223) => Err(error!(
                NotFound,
                "{} does not know this device (`zebin devices` lists names)",
                self.ocloc.display()
            )),
            Some(225 | 226) => Err(error!(InvalidInput, "ocloc refused its command line ({})", finished.status)),
            _ => Err(error!(Refused, "ocloc failed ({})", finished.status)),
        };
        // A source that changed during the compile would be stored under the wrong key.
        if let (Ok(module), Some((folder, stored_key))) = (&module, slot.filter(|_| slot == key()))
            && let Some(compiler) =
                Stamps::from_trace(&command, scratch.path()).filter(|stamps| stamps.are_older_than(started))
        {
            cache::store(folder, stored_key, &Entry { compiler, log: &log, module });
        }
        Ok(Compiled { log, module, is_cached: false })
    }

    /// Status 0 proves nothing: ocloc returns it with no output, with patch tokens, or with the kernels missing.
    fn read_back(&self, folder: &Path) -> Result<Vec<u8>> {
        let read = || {
            let bytes = OUTPUTS
                .iter()
                .find_map(|name| std::fs::read(folder.join(name)).ok())
                .ok_or_else(|| error!(Refused, "there is no output"))?;
            if Format::of(&bytes) == Format::PatchTokens {
                return Err(error!(
                    Refused,
                    "wrote patch tokens, as this release does for this device; 22.43 writes a zebin"
                ));
            }
            let module = Module::parse(&bytes)?;
            module.refuse_errors(|_| false)?;
            if let Ok(spirv) = SpirV::parse(&self.source)
                && (!spirv.is_whole()
                    || spirv.instructions().any(|it| it.opcode == OP_ENTRY_POINT)
                        && module.decode()?.kernels().next().is_none())
            {
                return Err(error!(Refused, "the SPIR-V is truncated, or its kernels are missing from the output"));
            }
            Ok(bytes)
        };
        read().map_err(|error: Error| Error::new(ErrorKind::Refused, format!("ocloc reported success, but {error}")))
    }
}
