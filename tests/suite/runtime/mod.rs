//! What a runtime asks of the library.

mod devices;
mod implicit_args;
mod launch;
mod link;
mod printf;
mod requirements;

fn word(bytes: &[u8], offset: usize, size: usize) -> u64 {
    bytes[offset..offset + size]
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
}
