//! What the hardware of each generation can do, as far as it decides whether a kernel loads.

use super::{Device, Family};

/// The most work items that any GPU allows in a work group.
const LARGEST_GROUP: u32 = 1024;

/// A generation of execution units. The value is the number in the gfx core note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Core {
    /// Broadwell.
    Gen8 = 11,
    /// Skylake to Comet Lake.
    Gen9 = 12,
    /// Ice Lake and its relatives.
    Gen11 = 15,
    /// Tiger Lake to Raptor Lake, and DG1.
    XeLp = 18,
    /// The Xe HP development board.
    XeHp = 0xc05,
    /// Alchemist, Meteor Lake and Arrow Lake.
    XeHpg = 0xc07,
    /// Ponte Vecchio.
    XeHpc = 0xc08,
    /// Battlemage and Lunar Lake.
    Xe2 = 0xc09,
    /// Panther Lake, Wildcat Lake and the smaller Nova Lake models.
    Xe3 = 0x1e00,
    /// Nova Lake P and Crescent Island.
    Xe3p = 0x2300,
}

impl Core {
    /// Returns its instruction set.
    pub const fn platform(self) -> xe_isa::Platform {
        use xe_isa::Platform;
        match self {
            Self::Gen8 => Platform::Gen8,
            Self::Gen9 => Platform::Gen9,
            Self::Gen11 => Platform::Gen11,
            Self::XeLp => Platform::XeLp,
            Self::XeHp => Platform::XeHp,
            Self::XeHpg => Platform::XeHpg,
            Self::XeHpc => Platform::XeHpc,
            Self::Xe2 => Platform::Xe2,
            Self::Xe3 => Platform::Xe3,
            Self::Xe3p => Platform::Xe3p,
        }
    }

    /// Returns the number that stands for this generation in the gfx core note.
    pub fn number(self) -> u32 {
        self as u32
    }
}

impl Family {
    /// From Xe HP on, private memory lives in scratch space.
    pub(crate) fn has_scratch_surfaces(&self) -> bool {
        self.core >= Core::XeHp
    }

    /// Returns the most scratch space that one thread can have in each slot.
    pub(crate) fn max_scratch_bytes(&self) -> u32 {
        match self.core {
            Core::Gen8 | Core::Gen9 | Core::Gen11 | Core::XeLp => 2 << 20,
            Core::Xe3p => 16 << 20,
            _ => 256 << 10,
        }
    }

    /// Returns the narrowest SIMD width of ordinary kernels. Explicit SIMD kernels have width 1
    /// everywhere.
    pub(crate) fn min_simd(&self) -> u32 {
        if self.core >= Core::XeHpc { 16 } else { 8 }
    }

    pub(crate) fn has_doubles(&self) -> bool {
        let is_alchemist = self.abbreviation == "dg2";
        !is_alchemist && !matches!(self.core, Core::Gen11 | Core::XeLp)
    }

    pub(crate) fn has_images(&self) -> bool {
        self.core != Core::XeHpc
    }

    /// Returns the most work items that a group can have, whatever the kernel.
    pub(crate) fn max_group_size(&self) -> u32 {
        match self.core {
            Core::Gen8 | Core::Gen9 | Core::Gen11 => 256,
            Core::XeLp => 512,
            _ => LARGEST_GROUP,
        }
    }

    /// Returns the most work items that a group can have, for a kernel of this width and register
    /// count.
    pub(crate) fn max_group_size_for(&self, simd: u32, registers: u32) -> u32 {
        let threads = match (self.core, registers) {
            (Core::XeHp | Core::XeHpg | Core::XeHpc, 256) if simd != 32 => {
                return LARGEST_GROUP / 2;
            }
            (Core::Xe2, _) if simd == 1 => 64,
            (Core::Xe2, _) if simd == 8 => 32,
            (Core::Xe2 | Core::Xe3 | Core::Xe3p, 256) => 32,
            (Core::Xe3 | Core::Xe3p, 512) if self.abbreviation == "cri" => 32,
            (Core::Xe3 | Core::Xe3p, 512) => 16,
            (Core::Xe3 | Core::Xe3p, 160 | 192) if simd == 1 && self.abbreviation == "cri" => 64,
            (Core::Xe3 | Core::Xe3p, 192) => 40,
            (Core::Xe3 | Core::Xe3p, 160) => 48,
            (Core::Xe2 | Core::Xe3 | Core::Xe3p, _) => 64,
            _ => return self.max_group_size(),
        };
        simd.saturating_mul(threads).min(LARGEST_GROUP)
    }
}

impl Device {
    /// Wildcat Lake and Nova Lake S lack ray tracing, although they load Panther Lake's builds.
    pub(crate) fn has_ray_tracing(&self) -> bool {
        match self.family.core {
            Core::Xe3 => !matches!(self.ip_version.release(), 3 | 4),
            Core::Xe3p => self.family.abbreviation != "cri",
            core => core >= Core::XeHpg,
        }
    }
}
