//! What a search finds, before its bytes are read.

use super::Location;
use super::budget::Budget;
use super::compressed::CompressedImage;
use super::members::MemberExtent;
use super::span::Span;
use crate::format::Format;
use crate::limits::{MAX_CONTAINER_DEPTH, MAX_UNPACKED_BYTES};
use crate::{Error, Result};
use std::sync::Arc;

/// One result of a search. Its bytes are read later, perhaps on another thread.
pub(super) struct Find {
    pub location: Location,
    pub span: Span,
    pub kind: FindKind,
}

pub(super) enum FindKind {
    Module,
    FatArchive {
        modules: Vec<MemberExtent>,
        damage: Option<Error>,
    },
    Compressed(CompressedImage, Nesting),
    /// It is device code, but no zebin.
    Foreign(Format),
    /// It might hold kernels, but cannot be read.
    Unread(Error),
}

/// What a region inherits from those around it.
#[derive(Clone)]
pub(super) struct Nesting {
    pub depth: usize,
    /// How much more may be unpacked while the images around the region are held.
    pub room: usize,
    pub budget: Arc<Budget>,
}

impl Nesting {
    pub fn of_file(size: u64) -> Self {
        Self {
            depth: 0,
            room: MAX_UNPACKED_BYTES,
            budget: Budget::for_file(size).into(),
        }
    }

    pub fn deeper(&self) -> Result<Self> {
        if self.depth == MAX_CONTAINER_DEPTH {
            return Err(error!(
                Limit,
                "containers are nested past the limit of {MAX_CONTAINER_DEPTH}"
            ));
        }
        Ok(Self {
            depth: self.depth + 1,
            ..self.clone()
        })
    }
}
