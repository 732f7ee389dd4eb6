//! The cross-thread payload: arguments and ND-range, where the zeinfo puts them.

use super::{Argument, Buffer, Kernel, Launch, Requirements};
use crate::Result;
use alloc::{vec, vec::Vec};
use zeinfo_schema::{AddressMode, AddressSpace, ArgType, PayloadArgument};

/// The driver holds the payload's size in 16 bits.
const MAX_PAYLOAD_BYTES: u32 = 1 << 16;

/// The data that all threads of a launch share. [`Kernel::payload`] hands it out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Payload {
    /// The cross-thread data.
    pub bytes: Vec<u8>,
    /// Shared local memory per work group, with that of the arguments.
    pub slm_bytes: u32,
}

/// What goes into one field.
enum Field<'l> {
    Number(u64),
    Triple([u64; 3]),
    Bytes(&'l [u8]),
}

impl Kernel<'_> {
    /// Lays out the cross-thread payload.
    pub fn payload(&self, launch: &Launch<'_>) -> Result<Payload> {
        self.lay_out(launch).map_err(|error| error.at(format_args!("kernel {}", self.name())))
    }

    /// Checks a launch against what the kernel needs, and counts its work groups.
    pub(super) fn check_launch(&self, needs: &Requirements, launch: &Launch<'_>) -> Result<[u32; 3]> {
        let at = &launch.addresses;
        for (is_needed, address, name) in [
            (needs.needs_printf_buffer, at.printf_buffer, "printf_buffer"),
            (needs.needs_assert_buffer, at.assert_buffer, "assert_buffer"),
            (needs.needs_sync_buffer, at.sync_buffer, "sync_buffer"),
            (needs.needs_ray_tracing, at.ray_tracing, "ray_tracing"),
            (needs.private_buffer_bytes != 0, at.private_buffer, "private_buffer"),
        ] {
            if is_needed && address == 0 {
                return Err(error!(InvalidInput, "it needs an address for {name}"));
            }
        }
        let required = self.info().execution_env.required_work_group_size.filter(|size| *size != [0; 3]);
        if let Some(size) = required.filter(|size| size.map(i64::from) != launch.range.local_size.map(i64::from)) {
            return Err(error!(InvalidInput, "it needs the local size {size:?}, not {:?}", launch.range.local_size));
        }
        launch.range.group_count()
    }

    fn lay_out(&self, launch: &Launch<'_>) -> Result<Payload> {
        let needs = self.requirements();
        let group_count = self.check_launch(&needs, launch)?;
        // Arguments at the end that the code never reads have no field, but the signature has them.
        let (given, used) = (launch.arguments.len(), needs.argument_count as usize);
        let declared = self.signature().map(|signature| signature.len().max(used));
        if given < used || declared.is_some_and(|declared| given > declared) {
            return Err(error!(InvalidInput, "it takes {} arguments, not {given}", declared.unwrap_or(used)));
        }
        if needs.payload_bytes > MAX_PAYLOAD_BYTES {
            return Err(error!(
                Malformed,
                "a payload of {} bytes is more than the driver can hold", needs.payload_bytes
            ));
        }
        let (slm_offsets, slm_bytes) = self.place_local_arguments(launch, needs.slm_bytes)?;

        let mut bytes = vec![0; needs.payload_bytes as usize];
        for slot in self.info().payload_arguments.iter().filter(|slot| slot.offset != -1) {
            let room = usize::try_from(slot.offset).ok().zip(usize::try_from(slot.size).ok());
            let room = room.and_then(|(offset, size)| bytes.get_mut(offset..)?.get_mut(..size));
            let room =
                room.ok_or_else(|| error!(Malformed, "{} has a negative offset or size", slot.arg_type.name()))?;
            let written = match implicit_field(slot, launch, group_count) {
                Some(field) => Ok(field),
                None => explicit_field(slot, launch, &slm_offsets),
            };
            match written? {
                Field::Bytes(value) => copy_prefix(room, value),
                Field::Number(value) => write_number(room, value, slot)?,
                Field::Triple(values) => {
                    room.chunks_mut(4).zip(values).try_for_each(|(room, value)| write_number(room, value, slot))?
                }
            }
        }
        Ok(Payload { bytes, slm_bytes })
    }

    /// The offset of each local argument by index, and the total SLM.
    fn place_local_arguments(&self, launch: &Launch<'_>, fixed_bytes: u32) -> Result<(Vec<u32>, u32)> {
        let info = self.info();
        let mut slots: Vec<_> =
            info.payload_arguments.iter().filter(|slot| slot.addrmode == Some(AddressMode::Slm)).collect();
        slots.sort_by_key(|slot| slot.arg_index);
        let mut offsets = vec![0; if slots.is_empty() { 0 } else { launch.arguments.len() }];
        // In mode 0 the code itself adds the size of the kernel's own SLM.
        let base = if info.execution_env.slm_alloc_mode == 1 { u64::from(fixed_bytes) } else { 0 };
        let mut end = base;
        for slot in slots {
            if let Some(Argument::Local(size)) = launch.arguments.get(slot.arg_index as usize) {
                let start = end.next_multiple_of(slot.slm_alignment.unwrap_or(16).max(1) as u64);
                (offsets[slot.arg_index as usize], end) = (start as u32, start + u64::from(*size));
            }
        }
        let total = u64::from(fixed_bytes) + (end - base);
        let limit = self.decoded.family.map_or(u32::MAX, |family| family.slm_bytes);
        if total > limit.into() {
            return Err(error!(
                InvalidInput,
                "{total} bytes of shared local memory are more than the device's {limit}"
            ));
        }
        Ok((offsets, total as u32))
    }
}

fn copy_prefix(room: &mut [u8], value: &[u8]) {
    let length = room.len().min(value.len());
    room[..length].copy_from_slice(&value[..length]);
}

fn write_number(room: &mut [u8], value: u64, slot: &PayloadArgument<'_>) -> Result<()> {
    if (1..8).contains(&room.len()) && value >> (8 * room.len()) != 0 {
        return Err(error!(
            InvalidInput,
            "{value:#x} does not fit the {} bytes of {}",
            room.len(),
            slot.arg_type.name()
        ));
    }
    copy_prefix(room, &value.to_le_bytes());
    Ok(())
}

fn pointer<'l>(slot: &PayloadArgument<'_>, buffer: &Buffer) -> Field<'l> {
    Field::Number(if slot.addrmode == Some(AddressMode::Bindless) { buffer.handle } else { buffer.address })
}

/// The value of a field that belongs to no argument.
fn implicit_field<'l>(slot: &PayloadArgument<'_>, launch: &Launch<'l>, group_count: [u32; 3]) -> Option<Field<'l>> {
    let (range, at) = (&launch.range, &launch.addresses);
    Some(match slot.arg_type {
        ArgType::LocalSize | ArgType::EnqueuedLocalSize => Field::Triple(range.local_size.map(u64::from)),
        ArgType::GroupCount => Field::Triple(group_count.map(u64::from)),
        ArgType::GlobalSize => Field::Triple(range.global_size),
        ArgType::GlobalIdOffset => Field::Triple(range.global_offset),
        ArgType::WorkDimensions => Field::Number(range.dimensions.into()),
        ArgType::PrivateBaseStateless => Field::Number(at.private_buffer),
        ArgType::PrintfBuffer => Field::Number(at.printf_buffer),
        ArgType::AssertBuffer => Field::Number(at.assert_buffer),
        ArgType::SyncBuffer => Field::Number(at.sync_buffer),
        ArgType::RtGlobalBuffer => Field::Number(at.ray_tracing),
        ArgType::ImplicitArgBuffer => Field::Number(at.implicit_args),
        ArgType::ScratchPointer => Field::Number(at.scratch),
        ArgType::IndirectDataPointer => Field::Number(at.payload),
        ArgType::ConstBase => pointer(slot, &at.constants),
        ArgType::GlobalBase => pointer(slot, &at.variables),
        ArgType::InlineSampler => Field::Number(
            at.inline_samplers.wrapping_add(u64::from(at.sampler_state_bytes) * slot.sampler_index.max(0) as u64),
        ),
        _ => return None,
    })
}

fn explicit_field<'l>(slot: &PayloadArgument<'_>, launch: &Launch<'l>, slm_offsets: &[u32]) -> Result<Field<'l>> {
    let (index, kind) = (slot.arg_index, slot.arg_type.name());
    let argument = launch
        .arguments
        .get(index as usize)
        .ok_or_else(|| error!(Malformed, "a field of type {kind} cannot be filled"))?;
    let number = |value: u32| Field::Number(value.into());
    let is_local = slot.addrmode == Some(AddressMode::Slm);
    let (is_image, is_sampler) =
        (slot.addrspace == Some(AddressSpace::Image), slot.addrspace == Some(AddressSpace::Sampler));
    Ok(match (slot.arg_type, argument) {
        (ArgType::ByValue, Argument::Value(value)) => {
            let (start, size) = (slot.source_offset.max(0) as usize, slot.size as usize);
            // Before zeinfo 1.51, and in nGEN's output, sizes are rounded up to 4.
            let piece = value.get(start..).filter(|piece| piece.len().next_multiple_of(4) >= size && !piece.is_empty());
            let piece = piece.filter(|piece| slot.source_offset >= 0 || piece.len() <= size.next_power_of_two());
            Field::Bytes(piece.ok_or_else(|| {
                error!(
                    InvalidInput,
                    "argument {index} has {} bytes, but the kernel reads {size} at offset {start}",
                    value.len()
                )
            })?)
        }
        // SYCL passes pointers by value.
        (ArgType::ByValue, Argument::Buffer(buffer)) if slot.is_ptr => Field::Number(buffer.address),
        (ArgType::ByPointer, Argument::Local(_)) if is_local => number(slm_offsets[index as usize]),
        (ArgType::ByPointer, Argument::Image(image)) if is_image => Field::Number(image.handle),
        (ArgType::ByPointer, Argument::Sampler(sampler)) if is_sampler => Field::Number(sampler.handle),
        (ArgType::ByPointer, Argument::Buffer(buffer)) if !is_local && !is_image && !is_sampler => {
            pointer(slot, buffer)
        }
        (ArgType::BufferAddress, Argument::Buffer(buffer)) => Field::Number(buffer.address),
        (ArgType::BufferOffset, Argument::Buffer(buffer)) => number(buffer.surface_offset),
        (ArgType::BufferSize, Argument::Buffer(buffer)) => Field::Number(buffer.size),
        (ArgType::BufferSize, Argument::Local(size)) => number(*size),
        (ArgType::ImageWidth, Argument::Image(image)) => number(image.extent[0]),
        (ArgType::ImageHeight, Argument::Image(image)) => number(image.extent[1]),
        (ArgType::ImageDepth, Argument::Image(image)) => number(image.extent[2]),
        (ArgType::ImageArraySize, Argument::Image(image)) => number(image.array_size),
        (ArgType::ImageNumMipLevels, Argument::Image(image)) => number(image.mip_levels),
        (ArgType::ImageNumSamples, Argument::Image(image)) => number(image.samples),
        (ArgType::ImageChannelOrder, Argument::Image(image)) => number(image.channel_order),
        (ArgType::ImageChannelDataType, Argument::Image(image)) => number(image.channel_type),
        (ArgType::SamplerAddress, Argument::Sampler(sampler)) => number(sampler.address_mode),
        (ArgType::SamplerNormalized, Argument::Sampler(sampler)) => number(sampler.normalized),
        (ArgType::SamplerSnapWa, Argument::Sampler(sampler)) => number(sampler.snap),
        _ => {
            let space = slot.addrspace.map_or("", AddressSpace::name);
            return Err(error!(InvalidInput, "argument {index} is of the wrong kind for the field `{kind} {space}`"));
        }
    })
}
