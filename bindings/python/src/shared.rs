//! What the Python objects of one module share.

use crate::errors::raise;
use pyo3::prelude::*;
use std::sync::OnceLock;
use zebin::report::ModuleReport;
use zebin::scan::{Bookmark, Stored};

pub struct Shared {
    pub report: ModuleReport,
    contents: Contents,
}

enum Contents {
    Held(Stored),
    /// The module is one of a large library, and is read again if its bytes are ever asked for.
    InFile {
        bookmark: Bookmark,
        loaded: OnceLock<Stored>,
    },
}

impl Shared {
    pub fn holding(stored: &Stored, report: ModuleReport) -> Self {
        Self {
            report,
            contents: Contents::Held(stored.clone()),
        }
    }

    pub fn bookmarking(stored: &Stored, report: ModuleReport) -> zebin::Result<Self> {
        Ok(Self {
            report,
            contents: Contents::InFile {
                bookmark: stored.bookmark()?,
                loaded: OnceLock::new(),
            },
        })
    }

    pub fn stored(&self) -> PyResult<&Stored> {
        match &self.contents {
            Contents::Held(stored) => Ok(stored),
            Contents::InFile { bookmark, loaded } => {
                if let Some(stored) = loaded.get() {
                    return Ok(stored);
                }
                let stored = bookmark.load().map_err(raise)?;
                Ok(loaded.get_or_init(|| stored))
            }
        }
    }

    pub fn parse(&self) -> PyResult<zebin::Module<'_>> {
        self.stored()?.parse().map_err(raise)
    }
}
