//! Selecting, opening and describing a module.

use crate::boundary::*;
use std::ffi::c_char;
use std::sync::OnceLock;
use zebin::runtime::Linker;
use zebin::{Decoded, Device, Kernel, Verdict};

/// The kernels by index, and the link, which is planned on first use.
pub(crate) struct Index<'d> {
    pub kernels: Vec<Kernel<'d>>,
    pub linker: OnceLock<zebin::Result<Linker<'d>>>,
}

self_cell::self_cell!(
    struct DecodedCell {
        owner: zebin::Module<'static>,
        #[covariant]
        dependent: Decoded,
    }
);

self_cell::self_cell!(
    struct IndexCell {
        owner: DecodedCell,
        #[not_covariant]
        dependent: Index,
    }
);

/// An open zebin.
pub struct Module(IndexCell);

const _: () = {
    const fn is_shared_between_threads<T: Send + Sync>() {}
    is_shared_between_threads::<Module>();
};

impl Module {
    pub(crate) fn decoded(&self) -> &Decoded<'_> {
        self.0.borrow_owner().borrow_dependent()
    }

    pub(crate) fn with_kernel(&self, index: usize, body: impl FnOnce(Kernel<'_>) -> Outcome) -> Outcome {
        self.0.with_dependent(|_, found| body(*found.kernels.get(index).ok_or_else(|| no_such("kernel", index))?))
    }

    pub(crate) fn with_linker(&self, body: impl FnOnce(&Linker<'_>) -> Outcome) -> Outcome {
        self.0.with_dependent(|cell, found| {
            body(found.linker.get_or_init(|| cell.borrow_dependent().linker()).as_ref().map_err(Clone::clone)?)
        })
    }

    pub(crate) fn kernel_index(&self, name: &str) -> Outcome<usize> {
        let wanted = self.decoded().kernel(name)?.info();
        // Kernels are in the order of their zeinfo entries.
        Ok(self.0.with_dependent(|_, found| {
            found.kernels.partition_point(|it| std::ptr::from_ref(it.info()).addr() < std::ptr::from_ref(wanted).addr())
        }))
    }
}

/// The driver's choice for one device.
#[repr(C)]
pub struct Selection {
    /// What the Level Zero driver does.
    pub verdict: Verdict,
    /// What the OpenCL driver does.
    pub opencl_verdict: Verdict,
    /// The part of the input that it takes: a zebin if the verdict is native.
    pub bytes: Bytes,
    /// The name of that archive member, or nothing. NUL-terminated.
    pub member: [c_char; 32],
    /// Why. NUL-terminated, and cut if it is long.
    pub reason: [c_char; 512],
}

fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char))
}

/// Picks the module for a device from a zebin or a fat archive. A rejection is a verdict, not an error.
///
/// `device` is an acronym, an IP version, a PCI id such as "0x56a0", or a product name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_select(
    data: *const u8,
    size: usize,
    device: *const c_char,
    selection: *mut Selection,
) -> Status {
    call(|| unsafe {
        let chosen = zebin::select(slice(data, size, "data")?, Device::find(string(device, "device")?)?);
        let (member, reason) =
            (terminated(chosen.member.as_ref().map_or("", |member| &member.name)), terminated(&chosen.reason));
        write(
            selection,
            Selection {
                verdict: chosen.verdict,
                opencl_verdict: chosen.opencl_verdict,
                bytes: chosen.bytes.into(),
                member,
                reason,
            },
        )
    })
}

/// Opens and decodes one zebin, without copying it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_module_open(data: *const u8, size: usize, module: *mut *mut Module) -> Status {
    call(|| unsafe {
        reference(module, "module")?;
        let decoded =
            DecodedCell::try_new(zebin::Module::parse(slice(data, size, "data")?)?, |module| module.decode())?;
        let index = IndexCell::new(decoded, |cell| Index {
            kernels: cell.borrow_dependent().kernels().collect(),
            linker: OnceLock::new(),
        });
        write(module, Box::into_raw(Box::new(Module(index))))
    })
}

/// Frees a module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_module_close(module: *mut Module) -> Status {
    call(|| unsafe { reference(module, "module").map(drop).map(|()| drop(Box::from_raw(module))) })
}

/// A module's notes and counts. A note that is absent is -1, or empty.
#[repr(C)]
pub struct ModuleInfo {
    /// `architecture << 22 | release << 14 | revision`
    pub ip_version: i64,
    /// Note 1.
    pub product_family: i64,
    /// Note 2.
    pub gfx_core: i64,
    /// Note 3.
    pub target_metadata: i64,
    /// Note 4.
    pub zeinfo_version: Text,
    /// Note 5.
    pub visa_abi_version: i64,
    /// Note 7.
    pub access_detection_version: i64,
    /// Note 8: the layout of the implicit arguments buffer. Absent means layout 0.
    pub iab_version: i64,
    /// The embedded SPIR-V, if any.
    pub spirv: Bytes,
    /// Kernels are numbered from 0, in the order of the zeinfo.
    pub kernel_count: usize,
}

/// Describes a module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_module_info(module: *const Module, info: *mut ModuleInfo) -> Status {
    call(|| unsafe {
        let open = reference(module, "module")?;
        let (module, number) = (open.decoded().module(), |note: Option<u32>| note.map_or(-1, i64::from));
        let notes = module.notes()?;
        let found = ModuleInfo {
            ip_version: number(notes.ip_version.map(|version| version.0)),
            product_family: number(notes.product_family),
            gfx_core: number(notes.gfx_core),
            target_metadata: number(notes.target_metadata.map(|metadata| metadata.0)),
            zeinfo_version: notes.zeinfo_version.unwrap_or_default().into(),
            visa_abi_version: number(notes.visa_abi_version),
            access_detection_version: number(notes.access_detection_version),
            iab_version: number(notes.iab_version),
            spirv: module.spirv().and_then(Result::ok).map_or(&[][..], |spirv| spirv.bytes()).into(),
            kernel_count: open.0.with_dependent(|_, found| found.kernels.len()),
        };
        write(info, found)
    })
}
