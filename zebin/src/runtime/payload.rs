//! Lays out the payload that all threads of a launch share: its arguments and range, where the
//! zeinfo puts them.

use super::fields::{FieldValue, FieldValues};
use super::launch::{Argument, Launch};
use crate::{Kernel, Requirements, Result};
use alloc::{vec, vec::Vec};
use zeinfo_schema::{AddressMode, PayloadArgument};

/// The driver holds the payload's size in 16 bits.
const MAX_PAYLOAD_BYTES: u32 = 1 << 16;
const DEFAULT_SLM_ALIGNMENT: i32 = 16;

/// The data that all threads of a launch share. [`Kernel::payload`] returns it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Payload {
    /// The cross-thread data.
    pub bytes: Vec<u8>,
    /// The shared local memory of a work group, with that of the arguments.
    pub slm_bytes: u32,
}

struct LocalMemory {
    /// The offset of each argument that is in it, by the argument's index.
    offsets: Vec<u32>,
    total_bytes: u32,
}

impl Kernel<'_> {
    /// Lays out the cross-thread payload.
    pub fn payload(&self, launch: &Launch<'_>) -> Result<Payload> {
        self.lay_out(launch)
            .map_err(|error| error.at(format_args!("kernel {}", self.name())))
    }

    fn lay_out(&self, launch: &Launch<'_>) -> Result<Payload> {
        let needs = self.requirements();
        launch.check_for(self, &needs)?;
        let group_count = launch.range.group_count()?;
        self.check_argument_count(launch.arguments.len(), &needs)?;
        if needs.payload_bytes > MAX_PAYLOAD_BYTES {
            return Err(error!(
                Malformed,
                "a payload of {} bytes is more than the driver can hold", needs.payload_bytes
            ));
        }
        let local_memory = self.place_local_arguments(launch.arguments, needs.slm_bytes)?;
        let values = FieldValues {
            launch,
            group_count,
            slm_offsets: &local_memory.offsets,
        };

        let mut bytes = vec![0; needs.payload_bytes as usize];
        for field in self
            .info()
            .payload_arguments
            .iter()
            .filter(|field| field.offset != -1)
        {
            let Some(room) = room_of(field, &mut bytes) else {
                return Err(error!(
                    Malformed,
                    "{} has a negative offset or size",
                    field.arg_type.name()
                ));
            };
            write_field(room, values.of(field)?, field)?;
        }
        Ok(Payload {
            bytes,
            slm_bytes: local_memory.total_bytes,
        })
    }

    /// Arguments at the end that the code never reads have no field, but the signature has them.
    fn check_argument_count(&self, given: usize, needs: &Requirements) -> Result<()> {
        let used = needs.argument_count as usize;
        let declared = self.signature().map(|signature| signature.len().max(used));
        if given < used || declared.is_some_and(|declared| given > declared) {
            return Err(error!(
                InvalidInput,
                "it takes {} arguments, not {given}",
                declared.unwrap_or(used)
            ));
        }
        Ok(())
    }

    fn place_local_arguments(
        &self,
        arguments: &[Argument<'_>],
        own_bytes: u32,
    ) -> Result<LocalMemory> {
        let info = self.info();
        let mut fields: Vec<_> = info
            .payload_arguments
            .iter()
            .filter(|field| field.addrmode == Some(AddressMode::Slm))
            .collect();
        fields.sort_by_key(|field| field.arg_index);
        let mut offsets = if fields.is_empty() {
            Vec::new()
        } else {
            vec![0; arguments.len()]
        };
        // In mode 0, the code itself adds the size of the kernel's own SLM.
        let base = if info.execution_env.slm_alloc_mode == 1 {
            u64::from(own_bytes)
        } else {
            0
        };
        let mut end = base;
        for field in fields {
            let index = field.arg_index as usize;
            if let Some(&Argument::Local(size)) = arguments.get(index) {
                let alignment = field.slm_alignment.unwrap_or(DEFAULT_SLM_ALIGNMENT).max(1);
                let start = end.next_multiple_of(alignment as u64);
                offsets[index] = start as u32;
                end = start + u64::from(size);
            }
        }
        let total = u64::from(own_bytes) + (end - base);
        let limit = self
            .decoded
            .family
            .map_or(u32::MAX, |family| family.slm_bytes);
        if total > limit.into() {
            return Err(error!(
                InvalidInput,
                "{total} bytes of shared local memory are more than the device's {limit}"
            ));
        }
        Ok(LocalMemory {
            offsets,
            total_bytes: total as u32,
        })
    }
}

fn room_of<'p>(field: &PayloadArgument<'_>, payload: &'p mut [u8]) -> Option<&'p mut [u8]> {
    let offset = usize::try_from(field.offset).ok()?;
    let size = usize::try_from(field.size).ok()?;
    payload.get_mut(offset..)?.get_mut(..size)
}

fn write_field(room: &mut [u8], value: FieldValue<'_>, field: &PayloadArgument<'_>) -> Result<()> {
    match value {
        FieldValue::Bytes(bytes) => copy_prefix(room, bytes),
        FieldValue::Number(number) => write_number(room, number, field)?,
        FieldValue::Triple(numbers) => {
            for (room, number) in room.chunks_mut(4).zip(numbers) {
                write_number(room, number, field)?;
            }
        }
    }
    Ok(())
}

fn copy_prefix(room: &mut [u8], value: &[u8]) {
    let length = room.len().min(value.len());
    room[..length].copy_from_slice(&value[..length]);
}

fn write_number(room: &mut [u8], value: u64, field: &PayloadArgument<'_>) -> Result<()> {
    if (1..8).contains(&room.len()) && value >> (8 * room.len()) != 0 {
        return Err(error!(
            InvalidInput,
            "{value:#x} does not fit the {} bytes of {}",
            room.len(),
            field.arg_type.name()
        ));
    }
    copy_prefix(room, &value.to_le_bytes());
    Ok(())
}
