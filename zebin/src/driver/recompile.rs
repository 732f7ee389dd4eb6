//! What is known to stand in the way when the driver compiles SPIR-V for a device.

use crate::finding::Situation;
use crate::release::history;
use crate::spirv::{Demands, Requirement};
use crate::{Api, Core, Device};
use alloc::string::String;
use alloc::{format, vec::Vec};
use core::fmt;

/// With one of these options, the compiler emulates doubles or turns the kernels that use them into
/// stubs.
const OPTIONS_FOR_DOUBLES: [&str; 3] = ["fp64-gen-emu", "fp64-gen-conv-emu", STUB_OPTION];
const STUB_OPTION: &str = "poison-unsupported-fp64-kernels";

/// What is known about a program before it is compiled again.
pub(super) struct RecompileSource<'c> {
    pub demands: &'c Demands,
    /// Whether its options give doubles a way onto a device that lacks them.
    pub has_way_for_doubles: bool,
    /// The shared local memory of its native code, which does not depend on the device.
    pub slm_bytes: u32,
    /// Whether its native code uses a symbol that it does not define.
    pub has_imports: bool,
}

/// A need of the program that the device cannot meet.
#[derive(Clone, Copy)]
pub(super) enum Obstacle<'c> {
    Doubles(&'c str),
    Images(&'c str),
    SubGroupSize(&'c Requirement),
    GroupSize(&'c Requirement),
    SharedMemory(u32),
    NarrowPointers,
    Truncated,
    Imports,
}

pub(super) fn has_way_for_doubles(options: &str) -> bool {
    OPTIONS_FOR_DOUBLES
        .iter()
        .any(|option| options.contains(option))
}

impl<'c> RecompileSource<'c> {
    pub fn obstacle(&self, device: &Device, situation: Situation) -> Option<Obstacle<'c>> {
        if self.demands.is_truncated {
            return Some(Obstacle::Truncated);
        }
        let family = device.family;
        let Demands {
            doubles,
            images,
            sub_group_size,
            group_size,
            ..
        } = self.demands;
        if let Some(kernel) = doubles
            .as_ref()
            .filter(|_| !family.has_doubles() && !self.has_way_for_doubles)
        {
            return Some(Obstacle::Doubles(kernel));
        }
        let takes_images =
            family.has_images() || history::COMPILES_ABSENT_IMAGES.contains(situation.release);
        if let Some(kernel) = images.as_ref().filter(|_| !takes_images) {
            return Some(Obstacle::Images(kernel));
        }
        if let Some(size) = sub_group_size
            .as_ref()
            .filter(|size| size.value < family.min_simd())
        {
            return Some(Obstacle::SubGroupSize(size));
        }
        if self.slm_bytes > family.slm_bytes {
            return Some(Obstacle::SharedMemory(self.slm_bytes));
        }
        if self.demands.has_32_bit_pointers && family.core == Core::Xe3p {
            return Some(Obstacle::NarrowPointers);
        }
        if self.has_imports && situation.api == Api::OpenCl {
            return Some(Obstacle::Imports);
        }
        let too_large = group_size
            .as_ref()
            .filter(|size| size.value > family.max_group_size());
        too_large
            .filter(|_| situation.loader() == Api::LevelZero)
            .map(Obstacle::GroupSize)
    }
}

/// Says that a recompile is unproven, and names what may make it fail.
pub(super) fn caveat(demands: &Demands, options: &str, device: &Device) -> String {
    let mut risks: Vec<_> = demands.risks.clone();
    if demands.doubles.is_some() && !device.family.has_doubles() {
        risks.push(if options.contains(STUB_OPTION) {
            "doubles, whose kernels become stubs"
        } else {
            "emulated doubles"
        });
    }
    if risks.is_empty() {
        return "the recompile is unproven".into();
    }
    format!(
        "the recompile is unproven, and at risk from {}",
        risks.join(", ")
    )
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Doubles(kernel) => {
                write!(f, "the device has no doubles, which kernel {kernel} uses")
            }
            Self::Images(kernel) => {
                write!(f, "the device has no images, which kernel {kernel} takes")
            }
            Self::SubGroupSize(Requirement { kernel, value }) => {
                write!(
                    f,
                    "the device has no sub-groups of {value}, which kernel {kernel} requires"
                )
            }
            Self::GroupSize(Requirement { kernel, value }) => {
                write!(
                    f,
                    "the device has no work groups of {value}, which kernel {kernel} requires"
                )
            }
            Self::SharedMemory(bytes) => write!(
                f,
                "the device lacks the {bytes} bytes of SLM that a kernel needs"
            ),
            Self::Truncated => write!(f, "it is cut short"),
            Self::NarrowPointers => write!(f, "the device has no 32-bit pointers"),
            Self::Imports => write!(f, "it uses a symbol that it does not define"),
        }
    }
}
