//! What the drivers make of a module's symbols, once the linker has resolved them.

use super::zeinfo::is_quoted;
use crate::finding::{Code, Findings, Scope};
use crate::format::{RelocationType, Role, special_symbols};
use crate::release::history;
use crate::runtime::{Linker, SegmentKind};
use crate::{Api, Decoded, Module, Releases};

const LEVEL_ZERO: Scope = Scope::ALWAYS.through(Api::LevelZero);

pub(super) fn check(decoded: &Decoded<'_>, findings: &mut Findings) {
    let linker = Linker::plan(decoded, findings);
    findings.narrow(Code::IabVersion, Scope::of(history::READS_IAB_NOTE));
    for name in linker.imports() {
        let place = format_args!("symbol {name}");
        findings.add_in(
            Scope::ALWAYS.called_from(Api::LevelZero),
            Code::Import,
            place,
            "the module does not define it",
        );
        let message = "the module does not define it, and OpenCL cannot link it later";
        findings.add_in(
            Scope::ALWAYS.called_from(Api::OpenCl),
            Code::Unresolved,
            place,
            message,
        );
    }
    for library in &decoded.zeinfo().required_libs {
        let scope = Scope::of(history::LINKS_REQUIRED_LIBRARIES).through(Api::LevelZero);
        let place = format_args!("required library {library}");
        findings.add_in(
            scope,
            Code::RequiredLibrary,
            place,
            "the driver crashes unless this library is installed",
        );
    }
    check_host_access(decoded, &linker, findings);
    check_recent_relocations(decoded.module(), findings);
}

/// OpenCL does not look at the table.
fn check_host_access(decoded: &Decoded<'_>, linker: &Linker<'_>, findings: &mut Findings) {
    for entry in &decoded.zeinfo().global_host_access_table {
        let problem = match linker.segment_of_symbol(entry.device_name) {
            _ if is_quoted(decoded.module().zeinfo_text(), entry.device_name) => {
                "is in quotes, which the driver takes as a part of the name"
            }
            Some(SegmentKind::Constants | SegmentKind::Variables) => continue,
            Some(_) => "is neither a variable nor a constant",
            None => "is not defined",
        };
        let place = format_args!("host name {}", entry.host_name);
        findings.add_in(
            LEVEL_ZERO,
            Code::HostAccess,
            place,
            format_args!("its symbol {} {problem}", entry.device_name),
        );
    }
}

/// Older releases abort on a newer type of relocation, and wait in vain for a newer special symbol.
fn check_recent_relocations(module: &Module<'_>, findings: &mut Findings) {
    let mut reported = Releases::NONE;
    for relocation in module.relocations() {
        let is_in_code = module
            .sections()
            .get(relocation.section)
            .is_some_and(|section| section.role == Role::Code);
        let Some(symbol) = module
            .symbols()
            .get(relocation.symbol as usize)
            .filter(|_| is_in_code)
        else {
            continue;
        };
        let known_to = match (relocation.kind, &*symbol.name) {
            (RelocationType::PER_THREAD_OFFSET, _) => continue,
            (_, special_symbols::SURFACE_STATE_SIZE) => history::DEFINES_SURFACE_STATE_SIZE,
            (_, special_symbols::PER_THREAD_OFFSET) => history::DEFINES_PER_THREAD_OFFSET,
            (RelocationType::ADDRESS_16, _) => history::KNOWS_16_BIT_RELOCATIONS,
            _ => continue,
        };
        let unreported = !known_to & !reported;
        if !unreported.is_empty() {
            let message = format_args!(
                "the driver cannot apply a {} relocation to {}",
                relocation.kind, symbol.name
            );
            findings.add_in(
                Scope::of(unreported),
                Code::DriverRelease,
                "relocations",
                message,
            );
            reported = reported | unreported;
        }
    }
}
