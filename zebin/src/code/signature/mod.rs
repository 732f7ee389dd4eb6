//! The types of arguments. A kernel's come from the zeinfo, and a function's from the SPIR-V or its
//! mangled name.

mod from_name;
mod from_spirv;
mod from_zeinfo;
mod types;

pub use types::{ArgumentReport, FieldReport, Signature, SignatureSource};

use crate::{Body, Module};
use from_spirv::FunctionTypes;
use std::cell::OnceCell;

/// Finds the signatures of the bodies of one module.
pub struct Signatures<'m> {
    module: &'m Module<'m>,
    /// The SPIR-V is read only if a function is asked about.
    functions: OnceCell<FunctionTypes<'m>>,
}

impl<'m> Signatures<'m> {
    /// Prepares for the bodies of this module.
    pub fn new(module: &'m Module<'m>) -> Self {
        Self {
            module,
            functions: OnceCell::new(),
        }
    }

    /// Returns the signature of a kernel or function.
    pub fn of(&self, body: Body<'_>) -> Signature {
        if let Body::Kernel(kernel) = body {
            return from_zeinfo::signature(kernel);
        }
        let functions = self
            .functions
            .get_or_init(|| FunctionTypes::new(self.module));
        if let Some(arguments) = functions.arguments(body.name()) {
            return Signature::new(SignatureSource::SpirV, arguments);
        }
        match from_name::arguments(body.name()) {
            Some(arguments) => Signature::new(SignatureSource::Name, arguments),
            None => Signature::default(),
        }
    }
}
