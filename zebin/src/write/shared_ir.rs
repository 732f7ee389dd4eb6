//! Writes the archive member from which the driver recompiles for devices that have none of their
//! own.

use crate::format::{FileType, Role, SectionType};
use crate::{Header, Module, Result, Section};

/// Returns an OpenCL ELF with the SPIR-V and its build options.
pub(crate) fn write(spirv: &[u8], options: &str) -> Result<Vec<u8>> {
    let header = Header {
        abi_version: 0,
        file_type: FileType::OPENCL_OBJECTS,
        machine: 0,
        ..Header::default()
    };
    let mut sections = vec![Section::empty("")];
    sections.push(Section::new("SPIRV Object", spirv).with_kind(SectionType::SPIRV));
    if !options.is_empty() {
        sections.push(
            Section::new("BuildOptions", options.as_bytes()).with_kind(SectionType::OPENCL_OPTIONS),
        );
    }
    let names_index = sections.len();
    sections.push(Section::empty(Role::Names.section_name()));
    Module::assemble(header, sections, Vec::new(), names_index).to_bytes()
}
