//! Finds out whether a recompile works, by doing it.

use super::arguments::Arguments;
use super::compile::Session;
use super::device_list::BuildTarget;
use super::invocation::Invocation;
use super::options::{self, Meaning};
use super::{Compiler, Source};
use crate::driver::{Code, Finding, Ir};
use crate::{Api, Device, Driver, ErrorKind, Module, Result};
use std::fmt;

/// A compiler's message is cut after this many characters, since it can have a kernel's whole name.
const MESSAGE_CHARACTERS: usize = 400;

/// The result of a trial compile.
pub(crate) struct Trial {
    /// Why the driver would get no usable module.
    pub failure: Option<String>,
    /// The number of kernels that became stubs.
    stubs: usize,
    /// The module's options that the trial did not use.
    left_out: Vec<String>,
}

impl Compiler {
    /// Compiles intermediate code as the driver would. It fails only if the compile cannot be
    /// tried.
    pub(crate) fn try_compile(&self, ir: &Ir<'_>, device: &Device, api: Api) -> Result<Trial> {
        let mut trial = Trial {
            failure: None,
            stubs: 0,
            left_out: Vec::new(),
        };
        let mut arguments = Arguments::default();
        // The options come from the file, so only those that cannot touch other files reach the
        // compiler.
        for option in options::parse(&ir.options) {
            match option.meaning {
                Meaning::Code => options::append(&mut arguments.options, option.written),
                Meaning::IncludeFolder(_) | Meaning::Macro => {}
                Meaning::Unknown => trial.left_out.push(option.written.into()),
            }
        }
        if let Err(error) = crate::SpirV::parse(ir.bytes) {
            trial.failure = Some(error.to_string());
            return Ok(trial);
        }
        arguments.passed_on.push("-exclude_ir".into());
        let source = Source::Memory {
            name: "the SPIR-V".into(),
            bytes: ir.bytes.into(),
        };
        let mut session = Session::new(&self.tools, Invocation::new(&source, arguments)?)?;
        session.use_cache(self.cache_dir.as_deref());
        let compiled = session.compile(&BuildTarget::of(device, device.name().into()))?;
        match compiled.module {
            Ok(bytes) => trial.judge(&Module::parse(&bytes)?, api),
            Err(error) if error.kind() == ErrorKind::Refused => {
                let complaint = compiled
                    .log
                    .lines()
                    .find(|line| line.to_ascii_lowercase().contains("error"));
                trial.failure = Some(complaint.map_or_else(|| error.to_string(), shortened));
            }
            Err(error) => return Err(error.at(device)),
        }
        Ok(trial)
    }
}

impl Trial {
    fn judge(&mut self, module: &Module<'_>, api: Api) {
        let findings = module.check_for(Driver::new(api, None)).listed;
        // ocloc chooses bindless addressing where OpenCL's own compile would not.
        let is_failure = |finding: &&Finding| finding.is_error() && finding.code != Code::Bindless;
        self.failure = findings
            .iter()
            .find(is_failure)
            .map(|finding| shortened(&finding.to_string()));
        self.stubs = findings
            .iter()
            .filter(|finding| finding.code == Code::InvalidKernel)
            .count();
    }
}

/// Keeps the start and the end of a long message, where the cause is.
fn shortened(message: &str) -> String {
    let message = message.trim();
    if message.len() <= MESSAGE_CHARACTERS {
        return message.into();
    }
    let start = &message[..message.floor_char_boundary(MESSAGE_CHARACTERS / 2)];
    let end = &message[message.ceil_char_boundary(message.len() - MESSAGE_CHARACTERS / 2)..];
    format!("{start}…{end}")
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.failure {
            Some(failure) => write!(f, "a trial compile failed: {failure}")?,
            None if self.stubs > 0 => write!(
                f,
                "a trial compile succeeded, but some kernels became stubs"
            )?,
            None => write!(f, "a trial compile succeeded")?,
        }
        if !self.left_out.is_empty() {
            write!(f, " (without the options {})", self.left_out.join(" "))?;
        }
        Ok(())
    }
}
