//! Fat archives as ocloc writes them.

use crate::Result;
use object::{archive, pod};

const HEADER_BYTES: usize = size_of::<archive::Header>();
/// The driver's writer has no table of long names, and old drivers cannot read one.
pub(crate) const MAX_MEMBER_NAME: usize = 15;

fn field<const N: usize>(text: impl std::fmt::Display) -> [u8; N] {
    let text = text.to_string();
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(b' '))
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

/// Writes the members in order, each on a multiple of 8.
pub(crate) fn write(members: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let mut bytes =
        Vec::with_capacity(members.iter().map(|(_, data)| data.len() + 2 * HEADER_BYTES + 10).sum::<usize>() + 8);
    bytes.extend_from_slice(&archive::MAGIC);
    let mut pads = 0;
    for (name, data) in members {
        if name.is_empty() || name.len() > MAX_MEMBER_NAME || name.contains(['/', ' ']) {
            return Err(error!(
                InvalidInput,
                "the member name {name:?} needs 1 to {MAX_MEMBER_NAME} characters, without `/` or a space"
            ));
        }
        if !(bytes.len() + HEADER_BYTES).is_multiple_of(8) {
            let spaces = 8 - (bytes.len() + 2 * HEADER_BYTES) % 8;
            push_member(&mut bytes, &format!("pad_{pads}"), &[b' '; 8][..spaces]);
            pads += 1;
        }
        push_member(&mut bytes, name, data);
    }
    Ok(bytes)
}
