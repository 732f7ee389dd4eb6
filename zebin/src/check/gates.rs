use crate::Decoded;
use crate::finding::{Code, Finding, Findings};
use alloc::vec::Vec;

/// A project's own ceilings for every kernel, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gates {
    /// Spilled registers per thread.
    pub max_spill: Option<u32>,
    /// Private memory per thread.
    pub max_private: Option<u32>,
    /// Shared local memory per work group.
    pub max_slm: Option<u32>,
}

impl Gates {
    /// An error for each ceiling that a kernel is past.
    pub fn check(&self, decoded: &Decoded<'_>) -> Vec<Finding> {
        let mut findings = Findings::new();
        for kernel in decoded.kernels().filter(|_| self.max_spill.or(self.max_private).or(self.max_slm).is_some()) {
            let needs = kernel.requirements();
            for (what, used, ceiling) in [
                ("spill", needs.spill_bytes, self.max_spill),
                ("private memory", needs.private_bytes, self.max_private),
                ("SLM", needs.slm_bytes, self.max_slm),
            ] {
                if let Some(ceiling) = ceiling.filter(|&ceiling| used > ceiling) {
                    findings.add(
                        Code::Gate,
                        format_args!("kernel {}", kernel.name()),
                        format_args!("{used} bytes of {what} are past the gate of {ceiling}"),
                    );
                }
            }
        }
        findings.list
    }
}
