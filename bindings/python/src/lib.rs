//! The Python interface, a thin layer over the `zebin` crate. `python/zebin/_native.pyi` has the
//! types.
//!
//! Each function does its long work without the GIL.

mod arguments;
mod errors;
mod json;
mod objects;
mod reading;
mod shared;
mod writing;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    errors::register(module)?;
    module.add_class::<objects::Module>()?;
    module.add_class::<objects::Kernel>()?;
    module.add_function(wrap_pyfunction!(reading::open, module)?)?;
    module.add_function(wrap_pyfunction!(reading::check, module)?)?;
    module.add_function(wrap_pyfunction!(reading::diff, module)?)?;
    module.add_function(wrap_pyfunction!(reading::stats, module)?)?;
    module.add_function(wrap_pyfunction!(reading::device, module)?)?;
    module.add_function(wrap_pyfunction!(reading::devices, module)?)?;
    module.add_function(wrap_pyfunction!(writing::write, module)?)
}
