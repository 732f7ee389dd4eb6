//! Compares a module's kernels with those of the SPIR-V that it was compiled from.

use crate::finding::{Code, Findings};
use crate::{Decoded, SpirV};

/// Compilers sometimes drop a kernel that they cannot compile, and still report success.
pub(super) fn check(
    decoded: &Decoded<'_>,
    shared_spirv: Option<SpirV<'_>>,
    findings: &mut Findings,
) {
    let own_spirv = decoded.module().spirv().and_then(Result::ok);
    let Some(spirv) = own_spirv.or(shared_spirv) else {
        return;
    };
    for entry in spirv.entry_points() {
        if decoded.kernel(entry.name).is_err() {
            let place = format_args!("kernel {}", entry.name);
            findings.add(
                Code::MissingKernel,
                place,
                "the SPIR-V has this kernel, but the module has no code for it",
            );
        }
    }
}
