//! Kernels, their requirements and their arguments.

use crate::boundary::*;
use crate::module::Module;
use crate::result_types::Requirements;
use std::ffi::c_char;

/// One kernel.
#[repr(C)]
pub struct Kernel {
    /// Its name as stored.
    pub name: Text,
    /// Its machine code, unlinked and without padding.
    pub code: Bytes,
    /// What a runtime must provide to launch it.
    pub requirements: Requirements,
    /// The number of arguments that the module has declarations for. It is 0 if there are none.
    pub declared_count: usize,
    /// The number of fields in its payload.
    pub field_count: usize,
}

/// One argument as the source declares it.
#[repr(C)]
pub struct Declaration {
    /// Its name, or nothing.
    pub name: Text,
    /// Its type and size, such as `int*;8`.
    pub type_name: Text,
    /// Its address space, such as `__global`.
    pub address_qualifier: Text,
    /// Its access, such as `__read_only`, or `NONE`.
    pub access_qualifier: Text,
    /// Its qualifiers, such as `restrict const`, or `NONE`.
    pub type_qualifiers: Text,
}

/// One field of the cross-thread payload. Words are those of the zeinfo, and empty when absent.
#[repr(C)]
pub struct Field {
    /// What it holds, such as `arg_bypointer`.
    pub arg_type: Text,
    /// How a pointer is addressed, such as `stateless`.
    pub addrmode: Text,
    /// What a pointer points to, such as `global`.
    pub addrspace: Text,
    /// Its byte offset.
    pub offset: i32,
    /// Its size in bytes.
    pub size: i32,
    /// The argument that it belongs to, or -1.
    pub arg_index: i32,
    /// The binding table entry of that argument, or -1.
    pub bti_value: i32,
}

/// Finds a kernel's index by its stored name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_kernel_find(
    module: *const Module,
    name: *const c_char,
    kernel: *mut usize,
) -> Status {
    call(|| unsafe {
        let module = reference(module, "module")?;
        let index = module.kernel_index(string(name, "name")?)?;
        write(kernel, index)
    })
}

/// Describes a kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_kernel_info(
    module: *const Module,
    kernel: usize,
    info: *mut Kernel,
) -> Status {
    call(|| unsafe {
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let found = Kernel {
            name: kernel.name().into(),
            code: kernel.code().into(),
            requirements: kernel.requirements().into(),
            declared_count: kernel.signature().unwrap_or_default().len(),
            field_count: kernel.info().payload_arguments.len(),
        };
        write(info, found)
    })
}

/// Gives the declaration of one argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_kernel_declaration(
    module: *const Module,
    kernel: usize,
    index: usize,
    declaration: *mut Declaration,
) -> Status {
    call(|| unsafe {
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let arguments = kernel.signature().unwrap_or_default();
        let argument = arguments
            .get(index)
            .ok_or_else(|| no_such("declared argument", index))?;
        let found = Declaration {
            name: argument.name.into(),
            type_name: argument.type_name.into(),
            address_qualifier: argument.address_qualifier.into(),
            access_qualifier: argument.access_qualifier.into(),
            type_qualifiers: argument.type_qualifiers.into(),
        };
        write(declaration, found)
    })
}

/// Gives one field of the payload.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_kernel_field(
    module: *const Module,
    kernel: usize,
    index: usize,
    field: *mut Field,
) -> Status {
    call(|| unsafe {
        let info = reference(module, "module")?.kernel(kernel)?.info();
        let argument = info
            .payload_arguments
            .get(index)
            .ok_or_else(|| no_such("payload field", index))?;
        let entry = info
            .binding_table_indices
            .iter()
            .find(|entry| entry.arg_index == argument.arg_index);
        let found = Field {
            arg_type: argument.arg_type.name().into(),
            addrmode: argument.addrmode.map_or("", |mode| mode.name()).into(),
            addrspace: argument.addrspace.map_or("", |space| space.name()).into(),
            offset: argument.offset,
            size: argument.size,
            arg_index: argument.arg_index,
            bti_value: entry.map_or(argument.bti_value, |entry| entry.bti_value),
        };
        write(field, found)
    })
}
