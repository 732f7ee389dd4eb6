//! Searches one file, unpacked image or library member. It finds each magic number, and proves what
//! is behind it.

use super::compressed::{self, CompressedImage, Proof};
use super::find::{Find, FindKind, Nesting};
use super::headers::{self, HEAD_BYTES, Layout};
use super::host::{self, Host, HostSection};
use super::members::{MemberExtent, MemberList};
use super::span::Span;
use super::tape::{Tape, TapeFile};
use super::{ContainerKind, Location};
use crate::format::{Format, magic};
use crate::{Error, Result, SpirV};
use aho_corasick::{AhoCorasick, MatchKind};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

/// Four bytes prove little, so this includes the start of the identification block.
const BITCODE: &[u8] = b"BC\xc0\xde\x35\x14\0\0";
const MAGICS: [&[u8]; 6] = [
    magic::ELF,
    magic::ARCHIVE,
    magic::SPIRV,
    BITCODE,
    compressed::ZSTD,
    compressed::CLANG_BUNDLE,
];
static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(MAGICS)
        .expect("six short patterns always fit")
});

/// nGEN pads its files, and can leave a section header uncounted.
const UNCOUNTED_TAIL_BYTES: u64 = 128;
/// Linkers put no more padding than this between two images.
const ALIGNMENT_BYTES: u64 = 64;
/// A module whose headers give no length is read no further than this from a large file.
const UNMEASURED_BYTES: u64 = 16 << 20;

/// What one step through a region gives, in file order.
pub(super) enum Pending {
    Find(Find),
    Region(Region),
}

pub(super) struct Region {
    location: Location,
    span: Span,
    pub nesting: Nesting,
    host: Option<Host>,
    /// Where the search goes on, or `None` before its first step.
    position: Option<u64>,
    /// The end of the last thing that was proven.
    proven_end: u64,
}

impl Region {
    pub fn new(location: Location, span: Span, nesting: Nesting) -> Self {
        Self {
            location,
            span,
            nesting,
            host: None,
            position: None,
            proven_end: 0,
        }
    }

    /// Returns the place that the search has come to.
    pub fn here(&self) -> Location {
        self.location
            .advanced(self.position.unwrap_or(0).saturating_sub(1))
    }

    /// Examines the next magic number. It returns false at the end, and an error stops the search
    /// of the whole file.
    pub fn step(&mut self, pending: &mut Vec<Pending>) -> Result<bool> {
        let start = match self.position {
            None => {
                self.inspect_start(pending)?;
                match self.position {
                    Some(end_of_tape) => self.next_magic(end_of_tape)?,
                    None => Some(0),
                }
            }
            Some(position) => self.next_magic(position)?,
        };
        let Some(start) = start else {
            self.report_unrecognised_sections(pending)?;
            return Ok(false);
        };
        self.position = Some(start + 1);
        self.examine(start, pending)?;
        Ok(true)
    }

    fn next_magic(&self, position: u64) -> Result<Option<u64>> {
        if position >= self.span.len() {
            return Ok(None);
        }
        // Images lie end to end, so the next one is often right here.
        if self.has_magic_at(position)? {
            return Ok(Some(position));
        }
        self.span.find(&FINDER, position)
    }

    fn has_magic_at(&self, offset: u64) -> Result<bool> {
        let head = self.span.peek(offset, HEAD_BYTES)?;
        Ok(MAGICS.iter().any(|magic| head.starts_with(magic)))
    }

    fn inspect_start(&mut self, pending: &mut Vec<Pending>) -> Result<()> {
        let head = self.span.peek(0, HEAD_BYTES)?;
        let name = match &self.location.member {
            None if self.nesting.depth == 0 => Some(&*self.location.file),
            member => member.as_deref().map(Path::new),
        };
        if let Some(error) = host::fault_of_start(&self.span, &head, name)? {
            pending.push(self.find(0, 0, FindKind::Unread(error)));
        } else if headers::format_of(&self.span)? == Format::Other {
            self.host = Host::read(&self.span, &head)?;
            if let Some(tape) = Tape::read(&self.span, &self.nesting.budget)? {
                self.tape(tape, pending)?;
            }
        }
        let length = self.span.len();
        if let Some(end) = self
            .host
            .as_ref()
            .map(|host| host.end)
            .filter(|&end| end > length)
        {
            let error = error!(
                Malformed,
                "the host file is cut short: its headers describe {end} bytes, and it has {length}"
            );
            pending.push(self.find(0, 0, FindKind::Unread(error.with_offset(length))));
        }
        Ok(())
    }

    fn report_unrecognised_sections(&mut self, pending: &mut Vec<Pending>) -> Result<()> {
        let sections = self
            .host
            .take()
            .map(|host| host.sections)
            .unwrap_or_default();
        for section in sections
            .iter()
            .filter(|section| section.holds_device_code() && !section.has_finds)
        {
            self.nesting.budget.count_find()?;
            if self
                .span
                .slice(section.range.clone())
                .skip_zeros(0)?
                .is_some()
            {
                let error = error!(
                    Unsupported,
                    "section {} holds device code in a form that was not recognised", section.name
                );
                pending.push(self.find(section.range.start, 0, FindKind::Unread(error)));
            }
        }
        Ok(())
    }

    fn section_at(&mut self, offset: u64) -> Option<&mut HostSection> {
        self.host.as_mut()?.section_at(offset)
    }

    /// Returns the location of what was found at this offset.
    fn place(&mut self, offset: u64) -> Location {
        let location = self.location.clone();
        let Some(HostSection {
            name,
            range,
            has_finds,
        }) = self.section_at(offset)
        else {
            return location.advanced(offset);
        };
        *has_finds = true;
        let kind = ContainerKind::HostSection(name.clone());
        location
            .advanced(range.start)
            .entering(kind, range.end - range.start)
            .advanced(offset - range.start)
    }

    fn find(&mut self, start: u64, length: u64, kind: FindKind) -> Pending {
        Pending::Find(Find {
            location: self.place(start),
            span: self.span.slice(start..start + length),
            kind,
        })
    }

    fn step_over(&mut self, end: u64) {
        self.position = Some(end);
        self.proven_end = end;
    }

    fn examine(&mut self, start: u64, pending: &mut Vec<Pending>) -> Result<()> {
        let rest = self.span.after(start);
        let head = rest.peek(0, HEAD_BYTES)?;
        // Only a region's own header is worth a look at its sections.
        let format = if start == 0 {
            headers::format_of(&rest)?
        } else {
            Format::of_head(&head, |_| false)
        };
        let next = match format {
            Format::Zebin if start == 0 || matches!(head[4..7], [1 | 2, 1, 1]) => {
                Some(self.module(start)?)
            }
            Format::Archive => return self.archive(start, pending),
            Format::OpenClIr | Format::PatchTokens if head.starts_with(magic::ELF) => {
                self.opencl_wrapper(start)?
            }
            Format::SpirV if SpirV::parse(&head).is_err() => None,
            Format::SpirV | Format::Bitcode | Format::PatchTokens => {
                Some(self.find(start, 0, FindKind::Foreign(format)))
            }
            _ => self.compressed_image(start, &head)?,
        };
        pending.extend(next);
        Ok(())
    }

    /// Returns the layout of the ELF file that starts here, if all of it is there.
    fn whole_elf(&self, start: u64) -> Option<Layout> {
        let rest = self.span.after(start);
        Layout::of_elf(&rest).filter(|layout| layout.end <= rest.len() && layout.has_names())
    }

    fn module(&mut self, start: u64) -> Result<Pending> {
        self.nesting.budget.count_find()?;
        let available = self.span.len() - start;
        let Some(layout) = self.whole_elf(start) else {
            self.nesting.budget.count_failure()?;
            let length = if self.span.is_in_memory() {
                available
            } else {
                available.min(UNMEASURED_BYTES)
            };
            return Ok(self.find(start, length, FindKind::Module));
        };
        self.count_metadata(&layout)?;
        let is_whole_region = start == 0
            && (available - layout.end < UNCOUNTED_TAIL_BYTES && !self.has_magic_at(layout.end)?
                || self.span.skip_zeros(layout.end)?.is_none());
        let length = if is_whole_region {
            available
        } else {
            layout.end
        };
        self.step_over(start + length);
        Ok(self.find(start, length, FindKind::Module))
    }

    fn count_metadata(&self, layout: &Layout) -> Result<()> {
        if self.location.is_compressed() {
            self.nesting
                .budget
                .unpack_metadata(layout.metadata_bytes())?;
        }
        Ok(())
    }

    fn opencl_wrapper(&mut self, start: u64) -> Result<Option<Pending>> {
        let Some(layout) = self.whole_elf(start) else {
            self.nesting.budget.count_failure()?;
            let error = error!(Malformed, "an OpenCL binary is damaged or cut short");
            return Ok(self
                .expects_image_at(start)
                .then(|| self.find(start, 0, FindKind::Unread(error))));
        };
        self.step_over(start + layout.end);
        let format = headers::format_of(&self.span.after(start))?;
        Ok(Some(self.find(
            start,
            layout.end,
            FindKind::Foreign(format),
        )))
    }

    /// Tells whether a magic number at this offset cannot be a mere constant in host code.
    fn expects_image_at(&mut self, start: u64) -> bool {
        let follows_image = self.proven_end > 0 && start - self.proven_end < ALIGNMENT_BYTES;
        start == 0
            || follows_image
            || self
                .section_at(start)
                .is_some_and(|section| section.holds_device_code())
    }

    fn compressed_image(&mut self, start: u64, head: &[u8]) -> Result<Option<Pending>> {
        let rest = self.span.after(start);
        let damage = match CompressedImage::prove(&rest, head, &self.nesting.budget)? {
            Proof::NoImage => return Ok(None),
            Proof::Sound(image) => {
                self.step_over(start + image.length);
                let kind = FindKind::Compressed(image, self.nesting.deeper()?);
                return Ok(Some(self.find(start, image.length, kind)));
            }
            Proof::Broken(damage) => damage,
        };
        self.nesting.budget.count_failure()?;
        let is_cut_off = self.host.is_none() && damage.place().offset == Some(rest.len());
        let starts_like_device_code = compressed::unpacked_start(&rest)?
            .is_some_and(|head| Format::of(&head) != Format::Other);
        if is_cut_off || starts_like_device_code || self.expects_image_at(start) {
            return Ok(Some(self.find(start, 0, FindKind::Unread(damage))));
        }
        Ok(None)
    }

    fn archive(&mut self, start: u64, pending: &mut Vec<Pending>) -> Result<()> {
        let rest = self.span.after(start);
        let list = MemberList::read(&rest, &self.nesting.budget)?;
        let is_fat = list.is_fat_binary();
        let damage = match list.damage {
            None if start == 0 && self.nesting.depth == 0 => self.stray_tail(list.length)?,
            damage => damage,
        };
        // An archive without members is as likely to be a string in host code.
        if list.members.is_empty() && damage.is_none() {
            return Ok(());
        }
        self.step_over(start + list.length);
        let inside = self
            .place(start)
            .entering(ContainerKind::Archive, list.length);
        let (modules, others): (Vec<_>, Vec<_>) = list
            .members
            .into_iter()
            .partition(|member| is_fat && member.is_module());
        for module in modules.iter().filter(|_| self.location.is_compressed()) {
            self.count_metadata(
                &Layout::of_elf(&rest.slice(module.range.clone())).unwrap_or_default(),
            )?;
        }
        if damage.is_some() {
            self.nesting.budget.count_failure()?;
        }

        let has_only_patch_tokens = modules.is_empty()
            && others
                .iter()
                .any(|member| member.format == Format::PatchTokens);
        if is_fat && (damage.is_some() || !has_only_patch_tokens) {
            // The start of the cut member is included, so that whoever parses the bytes sees the
            // damage too.
            let length = if damage.is_some() {
                rest.len().min(list.length + HEAD_BYTES)
            } else {
                list.length
            };
            pending.push(self.find(start, length, FindKind::FatArchive { modules, damage }));
        } else if let Some(damage) = damage {
            pending.push(self.find(start, 0, FindKind::Unread(damage)));
        }
        for MemberExtent { name, range, .. } in others {
            pending.push(self.member(&inside, &rest, name, range)?);
        }
        Ok(())
    }

    fn tape(&mut self, tape: Tape, pending: &mut Vec<Pending>) -> Result<()> {
        self.step_over(tape.length);
        let inside = self
            .location
            .clone()
            .entering(ContainerKind::Archive, tape.length);
        for TapeFile { name, range } in tape.files {
            pending.push(self.member(&inside, &self.span, name, range)?);
        }
        if let Some(damage) = tape.damage {
            pending.push(self.find(tape.length, 0, FindKind::Unread(damage)));
        }
        Ok(())
    }

    /// `inside` is the location of the first byte of `archive`.
    fn member(
        &self,
        inside: &Location,
        archive: &Span,
        name: String,
        range: Range<u64>,
    ) -> Result<Pending> {
        let kind = ContainerKind::Member(name);
        let location = inside
            .advanced(range.start)
            .entering(kind, range.end - range.start);
        let region = Self::new(location, archive.slice(range), self.nesting.deeper()?);
        Ok(Pending::Region(region))
    }

    /// In a file of its own, only zeros or another image may follow the members of an archive.
    fn stray_tail(&self, end: u64) -> Result<Option<Error>> {
        match self.span.skip_zeros(end)? {
            Some(next) if !self.has_magic_at(next)? => Ok(Some(
                error!(Malformed, "offset {end:#x}: no archive member starts here")
                    .with_offset(end),
            )),
            _ => Ok(None),
        }
    }
}
