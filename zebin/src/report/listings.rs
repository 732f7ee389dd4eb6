//! Disassembles the wanted kernels and functions of some inputs.

use super::filter::WantedModule;
use super::{Filter, Step};
use crate::code::{Listing, ListingLine, Names, SourceLines, SourceState, serialize_name};
use crate::scan::{self, Input, Location, Program};
use crate::{Body, ErrorKind, Result, parallel};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::Serializer;
use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// A thread prints this much code at a time.
const PART_BYTES: usize = 64 << 10;
/// The text of a part takes far less than this. It keeps the threads close to the reader.
const PART_WEIGHT: usize = 24 << 20;

/// What to disassemble. The default lists every kernel and function, without source lines.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listings {
    /// The modules and kernels that are wanted.
    pub filter: Filter,
    /// If it is set, instructions get their source lines.
    ///
    /// A file is sought in these folders, where it was built, in the module's folder and in the
    /// working folder.
    pub source_folders: Option<Vec<PathBuf>>,
    /// Whether instructions get an estimate of the registers that are live before them.
    pub live_registers: bool,
}

/// What is said about a listing before its instructions.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Heading {
    /// Where its module is.
    #[serde(flatten)]
    pub location: Location,
    /// The name of what the module was built for.
    pub device: String,
    /// The name of the kernel or function as it is stored. Bare code has none.
    #[serde(flatten, serialize_with = "serialize_any_name")]
    pub name: Option<String>,
    /// What tells that name from the others that are listed from its module.
    #[serde(skip)]
    pub short_name: String,
    /// Whether it is a function.
    pub is_function: bool,
    /// The size of its code.
    pub code_bytes: usize,
    /// Where the same body has been listed before. A copy has no instructions.
    pub copy_of: Option<Location>,
    /// Whether it has source lines, if they were asked for.
    #[serde(skip)]
    pub source: Option<SourceState>,
}

fn serialize_any_name<S: Serializer>(name: &Option<String>, to: S) -> Result<S::Ok, S::Error> {
    match name {
        Some(name) => serialize_name(name, to),
        None => to.collect_map([("name", name)]),
    }
}

/// A run of the instructions of one listing. [`Listings::run`] hands them to its threads.
#[derive(Debug)]
pub struct ListingPart<'p> {
    whole: Arc<Whole<'p>>,
    range: Range<usize>,
    failure: RefCell<Option<crate::Error>>,
}

#[derive(Debug)]
struct Whole<'p> {
    heading: Heading,
    listing: Listing<'p>,
}

impl ListingPart<'_> {
    /// Returns the heading of its listing.
    pub fn heading(&self) -> &Heading {
        &self.whole.heading
    }

    /// Returns the size of its code.
    pub fn code_bytes(&self) -> usize {
        self.range.len()
    }

    /// Tells whether the listing starts with it.
    pub fn is_first(&self) -> bool {
        self.range.start == 0
    }

    /// Tells whether the listing ends with it.
    pub fn is_last(&self) -> bool {
        self.range.end == self.whole.listing.code().len()
    }

    /// Tells whether a label for the end of the code follows it.
    pub fn ends_in_label(&self) -> bool {
        self.is_last() && self.whole.listing.has_label_at_end()
    }

    /// Hands over its instructions.
    pub fn for_each_line(&self, visit: impl FnMut(ListingLine<'_>)) {
        let outcome = self.whole.listing.for_each_line(self.range.clone(), visit);
        self.failure.replace(outcome.err());
    }
}

struct Rendered<R> {
    result: R,
    is_first: bool,
    failure: Option<crate::Error>,
}

impl Listings {
    /// Runs `render` on each part on all cores, and hands over the results in file order.
    pub fn run<R: Send>(
        &self,
        inputs: &[Input],
        render: impl Fn(&ListingPart<'_>) -> R + Sync,
        mut on_step: impl FnMut(Step<R>) -> Result<()>,
    ) -> Result<()> {
        let mut first_locations = HashMap::new();
        let errors = scan::for_each(inputs, Program::clone, |program, progress| {
            on_step(Step::Progress(progress))?;
            for wanted in self.filter.modules_of(&program) {
                let outcome = wanted.and_then(|wanted| {
                    self.list(&wanted, &mut first_locations, &render, &mut on_step)
                });
                // A module that cannot be decoded is a failed step. A failed output ends the job.
                match outcome {
                    Err(error) if error.kind() != ErrorKind::Io => on_step(Step::Failed(error))?,
                    outcome => outcome?,
                }
            }
            Ok(())
        })?;
        for error in errors {
            on_step(Step::Failed(error))?;
        }
        Ok(())
    }

    /// Does the same for an input that is nothing but code for one device.
    pub fn run_bare<R: Send>(
        &self,
        input: &Input,
        device: crate::Device,
        render: impl Fn(&ListingPart<'_>) -> R + Sync,
        mut on_step: impl FnMut(Step<R>) -> Result<()>,
    ) -> Result<()> {
        let code = match bare_code(input) {
            Ok(code) => code,
            Err(error) => return on_step(Step::Failed(error)),
        };
        let heading = Heading {
            location: Location::start_of(input.name()),
            device: device.name().into(),
            name: None,
            short_name: String::new(),
            is_function: false,
            code_bytes: code.len(),
            copy_of: None,
            source: None,
        };
        let mut listing = Listing::of_code(device.platform()?, &code);
        if self.live_registers {
            // Nothing says how large the payload is.
            listing.add_live_registers(u32::MAX);
        }
        render_all(vec![Whole { heading, listing }], &render, &mut on_step)
    }

    fn list<R: Send>(
        &self,
        wanted: &WantedModule<'_>,
        first_locations: &mut HashMap<u128, Location>,
        render: &(impl Fn(&ListingPart<'_>) -> R + Sync),
        on_step: &mut impl FnMut(Step<R>) -> Result<()>,
    ) -> Result<()> {
        let location = &wanted.stored.location;
        let decoded = self.filter.decode(wanted)?;
        let folders = self.source_folders.as_deref();
        let mut source =
            folders.map(|folders| SourceLines::new(&wanted.module, &location.file, folders));
        let device = wanted.module.target().name();
        let names = Names::new(self.filter.bodies(&decoded).map(|body| body.name()));
        let mut wholes = Vec::new();
        for body in self.filter.bodies(&decoded) {
            let platform = body.platform().map_err(|error| wanted.locate(error))?;
            let mut heading = heading(body, &names, location, &device);
            let mut listing = Listing::of_code(platform, &[]);
            match first_locations.entry(super::copies::identity(body)) {
                Entry::Occupied(first) => heading.copy_of = Some(first.get().clone()),
                Entry::Vacant(first) => {
                    first.insert(location.clone());
                    listing = Listing::of_body(body)?;
                    if self.live_registers {
                        listing.add_live_registers(body.registers_at_start());
                    }
                    if let Some(source) = &mut source {
                        heading.source = Some(source.annotate(body, &mut listing));
                    }
                }
            }
            wholes.push(Whole { heading, listing });
        }
        render_all(wholes, render, on_step)
    }
}

fn heading(body: Body<'_>, names: &Names<'_>, location: &Location, device: &str) -> Heading {
    Heading {
        location: location.clone(),
        device: device.into(),
        name: Some(body.name().into()),
        short_name: names.short(body.name()).into(),
        is_function: body.is_function(),
        code_bytes: body.whole_code().len(),
        copy_of: None,
        source: None,
    }
}

fn bare_code(input: &Input) -> Result<scan::SharedBytes> {
    let in_file = |error: crate::Error| error.in_file(input.name().display());
    let whole = input.whole_file();
    let code =
        whole.ok_or_else(|| in_file(error!(InvalidInput, "bare code is one whole file")))??;
    if crate::Module::parse(&code).is_ok() {
        return Err(in_file(error!(
            InvalidInput,
            "it is a zebin, and not bare code"
        )));
    }
    Ok(code)
}

fn render_all<R: Send>(
    wholes: Vec<Whole<'_>>,
    render: &(impl Fn(&ListingPart<'_>) -> R + Sync),
    on_step: &mut impl FnMut(Step<R>) -> Result<()>,
) -> Result<()> {
    let bytes: usize = wholes.iter().map(|whole| whole.listing.code().len()).sum();
    // Starting threads takes longer than printing a small module.
    let threads = (bytes <= PART_BYTES).then_some(1);
    let mut has_failed = false;
    parallel::map_in_order(
        wholes.into_iter().flat_map(parts),
        threads,
        |_| PART_WEIGHT,
        |part| Rendered {
            result: render(&part),
            is_first: part.is_first(),
            failure: part
                .failure
                .take()
                .map(|error| locate(error, part.heading())),
        },
        |rendered| {
            on_step(Step::Done(rendered.result))?;
            has_failed &= !rendered.is_first;
            if let Some(error) = rendered.failure.filter(|_| !has_failed) {
                has_failed = true;
                on_step(Step::Failed(error))?;
            }
            Ok(())
        },
    )
}

fn parts(whole: Whole<'_>) -> impl Iterator<Item = ListingPart<'_>> {
    let ranges = whole.listing.parts(PART_BYTES);
    let whole = Arc::new(whole);
    ranges.into_iter().map(move |range| ListingPart {
        whole: whole.clone(),
        range,
        failure: RefCell::new(None),
    })
}

fn locate(error: crate::Error, heading: &Heading) -> crate::Error {
    let kind = if heading.is_function {
        "function"
    } else {
        "kernel"
    };
    let error = match &heading.name {
        Some(name) => error.at(format_args!("{kind} {name}")),
        None => error,
    };
    error.in_file(heading.location.with_member())
}
