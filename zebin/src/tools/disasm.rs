use super::Tools;
use super::includes::read_source;
use super::process::scratch_folder;
use crate::inspect::Filter;
use crate::inspect::source_lines::{DebugInfo, Line};
use crate::{Error, Module, Relocation, Result, parallel};
use hashbrown::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Starting iga64 costs as much as a few small kernels, so each run gets many.
const BATCH_BYTES: usize = 256 << 10;
const BATCH_FILES: usize = 200;

/// Disassembles kernels and functions with Intel's `iga64`.
#[derive(Clone, Debug)]
pub struct Disassembler {
    tools: Tools,
    iga: PathBuf,
    /// If set, instructions get their source lines. A file that is not where the DWARF says is sought in these folders.
    pub source_dirs: Option<Vec<PathBuf>>,
}

/// The assembly text of one kernel or function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Its name as stored.
    pub name: String,
    /// Whether it is a function.
    pub is_function: bool,
    /// The size of its code.
    pub code_bytes: usize,
    /// Whether DWARF was found for it.
    pub has_source: bool,
    /// What iga64 could not decode, if anything.
    pub error: Option<String>,
    text: String,
    /// Sorted by offset, like the source lines.
    relocations: Vec<(u64, String)>,
    source: Vec<(u64, SourceLine)>,
}

/// One instruction or label of a [`Listing`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instruction<'l> {
    /// Its offset from the start of the kernel or function; `None` for a label.
    pub offset: Option<u64>,
    /// Its text.
    pub text: &'l str,
    /// The relocations in it, such as `sym_addr_32 counter+4`.
    pub relocations: Vec<&'l str>,
    /// Its source line, where that differs from the instruction before.
    pub source: Option<&'l SourceLine>,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// Such as `square.h:2`.
    pub place: String,
    /// The calls that it was inlined through, innermost first.
    pub inlined_at: Vec<String>,
    /// Its text, if the file was found.
    pub text: Option<String>,
}

/// The offset and the rest of a line such as `/* [0010]  */ mov ...`.
fn split_line(line: &str) -> (Option<u64>, &str) {
    let split = || {
        let (offset, rest) = line.strip_prefix("/* [")?.split_once(']')?;
        Some((u64::from_str_radix(offset, 16).ok(), &rest[rest.find('/')? + 1..]))
    };
    split().unwrap_or((None, line))
}

impl Listing {
    /// The instructions and labels in order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let (mut relocations, mut source) = (&self.relocations[..], &self.source[..]);
        self.text.lines().map(split_line).map(move |(offset, text)| {
            let end = offset.map_or(0, |offset| offset + if text.contains("Compacted") { 8 } else { 16 });
            let own =
                relocations.split_off(..relocations.iter().take_while(|(at, _)| *at < end).count()).unwrap_or_default();
            let line = source
                .split_off(..source.iter().take_while(|(at, _)| Some(*at) <= offset).count())
                .and_then(<[_]>::last);
            Instruction {
                offset,
                text: text.trim_ascii_end(),
                relocations: own.iter().map(|(_, it)| it.as_str()).collect(),
                source: line.map(|(_, line)| line),
            }
        })
    }
}

/// Code on its way to iga64.
struct Body<'m> {
    name: &'m str,
    is_function: bool,
    code: &'m [u8],
    section: Option<usize>,
    start: u64,
}

impl Disassembler {
    /// Finds `iga64`.
    pub fn new(tools: Tools) -> Result<Self> {
        Ok(Self { iga: tools.find("iga64")?, tools, source_dirs: None })
    }

    /// Hands over, in order, the listing of each kernel and function that the filter's pattern selects.
    pub fn module(
        &self,
        module: &Module<'_>,
        filter: &Filter,
        mut consume: impl FnMut(Listing) -> Result<()>,
    ) -> Result<()> {
        let by_name = filter.kernel.as_ref().and_then(|name| module.decode_kernel(name).ok());
        let decoded = by_name.map_or_else(|| module.decode(), Ok)?;
        let kernels = decoded.kernels().map(|it| Body {
            name: it.name(),
            is_function: false,
            code: it.code(),
            section: it.entry().section,
            start: 0,
        });
        let functions = decoded.functions().map(|it| {
            let (section, start) = it.symbol().map(|symbol| (symbol.section.into(), symbol.value)).unzip();
            Body { name: it.name(), is_function: true, code: it.code(), section, start: start.unwrap_or(0) }
        });
        let is_wanted = filter.names_in(&decoded);
        let bodies: Vec<_> = kernels.chain(functions).filter(|body| is_wanted(body.name)).collect();
        if bodies.is_empty() {
            return Ok(());
        }
        let platform = decoded
            .family
            .ok_or_else(|| error!(Malformed, "no note names a known device, so the instruction set is unknown"))?
            .iga_platform;

        let mut relocations: Vec<_> = module.relocations().collect();
        relocations.sort_by_key(|(section, relocation)| (*section, relocation.offset));
        let debug_info = self.source_dirs.as_ref().map(|_| DebugInfo::new(module));
        let mut files = HashMap::new();
        // Equal batches, so that no core waits for another at the end.
        let cores = if bodies.len() > BATCH_FILES / 4 { parallel::cores() } else { 1 };
        let batch_files = bodies.len().div_ceil(bodies.len().div_ceil(BATCH_FILES).next_multiple_of(cores));
        let mut rest = &bodies[..];
        let batches = std::iter::from_fn(|| {
            let sizes_before =
                rest.iter().scan(0, |total, body| Some(std::mem::replace(total, *total + body.code.len())));
            let count = sizes_before.take(batch_files).take_while(|&bytes| bytes < BATCH_BYTES).count();
            rest.split_off(..count).filter(|batch| !batch.is_empty())
        });
        let weight = |batch: &&[Body<'_>]| 16 * batch.iter().map(|body| body.code.len()).sum::<usize>();
        parallel::map_in_order(
            batches,
            None,
            weight,
            |batch| (batch, self.run(platform, batch)),
            |(batch, texts)| {
                batch.iter().zip(texts?).try_for_each(|(body, (text, error))| {
                    let lines = debug_info.as_ref().and_then(|info| info.lines(body.name, body.start));
                    let offsets = lines.iter().flat_map(|lines| {
                        text.lines()
                            .filter_map(|line| split_line(line).0)
                            .map(move |at| (at, lines.at(body.start + at)))
                    });
                    let mut places: Vec<_> = offsets.filter(|(_, frames)| !frames.is_empty()).collect();
                    places.dedup_by(|next, previous| next.1 == previous.1);
                    consume(Listing {
                        name: body.name.into(),
                        is_function: body.is_function,
                        code_bytes: body.code.len(),
                        has_source: !places.is_empty(),
                        error,
                        relocations: relocations_in(module, &relocations, body),
                        source: places.iter().map(|(at, frames)| (*at, self.source_line(frames, &mut files))).collect(),
                        text,
                    })
                })
            },
        )
    }

    /// The text of each body, and iga64's complaint about it.
    fn run(&self, platform: &str, batch: &[Body<'_>]) -> Result<Vec<(String, Option<String>)>> {
        let scratch = scratch_folder()?;
        let mut command = Command::new(&self.iga);
        command.current_dir(scratch.path()).args(["-d", &format!("-p={platform}"), "-Xprint-pc", "--output-on-fail"]);
        for (index, body) in batch.iter().enumerate() {
            // Names come from the file, so none of them reaches the command line.
            let path = scratch.path().join(format!("{index}.krn"));
            std::fs::write(&path, body.code).map_err(Error::io(&path))?;
            command.arg(format!("{index}.krn"));
        }
        let finished = self.tools.run(&mut command)?;
        // Each listing opens with the label of offset 0.
        let starts = memchr::memmem::find_iter(finished.stdout.as_bytes(), "L0:")
            .filter(|&at| at == 0 || finished.stdout[..at].ends_with('\n'));
        let bounds: Vec<_> = starts.chain([finished.stdout.len()]).collect();
        if finished.status.success() && bounds.len() == batch.len() + 1 {
            Ok(bounds.array_windows().map(|&[start, end]| (finished.stdout[start..end].into(), None)).collect())
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            Ok([self.run(platform, first)?, self.run(platform, second)?].concat())
        } else {
            let complaint =
                format!("iga64 ({}): {}", finished.status, finished.stderr.lines().next().unwrap_or("no output"));
            Ok(vec![(finished.stdout, Some(complaint))])
        }
    }

    fn source_line(&self, frames: &[Line], files: &mut HashMap<String, Vec<String>>) -> SourceLine {
        let file_name = |line: &Line| Path::new(&line.path).file_name().unwrap_or_default().to_owned();
        let place = |line: &Line| format!("{}:{}", file_name(line).display(), line.number);
        let line = &frames[0];
        let lines = files.entry_ref(&line.path).or_insert_with(|| {
            let elsewhere = self.source_dirs.iter().flatten().map(|folder| folder.join(file_name(line)));
            let bytes = [PathBuf::from(&line.path)]
                .into_iter()
                .chain(elsewhere)
                .find_map(|path| read_source(&path))
                .unwrap_or_default();
            String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .lines()
                .map(|text| text.trim().into())
                .collect()
        });
        SourceLine {
            place: place(line),
            inlined_at: frames[1..].iter().map(place).collect(),
            text: lines.get((line.number as usize).wrapping_sub(1)).cloned(),
        }
    }
}

fn relocations_in(module: &Module<'_>, sorted: &[(usize, Relocation)], body: &Body<'_>) -> Vec<(u64, String)> {
    let first = sorted.partition_point(|(section, it)| (Some(*section), it.offset) < (body.section, body.start));
    let within = sorted[first..]
        .iter()
        .take_while(|(section, it)| Some(*section) == body.section && it.offset - body.start < body.code.len() as u64);
    let describe = |(_, it): &(usize, Relocation)| {
        let name = module.symbols().get(it.symbol as usize).map_or("", |symbol| &symbol.name);
        let addend = if it.addend == 0 { String::new() } else { format!("{:+}", it.addend) };
        (it.offset - body.start, format!("{} {name}{addend}", it.kind))
    };
    within.map(describe).collect()
}
