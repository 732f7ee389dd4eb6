//! A project's own ceilings for its kernels.

use crate::driver::{Code, Finding, FindingList};
use crate::limits::MAX_FINDINGS_PER_CODE;
use crate::{Body, Decoded, Kernel};

const CALL_STACK: &str = "call stack, which the driver reports as spill,";

/// The ceilings for every kernel, in bytes. The default has none.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Gates {
    /// The most spill for a thread as the driver reports it, which includes a call stack.
    pub max_spill: Option<u32>,
    /// The most private memory for a thread.
    pub max_private: Option<u32>,
    /// The most shared local memory for a work group.
    pub max_slm: Option<u32>,
}

struct Measure {
    what: &'static str,
    used: u32,
    ceiling: Option<u32>,
}

impl Gates {
    pub(super) fn is_set(&self) -> bool {
        self.max_spill
            .or(self.max_private)
            .or(self.max_slm)
            .is_some()
    }

    /// Puts an error before the other findings for each ceiling that a kernel is past.
    pub(super) fn apply(&self, decoded: &Decoded<'_>, findings: &mut FindingList) {
        if !self.is_set() {
            return;
        }
        let mut errors = Vec::new();
        for kernel in decoded.kernels() {
            for Measure {
                what,
                used,
                ceiling,
            } in self.measures(kernel)
            {
                let Some(ceiling) = ceiling.filter(|&ceiling| used > ceiling) else {
                    continue;
                };
                if errors.len() == MAX_FINDINGS_PER_CODE {
                    *findings.unlisted.entry(Code::Gate).or_default() += 1;
                    continue;
                }
                let mut message = format!("{used} bytes of {what} are past the gate of {ceiling}");
                if what == CALL_STACK
                    && let Ok(counts) = Body::Kernel(kernel).counts()
                {
                    message += &format!(
                        " for spill; spill stores in its code: {}",
                        counts.spill_stores
                    );
                }
                errors.push(Finding::new(
                    Code::Gate,
                    format_args!("kernel {}", kernel.name()),
                    message,
                ));
            }
        }
        findings.listed.splice(0..0, errors);
    }

    fn measures(&self, kernel: Kernel<'_>) -> [Measure; 3] {
        let needs = kernel.requirements();
        [
            Measure {
                what: if needs.stack_bytes > 0 {
                    CALL_STACK
                } else {
                    "spill"
                },
                used: needs.spill_bytes,
                ceiling: self.max_spill,
            },
            Measure {
                what: "private memory",
                used: needs.private_bytes,
                ceiling: self.max_private,
            },
            Measure {
                what: "SLM",
                used: needs.slm_bytes,
                ceiling: self.max_slm,
            },
        ]
    }
}
