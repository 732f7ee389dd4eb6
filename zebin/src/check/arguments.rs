//! A kernel's payload arguments, binding table and samplers.

use super::kernel::Report;
use crate::finding::Code;
use crate::limits::MAX_ARGUMENTS;
use alloc::vec::Vec;
use hashbrown::HashMap;
use zeinfo_schema::{AddressMode, AddressSpace, ArgType, Kernel, PayloadArgument};

/// What the driver takes an explicit argument for. The first field that names the argument decides.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Pointer,
    Image,
    Sampler,
    Value,
}

/// Scratch space, kept between kernels.
#[derive(Default)]
pub(super) struct Arguments {
    /// By argument index. The first few are an array, since nearly every kernel stays within them.
    first_kinds: Vec<Option<Kind>>,
    later_kinds: HashMap<i32, Option<Kind>>,
    ranges: Vec<(i64, i64, ArgType)>,
}

const COMMON_ARGUMENTS: usize = 256;

fn kind_of(field: &PayloadArgument<'_>) -> Option<Kind> {
    use ArgType::*;
    Some(match (field.arg_type, field.addrspace) {
        (ByPointer, Some(AddressSpace::Image)) => Kind::Image,
        (ByPointer, Some(AddressSpace::Sampler)) | (SamplerAddress | SamplerNormalized | SamplerSnapWa, _) => {
            Kind::Sampler
        }
        (ByPointer | BufferAddress | BufferOffset | BufferSize, _) => Kind::Pointer,
        (ByValue, _) => Kind::Value,
        (ImageHeight | ImageWidth | ImageDepth | ImageNumMipLevels | ImageArraySize | ImageNumSamples, _) => {
            Kind::Image
        }
        (ImageChannelDataType | ImageChannelOrder, _) => Kind::Image,
        (FlatImageBaseoffset | FlatImageHeight | FlatImageWidth | FlatImagePitch, _) => Kind::Image,
        _ => return None,
    })
}

/// Which memory exists for a kernel's implicit pointers to point to.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub constants: bool,
    pub variables: bool,
    pub private: bool,
}

/// Whether the driver writes an address into this pointer's field.
fn holds_address(field: &PayloadArgument<'_>) -> bool {
    field.offset != -1 && field.addrmode != Some(AddressMode::Bindless)
}

/// The sizes that the driver allows, where it cares.
fn allowed_sizes(field: &PayloadArgument<'_>, memory: Memory) -> &'static [i32] {
    use ArgType::*;
    match field.arg_type {
        LocalSize | EnqueuedLocalSize | GlobalSize | GroupCount | GlobalIdOffset => &[4, 8, 12],
        WorkDimensions | BufferOffset | RegionGroupDimension => &[4],
        BufferSize => &[8],
        // The driver aborts when it patches a pointer of another size.
        PrintfBuffer | ConstBase | GlobalBase | AssertBuffer if holds_address(field) => &[4, 8],
        PrivateBaseStateless if holds_address(field) && memory.private => &[4, 8],
        _ => &[],
    }
}

impl Arguments {
    fn kind(&mut self, index: i32) -> &mut Option<Kind> {
        self.first_kinds.get_mut(index as usize).unwrap_or_else(|| self.later_kinds.entry(index).or_default())
    }

    pub fn check(&mut self, kernel: &Kernel<'_>, memory: Memory, report: &mut Report<'_>) {
        self.first_kinds.clear();
        self.first_kinds.resize(COMMON_ARGUMENTS, None);
        self.later_kinds = HashMap::new();
        let last_inline_sampler = kernel.inline_samplers.iter().map(|sampler| sampler.sampler_index).max();
        let mut sampler_count = last_inline_sampler.map_or(0, |last| last.saturating_add(1));
        for field in &kernel.payload_arguments {
            check_field(kernel, field, memory, report);
            if let Some(kind) = kind_of(field) {
                self.check_explicit(field, kind, report);
                if kind == Kind::Sampler {
                    sampler_count = sampler_count.max(field.sampler_index.saturating_add(1));
                }
            } else if field.arg_type == ArgType::InlineSampler && field.sampler_index > sampler_count {
                report.add(
                    Code::Sampler,
                    format_args!(
                        "inline sampler {} is past the kernel's {sampler_count} samplers",
                        field.sampler_index
                    ),
                );
            }
        }
        if kernel.inline_samplers.iter().any(|sampler| sampler.sampler_index == -1) {
            report.add(Code::Sampler, "an inline sampler has no sampler_index");
        }
        for entry in &kernel.binding_table_indices {
            if !matches!(self.kind(entry.arg_index), Some(Kind::Pointer | Kind::Image)) {
                report.add(
                    Code::BindingTable,
                    format_args!(
                        "entry {} names argument {}, which is no pointer or image",
                        entry.bti_value, entry.arg_index
                    ),
                );
            }
        }
        self.check_addressing(kernel, report);
        self.check_overlap(kernel, report);
    }

    fn check_explicit(&mut self, field: &PayloadArgument<'_>, kind: Kind, report: &mut Report<'_>) {
        let (index, name) = (field.arg_index, field.arg_type.name());
        if index < 0 {
            return report.add(Code::ArgumentKind, format_args!("a field of type {name} has no arg_index"));
        } else if index as usize >= MAX_ARGUMENTS {
            report.add(Code::ArgumentIndex, format_args!("a field of type {name} has arg_index {index}"));
        }
        let problem = match (self.kind(index).replace(kind), field.arg_type, field.addrmode) {
            (Some(earlier), ..) if earlier != kind => "is of another kind than an earlier field of that argument",
            (Some(_), ArgType::ByValue, _) if field.source_offset == -1 => "is a further piece without source_offset",
            (_, ArgType::ByPointer, None) => "has no addrmode",
            (_, ArgType::ByPointer, Some(mode @ (AddressMode::Stateless | AddressMode::Slm)))
                if kind != Kind::Pointer =>
            {
                if mode == AddressMode::Slm {
                    "is no buffer, so it cannot be in SLM"
                } else {
                    "is no buffer, so it cannot be stateless"
                }
            }
            _ => return,
        };
        report.add(Code::ArgumentKind, format_args!("{name} of argument {index} {problem}"));
    }

    fn check_addressing(&mut self, kernel: &Kernel<'_>, report: &mut Report<'_>) {
        let (mut buffers, mut images) = ([false; 2], [false; 2]);
        let mut has_base_entry = kernel.debug_env.sip_surface_bti == 0;
        for field in &kernel.payload_arguments {
            let is_base = matches!(field.arg_type, ArgType::ConstBase | ArgType::GlobalBase);
            let is_bindless = field.addrmode == Some(AddressMode::Bindless);
            buffers[1] |= is_base && is_bindless;
            has_base_entry |= is_base && !is_bindless && field.bti_value != -1;
            if field.arg_index >= 0 && (is_bindless || field.addrmode == Some(AddressMode::Stateful)) {
                match self.kind(field.arg_index) {
                    Some(Kind::Pointer) => buffers[usize::from(is_bindless)] = true,
                    Some(Kind::Image) => images[usize::from(is_bindless)] = true,
                    _ => {}
                }
            }
        }
        if buffers == [true; 2] || images == [true; 2] || (buffers[1] || images[1]) && has_base_entry {
            report.add(Code::MixedAddressing, "it mixes bindless arguments with binding table entries");
        }
    }

    fn check_overlap(&mut self, kernel: &Kernel<'_>, report: &mut Report<'_>) {
        let fields = kernel.payload_arguments.iter().filter(|field| field.offset >= 0 && field.size > 0);
        self.ranges.clear();
        self.ranges.extend(
            fields.map(|field| (field.offset.into(), i64::from(field.offset) + i64::from(field.size), field.arg_type)),
        );
        self.ranges.sort_unstable_by_key(|range| range.0);
        if let Some([first, second]) = self.ranges.array_windows().find(|[first, second]| second.0 < first.1) {
            report.add(
                Code::Overlap,
                format_args!("{} at {} and {} at {} overlap", first.2.name(), first.0, second.2.name(), second.0),
            );
        }
    }
}

fn check_field(kernel: &Kernel<'_>, field: &PayloadArgument<'_>, memory: Memory, report: &mut Report<'_>) {
    let (name, offset, size) = (field.arg_type.name(), field.offset, field.size);
    let (sizes, end) = (allowed_sizes(field, memory), offset.saturating_add(size));
    if !sizes.is_empty() && !sizes.contains(&size) {
        report.add(Code::ArgumentSize, format_args!("{name} has size {size}, not one of {sizes:?}"));
    } else if offset < -1 || size < 0 || end > u16::MAX.into() {
        report.add(Code::Implausible, format_args!("{name} has offset {offset} and size {size}"));
    }
    let lacks_data = field.arg_type == ArgType::ConstBase && !memory.constants
        || field.arg_type == ArgType::GlobalBase && !memory.variables;
    if lacks_data && holds_address(field) {
        report.add(Code::MissingData, format_args!("it takes {name}, but the module has no such data"));
    }
    match field.arg_type {
        ArgType::ScratchPointer | ArgType::IndirectDataPointer
            if offset != -1 && end > kernel.execution_env.inline_data_payload_size =>
        {
            report.add(Code::NewerDriver, format_args!("drivers after 26.27 refuse a {name} outside the inline data"));
        }
        ArgType::FlatImageBaseoffset | ArgType::FlatImageHeight | ArgType::FlatImageWidth | ArgType::FlatImagePitch => {
            report.add(Code::NewerDriver, format_args!("drivers after 26.27 refuse {name}"));
        }
        _ => {}
    }
}
