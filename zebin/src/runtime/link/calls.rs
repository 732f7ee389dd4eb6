//! Checks that the zeinfo lists both ends of each call, as the driver demands once it lists any
//! function.

use super::segments::{SegmentKind, Segments};
use super::symbols::{Definition, Symbols};
use crate::Decoded;
use crate::finding::{Code, Findings};
use crate::format::{HOLDER, RelocationType};
use crate::model::HolderFunctions;
use alloc::vec::Vec;
use hashbrown::HashSet;

pub(super) fn check(
    decoded: &Decoded<'_>,
    segments: &Segments<'_>,
    symbols: &Symbols<'_>,
    findings: &mut Findings,
) {
    if decoded.zeinfo.functions.is_empty() {
        return;
    }
    let module = decoded.module;
    let listed: HashSet<_> = decoded
        .zeinfo
        .functions
        .iter()
        .map(|function| function.name)
        .collect();
    let is_code =
        |definition: Definition| segments.all[definition.place.segment].kind == SegmentKind::Code;
    let is_unlisted =
        |name: &str| symbols.named(name).is_some_and(is_code) && !listed.contains(name);
    let unlisted: Vec<_> = module
        .symbols()
        .iter()
        .map(|symbol| is_unlisted(&symbol.name))
        .collect();
    let holder_functions = HolderFunctions::new(module);

    for relocation in module.relocations() {
        let Some(kernel) = segments
            .home(relocation.section)
            .and_then(|_| module.sections()[relocation.section].kernel())
        else {
            continue;
        };
        if relocation.kind == RelocationType::PER_THREAD_OFFSET
            || !symbols.used(relocation.symbol).is_some_and(is_code)
        {
            continue;
        }
        let caller = if kernel == HOLDER {
            holder_functions.at(relocation.offset)
        } else {
            None
        };
        // The driver does not count what the holder's own code refers to.
        if kernel == HOLDER && caller.is_none() {
            continue;
        }
        let mut ends = [relocation.symbol as usize].into_iter().chain(caller);
        if let Some(symbol) = ends.find(|&symbol| unlisted[symbol]) {
            let place = format_args!("symbol {}", module.symbols()[symbol].name);
            return findings.add(
                Code::MissingFunction,
                place,
                "it takes part in a call, but `functions` lacks it",
            );
        }
    }
}
