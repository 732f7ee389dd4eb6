//! Builds one source for several devices at once.

use super::arguments::Arguments;
use super::compile::{Compiled, Session};
use super::device_list::{self, BuildTarget};
use super::diagnostics::{self, FileNaming};
use super::invocation::Invocation;
use super::source::Language;
use super::{Compiler, Source, options};
use crate::driver::{Code, Coverage};
use crate::edit::{Edited, Merge, MergeInput, SharedIrRule};
use crate::format::Format;
use crate::scan::read_regular_file;
use crate::write::archive::{self, NewMember};
use crate::write::shared_ir;
use crate::{Device, Driver, Error, IpVersion, Module, Result, Verdict, parallel};
use hashbrown::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// One build of a source for one or more devices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Build {
    /// What to compile.
    pub source: Source,
    /// Names as for [`Device::find`], families, ranges such as `dg2:bmg`, or comma-separated lists
    /// of those.
    pub devices: Vec<String>,
    /// The driver that must load the result.
    pub driver: Driver,
    /// ocloc's `-options`.
    pub options: String,
    /// ocloc's `-internal_options`.
    pub internal_options: String,
    /// The folders to search for headers, after the source's own.
    pub include_dirs: Vec<PathBuf>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Whether to add debug information.
    pub debug: bool,
    /// Further arguments for ocloc.
    pub ocloc_arguments: Vec<OsString>,
    /// How many devices compile at once, or `None` for one on each core.
    pub jobs: Option<usize>,
    /// The ocloc and the cache to use.
    pub compiler: Compiler,
}

/// What happens during [`Build::run`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'e> {
    /// So many devices are done, successfully or not.
    Progress {
        /// The devices that are done.
        done: usize,
        /// The cache hits among them.
        cached: usize,
        /// The devices in all.
        total: usize,
    },
    /// The compiler said something. Each message comes once, after the last device is done.
    Message {
        /// Its lines.
        text: &'e str,
        /// The devices that drew it. The list is empty if all did.
        devices: &'e [&'e str],
    },
}

/// A build whose devices are known.
struct BuildPlan<'b> {
    session: Session<'b>,
    targets: Vec<BuildTarget>,
    /// Whether the SPIR-V goes into the archive once, instead of into each module.
    shares_ir: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Real,
    DryRun,
}

impl Build {
    /// Starts a build of a path or a [`Source`], with no device yet.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            devices: Vec::new(),
            driver: Driver::default(),
            options: String::new(),
            internal_options: String::new(),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            debug: false,
            ocloc_arguments: Vec::new(),
            jobs: None,
            compiler: Compiler::default(),
        }
    }

    fn invocation(&self) -> Result<Invocation<'_>> {
        let mut arguments = Arguments::parse(&self.ocloc_arguments)?;
        let mut all = self.options.clone();
        options::append(&mut all, &arguments.options);
        for folder in &self.include_dirs {
            options::append(&mut all, &options::include_option(folder));
        }
        for define in &self.defines {
            options::append(&mut all, &format!("-D{}", options::quote(define)));
        }
        if self.debug {
            options::append(&mut all, "-g");
        }
        let mut internal = self.internal_options.clone();
        options::append(&mut internal, &arguments.internal_options);
        arguments.options = all;
        arguments.internal_options = internal;
        Invocation::new(&self.source, arguments)
    }

    fn plan(&self, mode: Mode) -> Result<BuildPlan<'_>> {
        let mut session = Session::new(&self.compiler.tools, self.invocation()?)?;
        let ask_ocloc = |name: &str| {
            if mode == Mode::DryRun {
                return Ok(None);
            }
            let listed = self
                .compiler
                .tools
                .run(&mut session.ids_command(name))?
                .stdout;
            Ok(Some(
                listed
                    .lines()
                    .filter_map(|line| IpVersion::parse(line.trim()))
                    .collect(),
            ))
        };
        let targets = device_list::expand(&self.devices, &ask_ocloc)?;
        let arguments = &mut session.invocation.arguments;
        let keeps_own_ir = arguments.has("-exclude_ir") || arguments.spec_constants.is_some();
        let shares_ir =
            targets.len() > 1 && session.invocation.language == Language::SpirV && !keeps_own_ir;
        if shares_ir {
            arguments.passed_on.push("-exclude_ir".into());
        }
        Ok(BuildPlan {
            session,
            targets,
            shares_ir,
        })
    }

    /// Refuses an output path that would replace the source, a header, or another file that the
    /// compile may read.
    pub fn refuse_as_output(&self, output: &Path) -> Result<()> {
        if !output.is_file() {
            return Ok(());
        }
        if let Source::File(source) = &self.source {
            crate::output::refuse_input(output, [source.as_path()])?;
        }
        let invocation = self.invocation()?;
        let headers = invocation.headers();
        let mut inputs = invocation.side_files();
        inputs.extend(
            headers
                .candidates
                .into_iter()
                .map(|candidate| candidate.path),
        );
        crate::output::refuse_input(output, inputs.iter().map(PathBuf::as_path))?;
        let knows_every_input = headers.is_complete && invocation.understands_arguments();
        let is_text = |bytes: Vec<u8>| {
            !bytes.is_empty() && Format::of(&bytes) == Format::Other && !bytes.contains(&0)
        };
        if !knows_every_input && read_regular_file(output).is_some_and(is_text) {
            return Err(error!(
                InvalidInput,
                "{} is text that the build might include; it was left alone, so remove it or name \
                 another output",
                output.display()
            ));
        }
        Ok(())
    }

    /// Returns the shell commands that [`Build::run`] amounts to. Nothing is run, so families come
    /// from our own table.
    pub fn commands(&self) -> Result<Vec<String>> {
        let BuildPlan {
            session, targets, ..
        } = self.plan(Mode::DryRun)?;
        let folder = quote_for_shell(session.invocation.folder.as_os_str())?;
        let mut lines = Vec::new();
        for target in &targets {
            let command = session.command(
                target,
                &std::env::temp_dir().join(format!("zebin-{}", target.argument)),
            );
            let words = [command.get_program()]
                .into_iter()
                .chain(command.get_args());
            let words: Vec<_> = words.map(quote_for_shell).collect::<Result<_>>()?;
            lines.push(format!("cd {folder} && {}", words.join(" ")));
        }
        Ok(lines)
    }

    /// Compiles, checks each result, and returns a zebin for one device or a fat archive for
    /// several.
    ///
    /// A failed compile is an error of kind [`Refused`](crate::ErrorKind::Refused) that names every
    /// failing device. The losses are those of the devices that were asked for, beside their
    /// modules alone.
    pub fn run(&self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Edited> {
        let mut plan = self.plan(Mode::Real)?;
        plan.session.use_cache(self.compiler.cache_dir.as_deref());
        let results = self.compile_all(&plan, on_event)?;
        self.report_messages(&plan, &results, on_event);
        let mut modules = self.sound_modules(&plan, results)?;
        let built = match &mut modules[..] {
            [module] => Edited {
                bytes: std::mem::take(module),
                losses: Vec::new(),
            },
            _ => self.join(&plan, modules)?,
        };
        let coverage = Coverage::of(&built.bytes);
        for target in &plan.targets {
            let outcome = target
                .device()
                .map(|device| coverage.outcome(&device, self.driver));
            let is_other_stepping = plan.session.invocation.arguments.has("-revision_id");
            if let Some(outcome) =
                outcome.filter(|outcome| outcome.verdict != Verdict::Native && !is_other_stepping)
            {
                return Err(error!(
                    Refused,
                    "the result would be {} on {}: {}",
                    outcome.verdict,
                    target.shown,
                    outcome.reason
                ));
            }
        }
        Ok(built)
    }

    fn compile_all(
        &self,
        plan: &BuildPlan<'_>,
        on_event: &mut dyn FnMut(Event<'_>),
    ) -> Result<Vec<Compiled>> {
        let total = plan.targets.len();
        let mut results: Vec<Compiled> = Vec::new();
        on_event(Event::Progress {
            done: 0,
            cached: 0,
            total,
        });
        let threads = self.jobs.map(|jobs| jobs.min(total));
        parallel::map_in_order(
            plan.targets.iter(),
            threads,
            |_| 0,
            |target| plan.session.compile(target),
            |compiled| {
                results.push(compiled?);
                let cached = results.iter().filter(|result| result.is_cached).count();
                on_event(Event::Progress {
                    done: results.len(),
                    cached,
                    total,
                });
                Ok(())
            },
        )?;
        Ok(results)
    }

    fn report_messages(
        &self,
        plan: &BuildPlan<'_>,
        results: &[Compiled],
        on_event: &mut dyn FnMut(Event<'_>),
    ) {
        let naming = FileNaming {
            source: self.source.name(),
            run_folder: &plan.session.invocation.shown_folder,
        };
        let mut messages = TextsByDevice::default();
        for (result, target) in results.iter().zip(&plan.targets) {
            for text in diagnostics::messages(&result.log, naming) {
                messages.add(text, &target.shown);
            }
        }
        for SharedText { text, devices } in &messages.texts {
            let is_from_all = devices.len() == plan.targets.len();
            on_event(Event::Message {
                text,
                devices: if is_from_all { &[] } else { devices },
            });
        }
    }

    /// Returns the modules if every device has one that the driver loads.
    fn sound_modules(&self, plan: &BuildPlan<'_>, results: Vec<Compiled>) -> Result<Vec<Vec<u8>>> {
        let mut modules = Vec::new();
        let mut reasons = TextsByDevice::default();
        let mut first_kind = None;
        for (result, target) in results.into_iter().zip(&plan.targets) {
            match result.module.and_then(|bytes| self.loadable(bytes)) {
                Ok(bytes) => modules.push(bytes),
                Err(error) => {
                    first_kind.get_or_insert(error.kind());
                    reasons.add(error.to_string(), &target.shown);
                }
            }
        }
        let Some(kind) = first_kind else {
            return Ok(modules);
        };
        let reasons: Vec<_> = reasons
            .texts
            .iter()
            .map(|reason| format!("{}: {}", reason.devices.join(", "), reason.text))
            .collect();
        Err(Error::new(
            kind,
            format!(
                "{} failed to build for {}",
                self.source.name().display(),
                reasons.join("; for ")
            ),
        ))
    }

    fn loadable(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        // Whether these two stop the driver depends on the archive, which is judged at the end.
        Module::parse(&bytes)?.refuse_errors(self.driver, |code| {
            matches!(code, Code::Bindless | Code::CachePolicy)
        })?;
        Ok(bytes)
    }

    fn join(&self, plan: &BuildPlan<'_>, mut modules: Vec<Vec<u8>>) -> Result<Edited> {
        for (target, module) in plan.targets.iter().zip(&mut modules) {
            // Release 22.43 notes only the family, so the member's name must tell the device.
            if let Some(version) = target.ip_version.filter(|_| {
                Module::parse(module).is_ok_and(|module| module.target().ip_version.is_none())
            }) {
                *module = archive::write(&[NewMember {
                    name: &format!("64.{version}"),
                    data: module.as_slice().into(),
                }])?;
            }
        }
        let invocation = &plan.session.invocation;
        let shared = plan
            .shares_ir
            .then(|| shared_ir::write(&invocation.source, &invocation.arguments.options))
            .transpose()?;
        let inputs: Vec<_> = plan
            .targets
            .iter()
            .zip(&modules)
            .map(|(target, bytes)| MergeInput {
                label: &target.shown,
                bytes,
            })
            .collect();
        let mut joined = Merge {
            driver: self.driver,
        }
        .join(&inputs, SharedIrRule::Exactly(shared.as_deref()))?;
        let asked: Vec<Device> = plan
            .targets
            .iter()
            .filter_map(BuildTarget::device)
            .collect();
        for loss in &mut joined.losses {
            loss.devices.retain(|device| asked.contains(device));
        }
        joined.losses.retain(|loss| !loss.devices.is_empty());
        Ok(joined)
    }
}

fn quote_for_shell(word: &OsStr) -> Result<String> {
    match shlex::try_quote(&word.to_string_lossy()) {
        Ok(quoted) => Ok(quoted.into()),
        Err(error) => Err(error!(InvalidInput, "{error}")),
    }
}

/// Each text once, in order of first appearance, with the devices that it came from.
#[derive(Default)]
struct TextsByDevice<'d> {
    texts: Vec<SharedText<'d>>,
    index_of: HashMap<String, usize>,
}

struct SharedText<'d> {
    text: String,
    devices: Vec<&'d str>,
}

impl<'d> TextsByDevice<'d> {
    fn add(&mut self, text: String, device: &'d str) {
        let index = *self
            .index_of
            .entry(text.clone())
            .or_insert(self.texts.len());
        if index == self.texts.len() {
            self.texts.push(SharedText {
                text,
                devices: Vec::new(),
            });
        }
        let devices = &mut self.texts[index].devices;
        if devices.last() != Some(&device) {
            devices.push(device);
        }
    }
}
