//! The functions that open, check and compare files, and look up devices.

use crate::arguments::{self, Names};
use crate::errors::raise;
use crate::json;
use crate::objects::Module;
use crate::shared::Shared;
use pyo3::prelude::*;
use zebin::report::{Check, Diff, Dump, Filter, ModuleReport, Stats, Step};
use zebin::scan::{Input, Stored};
use zebin::{Device, Error, ErrorKind};

/// The modules of a larger library or folder are not kept in memory.
const HELD_BYTES: u64 = 64 << 20;

#[derive(Default)]
struct Opened {
    modules: Vec<Module>,
    failures: Vec<Error>,
}

/// Reads every module of a zebin, an archive, a library or a folder.
///
/// A part that cannot be read raises an error only if no module could be read. Otherwise it is a
/// warning.
#[pyfunction]
#[pyo3(signature = (source, *, device = None, kernel = None))]
pub fn open(
    source: &Bound<'_, PyAny>,
    device: Option<Names>,
    kernel: Option<Names>,
) -> PyResult<Vec<Module>> {
    let py = source.py();
    let inputs = [arguments::input(source)?];
    let is_large_library =
        arguments::is_path(source)? && inputs[0].is_container() && inputs[0].size() > HELD_BYTES;
    let filter = Filter::for_devices(arguments::devices(device)?);
    let patterns = arguments::list(kernel);
    let mut dump = Dump::default();
    dump.filter = match py.detach(|| filter.with_kernels(&patterns, &inputs)) {
        Ok(filter) => filter,
        // No module has such a kernel.
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(error) => return Err(raise(error)),
    };
    let opened = py
        .detach(|| read_modules(&dump, &inputs, is_large_library))
        .map_err(raise)?;
    for failure in opened.failures {
        if opened.modules.is_empty() {
            return Err(raise(failure));
        }
        py.import("warnings")?
            .call_method1("warn", (failure.to_string(),))?;
    }
    Ok(opened.modules)
}

fn read_modules(dump: &Dump, inputs: &[Input], is_large_library: bool) -> zebin::Result<Opened> {
    let share = |stored: &Stored, _: &zebin::Module<'_>, report: ModuleReport| match report.error {
        Some(_) => None,
        None if is_large_library => Some(Shared::bookmarking(stored, report)),
        None => Some(Ok(Shared::holding(stored, report))),
    };
    let mut opened = Opened::default();
    dump.run(inputs, share, |step| {
        match step {
            Step::Done(shared) => opened.modules.push(Module::new(shared?)),
            Step::Failed(error) => opened.failures.push(error),
            Step::Progress(_) => {}
        }
        Ok(())
    })?;
    Ok(opened)
}

/// Gives the driver's verdicts and findings, as `zebin check --json` does. The result is true only
/// if it passed.
#[pyfunction]
#[pyo3(signature = (source, *, device = None, api = "level-zero", driver = None, max_spill = None, max_private = None, max_slm = None, expect_kernel = None, try_compile = false, code = false))]
#[expect(
    clippy::too_many_arguments,
    reason = "each is a keyword argument in Python"
)]
pub fn check<'py>(
    source: &Bound<'py, PyAny>,
    device: Option<Names>,
    api: &str,
    driver: Option<&str>,
    max_spill: Option<u32>,
    max_private: Option<u32>,
    max_slm: Option<u32>,
    expect_kernel: Option<Names>,
    try_compile: bool,
    code: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let py = source.py();
    let mut check = Check::default();
    check.devices = arguments::devices(device)?;
    check.driver = arguments::driver(api, driver)?;
    check.gates.max_spill = max_spill;
    check.gates.max_private = max_private;
    check.gates.max_slm = max_slm;
    check.expected_kernels = arguments::list(expect_kernel);
    check.code = code;
    check.try_compile = try_compile.then(zebin::ocloc::Compiler::default);
    let inputs = [arguments::input(source)?];
    let report = py.detach(|| check.run(&inputs, |_| {})).map_err(raise)?;
    if let Some(refusal) = report
        .errors
        .iter()
        .find(|error| error.kind() != ErrorKind::Unsupported)
    {
        return Err(raise(refusal.clone()));
    }
    json::class(py, "CheckResult")?.call1((json::to_records(py, &report)?,))
}

/// Gives what changed, as `zebin diff --json` does. It raises an error if a part of either input
/// cannot be read.
#[pyfunction]
#[pyo3(signature = (old, new, *, device = None, kernel = None, api = "level-zero", driver = None))]
pub fn diff<'py>(
    old: &Bound<'py, PyAny>,
    new: &Bound<'py, PyAny>,
    device: Option<Names>,
    kernel: Option<Names>,
    api: &str,
    driver: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = old.py();
    let inputs = [arguments::input(old)?, arguments::input(new)?];
    let mut diff = Diff::default();
    diff.filter = arguments::filter(py, device, kernel, &inputs)?;
    diff.driver = arguments::driver(api, driver)?;
    let report = py
        .detach(|| diff.run(&inputs[0], &inputs[1], |_| {}))
        .map_err(raise)?;
    match report.errors.first() {
        Some(error) => Err(raise(error.clone())),
        None => json::to_records(py, &report),
    }
}

/// Explains each kernel, as `zebin stats --json` does. It raises an error if a part of the input
/// cannot be read.
#[pyfunction]
#[pyo3(signature = (source, *, device = None, kernel = None, group_size = None, dot = false))]
pub fn stats<'py>(
    source: &Bound<'py, PyAny>,
    device: Option<Names>,
    kernel: Option<Names>,
    group_size: Option<u32>,
    dot: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let py = source.py();
    let inputs = [arguments::input(source)?];
    let mut stats = Stats::default();
    stats.filter = arguments::filter(py, device, kernel, &inputs)?;
    stats.group_size = group_size;
    stats.dot = dot;
    let report = py.detach(|| stats.run(&inputs, |_| {})).map_err(raise)?;
    match report.errors.first() {
        Some(error) => Err(raise(error.clone())),
        None => json::to_records(py, &report),
    }
}

/// Returns the device with this acronym, IP version, PCI id or product name.
#[pyfunction]
pub fn device<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    json::to_records(py, &Device::find(name).map_err(raise)?)
}

/// Returns every known device, or those that a name or a family can mean.
#[pyfunction]
#[pyo3(signature = (query = None))]
pub fn devices<'py>(py: Python<'py>, query: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
    let devices = match query {
        Some(query) => Device::matching(query),
        None => Device::all().into(),
    };
    json::to_records(py, &devices)
}
