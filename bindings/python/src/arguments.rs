//! Turns Python's arguments into the library's.

use crate::errors::raise;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString};
use std::path::PathBuf;
use zebin::report::Filter;
use zebin::scan::Input;
use zebin::{Device, Driver};

pub fn is_path(source: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(source.is_instance_of::<PyString>() || source.hasattr("__fspath__")?)
}

/// Takes a path, bytes, or anything that `bytes()` takes, such as a module.
pub fn input(source: &Bound<'_, PyAny>) -> PyResult<Input> {
    let py = source.py();
    if is_path(source)? {
        let path: PathBuf = source.extract()?;
        return py.detach(|| Input::open(&path)).map_err(raise);
    }
    // Through a memoryview, a number is a type error and not a count of zeros.
    let is_bytes = source.is_instance_of::<PyBytes>() || source.hasattr("__bytes__")?;
    let buffer = if is_bytes {
        source.clone()
    } else {
        py.import("builtins")?
            .call_method1("memoryview", (source,))?
    };
    let bytes: PyBackedBytes = py.get_type::<PyBytes>().call1((buffer,))?.extract()?;
    Ok(Input::from_bytes("<bytes>", bytes))
}

/// One name, or a sequence of names.
#[derive(FromPyObject)]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

pub fn list(names: Option<Names>) -> Vec<String> {
    match names {
        Some(Names::One(name)) => vec![name],
        Some(Names::Several(names)) => names,
        None => Vec::new(),
    }
}

/// Each name can also be a list with commas.
pub fn devices(names: Option<Names>) -> PyResult<Vec<Device>> {
    Device::find_all(list(names).iter().flat_map(|names| names.split(','))).map_err(raise)
}

pub fn filter(
    py: Python<'_>,
    device: Option<Names>,
    kernel: Option<Names>,
    inputs: &[Input],
) -> PyResult<Filter> {
    let filter = Filter::for_devices(devices(device)?);
    let patterns = list(kernel);
    py.detach(|| filter.with_kernels(&patterns, inputs))
        .map_err(raise)
}

pub fn driver(api: &str, release: Option<&str>) -> PyResult<Driver> {
    let release = release.map(str::parse).transpose().map_err(raise)?;
    Ok(Driver::new(api.parse().map_err(raise)?, release))
}
