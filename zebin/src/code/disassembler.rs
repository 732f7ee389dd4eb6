//! Runs Intel's `iga64` over the code of a module.

use super::Listing;
use super::source_files::SourceLines;
use crate::ocloc::{ScratchFolder, Tools};
use crate::{Body, Error, Module, Result, parallel};
use std::path::PathBuf;
use std::process::Command;

/// Starting iga64 costs as much as a few small kernels, so each run gets many.
const BATCH_BYTES: usize = 256 << 10;
const BATCH_FILES: usize = 200;
/// The text of an instruction is about this many times as long as its code.
const TEXT_PER_BYTE: usize = 16;
/// Each listing opens with the label of offset 0.
const FIRST_LABEL: &str = "L0:";

/// Disassembles kernels and functions with Intel's `iga64`.
#[derive(Clone, Debug)]
pub struct Disassembler {
    tools: Tools,
    iga: PathBuf,
}

impl Disassembler {
    /// Finds `iga64`.
    pub fn new(tools: Tools) -> Result<Self> {
        Ok(Self {
            iga: tools.find("iga64")?,
            tools,
        })
    }

    /// Hands over the listings of these bodies of a module, in order.
    ///
    /// With `source_folders`, instructions get their source lines. A file that has moved is sought
    /// in those folders.
    pub fn list(
        &self,
        module: &Module<'_>,
        bodies: &[Body<'_>],
        source_folders: Option<&[PathBuf]>,
        mut consume: impl FnMut(Listing) -> Result<()>,
    ) -> Result<()> {
        let Some(first) = bodies.first() else {
            return Ok(());
        };
        let unknown = || {
            error!(
                Malformed,
                "no note names a known device, so the instruction set is unknown"
            )
        };
        let platform = first.family().ok_or_else(unknown)?.iga_platform;
        let mut source = source_folders.map(|folders| SourceLines::new(module, folders));
        let mut remaining = bodies.iter();
        let weight = |batch: &&[Body<'_>]| {
            TEXT_PER_BYTE * batch.iter().map(|body| body.code().len()).sum::<usize>()
        };
        parallel::map_in_order(
            batches(bodies).into_iter(),
            None,
            weight,
            |batch| self.run(platform, batch),
            |listings| {
                for (mut listing, body) in listings?.into_iter().zip(&mut remaining) {
                    if let Some(source) = &mut source {
                        let offsets = listing.lines().filter_map(|line| line.offset);
                        listing.source = source.of(*body, offsets);
                    }
                    consume(listing)?;
                }
                Ok(())
            },
        )
    }

    /// Returns one listing for each body. A batch that fails is halved until the faulty body stands
    /// alone.
    fn run(&self, platform: &str, batch: &[Body<'_>]) -> Result<Vec<Listing>> {
        let scratch = ScratchFolder::new()?;
        let mut command = Command::new(&self.iga);
        command.current_dir(scratch.path());
        command.args([
            "-d",
            &format!("-p={platform}"),
            "-Xprint-pc",
            "--output-on-fail",
        ]);
        for (index, body) in batch.iter().enumerate() {
            // Names come from the file, so none of them reaches the command line.
            let name = format!("{index}.krn");
            let path = scratch.path().join(&name);
            std::fs::write(&path, body.code()).map_err(Error::io(&path))?;
            command.arg(name);
        }
        let finished = self.tools.run(&mut command)?;
        let texts = split_listings(&finished.stdout);
        if finished.status.success() && texts.len() == batch.len() {
            return Ok(batch
                .iter()
                .zip(texts)
                .map(|(body, text)| Listing::new(*body, text.into(), None))
                .collect());
        }
        if let [body] = batch {
            let complaint = finished.stderr.lines().next().unwrap_or("no output");
            let error = error!(Malformed, "iga64 ({}): {complaint}", finished.status);
            return Ok(vec![Listing::new(*body, finished.stdout, Some(error))]);
        }
        let (first_half, second_half) = batch.split_at(batch.len() / 2);
        let mut listings = self.run(platform, first_half)?;
        listings.extend(self.run(platform, second_half)?);
        Ok(listings)
    }
}

/// Makes batches of equal numbers, so that no core waits for another at the end.
fn batches<'b, 'd>(bodies: &'b [Body<'d>]) -> Vec<&'b [Body<'d>]> {
    let cores = if bodies.len() > BATCH_FILES / 4 {
        parallel::cores()
    } else {
        1
    };
    let batch_count = bodies.len().div_ceil(BATCH_FILES).next_multiple_of(cores);
    let files_per_batch = bodies.len().div_ceil(batch_count);
    let mut batches = Vec::new();
    let mut start = 0;
    let mut bytes = 0;
    for (index, body) in bodies.iter().enumerate() {
        bytes += body.code().len();
        let end = index + 1;
        if bytes >= BATCH_BYTES || end - start == files_per_batch || end == bodies.len() {
            batches.push(&bodies[start..end]);
            start = end;
            bytes = 0;
        }
    }
    batches
}

fn split_listings(output: &str) -> Vec<&str> {
    let labels = memchr::memmem::find_iter(output.as_bytes(), FIRST_LABEL);
    let mut bounds: Vec<_> = labels
        .filter(|&offset| offset == 0 || output[..offset].ends_with('\n'))
        .collect();
    bounds.push(output.len());
    bounds
        .array_windows()
        .map(|&[start, end]| &output[start..end])
        .collect()
}
