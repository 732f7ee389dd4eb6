//! The library's errors as exceptions.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use zebin::ErrorKind;

pyo3::create_exception!(zebin, Error, PyValueError, "The input or the request is wrong.");
pyo3::create_exception!(zebin, NotZebinError, Error, "The input holds no zebin.");
pyo3::create_exception!(zebin, MalformedError, Error, "The input is damaged.");
pyo3::create_exception!(zebin, NotFoundError, Error, "No device or kernel has that name.");

pub fn raise(error: zebin::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::NotZebin => NotZebinError::new_err(message),
        ErrorKind::Malformed => MalformedError::new_err(message),
        ErrorKind::NotFound => NotFoundError::new_err(message),
        ErrorKind::Io => PyOSError::new_err(message),
        _ => Error::new_err(message),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    let types = [
        py.get_type::<Error>(),
        py.get_type::<NotZebinError>(),
        py.get_type::<MalformedError>(),
        py.get_type::<NotFoundError>(),
    ];
    types.iter().try_for_each(|exception| module.add(exception.name()?, exception))
}
