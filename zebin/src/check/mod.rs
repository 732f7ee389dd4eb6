//! The driver's verdict without a GPU.
//!
//! An error is what Intel's Level Zero driver refuses or aborts on. Nonsense that it lets through is a warning.
//!
//! ```
//! let findings = zebin::check::bytes(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\xcd\0")?;
//! assert_eq!(findings[0].code.name(), "malformed");
//! # Ok::<(), zebin::Error>(())
//! ```

mod arguments;
mod cache_policy;
mod gates;
mod kernel;
mod notes;
pub(crate) mod select;
mod structure;
mod zeinfo;

pub use crate::finding::{Code, Finding, Severity};
pub use gates::Gates;

use crate::finding::Findings;
use crate::runtime::Linker;
use crate::{Decoded, Error, ErrorKind, Module, Result};
use alloc::vec::Vec;

/// Checks one zebin against its own target. It fails only for another format, or past a limit.
pub fn bytes(bytes: &[u8]) -> Result<Vec<Finding>> {
    match Module::parse(bytes) {
        Ok(module) => Ok(module.check()),
        Err(error) if error.kind() == ErrorKind::Malformed => Ok([malformed(&error)].into()),
        Err(error) => Err(error),
    }
}

pub(crate) fn malformed(error: &Error) -> Finding {
    Finding { code: Code::Malformed, place: "file".into(), message: alloc::format!("{error}") }
}

impl Module<'_> {
    /// Checks it against its own target. Errors come first.
    pub fn check(&self) -> Vec<Finding> {
        self.check_and_decode().0
    }

    /// Also returns what the driver would have decoded.
    pub(crate) fn check_and_decode(&self) -> (Vec<Finding>, Option<Decoded<'_>>) {
        let mut findings = Findings::new();
        structure::check(self, &mut findings);
        let decoded = zeinfo::decode_as_driver(self, &mut findings);
        notes::check(self, &mut findings);
        if let Some(decoded) = &decoded {
            kernel::check_all(decoded, &mut findings);
            Linker::plan(decoded, &mut findings);
        }
        #[cfg(feature = "write")]
        structure::check_round_trip(self, &mut findings);
        findings.list.sort_by_key(|finding| !finding.is_error());
        (findings.list, decoded)
    }

    /// Fails on the first error whose code is not tolerated. Whatever writes a module calls this on it.
    #[cfg(feature = "write")]
    pub(crate) fn refuse_errors(&self, tolerated: impl Fn(Code) -> bool) -> Result<()> {
        match self.check().iter().find(|finding| finding.is_error() && !tolerated(finding.code)) {
            Some(finding) => Err(finding.to_error(ErrorKind::Refused).at("the driver would not load it")),
            None => Ok(()),
        }
    }

    /// The codes of its errors, which an edit is not to blame for.
    #[cfg(feature = "write")]
    pub(crate) fn error_codes(&self) -> Vec<Code> {
        let mut codes: Vec<_> =
            self.check().iter().filter(|finding| finding.is_error()).map(|finding| finding.code).collect();
        codes.sort();
        codes.dedup();
        codes
    }
}
