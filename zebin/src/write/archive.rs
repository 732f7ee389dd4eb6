//! Writes fat archives as ocloc does.

use crate::Result;
use object::{archive, pod};
use std::borrow::Cow;

const HEADER_BYTES: usize = size_of::<archive::Header>();
/// The driver's writer has no table of long names, and old drivers cannot read one.
const MAX_MEMBER_NAME: usize = 15;
/// The driver reads a module in place, so each starts on a multiple of this.
const ALIGNMENT: usize = 8;

/// A member of an archive that is about to be written.
pub(crate) struct NewMember<'a> {
    pub name: &'a str,
    pub data: Cow<'a, [u8]>,
}

pub(crate) fn is_valid_member_name(name: &str) -> bool {
    (1..=MAX_MEMBER_NAME).contains(&name.len()) && !name.contains(['/', ' '])
}

/// Writes the members in order, with padding members between them where they are needed.
pub(crate) fn write(members: &[NewMember<'_>]) -> Result<Vec<u8>> {
    let most_overhead = 2 * (HEADER_BYTES + ALIGNMENT);
    let capacity: usize = members
        .iter()
        .map(|member| member.data.len() + most_overhead)
        .sum();
    let mut bytes = Vec::with_capacity(archive::MAGIC.len() + capacity);
    bytes.extend_from_slice(&archive::MAGIC);
    let mut paddings = 0;
    for NewMember { name, data } in members {
        if !is_valid_member_name(name) {
            return Err(error!(
                InvalidInput,
                "the member name {name:?} needs 1 to {MAX_MEMBER_NAME} characters, without `/` or \
                 a space"
            ));
        }
        if !(bytes.len() + HEADER_BYTES).is_multiple_of(ALIGNMENT) {
            let spaces = ALIGNMENT - (bytes.len() + 2 * HEADER_BYTES) % ALIGNMENT;
            push_member(
                &mut bytes,
                &format!("pad_{paddings}"),
                &[b' '; ALIGNMENT][..spaces],
            );
            paddings += 1;
        }
        push_member(&mut bytes, name, data);
    }
    Ok(bytes)
}

fn push_member(bytes: &mut Vec<u8>, name: &str, data: &[u8]) {
    let header = archive::Header {
        name: field(format_args!("{name}/")),
        date: field(0),
        uid: field(0),
        gid: field(0),
        mode: field(644),
        size: field(data.len()),
        terminator: archive::TERMINATOR,
    };
    bytes.extend_from_slice(pod::bytes_of(&header));
    bytes.extend_from_slice(data);
    bytes.resize(bytes.len().next_multiple_of(2), 0);
}

/// Returns the text, filled up with spaces.
fn field<const N: usize>(text: impl std::fmt::Display) -> [u8; N] {
    let text = text.to_string();
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(b' '))
}
