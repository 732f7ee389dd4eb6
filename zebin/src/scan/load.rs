//! Reads and unpacks what a search has found.

use super::find::{Find, FindKind};
use super::members::MemberExtent;
use super::region::Region;
use super::search::Search;
use super::span::Span;
use super::{ContainerKind, Location, Program, SharedBytes, Stored};
use crate::format::Format;
use crate::{Error, Result};

/// The memory that any job takes, however small its bytes are.
const BASE_WEIGHT: usize = 4096;

pub(super) enum Loaded {
    Program(Program),
    Foreign(Format),
}

/// Yields all that one find holds. For a compressed image, that is whatever a search of its
/// contents finds.
pub(super) struct Loader {
    first: Option<Find>,
    searches: Vec<Search>,
    /// If it is not empty, only the program or module that starts at these offsets is wanted.
    only: Vec<u64>,
}

impl Find {
    /// Returns the memory that loading it may take.
    pub fn weight(&self) -> usize {
        let bytes = match &self.kind {
            FindKind::Compressed(image, nesting) => image.unpacked_bound.min(nesting.room),
            _ => self.span.len() as usize,
        };
        BASE_WEIGHT + bytes
    }

    /// Returns where it ends in the file. It must not be inside a compressed image.
    pub fn end(&self) -> u64 {
        self.location.offsets[0] + self.span.len()
    }

    pub fn load(self, only: &[u64]) -> Loader {
        Loader {
            first: Some(self),
            searches: Vec::new(),
            only: only.into(),
        }
    }
}

impl Loader {
    fn next_find(&mut self) -> Option<Find> {
        if self.first.is_some() {
            return self.first.take();
        }
        loop {
            if let Some(find) = self.searches.last_mut()?.next() {
                return Some(find);
            }
            self.searches.pop();
        }
    }

    /// A compressed image gives nothing itself, but starts a further search.
    fn read(&mut self, find: Find) -> Result<Option<Loaded>> {
        let Find {
            location,
            span,
            kind,
        } = find;
        let program = match kind {
            FindKind::Foreign(format) => return Ok(Some(Loaded::Foreign(format))),
            FindKind::Unread(error) => return Err(error),
            FindKind::Module => Program::of_module(Stored {
                location,
                bytes: SharedBytes(span.read()?),
            }),
            FindKind::FatArchive { modules, damage } => {
                fat_archive(location, &span, modules, damage)?
            }
            FindKind::Compressed(image, mut nesting) => {
                let bytes = image.unpack(&span.read()?, nesting.room, &nesting.budget)?;
                nesting.room -= bytes.len();
                let inside = location.entering(ContainerKind::Compressed, image.length);
                self.searches.push(Search::of_region(Region::new(
                    inside,
                    Span::of_memory(bytes),
                    nesting,
                )));
                return Ok(None);
            }
        };
        Ok(Some(Loaded::Program(program)))
    }

    /// A member that is named by its location stands alone, as if it had been extracted.
    fn narrow(&self, program: Program) -> Option<Program> {
        let is_around = program.bytes.is_empty()
            && self.only.len() > 1
            && self.only.starts_with(&program.location.offsets);
        if program.location.offsets.starts_with(&self.only) || is_around {
            return Some(program);
        }
        program
            .modules
            .into_iter()
            .find(|module| module.location.offsets == self.only)
            .map(Program::of_module)
    }
}

fn fat_archive(
    location: Location,
    span: &Span,
    members: Vec<MemberExtent>,
    damage: Option<Error>,
) -> Result<Program> {
    let bytes = span.read()?;
    let inside = location
        .clone()
        .entering(ContainerKind::Archive, span.len());
    let mut modules = Vec::new();
    for MemberExtent { name, range, .. } in members {
        let mut location = inside.advanced(range.start);
        location.member = Some(name);
        modules.push(Stored {
            location,
            bytes: SharedBytes(bytes.slice(range.start as usize..range.end as usize)),
        });
    }
    Ok(Program {
        location,
        bytes: SharedBytes(bytes),
        modules,
        damage,
    })
}

impl Iterator for Loader {
    type Item = Loaded;

    fn next(&mut self) -> Option<Loaded> {
        loop {
            let find = self.next_find()?;
            let location = find.location.clone();
            let program = match self.read(find) {
                Ok(None) => continue,
                Ok(Some(Loaded::Program(program))) => program,
                Ok(foreign) => return foreign,
                Err(error) => Program::unread(location, error),
            };
            if let Some(program) = self.narrow(program) {
                return Some(Loaded::Program(program));
            }
        }
    }
}

impl Loaded {
    pub fn into_program(self) -> Option<Program> {
        match self {
            Self::Program(program) => Some(program),
            Self::Foreign(_) => None,
        }
    }
}
