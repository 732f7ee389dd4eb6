//! The rules for a kernel's payload arguments, binding table and samplers.

use super::Reporter;
use crate::finding::{Code, Scope};
use crate::limits::MAX_ARGUMENTS;
use crate::release::{Release, history};
use alloc::vec::Vec;
use hashbrown::HashMap;
use zeinfo_schema::{AddressMode, AddressSpace, ArgType, Kernel, PayloadArgument};

/// Nearly every kernel has fewer arguments than this, so an array serves for them.
const COMMON_ARGUMENTS: usize = 256;
/// The zeinfo has this value for an offset or an index that is not given.
const ABSENT: i32 = -1;

/// What the driver takes an explicit argument for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Pointer,
    Image,
    Sampler,
    Value,
}

impl Kind {
    fn of(field: &PayloadArgument<'_>) -> Option<Self> {
        use ArgType::*;
        Some(match field.arg_type {
            ByPointer if field.addrspace == Some(AddressSpace::Image) => Self::Image,
            ByPointer if field.addrspace == Some(AddressSpace::Sampler) => Self::Sampler,
            ByPointer | BufferAddress | BufferOffset | BufferSize => Self::Pointer,
            ByValue => Self::Value,
            SamplerAddress | SamplerNormalized | SamplerSnapWa => Self::Sampler,
            ImageHeight | ImageWidth | ImageDepth | ImageNumMipLevels | ImageArraySize
            | ImageNumSamples => Self::Image,
            ImageChannelDataType | ImageChannelOrder => Self::Image,
            FlatImageBaseoffset | FlatImageHeight | FlatImageWidth | FlatImagePitch => Self::Image,
            _ => return None,
        })
    }
}

/// The kind of each explicit argument of one kernel, by index.
#[derive(Default)]
pub(super) struct Kinds {
    common: Vec<Option<Kind>>,
    rare: HashMap<i32, Kind>,
}

impl Kinds {
    fn clear(&mut self) {
        self.common.clear();
        self.common.resize(COMMON_ARGUMENTS, None);
        self.rare = HashMap::new();
    }

    pub fn get(&self, index: i32) -> Option<Kind> {
        match self.common.get(index as usize) {
            Some(kind) => *kind,
            None => self.rare.get(&index).copied(),
        }
    }

    /// Returns the kind that the argument had before.
    fn set(&mut self, index: i32, kind: Kind) -> Option<Kind> {
        match self.common.get_mut(index as usize) {
            Some(slot) => slot.replace(kind),
            None => self.rare.insert(index, kind),
        }
    }
}

/// The memory that exists for a kernel's implicit pointers to point to.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub has_constants: bool,
    pub has_variables: bool,
    pub has_private: bool,
}

/// The bytes of the payload that one field takes.
struct FieldExtent {
    start: i64,
    end: i64,
    argument: ArgType,
}

/// Checks one kernel after another, and keeps its buffers between them.
#[derive(Default)]
pub(super) struct ArgumentChecker {
    kinds: Kinds,
    spans: Vec<FieldExtent>,
}

impl ArgumentChecker {
    /// Returns the kind that each argument turned out to have.
    pub fn check(
        &mut self,
        kernel: &Kernel<'_>,
        memory: Memory,
        reporter: &mut Reporter<'_>,
    ) -> &Kinds {
        self.kinds.clear();
        for field in &kernel.payload_arguments {
            check_size(field, memory, reporter);
            check_target(field, memory, reporter);
            check_releases(kernel, field, reporter);
            if let Some(kind) = Kind::of(field) {
                self.check_explicit(field, kind, reporter);
            }
        }
        check_samplers(kernel, reporter);
        for entry in &kernel.binding_table_indices {
            if !matches!(
                self.kinds.get(entry.arg_index),
                Some(Kind::Pointer | Kind::Image)
            ) {
                let index = entry.arg_index;
                let message = format_args!(
                    "entry {} names argument {index}, which is no pointer or image",
                    entry.bti_value
                );
                reporter.add(Code::BindingTable, message);
            }
        }
        self.check_overlap(kernel, reporter);
        &self.kinds
    }

    fn check_explicit(
        &mut self,
        field: &PayloadArgument<'_>,
        kind: Kind,
        reporter: &mut Reporter<'_>,
    ) {
        let index = field.arg_index;
        let name = field.arg_type.name();
        if index < 0 {
            return reporter.add(
                Code::ArgumentKind,
                format_args!("a field of type {name} has no arg_index"),
            );
        }
        if index as usize >= MAX_ARGUMENTS {
            reporter.add(
                Code::ArgumentIndex,
                format_args!("a field of type {name} has arg_index {index}"),
            );
        }
        let earlier = self.kinds.set(index, kind);
        let is_further_piece = earlier.is_some() && field.arg_type == ArgType::ByValue;
        let problem = match field.addrmode {
            _ if earlier.is_some_and(|earlier| earlier != kind) => {
                "is of another kind than an earlier field of that argument"
            }
            _ if is_further_piece && field.source_offset == ABSENT => {
                "is a further piece without source_offset"
            }
            _ if field.arg_type != ArgType::ByPointer => return,
            None => "has no addrmode",
            Some(AddressMode::Slm) if kind != Kind::Pointer => {
                "is no buffer, so it cannot be in SLM"
            }
            Some(AddressMode::Stateless) if kind != Kind::Pointer => {
                "is no buffer, so it cannot be stateless"
            }
            Some(_) => return,
        };
        reporter.add(
            Code::ArgumentKind,
            format_args!("{name} of argument {index} {problem}"),
        );
    }

    fn check_overlap(&mut self, kernel: &Kernel<'_>, reporter: &mut Reporter<'_>) {
        self.spans.clear();
        for field in kernel
            .payload_arguments
            .iter()
            .filter(|field| field.offset >= 0 && field.size > 0)
        {
            let start = i64::from(field.offset);
            self.spans.push(FieldExtent {
                start,
                end: start + i64::from(field.size),
                argument: field.arg_type,
            });
        }
        self.spans.sort_unstable_by_key(|span| span.start);
        if let Some([first, second]) = self
            .spans
            .array_windows()
            .find(|[first, second]| second.start < first.end)
        {
            let first_name = first.argument.name();
            let second_name = second.argument.name();
            reporter.add(
                Code::Overlap,
                format_args!(
                    "{first_name} at {} and {second_name} at {} overlap",
                    first.start, second.start
                ),
            );
        }
    }
}

/// Tells whether the driver writes an address into this pointer's field.
fn holds_address(field: &PayloadArgument<'_>) -> bool {
    field.offset != ABSENT && field.addrmode != Some(AddressMode::Bindless)
}

/// Returns the sizes that the driver allows, or `None` if it does not care.
fn allowed_sizes(field: &PayloadArgument<'_>, memory: Memory) -> Option<&'static [i32]> {
    use ArgType::*;
    Some(match field.arg_type {
        LocalSize | EnqueuedLocalSize | GlobalSize | GroupCount | GlobalIdOffset => &[4, 8, 12],
        WorkDimensions | BufferOffset | RegionGroupDimension => &[4],
        BufferSize => &[8],
        // The driver aborts when it patches a pointer of another size.
        PrintfBuffer | ConstBase | GlobalBase | AssertBuffer if holds_address(field) => &[4, 8],
        PrivateBaseStateless if holds_address(field) && memory.has_private => &[4, 8],
        _ => return None,
    })
}

fn check_size(field: &PayloadArgument<'_>, memory: Memory, reporter: &mut Reporter<'_>) {
    let PayloadArgument {
        arg_type,
        offset,
        size,
        ..
    } = *field;
    if let Some(sizes) = allowed_sizes(field, memory).filter(|sizes| !sizes.contains(&size)) {
        reporter.add(
            Code::ArgumentSize,
            format_args!("{} has size {size}, not one of {sizes:?}", arg_type.name()),
        );
    } else if offset < ABSENT || size < 0 || offset.saturating_add(size) > u16::MAX.into() {
        reporter.add(
            Code::Implausible,
            format_args!("{} has offset {offset} and size {size}", arg_type.name()),
        );
    }
}

fn check_target(field: &PayloadArgument<'_>, memory: Memory, reporter: &mut Reporter<'_>) {
    let has_target = match field.arg_type {
        ArgType::ConstBase => memory.has_constants,
        ArgType::GlobalBase => memory.has_variables,
        _ => true,
    };
    if !has_target && holds_address(field) {
        reporter.add(
            Code::MissingData,
            format_args!(
                "it takes {}, but the module has no such data",
                field.arg_type.name()
            ),
        );
    }
}

/// Reports a type of argument that earlier or later releases refuse.
fn check_releases(kernel: &Kernel<'_>, field: &PayloadArgument<'_>, reporter: &mut Reporter<'_>) {
    use ArgType::*;
    let argument = field.arg_type;
    if let Some(knowing) = history::knowing_argument(argument) {
        let message = format_args!("the driver does not know the arg_type {}", argument.name());
        let code = if knowing.contains(Release::NEWEST) {
            Code::DriverRelease
        } else {
            Code::UnknownValue
        };
        reporter.add_in(Scope::of(!knowing), code, message);
    }
    let is_outside_inline_data = || {
        field.offset != ABSENT
            && field.offset.saturating_add(field.size)
                > kernel.execution_env.inline_data_payload_size
    };
    match argument {
        ScratchPointer | IndirectDataPointer if is_outside_inline_data() => {
            reporter.add(
                Code::NewerDriver,
                format_args!(
                    "drivers after 26.27 refuse a {} outside the inline data",
                    argument.name()
                ),
            );
        }
        FlatImageBaseoffset | FlatImageHeight | FlatImageWidth | FlatImagePitch => {
            reporter.add(
                Code::NewerDriver,
                format_args!("drivers after 26.27 refuse {}", argument.name()),
            );
        }
        _ => {}
    }
}

/// The driver counts the samplers as it goes, so an inline sampler can only follow those before it.
fn check_samplers(kernel: &Kernel<'_>, reporter: &mut Reporter<'_>) {
    let last_inline = kernel
        .inline_samplers
        .iter()
        .map(|sampler| sampler.sampler_index)
        .max();
    let mut count = last_inline.map_or(0, |last| last.saturating_add(1));
    for field in &kernel.payload_arguments {
        let index = field.sampler_index;
        if Kind::of(field) == Some(Kind::Sampler) {
            count = count.max(index.saturating_add(1));
        } else if field.arg_type == ArgType::InlineSampler && index > count {
            reporter.add(
                Code::Sampler,
                format_args!("inline sampler {index} is past the kernel's {count} samplers"),
            );
        }
    }
    if kernel
        .inline_samplers
        .iter()
        .any(|sampler| sampler.sampler_index == ABSENT)
    {
        reporter.add(Code::Sampler, "an inline sampler has no sampler_index");
    }
}
