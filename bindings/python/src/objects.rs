//! The classes `Module` and `Kernel`.

use crate::errors::raise;
use crate::json;
use crate::shared::Shared;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyBytes;
use std::sync::Arc;
use zebin::report::{CodeReport, Detail, Filter, ModuleReport};

/// One zebin.
#[pyclass(frozen, module = "zebin")]
pub struct Module {
    pub shared: Arc<Shared>,
    fields: PyOnceLock<Py<PyAny>>,
}

impl Module {
    pub fn new(shared: Shared) -> Self {
        Self {
            shared: shared.into(),
            fields: PyOnceLock::new(),
        }
    }

    fn fields_without_code(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let mut report = self.shared.report.clone();
        report.kernels.clear();
        report.functions.clear();
        json::to_records(py, &report).map(Bound::unbind)
    }

    fn code(&self, range: std::ops::Range<usize>) -> Vec<Kernel> {
        range
            .map(|index| Kernel {
                shared: self.shared.clone(),
                index,
            })
            .collect()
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
        let module = self.shared.parse()?;
        let decoded = py.detach(|| module.decode()).map_err(raise)?;
        json::to_plain(py, decoded.zeinfo())
    }

    /// Returns what `zebin dump --json` gives for it.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_plain(py, &self.shared.report)
    }

    fn __getattr__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        let fields = self
            .fields
            .get_or_try_init(py, || self.fields_without_code(py))?;
        field(fields.bind(py), name)
    }

    fn __bytes__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.shared.stored()?.bytes))
    }

    fn __repr__(&self) -> String {
        let report = &self.shared.report;
        format!(
            "<zebin.Module {} for {}, {} kernels>",
            report.location,
            report.device,
            report.kernels.len()
        )
    }
}

/// One kernel or exported function.
#[pyclass(frozen, module = "zebin")]
pub struct Kernel {
    pub shared: Arc<Shared>,
    /// The index counts the kernels first, and then the functions.
    index: usize,
}

impl Kernel {
    pub fn report(&self) -> &CodeReport {
        let report = &self.shared.report;
        report
            .kernels
            .get(self.index)
            .unwrap_or_else(|| &report.functions[self.index - report.kernels.len()])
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
        zebin::code::demangle(&self.report().name).into()
    }

    /// Its machine code, without padding.
    #[getter]
    fn code<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let py = this.py();
        let module = this.get().shared.parse()?;
        let name = &this.get().report().name;
        let decoded = module
            .decode_kernel(name)
            .or_else(|_| module.decode())
            .map_err(raise)?;
        let body = decoded.bodies().find(|body| body.name() == name);
        let bytes = PyBytes::new(py, body.map_or(&[], |body| body.code()));
        if body.is_none_or(|body| body.is_function()) {
            return Ok(bytes.into_any());
        }
        let code = json::class(py, "Code")?.call1((bytes,))?;
        code.setattr("kernel", this)?;
        Ok(code)
    }

    /// Its arguments. `open` leaves them out, so this reads the module again.
    #[getter]
    fn signature<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let stored = self.shared.stored()?;
        let module = self.shared.parse()?;
        let filter = Filter::for_name(&self.report().name);
        let mut detail = Detail::default();
        detail.arguments = true;
        let report = py.detach(|| ModuleReport::new(stored, &module, &filter, detail));
        let code = report.as_ref().and_then(|report| report.code().next());
        json::to_records(py, &code.map(|code| &code.signature))
    }

    /// Returns what `zebin dump --json` gives for it.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::to_plain(py, self.report())
    }

    fn __getattr__(&self, py: Python<'_>, name: &str) -> PyResult<Py<PyAny>> {
        field(&self.to_dict(py)?, name)
    }

    fn __repr__(&self) -> String {
        format!("<zebin.Kernel {}>", self.report().name)
    }
}
