//! Writes modules, or one portion of each, into a folder.

use super::filter::WantedModule;
use super::walk::walk;
use super::{Filter, Step};
use crate::format::{Role, SectionType};
use crate::output::{FileNames, GrowingFolder};
use crate::scan::{Input, Location, Program, SharedBytes};
use crate::{Archive, Member, Module, Result};
use std::path::{Path, PathBuf};

/// A file's name starts with no more of its source's name than this.
const SOURCE_NAME_CHARACTERS: usize = 32;

/// What to take out of each module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Portion {
    /// The whole module, exactly as it is stored.
    #[default]
    Module,
    /// The raw code of each kernel and function, without padding.
    Code,
    /// The embedded SPIR-V, and that which an archive holds for all devices.
    SpirV,
    /// The text of the zeinfo.
    ZeInfo,
}

/// What to extract. The default is every whole module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Extract {
    /// The modules and kernels that are wanted.
    pub filter: Filter,
    /// What is taken out of each.
    pub portion: Portion,
}

/// Some bytes on their way to a file.
struct Piece {
    stem: String,
    extension: &'static str,
    bytes: SharedBytes,
}

impl Extract {
    /// Writes the files, and hands over the path of each. It never replaces a file that holds
    /// something else.
    ///
    /// The folder is made when the first file is written.
    pub fn run(
        &self,
        inputs: &[Input],
        folder: &Path,
        mut on_step: impl FnMut(Step<PathBuf>) -> Result<()>,
    ) -> Result<()> {
        let mut folder = GrowingFolder::new(folder.into());
        let mut names = FileNames::default();
        walk(
            inputs,
            |program| self.pieces(program),
            |step| match step {
                Step::Progress(progress) => on_step(Step::Progress(progress)),
                Step::Failed(error) => on_step(Step::Failed(error)),
                Step::Done(piece) => {
                    let name = names.make(&piece.stem, piece.extension);
                    let path = folder.add(&name, &piece.bytes)?;
                    on_step(Step::Done(path))
                }
            },
        )
    }

    fn pieces(&self, program: &Program) -> Vec<Result<Piece>> {
        let mut results = Vec::new();
        let mut has_wanted_module = self.filter.is_empty();
        for pieces in self
            .filter
            .each_module(program, |wanted| self.pieces_of_module(wanted))
        {
            match pieces {
                Ok(pieces) => {
                    has_wanted_module = true;
                    results.extend(pieces.into_iter().map(Ok));
                }
                Err(error) => results.push(Err(error)),
            }
        }
        if self.portion == Portion::SpirV && has_wanted_module {
            results.extend(shared_spirv(program).map(Ok));
        }
        results
    }

    /// Returns `None` if the module has none of the wanted kernels.
    fn pieces_of_module(&self, wanted: &WantedModule<'_>) -> Result<Option<Vec<Piece>>> {
        let WantedModule { stored, module } = wanted;
        let stem = format!("{}.{}", stem_of(&stored.location), module.target().name());
        let whole = |extension, bytes| {
            Some(vec![Piece {
                stem: stem.clone(),
                extension,
                bytes,
            }])
        };
        if self.portion == Portion::Code || self.filter.selects_kernels() {
            let decoded = module.decode()?;
            let mut code = Vec::new();
            for body in self.filter.bodies(&decoded) {
                code.push(Piece {
                    stem: format!("{stem}.{}", body.name()),
                    extension: ".code",
                    bytes: stored.bytes.share(body.code()),
                });
            }
            match self.portion {
                _ if code.is_empty() => return Ok(None),
                Portion::Code => return Ok(Some(code)),
                Portion::ZeInfo => {
                    return Ok(whole(".yaml", self.filter.zeinfo_text(&decoded)?.into()));
                }
                Portion::Module | Portion::SpirV => {}
            }
        }
        let section = |role, extension| match module.section(role) {
            Some(section) => whole(extension, stored.bytes.share(&section.data)),
            None => Some(Vec::new()),
        };
        Ok(match self.portion {
            Portion::SpirV => section(Role::SpirV, ".spv"),
            Portion::ZeInfo => section(Role::ZeInfo, ".yaml"),
            Portion::Module | Portion::Code => whole(".bin", stored.bytes.clone()),
        })
    }
}

fn shared_spirv(program: &Program) -> Option<Piece> {
    let archive = Archive::parse(&program.bytes).ok()?;
    let member = archive
        .members()
        .find(|member| member.name == Member::GENERIC_IR)?;
    let wrapper = Module::parse_elf(member.data).ok()?;
    let section = wrapper
        .sections()
        .iter()
        .find(|section| section.kind == SectionType::SPIRV)?;
    let stem = format!("{}.{}", stem_of(&program.location), Member::GENERIC_IR);
    Some(Piece {
        stem,
        extension: ".spv",
        bytes: program.bytes.share(&section.data),
    })
}

fn stem_of(location: &Location) -> String {
    let source = location
        .file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let mut stem: String = source.chars().take(SOURCE_NAME_CHARACTERS).collect();
    if !location.starts_file() {
        stem.extend(location.offsets.iter().map(|offset| format!("-{offset:x}")));
    }
    stem
}
