use crate::Status;
use crate::options::Files;
use crate::render::{SCREEN_ROWS, count};
use crate::terminal::{Safe, Terminal};
use anstyle::AnsiColor;
use std::io::{self, Write};
use zebin::check::{Finding, Gates};
use zebin::inspect::{Check, CheckTally, DeviceVerdict, ProgramCheck};
use zebin::scan::{self, grouped};
use zebin::{Result, Verdict};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Give the verdict on these devices, instead of checking each module against its own
    #[arg(short, long, value_name = "DEVICE", value_delimiter = ',')]
    device: Vec<String>,
    /// Fail if a kernel spills more per thread
    #[arg(long, value_name = "BYTES")]
    max_spill: Option<u32>,
    /// Fail if a kernel has more private memory per thread
    #[arg(long, value_name = "BYTES")]
    max_private: Option<u32>,
    /// Fail if a kernel has more shared local memory
    #[arg(long, value_name = "BYTES")]
    max_slm: Option<u32>,
    /// Fail unless each device has a kernel of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    expect_kernel: Vec<String>,
    /// JSON, with every program, verdict and finding
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(&self, terminal: &mut Terminal) -> Result<Status> {
        let gates = Gates { max_spill: self.max_spill, max_private: self.max_private, max_slm: self.max_slm };
        let check = Check {
            devices: zebin::Device::find_all(&self.device)?,
            gates,
            expected_kernels: self.expect_kernel.clone(),
        };
        let (inputs, mut tally, mut shown) = (self.files.open(terminal), CheckTally::default(), 0);
        let is_container: Vec<_> = inputs.iter().map(scan::Input::is_container).collect();
        if self.json {
            write!(terminal, "{{\"programs\": [")?;
        }
        let refusals = scan::for_each(
            &inputs,
            |program| check.program(program),
            |program, progress| {
                terminal.scanned(progress);
                program.unchecked.iter().for_each(|error| terminal.error(error));
                if self.json {
                    terminal.write_all(if tally.programs == 0 { b"\n" } else { b",\n" })?;
                    serde_json::to_writer(&mut *terminal, &program).map_err(io::Error::from)?;
                } else {
                    // In a library, the totals speak for the native programs and for all but the first few others.
                    let is_brief = is_container[progress.input];
                    for verdict in
                        program.verdicts.iter().filter(|verdict| !is_brief || verdict.verdict != Verdict::Native)
                    {
                        shown += usize::from(is_brief);
                        if !is_brief || shown <= SCREEN_ROWS / 4 {
                            print_verdict(&program, verdict, terminal)?;
                        }
                    }
                    for module in &program.modules {
                        module.findings.iter().try_for_each(|it| {
                            print_finding(&format!("{}: ", module.location.with_member()), it, terminal)
                        })?;
                    }
                }
                tally.add(progress.input, &program);
                Ok(())
            },
        )?;
        refusals.iter().for_each(|refusal| terminal.error(refusal));

        let missing = tally.missing_kernels(&check, &inputs);
        let passed = tally.passed() && terminal.status() == Status::Success;
        if self.json {
            let [missing, totals] = [serde_json::json!(missing), serde_json::json!(tally)];
            writeln!(terminal, "\n], \"missing_kernels\": {missing}, \"totals\": {totals}, \"passed\": {passed}}}")?;
        } else if tally.programs > 0 {
            missing.iter().try_for_each(|finding| print_finding("", finding, terminal))?;
            print_totals(&tally, &check, is_container.contains(&true), terminal)?;
        }
        Ok(Status::negative_if(!passed))
    }
}

fn print_verdict(program: &ProgramCheck, verdict: &DeviceVerdict, terminal: &mut Terminal) -> io::Result<()> {
    let colour = terminal.look.colour([AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red][verdict.verdict as usize]);
    let member = verdict.member.as_ref().map(|member| format!(" from member {}", Safe(member))).unwrap_or_default();
    let place = program.location.to_string();
    writeln!(
        terminal,
        "{}: {}: {colour}{}{colour:#}{member}: {}",
        Safe(&place),
        verdict.device,
        verdict.verdict,
        Safe(&verdict.reason)
    )?;
    match verdict.opencl_verdict {
        same if same == verdict.verdict => Ok(()),
        Verdict::Recompiled => {
            writeln!(terminal, "  note: the OpenCL driver differs: it compiles bindless kernels again")
        }
        _ => writeln!(terminal, "  note: the OpenCL driver differs: it refuses bindless kernels that have no SPIR-V"),
    }
}

fn print_finding(prefix: &str, finding: &Finding, terminal: &mut Terminal) -> io::Result<()> {
    let (severity, colour) =
        if finding.is_error() { ("error", AnsiColor::Red) } else { ("warning", AnsiColor::Yellow) };
    let (colour, Finding { code, place, message }) = (terminal.look.colour(colour), finding);
    writeln!(
        terminal,
        "{}{colour}{severity}[{}]{colour:#} {}: {}",
        Safe(prefix),
        code.name(),
        Safe(place),
        Safe(message)
    )?;
    writeln!(terminal, "  help: {}", code.advice())
}

fn print_totals(tally: &CheckTally, check: &Check, has_container: bool, terminal: &mut Terminal) -> io::Result<()> {
    for device in check.devices.iter().filter(|_| has_container || tally.programs > 1) {
        let counts = tally
            .verdicts
            .get(&*device.name())
            .into_iter()
            .flatten()
            .map(|(verdict, &number)| format!("{} {verdict}", grouped(number)));
        writeln!(
            terminal,
            "{device}: {}: {}",
            count(tally.programs, "program"),
            counts.collect::<Vec<_>>().join(", ")
        )?;
    }
    match (tally.errors, tally.warnings) {
        (0, 0) if check.devices.is_empty() => writeln!(terminal, "{} checked: ok", count(tally.modules, "module")),
        (0, 0) => Ok(()),
        (errors, warnings) => writeln!(
            terminal,
            "{} checked: {}, {}",
            count(tally.modules, "module"),
            count(errors, "error"),
            count(warnings, "warning")
        ),
    }
}
