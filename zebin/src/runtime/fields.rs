//! Finds the value that goes into each field of the payload.

use super::launch::{Argument, Buffer, Image, Launch, Sampler};
use crate::Result;
use zeinfo_schema::{AddressMode, AddressSpace, ArgType, PayloadArgument};

pub(super) enum FieldValue<'l> {
    Number(u64),
    /// There is one number of 4 bytes for each dimension.
    Triple([u64; 3]),
    Bytes(&'l [u8]),
}

/// All that the values of a launch follow from.
pub(super) struct FieldValues<'v, 'l> {
    pub launch: &'v Launch<'l>,
    pub group_count: [u32; 3],
    /// The offset of each argument that is in shared local memory, by its index.
    pub slm_offsets: &'v [u32],
}

impl<'l> FieldValues<'_, 'l> {
    pub fn of(&self, field: &PayloadArgument<'_>) -> Result<FieldValue<'l>> {
        if let Some(triple) = self.triple(field.arg_type) {
            return Ok(FieldValue::Triple(triple));
        }
        if let Some(number) = self.implicit_number(field) {
            return Ok(FieldValue::Number(number));
        }
        self.explicit(field)
    }

    fn triple(&self, kind: ArgType) -> Option<[u64; 3]> {
        let range = &self.launch.range;
        match kind {
            ArgType::LocalSize | ArgType::EnqueuedLocalSize => {
                Some(range.local_size.map(u64::from))
            }
            ArgType::GroupCount => Some(self.group_count.map(u64::from)),
            ArgType::GlobalSize => Some(range.global_size),
            ArgType::GlobalIdOffset => Some(range.global_offset),
            _ => None,
        }
    }

    /// Returns the value of a field that belongs to no argument.
    fn implicit_number(&self, field: &PayloadArgument<'_>) -> Option<u64> {
        let addresses = &self.launch.addresses;
        match field.arg_type {
            ArgType::WorkDimensions => Some(self.launch.range.dimensions.into()),
            ArgType::PrivateBaseStateless => Some(addresses.private_buffer),
            ArgType::PrintfBuffer => Some(addresses.printf_buffer),
            ArgType::AssertBuffer => Some(addresses.assert_buffer),
            ArgType::SyncBuffer => Some(addresses.sync_buffer),
            ArgType::RtGlobalBuffer => Some(addresses.ray_tracing),
            ArgType::ImplicitArgBuffer => Some(addresses.implicit_args),
            ArgType::ScratchPointer => Some(addresses.scratch),
            ArgType::IndirectDataPointer => Some(addresses.payload),
            ArgType::ConstBase => Some(pointer(field, &addresses.constants)),
            ArgType::GlobalBase => Some(pointer(field, &addresses.variables)),
            ArgType::InlineSampler => {
                let offset =
                    u64::from(addresses.sampler_state_bytes) * field.sampler_index.max(0) as u64;
                Some(addresses.inline_samplers.wrapping_add(offset))
            }
            _ => None,
        }
    }

    fn explicit(&self, field: &PayloadArgument<'_>) -> Result<FieldValue<'l>> {
        let index = field.arg_index;
        let kind = field.arg_type.name();
        let Some(argument) = self.launch.arguments.get(index as usize) else {
            return Err(error!(Malformed, "a field of type {kind} cannot be filled"));
        };
        let number = match argument {
            Argument::Value(value) if field.arg_type == ArgType::ByValue => {
                return piece_of_value(field, value).map(FieldValue::Bytes);
            }
            Argument::Value(_) => None,
            Argument::Buffer(buffer) => of_buffer(field, buffer),
            Argument::Local(size) => self.of_local(field, *size),
            Argument::Image(image) => of_image(field, image),
            Argument::Sampler(sampler) => of_sampler(field, sampler),
        };
        let Some(number) = number else {
            let space = field.addrspace.map_or("", AddressSpace::name);
            return Err(error!(
                InvalidInput,
                "argument {index} is of the wrong kind for the field `{kind} {space}`"
            ));
        };
        Ok(FieldValue::Number(number))
    }

    fn of_local(&self, field: &PayloadArgument<'_>, size: u32) -> Option<u64> {
        match field.arg_type {
            ArgType::ByPointer if field.addrmode == Some(AddressMode::Slm) => {
                Some(self.slm_offsets[field.arg_index as usize].into())
            }
            ArgType::BufferSize => Some(size.into()),
            _ => None,
        }
    }
}

fn pointer(field: &PayloadArgument<'_>, buffer: &Buffer) -> u64 {
    if field.addrmode == Some(AddressMode::Bindless) {
        buffer.handle
    } else {
        buffer.address
    }
}

fn piece_of_value<'l>(field: &PayloadArgument<'_>, value: &'l [u8]) -> Result<&'l [u8]> {
    let start = field.source_offset.max(0) as usize;
    let size = field.size as usize;
    let piece = value.get(start..).unwrap_or_default();
    // Before zeinfo 1.51, and in nGEN's output, sizes are rounded up to 4.
    let is_too_short = piece.is_empty() || piece.len().next_multiple_of(4) < size;
    let is_too_long = field.source_offset < 0 && piece.len() > size.next_power_of_two();
    if is_too_short || is_too_long {
        return Err(error!(
            InvalidInput,
            "argument {} has {} bytes, but the kernel reads {size} at offset {start}",
            field.arg_index,
            value.len()
        ));
    }
    Ok(piece)
}

fn of_buffer(field: &PayloadArgument<'_>, buffer: &Buffer) -> Option<u64> {
    let is_other_pointer = field.addrmode == Some(AddressMode::Slm)
        || matches!(
            field.addrspace,
            Some(AddressSpace::Image | AddressSpace::Sampler)
        );
    match field.arg_type {
        // SYCL passes pointers by value.
        ArgType::ByValue if field.is_ptr => Some(buffer.address),
        ArgType::ByPointer if !is_other_pointer => Some(pointer(field, buffer)),
        ArgType::BufferAddress => Some(buffer.address),
        ArgType::BufferOffset => Some(buffer.surface_offset.into()),
        ArgType::BufferSize => Some(buffer.size),
        _ => None,
    }
}

fn of_image(field: &PayloadArgument<'_>, image: &Image) -> Option<u64> {
    let number = match field.arg_type {
        ArgType::ByPointer if field.addrspace == Some(AddressSpace::Image) => {
            return Some(image.handle);
        }
        ArgType::ImageWidth => image.extent[0],
        ArgType::ImageHeight => image.extent[1],
        ArgType::ImageDepth => image.extent[2],
        ArgType::ImageArraySize => image.array_size,
        ArgType::ImageNumMipLevels => image.mip_levels,
        ArgType::ImageNumSamples => image.samples,
        ArgType::ImageChannelOrder => image.channel_order,
        ArgType::ImageChannelDataType => image.channel_type,
        _ => return None,
    };
    Some(number.into())
}

fn of_sampler(field: &PayloadArgument<'_>, sampler: &Sampler) -> Option<u64> {
    match field.arg_type {
        ArgType::ByPointer if field.addrspace == Some(AddressSpace::Sampler) => {
            Some(sampler.handle)
        }
        ArgType::SamplerAddress => Some(sampler.address_mode.into()),
        ArgType::SamplerNormalized => Some(sampler.normalized.into()),
        ArgType::SamplerSnapWa => Some(sampler.snap.into()),
        _ => None,
    }
}
