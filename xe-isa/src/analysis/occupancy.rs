//! Works out how many threads of a kernel fit on one core at a time.

/// What one core of a GPU has to share out among work groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoreResources {
    /// The most threads that it holds, which takes kernels with few registers.
    pub threads: u32,
    /// The threads that its registers suffice for, with the kernel's share of them.
    pub threads_by_registers: u32,
    /// Its barriers.
    pub barriers: u32,
    /// Its shared local memory.
    pub slm_bytes: u32,
}

/// What one work group takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupNeeds {
    /// Its threads.
    pub threads: u32,
    /// Its barriers.
    pub barriers: u32,
    /// Its shared local memory, rounded up as the hardware does.
    pub slm_bytes: u32,
}

named_enum! {
    /// What keeps more threads from a core.
    OccupancyLimit {
        Nothing = "none",
        Registers = "registers",
        SharedLocalMemory = "slm",
        Barriers = "barriers",
        GroupSize = "group-size",
    }
}

/// The threads that a core can hold in theory. [`Occupancy::new`] works it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The work groups that fit.
    pub groups: u32,
    /// Their threads.
    pub threads: u32,
    /// What keeps more from fitting.
    pub limit: OccupancyLimit,
}

impl Occupancy {
    /// Fills a core with whole work groups.
    pub fn new(core: CoreResources, group: GroupNeeds) -> Self {
        let fitting = |available: u32, needed| available.checked_div(needed).unwrap_or(u32::MAX);
        let by_threads = core.threads_by_registers / group.threads.max(1);
        let by_slm = fitting(core.slm_bytes, group.slm_bytes);
        let by_barriers = fitting(core.barriers, group.barriers);
        let groups = by_threads.min(by_slm).min(by_barriers);
        let threads = groups * group.threads;
        let more_would_fit = core.threads / group.threads.max(1) > groups;
        let limit = if threads == core.threads {
            OccupancyLimit::Nothing
        } else if threads == core.threads_by_registers || (groups == by_threads && more_would_fit) {
            OccupancyLimit::Registers
        } else if groups == by_threads {
            OccupancyLimit::GroupSize
        } else if groups == by_slm {
            OccupancyLimit::SharedLocalMemory
        } else {
            OccupancyLimit::Barriers
        };
        Self {
            groups,
            threads,
            limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use OccupancyLimit::*;

    #[test]
    fn the_scarcest_resource_is_the_limit() {
        for (threads_by_registers, threads, barriers, slm_kib, resident, limit) in [
            (64, 8, 1, 16, 64, Nothing),
            (32, 8, 1, 16, 32, Registers),
            (64, 8, 1, 48, 16, SharedLocalMemory),
            (64, 1, 1, 0, 32, Barriers),
            (64, 24, 0, 0, 48, GroupSize),
            (32, 64, 0, 0, 0, Registers),
        ] {
            let core = CoreResources {
                threads: 64,
                threads_by_registers,
                barriers: 32,
                slm_bytes: 128 << 10,
            };
            let slm_bytes = slm_kib << 10;
            let found = Occupancy::new(
                core,
                GroupNeeds {
                    threads,
                    barriers,
                    slm_bytes,
                },
            );
            assert_eq!(found.threads, resident);
            assert_eq!(found.limit, limit);
        }
    }
}
