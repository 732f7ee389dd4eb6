//! The library's errors as exceptions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::error::Error as _;
use std::io;
use zebin::ErrorKind;

pyo3::create_exception!(
    zebin,
    Error,
    PyValueError,
    "The input or the request is wrong."
);
pyo3::create_exception!(zebin, NotZebinError, Error, "The input holds no zebin.");
pyo3::create_exception!(zebin, MalformedError, Error, "The input is damaged.");
pyo3::create_exception!(
    zebin,
    NotFoundError,
    Error,
    "No device or kernel has that name."
);

pub fn raise(error: zebin::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::NotZebin => NotZebinError::new_err(message),
        ErrorKind::Malformed => MalformedError::new_err(message),
        ErrorKind::NotFound => NotFoundError::new_err(message),
        // From an error of the same kind, Python picks the exact class, such as FileNotFoundError.
        ErrorKind::Io => io::Error::new(io_kind(&error), message).into(),
        _ => Error::new_err(message),
    }
}

fn io_kind(error: &zebin::Error) -> io::ErrorKind {
    let source = error
        .source()
        .and_then(|source| source.downcast_ref::<io::Error>());
    source.map_or(io::ErrorKind::Other, io::Error::kind)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    let types = [
        py.get_type::<Error>(),
        py.get_type::<NotZebinError>(),
        py.get_type::<MalformedError>(),
        py.get_type::<NotFoundError>(),
    ];
    for exception in types {
        module.add(exception.name()?, exception)?;
    }
    Ok(())
}
