//! Launch data and printf. Each call reports the size of its output, and copies it if it fits.

use crate::boundary::*;
use crate::launch_types::{Addresses, Buffer, Image, NdRange, Sampler};
use crate::module::Module;
use zebin::runtime;

/// Which member of a `ZebinArgument` counts.
#[repr(C)]
pub enum ArgumentKind {
    /// The member `buffer` counts.
    Buffer = 0,
    /// The member `value` counts.
    Value,
    /// The member `local_bytes` counts.
    Local,
    /// The member `image` counts.
    Image,
    /// The member `sampler` counts.
    Sampler,
}

/// The value of one explicit argument.
#[repr(C)]
pub struct Argument {
    /// A `ZebinArgumentKind`.
    pub kind: u32,
    /// The size of a pointer to shared local memory.
    pub local_bytes: u32,
    /// The bytes of a scalar, a vector or a struct.
    pub value: Bytes,
    /// A pointer to global or constant memory.
    pub buffer: Buffer,
    /// An image.
    pub image: Image,
    /// A sampler.
    pub sampler: Sampler,
}

/// One launch of a kernel.
#[repr(C)]
pub struct Launch {
    /// The work items.
    pub range: NdRange,
    /// The explicit arguments, in order.
    pub arguments: *const Argument,
    /// Their number.
    pub argument_count: usize,
    /// The memory that the runtime provides.
    pub addresses: Addresses,
}

/// The kind is a plain number on the C side, since a value outside a Rust enum is undefined
/// behaviour.
unsafe fn convert<'a>(argument: &Argument) -> Outcome<runtime::Argument<'a>> {
    use ArgumentKind as Kind;
    Ok(
        match [
            Kind::Buffer,
            Kind::Value,
            Kind::Local,
            Kind::Image,
            Kind::Sampler,
        ]
        .get(argument.kind as usize)
        {
            Some(Kind::Buffer) => runtime::Argument::Buffer(argument.buffer.into()),
            Some(Kind::Value) => runtime::Argument::Value(unsafe {
                slice(argument.value.data, argument.value.size, "a value")
            }?),
            Some(Kind::Local) => runtime::Argument::Local(argument.local_bytes),
            Some(Kind::Image) => runtime::Argument::Image(argument.image.into()),
            Some(Kind::Sampler) => runtime::Argument::Sampler(argument.sampler.into()),
            None => {
                return Err(Failure::new(
                    Status::InvalidInput,
                    format!("{} is no kind of argument", argument.kind),
                ));
            }
        },
    )
}

/// Lays out the cross-thread payload, and gives the shared local memory with that of the arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_launch_payload(
    module: *const Module,
    kernel: usize,
    launch: *const Launch,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
    slm_bytes: *mut u32,
) -> Status {
    call(|| unsafe {
        let given = reference(launch, "launch")?;
        reference(slm_bytes, "slm_bytes")?;
        let mut arguments =
            Vec::with_capacity(given.argument_count.min(zebin::limits::MAX_ARGUMENTS));
        for argument in slice(given.arguments, given.argument_count, "arguments")? {
            arguments.push(convert(argument)?);
        }
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let launch = runtime::Launch {
            range: given.range.into(),
            arguments: &arguments,
            addresses: given.addresses.into(),
        };
        let payload = kernel.payload(&launch)?;
        copy_out(&payload.bytes, buffer, capacity, size)?;
        write(slm_bytes, payload.slm_bytes)
    })
}

/// Lays out the implicit arguments buffer, in the layout that the module's note selects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_launch_implicit_args(
    module: *const Module,
    kernel: usize,
    launch: *const Launch,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> Status {
    call(|| unsafe {
        let given = reference(launch, "launch")?;
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let launch = runtime::Launch {
            range: given.range.into(),
            arguments: &[],
            addresses: given.addresses.into(),
        };
        copy_out(&kernel.implicit_args(&launch)?, buffer, capacity, size)
    })
}

/// Lays out the per-thread payloads of one work group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_launch_local_ids(
    module: *const Module,
    kernel: usize,
    range: *const NdRange,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> Status {
    call(|| unsafe {
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let range = runtime::NdRange::from(*reference(range, "range")?);
        copy_out(&kernel.local_ids(&range)?, buffer, capacity, size)
    })
}

/// Lays out the table of local ids that the implicit arguments point to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_launch_local_id_table(
    module: *const Module,
    kernel: usize,
    range: *const NdRange,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> Status {
    call(|| unsafe {
        let kernel = reference(module, "module")?.kernel(kernel)?;
        let range = runtime::NdRange::from(*reference(range, "range")?);
        copy_out(&kernel.local_id_table(&range)?, buffer, capacity, size)
    })
}

/// Turns a device's printf buffer into NUL-terminated text; `size` counts the terminator.
///
/// `strings_address` is the address that the strings segment was linked to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_printf_decode(
    module: *const Module,
    strings_address: u64,
    data: *const u8,
    data_size: usize,
    text: *mut std::ffi::c_char,
    capacity: usize,
    size: *mut usize,
) -> Status {
    call(|| unsafe {
        let strings = reference(module, "module")?
            .decoded()
            .module()
            .printf_strings(strings_address);
        let mut decoded = strings.decode(slice(data, data_size, "data")?)?;
        decoded.push('\0');
        copy_out(decoded.as_bytes(), text.cast(), capacity, size)
    })
}
