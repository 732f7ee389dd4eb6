//! Gathers the sections of a module into the allocations that the driver makes.

use crate::format::{HOLDER, Role};
use crate::{Decoded, Kernel, Module};
use alloc::{vec, vec::Vec};
use core::fmt;

/// One allocation that a module needs.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Segment<'d> {
    /// What it holds.
    pub kind: SegmentKind,
    /// The name of the kernel, or of the data section.
    pub name: &'d str,
    /// Its size in bytes.
    pub size: u64,
    /// Its first bytes, unlinked. The rest are zeros.
    pub data: &'d [u8],
}

/// What a [`Segment`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SegmentKind {
    /// One kernel, or the exported functions.
    Code,
    /// The constants.
    Constants,
    /// The variables.
    Variables,
    /// The printf strings. They stay on the host, so their address is a host pointer.
    Strings,
}

impl fmt::Debug for Segment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Segment")
            .field("kind", &self.kind)
            .field("name", &self.name)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

/// Where the bytes of a section go.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub segment: usize,
    pub start: u64,
    pub size: u64,
}

#[derive(Clone)]
pub(super) struct Segments<'d> {
    pub all: Vec<Segment<'d>>,
    /// For each segment, the kernel whose code it is.
    pub kernels: Vec<Option<Kernel<'d>>>,
    /// The segment of the holder.
    pub holder: Option<usize>,
    /// For each section, where it goes.
    homes: Vec<Option<Home>>,
}

impl<'d> Segments<'d> {
    pub fn new(decoded: &'d Decoded<'d>) -> Self {
        let module = decoded.module;
        let mut segments = Self {
            all: Vec::new(),
            kernels: Vec::new(),
            holder: None,
            homes: vec![None; module.sections().len()],
        };
        for section in 0..module.sections().len() {
            segments.add_code(decoded, section);
        }
        segments.add_data(
            module,
            SegmentKind::Constants,
            Role::Constants,
            Some(Role::ZeroConstants),
        );
        segments.add_data(
            module,
            SegmentKind::Variables,
            Role::Variables,
            Some(Role::ZeroVariables),
        );
        segments.add_data(module, SegmentKind::Strings, Role::Strings, None);
        segments
    }

    pub fn home(&self, section: usize) -> Option<Home> {
        self.homes.get(section).copied().flatten()
    }

    fn add(&mut self, segment: Segment<'d>, kernel: Option<Kernel<'d>>) -> usize {
        self.all.push(segment);
        self.kernels.push(kernel);
        self.all.len() - 1
    }

    fn add_code(&mut self, decoded: &'d Decoded<'d>, index: usize) {
        let section = &decoded.module.sections()[index];
        let Some(name) = section.kernel() else {
            return;
        };
        let kernel = decoded.entry_of_section(index);
        // A section that repeats a name stands for the first one with that name.
        if let Some(first) = kernel
            .and_then(|kernel| kernel.parts().section)
            .filter(|&first| first != index)
        {
            self.homes[index] = self.homes[first];
            return;
        }
        let size = section.size();
        let needs_no_entry = section.name == ".text" && size != 0;
        if kernel.is_none() && !needs_no_entry {
            return;
        }
        let segment = self.add(
            Segment {
                kind: SegmentKind::Code,
                name,
                size,
                data: &section.data,
            },
            kernel,
        );
        self.homes[index] = Some(Home {
            segment,
            start: 0,
            size,
        });
        if name == HOLDER {
            self.holder = Some(segment);
        }
    }

    /// The zeros follow the stored data in one segment.
    fn add_data(
        &mut self,
        module: &'d Module<'d>,
        kind: SegmentKind,
        stored_role: Role,
        zeros_role: Option<Role>,
    ) {
        let sections = module.sections();
        let find = |role| sections.iter().position(|section| section.role == role);
        let stored = find(stored_role);
        let zeros = zeros_role.and_then(find);
        if stored.is_none() && zeros.is_none() {
            return;
        }
        let index = self.all.len();
        let mut segment = Segment {
            kind,
            name: stored_role.section_name(),
            size: 0,
            data: &[],
        };
        if let Some(stored) = stored {
            segment.data = &sections[stored].data;
            segment.size = sections[stored].size();
            self.homes[stored] = Some(Home {
                segment: index,
                start: 0,
                size: segment.size,
            });
        }
        if let Some(zeros) = zeros {
            let start = segment
                .size
                .checked_next_multiple_of(sections[zeros].align.max(1))
                .unwrap_or(u64::MAX);
            let size = sections[zeros].size();
            segment.size = start.saturating_add(size);
            self.homes[zeros] = Some(Home {
                segment: index,
                start,
                size,
            });
        }
        self.add(segment, None);
    }
}
