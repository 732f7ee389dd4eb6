//! What the unit tests share.

use crate::{Instruction, Platform, slots, text};

pub fn code(platform: Platform, source: &str) -> Vec<u8> {
    text::assemble(platform, source).unwrap().code
}

pub fn instruction(platform: Platform, source: &str) -> Instruction {
    let code = code(platform, source);
    let first = slots(platform, &code).next().unwrap();
    first.decode().unwrap().instruction
}

/// The instruction that ends a thread on Xe2.
pub const END: &str = "(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}";
