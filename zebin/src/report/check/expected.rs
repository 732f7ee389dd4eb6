//! Follows the expected kernels through all programs, and names those that a device lacks.

use crate::Decoded;
use crate::code::{Fit, NamePattern};
use crate::driver::{Code, Finding};
use crate::report::Filter;
use crate::scan::Input;
use std::collections::BTreeMap;

/// What one device has in one program.
pub(super) struct Sighting {
    pub device: String,
    /// One entry for each pattern.
    found: Vec<Found>,
}

/// The closest fits for one pattern.
#[derive(Clone, Copy, Default)]
struct Found {
    launchable: Option<Fit>,
    stub: Option<Fit>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InputAndDevice {
    input: usize,
    device: String,
}

pub(super) struct Expectations<'p> {
    patterns: &'p [NamePattern],
    found: BTreeMap<InputAndDevice, Vec<Found>>,
}

impl Sighting {
    /// Looks through the module that a device loads. A device without one has no kernels.
    pub fn new(device: String, decoded: Option<&Decoded<'_>>, patterns: &[NamePattern]) -> Self {
        let mut found = vec![Found::default(); patterns.len()];
        for (pattern, found) in patterns.iter().zip(&mut found) {
            for kernel in decoded.iter().flat_map(|decoded| decoded.kernels()) {
                let closest = if kernel.invalid_reason().is_some() {
                    &mut found.stub
                } else {
                    &mut found.launchable
                };
                *closest = (*closest).max(pattern.fit(kernel.name()));
            }
        }
        Self { device, found }
    }
}

impl<'p> Expectations<'p> {
    pub fn new(patterns: &'p [NamePattern]) -> Self {
        Self {
            patterns,
            found: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, input: usize, sightings: Vec<Sighting>) {
        for Sighting { device, found } in sightings {
            let so_far = self
                .found
                .entry(InputAndDevice { input, device })
                .or_insert_with(|| found.clone());
            for (so_far, new) in so_far.iter_mut().zip(found) {
                so_far.launchable = so_far.launchable.max(new.launchable);
                so_far.stub = so_far.stub.max(new.stub);
            }
        }
    }

    pub fn missing(&self, inputs: &[Input]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, pattern) in self.patterns.iter().enumerate() {
            let closest = self
                .found
                .values()
                .map(|found| found[index].launchable.max(found[index].stub))
                .max()
                .flatten();
            // A piece of a word never counts: `add_bias` must not stand in for a lost `add`.
            let needed = closest.max(Some(Fit::Words));
            let suggestion = if closest < needed {
                Filter::default().suggest(pattern, inputs)
            } else {
                String::new()
            };
            let name = pattern.typed();
            for (InputAndDevice { input, device }, found) in &self.found {
                let message = if found[index].launchable >= needed {
                    continue;
                } else if found[index].stub >= needed {
                    format!("the kernel {name} for {device} is a stub that can never launch")
                } else {
                    format!("there is no kernel {name} for {device}{suggestion}")
                };
                findings.push(Finding::new(
                    Code::Gate,
                    inputs[*input].name().display(),
                    message,
                ));
            }
        }
        findings
    }
}
