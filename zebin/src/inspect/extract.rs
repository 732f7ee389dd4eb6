use super::{Filter, Problem};
use crate::format::Role;
use crate::output::{self, FileNames};
use crate::scan::{Bytes, Program};
use crate::{Error, Result};
use std::path::PathBuf;

/// What to take out of each module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// The whole module, exactly as stored.
    #[default]
    Module,
    /// The raw code of each kernel and function, without padding.
    Code,
    /// The embedded SPIR-V.
    SpirV,
    /// The zeinfo text.
    ZeInfo,
}

/// One piece on its way to a file.
#[derive(Clone, Debug)]
pub struct Piece {
    stem: String,
    extension: &'static str,
    bytes: Bytes,
}

/// Writes pieces into a folder. It never replaces a file that holds something else.
#[derive(Debug)]
pub struct Extract {
    folder: PathBuf,
    names: FileNames,
}

impl Part {
    /// This part of each wanted module of a program.
    pub fn pieces(self, program: &Program, filter: &Filter) -> Vec<Result<Vec<Piece>, Problem>> {
        filter.each_module(program, |stored, module| {
            let location = &stored.location;
            let file: String =
                location.file.file_stem().unwrap_or_default().to_string_lossy().chars().take(32).collect();
            let offsets: String = location
                .offsets
                .iter()
                .filter(|_| location.offsets != [0])
                .map(|offset| format!("-{offset:x}"))
                .collect();
            let stem = format!("{file}{offsets}.{}", module.target().name());
            let piece =
                |stem: String, extension, bytes: &[u8]| Piece { stem, extension, bytes: stored.bytes.slice_ref(bytes) };
            let mut code = Vec::new();
            if self == Self::Code || filter.kernel.is_some() {
                let decoded = module.decode()?;
                let is_wanted = filter.names_in(&decoded);
                let all = decoded
                    .kernels()
                    .map(|it| (it.name(), it.code()))
                    .chain(decoded.functions().map(|it| (it.name(), it.code())));
                code.extend(
                    all.filter(|(name, _)| is_wanted(name))
                        .map(|(name, code)| piece(format!("{stem}.{name}"), ".code", code)),
                );
                if code.is_empty() {
                    return Ok(None);
                }
            }
            let section = |role, extension| {
                module.section(role).map(|section| vec![piece(stem.clone(), extension, &section.data)])
            };
            Ok(match self {
                Self::Module => Some(vec![piece(stem.clone(), ".bin", &stored.bytes)]),
                Self::Code => Some(code),
                Self::SpirV => section(Role::SpirV, ".spv"),
                Self::ZeInfo => section(Role::ZeInfo, ".yaml"),
            })
        })
    }
}

impl Extract {
    /// The folder is made when the first piece arrives.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), names: FileNames::default() }
    }

    /// Writes one piece, and returns its path.
    pub fn write(&mut self, piece: &Piece) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        let path = self.folder.join(self.names.make(&piece.stem, piece.extension));
        output::add_file(&path, &piece.bytes).map(|()| path)
    }
}
