//! The Python interface: a thin layer over the `zebin` crate. `python/zebin/_native.pyi` has the types.

mod errors;
mod functions;
mod objects;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    errors::register(module)?;
    objects::register(module)?;
    functions::register(module)
}
