//! Walks the regions of a file depth first, so that what it finds comes in file order.

use super::Location;
use super::find::{Find, FindKind, Nesting};
use super::region::{Pending, Region};
use super::span::Span;
use crate::{Error, Result};

pub(super) struct Search {
    /// What is still to do. The next one is the last.
    pending: Vec<Pending>,
}

impl Search {
    pub fn of_file(location: Location, contents: Result<Span>) -> Self {
        match contents {
            Ok(span) => {
                let nesting = Nesting::of_file(span.len());
                Self::of_region(Region::new(location, span, nesting))
            }
            Err(error) => Self {
                pending: vec![Pending::Find(unread(location, error))],
            },
        }
    }

    pub fn of_region(region: Region) -> Self {
        Self {
            pending: vec![Pending::Region(region)],
        }
    }

    fn step(&mut self, mut region: Region) {
        if region.nesting.budget.is_spent() {
            return self.pending.clear();
        }
        let mut outcomes = Vec::new();
        match region.step(&mut outcomes) {
            Ok(true) => self.pending.push(Pending::Region(region)),
            Ok(false) => {}
            Err(error) => {
                self.pending.clear();
                outcomes.retain(|outcome| matches!(outcome, Pending::Find(_)));
                outcomes.push(Pending::Find(unread(region.here(), error)));
            }
        }
        self.pending.extend(outcomes.into_iter().rev());
    }
}

fn unread(location: Location, error: Error) -> Find {
    Find {
        location,
        span: Span::of_memory(Default::default()),
        kind: FindKind::Unread(error),
    }
}

impl Iterator for Search {
    type Item = Find;

    fn next(&mut self) -> Option<Find> {
        loop {
            match self.pending.pop()? {
                Pending::Find(find) => return Some(find),
                Pending::Region(region) => self.step(region),
            }
        }
    }
}
