//! What kernels and functions have in common.

use super::{Decoded, Function, Kernel, Requirements};
use crate::format::{RelocationType, code_length};
use crate::{Family, Module, Relocation, Result};
use alloc::{boxed::Box, vec::Vec};
use once_cell::race::OnceBox;
use xe_isa::Platform;
use xe_isa::analysis::Counts;
use zeinfo_schema::ExecutionEnv;

/// A named run of machine code. [`Decoded::bodies`] returns them.
#[derive(Clone, Copy, Debug)]
pub enum Body<'d> {
    /// Code that the host can launch.
    Kernel(Kernel<'d>),
    /// Code that kernels call.
    Function(Function<'d>),
}

/// A field in the code of a [`Body`] that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BodyRelocation<'d> {
    /// Where the field is, from the start of the body.
    pub offset: u64,
    /// What goes there.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub kind: RelocationType,
    /// The name of the symbol.
    pub symbol: &'d str,
    /// The number that is added to the symbol's address.
    pub addend: i64,
}

/// It prints as `sym_addr_32 counter+4`.
impl core::fmt::Display for BodyRelocation<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "{} {}", self.kind, self.symbol)?;
        match self.addend {
            0 => Ok(()),
            addend => write!(formatter, "{addend:+}"),
        }
    }
}

impl<'d> Body<'d> {
    fn decoded(&self) -> &'d Decoded<'d> {
        match self {
            Self::Kernel(kernel) => kernel.decoded,
            Self::Function(function) => function.decoded,
        }
    }

    /// Returns its name as it is stored.
    pub fn name(&self) -> &'d str {
        match self {
            Self::Kernel(kernel) => kernel.name(),
            Self::Function(function) => function.name(),
        }
    }

    /// Tells whether it is a function.
    pub fn is_function(&self) -> bool {
        matches!(self, Self::Function(_))
    }

    /// Returns its machine code, unlinked and without padding.
    pub fn code(&self) -> &'d [u8] {
        match self {
            Self::Kernel(kernel) => kernel.code(),
            Self::Function(function) => function.code(),
        }
    }

    /// Returns its code together with the functions that only it calls, which follow a kernel in
    /// its section.
    pub fn whole_code(&self) -> &'d [u8] {
        let own = self.code();
        let Self::Kernel(kernel) = self else {
            return own;
        };
        let section = kernel.section().map_or(&[][..], |section| &section.data);
        let rest = &section[own.len()..];
        &section[..own.len() + code_length(rest)]
    }

    /// Returns `kernel` or `function`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Kernel(_) => "kernel",
            Self::Function(_) => "function",
        }
    }

    /// Returns the instruction set of its code. It fails if the notes name no known device.
    pub fn platform(&self) -> Result<Platform> {
        self.decoded().platform()
    }

    /// Returns the family of devices whose instruction set the code is in, if the notes name a
    /// known one.
    pub fn family(&self) -> Option<&'static Family> {
        self.decoded().family
    }

    /// Returns what the zeinfo says about its code.
    pub fn environment(&self) -> &'d ExecutionEnv<'d> {
        match self {
            Self::Kernel(kernel) => &kernel.info().execution_env,
            Self::Function(function) => &function.info().execution_env,
        }
    }

    /// Returns what it needs. For a kernel, that includes the needs of what it calls.
    pub fn requirements(&self) -> Requirements {
        match self {
            Self::Kernel(kernel) => kernel.requirements(),
            Self::Function(function) => function.requirements(),
        }
    }

    /// Counts its spills and other costly instructions. It fails if the instruction set is unknown.
    pub fn counts(&self) -> Result<Counts> {
        let platform = self.platform()?;
        Ok(Counts::of(
            platform,
            xe_isa::slots(platform, self.whole_code()),
        ))
    }

    /// Returns how many of the first registers may hold a value when it starts.
    pub fn registers_at_start(&self) -> u32 {
        let Self::Kernel(kernel) = self else {
            return u32::MAX;
        };
        let needs = kernel.requirements();
        let payload = needs.payload_bytes.saturating_add(needs.per_thread_bytes);
        // The first register describes the thread.
        1 + payload.div_ceil(kernel.grf_bytes())
    }

    /// Returns the compiler's reason if it is a kernel that can never launch.
    pub fn invalid_reason(&self) -> Option<&'d str> {
        match self {
            Self::Kernel(kernel) => kernel.invalid_reason(),
            Self::Function(_) => None,
        }
    }

    /// Returns the index of the section that holds its code.
    pub fn section_index(&self) -> Option<usize> {
        match self {
            Self::Kernel(kernel) => kernel.parts().section,
            Self::Function(function) => function.symbol().map(|symbol| symbol.section.into()),
        }
    }

    /// Returns where its code starts in that section.
    pub fn start(&self) -> u64 {
        match self {
            Self::Kernel(_) => 0,
            Self::Function(function) => function.symbol().map_or(0, |symbol| symbol.value),
        }
    }

    /// Returns the relocations in its code, by offset. A kernel has all those of its section.
    pub fn relocations(&self) -> impl Iterator<Item = BodyRelocation<'d>> + use<'d> {
        let decoded = self.decoded();
        let start = self.start();
        let end = match self {
            Self::Kernel(_) => u64::MAX,
            Self::Function(function) => start.saturating_add(function.code().len() as u64),
        };
        let in_section = self.section_index().map_or(&[][..], |section| {
            decoded.relocations.of(decoded.module, section)
        });
        let first = in_section.partition_point(|relocation| relocation.offset < start);
        let within = in_section[first..]
            .iter()
            .take_while(move |relocation| relocation.offset < end);
        within.map(move |relocation| BodyRelocation {
            offset: relocation.offset - start,
            kind: relocation.kind,
            symbol: decoded.module.symbol_name(relocation.symbol),
            addend: relocation.addend,
        })
    }
}

/// The relocations of each section by offset. They are sorted when they are first asked for.
#[derive(Clone, Default)]
pub(super) struct SortedRelocations(OnceBox<Vec<Vec<Relocation>>>);

impl SortedRelocations {
    fn of(&self, module: &Module<'_>, section: usize) -> &[Relocation] {
        let by_section = self.0.get_or_init(|| Box::new(sort_relocations(module)));
        by_section.get(section).map_or(&[], Vec::as_slice)
    }
}

fn sort_relocations(module: &Module<'_>) -> Vec<Vec<Relocation>> {
    let mut by_section = alloc::vec![Vec::new(); module.sections().len()];
    for relocation in module.relocations() {
        if let Some(list) = by_section.get_mut(relocation.section) {
            list.push(relocation);
        }
    }
    for list in &mut by_section {
        list.sort_by_key(|relocation| relocation.offset);
    }
    by_section
}
