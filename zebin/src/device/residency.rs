//! How much of a kernel one core of each device holds at a time, in theory.

use super::{Core, Device};
use xe_isa::analysis::CoreResources;

const BARRIERS_PER_CORE: u32 = 32;

impl Device {
    /// Returns what a core has for a kernel with so many registers. Before Xe-LP that is not known.
    ///
    /// The number of threads that the zeinfo states for each vector engine wins over the table.
    pub(crate) fn core_resources(
        &self,
        registers: u32,
        stated_threads: Option<u32>,
    ) -> Option<CoreResources> {
        let engines = match self.family.core {
            Core::Gen8 | Core::Gen9 | Core::Gen11 => return None,
            Core::XeLp | Core::XeHp | Core::XeHpg => 16,
            _ => 8,
        };
        let most = self.threads_per_engine(0);
        let own = stated_threads.unwrap_or_else(|| self.threads_per_engine(registers));
        Some(CoreResources {
            threads: engines * most,
            threads_by_registers: engines * own.min(most),
            barriers: BARRIERS_PER_CORE,
            slm_bytes: self.slm_per_core(),
        })
    }

    fn threads_per_engine(&self, registers: u32) -> u32 {
        let is_crescent_island = self.family.abbreviation == "cri";
        match (self.family.core, registers) {
            (Core::XeLp, _) => 7,
            (Core::Xe3 | Core::Xe3p, ..=96) if !is_crescent_island => 10,
            (_, ..=128) => 8,
            (Core::Xe3 | Core::Xe3p, ..=160) => 6,
            (Core::Xe3 | Core::Xe3p, ..=192) => 5,
            (Core::Xe3p, 257..=320) if !is_crescent_island => 3,
            (Core::Xe3p, 321..) if !is_crescent_island => 2,
            _ => 4,
        }
    }

    /// Intel's sources disagree about this. It is the most that the driver asks the hardware for.
    fn slm_per_core(&self) -> u32 {
        let kib = match self.family.core {
            Core::XeHpg if matches!(self.ip_version.release(), 57 | 74) => 128,
            Core::XeHpg => 96,
            Core::Xe2 if self.family.abbreviation == "bmg" => 160,
            Core::Xe3 => 192,
            _ => return self.family.slm_bytes,
        };
        kib << 10
    }

    /// Returns the shared local memory that the hardware gives a group which asks for so much.
    pub(crate) fn rounded_slm(&self, bytes: u32) -> u32 {
        const STEPS_KIB: [u32; 10] = [16, 24, 32, 48, 64, 96, 128, 192, 256, 320];
        let kib = bytes.div_ceil(1 << 10);
        let rounded = match self.family.core {
            _ if kib == 0 => 0,
            Core::Xe3p if kib <= STEPS_KIB[0] => kib,
            core if core < Core::XeHpc || kib <= STEPS_KIB[0] => kib.next_power_of_two(),
            _ => {
                let step = STEPS_KIB.into_iter().find(|&step| step >= kib);
                step.unwrap_or(kib.next_multiple_of(128))
            }
        };
        rounded.saturating_mul(1 << 10)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_registers_mean_fewer_threads() {
        for (name, registers, threads, most) in [
            ("tgllp", 128, 112, 112),
            ("a770", 256, 64, 128),
            ("b580", 128, 64, 64),
            ("ptl", 96, 80, 80),
            ("ptl", 160, 48, 80),
            ("nvl-p", 512, 16, 80),
            ("cri", 512, 32, 64),
        ] {
            let device = Device::find(name).unwrap();
            let core = device.core_resources(registers, None).unwrap();
            assert_eq!(core.threads_by_registers, threads, "{name}");
            assert_eq!(core.threads, most, "{name}");
        }
    }

    #[test]
    fn shared_local_memory_comes_in_steps() {
        for (name, asked, kib) in [
            ("a770", 20_000, 32),
            ("b580", 20_000, 24),
            ("b580", 5_000, 8),
            ("cri", 5_000, 5),
            ("cri", 340_000, 384),
        ] {
            assert_eq!(Device::find(name).unwrap().rounded_slm(asked), kib << 10);
        }
    }
}
