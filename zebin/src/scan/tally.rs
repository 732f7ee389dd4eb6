//! Counts what an input holds besides zebins, for the errors that name it.

use crate::Error;
use crate::format::Format;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use thousands::Separable;

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub has_programs: bool,
    foreign: BTreeMap<Format, u64>,
    /// The number of images in patch tokens that each file has.
    patch_tokens: BTreeMap<Arc<Path>, u64>,
}

impl Tally {
    pub fn add_foreign(&mut self, format: Format, file: &Arc<Path>) {
        *self.foreign.entry(format).or_default() += 1;
        if format == Format::PatchTokens {
            *self.patch_tokens.entry(file.clone()).or_default() += 1;
        }
    }

    /// Patch tokens are native kernels too, so a report that leaves them out has to say so.
    pub fn unread_kernels(&self) -> impl Iterator<Item = Error> {
        self.patch_tokens.iter().map(|(file, &count)| {
            error!(
                Unsupported,
                "it also holds {}",
                describe(Format::PatchTokens, count)
            )
            .in_file(file.display())
        })
    }

    /// Says what an input without any program holds instead.
    pub fn refusal(&self) -> Error {
        if self.foreign.is_empty() {
            return error!(NotZebin, "it is not a zebin, and there is none inside");
        }
        let kinds: Vec<_> = self
            .foreign
            .iter()
            .map(|(&format, &count)| describe(format, count))
            .collect();
        error!(
            NotZebin,
            "it has no zebin; it holds {}",
            kinds.join("; and ")
        )
    }
}

fn describe(format: Format, count: u64) -> String {
    let images = if count == 1 { "image" } else { "images" };
    let count = count.separate_with_commas();
    match format {
        Format::PatchTokens => format!("{count} {images} in {format}, {}", format.advice()),
        _ => format!("{count} {format} {images}: compiled at run time"),
    }
}
