//! Disassembles the wanted kernels and functions of some inputs.

use super::filter::WantedModule;
use super::{Filter, Step};
use crate::code::{Disassembler, Listing};
use crate::scan::{self, Input, Location, Program};
use crate::{ErrorKind, Result};
use std::path::PathBuf;

/// What to disassemble, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listings {
    /// The disassembler to use.
    pub disassembler: Disassembler,
    /// The modules and kernels that are wanted.
    pub filter: Filter,
    /// If it is set, instructions get their source lines.
    ///
    /// A file that is not where it was built is sought in these folders, the module's folder and
    /// the working folder.
    pub source_folders: Option<Vec<PathBuf>>,
}

/// A listing, and the module that it is from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocatedListing {
    /// Where the module is.
    pub location: Location,
    /// The listing.
    pub listing: Listing,
}

impl Listings {
    /// Lists every kernel and function, without source lines.
    pub fn new(disassembler: Disassembler) -> Self {
        Self {
            disassembler,
            filter: Filter::default(),
            source_folders: None,
        }
    }

    /// Hands over the listings in file order.
    pub fn run(
        &self,
        inputs: &[Input],
        mut on_step: impl FnMut(Step<LocatedListing>) -> Result<()>,
    ) -> Result<()> {
        let errors = scan::for_each(inputs, Program::clone, |program, progress| {
            on_step(Step::Progress(progress))?;
            for wanted in self.filter.modules_of(&program) {
                match wanted {
                    Ok(wanted) => self.list_or_report(&wanted, &mut on_step)?,
                    Err(error) => on_step(Step::Failed(error))?,
                }
            }
            Ok(())
        })?;
        for error in errors {
            on_step(Step::Failed(error))?;
        }
        Ok(())
    }

    /// A module that cannot be decoded is only a failed step, but a failure of a tool or of the
    /// output ends the job.
    fn list_or_report(
        &self,
        wanted: &WantedModule<'_>,
        on_step: &mut impl FnMut(Step<LocatedListing>) -> Result<()>,
    ) -> Result<()> {
        match self.list(wanted, on_step) {
            Err(error) if error.kind() != ErrorKind::Io => {
                on_step(Step::Failed(wanted.locate(error)))
            }
            outcome => outcome,
        }
    }

    fn list(
        &self,
        wanted: &WantedModule<'_>,
        on_step: &mut impl FnMut(Step<LocatedListing>) -> Result<()>,
    ) -> Result<()> {
        let location = &wanted.stored.location;
        let just_one = self
            .filter
            .only_name()
            .and_then(|name| wanted.module.decode_kernel(name).ok());
        let decoded = just_one.map_or_else(|| wanted.module.decode(), Ok)?;
        let bodies: Vec<_> = self.filter.bodies(&decoded).collect();
        let mut folders = self.source_folders.clone();
        if let Some(folders) = &mut folders {
            folders.extend([location.file.with_file_name(""), PathBuf::new()]);
        }
        self.disassembler
            .list(&wanted.module, &bodies, folders.as_deref(), |listing| {
                let failure = listing
                    .error
                    .clone()
                    .map(|error| error.at(&listing.name).in_file(location));
                on_step(Step::Done(LocatedListing {
                    location: location.clone(),
                    listing,
                }))?;
                match failure {
                    Some(error) => on_step(Step::Failed(error)),
                    None => Ok(()),
                }
            })
    }
}
