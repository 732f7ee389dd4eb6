//! The functions of the package. Each does its long work without the GIL.

use crate::errors::{self, raise};
use crate::objects::{Module, Shared, from_json};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use std::collections::BTreeMap;
use std::path::PathBuf;
use zebin::check::Gates;
use zebin::inspect::{Check, CheckTally, Detail, Diff, Filter, ModuleReport};
use zebin::scan::{self, Bytes, Input};
use zebin::{Device, ErrorKind, ModuleBuilder, zeinfo};

/// A path, bytes, or anything that `bytes()` takes, such as a module.
fn input(source: &Bound<'_, PyAny>) -> PyResult<Input> {
    if source.is_instance_of::<pyo3::types::PyString>() || source.hasattr("__fspath__")? {
        let path: PathBuf = source.extract()?;
        // Python's own call raises the exact kind of OSError.
        return Input::open(&path).map_err(|error| {
            source
                .py()
                .import("os")
                .and_then(|os| os.call_method1("stat", (path,)))
                .err()
                .unwrap_or_else(|| raise(error))
        });
    }
    let py = source.py();
    let buffer = if source.hasattr("__bytes__")? || source.is_instance_of::<PyBytes>() {
        source.clone()
    } else {
        py.import("builtins")?.call_method1("memoryview", (source,))?
    };
    let bytes: PyBackedBytes = py.get_type::<PyBytes>().call1((buffer,))?.extract()?;
    Ok(Input::from_bytes("<bytes>", Bytes::from_owner(bytes)))
}

/// One name, a comma-separated list, or a sequence of names.
#[derive(FromPyObject)]
enum Names {
    One(String),
    Several(Vec<String>),
}

impl Names {
    fn list(names: Option<Self>) -> Vec<String> {
        match names {
            Some(Self::One(name)) => vec![name],
            Some(Self::Several(names)) => names,
            None => Vec::new(),
        }
    }

    fn devices(names: Option<Self>) -> PyResult<Vec<Device>> {
        Device::find_all(Self::list(names).iter().flat_map(|list| list.split(','))).map_err(raise)
    }
}

fn first_of(refusals: Vec<zebin::Error>) -> zebin::Result<()> {
    refusals.into_iter().next().map_or(Ok(()), Err)
}

/// Reads every module of a zebin, an archive, a library or a folder.
///
/// A damaged module raises only if nothing could be read; otherwise it is a warning.
#[pyfunction]
#[pyo3(signature = (source, *, device = None, kernel = None))]
fn open(source: &Bound<'_, PyAny>, device: Option<Names>, kernel: Option<String>) -> PyResult<Vec<Module>> {
    let (py, inputs, filter) = (source.py(), [input(source)?], Filter { devices: Names::devices(device)?, kernel });
    let (mut modules, mut problems) = (Vec::new(), Vec::new());
    let read = |program: &scan::Program| {
        filter.each_module(program, |stored, module| {
            match ModuleReport::new(stored, module, &filter, Detail::default()) {
                Some(ModuleReport { error: Some(error), .. }) => Err(zebin::Error::new(ErrorKind::Malformed, error)),
                report => Ok(report.map(|report| Shared { stored: stored.clone(), report })),
            }
        })
    };
    let keep = |results: Vec<_>, _| {
        for result in results {
            match result {
                Ok(shared) => modules.push(Module::new(shared)),
                Err(problem) => problems.push(problem),
            }
        }
        Ok(())
    };
    py.detach(|| scan::for_each(&inputs, read, keep).and_then(first_of)).map_err(raise)?;
    for problem in problems {
        if modules.is_empty() {
            return Err(raise(problem.error.at(problem.location)));
        }
        py.import("warnings")?.call_method1("warn", (problem.to_string(),))?;
    }
    Ok(modules)
}

/// The driver's verdict, as `zebin check --json` gives it.
#[pyfunction]
#[pyo3(signature = (source, *, device = None, max_spill = None, max_private = None, max_slm = None, expect_kernel = None))]
fn check<'py>(
    source: &Bound<'py, PyAny>,
    device: Option<Names>,
    max_spill: Option<u32>,
    max_private: Option<u32>,
    max_slm: Option<u32>,
    expect_kernel: Option<Names>,
) -> PyResult<Bound<'py, PyAny>> {
    let check = Check {
        devices: Names::devices(device)?,
        gates: Gates { max_spill, max_private, max_slm },
        expected_kernels: Names::list(expect_kernel),
    };
    let (inputs, mut programs, mut totals) = ([input(source)?], Vec::new(), CheckTally::default());
    let keep = |program, _| {
        totals.add(0, programs.push_mut(program));
        Ok(())
    };
    source
        .py()
        .detach(|| scan::for_each(&inputs, |program| check.program(program), keep).and_then(first_of))
        .map_err(raise)?;
    let missing = totals.missing_kernels(&check, &inputs);
    from_json(
        source.py(),
        &serde_json::json!({ "programs": programs, "missing_kernels": missing, "totals": totals, "passed": totals.passed() }),
        true,
    )
}

/// What changed, as `zebin diff --json` gives it.
#[pyfunction]
#[pyo3(signature = (old, new, *, device = None, kernel = None))]
fn diff<'py>(
    old: &Bound<'py, PyAny>,
    new: &Bound<'py, PyAny>,
    device: Option<Names>,
    kernel: Option<String>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, old, new, filter) =
        (old.py(), input(old)?, input(new)?, Filter { devices: Names::devices(device)?, kernel });
    let diff = py.detach(|| Diff::new(old, new, &filter, |_| {})).map_err(raise)?;
    match diff.problems.first() {
        Some(problem) => Err(errors::MalformedError::new_err(problem.to_string())),
        None => from_json(py, &diff, true),
    }
}

/// The device with this acronym, IP version, PCI id or product name.
#[pyfunction]
fn device<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    from_json(py, &Device::find(name).map_err(raise)?, true)
}

/// Every known device, or those that a name or a family can mean.
#[pyfunction]
#[pyo3(signature = (query = None))]
fn devices<'py>(py: Python<'py>, query: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
    from_json(py, &query.map_or_else(|| Device::all().into(), Device::matching), true)
}

/// Makes a module from each kernel's machine code and a zeinfo dict. It refuses one that the driver would.
#[pyfunction]
#[pyo3(signature = (device, code, zeinfo, *, iab_version = Some(1), sections = BTreeMap::new()))]
fn write<'py>(
    device: &str,
    code: BTreeMap<String, PyBackedBytes>,
    zeinfo: &Bound<'py, PyAny>,
    iab_version: Option<u32>,
    sections: BTreeMap<String, PyBackedBytes>,
) -> PyResult<Bound<'py, PyBytes>> {
    let (py, options) = (zeinfo.py(), pyo3::types::PyDict::new(zeinfo.py()));
    options.set_item("ensure_ascii", false)?;
    let json: String = py.import("json")?.call_method("dumps", (zeinfo,), Some(&options))?.extract()?;
    let build = || {
        let text = zebin::folder::zeinfo_from_yaml(json.as_bytes())?;
        let mut builder = ModuleBuilder::new(Device::find(device)?).iab_version(iab_version);
        builder.zeinfo = zeinfo::ZeInfo::decode(text.as_bytes())?;
        if let Some(name) = code.keys().find(|name| !builder.zeinfo.kernels.iter().any(|kernel| kernel.name == *name)) {
            return Err(zebin::Error::new(ErrorKind::InvalidInput, format!("the zeinfo has no kernel {name:?}")));
        }
        for kernel in std::mem::take(&mut builder.zeinfo.kernels) {
            let code = code.get(kernel.name).map_or(&[][..], |code| code);
            builder = builder.kernel(kernel, code);
        }
        sections.iter().fold(builder, |builder, (name, data)| builder.section(name, data)).build()?.to_bytes()
    };
    Ok(PyBytes::new(py, &py.detach(build).map_err(raise)?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let all = [
        wrap_pyfunction!(open, module),
        wrap_pyfunction!(check, module),
        wrap_pyfunction!(diff, module),
        wrap_pyfunction!(device, module),
        wrap_pyfunction!(devices, module),
        wrap_pyfunction!(write, module),
    ];
    all.into_iter().try_for_each(|function| module.add_function(function?))
}
