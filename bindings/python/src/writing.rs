//! The function that makes a module.

use crate::errors::raise;
use crate::json;
use crate::objects::{Kernel, Module};
use crate::shared::Shared;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use std::collections::BTreeMap;
use std::sync::Arc;
use zebin::edit::{IabVersion, KernelCode, Recipe};
use zebin::zeinfo::ZeInfo;
use zebin::{Decoded, Device};

/// Code as Python gives it.
enum GivenCode {
    Bytes(PyBackedBytes),
    /// It is the `code` of the kernel with this name, in the source with this index.
    Of {
        source: usize,
        kernel: String,
    },
}

/// The modules that the code and the base come from, each once. The base is the first.
#[derive(Default)]
struct Sources(Vec<Arc<Shared>>);

impl Sources {
    fn index_of(&mut self, shared: &Arc<Shared>) -> usize {
        if let Some(index) = self.0.iter().position(|known| Arc::ptr_eq(known, shared)) {
            return index;
        }
        self.0.push(shared.clone());
        self.0.len() - 1
    }

    fn read(&mut self, code: &Bound<'_, PyAny>) -> PyResult<GivenCode> {
        let Some(origin) = code.getattr_opt("kernel")? else {
            return Ok(GivenCode::Bytes(code.extract()?));
        };
        let kernel = origin.cast_into::<Kernel>()?;
        let kernel = kernel.get();
        Ok(GivenCode::Of {
            source: self.index_of(&kernel.shared),
            kernel: kernel.report().name.clone(),
        })
    }
}

fn given_iab_version(value: &Bound<'_, PyAny>) -> PyResult<IabVersion> {
    let version: Option<u32> = value.extract()?;
    Ok(version.map_or(IabVersion::Absent, IabVersion::Layout))
}

/// Makes a module from each kernel's machine code and a zeinfo dict. It refuses one that the driver
/// would.
///
/// The data, functions, relocations and notes of `base` are kept. That is the module of the code,
/// unless it is given.
#[pyfunction]
#[pyo3(signature = (device, code, zeinfo, *, base = None, iab_version = IabVersion::Inherited, sections = BTreeMap::new()))]
pub fn write<'py>(
    device: &str,
    code: BTreeMap<String, Bound<'py, PyAny>>,
    zeinfo: &Bound<'py, PyAny>,
    base: Option<&Module>,
    #[pyo3(from_py_with = given_iab_version)] iab_version: IabVersion,
    sections: BTreeMap<String, PyBackedBytes>,
) -> PyResult<Bound<'py, PyBytes>> {
    let py = zeinfo.py();
    let mut sources = Sources(base.map(|base| base.shared.clone()).into_iter().collect());
    let mut given = BTreeMap::new();
    for (name, code) in &code {
        given.insert(name.as_str(), sources.read(code)?);
    }
    let modules = sources
        .0
        .iter()
        .map(|shared| shared.parse())
        .collect::<PyResult<Vec<_>>>()?;
    let json = json::to_text(zeinfo)?;
    let bytes = py.detach(|| {
        let decoded = modules
            .iter()
            .map(zebin::Module::decode)
            .collect::<zebin::Result<Vec<_>>>()?;
        let text = zebin::folder::zeinfo_from_yaml(json.as_bytes())?;
        let mut recipe = Recipe::new(Device::find(device)?, ZeInfo::decode(text.as_bytes())?);
        recipe.base = decoded.first();
        recipe.iab_version = iab_version;
        recipe.sections = sections
            .iter()
            .map(|(name, data)| (name.as_str(), &**data))
            .collect();
        for (name, code) in &given {
            recipe.code.insert(name, kernel_code(code, &decoded)?);
        }
        recipe.build()?.to_bytes()
    });
    Ok(PyBytes::new(py, &bytes.map_err(raise)?))
}

fn kernel_code<'a>(
    code: &'a GivenCode,
    sources: &'a [Decoded<'a>],
) -> zebin::Result<KernelCode<'a>> {
    match code {
        GivenCode::Bytes(bytes) => Ok(KernelCode::Bytes(bytes)),
        GivenCode::Of { source, kernel } => sources[*source].kernel(kernel).map(KernelCode::Of),
    }
}
