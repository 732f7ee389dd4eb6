use crate::Status;
use crate::options::{Files, Select, ToolOptions};
use crate::render::put;
use crate::terminal::{Look, Safe, Terminal, fit};
use anstyle::AnsiColor;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use zebin::inspect::demangle;
use zebin::scan::{self, Location};
use zebin::tools::{Disassembler, Listing};
use zebin::{ErrorKind, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    select: Select,
    /// Interleave the source, from a build with -g
    #[arg(short, long)]
    source: bool,
    /// Where the source files are now [default: where they were built, the module's folder, and here]
    #[arg(long, value_name = "DIR", requires = "source")]
    source_dir: Vec<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        terminal.stops_on_closed_pipe = true;
        let (filter, inputs, tools) = (self.select.filter()?, self.files.open(terminal), self.tools.tools()?);
        let (cancel, mut disassembler, mut listings) = (tools.cancel.clone(), Disassembler::new(tools)?, 0);
        let refusals = scan::for_each(&inputs, Clone::clone, |program, progress| {
            terminal.scanned(progress);
            let nearby = [program.location.file.with_file_name(""), PathBuf::new()];
            disassembler.source_dirs = self.source.then(|| self.source_dir.iter().cloned().chain(nearby).collect());
            let results = filter.each_module(&program, |stored, module| {
                disassembler.module(module, &filter, |listing| {
                    listings += 1;
                    terminal.write_all(self.render(&listing, &stored.location, terminal.look).as_bytes())?;
                    listing.error.iter().for_each(|error| {
                        terminal.error(format_args!("{}: {}: {error}", stored.location, listing.name))
                    });
                    Ok(())
                })?;
                Ok(None::<()>)
            });
            for problem in results.into_iter().filter_map(Result::err) {
                if problem.error.kind() == ErrorKind::Io || cancel.load(Relaxed) {
                    return Err(problem.error);
                }
                terminal.error(problem);
            }
            Ok(())
        })?;
        refusals.iter().for_each(|refusal| terminal.error(refusal));
        if listings == 0 && terminal.status() == Status::Success {
            Err(self.select.no_match("kernel"))
        } else {
            Ok(Status::Success)
        }
    }

    /// All that is added to iga64's text is in comments, so the listing assembles again.
    fn render(&self, listing: &Listing, location: &Location, look: Look) -> String {
        let (mut out, bold, green, cyan) =
            (String::new(), look.bold(), look.colour(AnsiColor::Green), look.colour(AnsiColor::Cyan));
        let name = Safe(&demangle(&listing.name)).to_string();
        let name = look.width.map_or((&*name).into(), |width| fit(&name, width.saturating_sub(12)));
        put!(out, "{bold}// {} {name}{bold:#}", if listing.is_function { "function" } else { "kernel" });
        put!(out, "// {}, {} bytes", Safe(&location.with_member()), listing.code_bytes);
        if self.source && !listing.has_source {
            put!(
                out,
                "// no source lines: the module has no DWARF for it; that takes --options -g, and an ocloc newer than 22.43"
            );
        }
        for instruction in listing.instructions() {
            if let Some(line) = instruction.source {
                let calls: String = line.inlined_at.iter().map(|call| format!(" (inlined at {call})")).collect();
                let text = line.text.as_ref().map(|text| format!("  {text}")).unwrap_or_default();
                put!(out, "{green}// {}{green:#}", Safe(&format!("{}{calls}{text}", line.place)));
            }
            if let Some(offset) = instruction.offset {
                put!(out, "/* {offset:04x} */");
                out.pop();
            }
            out.push_str(instruction.text);
            for relocation in instruction.relocations {
                out += &format!("  {cyan}// {}{cyan:#}", Safe(relocation));
            }
            out.push('\n');
        }
        out + "\n"
    }
}
