//! Finds each magic, and proves the structure behind it. What is proven is stepped over.

use super::compressed::{self, Image};
use super::{Location, Program, Stored};
use crate::format::{Format, magic};
use crate::limits::{MAX_CONTAINER_DEPTH, MAX_DAMAGED, MAX_EXPANSION, MAX_UNPACKED_BYTES};
use crate::{Archive, ErrorKind, Member, Module, Result, SpirV};
use aho_corasick::AhoCorasick;
use bytes::Bytes;
use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Bitcode with the start of its identification block, since four bytes prove little.
const BITCODE: &[u8] = b"BC\xc0\xde\x35\x14\0\0";
const MAGICS: [&[u8]; 6] =
    [magic::ELF, magic::ARCHIVE, magic::SPIRV, BITCODE, compressed::ZSTD, compressed::CLANG_BUNDLE];
static FINDER: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostFirst).build(MAGICS).ok());

/// What a file has left of its limits, and its spare memory, shared with the images inside it.
#[derive(Debug)]
pub(super) struct Budget {
    pub unpacked_bytes: AtomicI64,
    pub block_headers: AtomicI64,
    failures: AtomicI64,
    pub spare_buffers: std::sync::Mutex<Vec<Vec<u8>>>,
}

pub(super) fn spend(budget: &AtomicI64, amount: usize) -> bool {
    budget.fetch_sub(amount as i64, Relaxed) >= amount as i64
}

/// Bytes that are being searched: a file, an unpacked image, or a member of a static library.
#[derive(Clone)]
pub(super) struct Region {
    location: Location,
    bytes: Bytes,
    position: usize,
    depth: usize,
    /// How much more may be unpacked while the images around this region are held.
    room: usize,
    budget: Arc<Budget>,
}

/// One result of the search. Unpacking is left to the caller, who may do it on another thread.
pub(super) enum Found {
    Program(Program),
    Other(Format, Range<u64>),
    /// The region is that of the compressed bytes.
    Compressed(Image, Region),
}

pub(super) struct Search {
    regions: Vec<Region>,
    failure: Option<Program>,
}

impl Found {
    /// Its bytes in the file, if it is at the top level.
    pub fn extent(&self) -> Range<u64> {
        let (location, bytes) = match self {
            Self::Program(program) => (&program.location, &program.bytes),
            Self::Compressed(_, region) => (&region.location, &region.bytes),
            Self::Other(_, extent) => return extent.clone(),
        };
        location.offsets[0]..location.offsets[0] + bytes.len() as u64
    }

    /// The memory that working on it may take.
    pub fn weight(&self) -> usize {
        4096 + match self {
            Self::Program(program) => program.bytes.len(),
            Self::Compressed(image, _) => image.unpacked_bound,
            Self::Other(..) => 0,
        }
    }

    /// The programs and other formats in it. With `only`, just what starts at those offsets.
    pub fn unpack(self, only: &[u64]) -> impl Iterator<Item = Result<Program, Format>> + Send + use<> {
        let (mut first, mut searches) = (Some(self), Vec::<Search>::new());
        let all = std::iter::from_fn(move || {
            loop {
                let Some(found) = first.take().or_else(|| searches.last_mut()?.next()) else {
                    searches.pop()?;
                    continue;
                };
                match found {
                    Self::Program(program) => return Some(Ok(program)),
                    Self::Other(format, _) => return Some(Err(format)),
                    Self::Compressed(image, mut region) => {
                        match image.unpack(&region.bytes, region.room, &region.budget) {
                            Ok(bytes) => {
                                region.location.offsets.push(0);
                                searches.push(Search {
                                    regions: vec![Region { room: region.room - bytes.len(), bytes, ..region }],
                                    failure: None,
                                });
                            }
                            Err(damage) => return Some(Ok(Program::damaged(region.location, damage))),
                        }
                    }
                }
            }
        });
        let only = only.to_vec();
        all.filter_map(move |found| match found {
            Ok(mut program) if !program.location.offsets.starts_with(&only) => {
                program.modules.retain(|module| module.location.offsets == only);
                (!program.modules.is_empty()).then_some(Ok(program))
            }
            found => Some(found),
        })
    }
}

impl Search {
    pub fn new(location: Location, bytes: Result<Bytes>) -> Self {
        match bytes {
            Ok(bytes) => {
                let allowance = (2 * MAX_UNPACKED_BYTES as u64 + MAX_EXPANSION * bytes.len() as u64) as i64;
                let budget = Budget {
                    unpacked_bytes: allowance.into(),
                    block_headers: (bytes.len() as i64 + (1 << 20)).into(),
                    failures: (MAX_DAMAGED as i64).into(),
                    spare_buffers: Default::default(),
                };
                Self {
                    regions: vec![Region {
                        location,
                        bytes,
                        position: 0,
                        depth: 0,
                        room: MAX_UNPACKED_BYTES,
                        budget: budget.into(),
                    }],
                    failure: None,
                }
            }
            Err(error) => Self { regions: Vec::new(), failure: Some(Program::damaged(location, error)) },
        }
    }
}

impl Iterator for Search {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        while let Some(mut region) = self.regions.pop() {
            let rest = &region.bytes[region.position..];
            // Images lie end to end, so the next one is often right here.
            let is_here = MAGICS.iter().any(|magic| rest.starts_with(magic))
                || region.position == 0 && rest.starts_with(magic::PATCH_TOKENS);
            let found = if is_here || rest.is_empty() {
                is_here.then_some(0)
            } else {
                FINDER.as_ref()?.find(rest).map(|found| found.start())
            };
            let Some(start) = found.map(|offset| region.position + offset) else { continue };
            region.position = start + 1;
            let mut inner = Vec::new();
            match region.examine(start, &mut inner) {
                Ok(found) => {
                    self.regions.push(region);
                    self.regions.extend(inner.into_iter().rev());
                    if found.is_some() {
                        return found;
                    }
                }
                Err(limit) => {
                    self.regions.clear();
                    self.failure = Some(Program::damaged(region.location.advanced(start), limit));
                }
            }
        }
        self.failure.take().map(Found::Program)
    }
}

impl Region {
    fn fail(&self) -> Result<()> {
        match spend(&self.budget.failures, 1) {
            true => Ok(()),
            false => Err(error!(Limit, "the search stops here, past the limit of {MAX_DAMAGED} damaged images")),
        }
    }

    fn inner(&self, range: Range<usize>) -> Result<Self> {
        if self.depth == MAX_CONTAINER_DEPTH {
            return Err(error!(Limit, "containers are nested past the limit of {MAX_CONTAINER_DEPTH}"));
        }
        Ok(Self {
            location: self.location.advanced(range.start),
            bytes: self.bytes.slice(range),
            position: 0,
            depth: self.depth + 1,
            room: self.room,
            budget: self.budget.clone(),
        })
    }

    /// Proves what starts here, and moves past it. An error ends the whole search.
    fn examine(&mut self, start: usize, inner: &mut Vec<Region>) -> Result<Option<Found>> {
        let bytes = self.bytes.slice(start..);
        let at = self.location.offsets[0] + start as u64;
        let other = |format| Ok(Some(Found::Other(format, at..at)));
        // Only a region's own header is worth a look at its sections.
        let format =
            if start > 0 && bytes.starts_with(magic::ELF) { Format::of_elf_header(&bytes) } else { Format::of(&bytes) };
        match format {
            Format::Zebin if start == 0 || matches!(bytes[4..7], [1 | 2, 1, 1]) => self.module(start).map(Some),
            Format::Archive => self.archive(start, inner),
            Format::OpenClIr | Format::PatchTokens if bytes.starts_with(magic::ELF) => {
                match Module::parse_elf(&bytes) {
                    Ok(wrapper) => {
                        self.position = start + wrapper.extent() as usize;
                        other(Format::of(&bytes))
                    }
                    Err(_) => self.fail().map(|()| None),
                }
            }
            Format::SpirV if SpirV::parse(&bytes).is_ok() => other(format),
            Format::Bitcode | Format::PatchTokens => other(format),
            _ => match Image::prove(&bytes, &self.budget) {
                Ok(None) => Ok(None),
                Ok(Some((image, length))) => {
                    self.position = start + length;
                    Ok(Some(Found::Compressed(image, self.inner(start..start + length)?)))
                }
                Err(error) if error.kind() == ErrorKind::Limit => Err(error),
                Err(damage) => {
                    self.fail()?;
                    let was_ours =
                        compressed::unpacked_start(&bytes).is_some_and(|head| Format::of(&head) != Format::Other);
                    Ok(was_ours.then(|| Found::Program(Program::damaged(self.location.advanced(start), damage))))
                }
            },
        }
    }

    fn module(&mut self, start: usize) -> Result<Found> {
        let mut bytes = self.bytes.slice(start..);
        match Module::parse_elf(&bytes).map(|module| module.extent() as usize) {
            Ok(extent) => {
                // nGEN pads its files, and can leave a section header uncounted.
                let is_whole_region =
                    start == 0 && (bytes.len() - extent < 128 || bytes[extent..].iter().all(|&byte| byte == 0));
                bytes.truncate(if is_whole_region { bytes.len() } else { extent });
                self.position = start + bytes.len();
            }
            Err(_) => self.fail()?,
        }
        let location = self.location.advanced(start);
        Ok(Found::Program(Program {
            modules: vec![Stored { location: location.clone(), bytes: bytes.clone() }],
            location,
            bytes,
            damage: None,
        }))
    }

    fn archive(&mut self, start: usize, inner: &mut Vec<Region>) -> Result<Option<Found>> {
        let mut bytes = self.bytes.slice(start..);
        let (archive, mut damage) = Archive::parse_prefix(&bytes)?;
        let is_device_member = |member: &Member<'_>| member.name.starts_with("64.") || member.name.starts_with("32.");
        let is_fat =
            archive.members().all(|member| is_device_member(member) || Format::of(member.data) != Format::Other)
                && archive.members().all(|member| Format::of(member.data) != Format::Archive);
        let extent = archive.extent();
        let rest = &bytes[extent..];
        // In a file of its own, only zeros or another image may follow the members.
        if is_fat && start == 0 && self.depth == 0 && damage.is_none() && !rest.iter().all(|&byte| byte == 0) {
            let next = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
            let follows = MAGICS.iter().any(|magic| next.starts_with(magic));
            damage = (!follows).then(|| error!(Malformed, "offset {extent:#x}: no archive member starts here"));
        }
        self.position = start + extent;

        let location = self.location.advanced(start);
        let mut modules = Vec::new();
        for member in archive.members() {
            let mut region = self.inner(start + member.offset..start + member.offset + member.data.len())?;
            region.location.member = Some(member.name.to_string());
            match Format::of(member.data) {
                Format::Zebin | Format::Other if is_fat => {
                    modules.push(Stored { location: region.location, bytes: region.bytes })
                }
                _ => inner.push(region),
            }
        }
        if !is_fat || modules.is_empty() && damage.is_none() {
            return Ok(None);
        }
        match damage {
            Some(_) => self.fail()?,
            None => bytes.truncate(extent),
        }
        Ok(Some(Found::Program(Program { location, bytes, modules, damage })))
    }
}
