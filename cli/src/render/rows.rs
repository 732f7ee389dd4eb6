//! The cells that say which kernel a row of a table is about.

use super::table::Table;
use crate::terminal::Look;
use std::borrow::Cow;
use zebin::code::{Names, is_mangled, kernel_id};
use zebin::scan::Location;

pub(super) struct Naming<'r> {
    names: Names<'r>,
    /// Plain names need no ids.
    shows_ids: bool,
    has_several_files: bool,
}

impl<'r> Naming<'r> {
    pub fn new(
        names: impl Iterator<Item = &'r str> + Clone,
        mut locations: impl Iterator<Item = &'r Location>,
        look: Look,
    ) -> Self {
        let first = locations.next().map(|location| &location.file);
        Self {
            shows_ids: names.clone().any(is_mangled),
            names: look.names(names),
            has_several_files: locations.any(|location| Some(&location.file) != first),
        }
    }

    /// Returns the name of a row's file, unless all rows have the same.
    pub fn file<'l>(&self, location: &'l Location) -> Cow<'l, str> {
        let name = location.file.file_name().filter(|_| self.has_several_files);
        name.unwrap_or_default().to_string_lossy()
    }

    pub fn add_id_and_name(&self, stored: &str, table: &mut Table) {
        if self.shows_ids {
            table.value(kernel_id(stored));
        } else {
            table.text("");
        }
        table.name(self.names.short(stored));
    }
}
