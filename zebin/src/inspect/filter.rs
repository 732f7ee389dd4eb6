use super::demangle;
use crate::scan::{Location, Program, Stored};
use crate::{Decoded, Device, Error, Module, Result};
use wildmatch::WildMatch;

/// Which modules and kernels are wanted. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// In each program, the modules built for these devices; failing those, the ones that run on them.
    pub devices: Vec<Device>,
    /// A kernel's or function's whole name; failing that, part of it; or a pattern with `*` and `?`.
    /// The name can be the stored or the demangled one.
    pub kernel: Option<String>,
}

/// Something that could not be read. It does not stop the work on the rest.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where it is.
    pub location: Location,
    /// What is wrong.
    pub error: Error,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.location.with_member(), self.error)
    }
}

impl Filter {
    /// Whether it lets everything through.
    pub fn is_empty(&self) -> bool {
        self.devices.is_empty() && self.kernel.is_none()
    }

    /// Runs `work` on each wanted module of a program. `None` from it drops the module.
    pub fn each_module<R>(
        &self,
        program: &Program,
        mut work: impl FnMut(&Stored, &Module<'_>) -> Result<Option<R>>,
    ) -> Vec<Result<R, Problem>> {
        let parsed: Vec<_> = program.modules.iter().map(Stored::parse).collect();
        let built_for = |module: &Module<'_>, device: &Device| module.target().ip_version == Some(device.ip_version);
        let has_own: Vec<_> =
            self.devices.iter().map(|device| parsed.iter().flatten().any(|module| built_for(module, device))).collect();
        let is_wanted = |module: &Module<'_>| {
            let serves = |(device, &has_own): (&Device, &bool)| {
                if has_own { built_for(module, device) } else { module.target().runs_on(device) }
            };
            self.devices.is_empty() || self.devices.iter().zip(&has_own).any(serves)
        };
        let results = program.modules.iter().zip(parsed).filter_map(|(stored, module)| {
            let result = module.and_then(|module| if is_wanted(&module) { work(stored, &module) } else { Ok(None) });
            result.map_err(|error| Problem { location: stored.location.clone(), error }).transpose()
        });
        results
            .chain(program.damage.clone().map(|error| Err(Problem { location: program.location.clone(), error })))
            .collect()
    }

    /// The test for the names of one module.
    pub(crate) fn names_in(&self, decoded: &Decoded<'_>) -> impl Fn(&str) -> bool + use<'_> {
        let text = self.kernel.as_deref().unwrap_or_default();
        let is_exact = !text.is_empty()
            && (decoded.kernel(text).is_ok() || decoded.functions().any(|function| function.name() == text));
        let pattern = text.contains(['*', '?']).then(|| WildMatch::new(text));
        // An identifier shows in the stored name too, and demangling a whole library takes long.
        let needs_demangling = !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        move |name| {
            let matches =
                |name: &str| name.contains(text) || pattern.as_ref().is_some_and(|pattern| pattern.matches(name));
            if is_exact { name == text } else { matches(name) || needs_demangling && matches(&demangle(name)) }
        }
    }
}
