//! One kernel of a module.

use super::Decoded;
use super::parts::KernelParts;
use crate::Section;
use core::fmt;
use zeinfo_schema::{self as zeinfo, ArgInfo};

/// Code that the host can launch. [`Decoded::kernels`] returns them.
#[derive(Clone, Copy)]
pub struct Kernel<'d> {
    pub(crate) decoded: &'d Decoded<'d>,
    pub(crate) index: usize,
}

impl<'d> Kernel<'d> {
    /// Returns its name as it is stored.
    pub fn name(&self) -> &'d str {
        self.info().name
    }

    /// Returns its entry in the zeinfo.
    pub fn info(&self) -> &'d zeinfo::Kernel<'d> {
        &self.decoded.zeinfo.kernels[self.index]
    }

    pub(crate) fn parts(&self) -> &'d KernelParts {
        self.decoded.parts(self.index)
    }

    /// Returns its code section, which ends in padding.
    pub fn section(&self) -> Option<&'d Section<'d>> {
        self.parts()
            .section
            .map(|index| &self.decoded.module.sections()[index])
    }

    /// Returns its machine code, unlinked and without the padding.
    pub fn code(&self) -> &'d [u8] {
        self.section()
            .map_or(&[], |section| &section.data[..self.parts().code_length])
    }

    /// Returns the compiler's reason if the kernel is only a stub, which the driver creates but
    /// never launches.
    pub fn invalid_reason(&self) -> Option<&'d str> {
        Some(self.info().user_attributes.invalid_kernel).filter(|reason| !reason.is_empty())
    }

    /// Returns its arguments as the source declares them, if the module has them.
    pub fn signature(&self) -> Option<&'d [ArgInfo<'d>]> {
        let index = self.parts().signature?;
        Some(&self.decoded.zeinfo.kernels_misc_info[index].args_info)
    }
}

impl fmt::Debug for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.name())
            .field("code_bytes", &self.code().len())
            .finish_non_exhaustive()
    }
}
