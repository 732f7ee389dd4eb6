use crate::format::{FileType, Role, SectionType};
use crate::{Header, Module, Result, Section};

/// The member from which the driver recompiles for devices that have none of their own.
pub(crate) fn generic_ir(spirv: &[u8], options: &str) -> Result<Vec<u8>> {
    let header = Header { abi_version: 0, file_type: FileType::OPENCL_OBJECTS, machine: 0, ..Header::default() };
    let mut sections =
        vec![Section::new("", &[][..]), Section::new("SPIRV Object", spirv).with_kind(SectionType::SPIRV)];
    if !options.is_empty() {
        sections.push(Section::new("BuildOptions", options.as_bytes()).with_kind(SectionType::OPENCL_OPTIONS));
    }
    sections.push(Section::new(Role::Names.section_name(), &[][..]));
    let names_index = sections.len() - 1;
    Module::assemble(header, sections, Vec::new(), names_index).to_bytes()
}
