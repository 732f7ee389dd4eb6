//! Selecting, opening and describing a module.

use crate::boundary::*;
use crate::result_types::Verdict;
use std::ffi::c_char;
use std::sync::OnceLock;
use zebin::runtime::Linker;
use zebin::{Decoded, Device, Kernel};

struct Views<'d> {
    kernels: Vec<Kernel<'d>>,
    /// The link is planned when it is first needed.
    linker: OnceLock<zebin::Result<Linker<'d>>>,
}

self_cell::self_cell!(
    struct DecodedCell {
        owner: zebin::Module<'static>,
        #[covariant]
        dependent: Decoded,
    }
);

self_cell::self_cell!(
    struct ViewsCell {
        owner: DecodedCell,
        #[not_covariant]
        dependent: Views,
    }
);

/// An open zebin.
pub struct Module(ViewsCell);

const _: () = {
    const fn is_shared_between_threads<T: Send + Sync>() {}
    is_shared_between_threads::<Module>();
};

impl Module {
    pub(crate) fn decoded(&self) -> &Decoded<'_> {
        self.0.borrow_owner().borrow_dependent()
    }

    fn kernels(&self) -> &[Kernel<'_>] {
        self.0.with_dependent(|_, views| views.kernels.as_slice())
    }

    pub(crate) fn kernel(&self, index: usize) -> Outcome<Kernel<'_>> {
        self.kernels()
            .get(index)
            .copied()
            .ok_or_else(|| no_such("kernel", index))
    }

    pub(crate) fn linker(&self) -> Outcome<&Linker<'_>> {
        let planned = self.0.with_dependent(|cell, views| {
            views
                .linker
                .get_or_init(|| cell.borrow_dependent().linker())
                .as_ref()
        });
        Ok(planned.map_err(zebin::Error::clone)?)
    }

    /// The kernels are in the order of their zeinfo entries, which lie in one array.
    pub(crate) fn kernel_index(&self, name: &str) -> Outcome<usize> {
        let address = |kernel: &Kernel<'_>| std::ptr::from_ref(kernel.info()).addr();
        let wanted = address(&self.decoded().kernel(name)?);
        Ok(self
            .kernels()
            .partition_point(|kernel| address(kernel) < wanted))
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
    /// The name of that archive member, or nothing. It ends in a NUL.
    pub member: [c_char; 32],
    /// The reason for the verdict. It ends in a NUL, and is cut if it is long.
    pub reason: [c_char; 512],
}

fn terminated<const N: usize>(text: &str) -> [c_char; N] {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char))
}

/// Picks the module for a device from a zebin or a fat archive. A rejection is a verdict, not an
/// error.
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
        let bytes = slice(data, size, "data")?;
        let chosen = zebin::select(bytes, Device::find(string(device, "device")?)?);
        let found = Selection {
            verdict: chosen.verdict.into(),
            opencl_verdict: chosen.opencl_verdict.into(),
            bytes: chosen.bytes.into(),
            member: terminated(chosen.member.as_ref().map_or("", |member| &member.name)),
            reason: terminated(&chosen.reason),
        };
        write(selection, found)
    })
}

/// Opens and decodes one zebin, without copying it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_module_open(
    data: *const u8,
    size: usize,
    module: *mut *mut Module,
) -> Status {
    call(|| unsafe {
        reference(module, "module")?;
        let parsed = zebin::Module::parse(slice(data, size, "data")?)?;
        let decoded = DecodedCell::try_new(parsed, |parsed| parsed.decode())?;
        let views = ViewsCell::new(decoded, |cell| Views {
            kernels: cell.borrow_dependent().kernels().collect(),
            linker: OnceLock::new(),
        });
        write(module, Box::into_raw(Box::new(Module(views))))
    })
}

/// Frees a module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zebin_module_close(module: *mut Module) -> Status {
    call(|| unsafe {
        reference(module, "module")?;
        drop(Box::from_raw(module));
        Ok(())
    })
}

/// A module's notes and counts. A note that is absent is -1, or empty.
#[repr(C)]
pub struct ModuleInfo {
    /// The exact device, as `architecture << 22 | release << 14 | revision`.
    pub ip_version: i64,
    /// Note 1 names the product family.
    pub product_family: i64,
    /// Note 2 names the gfx core.
    pub gfx_core: i64,
    /// Note 3 names the generator, and can limit the steppings.
    pub target_metadata: i64,
    /// Note 4 repeats the version of the zeinfo.
    pub zeinfo_version: Text,
    /// Note 5 gives the calling convention.
    pub visa_abi_version: i64,
    /// Note 7 says how far to trust the claim that a kernel touches only its arguments.
    pub access_detection_version: i64,
    /// Note 8 gives the layout of the implicit arguments buffer. Without it, the layout is 0.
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
        let module = open.decoded().module();
        let number = |note: Option<u32>| note.map_or(-1, i64::from);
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
            spirv: module
                .spirv()
                .and_then(Result::ok)
                .map_or(&[][..], |spirv| spirv.bytes())
                .into(),
            kernel_count: open.kernels().len(),
        };
        write(info, found)
    })
}
