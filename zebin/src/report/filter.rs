//! Chooses the modules and kernels that a command works on.

use crate::code::{Fit, NamePattern};
use crate::format::{Binding, HOLDER, SymbolType};
use crate::scan::{self, Input, Program, Stored};
use crate::{Body, Decoded, Device, Error, Module, Result, Target};
use hashbrown::HashSet;
use std::collections::BTreeSet;

/// The modules and kernels that are wanted. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    devices: Vec<Device>,
    /// The stored names of the wanted kernels and functions, or `None` for all.
    names: Option<HashSet<String>>,
}

/// A module that a filter selects.
pub(super) struct WantedModule<'p> {
    pub stored: &'p Stored,
    pub module: Module<'p>,
}

impl WantedModule<'_> {
    pub fn locate(&self, error: Error) -> Error {
        error.in_file(self.stored.location.with_member())
    }
}

/// A name that fits one of the patterns.
struct Match {
    pattern: usize,
    fit: Fit,
    name: String,
}

impl Filter {
    /// Selects, in each program, the modules built for these devices, or else the ones that run on
    /// them.
    pub fn for_devices(devices: Vec<Device>) -> Self {
        Self {
            devices,
            names: None,
        }
    }

    /// Also selects kernels and functions, by their ids or their stored or demangled names.
    ///
    /// If a pattern is a whole name anywhere in the inputs, it selects only that. Otherwise it
    /// selects the names that contain it, or that match its `*` and `?`. A pattern that selects
    /// nothing is an error with suggestions.
    pub fn with_kernels(mut self, patterns: &[String], inputs: &[Input]) -> Result<Self> {
        if patterns.is_empty() {
            return Ok(self);
        }
        let patterns: Vec<_> = patterns
            .iter()
            .map(|typed| NamePattern::new(typed))
            .collect();
        let mut matches = Vec::new();
        let mut has_modules = false;
        let find = |program: &Program| {
            self.names_in(program)
                .map(|names| matches_among(&names, &patterns))
        };
        scan::for_each(inputs, find, |found, _| {
            has_modules |= found.is_some();
            matches.extend(found.unwrap_or_default());
            Ok(())
        })?;

        let mut names = HashSet::new();
        for (index, pattern) in patterns.iter().enumerate() {
            let own = || matches.iter().filter(|found| found.pattern == index);
            let best = own().map(|found| found.fit).max();
            // Without any module, the command has a better error to give.
            if best.is_none() && has_modules {
                return Err(error!(
                    NotFound,
                    "no kernel matches {:?}{}",
                    pattern.typed(),
                    self.suggest(pattern, inputs)
                ));
            }
            let selected =
                own().filter(|found| best != Some(Fit::Whole) || found.fit == Fit::Whole);
            names.extend(selected.map(|found| found.name.clone()));
        }
        self.names = Some(names);
        Ok(self)
    }

    /// Selects just the kernel or function with this stored name.
    pub fn for_name(name: &str) -> Self {
        Self {
            devices: Vec::new(),
            names: Some([name.into()].into()),
        }
    }

    /// Returns the end of a message about a pattern that matches nothing.
    pub(super) fn suggest(&self, pattern: &NamePattern, inputs: &[Input]) -> String {
        let mut names = BTreeSet::new();
        let gathered = scan::for_each(
            inputs,
            |program| self.names_in(program),
            |found, _| {
                names.extend(found.unwrap_or_default());
                Ok(())
            },
        );
        let suggestions = pattern.suggestions(names.iter().map(String::as_str));
        if gathered.is_err() || suggestions.is_empty() {
            return String::new();
        }
        format!("; the nearest names are {}", suggestions.join(", "))
    }

    /// Returns the names in the wanted modules of a program, or `None` if it has no such module.
    fn names_in(&self, program: &Program) -> Option<BTreeSet<String>> {
        let results = self.each_module(program, |wanted| Ok(Some(names_of_code(&wanted.module))));
        let mut modules = results.into_iter().flatten().peekable();
        modules.peek()?;
        Some(modules.flatten().collect())
    }

    /// Returns the devices that it selects. The list is empty if it selects all.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Returns the device that it selects a module for. One that the module was built for wins.
    pub(super) fn device_for(&self, target: &Target) -> Option<Device> {
        if self.devices.is_empty() {
            return None;
        }
        let mut served = target.devices().into_iter();
        served.find(|device| self.devices.contains(device))
    }

    /// Tells whether it selects the kernels or functions of exactly one name.
    pub fn selects_one_name(&self) -> bool {
        self.names.as_ref().is_some_and(|names| names.len() == 1)
    }

    /// Tells whether it leaves out some kernels.
    pub fn selects_kernels(&self) -> bool {
        self.names.is_some()
    }

    /// Tells whether it lets everything through.
    pub fn is_empty(&self) -> bool {
        self.devices.is_empty() && !self.selects_kernels()
    }

    /// Tells whether the kernel or function with this stored name is wanted.
    pub fn wants(&self, name: &str) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(name))
    }

    /// Decodes a module, or just the one kernel of it that is wanted.
    pub(super) fn decode<'m>(&self, wanted: &'m WantedModule<'_>) -> Result<Decoded<'m>> {
        let names = self.names.as_ref().filter(|names| names.len() == 1);
        let only_name = names.and_then(|names| names.iter().next());
        let just_one = only_name.and_then(|name| wanted.module.decode_kernel(name).ok());
        let decoded = just_one.map_or_else(|| wanted.module.decode(), Ok);
        decoded.map_err(|error| wanted.locate(error))
    }

    /// Returns the wanted kernels of a module, and then its wanted functions.
    pub fn bodies<'d>(&self, decoded: &'d Decoded<'d>) -> impl Iterator<Item = Body<'d>> {
        decoded.bodies().filter(|body| self.wants(body.name()))
    }

    /// Returns the text of a zeinfo that has only the wanted kernels and functions.
    pub(super) fn zeinfo_text(&self, decoded: &Decoded<'_>) -> Result<Vec<u8>> {
        let mut zeinfo = decoded.zeinfo().clone();
        zeinfo.retain_kernels(|name| self.wants(name));
        zeinfo
            .functions
            .retain(|function| self.wants(function.name));
        Ok(zeinfo.emit()?.into_bytes())
    }

    /// Returns the wanted modules of a program, and an error for each part that cannot be read.
    pub(super) fn modules_of<'p>(&self, program: &'p Program) -> Vec<Result<WantedModule<'p>>> {
        let mut modules = Vec::new();
        for stored in &program.modules {
            let parsed = stored
                .parse()
                .map_err(|error| error.in_file(stored.location.with_member()));
            modules.push(parsed.map(|module| WantedModule { stored, module }));
        }
        if !self.devices.is_empty() {
            let targets: Vec<_> = modules
                .iter()
                .flatten()
                .map(|wanted| wanted.module.target())
                .collect();
            modules.retain(|module| {
                module
                    .as_ref()
                    .ok()
                    .is_none_or(|wanted| self.wants_module(&wanted.module, &targets))
            });
        }
        if let Some(damage) = &program.damage {
            modules.push(Err(damage.clone().in_file(program.location.with_member())));
        }
        modules
    }

    /// Runs `work` on each wanted module of a program. A module for which it returns `None` is left
    /// out.
    pub(super) fn each_module<R>(
        &self,
        program: &Program,
        mut work: impl FnMut(&WantedModule<'_>) -> Result<Option<R>>,
    ) -> Vec<Result<R>> {
        let mut results = Vec::new();
        for wanted in self.modules_of(program) {
            let result = match wanted {
                Ok(wanted) => work(&wanted).map_err(|error| wanted.locate(error)),
                Err(error) => Err(error),
            };
            results.extend(result.transpose());
        }
        results
    }

    /// `targets` are those of all modules in the program.
    fn wants_module(&self, module: &Module<'_>, targets: &[Target]) -> bool {
        let serves = |device: &Device| {
            let is_own_build = |target: &Target| target.ip_version == Some(device.ip_version);
            if targets.iter().any(is_own_build) {
                is_own_build(&module.target())
            } else {
                module.target().devices().contains(device)
            }
        };
        self.devices.is_empty() || self.devices.iter().any(serves)
    }
}

/// The sections and symbols have the names too, and reading them is much faster than decoding the
/// zeinfo.
fn names_of_code(module: &Module<'_>) -> Vec<String> {
    let kernels = module
        .sections()
        .iter()
        .filter_map(|section| section.kernel())
        .filter(|&name| name != HOLDER);
    let exported = module.symbols().iter().filter(|symbol| {
        symbol.kind == SymbolType::FUNC && symbol.binding == Binding::GLOBAL && symbol.section != 0
    });
    kernels
        .chain(exported.map(|symbol| &*symbol.name))
        .map(String::from)
        .collect()
}

fn matches_among(names: &BTreeSet<String>, patterns: &[NamePattern]) -> Vec<Match> {
    let mut matches = Vec::new();
    for name in names {
        for (index, pattern) in patterns.iter().enumerate() {
            if let Some(fit) = pattern.fit(name) {
                matches.push(Match {
                    pattern: index,
                    fit,
                    name: name.clone(),
                });
            }
        }
    }
    matches
}
