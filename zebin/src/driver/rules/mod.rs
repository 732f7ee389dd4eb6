//! The rules by which Intel's drivers judge one module.
//!
//! A module is examined once, for all drivers. Each finding carries the scope in which it holds.

mod addressing;
mod arguments;
mod cache_policy;
mod kernel;
mod linking;
mod notes;
mod source;
mod structure;
mod zeinfo;

pub(crate) use notes::usable as usable_notes;

use crate::finding::{Code, Findings, Scope};
use crate::{Decoded, Module, SpirV};
use core::fmt::{Arguments, Display};

/// The result of examining a module.
pub(crate) struct Examination<'m> {
    pub findings: Findings,
    /// What the driver would have decoded, unless the zeinfo cannot be read.
    pub decoded: Option<Decoded<'m>>,
}

/// Examines a module. `shared_spirv` is that of its archive, which counts if the module has none of
/// its own.
pub(crate) fn examine<'m>(
    module: &'m Module<'_>,
    shared_spirv: Option<SpirV<'_>>,
) -> Examination<'m> {
    let mut findings = Findings::default();
    structure::check(module, &mut findings);
    let decoded = zeinfo::decode_as_driver(module, &mut findings);
    notes::check(module, &mut findings);
    if let Some(decoded) = &decoded {
        kernel::check_all(decoded, &mut findings);
        linking::check(decoded, &mut findings);
        source::check(decoded, shared_spirv, &mut findings);
    }
    Examination { findings, decoded }
}

/// Adds findings that all have one place, such as a kernel.
struct Reporter<'r> {
    place: Arguments<'r>,
    findings: &'r mut Findings,
}

impl Reporter<'_> {
    fn add(&mut self, code: Code, message: impl Display) {
        self.findings.add(code, self.place, message);
    }

    fn add_in(&mut self, scope: Scope, code: Code, message: impl Display) {
        self.findings.add_in(scope, code, self.place, message);
    }
}
