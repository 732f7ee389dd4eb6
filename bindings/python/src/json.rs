//! Hands the library's values to Python in the shape of their JSON.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

/// Returns a class of the package's Python half.
pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("zebin._values")?.getattr(name)
}

/// Returns a value as plain dicts and lists.
pub fn to_plain<'py>(
    py: Python<'py>,
    value: &(impl Serialize + Sync),
) -> PyResult<Bound<'py, PyAny>> {
    load(py, value, &PyDict::new(py))
}

/// Returns a value whose dicts also have their keys as attributes.
pub fn to_records<'py>(
    py: Python<'py>,
    value: &(impl Serialize + Sync),
) -> PyResult<Bound<'py, PyAny>> {
    let options = PyDict::new(py);
    options.set_item("object_hook", class(py, "Record")?)?;
    load(py, value, &options)
}

fn load<'py>(
    py: Python<'py>,
    value: &(impl Serialize + Sync),
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let text = py
        .detach(|| serde_json::to_string(value))
        .map_err(std::io::Error::from)?;
    py.import("json")?
        .call_method("loads", (text,), Some(options))
}

pub fn to_text(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let options = PyDict::new(value.py());
    options.set_item("ensure_ascii", false)?;
    value
        .py()
        .import("json")?
        .call_method("dumps", (value,), Some(&options))?
        .extract()
}
