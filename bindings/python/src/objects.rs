//! Modules and kernels. Their attributes have the names of the JSON.

use crate::errors::raise;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict};
use std::sync::Arc;
use zebin::inspect::{CodeReport, Detail, Filter, ModuleReport};
use zebin::scan::Stored;

/// A value as the dicts and lists of its JSON, or as namespaces in place of the dicts.
pub fn from_json<'py>(
    py: Python<'py>,
    value: &(impl serde::Serialize + Sync),
    has_attributes: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let text = py.detach(|| serde_json::to_string(value)).map_err(std::io::Error::from)?;
    let options = PyDict::new(py);
    if has_attributes {
        options.set_item("object_hook", py.import("zebin")?.getattr("Record")?)?;
    }
    py.import("json")?.call_method("loads", (text,), Some(&options))
}

/// What the objects of one module share.
pub struct Shared {
    pub stored: Stored,
    pub report: ModuleReport,
}

impl Shared {
    /// Reads the module again for the parts that `open` leaves out.
    fn detailed(&self, kernel: Option<&str>, detail: Detail) -> PyResult<Option<ModuleReport>> {
        let filter = Filter { kernel: kernel.map(String::from), ..Filter::default() };
        Ok(ModuleReport::new(&self.stored, &self.stored.parse().map_err(raise)?, &filter, detail))
    }
}

/// One zebin.
#[pyclass(frozen, module = "zebin")]
pub struct Module {
    shared: Arc<Shared>,
    fields: PyOnceLock<Py<PyAny>>,
}

impl Module {
    pub fn new(shared: Shared) -> Self {
        Self { shared: shared.into(), fields: PyOnceLock::new() }
    }

    fn code(&self, range: std::ops::Range<usize>) -> Vec<Kernel> {
        range.map(|index| Kernel { shared: self.shared.clone(), index }).collect()
    }
}

fn field(fields: &Bound<'_, PyAny>, name: &str) -> PyResult<Py<PyAny>> {
    fields
        .get_item(name)
        .map(Bound::unbind)
        .map_err(|_| PyAttributeError::new_err(format!("there is no attribute {name:?}")))
}

#[pymethods]
impl Module {
    #[getter]
    fn device(&self) -> &str {
        &self.shared.report.device
    }

    #[getter]
    fn kernels(&self) -> Vec<Kernel> {
        self.code(0..self.shared.report.kernels.len())
    }

    #[getter]
    fn functions(&self) -> Vec<Kernel> {
        self.code(self.shared.report.kernels.len()..self.shared.report.code().count())
    }

    /// The decoded `.ze_info`, as `write` takes it.
    #[getter]
    fn zeinfo<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let module = self.shared.stored.parse().map_err(raise)?;
        from_json(py, py.detach(|| module.decode()).map_err(raise)?.zeinfo(), false)
    }

    /// What `zebin dump --json` gives for it.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.shared.report, false)
    }

    fn __getattr__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        let without_code = || {
            let mut report = self.shared.report.clone();
            (report.kernels, report.functions) = Default::default();
            from_json(py, &report, true).map(Bound::unbind)
        };
        field(self.fields.get_or_try_init(py, without_code)?.bind(py), name)
    }

    fn __bytes__<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.shared.stored.bytes)
    }

    fn __repr__(&self) -> String {
        let report = &self.shared.report;
        format!("<zebin.Module {} for {}, {} kernels>", report.location, report.device, report.kernels.len())
    }
}

/// One kernel or exported function.
#[pyclass(frozen, module = "zebin")]
pub struct Kernel {
    shared: Arc<Shared>,
    /// Among the kernels, then the functions.
    index: usize,
}

impl Kernel {
    fn report(&self) -> &CodeReport {
        let report = &self.shared.report;
        report.kernels.get(self.index).unwrap_or_else(|| &report.functions[self.index - report.kernels.len()])
    }
}

/// The fields that loops read have getters; the rest go through JSON.
#[pymethods]
impl Kernel {
    #[getter]
    fn simd(&self) -> u32 {
        self.report().requirements.simd
    }

    #[getter]
    fn grf(&self) -> u32 {
        self.report().requirements.grf
    }

    #[getter]
    fn code_bytes(&self) -> u64 {
        self.report().code_bytes
    }

    #[getter]
    fn slm_bytes(&self) -> u32 {
        self.report().requirements.slm_bytes
    }

    #[getter]
    fn private_bytes(&self) -> u32 {
        self.report().requirements.private_bytes
    }

    #[getter]
    fn spill_bytes(&self) -> u32 {
        self.report().requirements.spill_bytes
    }

    #[getter]
    fn has_printf_calls(&self) -> bool {
        self.report().has_printf_calls
    }

    #[getter]
    fn has_indirect_calls(&self) -> bool {
        self.report().has_indirect_calls
    }

    #[getter]
    fn needs_printf_buffer(&self) -> bool {
        self.report().requirements.needs_printf_buffer
    }

    #[getter]
    fn name(&self) -> &str {
        &self.report().name
    }

    #[getter]
    fn demangled_name(&self) -> String {
        zebin::inspect::demangle(&self.report().name).into()
    }

    /// Its machine code, without padding.
    #[getter]
    fn code<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let module = self.shared.stored.parse().map_err(raise)?;
        let name = &self.report().name;
        let decoded = module.decode_kernel(name).or_else(|_| module.decode()).map_err(raise)?;
        let function = || decoded.functions().find(|function| function.name() == name).map(|function| function.code());
        Ok(PyBytes::new(
            py,
            decoded.kernel(name).map(|kernel| kernel.code()).ok().or_else(function).unwrap_or_default(),
        ))
    }

    #[getter]
    fn signature<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let report = py.detach(|| {
            self.shared.detailed(Some(&self.report().name), Detail { arguments: true, ..Detail::default() })
        })?;
        from_json(py, &report.as_ref().and_then(|report| report.code().next()?.signature.as_ref()), true)
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, self.report(), false)
    }

    fn __getattr__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        field(&self.to_dict(py)?, name)
    }

    fn __repr__(&self) -> String {
        format!("<zebin.Kernel {}>", self.report().name)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Module>()?;
    module.add_class::<Kernel>()
}
